"""Share typed text out among the glyphs that it replaces."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from glifo.arrays import Ints
from glifo.proofreading.comparing import corresponding


def is_one_glyph(typed: str) -> bool:
    """Whether it may all stand for one glyph, as a symbol's name does, or the blank that takes the place of dirt."""
    return typed == " " or not any(map(str.isspace, typed))


def link(typed: str, texts: Sequence[str]) -> Ints:
    """Glyph × (start, end) in `typed`, such that as many of the glyphs as possible keep their `texts`.

    A text that begins a word has a space before it.
    """
    if len(texts) == 1 and is_one_glyph(typed):
        return np.array([(0, len(typed))])
    owners = [glyph for glyph, text in enumerate(texts) for character in text if not character.isspace()]
    positions = [position for position, character in enumerate(typed) if not character.isspace()]
    found: dict[int, tuple[int, int]] = {}
    for old, new in corresponding("".join(texts).split(), typed.split()):
        for step, position in enumerate(positions[new.start : new.stop] if old.stop else ()):
            if not old and not unicodedata.category(typed[position]).startswith("M"):
                break  # what was only inserted has no ink, unless it is an accent
            # Where more was typed than replaced, the rest goes with the last glyph, but never across a space.
            glyph = owners[min(old.start + step, old.stop - 1)]
            start, end = found.get(glyph, (position, position))
            if end == position:
                found[glyph] = start, end + 1
    spans = [(0, 0)]
    for glyph in range(len(texts)):
        spans.append(found.get(glyph, (spans[-1][1], spans[-1][1])))
    return np.array(spans[1:])
