"""Gather phrases into blocks, each in one kind of type: first those on a grid, one pitch after another."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Ints, Mask
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.layout.joining import FEWEST_AMONG_OTHER_TYPE, FEWEST_MARKS, Setting
from glifo.layout.membership import FEW_MARKS, with_members
from glifo.layout.paragraphs import find_paragraphs
from glifo.layout.phrases import TELLING_MARKS, Phrase, marks_of, tall_of
from glifo.layout.pitch import STEADY, common_pitch, fit_pitch, likely_pitches, refine_pitch
from glifo.layout.regions import Obstacles, Region, encloses, same_size

# Agreement with a pitch: proportional type has about 0.1, broken type on paper 0.5, and a screen 0.8 or more.
ON_PAPER, ON_SCREEN = 0.36, 0.55
SPARSE_ROWS, SPARSE_MARKS, MOST_SPARSE = 2, 5, 40  # tall heights, and marks


def find_blocks(ink: Ink, phrases: list[Phrase], dividers: Ints) -> list[Region]:
    """What keeps to no pitch is proportional, or too short to tell."""
    if sparse := _sparse_grid(ink, phrases):
        return [sparse]
    blocks: list[Region] = []
    obstacles = Obstacles(ink, dividers, [])
    while grids := _next_grids(phrases, obstacles):
        blocks += grids
        taken = {phrase for grid in grids for phrase in grid.phrases}
        phrases = [phrase for phrase in phrases if phrase not in taken]
        obstacles = replace(obstacles, others=[block.box for block in blocks])
    # A few marks amid a grid, whatever they are, are read with its cells.
    loose = [
        phrase
        for phrase in phrases
        if len(phrase.marks) >= TELLING_MARKS or not any(encloses(block.box, phrase.box) for block in blocks)
    ]
    return blocks + find_paragraphs(loose, obstacles)


def _sparse_grid(ink: Ink, phrases: list[Phrase]) -> Region | None:
    """A few short lines. No phrase shows the pitch, but the columns of them all may."""
    telling = sum(len(phrase.marks) for phrase in phrases if len(phrase.marks) >= TELLING_MARKS)
    if not phrases or len(ink.marks) < SPARSE_MARKS or telling > MOST_SPARSE:
        return None
    tall, box = tall_of(phrases), Box.around(phrase.box for phrase in phrases)
    if box.height <= SPARSE_ROWS * tall:
        return None
    pitch = common_pitch(ink.marks if ink.rigid else marks_of(phrases)[0], tall)
    return Region(tuple(phrases), box, pitch) if pitch else None


def _next_grids(phrases: list[Phrase], obstacles: Obstacles) -> list[Region]:
    """The blocks of the likeliest pitch that has any."""
    if sum(len(phrase.marks) for phrase in phrases) < FEWEST_MARKS:
        return []
    return next(filter(None, (_grids_at(pitch, phrases, obstacles) for pitch in likely_pitches(phrases))), [])


def _grids_at(rough_pitch: float, phrases: list[Phrase], obstacles: Obstacles) -> list[Region]:
    counts, rigid = np.array([len(phrase.marks) for phrase in phrases]), obstacles.ink.rigid
    keeping = fit_pitch(phrases, rough_pitch).agreement > (ON_SCREEN if rigid else ON_PAPER)
    if not keeping.any():
        return []
    telling = keeping & (counts >= min(TELLING_MARKS, counts[keeping].max()))
    pitch, tall = refine_pitch(_chosen(phrases, telling), rough_pitch), tall_of(_chosen(phrases, telling))

    fit = fit_pitch(phrases, pitch)
    steady = abs(fit.phasors) > STEADY * counts
    exact = bool(rigid and np.average(steady[telling], weights=counts[telling]) > 1 / 2)
    least = ON_SCREEN if exact else ON_PAPER
    # With no phase to go by, any blot would do for a member, unless it has a few marks.
    trusted = steady if exact else counts >= min(FEW_MARKS + 1, counts[telling].max())
    members = trusted & (fit.agreement > least) & [same_size(phrase.tall, tall) for phrase in phrases]
    foreign = (counts >= 2 * TELLING_MARKS) & (fit.agreement < ON_PAPER)
    others = obstacles.others + [phrase.box for phrase in _chosen(phrases, foreign)]
    setting = Setting(pitch, tall, exact, least, replace(obstacles, others=others))

    phasors = zip(phrases, fit.phasors.tolist(), strict=True)
    free = {phrase: Region((phrase,), phrase.box, pitch, phasor) for phrase, phasor in phasors}
    crowded = obstacles.others or counts[~members].sum() > FEWEST_AMONG_OTHER_TYPE
    fewest = FEWEST_AMONG_OTHER_TYPE if crowded else FEWEST_MARKS
    return _claim(setting.join([free[phrase] for phrase in _chosen(phrases, members)]), free, setting, fewest)


def _claim(blocks: list[Region], free: dict[Phrase, Region], setting: Setting, fewest: int) -> list[Region]:
    """The blocks that are grids, the largest first. Each takes its members out of `free`."""
    blocks = [block for block in blocks if setting.is_grid(block, fewest) and not setting.is_amid_other_type(block)]
    grids = []
    for block in sorted(blocks, key=lambda block: -block.mark_count):
        if all(phrase in free for phrase in block.phrases):
            # The next pane may be in phase with this one by chance, and is not to be raided.
            spoken_for = {phrase for other in blocks if not encloses(block.box, other.box) for phrase in other.phrases}
            if own := with_members(block, [free[phrase] for phrase in free if phrase not in spoken_for], setting):
                grids.append(own)
                for phrase in own.phrases:
                    del free[phrase]
    return grids


def _chosen(phrases: list[Phrase], chosen: Mask) -> list[Phrase]:
    return [phrases[index] for index in np.flatnonzero(chosen)]
