"""The ways in which windows become a classifier's input. A saved model names its own, so none may ever change."""

from collections.abc import Callable

import numpy as np

from glifo.arrays import Floats, Pixels


def pixels(windows: Pixels) -> Floats:
    """An input for each pixel, row by row: 0 on paper, 1 on full ink."""
    return windows.reshape(len(windows), windows.shape[1] * windows.shape[2]) * np.float32(1 / 255)


FEATURES: dict[str, Callable[[Pixels], Floats]] = {"pixels": pixels}
