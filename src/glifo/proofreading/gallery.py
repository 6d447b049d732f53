"""A document's shapes by character, so that one with a wrong name stands out."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from glifo.document import Box
from glifo.proofreading.proofreader import Proofreader
from glifo.proofreading.shapes import Shapes


@dataclass
class Member:
    """The glyphs that share a shape and a text, or one glyph that was corrected alone."""

    text: str
    shape: int
    page: str
    box: Box
    """With `page`, where the first of them is."""
    pinned: bool
    settled: bool = True
    doubtful: bool = False
    count: int = 0


def members(proofreader: Proofreader) -> list[Member]:
    """The commonest first."""
    found: dict[object, Member] = {}
    for key, proof in proofreader.proofs.items():
        for index, shape in enumerate(proof.shapes.tolist()):
            text, pinned = proof.text_of(index), index in proof.pinned
            if (member := found.get(identity := (key, index) if pinned else (shape, text))) is None:
                member = found[identity] = Member(text, shape, key, proof.glyphs[index].box, pinned)
            member.count += 1
            if not member.doubtful and not proof.is_settled(index):
                member.settled, member.doubtful = False, proof.glyphs[index].doubtful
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
