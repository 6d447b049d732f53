"""What reading returns: a document of pages. Tables, searches and proofs load on first use, to spare start-up."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from glifo.blocks import UNKNOWN, Alternative, Block, Box, Cell, Glyph, Line, Match, Repair, Ruling, Table, Word
from glifo.errors import UsageError

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = [
    "UNKNOWN",
    "Alternative",
    "Block",
    "Box",
    "Cell",
    "Document",
    "Glyph",
    "Line",
    "Match",
    "Page",
    "Repair",
    "Ruling",
    "Table",
    "Word",
]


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
    def doubts(self) -> tuple[Glyph, ...]:
        return tuple(glyph for line in self.lines for glyph in line.glyphs if glyph.doubtful)

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    @property
    def tables(self) -> tuple[Table, ...]:
        """In reading order."""
        from glifo.document.tables import tables_in

        return tuple(table for block in self.blocks for _, table in tables_in(block))

    def find(self, wanted: str | re.Pattern[str]) -> list[Match]:
        """The places where a text or a compiled pattern stands, best first."""
        return Document((self,)).find(wanted)


@dataclass(frozen=True)
class Document:
    pages: tuple[Page, ...]
    source: Any = field(default=None, repr=False, compare=False)
    """What was read. `proof` opens it again, so that a document holds no pixels of its own."""

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for page in self.pages for line in page.lines)

    @property
    def doubts(self) -> tuple[Glyph, ...]:
        return tuple(glyph for page in self.pages for glyph in page.doubts)

    @property
    def repairs(self) -> tuple[Repair, ...]:
        return tuple(repair for line in self.lines for repair in line.repairs)

    @property
    def text(self) -> str:
        """A blank line separates blocks, and a form feed pages."""
        return "\n\f".join(page.text for page in self.pages)

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(table for page in self.pages for table in page.tables)

    def find(self, wanted: str | re.Pattern[str]) -> list[Match]:
        """The places where a text or a compiled pattern stands, best first."""
        from glifo.document.finding import find

        return find(((page.number, block) for page in self.pages for block in page.blocks), wanted)

    def proof(self, index: int = 0) -> "Image":
        """The reading of `pages[index]`, drawn over its picture."""
        from glifo.document.proof import draw_proof
        from glifo.imaging.opening import open_picture

        if self.source is None:
            raise UsageError("a proof needs the picture again; read a path or bytes, not an open file")
        page = self.pages[index]
        return draw_proof(open_picture(self.source, page.number).pixels, page.blocks, page.unread)

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows."""
        return self.proof()._repr_png_() if self.pages and self.source is not None else None
