"""When two regions of one fixed-pitch type are one block."""

import cmath
from dataclasses import dataclass

import numpy as np

from glifo.document import Box
from glifo.layout.pitch import fit_pitch
from glifo.layout.regions import Obstacles, Region, gap_between, is_narrow, merge, overlaps, shared_rows, widened

SAME_PHASE = 0.17 * 2 * np.pi
FEWEST_MARKS = 14  # fewer are read as well without a grid
FEWEST_AMONG_OTHER_TYPE = 20  # a few proportional words may keep to a pitch by chance
CHANCE_MARKS = 80
BLOCK_MARGIN = 0.12  # a whole block must agree with its pitch by this much more than each of its phrases
NEARBY = 12  # tall heights
WIDEST_GUTTER, FEWEST_GUTTER_ROWS = 7, 2  # cells and rows


@dataclass(frozen=True)
class Setting:
    """One size of fixed-pitch type, as it is set on one page."""

    pitch: float
    tall: float
    exact: bool
    """Whether all of a block keeps one phase, as on a screen."""
    least_agreement: float
    obstacles: Obstacles

    def join(self, regions: list[Region]) -> list[Region]:
        """Columns first: two panes must be whole before it can be seen that they are two."""
        columns = merge(regions, self._stacked)
        tables = merge(columns, lambda first, second: self._stacked(first, second) or self._beside(first, second))
        return merge(tables, self._gutter)

    def is_grid(self, region: Region, fewest: int = FEWEST_MARKS) -> bool:
        pairs = np.array([len(phrase.marks) - 1 for phrase in region.phrases])
        if pairs.sum() + 1 < fewest:
            return False
        agreement = np.average(fit_pitch(region.phrases, self.pitch).agreement, weights=pairs)
        return bool(agreement > self.least_agreement + BLOCK_MARGIN)

    def is_amid_other_type(self, region: Region) -> bool:
        """Whether it is a few words of a proportional paragraph, which happen to keep to a pitch."""
        around = widened(region.box, 2 * self.tall, 0)
        return region.mark_count < CHANCE_MARKS and self.obstacles.lie_in(around)

    def in_phase(self, first: Region, second: Region) -> bool:
        return not self.exact or abs(cmath.phase(first.phasor * second.phasor.conjugate())) < SAME_PHASE

    def _related(self, first: Region, second: Region) -> bool:
        """With no phase to go by, a few marks must at least be near."""
        if self.exact:
            return self.in_phase(first, second)
        weighty = min(first.mark_count, second.mark_count) >= FEWEST_AMONG_OTHER_TYPE
        return weighty or overlaps(widened(first.box, NEARBY * self.tall, NEARBY * self.tall), second.box)

    def _stacked(self, first: Region, second: Region) -> bool:
        left, right = max(first.box.left, second.box.left), min(first.box.right, second.box.right)
        if left >= right or not self._related(first, second):
            return False
        top, bottom = min(first.box.bottom, second.box.bottom), max(first.box.top, second.box.top)
        return top >= bottom or not self.obstacles.lie_in(Box(left, top, right, bottom))

    def _beside(self, first: Region, second: Region) -> bool:
        """Whether two regions side by side are columns of one block, rather than two panes."""
        left, right = sorted((first, second), key=lambda region: region.box.left)
        if not self._related(left, right):
            return False
        gap = gap_between(left.box, right.box)
        if gap.top >= gap.bottom:
            return not (self.obstacles.lie_in((left + right).box) or self.obstacles.divide(left.box, right.box))
        if self.obstacles.lie_in(gap) or not (rows := shared_rows(left, right, self.tall)):
            return False
        # The end of one long line is narrow too, but is no column of the next pane.
        column = rows >= FEWEST_GUTTER_ROWS and (is_narrow(left, self.tall) or is_narrow(right, self.tall))
        return (column and gap.width < NEARBY * self.tall) or not self.obstacles.divide(left.box, right.box)

    def _gutter(self, first: Region, second: Region) -> bool:
        """Line numbers share the rows of the text beside them, but seldom its phase."""
        left, right = sorted((first, second), key=lambda region: region.box.left)
        return (
            0 <= right.box.left - left.box.right < NEARBY * self.tall
            and left.box.width < WIDEST_GUTTER * self.pitch
            and self.is_grid(right)
            and shared_rows(left, right, self.tall) >= FEWEST_GUTTER_ROWS
        )
