"""Parts of a page's text, chosen by their place in the picture."""

import textwrap
from typing import Literal, NamedTuple

from glifo.blocks import Box, Glyph
from glifo.document import Page
from glifo.formats.csv import for_spreadsheet


class Excerpt(NamedTuple):
    kind: Literal["block", "table"]
    box: Box
    text: str
    """Tabs separate a table's cells, as spreadsheets expect."""


def excerpts(page: Page) -> list[Excerpt]:
    """The tables, and then the blocks."""
    tables = [Excerpt("table", table.box, for_spreadsheet(table, "\t").rstrip("\n")) for table in page.tables]
    return tables + [Excerpt("block", block.box, block.text) for block in page.blocks]


def text_within(page: Page, box: Box) -> str:
    """The glyphs whose centres lie in the box, in their columns."""

    def shown(glyph: Glyph) -> str:
        x, y = (glyph.box.left + glyph.box.right) / 2, (glyph.box.top + glyph.box.bottom) / 2
        inside = box.left <= x <= box.right and box.top <= y <= box.bottom
        return " " * glyph.spaces_before + (glyph.text if inside else " " * len(glyph.text))

    blocks = (
        "\n".join("\n" * line.blank_lines_before + "".join(map(shown, line.glyphs)).rstrip() for line in block.lines)
        for block in page.blocks
    )
    return "\n\n".join(textwrap.dedent(text).strip("\n") for text in blocks if text.strip())
