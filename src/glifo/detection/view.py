"""A picture turned upright, and the way back."""

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.blocks import Box
from glifo.detection.pyramid import Pyramid
from glifo.records import record

LARGEST_CROP, CROP_MARGIN = 48, 12  # pixels: of the shorter side, and of the paper that is added around it


@record
class View:
    pyramid: Pyramid
    quarters: int
    """By which the picture was turned, anticlockwise."""
    margin: int
    """Of paper, added on each side."""

    @classmethod
    def of(cls, grey: Pixels, quarters: int = 0) -> "View":
        """A small picture may be cut through its ink, so only an edge of one colour is taken to go on."""
        margin = CROP_MARGIN * (min(grey.shape) < LARGEST_CROP)
        if margin:
            paper, edges = np.bincount(grey.ravel()).argmax(), (grey[0], grey[-1], grey[:, 0], grey[:, -1])
            top, bottom, left, right = (paper if (edge != edge[0]).any() else edge[0] for edge in edges)
            grey = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(int(top),))
            grey[-margin:], grey[:, :margin], grey[:, -margin:] = bottom, left, right
        return cls(Pyramid(np.ascontiguousarray(np.rot90(grey, quarters))), quarters, margin)

    def in_picture(self, boxes: Floats) -> Ints:
        """Box × (left, top, right, bottom): whole pixels of the user's picture, at least one each way."""
        (height, width), boxes = np.subtract(self.pyramid[0].shape, 2 * self.margin), boxes - self.margin
        corners = np.rint(boxes[:, :2]).clip(0, (width - 1, height - 1))
        left, top, right, bottom = np.hstack([corners, np.rint(boxes[:, 2:]).clip(corners + 1, (width, height))]).T
        for _ in range(self.quarters):
            left, top, right, bottom, height, width = height - bottom, left, height - top, right, width, height
        return np.column_stack([left, top, right, bottom]).astype(int)

    def boxes_of(self, boxes: Floats) -> tuple[Box, ...]:
        return tuple(map(Box._make, self.in_picture(boxes).tolist())) if len(boxes) else ()
