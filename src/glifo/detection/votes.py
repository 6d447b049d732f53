"""What the detector's maps say of where lines pass."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.detection.maps import COLUMN_STEP, ROW_STEP, USUAL_CAP_HEIGHT, Maps
from glifo.numerics import differences, numbered_on, renumbered, sigmoid


class Votes(NamedTuple):
    """One for each run of places down a column of a map that hold text. Lengths are in the picture's pixels."""

    segments: Ints
    """Places that touch and agree are one segment."""
    counts: Ints
    """Of its places."""
    weights: Floats
    """The sum of their probabilities, by which the rest are averaged."""
    xs: Floats
    middles: Floats
    cap_heights: Floats
    light: Floats
    odds: Floats
    """Log odds: that the text is light, and that it is text."""
    reach: Floats
    """Half the column's width."""

    @classmethod
    def joined(cls, parts: Sequence["Votes"]) -> "Votes":
        """The segments of each part are numbered on from those of the one before, and none is skipped."""
        _, *others = map(np.concatenate, zip(*parts, strict=True))
        return cls(renumbered(numbered_on([part.segments for part in parts])), *others)

    def only(self, kept: Mask) -> "Votes":
        return Votes(*(each[kept] for each in self))


def votes_of(maps: Maps, is_text: Mask, scale: int) -> Votes:
    """Of the marked places (column × row) in a level of this scale."""
    places = is_text.ravel().nonzero()[0]
    columns, rows = np.divmod(places, is_text.shape[1])
    odds, offsets, sizes, light, _ = maps.at(columns, rows)
    cap_heights = USUAL_CAP_HEIGHT * np.exp(sizes)
    middles = (rows + 0.5) * ROW_STEP + offsets * cap_heights / 2
    places += columns  # so that the top of a column does not follow the bottom of the one before
    # Where the bands of two lines touch, the upper place points up and the lower one down. That one is left out.
    whole = ((differences(places) != 1) | (differences(offsets) + 2 * ROW_STEP / cap_heights <= 1)).nonzero()[0]
    places, columns, weights = places[whole], columns[whole], sigmoid(odds[whole])
    marks = np.zeros(is_text.shape, np.uint8)
    marks.ravel()[places - columns] = 1
    starts = (differences(places) != 1).nonzero()[0]
    totals = np.add.reduceat(weights, starts)
    middles, cap_heights, light, odds = (
        np.add.reduceat(each[whole] * weights, starts) / totals for each in (middles, cap_heights, light, odds)
    )
    return Votes(
        segments=cv2.connectedComponents(marks, connectivity=4)[1].ravel()[(places - columns)[starts]] - 1,
        counts=np.add.reduceat(np.ones(len(places), int), starts),
        weights=totals.astype(float),
        xs=(columns[starts] + 0.5) * COLUMN_STEP * scale,
        middles=middles * scale,
        cap_heights=cap_heights.astype(float) * scale,
        light=light,
        odds=odds,
        reach=np.full(len(starts), COLUMN_STEP * scale / 2),
    )
