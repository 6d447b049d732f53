"""Put broken glyphs together: faint strokes, a dot matrix, seven segments."""

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.imaging.marks import find_marks, heights, middles, widths

CRUMB_WIDTH, CRUMB_HEIGHT = 0.45, 1.15  # in sizes of type
MARKS_OF_A_CROP = 40
HALF_DIGIT, WAIST = 0.7, 0.13  # in sizes of type: the least height of half a segment digit, and the gap between halves
MENDED_GAP = (0.11, 0.25)  # across and down, in sizes of type
CRUMBS_ON_SCREEN, CRUMBS_ON_PAPER = 0.4, 0.15  # of the area of all marks; quotes and commas may be many, but are small
LETTER_WIDTH, LETTER_HEIGHTS = 0.4, (0.7, 2.4)  # in sizes of type, which may be that of the pieces
MORE_LETTERS = 1.1


def mend(marks: Ints, mask: Pixels, size: float, on_screen: bool) -> Ints | None:
    """The marks with their gaps bridged, if most are crumbs and that makes letters of them; otherwise None."""
    crumbs = (widths(marks) < CRUMB_WIDTH * size) & (heights(marks) < CRUMB_HEIGHT * size)
    areas = np.minimum(widths(marks), size) * np.minimum(heights(marks), size)
    least_area = (CRUMBS_ON_SCREEN if on_screen else CRUMBS_ON_PAPER) * areas.sum()
    if np.count_nonzero(crumbs) <= len(marks) / 2 or areas[crumbs].sum() <= least_area:
        return None
    mended = find_mended_marks(mask, size)
    return mended if _letters(mended, size) > MORE_LETTERS * _letters(marks, size) else None


def _letters(marks: Ints, size: float) -> int:
    low, high = LETTER_HEIGHTS
    letters = (widths(marks) > LETTER_WIDTH * size) & (heights(marks) > low * size) & (heights(marks) < high * size)
    return int(np.count_nonzero(letters))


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
    above = middles(marks)[1] < (top + bottom) / 2
    upper, lower = marks[halves & above], marks[halves & ~above]
    if not len(upper) == len(lower) > 0:
        return marks
    upper, lower = upper[upper[:, 2].argsort()], lower[lower[:, 2].argsort()]
    gaps, offsets = lower[:, 1] - upper[:, 3], lower[:, 2] - upper[:, 2]
    if gaps.max() > WAIST * size or np.abs(offsets).max() > 2 * WAIST * size:
        return marks
    return np.vstack([marks[~halves], np.hstack([np.minimum(upper, lower)[:, :2], np.maximum(upper, lower)[:, 2:]])])
