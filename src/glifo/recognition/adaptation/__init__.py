"""A page is evidence about itself: it settles shapes that the model, which never saw this typeface, finds alike.

Each unsure glyph has a shortlist of names. A small network, the rescorer, weighs each name by the ink, by the glyphs
that look the same, by the sort of characters around it, and by spelling. It learnt from serial numbers and random
strings too, so it heeds spelling only in text that bears it out. A sure glyph is left alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from glifo import storage
from glifo.arrays import Floats
from glifo.nn import Network
from glifo.numerics import as_columns, spans_of
from glifo.recognition.adaptation.context import describe_context
from glifo.recognition.adaptation.shortlist import Shortlist
from glifo.recognition.adaptation.similarity import Similarity
from glifo.recognition.adaptation.spelling import describe_spelling
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import Model
from glifo.recognition.windows import Cutter, Geometry
from glifo.records import record

RESCORER_FILE = storage.BUILT_IN_FOLDER / "rescorer.bin"

ROUNDS = 2  # the second uses the other glyphs' new scores,
SETTLED = 0.3  # unless the first moved no probability by this much


@cache
def built_in_rescorer() -> Network:
    return Network.load(RESCORER_FILE)


@record
class Rescoring:
    shortlist: Shortlist
    similarity: Similarity
    model: Model

    @classmethod
    def of(cls, blocks: Sequence[Evidence], windows: Cutter, model: Model) -> "Rescoring | None":
        """None if every glyph is sure. Handwriting has no typeface to adapt to."""
        if not isinstance(model.geometry, Geometry):
            return None
        shortlist = Shortlist.of(blocks, model)
        if not len(shortlist.names):
            return None
        return cls(shortlist, Similarity.of(blocks, windows, shortlist, model.geometry), model)

    def describe(self, beliefs: Floats) -> Floats:
        """Entry × feature, given each entry's probability so far as a logarithm."""
        shortlist = self.shortlist
        text = shortlist.text(beliefs)
        compared, plain = zip(
            describe_spelling(shortlist, text, self.model), self.similarity.describe(beliefs), strict=True
        )
        columns = as_columns([shortlist.scores / 4, *compared])
        return as_columns(
            [
                columns,
                columns - columns.take(shortlist.entries, axis=0).max(axis=0)[shortlist.owners],
                np.exp(shortlist.scores),
                np.full(len(beliefs), beliefs is shortlist.scores),
                *plain,
                describe_context(shortlist, text, self.model.alphabet),
            ]
        )

    def weigh(self, features: Floats, rescorer: Network) -> Floats:
        """The entries' probabilities, as logarithms. What a glyph's entries lack is the chance that all are wrong."""
        odds = rescorer.logits(features)[:, 0] + self.shortlist.scores
        return np.asarray(
            odds - np.logaddexp(np.logaddexp.reduceat(odds, self.shortlist.starts), 0)[self.shortlist.owners]
        )


def adapt(blocks: Sequence[Evidence], windows: Cutter, model: Model) -> Sequence[Evidence]:
    """The blocks of one page, and the windows of all their places.

    Their scores are changed in place, so only the blocks that come back may be used.
    """
    if not (rescoring := Rescoring.of(blocks, windows, model)):
        return blocks
    shortlist = rescoring.shortlist
    beliefs = shortlist.scores
    for _ in range(ROUNDS):
        earlier, beliefs = beliefs, rescoring.weigh(rescoring.describe(beliefs), built_in_rescorer())
        if abs(np.exp(beliefs) - np.exp(earlier)).max() < SETTLED:
            break
    listed, before = (np.logaddexp.reduceat(each, shortlist.starts) for each in (beliefs, shortlist.scores))
    beliefs += (before - listed)[shortlist.owners]
    certainties = np.ones(len(shortlist.classes))
    certainties[shortlist.unsure] = np.exp(listed - before).clip(max=1)
    adapted = []
    for block, span in zip(blocks, spans_of(len(block.rows) for block in blocks), strict=True):
        own = slice(*shortlist.places.searchsorted((span.start, span.stop)))
        block.scores[shortlist.places[own] - span.start, shortlist.names[own]] = beliefs[own]
        adapted.append(replace(block, certainties=block.certainties * certainties[span]))
    return adapted
