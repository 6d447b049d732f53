"""Share typed text out among the glyphs that it replaces."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from glifo.arrays import Ints


def is_one_glyph(typed: str) -> bool:
    """Whether it may all stand for one glyph, as a symbol's name does, or the blank that takes the place of dirt."""
    return typed == " " or not any(map(str.isspace, typed))


def link(typed: str, texts: Sequence[str]) -> Ints:
    """Glyph × (start, end) in `typed`, such that as many of the glyphs as possible keep their `texts`."""
    if len(texts) == 1 and is_one_glyph(typed):
        return np.array([(0, len(typed))])
    owners = [glyph for glyph, text in enumerate(texts) for _ in text]
    positions = [position for position, character in enumerate(typed) if not character.isspace()]
    found: dict[int, tuple[int, int]] = {}
    for step in Levenshtein.opcodes("".join(texts), "".join(typed[position] for position in positions)):
        for offset, position in enumerate(positions[step.dest_start : step.dest_end]):
            # What is added goes with the glyph before it, if that is in the same word.
            glyph = owners[max(step.src_start - 1, 0) if step.tag == "insert" else step.src_start + offset]
            if glyph in found and found[glyph][1] == position:
                found[glyph] = found[glyph][0], position + 1
            elif step.tag != "insert":
                found.setdefault(glyph, (position, position + 1))
    spans = [(0, 0)]
    for glyph in range(len(texts)):
        spans.append(found.get(glyph, (spans[-1][1], spans[-1][1])))
    return np.array(spans[1:])
