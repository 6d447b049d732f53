"""Gutters: clear bands that run down between text. They are the maximal empty rectangles of a coarse raster."""

from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.numerics import changes, differences, following

STEP = 1 / 3  # of the raster, in cap heights
NARROWEST_GUTTER = 0.8  # cap heights
FEWEST_GUTTER_ROWS = 3  # with text, on each side


class Gutter(NamedTuple):
    left: float
    right: float
    start: int
    stop: int
    """Rows, as in a range."""

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def find_gutters(lefts: Floats, rights: Floats, rows: Ints, cap_height: float) -> list[Gutter]:
    """Between phrases that have these ends and rows. The tallest come first."""
    if rows.max() + 1 < FEWEST_GUTTER_ROWS or len(rows) < 2 * FEWEST_GUTTER_ROWS:
        return []
    origin, step = lefts.min() - NARROWEST_GUTTER * cap_height, STEP * cap_height
    starts = ((lefts - origin) / step - NARROWEST_GUTTER / STEP / 2).astype(int) + 1
    stops = np.maximum(((rights - origin) / step + NARROWEST_GUTTER / STEP / 2).astype(int), starts) + 1
    edges = np.zeros((stops.max() + 1, rows.max() + 3), np.int16)  # x × row, with a row of ink above and below
    np.add.at(edges, (starts, rows + 1), 1)
    np.add.at(edges, (stops, rows + 1), -1)
    inked = edges.cumsum(axis=0, dtype=np.int16) > 0
    inked[:, [0, -1]] = True

    xs, ends = np.divmod(np.flatnonzero(inked[:, 1:] != inked[:, :-1]), inked.shape[1] - 1)
    xs, tops, bottoms = xs[::2], ends[::2], ends[1::2]
    order = np.lexsort((xs, bottoms, tops))
    order = order[(bottoms - tops >= FEWEST_GUTTER_ROWS)[order]]
    xs, tops, bottoms = xs[order], tops[order], bottoms[order]
    # Runs of the same rows that lie side by side are one rectangle.
    starts = ((differences(xs) != 1) | changes(tops) | changes(bottoms)).nonzero()[0]
    firsts, lasts, tops, bottoms = xs[starts], xs[following(starts) - 1], tops[starts], bottoms[starts]

    def count(marked: Ints, at: Ints) -> Ints:
        at = at.clip(0, len(inked) - 1)
        return np.asarray(marked[at, bottoms] - marked[at, tops])

    ink = inked.cumsum(axis=1, dtype=np.int32)
    before = np.logical_or.accumulate(inked).cumsum(axis=1, dtype=np.int32)
    after = np.logical_or.accumulate(inked[::-1])[::-1].cumsum(axis=1, dtype=np.int32)
    flanks = np.minimum(count(before, firsts), count(after, lasts))
    kept = np.flatnonzero((flanks >= FEWEST_GUTTER_ROWS) & (count(ink, firsts - 1) > 0) & (count(ink, lasts + 1) > 0))
    kept = kept[np.lexsort((-flanks[kept], (tops - bottoms)[kept]))]
    sides = (
        origin + step * firsts - NARROWEST_GUTTER * cap_height / 2,
        origin + step * lasts + NARROWEST_GUTTER * cap_height / 2,
    )
    return list(map(Gutter, *(each[kept].tolist() for each in (*sides, tops, bottoms))))
