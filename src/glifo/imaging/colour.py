"""Colour to grey, without losing ink that differs from its background only in hue."""

import cv2
import numpy as np

from glifo.arrays import Pixels

# Luminance is sharp under JPEG and LCD fringes. The others show the ink that it hides, such as blue on black.
GREYS = np.array(
    [(0.299, 0.587, 0.114), (1 / 3, 1 / 3, 1 / 3), (0.2, 0.2, 0.6), (0.6, 0.2, 0.2), (0, 1, 0)], np.float32
)
SAMPLED_ROWS = 120
STRONG_EDGE = 70  # the difference in some channel between two pixels
KEPT_ENOUGH = 0.25  # the share of it that a grey should keep
WORTH_CHANGING = 0.004  # the share of all edges that another grey must save


def to_grey(pixels: Pixels) -> Pixels:
    """The first of `GREYS` that keeps about as many of the picture's edges as any."""
    if pixels.ndim == 2:
        return pixels
    # Pixels are compared down the picture, since LCD fringes colour the edges across it.
    step = len(pixels) // SAMPLED_ROWS + 1
    upper, lower = (
        (cv2.blur(np.ascontiguousarray(rows[::step]), (3, 1)) for rows in (pixels[:-2], pixels[2:]))
        if len(pixels) > 2
        else (pixels, pixels)
    )
    strengths = np.maximum.reduce(cv2.split(cv2.absdiff(upper, lower)))
    strong = (strengths.ravel() > STRONG_EDGE).nonzero()[0]
    above, below = (rows.reshape(-1, 3).take(strong, axis=0).astype(np.float32) for rows in (upper, lower))
    kept = abs(GREYS @ (above - below).T) / strengths.take(strong)
    losses = np.maximum(1 - kept / KEPT_ENOUGH, 0).sum(axis=1)
    choice = int(np.argmax(losses <= losses.min() + WORTH_CHANGING * len(strong)))
    return cv2.transform(pixels, GREYS[choice : choice + 1]) if choice else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
