"""Tell a picture that a program drew from one that was scanned or photographed."""

from typing import NamedTuple

import numpy as np

from glifo.arrays import Pixels

SAMPLED_ROWS = 48


class Grain(NamedTuple):
    flatness: float
    """The share of pixels that equal the one before."""
    has_greys: bool

    @classmethod
    def of(cls, grey: Pixels) -> "Grain":
        rows = grey[:: len(grey) // SAMPLED_ROWS + 1]
        flats = np.count_nonzero(rows[:, 1:] == rows[:, :-1])
        return cls(float(flats / rows.size), bool(((rows > 0) & (rows < 255)).any()))

    @property
    def is_scan(self) -> bool:
        return self.flatness < 1 / 2 or not self.has_greys
