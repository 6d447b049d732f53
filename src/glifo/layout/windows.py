"""Cut the windows that a classifier sees. Reading and teaching both cut theirs here.

Positions are continuous, with pixel edges at whole numbers. A *baseline* is the lower edge of flat letters, and
*tall* is the height of capitals, digits and ascenders above it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels

NATURAL_PITCH = 0.85
"""Pitch over tall height in a typical fixed-pitch face. It sets the horizontal scale where there is no grid."""

SHARP_UP_TO = 1.25  # shrinking further than this would skip thin strokes, so the ink is blurred first
BLUR_PER_STEP = 0.4  # the Gaussian that is closest to averaging over the shrunken pixel
FAINTEST_CORE = 0.3  # a core is never stretched as if it were fainter than this share of its surroundings
REGION_SIDE = 8192  # OpenCV samples no picture with a side past 32,767
WINDOWS_AT_ONCE = 2048  # keeps the sampling maps in the processor's cache


@dataclass(frozen=True)
class Geometry:
    """Where the type sits in a window, in the window's own pixels. The glyph's cell is centred across it."""

    width: int
    height: int
    pitch: float
    baseline: float
    tall: float


@dataclass(frozen=True)
class Isolated:
    """The window of a model that sees one glyph by itself, centred and scaled to fit, as in sets of digits."""

    width: int
    height: int


PRINT = Geometry(width=24, height=28, pitch=12, baseline=21.5, tall=15.5)
"""Half of each neighbour shows, which is also room for a proportional W, and so do accents and descenders."""


def cut_windows(
    ink: Pixels, centres: Floats, baselines: Floats, pitch: Floats | float, tall: Floats | float, geometry: Geometry
) -> Pixels:
    """One window (glyph × row × column) for each centre and baseline, with the ink of its core stretched to 255.

    `ink` is 0 on paper. `pitch` and `tall` are in its pixels: one value for all windows, or similar values for each.
    """
    windows = np.empty((len(centres), geometry.height, geometry.width), np.uint8)
    places = np.stack(np.broadcast_arrays(centres, baselines, pitch / geometry.pitch, tall / geometry.tall))
    regions = (abs(places[1]) // REGION_SIDE) * REGION_SIDE + abs(places[0]) // REGION_SIDE
    order = np.argsort(regions, kind="stable")
    for region in np.split(order, 1 + np.flatnonzero(np.diff(regions[order]))):
        for start in range(0, len(region), WINDOWS_AT_ONCE):
            part = region[start : start + WINDOWS_AT_ONCE]
            windows[part] = _stretch(_sample(ink, places[:, part, None], geometry), geometry)
    return windows


def _sample(ink: Pixels, places: Floats, geometry: Geometry) -> Pixels:
    centres, baselines, x_steps, y_steps = places
    xs = centres + x_steps * (np.arange(geometry.width) + 0.5 - geometry.width / 2) - 0.5
    ys = baselines + y_steps * (np.arange(geometry.height) + 0.5 - geometry.baseline) - 0.5
    shape = (len(xs), geometry.height, geometry.width)
    left, top = max(int(xs.min()) - 2, 0), max(int(ys.min()) - 2, 0)
    patch = ink[top : max(int(ys.max()) + 4, 0), left : max(int(xs.max()) + 4, 0)]
    if not patch.size:
        return np.zeros(shape, np.uint8)
    steps = float(x_steps.mean()), float(y_steps.mean())
    if max(steps) > SHARP_UP_TO:
        across, down = (BLUR_PER_STEP * max(step**2 - 1, 0.01) ** 0.5 for step in steps)
        patch = cv2.GaussianBlur(patch, (0, 0), sigmaX=across, sigmaY=down)
    x_map = np.tile((xs - left).astype(np.float32), geometry.height)
    y_map = np.repeat((ys - top).astype(np.float32), geometry.width, axis=1)
    return cv2.remap(patch, x_map, y_map, cv2.INTER_LINEAR).reshape(shape)


def _stretch(windows: Pixels, geometry: Geometry) -> Pixels:
    """Give a faint comment the same ink as a bright keyword beside it."""
    margin = int(geometry.width - geometry.pitch) // 2
    columns = windows.max(axis=1)
    core = columns[:, margin : geometry.width - margin].max(axis=1)
    peaks = np.maximum(np.maximum(core, FAINTEST_CORE * columns.max(axis=1)), 1).astype(np.float32)
    stretched = windows.reshape(len(windows), -1) * (255 / peaks)[:, None]
    return np.asarray(cv2.convertScaleAbs(stretched).reshape(windows.shape))
