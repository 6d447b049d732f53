"""From ink to the layout of a page: its blocks, each with a grid or with loose lines."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.document import Box
from glifo.imaging.ink import Ink
from glifo.imaging.marks import heights, middles, widths
from glifo.layout.blocks import Region, find_blocks, overlaps
from glifo.layout.grid import MIDDLE, Grid, fit_grid
from glifo.layout.lines import TextLine, loose_lines
from glifo.layout.phrases import LARGEST, find_phrases, tall_of
from glifo.layout.rows import Rows, find_rows
from glifo.layout.rules import Frame, erase_rules, lift_rules
from glifo.layout.straightening import Warp, straighten

# A block takes in punctuation this many cells beside it and lines above or below it, and so on from there.
REACH_ON_SCREEN, REACH_ON_PAPER = (4.5, 2.3), (1.5, 1.2)
ON_COLUMN, ON_ROW = 0.28, 0.3  # how far from the middle of its cell a box-drawing stroke may be: cells, tall heights
TYPED_CONTRAST = 0.45  # of the text's; guides and separators are fainter
UNDERLINED_SHARE = 0.25


@dataclass(frozen=True)
class Block:
    region: Region
    grid: Grid | None


@dataclass(frozen=True)
class Layout:
    levels: Pixels
    mask: Pixels
    marks: Ints
    """All three are straightened, and free of rules that are no characters."""
    blocks: list[Block]
    """In reading order."""
    reduction: int
    warp: Warp | None = None

    def lines_of(self, block: Block) -> list[TextLine]:
        return loose_lines(block.region, self.marks)

    def in_picture(self, boxes: Ints) -> Ints:
        if self.warp:
            xs, ys = self.warp.source(boxes[:, [0, 2, 0, 2]].astype(float), boxes[:, [1, 1, 3, 3]].astype(float))
            boxes = np.stack([xs.min(axis=1), ys.min(axis=1), xs.max(axis=1), ys.max(axis=1)], axis=1)
        return np.asarray(np.round(boxes * self.reduction), int)


def lay_out(ink: Ink) -> Layout:
    ink, warp = straighten(ink)
    marks, frames = lift_rules(ink)
    dividers = np.concatenate([np.empty((0, 4), int), *(frame.down for frame in frames)])
    regions = find_blocks(ink, find_phrases(marks, ink.size), dividers)
    blocks: list[Block] = []
    typed: set[int] = set()
    for region in regions:
        grid = None
        if region.pitch:
            others = [phrase.box for other in regions if other is not region for phrase in other.phrases]
            tall = tall_of(region.phrases)
            rows = find_rows(region.phrases, tall)
            extent = _extent(
                region, rows, marks, [other.box for other in regions if other.pitch and other is not region], ink
            )
            grid = fit_grid(rows, region.pitch, tall, extent, ink.rigid)
            own = [frame for frame in frames if _is_typed(frame, grid, rows, extent, ink)]
            if own:
                typed.update(map(id, own))
                extent = Box.around([extent, *(Box(*rule) for frame in own for rule in frame.rules.tolist())])
                grid = fit_grid(rows, region.pitch, tall, extent, ink.rigid)
            grid = grid.without(box for box in others if overlaps(box, extent))
        blocks.append(Block(region, grid))
    for frame in frames:
        if id(frame) not in typed:
            erase_rules(ink.levels, frame, ink.size)
            erase_rules(ink.mask, frame, ink.size)
    return Layout(ink.levels, ink.mask, marks, blocks, ink.reduction, warp)


def _extent(region: Region, rows: Rows, marks: Ints, rivals: list[Box], ink: Ink) -> Box:
    """Grow the block's box over the small marks near it, which no phrase holds: quotes, dots, dashes."""
    assert region.pitch
    xs, ys = middles(marks)
    free = heights(marks) <= LARGEST * ink.size
    for left, top, right, bottom in rivals:
        free &= ~((xs > left) & (xs < right) & (ys > top) & (ys < bottom))
    across, down = np.multiply(REACH_ON_SCREEN if ink.rigid else REACH_ON_PAPER, (region.pitch, rows.line_height))
    box = region.box
    while True:
        beside = (marks[:, 2] > box.left - across) & (marks[:, 0] < box.right + across)
        near = marks[free & beside & (ys > box.top - down) & (ys < box.bottom + down)]
        grown = (
            Box.around([box, Box(*near[:, :2].min(axis=0).tolist(), *near[:, 2:].max(axis=0).tolist())])
            if len(near)
            else box
        )
        if grown == box or not ink.rigid:  # on paper, dust would lead on to more dust
            return grown
        box = grown


def _is_typed(frame: Frame, grid: Grid, rows: Rows, extent: Box, ink: Ink) -> bool:
    """Whether a frame is made of the grid's own characters, as in a text-mode dialog or a row of underscores."""
    xs, ys = middles(frame.down)[0], middles(frame.across)[1]
    cells = (xs - grid.centres[len(grid.centres) // 2, -1]) / grid.pitch
    numbers = np.round((ys + MIDDLE * grid.tall - rows.baselines[0]) / rows.line_height)
    rises = rows.baselines_of(numbers) - ys
    if (abs(cells - cells.round()) > ON_COLUMN).any() or (len(xs) and not ink.rigid):
        return False
    if len(xs) and len(ys):
        outline = Box.around(Box(*rule) for rule in frame.rules.tolist())
        return overlaps(outline, extent) and bool((abs(rises / grid.tall - MIDDLE) < ON_ROW).all())
    rule = Box(*frame.rules[0].tolist())
    across, down = np.multiply(REACH_ON_SCREEN if ink.rigid else REACH_ON_PAPER, (grid.pitch, grid.line_height))
    reach = Box(
        int(extent.left - across), int(extent.top - down), int(extent.right + across), int(extent.bottom + down)
    )
    if not overlaps(rule, reach) or _contrast(ink, rule) < TYPED_CONTRAST * _contrast(ink, extent):
        return False
    if len(xs):
        return True
    marks = np.concatenate(rows.marks)
    over = (
        (abs(marks[:, 3] - rule.top) < 0.6 * grid.tall)
        & (marks[:, 1] < rule.top)
        & (marks[:, 0] >= rule.left)
        & (marks[:, 2] <= rule.right)
    )
    return rule.left >= reach.left and bool(widths(marks[over]).sum() < UNDERLINED_SHARE * (rule.right - rule.left))


def _contrast(ink: Ink, box: Box) -> int:
    return int(ink.levels[box.top : box.bottom, box.left : box.right].max())
