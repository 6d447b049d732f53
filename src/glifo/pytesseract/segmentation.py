"""A page as Tesseract's modes of page segmentation would have it."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from glifo.blocks import Block, Box, Glyph, Line
from glifo.document import Page
from glifo.formats.baselines import rotation, turned
from glifo.pytesseract.config import Config

ONE_COLUMN, ONE_LINE, ONE_WORD = (4, 6), (7, 13), (8, 9, 10)
SAME_ROW = 0.6  # glyph heights between the middles of two lines


def segmented(page: Page, number: int, config: Config) -> Page:
    blocks = page.blocks
    if blocks and config.mode in ONE_COLUMN:
        blocks = (Block(tuple(map(_joined, _rows(blocks)))),)
    elif blocks and config.mode in (*ONE_LINE, *ONE_WORD):
        blocks = (Block((_joined([line for row in _rows(blocks) for line in row]),)),)
    if config.mode in ONE_WORD or not config.keeps_spaces:
        most = int(config.mode not in ONE_WORD)
        blocks = tuple(Block(tuple(_narrowed(line, most) for line in block.lines), block.cell) for block in blocks)
    return replace(page, number=number, blocks=blocks)


def _rows(blocks: Sequence[Block]) -> Iterator[list[Line]]:
    """The lines that stand level with each other, across all columns."""
    main = max(blocks, key=lambda block: len(block.text))
    angle, upright = main.angle, cmath.rect(1, math.radians(rotation(main)))

    def middle(line: Line) -> complex:
        points = [_centre(glyph.box) * upright for glyph in line.glyphs]
        return complex(points[0].real, median(point.imag for point in points))

    rows: list[list[tuple[complex, Line]]] = []
    placed = [(middle(line), line) for block in blocks for line in block.lines]
    for point, line in sorted(placed, key=lambda each: each[0].imag):
        height = max(turned(glyph.box, angle).height for glyph in line.glyphs)
        if not rows or point.imag - rows[-1][0][0].imag > SAME_ROW * height:
            rows.append([])
        rows[-1].append((point, line))
    return ([line for _, line in sorted(row, key=lambda each: each[0].real)] for row in rows)


def _centre(box: Box) -> complex:
    return complex(box.left + box.right, box.top + box.bottom) / 2


def _joined(lines: list[Line]) -> Line:
    glyphs: list[Glyph] = list(lines[0].glyphs)
    for first, *others in (line.glyphs for line in lines[1:]):
        glyphs += [first._replace(spaces_before=1), *others]
    return Line(tuple(glyphs))


def _narrowed(line: Line, most: int) -> Line:
    """With no indent, at most so many spaces in a row, and at most one blank line before it."""
    first, *others = line.glyphs
    glyphs = [glyph._replace(spaces_before=most) if glyph.spaces_before > most else glyph for glyph in others]
    return Line((first._replace(spaces_before=0), *glyphs), min(line.blank_lines_before, 1))
