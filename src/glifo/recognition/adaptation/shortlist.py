"""A page's glyphs in reading order, and the names that are in the running for each unsure one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import ranks_in_runs, run_starts
from glifo.recognition.alphabets import FRAME, GAP, kinds_of
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import Model

SETTLED_SCORE = np.log(0.9997)
MANY = 30  # counts are cut off here, since a network answers at random about more than it was ever shown
IN_THE_RUNNING, MOST_ENTRIES = -10.0, 6  # the least score of an entry, and the most entries of a glyph


class Text(NamedTuple):
    """Each glyph's likeliest class so far, and its probability."""

    classes: Ints
    confidences: Floats


@dataclass(frozen=True)
class Shortlist:
    classes: Ints
    """This and the next four have an entry for each glyph. Words, rows and columns are numbered through the page."""
    words: Ints
    rows: Ints
    columns: Ints
    on_grid: Mask
    places: Ints
    """This and the rest have one for each entry: its glyph, in rising order, the class, and the classifier's score."""
    names: Ints
    scores: Floats

    @classmethod
    def of(cls, blocks: Sequence[Evidence], model: Model) -> "Shortlist":
        counts, classes = [len(block.rows) for block in blocks], [block.scores.argmax(axis=1) for block in blocks]
        is_text = np.isin(kinds_of(model.alphabet), (GAP, FRAME), invert=True)  # frames have no spelling
        is_unsure = [
            (block.scores[np.arange(len(best)), best] < SETTLED_SCORE) & is_text[best]
            for block, best in zip(blocks, classes, strict=True)
        ]
        scores = np.concatenate([block.scores[chosen] for block, chosen in zip(blocks, is_unsure, strict=True)])
        scores[:, model.blanks] = -np.inf
        owners, names = np.nonzero(scores > IN_THE_RUNNING)
        order = np.lexsort((-scores[owners, names], owners))[ranks_in_runs(owners) < MOST_ENTRIES]
        owners, names = owners[order], names[order]

        def numbered(labels: list[Ints]) -> Ints:
            keys = np.concatenate(labels) * len(blocks) + np.repeat(np.arange(len(blocks)), counts)
            return np.unique(keys, return_inverse=True)[1]

        return cls(
            np.concatenate(classes),
            np.cumsum(~np.concatenate([block.joined for block in blocks])) - 1,
            numbered([block.rows for block in blocks]),
            numbered([block.columns for block in blocks]),
            np.repeat([block.cell is not None for block in blocks], counts),
            np.flatnonzero(np.concatenate(is_unsure))[owners],
            names,
            scores[owners, names],
        )

    @cached_property
    def starts(self) -> Ints:
        """The first entry of each unsure glyph."""
        return run_starts(self.places)

    @cached_property
    def unsure(self) -> Ints:
        return self.places[self.starts]

    @cached_property
    def owners(self) -> Ints:
        """Each entry's glyph, among the unsure."""
        return np.searchsorted(self.unsure, self.places)

    def text(self, beliefs: Floats) -> Text:
        best = np.lexsort((-beliefs, self.places))[self.starts]
        classes, confidences = self.classes.copy(), np.ones(len(self.classes), np.float32)
        classes[self.unsure], confidences[self.unsure] = self.names[best], np.exp(beliefs[best])
        return Text(classes, confidences)
