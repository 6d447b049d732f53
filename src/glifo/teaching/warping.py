"""Warped copies of handwritten glyphs: what the same hand might have written another time."""

import cv2
import numpy as np

from glifo.arrays import Pixels

TURN = 0.1  # standard deviations: radians,
STRETCH = 0.08  # the logarithm of width over height,
BEND = 0.028  # and the displacement at each knot, in heights of the window
KNOTS = 4
SHRINK = 1.12  # keeps a glyph that fills its window inside it


def warp(windows: Pixels, random: np.random.Generator, strength: float = 1.0) -> Pixels:
    """Each window turned, stretched and bent by a smooth random field (Simard, Steinkraus and Platt, 2003)."""
    count, height, width = windows.shape
    ys, xs = np.indices((height, width), np.float32)
    middle = np.array([width - 1, height - 1], np.float32) / 2
    grid = np.dstack([xs, ys]) - middle
    turns, stretches = strength * random.standard_normal((2, count)) * [[TURN], [STRETCH]]
    fields = middle + strength * BEND * height * random.standard_normal((count, KNOTS, KNOTS, 2), np.float32)
    warped = np.empty_like(windows)
    for place, (turn, stretch) in enumerate(zip(turns, np.exp(stretches), strict=True)):
        source = cv2.transform(grid, SHRINK * np.array([[stretch, turn], [-turn, 1]]))
        source += cv2.resize(fields[place], (width, height), interpolation=cv2.INTER_CUBIC)
        warped[place] = cv2.remap(windows[place], source[..., 0].copy(), source[..., 1].copy(), cv2.INTER_LINEAR)
    return warped
