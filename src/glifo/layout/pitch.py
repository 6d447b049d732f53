"""Find the pitch of fixed-pitch type, and tell which phrases keep to it.

A mark at `x` is the phasor exp(2πi·x / pitch). On a grid the phasors agree; in proportional type they scatter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.imaging.marks import heights, middles, widths
from glifo.layout.phrases import Phrase, marks_of
from glifo.numerics import off_whole, run_starts

NEIGHBOURS = 5  # marks are compared this far along a phrase: enough to expose proportional type, not a slow drift
PITCHES = (0.45, 1.9)  # in heights of a typical mark; halves and thirds of a pitch fit as well, but fall outside
COMMON_PITCHES = (0.6, 1.65)  # in tall heights
WIDEST_OVERHANG = 1.12  # the usual glyph is no wider than this many cells
ROOMIEST = 2.1  # widths of a wide glyph; a wider step has a space in it
PITCH_STEP = 1.008
CANDIDATES = 3
DISTANCE_BINS_PER_PIXEL = 2
HALF_PITCH_SHARE = 0.25  # twice a true pitch does not fit at all; where it does, letters are broken in halves
STEADY = 0.75  # the length of the mean phasor, on a grid that does not drift
TYPICAL_HEIGHT, TYPICAL_WIDTH = 0.7, 0.4  # quantiles of the marks
WIDEST_SINGLE = 0.8  # of the longest pitch; a wider mark is glyphs that touch
SMALLEST_PITCH = 3  # pixels
SPECK = 0.6  # tall heights, of a mark's width and height together
SURE_MARKS, MOST_MARKS = 80, 200  # with fewer than the first, a common pitch must fit better
TURN_STEP = 0.05  # of a cell, across all the marks, from one pitch that is tried to the next
AS_GOOD = 0.01  # in agreement
# In cells.
NEAR_CENTRE = 0.3
NARROWEST_WHOLE, FULL_WIDTH = 0.4, 0.6
OVERHANG_OF_RUN = 0.3


@dataclass(frozen=True)
class Fit:
    """How each phrase keeps to one pitch."""

    agreement: Floats
    """From about 0 for proportional type to 1 on a perfect grid; 1 for a single mark."""
    phasors: Array
    """The sum over its marks, whose angle is the grid's phase."""


def phasors_of(marks: Ints, pitch: float) -> Array:
    """A run of touching glyphs counts as its first one."""
    extra_cells = np.maximum(np.floor(widths(marks) / pitch - OVERHANG_OF_RUN), 0)
    return np.asarray(np.exp(2j * np.pi * (middles(marks)[0] / pitch - extra_cells / 2)))


def fit_pitch(phrases: Sequence[Phrase], pitch: float) -> Fit:
    marks, owners = marks_of(phrases)
    phasors = phasors_of(marks, pitch)
    firsts, seconds = _pairs(owners)
    weights = _weights(marks, pitch)
    pair_weights = weights[firsts] * weights[seconds]
    votes = np.bincount(owners[firsts], pair_weights * (phasors[firsts] * phasors[seconds].conj()).real, len(phrases))
    totals = np.bincount(owners[firsts], pair_weights, len(phrases))
    starts = run_starts(owners)
    return Fit(np.divide(votes, totals, np.ones(len(phrases)), where=totals > 0), np.add.reduceat(phasors, starts))


def likely_pitches(phrases: Sequence[Phrase]) -> list[float]:
    """A few pitches, the likeliest first."""
    marks, owners = marks_of(phrases)
    height = float(np.quantile(heights(marks), TYPICAL_HEIGHT))
    single = widths(marks) <= PITCHES[1] * WIDEST_SINGLE * height
    marks, owners = marks[single], owners[single]
    firsts, seconds = _pairs(owners)
    if not len(firsts):
        return []
    centres = middles(marks)[0]
    distances = np.bincount((DISTANCE_BINS_PER_PIXEL * abs(centres[seconds] - centres[firsts])).astype(int))
    width = float(np.quantile(widths(marks), TYPICAL_WIDTH))
    least = max(PITCHES[0] * height, width / WIDEST_OVERHANG, SMALLEST_PITCH)
    pitches = least * PITCH_STEP ** np.arange(max(3, np.log(PITCHES[1] * height / least) / np.log(PITCH_STEP)))
    found = np.flatnonzero(distances)
    turns = np.outer(2 * np.pi / DISTANCE_BINS_PER_PIXEL / pitches, found).astype(np.float32)
    scores = np.cos(turns) @ distances[found].astype(np.float32)
    peaks = 1 + np.flatnonzero((scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:]) & (scores[1:-1] > 0))
    doubled = np.interp(2 * pitches[peaks], pitches, scores, right=0)
    peaks = peaks[doubled < HALF_PITCH_SHARE * scores[peaks]]
    return [float(pitch) for pitch in pitches[peaks[np.argsort(-scores[peaks])][:CANDIDATES]]]


def common_pitch(marks: Ints, tall: float) -> float | None:
    """The longest pitch at which all the marks, on whatever lines, stand in columns; None if there is none."""
    shortest, longest = COMMON_PITCHES
    centres = middles(marks[(widths(marks) < longest * tall) & (widths(marks) + heights(marks) > SPECK * tall)])[0]
    if len(centres) < NEIGHBOURS or np.ptp(centres) < tall:
        return None
    usual, wide = np.quantile(widths(marks), (0.5, 0.9))
    least = max(shortest * tall, usual / WIDEST_OVERHANG)
    most = min(longest * tall, ROOMIEST * max(wide, tall / 2))
    frequencies = np.arange(1 / most, 1 / least, TURN_STEP / np.ptp(centres))
    if len(frequencies) < 3:
        return None
    sample = centres[:: 1 + len(centres) // MOST_MARKS]
    agreements = abs(np.exp(2j * np.pi * np.outer(frequencies, sample)).mean(axis=1))
    # Few marks agree with some pitch by chance, unless they do so almost perfectly.
    good = agreements > max(STEADY, 1 - len(centres) / SURE_MARKS, agreements.max() - AS_GOOD)
    peaks = np.flatnonzero(good[1:-1] & (agreements[1:-1] >= agreements[:-2]) & (agreements[1:-1] >= agreements[2:]))
    return float(1 / frequencies[peaks[0] + 1]) if peaks.size else None


def refine_pitch(phrases: Sequence[Phrase], pitch: float) -> float:
    """Count the cells along each phrase, step by step, and fit one slope to them all."""
    marks, owners = marks_of(phrases)
    whole = (widths(marks) <= WIDEST_OVERHANG * pitch) & (widths(marks) > NARROWEST_WHOLE * pitch)
    centres, owners = middles(marks[whole])[0], owners[whole]
    if len(centres) < 2:
        return pitch
    steps = np.diff(centres, prepend=centres[0]) / pitch
    breaks = (np.diff(owners, prepend=-1) > 0) | (off_whole(steps) > NEAR_CENTRE)
    runs = breaks.cumsum() - 1
    cells = steps.round().cumsum()
    cells -= (np.bincount(runs, cells) / np.bincount(runs))[runs]
    return float(cells @ centres / (cells @ cells)) if cells.any() else pitch


def _weights(marks: Ints, pitch: float) -> Floats:
    """A narrow mark may be one stroke of a broken letter."""
    return np.asarray(np.minimum(widths(marks) / (FULL_WIDTH * pitch), 1))


def _pairs(owners: Ints) -> tuple[Ints, Ints]:
    firsts = [np.flatnonzero(owners[lag:] == owners[:-lag]) for lag in range(1, NEIGHBOURS + 1)]
    return np.concatenate(firsts), np.concatenate([first + lag for lag, first in enumerate(firsts, 1)])
