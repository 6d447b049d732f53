"""From a proofread text back to blocks, lines and glyphs, for the formats that have boxes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from glifo.arrays import Ints, Mask
from glifo.blocks import Block, Box, Glyph, Line
from glifo.document import Page

_NO_GLYPH = -1


class _Segment(NamedTuple):
    text: str
    glyph: int
    spaces_before: int


def page_of(text: str, spans: Ints, settled: Mask, read: Page) -> Page:
    """Typed text has no ink. It borrows the box of the glyph beside it, or lies under the line before."""
    glyphs = [glyph for line in read.lines for glyph in line.glyphs]
    homes = [block for block in read.blocks for line in block.lines for _ in line.glyphs]
    home, box = Block(()), Box(0, 0, 1, 1)
    blocks: list[tuple[Block, list[Line]]] = []
    for blank_lines, pieces in _lines(text, spans):
        inked = next((piece.glyph for piece in pieces if piece.glyph != _NO_GLYPH), None)
        if inked is not None:
            home, box = homes[inked], glyphs[inked].box
        elif blocks:
            box = _below(blocks[-1][1][-1].box, read.height)
        line = []
        for piece_text, glyph, spaces in pieces:
            box = box if glyph == _NO_GLYPH else glyphs[glyph].box
            if glyph == _NO_GLYPH or settled[glyph]:
                line.append(Glyph(piece_text, box, 1.0, False, (), spaces))
            else:
                line.append(glyphs[glyph]._replace(spaces_before=spaces))
        if not blocks or (blank_lines and home is not blocks[-1][0]):
            blocks.append((home, [Line(tuple(line))]))
        else:
            blocks[-1][1].append(Line(tuple(line), blank_lines))
    return replace(read, blocks=tuple(replace(block, lines=tuple(lines)) for block, lines in blocks))


def _lines(text: str, spans: Ints) -> Iterator[tuple[int, list[_Segment]]]:
    """Those that are not blank, each with the number of blank ones before it."""
    owners = np.full(len(text), _NO_GLYPH)
    for glyph, (start, end) in enumerate(spans.tolist()):
        owners[start:end] = glyph
    for match in re.finditer(r"((?:[^\S\n]*\n)*)(.+)\n?", text.rstrip()):
        pieces, position = [], match.start(2)
        for spaces, word in re.findall(r"(\s*)(\S+)", match[2].rstrip()):
            position += len(spaces)
            for glyph, run in groupby(owners[position : position + len(word)].tolist()):
                part = text[position : (position := position + len(list(run)))]
                for each in part if glyph == _NO_GLYPH else [part]:
                    pieces.append(_Segment(each, glyph, len(spaces)))
                    spaces = ""
        yield match[1].count("\n"), pieces


def _below(box: Box, height: int) -> Box:
    drop = max(min(box.height, height - box.bottom), 0)
    return box._replace(top=box.top + drop, bottom=box.bottom + drop)
