"""Regions: phrases that belong together, and the tests and the order that all kinds of block share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from glifo.arrays import Ints
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.layout.phrases import Phrase, tall_of

SAME_SIZE = 1.55  # the ratio of capitals to x-height, with room for rounding
FEW_REGIONS = 12  # so few are quicker to ask than to sift
SHARED_ROWS = 0.7
# In tall heights.
SAME_BASELINE = 0.25
PANE_WIDTH = 14  # anything narrower beside a block is its gutter, or a column of its table


@dataclass(frozen=True)
class Region:
    phrases: tuple[Phrase, ...]
    box: Box
    pitch: float | None = None
    """None where the type has no grid."""
    phasor: complex = 0
    """Its angle is the phase of the grid, and its length the number of marks that say so."""

    @cached_property
    def tall(self) -> float:
        return tall_of(self.phrases)

    @cached_property
    def mark_count(self) -> int:
        return sum(len(phrase.marks) for phrase in self.phrases)

    def __add__(self, other: "Region") -> "Region":
        box = Box.around((self.box, other.box))
        return Region(self.phrases + other.phrases, box, self.pitch, self.phasor + other.phasor)


@dataclass(frozen=True)
class Obstacles:
    """What may stand between two regions."""

    ink: Ink
    dividers: Ints
    """Upright rules."""
    others: list[Box]
    """Type of another kind."""

    def lie_in(self, between: Box) -> bool:
        return any(overlaps(other, between) for other in self.others)

    def divide(self, left: Box, right: Box) -> bool:
        rules = self.dividers[(self.dividers[:, 0] >= left.right) & (self.dividers[:, 2] <= right.left)]
        spanning = (rules[:, 1] <= min(left.top, right.top)) & (rules[:, 3] >= max(left.bottom, right.bottom))
        return bool(spanning.any()) or self.ink.on_different_panels(left, right)


def merge(
    regions: Sequence[Region],
    belong_together: Callable[[Region, Region], bool],
    reach: tuple[float, float] = (inf, inf),
) -> list[Region]:
    """Join regions until no two belong together. Those further apart than `reach`, across or down, are not asked."""
    merged: dict[int, Region] = {}
    # Each as (-left, -top, right, bottom) and widened, so that one comparison finds all that are within reach.
    spheres = np.full((len(regions), 4), -inf)
    for number, region in enumerate(regions):
        while True:
            left, top, right, bottom = region.box
            if len(merged) > FEW_REGIONS:
                near = np.flatnonzero((spheres[:number] > (-right, -bottom, left, top)).all(axis=1)).tolist()
            else:
                near = list(merged)
            if (host := next((other for other in reversed(near) if belong_together(merged[other], region)), -1)) < 0:
                break
            region, spheres[host] = merged.pop(host) + region, -inf
        merged[number], spheres[number] = region, (reach[0] - left, reach[1] - top, right + reach[0], bottom + reach[1])
    return list(merged.values())


def overlaps(first: Box, second: Box) -> bool:
    across = first.left < second.right and second.left < first.right
    return across and first.top < second.bottom and second.top < first.bottom


def encloses(outer: Box, inner: Box) -> bool:
    return Box.around((outer, inner)) == outer


def widened(box: Box, across: float, down: float) -> Box:
    return Box(box.left - int(across), box.top - int(down), box.right + int(across), box.bottom + int(down))


def gap_between(left: Box, right: Box) -> Box:
    return Box(left.right, max(left.top, right.top), right.left, min(left.bottom, right.bottom))


def same_size(first: float, second: float) -> bool:
    return max(first, second) <= SAME_SIZE * min(first, second)


def is_narrow(region: Region, tall: float) -> bool:
    return region.box.width < PANE_WIDTH * tall


def shared_rows(first: Region, second: Region, tall: float) -> int:
    """How many baselines they share; 0 unless, where both have rows, most rows of one are rows of the other."""
    ones, others = (np.unique([phrase.baseline for phrase in region.phrases]) for region in (first, second))
    margin = SAME_BASELINE * tall
    shared = abs(ones[:, None] - others) <= margin
    for found, own, rest in ((shared.any(axis=1), ones, others), (shared.any(axis=0), others, ones)):
        among = np.count_nonzero((own >= rest[0] - margin) & (own <= rest[-1] + margin))
        if found.sum() >= max(1, SHARED_ROWS * among):
            return int(found.sum())
    return 0
