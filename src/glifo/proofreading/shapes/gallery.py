"""A document's shapes by character, so that one with a wrong name stands out."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from glifo.proofreading.proofs import Proof
from glifo.proofreading.shapes import Shapes


@dataclass
class Member:
    """Glyphs that share a shape."""

    text: str
    shape: int
    page: str
    glyph: int
    """With `page`, the first of them."""
    settled: bool = True
    doubtful: bool = False
    count: int = 0


def members(proofs: Mapping[str, Proof], unsettled: bool = False) -> list[Member]:
    """One for each text of each shape, or one for each shape's `unsettled` glyphs. The commonest come first."""
    found: dict[object, Member] = {}
    for key, proof in proofs.items():
        glyphs = zip(proof.reading.shapes.tolist(), proof.texts, proof.settled.tolist(), strict=True)
        for glyph, (shape, text, settled) in enumerate(glyphs):
            if unsettled and settled:
                continue
            if (member := found.get(identity := shape if unsettled else (shape, text))) is None:
                member = found[identity] = Member(text, shape, key, glyph)
            member.count += 1
            if not member.doubtful and not settled:
                member.settled, member.doubtful = False, proof.glyphs[glyph].doubtful
    return sorted(found.values(), key=lambda member: -member.count)


def rows(all_members: list[Member], shapes: Shapes) -> dict[str, list[Member]]:
    """Each text's members, those least like its usual ink first."""
    by_text = defaultdict(list)
    for member in all_members:
        by_text[member.text].append(member)
    for row in by_text.values():
        outlines = np.stack([shapes.outlines[member.shape] for member in row])
        usual = np.average(outlines, axis=0, weights=[member.count for member in row])
        row[:] = [row[place] for place in np.argsort(-np.linalg.norm(outlines - usual, axis=1), kind="stable")]
    return dict(sorted(by_text.items(), key=lambda item: (not item[0].isalnum(), item[0].casefold(), item[0])))
