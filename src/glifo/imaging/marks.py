"""Marks: the connected pieces of ink."""

from itertools import compress

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.document import Box

SIZE_QUANTILE = 0.8  # high enough to pass over the x-height letters of most text
USUAL_HEIGHTS = (0.4, 1.75)  # around the rough size
SAMPLED_MARKS, DISTINCT_ON_PAPER = 300, 0.93
CRUMB = (0.45, 1.15)  # across and down, in sizes of type
MARKS_OF_A_CROP = 40
HALF_DIGIT, WAIST = 0.7, 0.13  # in sizes of type: the least height of half a segment digit, and the gap between halves
THINNEST_DIGIT = 0.1  # of its height
MENDED_GAP = (0.11, 0.25)  # across and down, in sizes of type


def block(width: float, height: float) -> Pixels:
    """A rectangular structuring element. Its sides are odd, or OpenCV's openings would shift the picture."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def find_marks(mask: Pixels) -> Ints:
    """Mark × (left, top, right, bottom). Tracing outlines skips the paper, and is far faster than labelling it."""
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.empty((0, 4), np.int32)
    outlines = list(compress(outlines, (hierarchy[0, :, 3] < 0).tolist()))  # the others are of holes
    corners = np.concatenate(outlines)[:, 0]
    starts = np.cumsum([0, *map(len, outlines[:-1])])
    return np.hstack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts) + 1])


def is_broken(marks: Ints, size: float) -> bool:
    """Whether most marks are crumbs of glyphs: faint strokes, a dot matrix, seven segments."""
    crumbs = (widths(marks) < CRUMB[0] * size) & (heights(marks) < CRUMB[1] * size)
    return bool(np.count_nonzero(crumbs) > len(marks) / 2)


def find_mended_marks(mask: Pixels, size: float) -> Ints:
    """The marks with small gaps bridged."""
    across, down = (int(gap * size) for gap in MENDED_GAP)
    grown = cv2.copyMakeBorder(mask, down, 0, across, 0, cv2.BORDER_CONSTANT)
    marks = find_marks(cv2.dilate(grown, np.ones((down + 1, across + 1), np.uint8), anchor=(0, 0)))
    marks[:, 2:] -= (across, down)
    return marks


def join_halves(marks: Ints, size: float) -> Ints:
    """Join the upper and lower half of each seven-segment 0, 1 and 7 in a crop, which no middle bar holds together.

    Only if every half has its other half: two lines of text touch here and there at most.
    """
    large = heights(marks) > HALF_DIGIT * size
    if len(marks) > MARKS_OF_A_CROP or not large.any():
        return marks
    top, bottom = marks[large, 1].min(), marks[large, 3].max()
    halves = large & (heights(marks) < (1 - HALF_DIGIT / 2) * (bottom - top))
    upper, lower = (
        marks[halves & side]
        for side in (middles(marks)[1] < (top + bottom) / 2, middles(marks)[1] >= (top + bottom) / 2)
    )
    if not len(upper) == len(lower) > 0:
        return marks
    upper, lower = upper[upper[:, 2].argsort()], lower[lower[:, 2].argsort()]
    gaps, offsets = lower[:, 1] - upper[:, 3], lower[:, 2] - upper[:, 2]
    if gaps.max() > WAIST * size or np.abs(offsets).max() > 2 * WAIST * size:
        return marks
    return np.vstack([marks[~halves], np.hstack([np.minimum(upper, lower)[:, :2], np.maximum(upper, lower)[:, 2:]])])


def never_repeats(levels: Pixels, marks: Ints) -> bool:
    """Whether hardly any glyph is an exact copy of another, as many are on a screen."""
    sample = marks[heights(marks) >= np.sort(heights(marks))[len(marks) // 2]][:SAMPLED_MARKS] if len(marks) else marks
    shapes = {levels[top:bottom, left:right].tobytes() for left, top, right, bottom in sample.tolist()}
    return len(sample) >= SAMPLED_MARKS / 2 and len(shapes) > DISTINCT_ON_PAPER * len(sample)


def widths(marks: Ints) -> Ints:
    return marks[:, 2] - marks[:, 0]


def heights(marks: Ints) -> Ints:
    return marks[:, 3] - marks[:, 1]


def middles(marks: Ints) -> tuple[Floats, Floats]:
    return (marks[:, 0] + marks[:, 2]) / 2, (marks[:, 1] + marks[:, 3]) / 2


def box_around(marks: Ints) -> Box:
    return Box(*marks[:, :2].min(axis=0).tolist(), *marks[:, 2:].max(axis=0).tolist())


def type_size(marks: Ints, rough: float) -> float:
    """About the height of capitals in the type whose size is near `rough`."""
    low, high = USUAL_HEIGHTS
    usual = np.sort(heights(marks)[(heights(marks) >= low * rough) & (heights(marks) <= high * rough)])
    if not usual.size:  # the gap in the middle of a seven-segment digit halves the rough size
        usual = np.sort(heights(marks)[(heights(marks) > rough) & (widths(marks) > THINNEST_DIGIT * heights(marks))])
    return float(usual[int(SIZE_QUANTILE * len(usual))]) if usual.size else rough
