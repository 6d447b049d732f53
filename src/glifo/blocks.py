"""The parts of a page: blocks of lines of glyphs, and what is found among them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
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

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top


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


class Word(NamedTuple):
    """Glyphs with no space between them."""

    text: str
    box: Box
    confidence: float
    """That of its least certain glyph."""
    glyphs: tuple[Glyph, ...]

    @classmethod
    def of(cls, glyphs: tuple[Glyph, ...]) -> "Word":
        texts, boxes, confidences, *_ = zip(*glyphs, strict=True)
        return cls("".join(texts), Box.around(boxes), min(confidences), glyphs)


class Repair(NamedTuple):
    """A change that made a line pass its check. A blank text stands for no glyph."""

    before: str
    after: str
    box: Box


@dataclass(frozen=True)
class Line:
    """At least one glyph, from left to right."""

    glyphs: tuple[Glyph, ...]
    blank_lines_before: int = 0
    passed: bool | None = None
    """Whether it passes its check, once repaired; None where no check applies."""
    repairs: tuple[Repair, ...] = ()

    @property
    def text(self) -> str:
        return "".join(" " * glyph.spaces_before + glyph.text for glyph in self.glyphs)

    @property
    def box(self) -> Box:
        return Box.around(glyph.box for glyph in self.glyphs)

    @property
    def words(self) -> tuple[Word, ...]:
        starts = [index for index, glyph in enumerate(self.glyphs) if glyph.spaces_before or not index]
        return tuple(Word.of(self.glyphs[start:end]) for start, end in pairwise([*starts, len(self.glyphs)]))


class Cell(NamedTuple):
    """The size of a grid's cells, in pixels."""

    pitch: float
    line_height: float


class Ruling(NamedTuple):
    """How the text of a table that has no grid is divided. Two spaces or more separate its cells."""

    tabs: tuple[int, ...]
    """The character position at which each column starts."""
    wrapped: tuple[int, ...]
    """The lines, from 0, that go on with the row above them."""


class Table(NamedTuple):
    box: Box
    rows: tuple[tuple[str, ...], ...]
    """The text of each cell. All rows are of one length, and an empty cell is an empty string."""


class Match(NamedTuple):
    """A place where a text stands."""

    text: str
    """As it matched, which may be another reading of a doubtful glyph."""
    box: Box
    centre: tuple[int, int]
    """Where to click: the middle of the box, or of the longest part of a text that runs over several lines."""
    confidence: float
    """That of its least certain glyph."""
    page: int


@dataclass(frozen=True)
class Block:
    """At least one line, all in one size of type, from top to bottom."""

    lines: tuple[Line, ...]
    cell: Cell | None = None
    """None where the text has no grid."""
    ruling: Ruling | None = None

    @property
    def text(self) -> str:
        return "\n".join("\n" * line.blank_lines_before + line.text for line in self.lines)

    @property
    def box(self) -> Box:
        return Box.around(line.box for line in self.lines)

    @property
    def angle(self) -> int:
        """How its text is turned in the picture: 0, 90, 180 or 270 degrees, anticlockwise."""
        ends = [(line.glyphs[0].box, line.glyphs[-1].box) for line in self.lines]
        across = sum(last.left + last.right - first.left - first.right for first, last in ends)
        up = sum(first.top + first.bottom - last.top - last.bottom for first, last in ends)
        return round(math.degrees(math.atan2(up, across)) / 90) % 4 * 90
