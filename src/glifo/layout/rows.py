"""Gather a block's phrases into rows, and count the blank rows between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.imaging.marks import heights, widths
from glifo.layout.phrases import LEAST_LETTER, ON_BASELINE, Phrase, baselines_of, marks_of
from glifo.numerics import nearest, off_whole, quantile

# In tall heights.
MIDDLE = 0.42  # from the baseline up to the middle of a row
SAME_ROW = 0.6
TIGHTEST, LOOSEST, USUAL_LINE_HEIGHT = 1.05, 3.05, 1.7
LOWEST_LETTER, BRACKET = 0.62, 1.12
BRACKET_WIDTH = 0.55  # of its own height
HANGING = 0.7  # the share of a bracket's extra height that is below the baseline
LOOSEST_ON_GRID = 3.3  # cells
ON_LATTICE = 0.18  # of a line height
STRAYS_SAY = 0.4
EVEN = 0.05  # of a gap; a row further off the lattice belongs to something else, and does not refine it
SQUARE = 0.03  # of a cell
SURE_LETTERS = 3  # fewer on a baseline may all be descenders or signs
EVENLY_SPACED = 4  # gaps; so many alike are the line height, however loose
FEWEST_WITNESSES = 3  # rows
MOST_GAPS = 0.75  # the share that a line height must divide
CONSULTED_ROWS = 5
LARGEST_CORRECTION = 0.5


@dataclass(frozen=True)
class Rows:
    """The rows that hold a phrase, from the top."""

    numbers: Ints
    """From 0, counting blank rows."""
    baselines: Floats
    line_height: float
    marks: list[Ints]

    def nearest(self, baselines: Floats) -> Ints:
        return nearest(self.baselines, baselines)

    def baselines_of(self, numbers: Ints) -> Floats:
        """For any rows, between and beyond those with a phrase."""
        offsets = self.baselines - self.numbers * self.line_height
        return np.asarray(np.interp(numbers, self.numbers, offsets) + numbers * self.line_height)


def find_rows(phrases: Sequence[Phrase], tall: float, pitch: float | None = None, strays: Floats | None = None) -> Rows:
    """`strays` are the heights in the picture of dashes and the like, which show the rows that hold no phrase."""
    phrases = [phrase for phrase in phrases if phrase.tall > LEAST_LETTER * tall] or phrases
    if len(phrases) == 1:
        (only,) = phrases
        return Rows(np.zeros(1, int), np.array([only.baseline], float), USUAL_LINE_HEIGHT * tall, [only.marks])
    marks, owners = marks_of(phrases)
    rows = _group(phrases, tall)[owners]
    baselines, support = _baselines(marks, rows, tall)
    sure = support >= min(SURE_LETTERS, support.max())
    numbers, line_height = _number(baselines, support, sure, tall, pitch, strays)
    baselines = _snap(baselines, numbers, sure, line_height, tall)
    best_first = np.lexsort((-support, numbers))
    kept = best_first[np.diff(numbers[best_first], prepend=numbers.min() - 1) > 0]
    order = np.argsort(numbers[rows], kind="stable")
    members = np.split(marks[order], np.searchsorted(numbers[rows][order], numbers[kept][1:]))
    return Rows(numbers[kept] - numbers.min(), baselines[kept], line_height, members)


def _baselines(marks: Ints, rows: Ints, tall: float) -> tuple[Floats, Ints]:
    """Each row's baseline, and how many different letters stand on it. Brackets hang below, and signs float."""
    brackets = (heights(marks) > BRACKET * tall) & (widths(marks) < BRACKET_WIDTH * heights(marks))
    drops = np.where(brackets, heights(marks) - tall, 0)
    baselines = baselines_of(marks - np.outer(HANGING * drops, (0, 1, 0, 1)), rows).round()
    letters = (heights(marks) > LOWEST_LETTER * tall) & (drops == 0)
    standing = letters & (abs(marks[:, 3] - baselines[rows]) <= max(ON_BASELINE * tall, 1))
    # Row, width and height in one number, which is far quicker to sort than three.
    kinds = np.unique(((rows << 12 | widths(marks) % 4096) << 12 | heights(marks) % 4096)[standing])
    return baselines, np.bincount(kinds >> 24, minlength=len(baselines))


def _number(
    baselines: Floats, support: Ints, sure: Mask, tall: float, pitch: float | None, strays: Floats | None
) -> tuple[Ints, float]:
    """Each row's number, and the line height. Unsure rows count from the sure ones, which a scrap cannot push down."""
    gaps = np.diff(baselines[sure])
    # Sure rows far apart leave the line height open, and the others must help.
    adjacent = (sure[1:] & sure[:-1] & (np.diff(baselines) < LOOSEST * tall)).any()
    witnesses = sure if adjacent else (support > 0) | (np.count_nonzero(support) < FEWEST_WITNESSES)
    line_height = _line_height(baselines[witnesses], tall, pitch, strays)
    steps = np.round(gaps / line_height)
    regular = abs(gaps - steps * line_height) <= 1 + EVEN * steps * line_height
    if steps[regular].sum():
        line_height = float(gaps[regular].sum() / steps[regular].sum())
    anchors = nearest(baselines[sure], baselines)
    numbers = np.append(0, steps.cumsum())[anchors] + np.round((baselines - baselines[sure][anchors]) / line_height)
    return numbers.astype(int), line_height


def _group(phrases: Sequence[Phrase], tall: float) -> Ints:
    """Number the rows from the top, and give each phrase's."""
    baselines = np.array([phrase.baseline for phrase in phrases])
    order = baselines.argsort()
    rows = np.empty(len(phrases), int)
    row, start = 0, baselines[order[0]]
    for index in order:
        if baselines[index] - start > SAME_ROW * tall:
            row, start = row + 1, baselines[index]
        rows[index] = row
    return rows


def _line_height(baselines: Floats, tall: float, pitch: float | None, strays: Floats | None) -> float:
    """The longest plausible step that divides most gaps between baselines."""
    gaps = np.diff(baselines)
    gaps = gaps[gaps >= TIGHTEST * tall]
    if not gaps.size:
        return USUAL_LINE_HEIGHT * tall
    if pitch and pitch >= TIGHTEST * tall and (off_whole(gaps / pitch) < SQUARE).all():
        return pitch  # the square tiles of a game or a home computer
    shortest = gaps[gaps < quantile(gaps, 1 / 10) + SAME_ROW * tall]
    # Over many gaps the rounding of baselines and the hanging of brackets cancel out; among a few, they mislead.
    least = float(shortest.mean() if len(shortest) > 2 * EVENLY_SPACED else np.median(shortest))
    steps = least / np.arange(1, least / (TIGHTEST * tall) + 1e-6)
    fits = (off_whole(gaps / steps[:, None]) < ON_LATTICE).mean(axis=1) > MOST_GAPS
    evenly_spaced = np.count_nonzero(gaps < 1.5 * least) >= EVENLY_SPACED
    plausible = least <= (LOOSEST_ON_GRID * pitch if pitch else LOOSEST * tall)
    if evenly_spaced or (plausible and (fits[0] or not fits.any())):
        return least
    oddness = abs(np.log(steps / (USUAL_LINE_HEIGHT * tall)))
    if strays is not None:
        oddness -= STRAYS_SAY * _agreement(strays, baselines, steps, tall)
    return float(steps[(oddness - fits).argmin()])


def _agreement(strays: Floats, baselines: Floats, steps: Floats, tall: float) -> Floats | float:
    """For each step, from -1 to 1: how well the strays that are in no known row lie on the rows that it would make."""
    strays = strays[abs(strays[:, None] - baselines + MIDDLE * tall).min(axis=1) > tall]
    turns = 2 * np.pi * (strays - baselines[0] + MIDDLE * tall) / steps[:, None]
    return np.asarray(np.cos(turns).mean(axis=1)) if strays.size else 0


def _snap(baselines: Floats, numbers: Ints, sure: Mask, line_height: float, tall: float) -> Floats:
    """Move a row onto its neighbours' lattice where its own marks mislead, as a lone bracket does."""
    offsets = baselines - numbers * line_height
    known = offsets[sure]
    count = min(CONSULTED_ROWS, len(known) - 1 + len(known) % 2)  # odd, so that the median is some row's own
    medians = np.median(np.lib.stride_tricks.sliding_window_view(known, count), axis=1)
    consulted = np.clip(np.searchsorted(numbers[sure], numbers) - count // 2, 0, len(medians) - 1)
    corrections = medians[consulted] - offsets
    voters = numbers[sure][consulted + count // 2]
    outvoted = (count > 2) & (abs(numbers - voters) <= CONSULTED_ROWS) & (abs(corrections) > max(ON_BASELINE * tall, 1))
    moved = (~sure | outvoted) & (abs(corrections) < LARGEST_CORRECTION * tall)
    return np.asarray(baselines + np.where(moved, corrections, 0))
