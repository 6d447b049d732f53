"""What every format gives."""

from typing import NamedTuple

from glifo.synthesis.faces import GlyphImage


class BitmapFont(NamedTuple):
    glyphs: list[GlyphImage]
    """One for each character that a picture stands for, blank ones included."""
    line_height: int
