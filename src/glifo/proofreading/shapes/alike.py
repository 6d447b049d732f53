"""Glyphs whose ink is the same, on any page, and naming them together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from glifo.proofreading.proofs import Proof

Occurrences = dict[str, list[int]]
"""Glyphs by the key of their page."""


@dataclass(frozen=True)
class Alike:
    """The glyphs of a shape that now have this text, and with `unsettled` also all that nobody has settled."""

    shape: int
    text: str | None
    unsettled: bool

    @classmethod
    def of(cls, proof: Proof, glyph: int) -> "Alike":
        """Those that should change when this one does. What a person made something else, or deleted, stays so."""
        return cls(proof.reading.shapes.item(glyph), proof.texts[glyph] or None, unsettled=True)

    def places(self, proofs: Mapping[str, Proof]) -> Occurrences:
        return {key: glyphs for key, proof in proofs.items() if (glyphs := self._in(proof))}

    def _in(self, proof: Proof) -> list[int]:
        free = ~proof.settled & self.unsettled
        glyphs = np.flatnonzero(proof.reading.shapes == self.shape).tolist()
        return [glyph for glyph in glyphs if free[glyph] or proof.texts[glyph] == self.text]


def name(proofs: Mapping[str, Proof], places: Occurrences, text: str) -> dict[str, Proof]:
    """The pages that change."""
    return {key: proofs[key].named(dict.fromkeys(glyphs, text)) for key, glyphs in places.items()}


def differing(proofs: Mapping[str, Proof], places: Occurrences, text: str) -> Occurrences:
    """Those that naming would give another text."""
    found = {key: [glyph for glyph in glyphs if proofs[key].texts[glyph] != text] for key, glyphs in places.items()}
    return {key: glyphs for key, glyphs in found.items() if glyphs}


def count(places: Occurrences) -> int:
    return sum(map(len, places.values()))


def following(proof: Proof, others: Mapping[str, Proof]) -> Proof:
    """A page that was just read, with the names that its shapes have on the others."""
    names = {shape: text for other in others.values() for shape, text in other.names.items()}
    glyphs = enumerate(zip(proof.reading.shapes.tolist(), proof.settled.tolist(), proof.texts, strict=True))
    return proof.named(
        {
            glyph: names[shape]
            for glyph, (shape, settled, text) in glyphs
            if shape in names and (not settled or text == names[shape])
        }
    )
