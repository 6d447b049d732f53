"""One view of a picture: turned by some quarters, laid out, and scored block by block."""

from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Ints, Mask, Pixels
from glifo.document import Box, Cell
from glifo.imaging.ink import find_ink
from glifo.imaging.marks import box_around
from glifo.layout.order import reading_order
from glifo.layout.page import lay_out
from glifo.layout.straightening import Warp
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.gridded import score_grid
from glifo.recognition.model import Model
from glifo.recognition.sliding import slide


@dataclass(frozen=True)
class View:
    blocks: list[Evidence]
    """With boxes in the ink as it was read: turned, reduced and straightened."""
    on_paper: bool
    shape: tuple[int, ...]
    """Of the picture before it was turned."""
    quarters: int
    reduction: int
    warp: Warp | None

    @classmethod
    def of(cls, grey: Pixels, quarters: int, model: Model, allowed: Mask | None) -> "View":
        layout = lay_out(find_ink(np.ascontiguousarray(np.rot90(grey, quarters)) if quarters else grey))
        ink = layout.ink
        blocks = [score_grid(ink.levels, ink.mask, grid, model) for grid in layout.grids]
        blocks += [slide(ink.levels, lines, model, allowed) for lines in layout.paragraphs]
        blocks = [block for block in blocks if len(block.rows)]
        return cls(blocks, not ink.rigid, grey.shape, quarters, ink.reduction, layout.warp)

    def in_picture(self, blocks: list[Evidence], unread: list[Box]) -> Observation:
        """In reading order, and in the picture's own pixels."""
        placed = (
            replace(
                block,
                boxes=self.boxes_in_picture(block.boxes),
                cell=block.cell and Cell(*(self.reduction * side for side in block.cell)),
            )
            for block in reading_order(blocks, lambda block: box_around(block.boxes))
        )
        lost = self.boxes_in_picture(np.array(unread)).tolist() if unread else ()
        return Observation(tuple(placed), tuple(map(Box._make, lost)))

    def boxes_in_picture(self, boxes: Ints) -> Ints:
        boxes = self.reduction * (self.warp.source_boxes(boxes) if self.warp else boxes)
        for turn in reversed(range(self.quarters)):
            width = self.shape[1 - turn % 2]
            boxes = np.stack([width - boxes[:, 3], boxes[:, 0], width - boxes[:, 1], boxes[:, 2]], axis=1)
        height, width = self.shape
        return np.asarray(np.minimum(np.maximum(boxes, (0, 0, 1, 1)), (width - 1, height - 1, width, height)))
