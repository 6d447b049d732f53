"""A page's glyphs in reading order, and the names that are in the running for each unsure one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import numbered_on, ranks_in_runs, run_numbers, run_starts, spans_of
from glifo.recognition.alphabets import FRAME, GAP, LOOK_ALIKES, among, kinds_of
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import Model
from glifo.records import record

CLEAR_SCORE = np.log(0.9997)  # a glyph with a better score is left alone
SURE_SCORE = np.log(0.99)  # and so is one with this, unless it is a look-alike or has a serious rival
SERIOUS_RIVAL = np.log(0.001)  # the score of another name
SAMPLED = 64  # about so many more are rescored in any case, to show how alike the page's ordinary glyphs are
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
    """Of the glyphs, whether or not they are rescored."""
    places: Ints
    """This and the rest have one for each entry: its glyph, in rising order, the class, and the classifier's score."""
    names: Ints
    scores: Floats

    @classmethod
    def of(cls, blocks: Sequence[Evidence], model: Model) -> "Shortlist":
        counts, classes = [len(block.rows) for block in blocks], np.concatenate([block.classes for block in blocks])
        kinds = kinds_of(model.alphabet)[classes]
        is_unclear = np.concatenate([block.best_scores for block in blocks]) < CLEAR_SCORE
        is_unclear &= (kinds != GAP) & (kinds != FRAME)  # frames have no spelling

        def numbered(labels: list[Ints]) -> Ints:
            return numbered_on([each - each.min() for each in labels])

        return cls(
            classes,
            np.cumsum(~np.concatenate([block.joined for block in blocks])) - 1,
            numbered([block.rows for block in blocks]),
            numbered([block.columns for block in blocks]),
            np.repeat([block.cell is not None for block in blocks], counts),
            np.count_nonzero(is_unclear) / len(classes),
            *_entries(blocks, classes, is_unclear, model),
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


def _entries(blocks: Sequence[Evidence], classes: Ints, is_unclear: Mask, model: Model) -> tuple[Ints, Ints, Floats]:
    """The glyph, the name and the score of each."""
    spans = spans_of(len(block.rows) for block in blocks)
    table = np.concatenate([block.scores[is_unclear[span]] for block, span in zip(blocks, spans, strict=True)])
    table[:, model.blanks], unclear = -np.inf, is_unclear.nonzero()[0]
    owners, names = np.divmod((table.ravel() > IN_THE_RUNNING).nonzero()[0], len(model.alphabet))
    scores, is_unsure = table[owners, names], among(model.alphabet, "".join(LOOK_ALIKES))[classes[unclear]]
    is_unsure |= np.bincount(owners, scores > SERIOUS_RIVAL, len(unclear)) > 1
    is_unsure |= table[np.arange(len(table)), classes[unclear]] < SURE_SCORE
    is_unsure[:: len(unclear) // SAMPLED + 1] = True
    order = np.lexsort((-scores, owners))[(ranks_in_runs(owners) < MOST_ENTRIES) & is_unsure[owners]]
    return unclear[owners[order]], names[order], scores[order]
