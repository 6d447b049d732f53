"""Gradient-direction features of isolated glyphs, after Liu, Nakashima, Sako and Fujisawa (2003).

A glyph is set upright and to a standard size by its moments. Its edges are then sorted into eight directions, and
each direction is pooled over a coarse grid. What remains is the run of the strokes, with little of pen and place.
"""

import math

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels

WINDOW_SIDE = 28
SPREAD = 0.22 * WINDOW_SIDE  # the standard deviation of the ink along its longer axis
PIXEL_VARIANCE = 0.1  # a pixel is no point, so even a hairline has some width
POOLS_A_SIDE = 7
POOL_WIDTH = 0.42  # in cells of the grid
DIRECTIONS = 8
LENGTH = 1000  # of each feature vector; it makes the features fill a byte
GLYPHS_AT_ONCE = 64  # keeps the direction planes in the processor's cache


def gradients(windows: Pixels) -> Pixels:
    """Window × 392 bytes, for windows of any size."""
    features = np.empty((len(windows), DIRECTIONS * POOLS_A_SIDE * POOLS_A_SIDE), np.uint8)
    for start in range(0, len(windows), GLYPHS_AT_ONCE):
        part = slice(start, start + GLYPHS_AT_ONCE)
        planes = _direction_planes(np.stack([_upright(window) for window in windows[part]]))
        pooled = (planes.reshape(-1, WINDOW_SIDE * WINDOW_SIDE) @ _POOLING).reshape(len(planes), -1)
        # The square root evens out the features' variances, which suits a Euclidean distance.
        features[part] = cv2.convertScaleAbs(np.sqrt(pooled / (pooled.sum(axis=1, keepdims=True) + 1e-6)), alpha=LENGTH)
    return features


def _upright(window: Pixels) -> Floats:
    """Centred, sheared until it has no slant, and scaled. A narrow glyph is widened, but stays narrower."""
    moments = cv2.moments(window)
    mass = moments["m00"] or 1
    x_variance, y_variance = moments["mu20"] / mass + PIXEL_VARIANCE, moments["mu02"] / mass + PIXEL_VARIANCE
    slant = moments["mu11"] / mass / y_variance
    width, height = math.sqrt(x_variance - slant * slant * y_variance), math.sqrt(y_variance)
    across, down = (math.sqrt(extent * max(width, height)) / SPREAD for extent in (width, height))
    middle = (WINDOW_SIDE - 1) / 2
    source = [
        [across, slant * down, moments["m10"] / mass - middle * (across + slant * down)],
        [0, down, moments["m01"] / mass - middle * down],
    ]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(window.astype(np.float32), np.array(source), (WINDOW_SIDE, WINDOW_SIDE), flags=flags)


def _direction_planes(glyphs: Floats) -> Floats:
    """Glyph × direction × pixel. Each gradient is split between the axis and the diagonal on either side of it."""
    # One tall picture is filtered at once. An empty row under each glyph keeps its neighbour out.
    tall = np.pad(glyphs, ((0, 0), (1, 1), (0, 0))).reshape(-1, WINDOW_SIDE)
    x, y = (
        cv2.Sobel(tall, cv2.CV_32F, *order, borderType=cv2.BORDER_CONSTANT).reshape(len(glyphs), -1)[
            :, WINDOW_SIDE:-WINDOW_SIDE
        ]
        for order in ((1, 0), (0, 1))
    )
    axes = [x - abs(y), -x - abs(y), y - abs(x), -y - abs(x)]
    diagonals = [math.sqrt(2) * np.minimum(across, down) for across in (x, -x) for down in (y, -y)]
    planes = np.stack(axes + diagonals, axis=1)
    np.maximum(planes, 0, out=planes)
    return planes


def _pooling() -> Floats:
    """Pixel × cell: Gaussian weights."""
    offsets = (np.arange(WINDOW_SIDE)[:, None] + 0.5) * POOLS_A_SIDE / WINDOW_SIDE - (np.arange(POOLS_A_SIDE) + 0.5)
    weights = np.exp(-0.5 * (offsets / POOL_WIDTH) ** 2) * (abs(offsets) < 4 * POOL_WIDTH)
    return np.kron(weights, weights).astype(np.float32)


_POOLING = _pooling()
