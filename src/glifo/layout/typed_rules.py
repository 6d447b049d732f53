"""Whether a frame is made of a grid's own characters, as in a text-mode dialog or a row of underscores."""

import numpy as np

from glifo.arrays import Ints
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.imaging.marks import box_around, middles, widths
from glifo.layout.grid import Grid
from glifo.layout.regions import overlaps
from glifo.layout.rows import MIDDLE
from glifo.layout.rules import Frame

TYPED_CONTRAST = 0.45  # of the text's; guides and separators are fainter
UNDERLINED_SHARE = 0.25
# In cells.
ON_COLUMN = 0.12  # how far from the middle of its cell a box-drawing stroke may be
AT_EDGE = 0.2
DOUBLE_LINE = 0.6
# In tall heights.
ON_ROW = 0.3
THICKEST = 0.2
UNDERLINE_DROP = 0.6
OVERRUN = 1.0  # of an upright line beyond the text's first and last rows


def is_typed(frame: Frame, grid: Grid, marks: Ints, reach: Box, ink: Ink) -> bool:
    """`marks` are the grid's glyphs, and `reach` is as far as its text may go."""
    xs, ys = middles(frame.down)[0], middles(frame.across)[1]
    # The two strokes of a double line lie on either side of the middle.
    twins = abs(xs[:, None] - xs) < DOUBLE_LINE * grid.pitch
    off_column = abs(grid.offsets(twins @ xs / twins.sum(axis=1))) > ON_COLUMN + 0.5 / grid.pitch
    if not overlaps(frame.box, reach) or off_column.any() or (len(xs) and not ink.rigid):
        return False
    if len(xs) and len(ys):
        return bool((abs(grid.rises(ys) - MIDDLE) < ON_ROW).all())
    if _contrast(ink, frame.box) < TYPED_CONTRAST * _contrast(ink, Box(*marks[len(marks) // 2].tolist())):
        return False
    text = box_around(marks)
    if len(xs):
        return _is_column_of_bars(frame.box, text, grid)
    return not _is_underline(frame.box, marks, grid) and _is_row_of_dashes(frame.box, text, grid, reach, ink)


def _is_column_of_bars(rule: Box, text: Box, grid: Grid) -> bool:
    alongside = text.top - OVERRUN * grid.tall <= rule.top and rule.bottom <= text.bottom + OVERRUN * grid.tall
    return text.left < rule.left < text.right or (alongside and text.height > 2 * grid.line_height)


def _is_underline(rule: Box, marks: Ints, grid: Grid) -> bool:
    standing = (abs(marks[:, 3] - rule.top) < UNDERLINE_DROP * grid.tall) & (marks[:, 1] < rule.top)
    over = standing & (marks[:, 0] >= rule.left) & (marks[:, 2] <= rule.right)
    return bool(widths(marks[over]).sum() >= UNDERLINED_SHARE * rule.width)


def _is_row_of_dashes(rule: Box, text: Box, grid: Grid, reach: Box, ink: Ink) -> bool:
    if rule.left < reach.left:
        return False
    if not ink.rigid:  # a rule on a screen may run on as far as it likes, but a longer one on paper is printed on it
        return rule.right <= reach.right
    # Above or below all the text it may as well be the edge of a window, unless it is thin and fills whole cells.
    insets = grid.offsets(np.array([rule.left, rule.right]) + grid.pitch / 2)
    whole_cells = bool((abs(insets) < AT_EDGE).all())
    return text.top < rule.top < text.bottom or (whole_cells and rule.height < THICKEST * grid.tall + 1)


def _contrast(ink: Ink, box: Box) -> int:
    return int(ink.levels[box.top : box.bottom, box.left : box.right].max())
