"""The parts of a level that are worth searching. A *square* has COARSEST_STRIDE pixels a side."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from glifo.arrays import Mask

SEARCH_COST = 120  # squares that take as long to search as it takes to start a search
# A larger region is searched in bands, which bounds the memory and lets threads share it.
LARGEST_SEARCH = 2500
THINNEST_BAND, BAND_MARGIN = 16, 2  # the rows that a band answers for, and those that it shows of the next


class Region(NamedTuple):
    """In squares."""

    rows: range
    columns: range

    @property
    def area(self) -> int:
        return len(self.rows) * len(self.columns)

    def bands(self) -> Iterator[tuple[range, "Region"]]:
        """The rows that each answers for, and what it shows."""
        count = math.ceil(min(self.area / LARGEST_SEARCH, len(self.rows) / THINNEST_BAND))
        for start, stop in pairwise(len(self.rows) * each // count for each in range(count + 1)):
            shown = self.rows[max(start - BAND_MARGIN, 0) : stop + BAND_MARGIN]
            yield self.rows[start:stop], Region(shown, self.columns)


def regions_around(marked: Mask) -> list[Region]:
    """Few and small ones that hold all the marked squares."""
    return _parted(marked, Region(*map(range, marked.shape))) if marked.any() else []


def _parted(marked: Mask, region: Region) -> list[Region]:
    """Cut at a wide gap that runs right across, and so on, as far as that saves time."""
    own = marked[region.rows.start : region.rows.stop, region.columns.start : region.columns.stop]
    used = np.flatnonzero(own.any(axis=1)), np.flatnonzero(own.any(axis=0))
    region = Region(*(side[places[0] : places[-1] + 1] for side, places in zip(region, used, strict=True)))
    gaps = [np.append(places[1:] - places[:-1] - 1, 0) for places in used]
    axis = int(gaps[1].max() * len(region.rows) > gaps[0].max() * len(region.columns))
    if region.area < SEARCH_COST or not gaps[axis].any():
        return [region]
    side, cuts = region[axis], used[axis][2 * gaps[axis] > gaps[axis].max()] + 1 - used[axis][0]
    cut = cuts[len(cuts) // 2]  # the middle one, or equal gaps would be peeled off one by one
    halves = (region._replace(**{Region._fields[axis]: half}) for half in (side[:cut], side[cut:]))
    parts = [part for half in halves for part in _parted(marked, half)]
    return parts if sum(part.area + SEARCH_COST for part in parts) < region.area + SEARCH_COST else [region]
