"""Places that may hold a glyph, each with the name that it has if it does."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.layout.glyphs import Glyphs
from glifo.layout.phrases import phrase_numbers
from glifo.numerics import mean_by
from glifo.recognition.alphabets import WORDY, kinds_of
from glifo.recognition.model import Model
from glifo.records import record

NO_RIVAL = 0.999  # with more confidence than this, the other classes are not looked at
CLEAR_LETTER, FEWEST_OBVIOUS = 0.9, 5


@record
class Candidates:
    """Every array has an entry for each of `glyphs`."""

    glyphs: Glyphs
    model: Model
    presences: Floats
    """The probability that there is a glyph, by the classifier."""
    names: Ints
    shares: Floats
    """Of that probability: those of its name and of the next likeliest, since a clear 0 may still be an O."""
    words: Ints
    phrases: Ints

    @classmethod
    def of(cls, glyphs: Glyphs, model: Model) -> "Candidates":
        presences, names, shares = np.ones(len(glyphs)), glyphs.classes.copy(), np.full((len(glyphs), 2), (1.0, 0.0))
        unsure = np.flatnonzero((glyphs.confidences < NO_RIVAL) | model.is_blank[names])
        chances, rows = np.exp(glyphs.scores.table(unsure)), np.arange(len(unsure))
        chances[:, model.blanks] = 0
        presences[unsure], names[unsure] = chances.sum(axis=1).clip(1e-12, 1), chances.argmax(axis=1)
        best, chances[rows, names[unsure]] = chances[rows, names[unsure]], 0
        shares[unsure] = np.column_stack([best, chances.max(axis=1)]) / presences[unsure, None]
        return cls(glyphs, model, presences, names, shares, glyphs.words, phrase_numbers(glyphs))

    @cached_property
    def confidences(self) -> Floats:
        return np.asarray(self.presences * self.shares[:, 0])

    @cached_property
    def clarities(self) -> Floats:
        return np.asarray(self.presences * self.shares.sum(axis=1) ** 2)

    @cached_property
    def letters(self) -> Floats:
        """How far each counts as a clear letter or digit, of which icons and rules seldom give several in a row."""
        return np.asarray(self.clarities**2 * WORDY[kinds_of(self.model.alphabet)[self.names]])

    @cached_property
    def are_obvious(self) -> Mask:
        """Clear letters among others. They are text beyond any doubt, and most of a page."""
        is_clear = self.letters * (1 - mean_by(self.glyphs.upside_down, self.phrases))[self.phrases] > CLEAR_LETTER
        counts = np.bincount(self.phrases, is_clear)
        return np.asarray(
            is_clear & ((counts >= FEWEST_OBVIOUS) & (counts > np.bincount(self.phrases) / 2))[self.phrases]
        )

    def as_glyphs(self, kept: Mask) -> Glyphs:
        """These, with scores by which each is at least as likely to have its name as to be no glyph."""
        glyphs, presences = self.glyphs[kept], self.presences[kept]
        if not len(faint := (presences < NO_RIVAL).nonzero()[0]):
            return glyphs
        scores, best = glyphs.scores.table(faint), np.log(self.shares[kept, 0][faint, None] / 2)
        blanks = np.minimum(scores[:, self.model.blanks], best)
        scores += np.log1p(-np.exp(blanks).sum(axis=1, keepdims=True) / 2) - np.log(presences[faint, None])
        scores[:, self.model.blanks] = blanks - np.log(2)
        return replace(glyphs, scores=glyphs.scores.changed(faint, scores))
