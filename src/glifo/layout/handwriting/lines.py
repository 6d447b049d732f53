"""Gather marks into lines, which may wander."""

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.layout.handwriting.pieces import Line, Strokes, extents_of

# Lengths are in heights of a digit.
LOWEST_ANCHOR = 0.5  # marks from this height
HIGHEST_ANCHOR = 1.55  # to this one lay out the lines
SAME_LINE = 0.62  # the step between the middles of neighbours
RECENT = 3  # anchors that tell where a line goes on
FARTHEST_PART = 0.9  # from a line's middle
FARTHEST_SIGN = 1.6  # beyond a line's ends
SMALLEST_GLYPH, LARGEST_GLYPH = 0.36, 4
SPECK = 0.004  # in squares


def find_lines(strokes: Strokes, size: float) -> list[Line]:
    """From top to bottom. Specks, and small marks far from any line, are left out."""
    if not len(strokes.xs):
        return []
    _, marks = np.unique(strokes.marks, return_inverse=True)
    boxes = extents_of(strokes.xs, strokes.ys, marks)
    tall = boxes[:, 3] - boxes[:, 1]
    solid = np.bincount(marks) > SPECK * size**2
    chains = _all_chains(boxes, size)
    if not chains:
        return []
    distances = _distances(boxes, boxes, chains, size)
    middles = (boxes[:, 1] + np.minimum(boxes[:, 3], boxes[:, 1] + size)) / 2
    tracks = np.stack([_track(boxes, chain, (boxes[:, 0] + boxes[:, 2]) / 2) for chain in chains], axis=1)
    owners = (distances + abs(tracks - middles[:, None]) / 100).argmin(axis=1)
    owners[~solid | (distances.min(axis=1) > FARTHEST_PART * size) | (tall >= LARGEST_GLYPH * size)] = -1
    for number, chain in enumerate(chains):
        owners[chain] = number
    lines_of = owners[marks]
    large = (tall > HIGHEST_ANCHOR * size) & (tall < LARGEST_GLYPH * size)
    for mark in np.flatnonzero(large & ((distances == 0).sum(axis=1) > 1) & (owners >= 0)):  # it joins two lines
        crossed, pixels = np.flatnonzero(distances[mark] == 0), np.flatnonzero(marks == mark)
        lines_of[pixels] = crossed[abs(strokes.ys[pixels, None] - tracks[mark, crossed]).argmin(axis=1)]
    order = np.argsort(lines_of, kind="stable")
    bounds = np.searchsorted(lines_of[order], np.arange(len(chains) + 1))
    lines = []
    for number in np.argsort([np.median(tracks[chain, number]) for number, chain in enumerate(chains)]):
        own, chain = strokes[order[bounds[number] : bounds[number + 1]]], chains[number]
        own_size = _size(boxes[chain], size)
        lines.append(Line(own, (own.ys - _track(boxes, chain, own.xs)) / own_size, own_size))
    return lines


def _all_chains(boxes: Ints, size: float) -> list[list[int]]:
    """The marks that lay out each line, from left to right."""
    tall = boxes[:, 3] - boxes[:, 1]
    anchors = np.flatnonzero((tall >= LOWEST_ANCHOR * size) & (tall <= HIGHEST_ANCHOR * size))
    chains = _chains(boxes, anchors, size)
    # A long tail hangs from a line. Larger writing, which reaches none, makes lines of its own.
    large = np.flatnonzero((tall > HIGHEST_ANCHOR * size) & (tall < LARGEST_GLYPH * size))
    alone = large[(_distances(boxes[large], boxes, chains, size) > 0).all(axis=1)]
    chains += _chains(boxes, alone, HIGHEST_ANCHOR * size)
    small = np.flatnonzero((tall > SMALLEST_GLYPH * size) & (tall < LOWEST_ANCHOR * size))
    alone = small[(_distances(boxes[small], boxes, chains, size) > FARTHEST_PART * size).all(axis=1)]
    chains += _chains(boxes, alone, LOWEST_ANCHOR * size)
    return chains


def _chains(boxes: Ints, anchors: Ints, size: float) -> list[list[int]]:
    chains: list[list[int]] = []
    middles = (boxes[:, 1] + boxes[:, 3]) / 2
    heads = np.empty(len(anchors))
    for anchor in anchors[np.argsort(boxes[anchors, 0], kind="stable")]:
        steps = abs(heads[: len(chains)] - middles[anchor])
        number = int(steps.argmin()) if (steps < SAME_LINE * size).any() else len(chains)
        if number == len(chains):
            chains.append([])
        chains[number].append(anchor)
        heads[number] = middles[chains[number][-RECENT:]].mean()
    return chains


def _track(boxes: Ints, chain: list[int], xs: Floats) -> Floats:
    """The line's middle at these columns: a running median of its anchors' middles."""
    across, down = ((boxes[chain, :2] + boxes[chain, 2:]) / 2).T
    order = np.argsort(across)
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(down[order], 2, "symmetric"), 5), axis=1)
    return np.asarray(np.interp(xs, across[order], smooth))


def _distances(marks: Ints, boxes: Ints, chains: list[list[int]], size: float) -> Floats:
    """Mark × line: how far the mark stays from the line's middle; infinite beyond the line's reach."""
    distances = np.empty((len(marks), len(chains)))
    for number, chain in enumerate(chains):
        track = _track(boxes, chain, (marks[:, 0] + marks[:, 2]) / 2)
        beyond = np.maximum(boxes[chain, 0].min() - marks[:, 2], marks[:, 0] - boxes[chain, 2].max())
        apart = np.maximum(np.maximum(marks[:, 1] - track, track - marks[:, 3]), 0)
        distances[:, number] = np.where(beyond < FARTHEST_SIGN * size, apart, np.inf)
    return distances


def _size(anchors: Ints, usual: float) -> float:
    """The height of a line's digits. A line of few marks leans on the page's."""
    return float(np.median([*(anchors[:, 3] - anchors[:, 1]), usual]))
