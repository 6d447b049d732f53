"""From ink to the layout of a page: its blocks, each with a grid or with loose lines."""

from dataclasses import dataclass, replace

import numpy as np

from glifo.imaging.ink import Ink
from glifo.layout.blocks import find_blocks
from glifo.layout.extent import claim_grid
from glifo.layout.grid import Grid
from glifo.layout.lines import TextLine, loose_lines
from glifo.layout.phrases import TELLING_MARKS, find_phrases
from glifo.layout.regions import overlaps
from glifo.layout.rules import corners_of, erase_rules, lift_rules
from glifo.layout.straightening import Warp, straighten


@dataclass(frozen=True)
class Layout:
    ink: Ink
    """Straightened, and free of rules that are no characters."""
    grids: list[Grid]
    paragraphs: list[list[TextLine]]
    warp: Warp | None


def lay_out(ink: Ink) -> Layout:
    ink, warp = straighten(ink)
    marks, frames = lift_rules(ink)
    ink = replace(ink, marks=marks)
    dividers = np.concatenate([np.empty((0, 4), int), *(frame.down for frame in frames)])
    regions = find_blocks(ink, find_phrases(marks, ink.size), dividers)
    # Cells are left to another grid, or to loose type that is more than a blot.
    claims = [
        (region, phrase.box)
        for region in regions
        for phrase in region.phrases
        if region.pitch or len(phrase.marks) >= TELLING_MARKS
    ]
    grids = []
    for region in regions:
        if region.pitch:
            # The next pane keeps its punctuation too, which is in no phrase.
            panes = [other.box for other in regions if other.pitch and not overlaps(other.box, region.box)]
            grid, typed = claim_grid(region, panes + [box for owner, box in claims if owner is not region], frames, ink)
            grids.append(grid)
            frames = [frame for frame in frames if frame not in typed]
    for frame in frames:
        erase_rules(ink.levels, frame, ink.size)
        erase_rules(ink.mask, frame, ink.size)
    for left, top, right, bottom in corners_of(frames, marks, ink.size).tolist() if frames else ():
        corner = np.s_[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
        ink.levels[corner] = ink.mask[corner] = 0
    paragraphs = (loose_lines(region, ink) for region in regions if not region.pitch)
    return Layout(ink, grids, list(filter(None, paragraphs)), warp)
