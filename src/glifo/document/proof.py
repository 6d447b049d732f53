"""The proof: a reading drawn over its picture, with the blocks, the grid, the doubts and the ink left unexplained."""

import contextlib
import io
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from glifo.arrays import Pixels
from glifo.blocks import Block, Box, Line
from glifo.imaging.colour import to_grey

LEGIBLE_HEIGHT = 26  # small type is enlarged until its lines have about this many pixels
MAX_ZOOM = 4
MOST_ENLARGED_PIXELS = 40_000_000  # enlarging stops here
INK_SLACK = 0.15  # ink within this share of a line's height from a glyph belongs to it
PAPER_REACH = 3  # in heights of a line: the side of the square in which most pixels are paper
WIDEST_MEDIAN = 255  # pixels; OpenCV takes no more
UNEXPLAINED_INK = 0.35  # of the strongest
INK_STRENGTH = 0.4  # the picture is faded to this, so that the reading stands out
TYPE_SIZE = 0.85  # of a line's height

READING, GRID_LINES, BLOCK = (0, 50, 200), (0, 160, 200, 60), (0, 150, 60)
DOUBT, DOUBTFUL_READING, UNEXPLAINED, UNREAD = (255, 190, 0, 130), (170, 0, 0), (230, 0, 200), (220, 0, 0)

_FONTS = ("DejaVuSansMono.ttf", "consola.ttf", "Menlo.ttc", "LiberationMono-Regular.ttf")
_SIGNATURE = ("Software", "glifo proof")


def draw_proof(pixels: Pixels, blocks: Sequence[Block], unread: Sequence[Box]) -> Image.Image:
    """As large as the picture, or a whole multiple of it where the type is small."""
    lines = [line for block in blocks for line in block.lines]
    height = float(np.median([_height(line) for line in lines] or [LEGIBLE_HEIGHT]))
    room = math.isqrt(MOST_ENLARGED_PIXELS // math.prod(pixels.shape[:2]))
    zoom = max(1, min(math.ceil(LEGIBLE_HEIGHT / height), MAX_ZOOM, room))
    proof = Image.fromarray(cv2.resize(_ink(pixels, lines, height), None, fx=zoom, fy=zoom))
    pen = ImageDraw.Draw(proof, "RGBA")
    for block in blocks:
        for start, end in _grid(block):
            pen.line([value * zoom for value in (*start, *end)], GRID_LINES)
        pen.rectangle(_frame(block.box, zoom, margin=3), outline=BLOCK, width=2)
        _write(pen, block, zoom)
    for box in unread:
        pen.rectangle(_frame(box, zoom, margin=3), outline=UNREAD, width=3)
    return proof


def encode_proof(proof: Image.Image) -> bytes:
    content, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text(*_SIGNATURE)
    proof.save(content, "PNG", pnginfo=notes, compress_level=1)
    return content.getvalue()


def is_proof(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return "\0".join(_SIGNATURE).encode() in file.read(128)
    return False


def _ink(pixels: Pixels, lines: list[Line], line_height: float) -> Pixels:
    """Grey on white where a glyph accounts for it, and in colour elsewhere."""
    grey, slack = to_grey(pixels), round(INK_SLACK * line_height)
    levels = cv2.absdiff(grey, cv2.medianBlur(grey, min(round(PAPER_REACH * line_height), WIDEST_MEDIAN) | 1))
    stray = levels > UNEXPLAINED_INK * levels.max()
    for line in lines:
        for left, top, right, bottom in (glyph.box for glyph in line.glyphs):
            stray[max(top - slack, 0) : bottom + slack, max(left - slack, 0) : right + slack] = False
    faded = cv2.convertScaleAbs(levels, alpha=-INK_STRENGTH * 255 / max(int(levels.max()), 1), beta=255)
    picture = cv2.cvtColor(faded, cv2.COLOR_GRAY2RGB)
    picture[stray] = UNEXPLAINED
    return picture


def _grid(block: Block) -> Iterator[tuple[tuple[float, float], tuple[float, float]]]:
    """The edges between the cells of each line, which may run in any direction."""
    if block.cell is None:
        return
    for line in block.lines:
        if len(line.glyphs) > 1:
            columns = np.cumsum([glyph.spaces_before + 1 for glyph in line.glyphs])
            centres = np.reshape([glyph.box for glyph in line.glyphs], (-1, 2, 2)).mean(axis=1)
            step, origin = np.polyfit(columns, centres, 1)
            across = np.eye(2)[abs(step).argmin()] * block.cell.line_height / 2
            for column in range(columns[-1] + 1):
                edge = origin + step * (column + 0.5)
                yield tuple(edge - across), tuple(edge + across)


def _write(pen: ImageDraw.ImageDraw, block: Block, zoom: int) -> None:
    font = _font(max(round(TYPE_SIZE * zoom * float(np.median([_height(line) for line in block.lines]))), 8))
    for glyph in (glyph for line in block.lines for glyph in line.glyphs):
        left, top, right, bottom = _frame(glyph.box, zoom, margin=0)
        if glyph.doubtful:
            pen.rectangle(_frame(glyph.box, zoom, margin=2), DOUBT)
        text = " ".join(glyph.text.split())
        ink_left, ink_top, ink_right, ink_bottom = font.getbbox(text)
        corner = (left + right - ink_left - ink_right) / 2, (top + bottom - ink_top - ink_bottom) / 2
        pen.text(corner, text, DOUBTFUL_READING if glyph.doubtful else READING, font)


def _height(line: Line) -> int:
    return max(1, *(max(glyph.box.height, glyph.box.width) for glyph in line.glyphs))


def _frame(box: Box, zoom: int, margin: int) -> tuple[int, int, int, int]:
    return box.left * zoom - margin, box.top * zoom - margin, box.right * zoom + margin, box.bottom * zoom + margin


@lru_cache(16)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font is the last resort, since it has few signs and no box drawing."""
    for name in _FONTS:
        with contextlib.suppress(OSError):
            return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.load_default(size)
