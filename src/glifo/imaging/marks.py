"""Marks: the connected pieces of ink."""

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels

SIZE_QUANTILE = 0.8  # high enough to pass over the x-height letters of most text
USUAL_HEIGHTS = (0.4, 1.75)  # around the rough size
CRUMB = (0.45, 1.15)  # across and down, in sizes of type
MENDED_GAP = (0.11, 0.25)  # across and down, in sizes of type


def block(width: float, height: float) -> Pixels:
    """A rectangular structuring element. Its sides are odd, or OpenCV's openings would shift the picture."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def find_marks(mask: Pixels, connectivity: int = 8) -> Ints:
    """Mark × (left, top, right, bottom)."""
    boxes = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)[2][1:, :4]
    boxes[:, 2:] += boxes[:, :2]
    return boxes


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


def widths(marks: Ints) -> Ints:
    return marks[:, 2] - marks[:, 0]


def heights(marks: Ints) -> Ints:
    return marks[:, 3] - marks[:, 1]


def middles(marks: Ints) -> tuple[Floats, Floats]:
    return (marks[:, 0] + marks[:, 2]) / 2, (marks[:, 1] + marks[:, 3]) / 2


def type_size(marks: Ints, rough: float) -> float:
    """About the height of capitals in the type whose size is near `rough`."""
    low, high = USUAL_HEIGHTS
    usual = np.sort(heights(marks)[(heights(marks) >= low * rough) & (heights(marks) <= high * rough)])
    if not usual.size:  # the gap in the middle of a seven-segment digit halves the rough size
        usual = np.sort(heights(marks)[(heights(marks) > rough) & (widths(marks) > low * rough)])
    return float(usual[int(SIZE_QUANTILE * len(usual))]) if usual.size else rough
