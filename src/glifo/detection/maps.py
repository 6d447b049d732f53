"""What the detector network sees, and what it says of each place."""

from enum import IntEnum

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.records import record

ROW_STEP, COLUMN_STEP = 2, 4
"""Pixels for each place of a map."""
COARSEST_STRIDE = 16
"""The sides of the network's input must be multiples of this."""
USUAL_CAP_HEIGHT = 12

CONTRAST_SIDE = 21  # pixels
CONTRAST_FLOOR = 6  # grey levels added to every contrast, so that grain and show-through stay fainter than ink
_GAINS = 1 / np.arange(CONTRAST_FLOOR, 256 + CONTRAST_FLOOR, dtype=np.float32)


class Plane(IntEnum):
    """What the maps say of each place."""

    TEXT = 0  # the log odds that the middle of a line passes here
    OFFSET = 1  # how far below the place that middle is, in halves of the cap height
    SIZE = 2  # the logarithm of the cap height over USUAL_CAP_HEIGHT
    LIGHT = 3  # the log odds that the text is lighter than its background
    SIDEWAYS = 4  # and that a line runs up or down here


@record
class Maps:
    outputs: Floats
    """As the network gives them: pair of rows × column × row of the pair × Plane."""

    def above(self, plane: Plane, least: float) -> Mask:
        """Column × row, so that the places down a column follow each other."""
        pairs = (self.outputs.reshape(-1, len(Plane))[:, plane] > least).view(np.uint16)
        return np.asarray(cv2.transpose(pairs.reshape(self.outputs.shape[:2]))).view(bool)

    def at(self, columns: Ints, rows: Ints) -> Floats:
        """Plane × place."""
        places = (rows >> 1) * (2 * self.outputs.shape[1]) + 2 * columns + (rows & 1)
        return np.ascontiguousarray(self.outputs.reshape(-1, len(Plane)).take(places, axis=0).T)


def contrast(grey: Pixels) -> Floats:
    """The picture less its local mean, over its local contrast."""
    mean = cv2.blur(grey, (CONTRAST_SIDE, CONTRAST_SIDE))
    deviation = cv2.blur(cv2.absdiff(grey, mean), (CONTRAST_SIDE, CONTRAST_SIDE))
    return cv2.multiply(cv2.subtract(grey, mean, dtype=cv2.CV_32F), cv2.LUT(deviation, _GAINS))
