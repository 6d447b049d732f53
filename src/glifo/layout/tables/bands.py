"""Join the lines that make up one row of a table, where its cells wrap."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats
from glifo.layout.tables.tabulation import Span
from glifo.numerics import quantile

LEADING = (1.3, 2.3)  # cap heights; a cell that is centred beside two lines makes shorter steps
ROW_BREAK = 1.15  # times the leading: a longer step starts a new row
MOST_LINES = 12


class Piece(NamedTuple):
    span: Span
    text: str


class Band(NamedTuple):
    lines: range
    spans: list[Span]


def find_bands(lines: list[list[Piece]], steps: Floats) -> list[Band]:
    """`steps` are from each line to the next, in cap heights."""
    leading = min(quantile(np.append(steps[steps > LEADING[0]], np.inf), 0.1), LEADING[1])
    cuts = (np.flatnonzero(steps > ROW_BREAK * leading) + 1).tolist()
    groups = [range(start, stop) for start, stop in pairwise([0, *cuts, len(lines)])]
    stacks = [_stacks([piece for line in group for piece in lines[line]]) for group in groups]
    bands = []
    for index, (group, cells) in enumerate(zip(groups, stacks, strict=True)):
        beside = stacks[max(index - 1, 0) : index] + stacks[index + 1 : index + 2]
        around = [steps[each] for each in (group.start - 1, group.stop - 1) if 0 <= each < len(steps)]
        is_set_off = min(around, default=0) > ROW_BREAK * steps[group.start : group.stop - 1].max(initial=0)
        if is_set_off and any(len(each) > 1 for each in beside) and len(group) <= MOST_LINES and _are_one_row(cells):
            bands.append(Band(group, [(cell[0].span[0], max(piece.span[1] for piece in cell)) for cell in cells]))
        else:
            bands += (Band(range(line, line + 1), [piece.span for piece in lines[line]]) for line in group)
    return bands


def _stacks(pieces: list[Piece]) -> list[list[Piece]]:
    """Those that stand over each other, from left to right."""
    stacks: list[list[Piece]] = []
    right = -np.inf
    for piece in sorted(pieces):
        if piece.span[0] > right:
            stacks.append([])
        stacks[-1].append(piece)
        right = max(right, piece.span[1])
    return stacks


def _are_one_row(cells: list[list[Piece]]) -> bool:
    """Words wrap, and numbers do not: lines with numbers over each other are rows that are set close."""
    return len(cells) > 1 and all(sum(not _is_wordy(piece.text) for piece in cell) < 2 for cell in cells)


def _is_wordy(text: str) -> bool:
    return 2 * sum(map(str.isalpha, text)) > len(text)
