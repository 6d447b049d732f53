"""Ink that was taken for text at some stage, and gave no glyph in the end."""

import numpy as np

from glifo.arrays import Floats
from glifo.layout.glyphs import Glyphs
from glifo.numerics import boxes_by, components, overlapping_pairs, ranges

COVERED = 1 / 4  # the share of a box's width that glyphs must fill, for it to count as read


def still_unread(boxes: Floats, glyphs: Glyphs) -> Floats:
    """The boxes that these glyphs do not account for. Those that touch become one."""
    if not len(boxes):
        return boxes
    left, top, right, bottom = boxes.T
    order = glyphs.centres.imag.argsort()
    firsts, lasts = (np.searchsorted(glyphs.centres.imag[order], each) for each in (top, bottom))
    box = np.repeat(np.arange(len(boxes)), lasts - firsts)
    glyph = order[ranges(firsts, lasts - firsts)]
    xs = glyphs.centres.real[glyph]
    widths = glyphs.advances[glyph] * ((xs > left[box]) & (xs < right[box]))
    if not (is_unread := np.bincount(box, widths, len(boxes)) < COVERED * (right - left)).any():
        return boxes[:0]
    boxes = boxes[is_unread]
    groups = components(len(boxes), *overlapping_pairs(*np.add(boxes, (-1, 0, 1, 0)).T))
    return boxes_by(boxes, groups)
