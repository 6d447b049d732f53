"""Find rows whose pieces of text line up in columns. Positions may be in any unit, if `slack` is in the same."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

FEWEST_CELLS = 6  # three rows of two, or two of three
ALIGNED = 0.7  # the share of a column's cells that have one left edge, right edge or middle
SPANNING = 1 / 3  # the share of rows that may have a cell across columns
CODE = 1 / 3  # of the rows: if more look like code, what lines up in them is no table

_CODE = re.compile(r"^(#[ a-z!]|//|/\*|; ?\w|-- \w|[-+:]?=|->|[{}\]\"'])|[,;{(\[\\]$|\w\(.*\)$| [-+*/]?= ")

Span = tuple[float, float]
"""Left and right."""


class Tabulation(NamedTuple):
    rows: range
    columns: list[Span]

    def column_of(self, piece: Span) -> int:
        """The first that it reaches into, or else the one after it."""
        return min(bisect_right(self.columns, piece[0], key=lambda column: column[1]), len(self.columns) - 1)


def tabulate(pieces: Sequence[Sequence[Span]], rows: range, slack: float) -> Iterator[Tabulation]:
    """The tables among these rows, from the top. `pieces` has every row's, from left to right."""
    several = [row for row in rows if len(pieces[row]) > 1]
    if sum(len(pieces[row]) for row in several) < FEWEST_CELLS:
        return
    columns, spanning = _columns(pieces, rows, several)
    table = _with_headings_placed(Tabulation(rows, columns), pieces)
    parts = _parts(pieces, table, spanning)
    if parts != [rows]:
        for part in parts:
            yield from tabulate(pieces, part, slack)
        return
    regular = [pieces[row] for row in several if row not in spanning]
    is_full = min(len(table.columns), 3) * len(several) >= len(rows)  # a cell may wrap, but a few values make no table
    if len(spanning) <= SPANNING * len(rows) and is_full and _is_aligned(table, regular, slack):
        yield table


def _columns(pieces: Sequence[Sequence[Span]], rows: range, several: list[int]) -> tuple[list[Span], set[int]]:
    """The commonest kind of row lays down the columns. The others widen them and add to them, or else span them.

    Headings come after the body, since they are often wider than their cells, and lone pieces last.
    """
    votes = Counter(len(pieces[row]) for row in several for _ in pieces[row])
    usual, middle = votes.most_common(1)[0][0], several[len(several) // 2]
    lefts: list[float] = []
    rights: list[float] = []
    spanning = set()
    body = sorted(several[1:], key=lambda row: (len(pieces[row]) != usual, -len(pieces[row]), abs(row - middle)))
    for row in [*body, several[0], *(row for row in rows if len(pieces[row]) < 2)]:
        for left, right in pieces[row]:
            first, stop = bisect_right(rights, left), bisect_left(lefts, right)
            if stop - first > 1:
                spanning.add(row)
            elif stop > first:
                lefts[first], rights[first] = min(lefts[first], left), max(rights[first], right)
            elif len(pieces[row]) > 1:
                lefts.insert(first, left)
                rights.insert(first, right)
            else:
                spanning.add(row)
    return list(zip(lefts, rights, strict=True)), spanning


def _filled(table: Tabulation, pieces: Sequence[Sequence[Span]], rows: Iterable[int]) -> set[int]:
    return {table.column_of(piece) for row in rows for piece in pieces[row]}


def _with_headings_placed(table: Tabulation, pieces: Sequence[Sequence[Span]]) -> Tabulation:
    """A heading that is centred over a wide column may miss its cells: join it to the neighbour that has none."""
    head, body = _filled(table, pieces, table.rows[:1]), _filled(table, pieces, table.rows[1:])
    columns, joined = table.columns[:1], -1
    for index in range(1, len(table.columns)):
        pair = {index - 1, index}
        if joined < index - 1 and len(pair & head) == len(pair & body) == 1 and pair <= head | body:
            columns[-1], joined = (columns[-1][0], table.columns[index][1]), index
        else:
            columns.append(table.columns[index])
    return table._replace(columns=columns)


def _is_astray(table: Tabulation, pieces: Sequence[Sequence[Span]], row: int) -> bool:
    """Whether its pieces fall where they may, as a chart's labels or a pager's do. A heading fills every column."""
    own, others = _filled(table, pieces, [row]), _filled(table, pieces, (each for each in table.rows if each != row))
    doubled = len(pieces[row]) - len(own)
    return doubled + len(own - others) > 1 and bool(doubled or others - own - {0})


def _parts(pieces: Sequence[Sequence[Span]], table: Tabulation, spanning: set[int]) -> list[range]:
    """The rows, cut around those that cannot be in one table with the rest."""
    rows, several = table.rows, [row for row in table.rows if len(pieces[row]) > 1]
    if (inner := range(several[0], several[-1] + 1)) != rows:
        return [inner]

    def is_foreign(row: int) -> bool:
        if not pieces[row] or (row in (rows[0], rows[-1]) and _is_astray(table, pieces, row)):
            return True
        is_alone = spanning.isdisjoint((row - 1, row + 1))
        left, right = pieces[row][0]
        is_short = 2 * (right - left) < table.columns[-1][1] - table.columns[0][0]  # a subheading, or dirt
        return row in spanning and not (is_alone and (len(pieces[row]) > 1 or is_short))

    runs = [list(run) for _, run in groupby(rows, is_foreign)]
    return [range(run[0], run[-1] + 1) for run in runs]


def _is_aligned(table: Tabulation, rows: list[Sequence[Span]], slack: float) -> bool:
    cells: list[dict[int, Span]] = [{} for _ in table.columns]
    for number, row in enumerate(rows):
        for piece in row:
            column = cells[table.column_of(piece)]
            column[number] = (column.get(number, piece)[0], piece[1])
    if sum(map(len, cells)) < FEWEST_CELLS:
        return False
    if len(rows) > 2:  # headings may be set otherwise than their cells
        cells = [{number: cell for number, cell in column.items() if number} for column in cells]
    # Any text is in line at its margin, so the first column proves nothing.
    compared = [list(column.values()) for column in cells[1:] if len(column) > 1]
    return sum(_aligned(column, slack) for column in compared) > ALIGNED * sum(map(len, compared))


def _aligned(cells: list[Span], slack: float) -> int:
    """How many of a column's cells share an edge or a middle with a neighbour. In a photo, distant ones drift apart."""
    most = 0
    for share in (0, 0.5, 1):
        edges = [left + share * (right - left) for left, right in cells]
        meets = [abs(lower - upper) <= slack for upper, lower in pairwise(edges)]
        most = max(most, sum(map(any, pairwise([False, *meets, False]))))
    return most


def continued(cells: list[list[str]]) -> Iterator[int]:
    """The lines that go on in mid-sentence, which is all that shows a wrapped cell where rows are set close."""
    for line, (above, own) in enumerate(pairwise(cells), 1):
        pairs = [(upper, lower) for upper, lower in zip(above, own, strict=True) if lower]
        if not own[0] and all(" " in upper and lower[0].islower() for upper, lower in pairs):
            yield line


def is_code(cells: list[list[str]]) -> bool:
    """Code lines up its values and its comments."""
    return sum(any(map(_CODE.search, row)) for row in cells) > CODE * len(cells)
