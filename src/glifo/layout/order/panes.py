"""Part the panes that share one grid: those of a split terminal or editor, or the two sides of a diff.

Any other text keeps the exact layout of its grid. That includes whatever has a frame drawn around it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from glifo.arrays import Array, Ints, Mask, Pixels
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Glyphs
from glifo.layout.grids.lattice import Lattice
from glifo.layout.numbering import are_line_numbers
from glifo.layout.order.gutters import Gutter, find_gutters
from glifo.layout.survey import initials_of, spell
from glifo.numerics import changes, differences, following, median, run_starts
from glifo.records import record

FEWEST_PANE_ROWS = 5
NARROWEST_PANE = 20  # columns from one divider to the next, or to the end of the text; a table's are closer
TERMINAL_LEADING = 2.2  # cap heights; the rows of a ruled table are padded, and a terminal's are not
FAINTEST_RULE = 16  # grey levels
EDGE_SAMPLES = 4  # half pixels, over which a rule's edge rises
CAP_HEIGHT_IN_COLUMNS = 0.75  # so small that one empty column is a gutter
UNBROKEN = 0.85  # the share of rows in which a divider shows
BARS, CORNERS = list("│┃║├┤|"), list("┌┐└┘╔╗╚╝╭╮╰╯┼╬")


def split_panes(block: Arrangement, glyphs: Glyphs, alphabet: tuple[str, ...], grey: Pixels) -> Iterator[Arrangement]:
    """The block itself, or its parts in reading order, without the bars that divide them."""
    if block.cell and len(block.places) and np.ptp(block.rows) >= FEWEST_PANE_ROWS - 1:
        screen = _Screen(block, letters := initials_of(alphabet)[glyphs.classes[block.places]], glyphs, grey)
        if not np.isin(letters, CORNERS).any() and (parts := screen.parts()):
            for part in filter(np.any, parts):
                pane = block.only(part)
                yield from split_panes(replace(pane, columns=pane.columns - pane.columns.min()), glyphs, alphabet, grey)
            return
    yield block


@record
class _Screen:
    block: Arrangement
    letters: Array
    glyphs: Glyphs
    grey: Pixels

    @cached_property
    def is_text(self) -> Mask:
        return np.isin(self.letters, BARS, invert=True)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice.of(self.glyphs.centres[self.block.places], self.block)

    def parts(self) -> list[Mask]:
        """What lies above, to the left of, to the right of and below the first gutter that parts two panes."""
        rows, columns = self.block.rows, self.block.columns
        gutters = self._gutters()
        for gutter in map(self._along_rule, gutters):
            beside = (rows >= gutter.start) & (rows < gutter.stop)
            left, right = beside & (columns < gutter.left), beside & (columns > gutter.right)
            if not (left.any() and right.any()):
                continue
            if min(np.ptp(columns[left]), np.ptp(columns[right])) + gutter.right - gutter.left < NARROWEST_PANE:
                continue
            if _belong_apart(self._lines(left), self._lines(right)) or self._divides(gutter, gutters):
                return [rows < gutter.start, left, right, rows >= gutter.stop]
        return []

    def _gutters(self) -> list[Gutter]:
        """In rows and columns of the grid: the tallest first, and of those the one furthest right."""
        rows, columns = self.block.rows[self.is_text], self.block.columns[self.is_text]
        if not len(rows):
            return []
        starts = ((differences(columns) != 1) | changes(rows)).nonzero()[0]
        top, ends = rows.min(), following(starts) - 1
        found = find_gutters(columns[starts] - 0.5, columns[ends] + 0.5, rows[starts] - top, CAP_HEIGHT_IN_COLUMNS)
        least = max(FEWEST_PANE_ROWS, (rows.max() - top) / 3)
        tall = (each for each in found if each.stop - each.start >= least)
        gutters = (each._replace(start=each.start + top, stop=each.stop + top) for each in tall)
        return sorted(gutters, key=lambda each: (each.start - each.stop, -each.left))

    def _lines(self, chosen: Mask) -> dict[int, str]:
        chosen = chosen & self.is_text
        rows, spaced = self.block.rows[chosen], differences(self.block.columns[chosen]) != 1
        starts = run_starts(rows)
        return dict(zip(rows[starts].tolist(), spell(self.letters[chosen], spaced, starts), strict=True))

    def _divides(self, gutter: Gutter, gutters: list[Gutter]) -> bool:
        """Whether a line is drawn down it, and it is not one of a table's rules."""
        if not self._is_ruled(gutter):
            return False
        block = self.block
        assert block.cell
        if block.cell.line_height > TERMINAL_LEADING * median(self.glyphs.cap_heights[block.places]):
            return False
        level = [each for each in gutters if each.start < gutter.stop and gutter.start < each.stop]
        rules = [each for each in level if 2 * (each.stop - each.start) > gutter.stop - gutter.start]
        edges = sorted({int(each.right) for each in rules if self._is_ruled(each)})
        return bool(np.diff([block.columns.min(), *edges, block.columns.max()]).min() >= NARROWEST_PANE)

    def _along_rule(self, gutter: Gutter) -> Gutter:
        """Without a status line above or below the rule, where that happens to have a space."""
        if not self._is_ruled(gutter):
            return gutter
        rows = gutter.start + np.flatnonzero(self._rule(gutter))
        return gutter._replace(start=rows[0], stop=rows[-1] + 1)

    def _is_ruled(self, gutter: Gutter) -> bool:
        return bool(self._rule(gutter).mean() > UNBROKEN)

    def _rule(self, gutter: Gutter) -> Mask:
        """The rows in which a line or a change of background runs down it. A border is not read as glyphs."""
        across = np.arange(gutter.left + 0.25, gutter.right - 0.2, 0.5 / self.lattice.pitch)
        cells = across + 1j * np.arange(gutter.start, gutter.stop)[:, None]
        points = self.lattice.points_at(cells[:, [0, -1]])
        points = np.linspace(points[:, 0], points[:, 1], len(across), axis=1)
        levels = self.grey[_within(points.imag, self.grey.shape[0]), _within(points.real, self.grey.shape[1])]
        edges = abs(levels[:, EDGE_SAMPLES:].astype(int) - levels[:, :-EDGE_SAMPLES]) > FAINTEST_RULE
        return np.asarray(edges[:, edges.sum(axis=0).argmax()] if edges.size else edges.any(axis=1))


def _within(positions: Array, size: int) -> Ints:
    return np.asarray(positions.astype(int).clip(0, size - 1))


def _belong_apart(left: dict[int, str], right: dict[int, str]) -> bool:
    """Whether each side has line numbers and text of its own, or the two say the same for the most part."""
    if all(_is_numbered(list(side.values())) for side in (left, right)):
        return True
    same = {text for row, text in right.items() if left.get(row) == text and any(map(str.isalpha, text))}
    return len(same) >= max(FEWEST_PANE_ROWS - 1, min(len(left), len(right)) / 3)


def _is_numbered(lines: list[str]) -> bool:
    """Dates and times count up too, but a line number stands alone, and code after it does not repeat itself."""
    words = [line.partition(" ") for line in lines]
    numbers = [first for first, _, _ in words if first.isdecimal()]
    openings = {rest[:2] for _, _, rest in words if rest[:1].isalpha()}
    return 2 * len(numbers) > len(lines) and are_line_numbers(numbers) and len(openings) > 1
