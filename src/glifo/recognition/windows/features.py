"""The ways in which windows become a classifier's input. A saved model names its own, so none may ever change."""

from collections.abc import Callable

import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.numerics import unit_rows
from glifo.recognition.windows.gradients import gradients


def pixels(windows: Pixels) -> Floats:
    """An input for each pixel, row by row: 0 on paper, 1 on full ink."""
    rows: Floats = windows.reshape(len(windows), windows.shape[1] * windows.shape[2]) * np.float32(1 / 255)
    return rows


def signed_pixels(windows: Pixels) -> Floats:
    """The same from −1 on paper to 1 on full ink, as the US Postal Service's digits come."""
    rows: Floats = 2 * pixels(windows) - 1
    return rows


def balanced_pixels(windows: Pixels) -> Floats:
    """Pixels with a mean of 0 and a length of 1, so that a learning rate means the same for cells of any size."""
    rows = pixels(windows)
    rows -= rows.mean(axis=1, keepdims=True)
    return unit_rows(rows, shortest=1)


FEATURES: dict[str, Callable[[Pixels], Floats]] = {
    "pixels": pixels,
    "signed pixels": signed_pixels,
    "balanced pixels": balanced_pixels,
    "gradients": gradients,
}
