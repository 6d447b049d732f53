"""The ink of a photo: thin, and darker than the paper beside it by a share that no shadow changes."""

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.imaging.marks import rectangle
from glifo.imaging.measuring import level_at
from glifo.layout.handwriting.pieces import Strokes

DIMMEST_PAPER = 0.35  # of the brightest; the grain of a dark desk is not stretched into ink
GRAIN = 1.0  # pixels of blur, against noise and the fine lines of security patterns
STROKE_EDGE = 0.38  # of the strongest ink nearby
NEARBY = 0.3  # in heights of a digit,
GRAIN_SIDE = 2.5  # as is the side of the square over which grain is measured
MEDIAN_SAMPLES = 13  # along each side of a neighbourhood
STRONG = 0.7  # the quantile of a glyph's ink that is its strength
ON_SMOOTH, ON_GRAINY = 0.13, 0.25  # the faintest part of a stroke, as a share of the writing's strength,
OVER_GRAIN = 3.0  # and between the two, as a multiple of the paper's grain
FAINTEST_MARK = 0.45  # a mark that is nowhere stronger shows through from the back, or is dirt
FAINTEST_INK = 4


def paper_of(grey: Pixels, thickest: float) -> Pixels:
    """The picture without its dark strokes of up to this many pixels."""
    # The picture goes on beyond its rim without strokes, but with its shadows, which would pass for ink there.
    rim = int(thickest) + 1
    padded = cv2.copyMakeBorder(_local_median(grey, thickest), rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    padded[rim:-rim, rim:-rim] = grey
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, rectangle(thickest, thickest))[rim:-rim, rim:-rim]


def contrast(grey: Pixels, thickest: float) -> Pixels:
    """From 0 on paper to 255 on black ink."""
    grey = cv2.GaussianBlur(grey, (0, 0), GRAIN)
    paper = paper_of(grey, thickest)
    dimmest = max(DIMMEST_PAPER * level_at(paper[::4], 0.99), 1)
    return cv2.divide(cv2.subtract(paper, grey), np.maximum(paper, np.uint8(dimmest)), scale=255)


def grain_of(levels: Pixels, size: float) -> Pixels:
    """The level that noise, a pattern or a desk's texture has around each pixel."""
    return _local_median(levels, GRAIN_SIDE * size)


def _local_median(levels: Pixels, side: float) -> Pixels:
    shape = np.ceil(np.divide(levels.shape[::-1], max(side / MEDIAN_SAMPLES, 1))).astype(int)
    coarse, rim = cv2.resize(levels, shape, interpolation=cv2.INTER_NEAREST_EXACT), MEDIAN_SAMPLES // 2
    medians = cv2.medianBlur(cv2.copyMakeBorder(coarse, rim, rim, rim, rim, cv2.BORDER_REFLECT), MEDIAN_SAMPLES)
    return cv2.resize(medians[rim:-rim, rim:-rim], levels.shape[::-1])


def strength_at(levels: Pixels, places: Floats, size: float) -> float:
    """The level of the strokes around these places (x and y, as shares of the sides)."""
    corners = np.maximum(places * levels.shape[::-1] - size / 2, 0).astype(int)
    around = (levels[y : y + int(size) + 1, x : x + int(size) + 1] for x, y in corners)
    return float(np.median([np.quantile(part[part >= part.max() // 2], STRONG) for part in around]))


def separate(levels: Pixels, size: float, strength: float, grain: float = 255) -> Pixels:
    """The levels within strokes, and 0 elsewhere, given the levels of the writing and of the paper's grain."""
    floor = max(np.clip(OVER_GRAIN * grain, ON_SMOOTH * strength, ON_GRAINY * strength), FAINTEST_INK)
    peaks = cv2.dilate(levels, rectangle(NEARBY * size, NEARBY * size))
    edges = cv2.LUT(peaks, np.maximum(STROKE_EDGE * np.arange(256), floor).astype(np.uint8))
    ink: Pixels = cv2.bitwise_and(levels, cv2.compare(levels, edges, cv2.CMP_GT))
    return ink


def strong_strokes(ink: Pixels, strength: float) -> Strokes:
    """The pixels of the marks that are not much fainter than the writing."""
    strokes = Strokes.of(ink)
    peaks = np.zeros(strokes.marks.max(initial=0) + 1, np.uint8)
    np.maximum.at(peaks, strokes.marks, strokes.levels)
    return strokes[peaks[strokes.marks] > FAINTEST_MARK * strength]
