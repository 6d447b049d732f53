"""What a proofreader says, and how a retyped line is shared out among its glyphs."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from rapidfuzz.distance import Levenshtein

from glifo.errors import UsageError

Scope = Literal["shape", "glyph", "line"]

MAX_GLYPH_LENGTH = 8
MAX_LINE_LENGTH = 10_000
_NO_TEXT = {"Cc", "Cs", "Zl", "Zp"}  # control codes, halves of surrogate pairs, and line ends


@dataclass(frozen=True)
class Correction:
    """The true text of the ink at a point. It names a point and not a glyph, so it outlives a change of model."""

    page: str
    x: float
    y: float
    text: str
    """For a shape or a glyph, a space leaves a blank in its place, and no text closes the gap."""
    scope: Scope = "shape"

    def __post_init__(self) -> None:
        if self.scope not in get_args(Scope):
            raise UsageError(f"a correction is for a shape, a glyph or a line, not {self.scope!r}")
        text = unicodedata.normalize("NFC", self.text).expandtabs()
        if len(text) > (limit := MAX_LINE_LENGTH if self.scope == "line" else MAX_GLYPH_LENGTH):
            raise UsageError(f"a {self.scope} holds at most {limit:,} characters")
        if any(unicodedata.category(character) in _NO_TEXT for character in text):
            raise UsageError("a correction cannot hold line ends or control codes")
        object.__setattr__(self, "text", "".join(" " if character.isspace() else character for character in text))


def share_out(typed: str, texts: Sequence[str]) -> list[str]:
    """Cut a retyped line into a piece for each glyph, with the spaces before it, changing as few as possible."""
    owners = [glyph for glyph, text in enumerate(texts) for character in text if character != " "]
    positions = [position for position, character in enumerate(typed) if character != " "]
    ends: dict[int, int] = {}
    for step in Levenshtein.opcodes("".join(texts).replace(" ", ""), typed.replace(" ", "")):
        for offset, position in enumerate(positions[step.dest_start : step.dest_end]):
            old = max(step.src_start - 1, 0) if step.tag == "insert" else step.src_start + offset
            ends[owners[old] if owners else 0] = position + 1
    pieces, start = [], 0
    for glyph in range(len(texts)):
        pieces.append(typed[start : (start := ends.get(glyph, start))])
    return pieces
