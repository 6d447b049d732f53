"""One page's glyphs as they were read, and as they stand after corrections."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from glifo.arrays import Ints
from glifo.document import Glyph, Line, Page
from glifo.proofreading.corrections import share_out


class Proof:
    """Glyphs are numbered in reading order, and keep their numbers whatever is corrected."""

    def __init__(self, page: Page, shapes: Ints, names: dict[int, str]) -> None:
        self.page, self.shapes = page, shapes
        self.glyphs = [glyph for line in page.lines for glyph in line.glyphs]
        starts = accumulate((len(line.glyphs) for line in page.lines), initial=0)
        self.lines = [range(start, end) for start, end in pairwise(starts)]
        self._boxes = np.array([glyph.box for glyph in self.glyphs], np.int32).reshape(-1, 4)
        self._doubtful = [index for index, glyph in enumerate(self.glyphs) if glyph.doubtful]
        self._names = names  # of shapes, shared by all pages
        self.pinned: dict[int, str] = {}
        """Glyphs that were corrected alone, and no longer follow their shape."""
        self._spaces: dict[int, int] = {}  # of every glyph in a retyped line

    def forget(self) -> None:
        self.pinned.clear()
        self._spaces.clear()

    def glyph_at(self, x: float, y: float) -> int | None:
        starts, ends, point = self._boxes[:, :2], self._boxes[:, 2:], np.array([x, y])
        inside = np.flatnonzero(((starts <= point) & (point <= ends)).all(axis=1))
        offsets = np.abs((starts[inside] + ends[inside]) / 2 - point).sum(axis=1)
        return int(inside[offsets.argmin()]) if inside.size else None

    def line_of(self, index: int) -> range:
        return next(line for line in self.lines if index in line)

    def text_of(self, index: int) -> str:
        if index in self.pinned:
            return self.pinned[index]
        return self._names.get(self.shapes.item(index), self.glyphs[index].text)

    def is_settled(self, index: int) -> bool:
        """Whether a person has named or accepted it."""
        return index in self.pinned or index in self._spaces or self.shapes.item(index) in self._names

    def glyph(self, index: int) -> Glyph:
        """As it now stands. Its text may be blank, or hold what was typed in beside it."""
        glyph = self.glyphs[index]
        if not self.is_settled(index):
            return glyph
        return Glyph(self.text_of(index), glyph.box, 1.0, False, (), self._spaces.get(index, glyph.spaces_before))

    def doubts(self) -> list[int]:
        return [index for index in self._doubtful if not self.is_settled(index)]

    def retype(self, line: range, typed: str) -> None:
        texts = [self.text_of(index) for index in line]
        for index, text, piece in zip(line, texts, share_out(typed, texts), strict=True):
            self._spaces[index] = len(piece) - len(piece := piece.lstrip(" "))
            if piece != text:
                self.pinned[index] = piece

    def corrected(self) -> Page:
        """The page as any format can write it: blank glyphs and emptied lines are gone."""
        blocks, numbers = [], iter(self.lines)
        for block in self.page.blocks:
            lines: list[Line] = []
            blank_lines = 0
            for line in block.lines:
                blank_lines += line.blank_lines_before
                if glyphs := tuple(self._inked(next(numbers))):
                    lines.append(Line(glyphs, blank_lines if lines else 0))
                    blank_lines = 0
            if lines:
                blocks.append(replace(block, lines=tuple(lines)))
        return replace(self.page, blocks=tuple(blocks))

    def _inked(self, line: range) -> Iterator[Glyph]:
        spaces = 0
        for glyph in map(self.glyph, line):
            if not spaces and glyph.text and " " not in glyph.text:
                yield glyph
                continue
            spaces += glyph.spaces_before
            for part in re.findall(r" |[^ ]+", glyph.text):
                if part != " ":
                    yield glyph._replace(text=part, spaces_before=spaces)
                spaces = spaces + 1 if part == " " else 0
