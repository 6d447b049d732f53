"""Gather phrases into blocks, each in one kind of type: first those on a grid, one pitch after another."""

import cmath
from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Ints
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.layout.paragraphs import find_paragraphs
from glifo.layout.phrases import LEAST_LETTER, Phrase, tall_of
from glifo.layout.pitch import fit_pitch, likely_pitches, refine_pitch
from glifo.layout.regions import (
    Obstacles,
    Region,
    encloses,
    gap_between,
    is_narrow,
    merge,
    overlaps,
    same_size,
    shared_rows,
    widened,
)
from glifo.layout.rows import find_rows

# Agreement with a pitch: proportional type has about 0.1, broken type on paper 0.5, and a screen 0.8 or more.
ON_PAPER, ON_SCREEN = 0.36, 0.55
BLOCK_MARGIN = 0.12  # a whole block must agree by this much more than each of its phrases
EXACT = 0.75  # the length of a phrase's mean phasor, on a grid that does not drift
TELLING_MARKS = 6  # a shorter phrase may keep to a pitch by chance
FEWEST_MARKS, FEWEST_AMONG_OTHER_TYPE = 14, 20
FEW_MARKS = 3  # so few may all be brackets, whose feet are below the baseline
GUTTER_ROWS = 2
SAME_PHASE = 0.17 * 2 * np.pi
# In tall heights.
GUTTER_GAP = 12
STRAY_REACH = 4.5
ON_ROW, BRACKET_ON_ROW = 0.2, 0.5
BRACKET_HEIGHT = 1.15
LARGEST_STRAY = 2.1  # a shade fills its cell


@dataclass(frozen=True)
class _Type:
    """One size of fixed-pitch type, and the rules by which its regions join."""

    pitch: float
    tall: float
    exact: bool
    """Whether all of a block keeps one phase."""
    obstacles: Obstacles

    def in_phase(self, first: Region, second: Region) -> bool:
        return not self.exact or abs(cmath.phase(first.phasor * second.phasor.conjugate())) < SAME_PHASE

    def within_reach(self, first: Region, second: Region) -> bool:
        """With no phase to go by, a few marks must also be near."""
        if self.exact or min(first.mark_count, second.mark_count) >= FEWEST_AMONG_OTHER_TYPE:
            return True
        return overlaps(widened(first.box, GUTTER_GAP * self.tall, GUTTER_GAP * self.tall), second.box)

    def stacked(self, first: Region, second: Region) -> bool:
        left, right = max(first.box.left, second.box.left), min(first.box.right, second.box.right)
        if left >= right or not self.in_phase(first, second) or not self.within_reach(first, second):
            return False
        top, bottom = min(first.box.bottom, second.box.bottom), max(first.box.top, second.box.top)
        return top >= bottom or not self.obstacles.block(Box(left, top, right, bottom))

    def beside(self, first: Region, second: Region) -> bool:
        """Whether two regions side by side are columns of one block, rather than two panes."""
        left, right = sorted((first, second), key=lambda region: region.box.left)
        if not self.in_phase(left, right) or not self.within_reach(left, right):
            return False
        gap = gap_between(left.box, right.box)
        if gap.top >= gap.bottom:
            return not (self.obstacles.block((left + right).box) or self.obstacles.divide(left.box, right.box))
        if self.obstacles.block(gap) or not shared_rows(left, right, self.tall):
            return False
        near = gap.right - gap.left < GUTTER_GAP * self.tall
        table = near and (is_narrow(left, self.tall) or is_narrow(right, self.tall))
        return table or not self.obstacles.divide(left.box, right.box)

    def gutter(self, first: Region, second: Region) -> bool:
        """Line numbers share the rows of the text beside them, but seldom its phase."""
        left, right = sorted((first, second), key=lambda region: region.box.left)
        return (
            0 <= right.box.left - left.box.right < GUTTER_GAP * self.tall
            and left.box.right - left.box.left < 7 * self.pitch
            and self.is_grid(right, FEWEST_MARKS)
            and shared_rows(left, right, self.tall) >= GUTTER_ROWS
        )

    def is_grid(self, region: Region, fewest: int) -> bool:
        pairs = np.array([len(phrase.marks) - 1 for phrase in region.phrases])
        least = (ON_SCREEN if self.exact else ON_PAPER) + BLOCK_MARGIN
        return (
            pairs.sum() + 1 >= fewest and fit_pitch(region.phrases, self.pitch).agreement @ pairs > least * pairs.sum()
        )


def find_blocks(ink: Ink, phrases: list[Phrase], dividers: Ints) -> list[Region]:
    """What keeps to no pitch is proportional, or too short to tell."""
    blocks: list[Region] = []
    while phrases and (grids := _next_grids(phrases, Obstacles(ink, dividers, [block.box for block in blocks]))):
        blocks += grids
        taken = {id(phrase) for grid in grids for phrase in grid.phrases}
        phrases = [phrase for phrase in phrases if id(phrase) not in taken]
    # A few marks amid a grid, whatever they are, are read with its cells.
    phrases = [
        phrase
        for phrase in phrases
        if len(phrase.marks) >= TELLING_MARKS or not any(encloses(block.box, phrase.box) for block in blocks)
    ]
    return blocks + find_paragraphs(phrases, Obstacles(ink, dividers, [block.box for block in blocks]))


def _next_grids(phrases: list[Phrase], obstacles: Obstacles) -> list[Region]:
    counts = np.array([len(phrase.marks) for phrase in phrases])
    for rough in likely_pitches(phrases) if counts.sum() >= FEWEST_MARKS else ():
        keeping = fit_pitch(phrases, rough).agreement > (ON_SCREEN if obstacles.ink.rigid else ON_PAPER)
        telling = np.flatnonzero(keeping & (counts >= min(TELLING_MARKS, counts[keeping].max(initial=0))))
        if not telling.size:
            continue
        witnesses = [phrases[index] for index in telling]
        pitch, tall = refine_pitch(witnesses, rough), tall_of(witnesses)
        fit = fit_pitch(phrases, pitch)
        steady = abs(fit.phasors) > EXACT * counts
        exact = obstacles.ink.rigid and counts[telling] @ steady[telling] > counts[telling].sum() / 2
        members = (steady & (fit.agreement > ON_SCREEN) if exact else fit.agreement > ON_PAPER) & [
            same_size(phrase.tall, tall) for phrase in phrases
        ]
        if not exact:  # with no phase to go by, any blot would do for a member
            members &= counts >= min(FEW_MARKS + 1, counts[telling].max())
        foreign = ~members & (counts >= 2 * TELLING_MARKS) & (fit.agreement < ON_PAPER)
        others = obstacles.others + [phrases[index].box for index in np.flatnonzero(foreign)]
        kind = _Type(pitch, tall, bool(exact), replace(obstacles, others=others))
        regions = [
            Region((phrase,), phrase.box, pitch, phasor)
            for phrase, phasor in zip(phrases, fit.phasors.tolist(), strict=True)
        ]
        crowded = obstacles.others or counts[~members].sum() > FEWEST_AMONG_OTHER_TYPE
        if grids := _gather(kind, regions, members.tolist(), FEWEST_AMONG_OTHER_TYPE if crowded else FEWEST_MARKS):
            return grids
    return []


def _gather(kind: _Type, regions: list[Region], members: list[bool], fewest: int) -> list[Region]:
    """Columns first: two panes must be whole before it can be seen that they are two."""
    blocks = merge((region for region, member in zip(regions, members, strict=True) if member), kind.stacked)
    blocks = merge(blocks, lambda first, second: kind.stacked(first, second) or kind.beside(first, second))
    grids, free = [], {id(region.phrases[0]): region for region in regions}
    for block in sorted(merge(blocks, kind.gutter), key=lambda block: -block.mark_count):
        own = [free[id(phrase)] for phrase in block.phrases if id(phrase) in free]
        if (
            len(own) == len(block.phrases)
            and kind.is_grid(block, fewest)
            and (phrases := _on_lattice(kind, block, own, list(free.values())))
        ):
            grids.append(replace(block, phrases=phrases, box=Box.around(phrase.box for phrase in phrases)))
            for phrase in phrases:
                del free[id(phrase)]
    return grids


def _on_lattice(kind: _Type, block: Region, own: list[Region], free: list[Region]) -> tuple[Phrase, ...]:
    """The block's phrases, less words that fell in phase with it by chance, and with those that hid their pitch.

    Ligatures, italics and broken letters hide it. Either way, the block's rows decide.
    """
    members = {id(region) for region in own}
    anchors = [region.phrases[0] for region in own if len(region.phrases[0].marks) >= TELLING_MARKS] or block.phrases
    rows = find_rows(anchors, kind.tall, kind.pitch)
    baselines = np.array([region.phrases[0].baseline for region in free])
    nearest = abs(baselines[:, None] - rows.baselines).argmin(axis=1)
    distances = abs(baselines - rows.baselines[nearest])
    misses = abs(distances - rows.line_height * np.round(distances / rows.line_height)) / kind.tall
    known = len(rows.numbers) > 2
    anchored = Box.around(phrase.box for phrase in anchors)
    vicinity = widened(anchored, GUTTER_GAP * kind.tall, STRAY_REACH * kind.tall)
    reach = widened(block.box, STRAY_REACH * kind.tall, STRAY_REACH * kind.tall)
    phrases = []
    for region, miss in zip(free, misses.tolist(), strict=True):
        phrase, box = region.phrases[0], region.box
        short = len(phrase.marks) < TELLING_MARKS
        level = block.box.top < (box.top + box.bottom) / 2 < block.box.bottom
        inside = level and max(block.box.left, vicinity.left) - kind.tall <= box.left and box.right <= reach.right
        brackets = len(phrase.marks) <= FEW_MARKS or phrase.tall > BRACKET_HEIGHT * kind.tall
        on_row = miss < (BRACKET_ON_ROW if brackets else ON_ROW)
        if phrase.tall < LEAST_LETTER * kind.tall:  # quotes, whose feet are on no baseline
            belongs = overlaps(box, reach) and (inside or kind.in_phase(region, block))
        elif id(region) in members:
            at_home = overlaps(box, vicinity) or not kind.obstacles.ink.on_different_panels(box, anchors[0].box)
            belongs = not (short and known) or (on_row and at_home)
        elif inside:
            belongs = miss < BRACKET_ON_ROW or not known or (short and overlaps(box, anchored))
        else:
            belongs = (
                overlaps(box, reach) and on_row and (short or level or not kind.exact) and kind.in_phase(region, block)
            )
        if belongs and phrase.tall <= LARGEST_STRAY * kind.tall:
            phrases.append(phrase)
    return tuple(phrases)
