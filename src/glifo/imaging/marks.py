"""Marks: the connected pieces of ink."""

from itertools import compress

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.document import Box
from glifo.numerics import quantile

SIZE_QUANTILE = 0.8  # high enough to pass over the x-height letters of most text
USUAL_HEIGHTS = (0.4, 1.75)  # around the rough size
SAMPLED_MARKS = 300
THINNEST_DIGIT = 0.1  # of its height


def rectangle(width: float, height: float) -> Pixels:
    """A rectangular structuring element. Its sides are odd, or OpenCV's openings would shift the picture."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def opened(levels: Pixels, shape: Pixels) -> Pixels:
    """The ink into which the shape fits, with paper beyond the picture's edges."""
    return cv2.morphologyEx(levels, cv2.MORPH_OPEN, shape, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


def find_marks(mask: Pixels) -> Ints:
    """Mark × (left, top, right, bottom). Tracing outlines skips the paper, and is far faster than labelling it."""
    outlines, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.empty((0, 4), np.int32)
    outlines = list(compress(outlines, (hierarchy[0, :, 3] < 0).tolist()))  # the others are of holes
    corners = np.concatenate(outlines)[:, 0]
    starts = np.cumsum([0, *map(len, outlines[:-1])])
    return np.hstack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts) + 1])


def distinct_share(levels: Pixels, marks: Ints) -> float:
    """Of a sample of the larger marks, the share that are no exact copy of another. On a screen many are copies."""
    sample = marks[np.argsort(-widths(marks) * heights(marks))[: min(SAMPLED_MARKS, len(marks) // 2 + 1)]]
    return len({levels[top:bottom, left:right].tobytes() for left, top, right, bottom in sample.tolist()}) / len(sample)


def widths(marks: Ints) -> Ints:
    return marks[:, 2] - marks[:, 0]


def heights(marks: Ints) -> Ints:
    return marks[:, 3] - marks[:, 1]


def middles(marks: Ints) -> tuple[Floats, Floats]:
    return (marks[:, 0] + marks[:, 2]) / 2, (marks[:, 1] + marks[:, 3]) / 2


def box_around(marks: Ints) -> Box:
    return Box(*marks[:, :2].min(axis=0).tolist(), *marks[:, 2:].max(axis=0).tolist())


def boxes_around(marks: Ints, starts: Ints) -> Ints:
    """The box around each stretch of marks, from one start to the next."""
    return np.hstack([np.minimum.reduceat(marks[:, :2], starts), np.maximum.reduceat(marks[:, 2:], starts)])


def type_size(marks: Ints, rough: float) -> float:
    """About the height of capitals in the type whose size is near `rough`."""
    low, high = USUAL_HEIGHTS
    talls = heights(marks)
    usual = talls[(talls >= low * rough) & (talls <= high * rough)]
    if not usual.size:  # the gap in the middle of a seven-segment digit halves the rough size
        usual = talls[(talls > rough) & (widths(marks) > THINNEST_DIGIT * talls)]
    return quantile(usual, SIZE_QUANTILE) if usual.size else rough
