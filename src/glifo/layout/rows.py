"""The text of one column or pane, as rows from top to bottom."""

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.layout.phrases import ROW_GAP, Phrases
from glifo.layout.survey import Survey
from glifo.numerics import changes, differences, mean_by, preceding, run_starts
from glifo.records import record

NARROWEST_SPACE = 0.2  # cap heights between two strips' glyphs, where the network has seen no gap to judge


@record
class Rows:
    """Glyphs in reading order. The arrays from `bounds` on have an entry for each row."""

    survey: Survey
    places: Ints
    of_glyphs: Ints
    gaps: Floats
    """Before each glyph, in cap heights. A row's first has an endless one."""
    spaced: Mask
    bounds: Ints
    """Where each row starts, and where the last one ends."""
    lefts: Floats
    rights: Floats
    middles: Floats
    cap_heights: Floats

    @classmethod
    def of(cls, survey: Survey, chosen: Ints) -> "Rows":
        """From these phrases."""
        phrases, glyphs = survey.phrases, survey.phrases.glyphs
        places, rows = phrases.places(chosen), np.repeat(row_numbers(phrases, chosen), phrases.counts[chosen])
        order = np.lexsort((survey.xs[places], rows))
        places, rows = places[order], rows[order]
        xs, halves, sizes = survey.xs[places], glyphs.advances[places] / 2, glyphs.cap_heights[places]
        bounds = np.append(run_starts(rows), len(rows))
        gaps = (xs - halves - preceding(xs + halves)) / sizes
        gaps[bounds[:-1]] = np.inf
        follows = ~changes(phrases.of_glyphs[places])
        spaced = np.where(follows, survey.spaced[places], gaps > NARROWEST_SPACE)
        lefts, rights = (xs - halves)[bounds[:-1]], (xs + halves)[bounds[1:] - 1]
        middles, cap_heights = mean_by(phrases.points.imag[places], rows), mean_by(sizes, rows)
        return cls(survey, places, rows, gaps, spaced, bounds, lefts, rights, middles, cap_heights)

    def __len__(self) -> int:
        return len(self.middles)

    def part(self, start: int, stop: int) -> "Rows":
        own = slice(self.bounds[start], self.bounds[stop])
        return Rows(
            self.survey,
            self.places[own],
            self.of_glyphs[own] - start,
            self.gaps[own],
            self.spaced[own],
            self.bounds[start : stop + 1] - own.start,
            *(each[start:stop] for each in (self.lefts, self.rights, self.middles, self.cap_heights)),
        )

    @property
    def steps(self) -> Floats:
        """From each row to the next, in their cap heights."""
        return np.asarray(2 * np.diff(self.middles) / (self.cap_heights[1:] + self.cap_heights[:-1]))


def row_numbers(phrases: Phrases, chosen: Ints) -> Ints:
    """The row of each of these phrases, from 0 at the top."""
    if len(chosen) == 1:
        return np.zeros(1, int)
    order = phrases.middles[chosen].argsort()
    lefts, rights, middles, sizes = (
        each[chosen[order]] for each in (phrases.lefts, phrases.rights, phrases.middles, phrases.cap_heights)
    )
    steps = differences(middles)
    starts = steps > ROW_GAP * np.maximum(sizes, preceding(sizes))
    while True:  # a tall phrase beside two lines chains them together: part them at the longest step between
        rows = starts.cumsum()
        across = np.lexsort((lefts, rows))
        one, other = across[:-1], across[1:]
        stacked = (rows[one] == rows[other]) & (
            np.minimum(rights[one], rights[other]) > lefts[other] + sizes[other] / 2
        )
        stacked &= abs(middles[one] - middles[other]) > ROW_GAP * np.minimum(sizes[one], sizes[other])
        if not stacked.any():
            return np.asarray(rows[order.argsort()])
        for upper, lower in np.sort([one[stacked], other[stacked]], axis=0).T:
            starts[upper + 1 + steps[upper + 1 : lower + 1].argmax()] = True
