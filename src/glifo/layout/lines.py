"""Lines of type that has no grid, as pieces of ink that recognition may join or cut."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Ints, Mask, Pixels
from glifo.imaging.ink import Ink
from glifo.imaging.marks import box_around, boxes_around, heights, middles, widths
from glifo.layout.regions import Region
from glifo.layout.rows import find_rows
from glifo.numerics import run_starts

# In tall heights.
ABOVE, BELOW = 1.35, 0.4  # the band around the baseline that holds the middle of every mark of a line
HIGHEST_MARK = 2.0
PUNCTUATION_GAP = 1.5
STACKED = 0.5  # of the narrower mark: marks that overlap this much, one over the other, are one glyph
WITHIN = 0.9  # the same for marks at one height
STACK_DEPTH = 4  # marks that may start between a run of touching letters and its last accent
STEM, LOWEST_LETTER = 0.45, 0.58
HAIRLINE = 0.17  # of the line's strongest ink
OWN_SIZE_MARKS = 10
SMALLEST, SMALLER, LARGER = 0.82, 0.93, 1.07  # of the block's tall height; lower still is a line with no tall letter


@dataclass(frozen=True)
class TextLine:
    number: int
    """From 0, counting blank lines."""
    baseline: float
    tall: float
    pieces: Ints
    """Piece × (left, top, right, bottom), from left to right: marks, with dots and accents joined to their letters."""
    solid: Mask
    """Which pieces were put together across no gap, where two glyphs might meet."""


def loose_lines(region: Region, ink: Ink) -> list[TextLine]:
    marks = ink.marks
    tall = region.tall
    rows = find_rows(region.phrases, tall)
    ys = middles(marks)[1]
    near = (ys > region.box.top - tall) & (ys < region.box.bottom + tall) & (heights(marks) < HIGHEST_MARK * tall)
    marks, ys = marks[near], ys[near]
    nearest = rows.nearest(ys + (ABOVE - BELOW) * tall / 2)
    lines = []
    for row, (number, baseline, seeds) in enumerate(zip(rows.numbers, rows.baselines, rows.marks, strict=True)):
        own = _own_tall(seeds, baseline, tall)
        level = marks[(nearest == row) & (ys > baseline - ABOVE * own) & (ys < baseline + BELOW * own)]
        if len(members := _around(level, seeds, PUNCTUATION_GAP * own)):
            letters = heights(members) > LOWEST_LETTER * own
            wholes, solid = _rejoin(members[letters], ink.levels, own)
            solid = np.append(solid, np.ones(np.count_nonzero(~letters), bool)) & (not ink.mended)
            pieces, solid = _stack(np.concatenate([wholes, members[~letters]]), solid, baseline, own)
            lines.append(TextLine(int(number), float(baseline), own, pieces, solid))
    return lines


def _own_tall(seeds: Ints, baseline: float, tall: float) -> float:
    standing = np.sort(baseline - seeds[abs(seeds[:, 3] - baseline) <= 1, 1])
    if len(standing) < OWN_SIZE_MARKS:
        return tall
    ratio = standing[-2] / tall
    return float(standing[-2]) if SMALLEST < ratio < SMALLER or ratio > LARGER else tall


def _around(marks: Ints, seeds: Ints, gap: float) -> Ints:
    """The marks between the seeds, and those that follow on from them with no wider gap."""
    marks = marks[marks[:, 0].argsort(kind="stable")]
    runs = np.cumsum(marks[:, 0] - np.maximum.accumulate(np.concatenate([[0], marks[:-1, 2]]))[: len(marks)] > gap)
    among = runs[(marks[:, 2] > seeds[:, 0].min()) & (marks[:, 0] < seeds[:, 2].max())]
    return marks[(runs >= among[0]) & (runs <= among[-1])] if among.size else marks[:0]


def _stack(marks: Ints, solid: Mask, baseline: float, tall: float) -> tuple[Ints, Mask]:
    """Join each mark to the wider one that it lies over, under or within."""
    order = marks[:, 0].argsort(kind="stable")
    marks, solid = marks[order], solid[order]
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
            if shared >= (STACKED if apart else WITHIN) * sizes[guest] and (apart or not tucked):
                hosts[hosts == hosts[guest]] = hosts[host]
    order = hosts.argsort(kind="stable")
    starts = run_starts(hosts[order])
    pieces = boxes_around(marks[order], starts)
    across = middles(pieces)[0].argsort(kind="stable")
    return pieces[across], np.logical_and.reduceat(solid[order], starts)[across]


def _rejoin(pieces: Ints, levels: Pixels, tall: float) -> tuple[Ints, Mask]:
    """Put back together an n or an m whose hairlines are too faint for the mask. A bare stem would pass for an l."""
    gaps, sizes = pieces[1:, 0] - pieces[:-1, 2], widths(pieces)
    near = np.flatnonzero((gaps <= 1) & (np.minimum(sizes[1:], sizes[:-1]) < STEM * tall))
    kept = np.ones(len(pieces), bool)
    if not near.size:
        return pieces, kept
    band = levels[pieces[:, 1].min() : pieces[:, 3].max()]
    cuts = np.minimum(pieces[near, 2], band.shape[1] - 1)
    bridges = np.minimum(band[:, cuts - 1], band[:, cuts]).max(axis=0)
    for first in near[bridges > HAIRLINE * band[:, pieces[0, 0] : pieces[-1, 2]].max()].tolist():
        pieces[first + 1], kept[first] = box_around(pieces[first : first + 2]), False
    return pieces[kept], np.roll(kept, 1)[kept]
