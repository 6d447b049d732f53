"""What a glyph's neighbours say of it: digits keep company with digits, unless this page shows otherwise.

There is no dictionary. Every figure is a log ratio to chance, so that on random text such as base64 it is near 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.recognition.alphabets import GAP, KINDS, kinds_of
from glifo.recognition.lesson import Lesson

# How much likelier than chance one kind (row) is followed by another (column): a rough guess for prose and code.
USUAL_COMPANY = np.array(
    [
        [1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
        [1.0, 4.0, 0.1, 0.2, 1.0, 0.5],
        [1.0, 0.1, 1.5, 0.1, 1.0, 0.5],
        [0.7, 0.2, 0.6, 4.0, 0.7, 0.5],
        [1.0, 1.0, 0.8, 0.8, 1.0, 0.5],
        [1.0, 0.5, 0.5, 0.5, 0.5, 8.0],
    ]
)
GUESS_WEIGHT = 3.0  # pairs that the page must be expected to hold before it counts for as much as the guess
PAIR_WEIGHT = 2.0  # the same for pairs of characters
PREDICTABLE = 0.1  # the mean log ratio of the page's own pairs, below which its text is taken for random
CASE_BLIND = frozenset("0O1lI")  # so often misread as each other that they are no evidence of their kind


@dataclass(frozen=True)
class Context:
    """For one block. The class after the alphabet's last stands for a gap or the end of a line."""

    kinds: Ints
    by_kind: Floats
    """Kind × following kind."""
    by_text: Floats | None
    """Class × following class, beyond what the kinds say; None for random text."""
    joined: Mask
    """Whether each place follows the one before it with no gap."""

    def kind_support(self, beliefs: Floats) -> Floats:
        """Place × kind, given place × kind probabilities."""
        gap = np.eye(len(KINDS))[GAP]
        before = np.where(self.joined[:, None], np.roll(beliefs, 1, axis=0), gap)
        after = np.where(np.roll(self.joined, -1)[:, None], np.roll(beliefs, -1, axis=0), gap)
        return np.asarray(np.log((before @ self.by_kind) * (after @ self.by_kind.T)), np.float32)

    def text_support(self, classes: Ints, places: Ints) -> Floats | float:
        """Place × class for some places, given every place's class."""
        if self.by_text is None:
            return 0.0
        before, after = _neighbours(classes, self.joined, gap=len(self.kinds))
        return np.asarray(self.by_text[before[places], :-1] + self.by_text.T[after[places], :-1])


def learn_context(
    alphabet: tuple[str, ...], classes: Ints, sure: Mask, joined: Mask, lessons: Sequence[Lesson]
) -> Context:
    """From the pairs of sure glyphs on the page, and those of the transcripts that taught the model."""
    gap, kinds = len(alphabet), kinds_of(alphabet)
    before, after = _neighbours(np.where(sure, classes, -1), joined, gap)
    ends = sure & (after == gap)
    firsts = np.concatenate([before[sure & (before >= 0)], classes[ends]])
    seconds = np.concatenate([classes[sure & (before >= 0)], after[ends]])

    telling = np.array([text not in CASE_BLIND for text in (*alphabet, " ")])
    both, kind = telling[firsts] & telling[seconds], np.append(kinds, GAP)
    seen = _count(kind[firsts[both]], kind[seconds[both]], len(KINDS))
    by_kind = (seen + GUESS_WEIGHT * USUAL_COMPANY) / (_by_chance(seen) + GUESS_WEIGHT)

    seen = _count(firsts, seconds, gap + 1)
    numbers = {text: number for number, text in enumerate(alphabet)} | {" ": gap}
    for lesson in lessons:
        for first, counts in lesson.pairs.items():
            for second, count in counts.items():
                if first in numbers and second in numbers:
                    seen[numbers[first], numbers[second]] += count
    expected = _by_chance(seen) * by_kind.astype(np.float32)[kind][:, kind] + PAIR_WEIGHT
    without_itself = (seen[firsts, seconds] - 1 + PAIR_WEIGHT) / expected[firsts, seconds]
    predictable = firsts.size and np.log(without_itself).mean() > PREDICTABLE
    return Context(kinds, by_kind, np.log((seen + PAIR_WEIGHT) / expected) if predictable else None, joined)


def _neighbours(classes: Ints, joined: Mask, gap: int) -> tuple[Ints, Ints]:
    return np.where(joined, np.roll(classes, 1), gap), np.where(np.roll(joined, -1), np.roll(classes, -1), gap)


def _count(firsts: Ints, seconds: Ints, size: int) -> Floats:
    return np.bincount(firsts * size + seconds, minlength=size * size).reshape(size, size).astype(np.float32)


def _by_chance(seen: Floats) -> Floats:
    return np.asarray(np.outer(seen.sum(axis=1), seen.sum(axis=0) / max(seen.sum(), 1)))
