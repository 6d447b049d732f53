"""Take the cells of tables from a block's text. On a grid, the text alone shows where the tables are."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from glifo.blocks import Block, Box, Line, Ruling, Table
from glifo.layout.numbering import NUMBER, are_markers
from glifo.layout.tables.tabulation import Span, Tabulation, continued, is_code, tabulate

COLUMN_SLACK = 0.5  # characters; a centred cell is half of one off
MOST_CELLS = 0.7  # of a column's cells
FEWEST_TELLING_ROWS = 4  # in fewer, single spaces line up by chance, and nothing is usual

_PIECE = re.compile(r"\S+(?: \S+)*")
_BAR = re.compile(r"[|│┃║]")
_RULE = re.compile(r"(?=.*[-=_─-╿]{3})[-=_+|: ─-╿]+")
_HEX_DUMP = re.compile(r"(?:\b[0-9A-Fa-f]{2} +){8}|(?:\b[0-9A-Fa-f]{4} +){6}")
_QUANTITY = re.compile(r"\D{0,4}\d[\d.,:/ -]*\D{0,4}")
_HEADING = re.compile(r"[A-Z][a-z]+( \w+){0,2}")

_Cells = list[list[str]]


def tables_in(block: Block) -> Iterator[tuple[range, Table]]:
    """Each with the block's lines that it takes."""
    if block.ruling:
        yield range(len(block.lines)), _table(block.lines, _ruled_cells(block.lines, block.ruling))
    elif block.cell:
        for span, cells in _on_grid(block.lines):
            yield span, _table(block.lines[span.start : span.stop], cells)


def _table(lines: Sequence[Line], cells: _Cells) -> Table:
    columns = filter(any, zip(*cells, strict=True))
    return Table(Box.around(line.box for line in lines), tuple(zip(*columns, strict=True)))


def _ruled_cells(lines: Sequence[Line], ruling: Ruling) -> _Cells:
    cells: _Cells = []
    number = -1
    for line in lines:
        number += 1 + line.blank_lines_before
        if number not in ruling.wrapped or not cells:
            cells.append([""] * len(ruling.tabs))
        for piece in _PIECE.finditer(line.text):
            _add(cells[-1], bisect_right(ruling.tabs, (piece.start() + piece.end()) / 2) - 1, piece[0])
    return cells


def _add(row: list[str], column: int, text: str) -> None:
    row[column] = f"{row[column]} {text}".lstrip()


def _on_grid(lines: Sequence[Line]) -> Iterator[tuple[range, _Cells]]:
    texts = [line.text for line in lines]
    rules = {number for number, text in enumerate(texts) if _RULE.fullmatch(text)}
    for run in _runs(lines):
        numbers = [number for number in run if number not in rules]
        pieces = _pieces([texts[number] for number in numbers])
        for table in tabulate(pieces, range(len(pieces)), COLUMN_SLACK):
            own = numbers[table.rows.start : table.rows.stop]
            cells = _cells(table, pieces, [texts[number] for number in own])
            span = range(own[0] - (own[0] - 1 in rules), own[-1] + 1 + (own[-1] + 1 in rules))
            is_ruled = not rules.isdisjoint(own[0] + step for step in (1, 2)) or all(
                _BAR.search(texts[number]) for number in own
            )
            if _is_table(cells, is_ruled) and not any(_HEX_DUMP.search(texts[number]) for number in own):
                yield span, cells


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """The lines, cut where more blank lines come than is usual."""
    blanks = sorted(line.blank_lines_before for line in lines[1:])
    usual = blanks[int(MOST_CELLS * len(blanks))] if len(blanks) > FEWEST_TELLING_ROWS else min(blanks, default=0)
    cuts = [number for number, line in enumerate(lines) if number and line.blank_lines_before > usual]
    return (range(start, stop) for start, stop in pairwise([0, *cuts, len(lines)]))


def _pieces(texts: list[str]) -> list[list[Span]]:
    """Each line's text between its bars, or else between its wide gaps."""
    bars = [{bar.start() for bar in _BAR.finditer(text)} for text in texts]
    pieces = []
    for number, text in enumerate(texts):
        beside = bars[max(number - 1, 0) : number] + bars[number + 1 : number + 2]
        walls = sorted(bars[number]) if any(bars[number] & each for each in beside) else []
        pieces.append(_between(text, walls) if walls else [piece.span() for piece in _PIECE.finditer(text)])
    for is_bare, run in groupby(range(len(texts)), lambda number: len(pieces[number]) > 1 and not bars[number]):
        if len(numbers := list(run)) >= FEWEST_TELLING_ROWS and is_bare:
            gutters = _narrow_gutters([texts[number] for number in numbers])
            for number in numbers if gutters else ():
                text = "".join("\t" if place in gutters else letter for place, letter in enumerate(texts[number]))
                pieces[number] = [piece.span() for piece in _PIECE.finditer(text)]
    return [list(row) for row in pieces]


def _between(text: str, walls: list[int]) -> list[tuple[int, int]]:
    parts = ((start + 1, text[start + 1 : stop]) for start, stop in pairwise([-1, *walls, len(text)]))
    return [(at + len(part) - len(part.lstrip()), at + len(part.rstrip())) for at, part in parts if part.strip()]


def _narrow_gutters(texts: list[str]) -> set[int]:
    """Positions that are blank in every line, with a heading and mostly filled cells on each side, as `ps` has."""
    width = max(map(len, texts))
    inked = "".join(
        " " if set(column) == {" "} else "x" for column in zip(*(t.ljust(width) for t in texts), strict=True)
    )
    strips = [strip.span() for strip in re.finditer("x+", inked)]
    filled = [[bool(text[start:stop].strip()) for text in texts] for start, stop in strips]
    is_column = [each[0] and sum(each) > MOST_CELLS * len(texts) for each in filled]
    return {strips[index][1] for index, pair in enumerate(pairwise(is_column)) if all(pair)}


def _cells(table: Tabulation, pieces: list[list[Span]], texts: list[str]) -> _Cells:
    cells = [[""] * len(table.columns) for _ in texts]
    for row, number, text in zip(cells, table.rows, texts, strict=True):
        for left, right in pieces[number]:
            _add(row, table.column_of((left, right)), text[int(left) : int(right)])
    for line in reversed(list(continued(cells))):
        cells[line - 1 : line + 1] = [
            [" ".join(pair).strip() for pair in zip(*cells[line - 1 : line + 1], strict=True)]
        ]
    return cells


def _is_table(cells: _Cells, is_ruled: bool) -> bool:
    """A manual lines up its options and a listing its operands, so two bare columns need more signs."""
    if is_code(cells):
        return False
    texts = [text for row in cells for text in row if text]
    if (len(cells) < 3 and not is_ruled) or sum(any(map(str.isalnum, text)) for text in texts) < MOST_CELLS * len(
        texts
    ):
        return False
    columns = [list(filter(None, column)) for column in zip(*cells, strict=True) if any(column)]
    if are_markers(columns[0]):
        if all(map(NUMBER.fullmatch, columns[0])) and not _are_quantities(columns[-1]):  # a numbered listing
            return False
        del columns[0]
    full = sum(len(column) > MOST_CELLS * len(cells) for column in columns)
    is_headed = all(_HEADING.fullmatch(text) for text in cells[0])
    return full > 2 or (len(columns) > 1 and (is_ruled or is_headed or (full > 1 and _are_quantities(columns[-1]))))


def _are_quantities(texts: list[str]) -> bool:
    return sum(bool(_QUANTITY.fullmatch(text)) for text in texts[1:]) > MOST_CELLS * (len(texts) - 1)
