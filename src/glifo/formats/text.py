"""Plain text, with a form feed between pages; and the same for a terminal, with its doubts highlighted."""

from collections.abc import Iterator
from dataclasses import replace

from glifo.blocks import Glyph, Line
from glifo.document import Page
from glifo.formats.format import Format

_BLACK_ON_YELLOW, _RESET = "\x1b[30;43m", "\x1b[0m"


def numbered_lines(page: Page) -> Iterator[tuple[int, Line]]:
    """Each line with its number in the page's text, from 1."""
    number = 0
    for block in page.blocks:
        for line in block.lines:
            number += line.blank_lines_before + 1
            yield number, line
        number += 1


def _plain(page: Page, name: str, number: int) -> str:
    return f"{page.text}\n" if page.blocks else ""


def _highlighted(page: Page, name: str, number: int) -> str:
    blocks = (
        replace(block, lines=tuple(replace(line, glyphs=tuple(map(_mark, line.glyphs))) for line in block.lines))
        for block in page.blocks
    )
    return _plain(replace(page, blocks=tuple(blocks)), name, number)


def _mark(glyph: Glyph) -> Glyph:
    return glyph._replace(text=f"{_BLACK_ON_YELLOW}{glyph.text}{_RESET}") if glyph.doubtful else glyph


FORMAT = Format(".txt", _plain, between="\f")
HIGHLIGHTED = replace(FORMAT, page=_highlighted)
