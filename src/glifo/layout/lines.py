"""Lines of type that has no grid, as pieces of ink that recognition may join or cut."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Ints
from glifo.imaging.marks import heights, middles, widths
from glifo.layout.phrases import tall_of
from glifo.layout.regions import Region
from glifo.layout.rows import find_rows

# In tall heights.
ABOVE, BELOW = 1.35, 0.4  # the band around the baseline that holds the middle of every mark of a line
HIGHEST_MARK = 2.0
PUNCTUATION_GAP = 1.5
STACKED = 0.5  # of the narrower mark: marks that overlap this much, one over the other, are one glyph
STACK_DEPTH = 4  # marks that may start between a run of touching letters and its last accent
OWN_SIZE_MARKS = 10
OWN_SIZES = (0.82, 0.93, 1.07)  # of the block's tall height; lower still is a line with no tall letter


@dataclass(frozen=True)
class TextLine:
    number: int
    """From 0, counting blank lines."""
    baseline: float
    tall: float
    pieces: Ints
    """Piece × (left, top, right, bottom), from left to right: marks, with dots and accents joined to their letters."""


def loose_lines(region: Region, marks: Ints) -> list[TextLine]:
    tall = tall_of(region.phrases)
    rows = find_rows(region.phrases, tall)
    ys = middles(marks)[1]
    near = (ys > region.box.top - tall) & (ys < region.box.bottom + tall) & (heights(marks) < HIGHEST_MARK * tall)
    marks, ys = marks[near], ys[near]
    nearest = np.searchsorted((rows.baselines[1:] + rows.baselines[:-1] - (ABOVE - BELOW) * tall) / 2, ys)
    lines = []
    for row, (number, baseline, seeds) in enumerate(zip(rows.numbers, rows.baselines, rows.marks, strict=True)):
        own = _own_tall(seeds, baseline, tall)
        level = marks[(nearest == row) & (ys > baseline - ABOVE * own) & (ys < baseline + BELOW * own)]
        if len(members := _around(level, seeds, PUNCTUATION_GAP * own)):
            lines.append(TextLine(int(number), float(baseline), own, _stack(members, baseline, own)))
    return lines


def _own_tall(seeds: Ints, baseline: float, tall: float) -> float:
    standing = np.sort(baseline - seeds[abs(seeds[:, 3] - baseline) <= 1, 1])
    if len(standing) < OWN_SIZE_MARKS:
        return tall
    ratio = standing[-2] / tall
    return float(standing[-2]) if OWN_SIZES[0] < ratio < OWN_SIZES[1] or ratio > OWN_SIZES[2] else tall


def _around(marks: Ints, seeds: Ints, gap: float) -> Ints:
    """The marks between the seeds, and those that follow on from them with no wider gap."""
    marks = marks[marks[:, 0].argsort(kind="stable")]
    runs = np.cumsum(marks[:, 0] - np.maximum.accumulate(np.concatenate([[0], marks[:-1, 2]]))[: len(marks)] > gap)
    among = runs[(marks[:, 2] > seeds[:, 0].min()) & (marks[:, 0] < seeds[:, 2].max())]
    return marks[(runs >= among[0]) & (runs <= among[-1])] if among.size else marks[:0]


def _stack(marks: Ints, baseline: float, tall: float) -> Ints:
    """Join each mark to the wider one that it lies over, under or within."""
    marks = marks[marks[:, 0].argsort(kind="stable")]
    sizes, centres = widths(marks), middles(marks)[0]
    # A point that kerning has tucked under the arm of a T or a y is a glyph of its own.
    low = marks[:, 1] > baseline - STACKED * tall
    hosts = np.arange(len(marks))
    for step in range(1, STACK_DEPTH + 1):
        overlapping = np.flatnonzero(marks[step:, 0] < marks[:-step, 2])
        for first, second in zip(overlapping.tolist(), (overlapping + step).tolist(), strict=True):
            guest, host = sorted((first, second), key=lambda index: sizes[index])
            shared = min(marks[first, 2], marks[second, 2]) - marks[second, 0]
            apart = marks[guest, 1] >= marks[host, 3] or marks[guest, 3] <= marks[host, 1]
            tucked = (low[guest] or low[host]) and abs(centres[guest] - centres[host]) > sizes[host] / 4
            if shared >= (STACKED if apart else 0.9) * sizes[guest] and (apart or not tucked):
                hosts[hosts == hosts[guest]] = hosts[host]
    order = hosts.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(hosts[order], prepend=-1))
    pieces = np.hstack([np.minimum.reduceat(marks[order, :2], starts), np.maximum.reduceat(marks[order, 2:], starts)])
    return np.asarray(pieces[middles(pieces)[0].argsort(kind="stable")])
