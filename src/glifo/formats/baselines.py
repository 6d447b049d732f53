"""The baselines of a block, fitted to the boxes of its glyphs by medians, so that a few odd glyphs do not move them."""

import math
from statistics import median
from typing import NamedTuple

from glifo.blocks import Block, Box, Line
from glifo.document import Page

DESCENDERS = frozenset("gjpqyJQçýÿþµдруфцщДЦЩβγζημξρςφχψ")
SHORTEST_SPAN = 4  # glyph heights; over less, the rounding of two boxes would pass for a slope
FEWEST_SLOPES = 3  # a line that gives fewer takes the slope of its block
VERY_SURE, GLYPHS_FOR_SURE = 15, 30  # what OCRmyPDF takes for a certain orientation, and the text that earns it


class Baseline(NamedTuple):
    """y = slope · x + offset, from the bottom left of the line's box once it is turned upright. y runs down."""

    slope: float
    offset: float


def baselines(block: Block) -> list[Baseline]:
    """One for each line."""
    angle = block.angle
    standing = [_standing(line, angle) for line in block.lines]
    slopes = list(map(_slopes, standing))
    pooled = [slope for own in slopes for slope in own]
    common = median(pooled) if len(pooled) >= FEWEST_SLOPES else 0.0
    fitted = []
    for line, boxes, own in zip(block.lines, standing, slopes, strict=True):
        slope, frame = median(own) if len(own) >= FEWEST_SLOPES else common, turned(line.box, -angle)
        offsets = (box.bottom - frame.bottom - slope * (_middle(box) - frame.left) for box in boxes)
        fitted.append(Baseline(slope, median(offsets)))
    return fitted


def rotation(block: Block) -> float:
    """How far its text is turned and skewed, in degrees anticlockwise."""
    return block.angle - math.degrees(math.atan(median(baseline.slope for baseline in baselines(block))))


def orientation(page: Page) -> tuple[int, float]:
    """The angle of its largest block, and how sure that is on Tesseract's scale."""
    size, angle = max(((len(block.text), block.angle) for block in page.blocks), default=(0, 0))
    return angle, VERY_SURE * min(size / GLYPHS_FOR_SURE, 1)


def turned(box: Box, angle: int) -> Box:
    """Anticlockwise about the picture's origin, by a multiple of 90 degrees."""
    for _ in range(angle // 90 % 4):
        box = Box(box.top, -box.right, box.bottom, -box.left)
    return box


def _standing(line: Line, angle: int) -> list[Box]:
    """The upright boxes of the glyphs that stand on the baseline, or of all if none does."""
    glyphs = [glyph for glyph in line.glyphs if glyph.text.isalnum() and DESCENDERS.isdisjoint(glyph.text)]
    return [turned(glyph.box, -angle) for glyph in glyphs or line.glyphs]


def _slopes(boxes: list[Box]) -> list[float]:
    """From each glyph in the first half of a line to its counterpart in the second."""
    return [
        (far.bottom - near.bottom) / span
        for near, far in zip(boxes, boxes[(len(boxes) + 1) // 2 :], strict=False)
        if (span := _middle(far) - _middle(near)) > SHORTEST_SPAN * near.height
    ]


def _middle(box: Box) -> float:
    return (box.left + box.right) / 2
