"""Phrases: runs of glyphs on one line, with no wide gap in them."""

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.layout.glyphs import Glyphs
from glifo.numerics import changes, differences, mean_by, median, ranges, run_starts
from glifo.records import record

WIDE_GAP = 1.25  # cap heights between two cells; a space is narrower, even in fixed-pitch type
ROW_GAP = 0.55  # cap heights between the middles of two rows


def phrase_numbers(glyphs: Glyphs) -> Ints:
    return np.asarray((changes(glyphs.strips) | (glyphs.gaps > WIDE_GAP)).cumsum() - 1)


@record
class Phrases:
    """Positions are levelled. The arrays after the first three have an entry for each phrase."""

    glyphs: Glyphs
    points: Array
    of_glyphs: Ints
    starts: Ints
    counts: Ints
    lefts: Floats
    rights: Floats
    middles: Floats
    cap_heights: Floats

    @classmethod
    def of(cls, glyphs: Glyphs, points: Array) -> "Phrases":
        lefts, rights = points.real - glyphs.advances / 2, points.real + glyphs.advances / 2
        labels = phrase_numbers(glyphs)
        starts, counts = run_starts(labels), np.bincount(labels)
        middles, cap_heights = (mean_by(each, labels) for each in (points.imag, glyphs.cap_heights))
        return cls(
            glyphs, points, labels, starts, counts, lefts[starts], rights[starts + counts - 1], middles, cap_heights
        )

    def places(self, chosen: Ints) -> Ints:
        """The glyphs of these phrases, in their order."""
        return ranges(self.starts[chosen], self.counts[chosen])

    def in_rows(self, chosen: Ints) -> tuple[Ints, Ints]:
        """These phrases from top to bottom and left to right, and the row of each, from 0."""
        chosen = chosen[self.middles[chosen].argsort()]
        rows = (differences(self.middles[chosen]) > ROW_GAP * median(self.cap_heights[chosen])).cumsum()
        order = np.lexsort((self.lefts[chosen], rows))
        return chosen[order], rows[order]
