"""A page's glyphs in reading order, and the names that are in the running for each unsure one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import numbered_on, ranks_in_runs, run_numbers, run_starts
from glifo.recognition.alphabets import FRAME, GAP, LOOK_ALIKES, among, kinds_of
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import Model
from glifo.records import record

CLEAR_SCORE = np.log(0.9997)
SERIOUS_RIVAL = np.log(
    0.0003
)  # a glyph is unsure if another name has this score, or if it is a look-alike and not clear
MANY = 30  # counts are cut off here, since a network answers at random about more than it was ever shown
IN_THE_RUNNING, MOST_ENTRIES = -10.0, 6  # the least score of an entry, and the most entries of a glyph


class Text(NamedTuple):
    """Each glyph's likeliest class so far, and its probability."""

    classes: Ints
    confidences: Floats


@record
class Shortlist:
    classes: Ints
    """This and the next four have an entry for each glyph. Words, rows and columns are numbered through the page."""
    words: Ints
    rows: Ints
    columns: Ints
    on_grid: Mask
    unclear_share: float
    places: Ints
    """This and the rest have one for each entry: its glyph, in rising order, the class, and the classifier's score."""
    names: Ints
    scores: Floats

    @classmethod
    def of(cls, blocks: Sequence[Evidence], model: Model) -> "Shortlist":
        counts, classes = [len(block.rows) for block in blocks], np.concatenate([block.classes for block in blocks])
        is_unclear = [block.best_scores < CLEAR_SCORE for block in blocks]
        scores = np.concatenate([block.scores[chosen] for block, chosen in zip(blocks, is_unclear, strict=True)])
        scores[:, model.blanks] = -np.inf
        owners, names = np.divmod((scores.ravel() > IN_THE_RUNNING).nonzero()[0], len(model.alphabet))
        unclear, scores = np.concatenate(is_unclear).nonzero()[0], scores[owners, names]
        kinds = kinds_of(model.alphabet)[classes[unclear]]
        is_text = (kinds != GAP) & (kinds != FRAME)  # frames have no spelling
        is_rivalled = np.bincount(owners, scores > SERIOUS_RIVAL, len(unclear)) > 1
        is_rivalled |= np.concatenate([block.best_scores for block in blocks])[unclear] < np.log(0.99)
        is_unsure = is_text & (is_rivalled | among(model.alphabet, "".join(LOOK_ALIKES))[classes[unclear]])
        order = (owners + scores / (2 * IN_THE_RUNNING)).argsort(kind="stable")[
            (ranks_in_runs(owners) < MOST_ENTRIES) & is_unsure[owners]
        ]

        def numbered(labels: list[Ints]) -> Ints:
            return numbered_on([each - each.min() for each in labels])

        return cls(
            classes,
            np.cumsum(~np.concatenate([block.joined for block in blocks])) - 1,
            numbered([block.rows for block in blocks]),
            numbered([block.columns for block in blocks]),
            np.repeat([block.cell is not None for block in blocks], counts),
            np.count_nonzero(is_text) / len(classes),
            unclear[owners[order]],
            names[order],
            scores[order],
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
        return run_numbers(self.places)

    @cached_property
    def entries(self) -> Ints:
        """Rank × unsure glyph. One with fewer than the most repeats its last."""
        return np.asarray(self.starts + np.minimum(np.arange(MOST_ENTRIES)[:, None], np.bincount(self.owners) - 1))

    def text(self, beliefs: Floats) -> Text:
        best = self.starts + beliefs[self.entries].argmax(axis=0)
        classes, confidences = self.classes.copy(), np.ones(len(self.classes), np.float32)
        classes[self.unsure], confidences[self.unsure] = self.names[best], np.exp(beliefs[best])
        return Text(classes, confidences)
