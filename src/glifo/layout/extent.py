"""How far a grid reaches beyond its phrases: over punctuation, shades, and frames made of its own characters."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.document import Box
from glifo.imaging.ink import SAME_PANEL, Ink
from glifo.imaging.marks import box_around, heights, middles, widths
from glifo.layout.grid import Grid, fit_grid
from glifo.layout.phrases import LARGEST
from glifo.layout.regions import Region, encloses, overlaps, widened
from glifo.layout.rows import MIDDLE, find_rows
from glifo.layout.rules import Frame
from glifo.layout.typed_rules import is_typed

# A block takes in punctuation this many cells beside it and lines above or below it.
REACH_ON_SCREEN, REACH_ON_PAPER = (16.5, 6.3), (4.5, 1.4)
IN_ROW = 0.6  # of a line height, from a row's middle
IN_COLUMN, SEVERAL_COLUMNS, AT_CELL_EDGE = 0.56, 1.3, 0.24  # of a cell
HIDDEN = 0.3  # tall heights; a row that loses more to the picture's edge would read as nonsense


def claim_grid(region: Region, others: list[Box], frames: list[Frame], ink: Ink) -> tuple[Grid, list[Frame]]:
    """The region's grid, which leaves the boxes of `others` alone, and the frames that are its own text."""
    assert region.pitch
    tall = region.tall
    xs, ys = middles(ink.marks[heights(ink.marks) < tall / 2])
    dashes = ys[(xs > region.box.left) & (xs < region.box.right)] if ink.rigid else None
    rows = find_rows(region.phrases, tall, region.pitch, dashes)
    grid = fit_grid(rows, region.pitch, tall, region.box, ink.rigid)
    reach = np.multiply(REACH_ON_SCREEN if ink.rigid else REACH_ON_PAPER, (grid.pitch, grid.line_height))
    strays = _strays(ink, grid, others)
    extent = _grown(region.box, strays[_at_home(strays, grid, ink)], reach, onwards=ink.rigid)
    extent = _grown(extent, strays, np.array([grid.pitch, 0]), onwards=True)  # an unbroken row of signs or shades
    glyphs = np.concatenate(rows.marks)
    typed = [frame for frame in frames if is_typed(frame, grid, glyphs, widened(extent, *reach), ink)]
    extent = Box.around([extent, *(frame.box for frame in typed)])
    if not encloses(widened(region.box, grid.pitch / 4, tall / 3), extent):
        grid = fit_grid(rows, region.pitch, tall, extent, ink.rigid)
    visible = (grid.baselines - HIDDEN * tall <= len(ink.levels)) & (grid.baselines >= (1 - HIDDEN) * tall)
    return replace(grid, own=grid.own & visible).without(box for box in others if overlaps(box, extent)), typed


def _strays(ink: Ink, grid: Grid, others: list[Box]) -> Ints:
    """The marks that might be characters of this grid."""
    free = np.ones(len(ink.marks), bool)
    xs, ys = middles(ink.marks)
    for left, top, right, bottom in (widened(box, grid.tall, grid.tall / 2) for box in others):
        free &= ~((xs > left) & (xs < right) & (ys > top) & (ys < bottom))
    glyph_sized = heights(ink.marks) <= LARGEST * grid.tall
    if not ink.rigid:
        return ink.marks[free & glyph_sized]
    # A field of shades is one mark, many cells wide and high.
    sides = abs(grid.offsets(ink.marks[:, [0, 2]] + grid.pitch / 2)).max(axis=1) < AT_CELL_EDGE
    shades = ~glyph_sized & sides & (widths(ink.marks) > SEVERAL_COLUMNS * grid.pitch)
    return np.asarray(ink.marks[free & ((glyph_sized & _in_cells(ink.marks, grid)) | shades)])


def _at_home(marks: Ints, grid: Grid, ink: Ink) -> Mask:
    """Which marks lie on the grid's own panel."""
    own_paper = ink.paper_at(float(grid.centres.mean()), float(grid.middles.mean()))
    return np.asarray((abs(ink.paper_at(*middles(marks)) - own_paper) <= SAME_PANEL) | (not ink.rigid))


def _in_cells(marks: Ints, grid: Grid) -> Mask:
    """Which marks lie within one row, and within one cell or whole cells, as a character's would."""
    xs, ys = middles(marks)
    in_row = abs(grid.rises(ys) - MIDDLE) * grid.tall + heights(marks) / 2 <= IN_ROW * grid.line_height
    spans = widths(marks) / grid.pitch
    in_one = abs(grid.offsets(xs)) + spans / 2 < IN_COLUMN
    from_edge = abs(grid.offsets(marks[:, 0] + grid.pitch / 2)) < AT_CELL_EDGE
    return np.asarray(in_row & np.where(spans > SEVERAL_COLUMNS, from_edge, in_one))


def _grown(box: Box, marks: Ints, reach: Floats, onwards: bool) -> Box:
    """On a screen each mark taken in leads on to the next. On paper, dust would lead on to more dust."""
    while True:
        left, top, right, bottom = widened(box, *reach)
        near = marks[(marks[:, 2] > left) & (marks[:, 0] < right) & (marks[:, 3] > top) & (marks[:, 1] < bottom)]
        grown = Box.around([box, box_around(near)]) if len(near) else box
        if grown == box or not onwards:
            return grown
        box = grown
