"""What reading returns: documents of pages of blocks of lines of glyphs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

UNKNOWN = "\ufffd"
"""The text of a shape unlike anything that the model knows."""


class Box(NamedTuple):
    """Pixels of the picture as the user sees it, from its top left corner; right and bottom are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


class Alternative(NamedTuple):
    text: str
    confidence: float


class Glyph(NamedTuple):
    """One character with ink. Spaces are no glyphs: each glyph counts those before it."""

    text: str
    box: Box
    confidence: float
    doubtful: bool
    alternatives: tuple[Alternative, ...]
    """Other readings, the likeliest first."""
    spaces_before: int


@dataclass(frozen=True)
class Line:
    """At least one glyph, from left to right."""

    glyphs: tuple[Glyph, ...]
    blank_lines_before: int = 0

    @property
    def text(self) -> str:
        return "".join(" " * glyph.spaces_before + glyph.text for glyph in self.glyphs)

    @property
    def box(self) -> Box:
        return Box.around(glyph.box for glyph in self.glyphs)


class Cell(NamedTuple):
    """The size of a grid's cells, in pixels."""

    pitch: float
    line_height: float


@dataclass(frozen=True)
class Block:
    """At least one line, all in one size of type, from top to bottom."""

    lines: tuple[Line, ...]
    cell: Cell | None = None
    """None where the text has no grid."""

    @property
    def text(self) -> str:
        return "\n".join("\n" * line.blank_lines_before + line.text for line in self.lines)

    @property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)


@dataclass(frozen=True)
class Page:
    number: int
    """Its place in its file, from 1."""
    width: int
    height: int
    blocks: tuple[Block, ...]
    """In reading order."""
    unread: tuple[Box, ...] = ()
    """Parts that look like text, but that the model cannot read."""

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)


@dataclass(frozen=True)
class Document:
    pages: tuple[Page, ...]

    @property
    def text(self) -> str:
        """A blank line separates blocks, and a form feed pages."""
        return "\n\f".join(page.text for page in self.pages)
