"""A correction that names a point in a picture, for programs, which have no caret."""

import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from glifo.errors import UsageError
from glifo.proofreading.proofs import Proof

Scope = Literal["shape", "glyph", "line"]

MAX_GLYPH_LENGTH = 32
MAX_LINE_LENGTH = 10_000
POINT_SLACK = 0.1  # of the usual glyph's height: two readers draw a full stop's box a pixel or two apart
_NO_TEXT = {"Cc", "Cs", "Zl", "Zp"}  # control codes, halves of surrogate pairs, and line ends


@dataclass(frozen=True)
class Correction:
    """The true text of the ink at a point."""

    page: str
    x: float
    y: float
    text: str
    """For a shape or a glyph, a space leaves a blank in its place, and no text closes the gap."""
    scope: Scope = "shape"

    def __post_init__(self) -> None:
        if self.scope not in get_args(Scope):
            raise UsageError(f"a correction is for a shape, a glyph or a line, not {self.scope!r}")
        object.__setattr__(self, "text", checked(self.text, self.scope))


def checked(text: str, scope: Scope) -> str:
    """In NFC, and with plain spaces."""
    text = unicodedata.normalize("NFC", text).expandtabs()
    if len(text) > (limit := MAX_LINE_LENGTH if scope == "line" else MAX_GLYPH_LENGTH):
        raise UsageError(f"a {scope} holds at most {limit:,} characters")
    if any(unicodedata.category(character) in _NO_TEXT for character in text):
        raise UsageError("a correction cannot hold line ends or control codes")
    return "".join(" " if character.isspace() else character for character in text)


def glyph_at(proof: Proof, x: float, y: float) -> int | None:
    if not proof.glyphs:
        return None
    starts, ends, point = proof.reading.boxes[:, :2], proof.reading.boxes[:, 2:], np.array([x, y])
    outside = np.maximum(starts - point, point - ends).max(axis=1)
    near = np.flatnonzero(outside <= POINT_SLACK * np.median((ends - starts)[:, 1]))
    offsets = np.abs((starts[near] + ends[near]) / 2 - point).sum(axis=1)
    return int(near[offsets.argmin()]) if near.size else None


def line_around(proof: Proof, glyph: int) -> tuple[int, int]:
    """The start and end of its line in the text."""
    position = proof.spans.item(glyph, 0)
    return proof.text.rfind("\n", 0, position) + 1, f"{proof.text}\n".index("\n", position)


def with_line(proof: Proof, glyph: int, text: str) -> Proof:
    """With the glyph's line typed over, or gone if the text is blank."""
    start, end = line_around(proof, glyph)
    if text.strip():
        return proof.replaced(start, end, text.rstrip())
    return proof.replaced(start, end + 1, "") if end < len(proof.text) else proof.replaced(max(start - 1, 0), end, "")
