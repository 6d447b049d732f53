"""What the detector network sees, and what it says of each place."""

from typing import NamedTuple

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels

ROW_STEP, COLUMN_STEP = 2, 4
"""Pixels for each place of a map."""
COARSEST_STRIDE = 16
"""The sides of the network's input must be multiples of this."""
USUAL_CAP_HEIGHT = 12

CONTRAST_SIDE = 21  # pixels
CONTRAST_FLOOR = 6  # grey levels added to every contrast, so that grain and show-through stay fainter than ink


class Maps(NamedTuple):
    """Row × column each."""

    text: Floats
    """The log odds that the middle of a line passes here."""
    offset: Floats
    """How far below the place that middle is, in halves of the cap height."""
    size: Floats
    """The logarithm of the cap height over USUAL_CAP_HEIGHT."""
    light: Floats
    """The log odds that the text is lighter than its background."""
    sideways: Floats
    """The log odds that a line runs up or down here."""


def contrast(grey: Pixels) -> Floats:
    """The picture less its local mean, over its local contrast."""
    mean = cv2.blur(grey, (CONTRAST_SIDE, CONTRAST_SIDE))
    deviation = cv2.blur(cv2.absdiff(grey, mean), (CONTRAST_SIDE, CONTRAST_SIDE))
    gains = cv2.LUT(deviation, 1 / np.arange(CONTRAST_FLOOR, 256 + CONTRAST_FLOOR, dtype=np.float32))
    return cv2.multiply(cv2.subtract(grey, mean, dtype=cv2.CV_32F), gains)
