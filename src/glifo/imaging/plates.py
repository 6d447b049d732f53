"""Solid things among the marks: block cursors and small areas of reverse video, and the rims of discs."""

import cv2
import numpy as np

from glifo.arrays import Ints, Mask, Pixels
from glifo.imaging.marks import heights, widths

# In sizes of type. A plate is higher than any letter; one as narrow as a letter must be as high as a whole line.
LOWEST, LOWEST_IF_NARROW, NARROWEST, NARROW = 1.1, 1.3, 0.4, 1.5
LEAST_FILL = 0.5
LEAST_RIM = 0.72  # glyphs of a pixel font may touch a plate's edge
LEAST_FILL_IF_NARROW, LEAST_RIM_IF_NARROW = 0.62, 0.85  # more than a bold bracket has
THICKEST_RIM = 0.5
SAME_COLOUR = 0.25  # of the mark's contrast
_OUTWARDS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])


def find_plates(mask: Pixels, marks: Ints, size: float) -> list[tuple[slice, slice]]:
    """The rows and columns of each plate."""
    areas = (np.s_[top:bottom, left:right] for left, top, right, bottom in marks[_large_enough(marks, size)].tolist())
    return [area for area in areas if _is_solid(mask[area], size)]


def ink_on_plate(grey: Pixels, mask: Pixels) -> Pixels:
    """Contrast with the plate's own colour."""
    levels = cv2.absdiff(grey, np.full_like(grey, np.median(grey[mask > 0])))
    for edge in (levels[0], levels[-1], levels[:, 0], levels[:, -1]):
        edge -= np.minimum(edge, np.quantile(edge, 0.2).astype(np.uint8))  # a blurred edge differs all along
    return levels


def find_rims(grey: Pixels, paper: Pixels, levels: Pixels, mask: Pixels, marks: Ints, size: float) -> Mask:
    """Which marks are no strokes: the round edge of a disc or a hole, or a sliver along a whole side of the picture.

    A rim lies against something of its own colour that was too thick to be ink.
    """
    height, width = grey.shape
    thin = np.minimum(widths(marks), heights(marks)) < THICKEST_RIM * size
    at_edge = (marks[:, :2] == 0) | (marks[:, 2:] == (width, height))
    slivers = (at_edge[:, 0] & (heights(marks) == height)) | (at_edge[:, 1] & (widths(marks) == width))
    left, top, right, bottom = marks.T
    x, y = (left + right) // 2, (top + bottom) // 2
    inner = np.stack([y, y, top, bottom - 1]), np.stack([left, right - 1, x, x])
    outer = (inner[0] + _OUTWARDS[:, :1]).clip(0, height - 1), (inner[1] + _OUTWARDS[:, 1:]).clip(0, width - 1)
    contrast = levels[inner] * SAME_COLOUR
    against = (levels[outer] < contrast) & (abs(grey[outer].astype(int) - grey[inner]) < contrast)
    against &= (abs(grey[outer].astype(int) - paper[outer]) > contrast) & (mask[inner] > 0)
    return np.asarray(thin & (against.any(axis=0) | (slivers & (height > LOWEST_IF_NARROW * size))))


def _large_enough(marks: Ints, size: float) -> Ints:
    lowest = np.where(widths(marks) < NARROW * size, LOWEST_IF_NARROW, LOWEST)
    return (heights(marks) > lowest * size) & (widths(marks) >= NARROWEST * size)


def _is_solid(piece: Pixels, size: float) -> bool:
    height, width = piece.shape
    fill, rim = (LEAST_FILL_IF_NARROW, LEAST_RIM_IF_NARROW) if width < NARROW * size else (LEAST_FILL, LEAST_RIM)
    inked = cv2.countNonZero(piece)
    return inked >= fill * piece.size and inked - np.count_nonzero(piece[1:-1, 1:-1]) >= rim * 2 * (height + width - 2)
