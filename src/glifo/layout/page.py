"""From ink to the layout of a page: its blocks, each with a grid or with loose lines."""

from dataclasses import dataclass, replace

import numpy as np

from glifo.imaging.ink import Ink
from glifo.layout.blocks import TELLING_MARKS, find_blocks
from glifo.layout.extent import claim_grid
from glifo.layout.grid import Grid
from glifo.layout.phrases import find_phrases
from glifo.layout.regions import Region
from glifo.layout.rules import erase_rules, lift_rules
from glifo.layout.straightening import Warp, straighten


@dataclass(frozen=True)
class Block:
    region: Region
    grid: Grid | None


@dataclass(frozen=True)
class Layout:
    ink: Ink
    """Straightened, and free of rules that are no characters."""
    blocks: list[Block]
    warp: Warp | None


def lay_out(ink: Ink) -> Layout:
    ink, warp = straighten(ink)
    marks, frames = lift_rules(ink)
    dividers = np.concatenate([np.empty((0, 4), int), *(frame.down for frame in frames)])
    regions = find_blocks(ink, find_phrases(marks, ink.size), dividers)
    blocks: list[Block] = []
    for region in regions:
        grid = None
        if region.pitch:
            others = [
                phrase.box
                for other in regions
                if other is not region
                for phrase in other.phrases
                if other.pitch or len(phrase.marks) >= TELLING_MARKS
            ]
            grid, typed = claim_grid(region, others, marks, frames, ink)
            frames = [frame for frame in frames if frame not in typed]
        blocks.append(Block(region, grid))
    for frame in frames:
        erase_rules(ink.levels, frame, ink.size)
        erase_rules(ink.mask, frame, ink.size)
    return Layout(replace(ink, marks=marks), blocks, warp)
