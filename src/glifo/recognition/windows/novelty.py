"""Tell the unknown by its distance from every example, for classifiers that were shown no unknown shapes."""

from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.numerics import unit_rows

STEEPNESS = 12.0  # log odds per radius: a copy of an example is known beyond doubt
SOFTENING = 1 / 20  # blur, as a share of the window's height, that forgives another renderer's edges


@dataclass(frozen=True, eq=False)
class Novelty:
    examples: Pixels
    """Window × row × column."""
    radius: float
    """The distance from the nearest example at which a shape is as likely unknown as known."""

    def log_odds(self, windows: Pixels) -> Floats:
        """For each window, the log odds that it is unknown."""
        return np.asarray(STEEPNESS * (distances(windows, self.examples).min(axis=1) / self.radius - 1))


def distances(windows: Pixels, examples: Pixels) -> Floats:
    """Window × example: from 0 for the same shape at any strength of ink, to √2 for shapes that share no ink."""
    return np.asarray(np.sqrt(np.maximum(2 - 2 * _directions(windows) @ _directions(examples).T, 0)))


def _directions(windows: Pixels) -> Floats:
    _, height, width = windows.shape
    down, across = (
        cv2.GaussianBlur(np.eye(size, dtype=np.float32), (1, 0), sigmaX=1, sigmaY=SOFTENING * height)
        for size in (height, width)
    )
    rows = (down @ windows.astype(np.float32) @ across.T).reshape(len(windows), height * width)
    return unit_rows(rows, shortest=1)
