"""Recognise a picture that is tiled from known cells. Its grid, and each cell's colours, are then exact."""

from collections import Counter

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glifo.arrays import Floats, Ints, Pixels
from glifo.imaging.colour import to_grey
from glifo.numerics import unit_rows
from glifo.records import record

MATCHING = 0.97  # correlation; anti-aliased cells differ a little from one pair of colours to another
PERFECT = 0.998
TILED_SHARE = 0.7  # of the inked cells
VARIED, TILED_SHARE_IF_VARIED = 4, 0.3  # so many different cells do not match by chance
PROBES = 12
LARGEST_PROBED = 64 * 64  # a probe costs the square of a cell's area; larger cells are looked for at the corner only
ORIGINS_TRIED = 3
FAINTEST_EDGE = 6  # grey levels
RINGING = 0.3  # of the greatest contrast
REVERSED_BY = 0.01  # correlation; a half block is its own reverse, and keeps the page's polarity


@record
class Tiling:
    levels: Pixels
    """The whole cells' ink, at their own size."""
    origin: tuple[int, int]
    """The x and y at which they start in the picture."""
    factor: int
    """By which the picture is enlarged."""
    copies: Ints
    """Row × column: the known cell of which each is a perfect copy, or -1."""


def find_tiling(pixels: Pixels, cells: Pixels) -> Tiling | None:
    shapes = _correlating(cells.reshape(len(cells), -1))
    colours = pixels.reshape(*pixels.shape[:2], -1)
    grey = to_grey(pixels)
    for factor, (top, left) in _enlargements(grey):
        small = np.s_[(top - 1) % factor :: factor, (left - 1) % factor :: factor] if factor > 1 else np.s_[:, :]
        for origin in _origins(grey[small], shapes, cells.shape[1:]):
            if found := _ink(colours[small], origin, shapes, cells.shape[1:]):
                x, y = (factor * start - -edge % factor for start, edge in zip(origin[::-1], (left, top), strict=True))
                return Tiling(found[0], (x, y), factor, found[1])
    return None


def _enlargements(grey: Pixels) -> list[tuple[int, tuple[int, int]]]:
    """Each factor that divides the distances between all edges, and where the first edges lie."""
    downs = 1 + np.flatnonzero((grey[1:] != grey[:-1]).any(axis=1))
    acrosses = 1 + np.flatnonzero((grey[:, 1:] != grey[:, :-1]).any(axis=0))
    if not downs.size or not acrosses.size:
        return []
    # The outermost edges may be those of a margin of another colour.
    steps = np.concatenate([np.diff(edges[1:-1] if len(edges) > 4 else edges) for edges in (downs, acrosses)])
    common = max(1, int(np.gcd.reduce(steps))) if steps.size else 1
    first = int(downs[len(downs) // 2]), int(acrosses[len(acrosses) // 2])
    return [(factor, first) for factor in range(common, 0, -1) if common % factor == 0]


def _origins(grey: Pixels, shapes: Floats, cell: tuple[int, ...]) -> list[tuple[int, int]]:
    """Around a few inked points, try every position of a cell, and let the exact matches vote."""
    height, width = cell
    if len(grey) < height or grey.shape[1] < width:
        return []
    votes: Counter[tuple[int, int]] = Counter()
    edges = np.flatnonzero(cv2.absdiff(grey, np.roll(grey, 1, axis=1)) > FAINTEST_EDGE)
    probes = edges[len(edges) // (2 * PROBES) :: 1 + len(edges) // PROBES] if height * width <= LARGEST_PROBED else ()
    for edge in probes:
        y, x = divmod(int(edge), grey.shape[1])
        top, left = max(y - height + 1, 0), max(x - width + 1, 0)
        patches = sliding_window_view(grey[top : y + height, left : x + width], cell)
        correlations = _correlating(patches.reshape(-1, height * width)) @ shapes.T
        matches = abs(correlations).max(axis=1).reshape(patches.shape[:2])
        exact = np.argwhere(matches > MATCHING).tolist()
        for down, across in exact:
            votes[(top + down) % height, (left + across) % width] += matches[down, across] / len(exact)
    return [origin for origin, _ in votes.most_common(ORIGINS_TRIED)] or [(0, 0)]


def _ink(colours: Pixels, origin: tuple[int, int], shapes: Floats, cell: tuple[int, ...]) -> tuple[Pixels, Ints] | None:
    """Each cell stretched between its own paper and ink, and what it is a copy of; None if few are known."""
    (top, left), (height, width) = origin, cell
    rows, columns = (len(colours) - top) // height, (colours.shape[1] - left) // width
    area = np.s_[top : top + rows * height, left : left + columns * width]
    found = colours[area].reshape(rows, height, columns, width, -1).transpose(0, 2, 4, 1, 3)
    found = found.reshape(rows * columns, -1, height * width)
    lows, highs = found.min(axis=2), found.max(axis=2)
    contrasts = (highs - lows).max(axis=1)
    inked = np.flatnonzero(contrasts > FAINTEST_EDGE)
    if not inked.size:
        return None
    channels = (highs - lows)[inked].argmax(axis=1)
    low, high = (ends[inked, channels, None].astype(np.float32) for ends in (lows, highs))
    stretched = (found[inked, channels] - low) / (high - low)
    paper = np.median(found[:, :, 0], axis=0)[channels, None]
    stretched = np.where(abs(high - paper) < abs(low - paper), 1 - stretched, stretched)
    matches = _correlating(stretched) @ shapes.T
    upright, reverse = matches.max(axis=1), -matches.min(axis=1)
    known = np.maximum(upright, reverse) > MATCHING
    reversed_ = reverse > upright + REVERSED_BY
    pictures = np.where(reversed_[:, None], 1 - stretched, stretched).reshape(-1, height, width)
    # A cursor, or the edge of a window, is a plain bar; and JPEG leaves faint ripples in empty cells.
    bars = ~known & ((pictures == pictures[:, :1]).all(axis=(1, 2)) | (pictures == pictures[..., :1]).all(axis=(1, 2)))
    bars |= ~known & (contrasts[inked] < RINGING * contrasts.max())
    varied = len(np.unique(abs(matches[known]).argmax(axis=1))) >= VARIED
    if known.sum() < max(1, (TILED_SHARE_IF_VARIED if varied else TILED_SHARE) * np.count_nonzero(~bars)):
        return None
    tiled = np.zeros((rows * columns, height, width), np.uint8)
    tiled[inked[~bars]] = (255 * pictures[~bars]).round()
    levels = tiled.reshape(rows, columns, height, width).transpose(0, 2, 1, 3).reshape(rows * height, -1)
    copies = np.full(rows * columns, -1)
    matches[reversed_] *= -1
    copies[inked] = np.where(matches.max(axis=1) > PERFECT, matches.argmax(axis=1), -1)
    return levels, copies.reshape(rows, columns)


def _correlating(rows: Pixels | Floats) -> Floats:
    """Rows whose dot products are correlations."""
    centred = rows.astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    return unit_rows(centred)
