"""How far a grid reaches beyond its phrases: over punctuation, shades, and frames made of its own characters."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.imaging.marks import heights, middles, widths
from glifo.layout.grid import MIDDLE, Grid, fit_grid
from glifo.layout.phrases import LARGEST, tall_of
from glifo.layout.regions import Region, encloses, overlaps, widened
from glifo.layout.rows import Rows, find_rows
from glifo.layout.rules import Frame

# A block takes in punctuation this many cells beside it and lines above or below it.
REACH_ON_SCREEN, REACH_ON_PAPER = (8.5, 3.3), (2.5, 1.2)
ON_COLUMN, ON_ROW = 0.12, 0.3  # how far from the middle of its cell a box-drawing stroke may be: cells, tall heights
DOUBLE_LINE = 0.6  # of a cell
CELL_EDGE = 0.06  # of a cell; a character's ink crosses its cell's edge by no more than this
TYPED_CONTRAST = 0.45  # of the text's; guides and separators are fainter
THICKEST_TYPED = 0.2  # tall heights
HIDDEN = 0.3  # tall heights
UNDERLINE_DROP = 0.6  # tall heights
UNDERLINED_SHARE = 0.25


def claim_grid(
    region: Region, others: list[Box], marks: Ints, frames: list[Frame], ink: Ink
) -> tuple[Grid, list[Frame]]:
    """The region's grid, which leaves the boxes of `others` alone, and the frames that are its own text."""
    assert region.pitch
    tall = tall_of(region.phrases)
    rows = find_rows(region.phrases, tall, region.pitch)
    grid = fit_grid(rows, region.pitch, tall, region.box, ink.rigid)
    reach = np.multiply(REACH_ON_SCREEN if ink.rigid else REACH_ON_PAPER, (grid.pitch, grid.line_height))
    free = heights(marks) <= LARGEST * tall
    xs, ys = middles(marks)
    for left, top, right, bottom in (widened(box, tall, tall / 2) for box in others):
        free &= ~((xs > left) & (xs < right) & (ys > top) & (ys < bottom))
    extent = _grown(
        region.box, marks[free & _in_cells(marks, grid, rows)] if ink.rigid else marks[free], reach, ink.rigid
    )
    typed = [frame for frame in frames if _is_typed(frame, grid, rows, widened(extent, *reach), ink)]
    extent = Box.around([extent, *(frame.box for frame in typed)])
    if not encloses(widened(region.box, grid.pitch / 4, tall / 3), extent):
        grid = fit_grid(rows, region.pitch, tall, extent, ink.rigid)
    # A row that the picture's edge cuts through would read as nonsense.
    visible = (grid.baselines - HIDDEN * tall <= len(ink.levels)) & (grid.baselines - (1 - HIDDEN) * tall >= 0)
    return replace(grid, own=grid.own & visible).without(box for box in others if overlaps(box, extent)), typed


def _grown(box: Box, marks: Ints, reach: Floats, onwards: bool) -> Box:
    """On a screen each mark taken in leads on to the next. On paper, dust would lead on to more dust."""
    ys = middles(marks)[1]
    while True:
        left, top, right, bottom = widened(box, *reach)
        near = marks[(marks[:, 2] > left) & (marks[:, 0] < right) & (ys > top) & (ys < bottom)]
        if not len(near):
            return box
        grown = Box.around([box, Box(*near[:, :2].min(axis=0).tolist(), *near[:, 2:].max(axis=0).tolist())])
        if grown == box or not onwards:
            return grown
        box = grown


def _in_cells(marks: Ints, grid: Grid, rows: Rows) -> Mask:
    """Which marks lie within one row, and within one cell or whole cells, as a character's would."""
    xs, ys = middles(marks)
    offsets, rises = _offsets(xs, grid), _rises(ys, grid, rows)
    in_row = abs(rises - MIDDLE) * grid.tall + heights(marks) / 2 <= 0.6 * grid.line_height
    spans = widths(marks) / grid.pitch
    in_column = np.where(
        spans > 1.3,
        abs(_offsets(marks[:, 0] + grid.pitch / 2, grid)) < 2 * ON_COLUMN,
        abs(offsets) + spans / 2 < 0.5 + CELL_EDGE,
    )
    return np.asarray(in_row & in_column)


def _offsets(xs: Floats, grid: Grid) -> Floats:
    """From the middle of the nearest column, in cells."""
    cells = (xs - grid.centres[len(grid.centres) // 2, -1]) / grid.pitch
    return np.asarray(cells - cells.round())


def _rises(ys: Floats, grid: Grid, rows: Rows) -> Floats:
    """Above the baseline of the nearest row, in tall heights."""
    numbers = np.round((ys + MIDDLE * grid.tall - rows.baselines[0]) / rows.line_height)
    return np.asarray((rows.baselines_of(numbers) - ys) / grid.tall)


def _is_typed(frame: Frame, grid: Grid, rows: Rows, reach: Box, ink: Ink) -> bool:
    """Whether a frame is made of the grid's own characters, as in a text-mode dialog or a row of underscores."""
    xs, ys = middles(frame.down)[0], middles(frame.across)[1]
    # The two strokes of a double line lie on either side of the middle.
    twins = abs(xs[:, None] - xs) < DOUBLE_LINE * grid.pitch
    off_column = abs(_offsets(twins @ xs / twins.sum(axis=1), grid)) > ON_COLUMN + 0.5 / grid.pitch
    if not overlaps(frame.box, reach) or off_column.any() or (len(xs) and not ink.rigid):
        return False
    if len(xs) and len(ys):
        return bool((abs(_rises(ys, grid, rows) - MIDDLE) < ON_ROW).all())
    marks, rule = np.concatenate(rows.marks), frame.box
    if _contrast(ink, rule) < TYPED_CONTRAST * _contrast(ink, Box(*marks[len(marks) // 2].tolist())):
        return False
    if len(xs):
        slack = 0.6 * grid.line_height
        between_texts = marks[:, 0].min() < rule.left < marks[:, 2].max()
        return bool(
            between_texts
            or (
                marks[:, 1].min() - slack <= rule.top
                and rule.bottom <= marks[:, 3].max() + slack
                and len(rows.marks) > 2
            )
        )
    over = (abs(marks[:, 3] - rule.top) < UNDERLINE_DROP * grid.tall) & (marks[:, 1] < rule.top)
    over &= (marks[:, 0] >= rule.left) & (marks[:, 2] <= rule.right)
    if widths(marks[over]).sum() >= UNDERLINED_SHARE * (rule.right - rule.left) or rule.left < reach.left:
        return False
    if not ink.rigid:
        return rule.right <= reach.right
    # Above or below all the text, it may as well be the edge of a window, unless it fills whole cells.
    insets = _offsets(np.array([rule.left, rule.right]) + grid.pitch / 2, grid) * (1, -1)
    whole_cells = (
        (insets > -ON_COLUMN) & (insets < 2 * ON_COLUMN)
    ).all() and rule.bottom - rule.top < THICKEST_TYPED * grid.tall + 1
    return bool(whole_cells or marks[:, 1].min() < rule.top < marks[:, 3].max())


def _contrast(ink: Ink, box: Box) -> int:
    return int(ink.levels[box.top : box.bottom, box.left : box.right].max())
