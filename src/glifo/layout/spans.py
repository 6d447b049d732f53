"""Candidate glyphs in a line that has no grid: runs of slices of its pieces."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.layout.lines import TextLine

# In tall heights.
SLICE = 0.11
WIDEST_GLYPH = 1.75
WIDEST_BREAK = 0.35
MOST_SLICES = 20


@dataclass(frozen=True)
class Spans:
    """Span `i` runs from slice `starts[i]` up to slice `ends[i]`."""

    starts: Ints
    ends: Ints
    boxes: Ints
    joins: Ints
    """The gaps between pieces that it bridges."""
    cut_ink: Floats
    """The ink that its right edge cuts through, in tall heights."""
    slivers: Mask
    """Whether it is one slice of a piece that has several."""


def spans_of(levels: Pixels, line: TextLine, settled: Mask) -> Spans:
    """Every way to slice and join the pieces. A settled piece stays whole, and joins only an unsettled neighbour."""
    step = max(1, round(SLICE * line.tall))
    counts = np.where(settled, 1, np.maximum((line.pieces[:, 2] - line.pieces[:, 0]) // step, 1))
    owners = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    slices, inner = line.pieces[owners], ranks < counts[owners] - 1
    slices[:, 0] += step * ranks
    slices[inner, 2] = slices[inner, 0] + step

    starts = np.arange(len(owners))[:, None]
    lasts = np.minimum(starts + np.arange(MOST_SLICES), len(owners) - 1)
    lows, highs = np.minimum.accumulate(slices[lasts, :2], axis=1), np.maximum.accumulate(slices[lasts, 2:], axis=1)
    gaps = np.diff(lasts, prepend=lasts[:, :1]) * (slices[lasts, 0] - np.roll(highs[..., 0], 1, axis=1))
    joins = owners[lasts] - owners[starts]
    # Pieces are joined whole, since a slice of one letter is never part of another that it does not touch.
    joinable = (ranks[starts] == 0) & ~inner[lasts] & (np.cumsum(settled[owners[lasts]], axis=1) <= 1)
    fits = (highs[..., 0] - lows[..., 0] <= WIDEST_GLYPH * line.tall) & ((joins == 0) | joinable)
    fits &= np.maximum.accumulate(gaps, axis=1) <= WIDEST_BREAK * line.tall
    fits &= lasts == starts + np.arange(MOST_SLICES)
    fits[:, 0] = True
    starts, lengths = np.nonzero(fits)
    ends = starts + lengths + 1
    cut_ink = np.zeros(len(owners))
    if inner.any():
        cut_ink[inner] = _ink_across(levels, line, slices[inner, 2])
    boxes, slivers = np.concatenate([lows[fits], highs[fits]], axis=1), (lengths == 0) & (counts[owners[starts]] > 1)
    return Spans(starts, ends, boxes, joins[fits], cut_ink[ends - 1], slivers)


def _ink_across(levels: Pixels, line: TextLine, cuts: Ints) -> Floats:
    band = levels[line.pieces[:, 1].min() : line.pieces[:, 3].max()]
    shared = np.minimum(band[:, cuts - 1], band[:, cuts])
    return np.asarray(shared.sum(axis=0) / (max(int(shared.max()), 1) * line.tall))
