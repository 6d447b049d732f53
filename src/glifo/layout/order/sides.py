"""Whether the two sides of a gutter are read one after the other, or row by row. Lengths are in cap heights."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.layout.numbering import are_line_numbers
from glifo.layout.order.gutters import FEWEST_GUTTER_ROWS
from glifo.layout.survey import LOOSE, Survey
from glifo.numerics import nearest, quantile, run_starts
from glifo.records import record

MAJORITY = 0.7  # the share of a side's rows or glyphs that speaks for it
NARROWEST_COLUMN = 13  # about 18 letters
FULL_LINE = 0.75  # of its column's width, for a line of running text
COLUMN_LEADING = 2.9
CELL_BREAK = 1.2  # times the leading: a longer step starts a paragraph or a cell
LARGEST_DROP, LEVEL = 0.7, 0.3  # how far one side's rows may lie below the other's, and how much that may vary
LISTING_ROWS = 5


@record
class Side:
    """The phrases on one side of a gutter, in reading order. Its lines are those of the column next to the gutter."""

    survey: Survey
    members: Ints
    near: Ints
    """Those that come before the next gutter,"""
    rows: Ints
    """and the row of each."""

    @cached_property
    def starts(self) -> Ints:
        return run_starts(self.rows)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def texts(self) -> list[str]:
        texts = [self.survey.texts[each] for each in self.near.tolist()]
        return [" ".join(texts[start:stop]) for start, stop in pairwise([*self.starts.tolist(), len(texts)])]

    @cached_property
    def middles(self) -> Floats:
        return np.sort(self.survey.phrases.middles[self.near[self.starts]])

    @cached_property
    def cap_height(self) -> float:
        return quantile(self.survey.phrases.cap_heights[self.near], 0.5)

    @cached_property
    def leading(self) -> float:
        return quantile(np.diff(self.middles), 0.2) / self.cap_height

    @cached_property
    def widths(self) -> Floats:
        phrases = self.survey.phrases
        rights = np.maximum.reduceat(phrases.rights[self.near], self.starts)
        return np.asarray((rights - phrases.lefts[self.near[self.starts]]) / self.cap_height)

    @cached_property
    def cells(self) -> tuple[Floats, Floats]:
        """Its paragraphs, which may be a table's cells: the top line and the middle of each."""
        is_parted = np.diff(self.middles) > min(CELL_BREAK * self.leading, COLUMN_LEADING) * self.cap_height
        tops, bottoms = self.middles[np.append(True, is_parted)], self.middles[np.append(is_parted, True)]
        return tops, (tops + bottoms) / 2

    @cached_property
    def grid(self) -> int:
        """That most of it lies on."""
        grid, share = self.survey.main_grid(self.survey.phrases.places(self.members))
        return grid if share > MAJORITY else LOOSE

    def is_column(self) -> bool:
        """Wide, and set line under line."""
        return self.leading < COLUMN_LEADING and quantile(self.widths, 0.6) > NARROWEST_COLUMN

    def is_running_text(self) -> bool:
        """Lines of words fill the column, and sentences go on from one to the next."""
        if not self.is_column():
            return False
        full = np.flatnonzero(self.widths[:-1] > FULL_LINE * quantile(self.widths, 0.85))
        return sum(_wraps(self.texts[row], self.texts[row + 1]) for row in full.tolist()) >= max(len(self) / 3, 2)

    def is_numbered(self) -> bool:
        """Fixed-pitch text that starts with line numbers."""
        phrases = self.survey.phrases
        is_fixed = (
            np.average(self.survey.grids[phrases.starts[self.members]] != LOOSE, weights=phrases.counts[self.members])
            > MAJORITY
        )
        is_wide = phrases.counts[self.members].max() > NARROWEST_COLUMN
        return bool(len(self) >= LISTING_ROWS and is_fixed and is_wide and are_line_numbers(self.texts))

    def is_listing(self) -> bool:
        """Wide text on a grid, ragged at both ends."""
        if len(self) < LISTING_ROWS or self.grid == LOOSE:
            return False
        phrases = self.survey.phrases
        own = self.members[self.survey.grids[phrases.starts[self.members]] == self.grid]
        lefts, rights = phrases.lefts[own], phrases.rights[own]
        is_wide = (rights - lefts).max(initial=0) > NARROWEST_COLUMN * self.cap_height
        return bool(is_wide and min(np.ptp(lefts), np.ptp(rights)) > self.cap_height)

    def lines_level_with(self, other: "Side") -> Mask:
        """Roughly with its lines, or else closely with any of its phrases, since its nearest column may be sparse."""
        size = max(self.cap_height, other.cap_height)
        drops = _drops(self.middles, other.middles) / size
        level = abs(drops) < LARGEST_DROP
        if level.any():
            level &= abs(drops - quantile(drops[level], 0.5)) < LEVEL
        closely = abs(_drops(self.middles, np.sort(self.survey.phrases.middles[other.members]))) < LEVEL / 2 * size
        return max(level, closely, key=np.count_nonzero)

    def cells_level_with(self, other: "Side") -> Mask:
        """At their tops, or at their middles."""
        drops = [abs(_drops(self.cells[each], other.cells[each])) for each in (0, 1)]
        return np.asarray(np.minimum(*drops) < LEVEL * max(self.cap_height, other.cap_height))


def are_independent(left: Side, right: Side) -> bool:
    if min(len(left), len(right)) < FEWEST_GUTTER_ROWS:
        return False
    if left.grid == right.grid != LOOSE:  # its spaces are exact, so only prose on both sides is reason enough
        return left.is_running_text() and right.is_running_text()
    if are_line_numbers(left.texts):
        return False
    if right.is_numbered() or (left.is_listing() and right.is_listing()):
        return True
    if LOOSE in (left.grid, right.grid) and (left.is_listing() or right.is_listing()):  # code beside a side bar
        return True
    cells = left.cells_level_with(right), right.cells_level_with(left)
    if any(len(level) >= FEWEST_GUTTER_ROWS and level.mean() > MAJORITY for level in cells):
        return False
    if left.is_column() and right.is_column() and (left.is_running_text() or right.is_running_text()):
        return True
    return bool(max(left.lines_level_with(right).mean(), right.lines_level_with(left).mean()) < MAJORITY)


def _drops(these: Floats, those: Floats) -> Floats:
    return np.asarray(those[nearest(those, these)] - these)


def _wraps(line: str, following: str) -> bool:
    """Whether these look like two lines of one sentence."""
    words = line.split()
    is_prose = len(words) > 2 and sum(word.strip(",.;:-").isalpha() for word in words) > len(words) / 2
    return is_prose and following[:1].isalpha() and not following[0].isupper()
