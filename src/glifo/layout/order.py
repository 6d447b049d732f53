"""The order in which a page's blocks are read."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import TypeVar

from glifo.document import Box

T = TypeVar("T")

_TOP_AND_BOTTOM, _LEFT_AND_RIGHT = (1, 3), (0, 2)


def reading_order(blocks: list[T], box_of: Callable[[T], Box]) -> list[T]:
    """Cut at the clear bands across, then at those down, and so on (Nagy and Seth's XY cut)."""
    return [block for _, block in _ordered([(box_of(block), block) for block in blocks])]


def _ordered(blocks: list[tuple[Box, T]]) -> list[tuple[Box, T]]:
    bands: list[list[tuple[Box, T]]] = []
    for band in _cut(blocks, *_TOP_AND_BOTTOM):
        # Paragraphs of two columns may end level with each other, and are columns still.
        if bands and len(_cut(bands[-1], *_LEFT_AND_RIGHT)) == len(_cut(bands[-1] + band, *_LEFT_AND_RIGHT)) > 1:
            bands[-1] += band
        else:
            bands.append(band)
    parts = bands if len(bands) > 1 else _cut(blocks, *_LEFT_AND_RIGHT)
    if len(parts) > 1:
        return [block for part in parts for block in _ordered(part)]
    return sorted(blocks, key=lambda block: block[0].top)


def _cut(blocks: list[tuple[Box, T]], start: int, end: int) -> list[list[tuple[Box, T]]]:
    blocks = sorted(blocks, key=lambda block: block[0][start])
    reached = list(accumulate((box[end] for box, _ in blocks), max))
    cuts = [index for index in range(1, len(blocks)) if blocks[index][0][start] >= reached[index - 1]]
    return [blocks[first:last] for first, last in pairwise([0, *cuts, None])]
