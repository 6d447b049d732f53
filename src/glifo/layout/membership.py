"""Which phrases a grid holds in the end. Its rows decide.

A short word may have fallen in phase with it by chance, and ligatures, italics or broken letters may hide the pitch
of a phrase that belongs.
"""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats
from glifo.document import Box
from glifo.layout.joining import NEARBY, Setting
from glifo.layout.phrases import TELLING_MARKS, Phrase, variety
from glifo.layout.pitch import STEADY
from glifo.layout.regions import SAME_SIZE, Region, overlaps, widened
from glifo.layout.rows import Rows, find_rows

FEW_MARKS = 3  # so few may all be brackets, whose feet are below the baseline
MOST_STEPS = 6
KNOWN_ROWS = 3
# In tall heights.
REACH = 4.5
ON_ROW, BRACKET_ON_ROW = 0.2, 0.5
BRACKET_HEIGHT, SHADE_HEIGHT = 1.15, 2.1


def with_members(block: Region, free: list[Region], setting: Setting) -> Region | None:
    """Out of `free`, which has one region for each phrase that no other block holds.

    On paper each phrase that is taken in leads on to the next, as down a stair of closing brackets.
    """
    for _ in range(MOST_STEPS):
        if not (phrases := _members(block, free, setting)):
            return None
        before, block = block.box, replace(block, phrases=phrases, box=Box.around(phrase.box for phrase in phrases))
        if setting.exact or (block.box.top >= before.top and block.box.bottom <= before.bottom):
            break
    return block


def _members(block: Region, free: list[Region], setting: Setting) -> tuple[Phrase, ...]:
    tall, joined = setting.tall, set(block.phrases)
    anchors = [phrase for phrase in block.phrases if len(phrase.marks) >= TELLING_MARKS] or block.phrases
    rows = find_rows(anchors, tall, setting.pitch)
    rows_known = len(rows.numbers) >= KNOWN_ROWS
    anchored = Box.around(phrase.box for phrase in anchors)
    vicinity, reach = widened(anchored, NEARBY * tall, REACH * tall), widened(block.box, REACH * tall, REACH * tall)

    def belongs(region: Region, miss: float) -> bool:
        (phrase,), box = region.phrases, region.box
        short = len(phrase.marks) < TELLING_MARKS
        level = block.box.top < (box.top + box.bottom) / 2 < block.box.bottom
        inside = level and max(block.box.left, vicinity.left) - tall <= box.left and box.right <= reach.right
        brackets = len(phrase.marks) <= FEW_MARKS or phrase.tall > BRACKET_HEIGHT * tall
        on_row = miss < (BRACKET_ON_ROW if brackets else ON_ROW)
        if phrase.tall > SHADE_HEIGHT * tall:
            return False
        at_home = setting.exact and not setting.obstacles.ink.on_different_panels(box, anchors[0].box)
        steady = not setting.exact or abs(region.phasor) > STEADY * len(phrase.marks)
        same_phase = setting.in_phase(region, block)
        in_phase = same_phase and steady
        # Quotes or stars stand on no baseline.
        if phrase.tall * SAME_SIZE < tall and (short or variety(phrase.marks) <= FEW_MARKS):
            return inside or ((overlaps(box, reach) or at_home) and in_phase)
        if phrase in joined:
            return not (short and rows_known) or (on_row and (overlaps(box, vicinity) or at_home or not setting.exact))
        if inside:
            return miss < BRACKET_ON_ROW or not rows_known or (short and overlaps(box, anchored))
        adjoining = overlaps(box, reach) and (short or level or not setting.exact)
        next_row = brackets and not setting.exact and overlaps(box, widened(block.box, 0, BRACKET_HEIGHT * tall))
        return (on_row or next_row or not rows_known) and ((adjoining and same_phase) or (at_home and in_phase))

    misses = _off_rows(np.array([region.phrases[0].baseline for region in free]), rows) / tall
    return tuple(region.phrases[0] for region, miss in zip(free, misses.tolist(), strict=True) if belongs(region, miss))


def _off_rows(baselines: Floats, rows: Rows) -> Floats:
    """How far each baseline lies from the lattice through the nearest row."""
    distances = abs(baselines - rows.baselines[rows.nearest(baselines)])
    return np.asarray(abs(distances - rows.line_height * np.round(distances / rows.line_height)))
