"""One page's text as it stands, and which part of it each glyph has become."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from glifo.arrays import Ints, Mask
from glifo.blocks import UNKNOWN, Glyph
from glifo.document import Page
from glifo.proofreading.linking import link
from glifo.proofreading.structure import page_of


class GlyphStatus(IntEnum):
    READ = 0
    SETTLED = 1
    """A person typed, accepted or deleted it."""
    NAMED = 2
    """Settled together with its whole shape, so that pages which are read later follow."""


@dataclass(frozen=True, eq=False)
class Reading:
    """What a model made of a page. Its glyphs are numbered in reading order."""

    page: Page
    shapes: Ints
    """Each glyph's number in a catalogue of `Shapes`."""

    @cached_property
    def glyphs(self) -> list[Glyph]:
        return [glyph for line in self.page.lines for glyph in line.glyphs]

    @cached_property
    def boxes(self) -> Ints:
        return np.array([glyph.box for glyph in self.glyphs], np.int32).reshape(-1, 4)

    @cached_property
    def doubtful(self) -> Mask:
        return np.array([glyph.doubtful for glyph in self.glyphs], bool)


@dataclass(frozen=True, eq=False)
class Proof:
    """Never changed once made: each edit gives a new one. The text is the work, and the rest only points into it."""

    reading: Reading
    text: str
    spans: Ints
    """Glyph × (start, end) in the text, in order and never overlapping. A deleted glyph keeps an empty span."""
    standings: Ints
    edited: bool = False
    """Whether a person worked on this page itself, and not only on shapes that it shares."""

    @classmethod
    def of(cls, reading: Reading) -> "Proof":
        text, spans, end = reading.page.text, [], 0
        for glyph in reading.glyphs:
            start = text.index(glyph.text, end)
            spans.append((start, end := start + len(glyph.text)))
        return cls(reading, text, np.array(spans, np.int32).reshape(-1, 2), np.zeros(len(spans), np.int8))

    @property
    def glyphs(self) -> list[Glyph]:
        """As they were read."""
        return self.reading.glyphs

    @cached_property
    def texts(self) -> list[str]:
        """What each glyph has become."""
        return [self.text[start:end] for start, end in self.spans.tolist()]

    @property
    def settled(self) -> Mask:
        return np.asarray(self.standings != GlyphStatus.READ)

    @cached_property
    def doubts(self) -> list[int]:
        return list(np.flatnonzero(self.reading.doubtful & ~self.settled).tolist())

    @cached_property
    def names(self) -> dict[int, str]:
        """The text of each shape that is named here."""
        named = np.flatnonzero(self.standings == GlyphStatus.NAMED).tolist()
        return {self.reading.shapes.item(glyph): self.texts[glyph] for glyph in named}

    def glyphs_in(self, start: int, end: int) -> range:
        """Those that a part of the text touches, or else those that were deleted there."""
        starts, ends = self.spans.T
        touched = range(ends.searchsorted(start, "right"), starts.searchsorted(end))
        return touched or range(starts.searchsorted(start), ends.searchsorted(end, "right"))

    def replaced(self, start: int, end: int, typed: str) -> "Proof":
        """With a part of the text typed over, which settles its glyphs."""
        text, growth = self.text[:start] + typed + self.text[end:], len(typed) - (end - start)
        spans, standings = self.spans.copy(), self.standings.copy()
        glyphs = self.glyphs_in(start, end)
        spans[glyphs.stop :] += growth
        if glyphs:
            own = slice(glyphs.start, glyphs.stop)
            start, end = min(start, self.spans.item(glyphs[0], 0)), max(end, self.spans.item(glyphs[-1], 1))
            before = list(map(self._spaced, glyphs))
            spans[own], standings[own] = start + link(text[start : end + growth], before), GlyphStatus.SETTLED
        return Proof(self.reading, text, spans, standings, edited=True)

    def _spaced(self, glyph: int) -> str:
        """Its text, or its reading if it was deleted, after a space if it begins a word."""
        start, end = self.spans[glyph].tolist()
        if start == end:
            return " " * bool(self.glyphs[glyph].spaces_before) + self.glyphs[glyph].text
        return " " * self.text[start - 1 : start].isspace() + self.text[start:end]

    def named(self, names: Mapping[int, str]) -> "Proof":
        """With a new text for each of these glyphs."""
        pieces, done, growth = [], 0, np.zeros(len(self.spans), np.int32)
        for glyph, name in sorted(names.items()):
            start, end = self.spans[glyph].tolist()
            pieces += [self.text[done:start], name]
            done, growth[glyph] = end, len(name) - (end - start)
        shifts, standings = growth.cumsum(dtype=np.int32), self.standings.copy()
        standings[list(names)] = GlyphStatus.NAMED
        spans = self.spans + np.column_stack([shifts - growth, shifts])
        return replace(self, text="".join(pieces) + self.text[done:], spans=spans, standings=standings)

    def accepted(self, glyphs: range) -> "Proof":
        standings = self.standings.copy()
        standings[glyphs] = standings[glyphs].clip(GlyphStatus.SETTLED)
        return replace(self, standings=standings, edited=True)

    def without_doubts(self) -> str:
        """The text with an unknown glyph for each doubt, since that teaches nothing."""
        return self.named(dict.fromkeys(self.doubts, UNKNOWN)).text

    def corrected(self) -> Page:
        """The page as any format can write it."""
        return page_of(self.text, self.spans, self.settled, self.reading.page)
