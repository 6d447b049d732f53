"""The order in which a page's blocks are read."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import TypeVar

from glifo.document import Box

T = TypeVar("T")

_TOP_AND_BOTTOM, _LEFT_AND_RIGHT = (1, 3), (0, 2)


def reading_order(blocks: list[T], box_of: Callable[[T], Box]) -> list[T]:
    """Cut at every clear band across, then at every clear band down, and so on (Nagy and Seth's XY cut)."""
    return [block for _, block in _ordered([(box_of(block), block) for block in blocks])]


def _ordered(blocks: list[tuple[Box, T]]) -> list[tuple[Box, T]]:
    for start, end in (_TOP_AND_BOTTOM, _LEFT_AND_RIGHT):
        blocks = sorted(blocks, key=lambda block: block[0][start])
        reached = list(accumulate((box[end] for box, _ in blocks), max))
        if cuts := [index for index in range(1, len(blocks)) if blocks[index][0][start] >= reached[index - 1]]:
            return [block for first, last in pairwise([0, *cuts, None]) for block in _ordered(blocks[first:last])]
    return sorted(blocks, key=lambda block: block[0].top)
