"""The scores of many glyphs, which are most of what is known of them."""

from collections.abc import Sequence

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.records import record


@record
class Scores:
    """Glyphs are chosen, joined and ordered many times over, and a table would be copied and searched each time."""

    rows: Array
    """For each glyph, a view of its row in the table that it came from."""
    classes: Ints
    confidences: Floats
    """Its likeliest class, and the probability of that."""
    width: int

    @classmethod
    def of(cls, table: Floats) -> "Scores":
        """From glyph × class: natural logarithms of probabilities."""
        classes = table.argmax(axis=1)
        best = table[np.arange(len(table)), classes]
        return cls(np.fromiter(table, object, len(table)), classes, np.exp(best), table.shape[1])

    @classmethod
    def none(cls, count: int) -> "Scores":
        """For glyphs of which only the places matter."""
        return cls.of(np.zeros((count, 1), np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        rows, classes, confidences = zip(*((part.rows, part.classes, part.confidences) for part in parts), strict=True)
        return cls(np.concatenate(rows), np.concatenate(classes), np.concatenate(confidences), parts[0].width)

    def __getitem__(self, places: Ints) -> "Scores":
        return Scores(self.rows[places], self.classes[places], self.confidences[places], self.width)

    def table(self, places: Ints | slice = slice(None)) -> Floats:
        """A new one, for all glyphs or for these."""
        rows = self.rows[places].tolist()
        return (np.concatenate(rows) if rows else np.empty(0, np.float32)).reshape(len(rows), self.width)

    def changed(self, places: Ints, table: Floats) -> "Scores":
        """With other scores for these glyphs."""
        sources = np.arange(len(self.rows))
        sources[places] = len(sources) + np.arange(len(table))
        return Scores.joined([self, Scores.of(table)])[sources]
