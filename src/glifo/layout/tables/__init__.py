"""Tables that do not lie on one grid. Their cells are padded with spaces, so that the columns line up in the text."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.blocks import Ruling
from glifo.layout.arrangement import Arrangement
from glifo.layout.numbering import are_line_numbers, are_markers
from glifo.layout.phrases import WIDE_GAP
from glifo.layout.rows import Rows
from glifo.layout.survey import LOOSE, spell
from glifo.layout.tables.bands import Band, Piece, find_bands
from glifo.layout.tables.tabulation import Span, Tabulation, continued, is_code, tabulate
from glifo.numerics import differences, following, mean_by, preceding, quantile, renumbered, run_starts

# Lengths are in cap heights.
CELL_GAP = 0.8  # twice a space in proportional type
WIDER = 1.5  # times a space: a wider gap may separate two cells
EDGE_SLACK = 0.5  # between edges that are in line
TABLE_BREAK = 1.9  # times the usual step between rows: a longer one ends the table
AROUND = 2  # rows on a table's grid that may be its caption and a note; with more, it is part of a listing
ON_GRID = 0.9  # the share of glyphs with which a grid keeps the table, and its exact spaces
FIXED = 0.7  # the share of glyphs on any grid, in a table of fixed-pitch type
FILLED = 0.3  # the share of rows that two of the columns must have a cell in
PADDING = 2  # spaces between columns


def find_tables(rows: Rows, grids: Ints) -> Iterator[tuple[range, Arrangement]]:
    """Each with the rows that it takes. `grids` has the grid that each row would be laid out on otherwise."""
    starts = np.flatnonzero(_are_apart(rows))
    if len(starts) < len(rows) + 2 or rows.survey.main_grid(rows.places)[1] == 1:
        return
    spans, texts = _spans(rows, starts), spell(rows.survey.letters[rows.places], rows.spaced, starts)
    bounds = pairwise(np.searchsorted(starts, rows.bounds).tolist())
    lines = [list(map(Piece, spans[start:stop], texts[start:stop])) for start, stop in bounds]
    cap_height = quantile(rows.cap_heights, 0.5)
    bands = find_bands(lines, np.diff(rows.middles) / cap_height)
    pieces, slack = [band.spans for band in bands], EDGE_SLACK * cap_height
    for run in _runs(rows, bands):
        for table in tabulate(pieces, run, slack):
            start, stop = bands[table.rows[0]].lines.start, bands[table.rows[-1]].lines.stop
            is_in_listing = grids[start] != LOOSE and all(grids[start:stop] == grids[start])
            if is_in_listing and np.count_nonzero(grids == grids[start]) > stop - start + AROUND:
                continue
            part = rows.part(start, stop)
            wrapped = {line - start for each in table.rows for line in bands[each].lines[1:]}
            if arrangement := _table(part, _fields(part, table), wrapped):
                yield range(start, stop), arrangement


def _are_apart(rows: Rows) -> Mask:
    """Whether each glyph stands further from the one before it than a word does."""
    is_fixed = rows.survey.phrases.glyphs.fixed_pitch[rows.places] > 0.5
    return np.asarray(rows.spaced & (rows.gaps > np.where(is_fixed & preceding(is_fixed), WIDE_GAP, CELL_GAP)))


def _edges(rows: Rows) -> tuple[Floats, Floats]:
    xs, halves = rows.survey.xs[rows.places], rows.survey.phrases.glyphs.advances[rows.places] / 2
    return xs - halves, xs + halves


def _spans(rows: Rows, starts: Ints) -> list[Span]:
    lefts, rights = _edges(rows)
    return list(zip(lefts[starts].tolist(), rights[following(starts) - 1].tolist(), strict=True))


def _runs(rows: Rows, bands: list[Band]) -> Iterator[range]:
    """The bands, cut at steps that are long for a table."""
    steps = np.diff(rows.middles)[[band.lines.start - 1 for band in bands[1:]]]
    usual = steps[[len(band.spans) > 1 for band in bands[1:]]]
    cuts = np.flatnonzero(steps > TABLE_BREAK * quantile(usual, 0.6)) + 1 if len(usual) else np.empty(0, int)
    return (range(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(bands)]))


def _fields(rows: Rows, table: Tabulation) -> Ints:
    """The column of each glyph. Two full cells may be hardly further apart than two words."""
    is_apart = _are_apart(rows)
    space = quantile(np.append(rows.gaps[rows.spaced & ~is_apart], np.inf), 0.3)
    cuts = np.flatnonzero(is_apart | (rows.spaced & (rows.gaps > WIDER * space)))
    return np.repeat([table.column_of(span) for span in _spans(rows, cuts)], np.diff(cuts, append=len(is_apart)))


def _is_table(rows: Rows, fields: Ints, cells: list[list[str]], row_count: int) -> bool:
    """Lists, code, the last words of justified lines and text that one grid holds all line up too."""
    if _is_fixed(rows) and is_code(cells):
        return False
    columns = [list(filter(None, column)) for column in zip(*cells, strict=True)]
    filled = [index for index, column in enumerate(columns) if len(column) > max(FILLED * row_count, 1)]
    if filled and (are_markers(columns[filled[0]]) or (_is_fixed(rows) and are_line_numbers(columns[filled[0]]))):
        del filled[0]
    if len(filled) < 2 or rows.survey.main_grid(rows.places[fields >= filled[0]])[1] > ON_GRID:
        return False
    return quantile(rows.gaps[(differences(fields) > 0) & (fields > filled[0])], 0.5) > WIDE_GAP


def _is_fixed(rows: Rows) -> bool:
    return bool(np.mean(rows.survey.grids[rows.places] != LOOSE) > FIXED)


def _table(rows: Rows, fields: Ints, wrapped: set[int]) -> Arrangement | None:
    """`fields` has the column of each glyph, and `wrapped` the lines that are known to go on with a row."""
    fields = renumbered(fields)
    cells = [[""] * (fields.max() + 1) for _ in range(len(rows))]
    starts = run_starts(rows.of_glyphs * len(cells[0]) + fields)
    texts = spell(rows.survey.letters[rows.places], rows.spaced, starts)
    for row, column, text in zip(rows.of_glyphs[starts].tolist(), fields[starts].tolist(), texts, strict=True):
        cells[row][column] = text
    wrapped = wrapped.union(continued(cells))
    if not _is_table(rows, fields, cells, len(rows) - len(wrapped)):
        return None
    tabs, positions = _padded(rows, fields, starts)
    return Arrangement(
        rows.places, rows.of_glyphs, positions, ruling=Ruling(tuple(tabs.tolist()), tuple(sorted(wrapped)))
    )


def _padded(rows: Rows, fields: Ints, starts: Ints) -> tuple[Ints, Ints]:
    """The character position of each column, and of each glyph. `starts` has each cell's first glyph."""
    survey, columns, count = rows.survey, fields[starts], fields.max() + 1
    steps, sizes = np.cumsum(1 + rows.spaced), np.diff(starts, append=len(fields))
    offsets, ends = steps - steps[starts].repeat(sizes), starts + sizes - 1
    lengths, (lefts, rights) = offsets[ends] + 1, _edges(rows)
    widths, indents = np.zeros(count, int), np.zeros(len(starts), int)
    np.maximum.at(widths, columns, lengths)
    for column in range(count):
        own = columns == column
        if _scatter(rights[ends[own]]) < _scatter(lefts[starts[own]]):  # set flush right, as numbers are
            indents[own] = widths[column] - lengths[own]
    tabs = np.cumsum(widths + PADDING) - widths - PADDING
    if _is_fixed(rows):  # its wide gaps can be counted too
        pitch = survey.cells[survey.main_grid(rows.places)[0]].pitch
        counted = mean_by(lefts[starts] / pitch - indents, columns)
        tabs += np.maximum.accumulate(np.rint(counted - counted[0]).astype(int) - tabs)
    return tabs, tabs[fields] + indents.repeat(sizes) + offsets


def _scatter(edges: Floats) -> float:
    return float(abs(edges - quantile(edges, 0.5)).mean())
