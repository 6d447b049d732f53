"""Phrases: glyph-sized marks that follow each other closely along one baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.document import Box
from glifo.imaging.marks import boxes_around, heights, middles, widths
from glifo.numerics import quantile, quantiles, run_starts

# In sizes of type.
SMALLEST, LARGEST = 0.45, 1.9  # a smaller mark may sit anywhere in the line, and a larger one may span two lines
LARGE_TYPE = 1.3
CORE = 0.2  # marks share a line if the bands this far above and below their middles meet
REACH = 0.9  # half the widest gap within a phrase
LARGE_REACH = 0.7  # for large type, this share of a mark's height stands in for the size
ON_BASELINE = 0.14

FEWEST_PIXELS = 4  # in the height of a letter
TELLING_MARKS = 6  # a shorter phrase may be a blot, or keep to a pitch by chance
TALL_QUANTILE = 0.9  # nearly any text has one tall glyph in ten
LEAST_LETTER = 0.5  # of a tall mark's height
BASELINE_QUANTILE = 0.45  # descenders are commoner than marks that float
CAPITALS, FEWEST_CAPITALS = (1.24, 1.6), 0.02  # their height over the x-height, and their share of the marks
LETTER_WIDTH = 0.7  # of the x-height; bars and brackets are narrower
FULL_VOTE, TALL_VOTE = 8, 0.6  # the sizes of mark that give a phrase its full say, and the quantile that wins


@dataclass(frozen=True, eq=False)
class Phrase:
    box: Box
    baseline: float
    tall: float
    marks: Ints
    """From left to right."""


def find_phrases(marks: Ints, size: float) -> list[Phrase]:
    """From the top down. Type much larger than `size` is chained apart, so that an icon joins no lines."""
    usual = _chain(marks[glyph_sized(marks, size)], size)
    large = marks[heights(marks) > max(LARGEST * size, FEWEST_PIXELS)]
    if len(large):
        # A heading's lower-case letters may have passed for usual type.
        doubtful = [phrase.marks for phrase in usual if _typical_height(phrase) > LARGE_TYPE * size]
        usual = [phrase for phrase in usual if _typical_height(phrase) <= LARGE_TYPE * size]
        large = np.concatenate([large, *doubtful])
        usual += [phrase for phrase in _chain(large, size) if len(phrase.marks) > 2 or phrase.tall <= LARGEST * size]
    return sorted(usual, key=lambda phrase: (phrase.baseline, phrase.box.left))


def glyph_sized(marks: Ints, size: float) -> Mask:
    return np.asarray((heights(marks) >= max(SMALLEST * size, FEWEST_PIXELS)) & (heights(marks) <= LARGEST * size))


def marks_of(phrases: Sequence[Phrase]) -> tuple[Ints, Ints]:
    """All their marks, and the phrase of each."""
    owners = np.repeat(np.arange(len(phrases)), [len(phrase.marks) for phrase in phrases])
    return np.concatenate([phrase.marks for phrase in phrases]), owners


def tall_of(phrases: Sequence[Phrase]) -> float:
    """The height of their tall glyphs, by vote: a short phrase may have none, and a long one only bars."""
    votes = [variety(_without_brackets(phrase.marks)) for phrase in phrases]
    talls = np.repeat([phrase.tall for phrase in phrases], votes if any(votes) else 1)
    tall = quantile(talls, TALL_VOTE)
    return _capitals_above(phrases, tall) or tall


def _without_brackets(marks: Ints) -> Ints:
    return marks[2 * widths(marks) >= heights(marks)]


def _capitals_above(phrases: Sequence[Phrase], tall: float) -> float | None:
    """Their height, if `tall` is only the x-height, as in Cyrillic, where nearly every small letter is that low."""
    marks, owners = marks_of(phrases)
    baselines, own_talls = np.array([(phrase.baseline, phrase.tall) for phrase in phrases])[owners].T
    letters = (abs(marks[:, 3] - baselines) <= ON_BASELINE * tall) & (widths(marks) > LETTER_WIDTH * tall)
    telling = (np.bincount(owners)[owners] >= TELLING_MARKS) & (own_talls > LEAST_LETTER * tall)
    rises = (baselines - marks[:, 1])[letters & telling]
    capitals = rises[(rises > CAPITALS[0] * tall) & (rises < CAPITALS[1] * tall)]
    return quantile(capitals, 1 / 2) if len(capitals) >= max(2, FEWEST_CAPITALS * len(rises)) else None


def variety(marks: Ints) -> int:
    """How many sizes of mark there are, up to a limit. A row of stars or bars has one, and says little of the type."""
    some = marks[:: 1 + len(marks) // (2 * FULL_VOTE)]
    return min(len(set(map(tuple, (some[:, 2:] - some[:, :2]).astype(int).tolist()))), FULL_VOTE)


def baselines_of(marks: Ints, groups: Ints) -> Floats:
    """Where each group's letters stand. Quotes and other marks far lower than their neighbours have no say."""
    letters = heights(marks) >= LEAST_LETTER * quantiles(heights(marks), groups, TALL_QUANTILE)[groups]
    return quantiles(marks[letters, 3], groups[letters], BASELINE_QUANTILE)


def _typical_height(phrase: Phrase) -> float:
    return quantile(heights(phrase.marks), 1 / 3)


def _chain(marks: Ints, size: float) -> list[Phrase]:
    if not len(marks):
        return []
    groups = _link(marks, size)
    order = np.lexsort((marks[:, 0], groups))
    marks, groups = marks[order], groups[order]
    starts = run_starts(groups)
    boxes = boxes_around(marks, starts)
    baselines = baselines_of(marks, groups)
    talls = _talls(marks, baselines[groups], groups)
    rows = zip(boxes.tolist(), baselines.tolist(), talls.tolist(), np.split(marks, starts[1:]), strict=True)
    return [Phrase(Box(*box), baseline, tall, members) for box, baseline, tall, members in rows]


def _talls(marks: Ints, baselines: Floats, groups: Ints) -> Floats:
    """Brackets, which are taller than capitals, hang below the baseline and do not count."""
    standing = abs(marks[:, 3] - baselines) <= ON_BASELINE * heights(marks)
    return quantiles((baselines - marks[:, 1])[standing], groups[standing], TALL_QUANTILE)


def _link(marks: Ints, size: float) -> Ints:
    """Number the chains: paint each mark's widened core on a coarse canvas, and see which cores run together."""
    x_step, y_step = size / 3, max(1, size / 10)
    scales = np.maximum(heights(marks), size)
    xs, ys = middles(marks)
    half_widths = widths(marks) / 2 + REACH * np.where(scales > LARGE_TYPE * size, LARGE_REACH * scales, size)
    left, right = (np.maximum((xs + side * half_widths) / x_step, 0).astype(int) for side in (-1, 1))
    top, bottom = (np.maximum((ys + side * CORE * scales) / y_step + 0.5, 0).astype(int) for side in (-1, 1))
    bottom = np.maximum(bottom, top + 1)
    corners = np.zeros((bottom.max() + 1, right.max() + 1), np.float32)
    for rows, columns, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(corners, (rows, columns), np.float32(sign))
    painted = cv2.integral(corners, sdepth=cv2.CV_32F)[1:, 1:] > 0.5
    labels = cv2.connectedComponents(painted.view(np.uint8), connectivity=4)[1]
    return np.asarray(labels[top, left] - 1)
