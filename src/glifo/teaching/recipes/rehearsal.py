"""Labelled strips in many typefaces, which keep what a model's own lessons do not show. Only teaching loads them."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from glifo import storage
from glifo.detection.lines import STRIP_HEIGHT
from glifo.files import StrPath
from glifo.recognition.lesson import Strip, packed, unpacked

PATH = storage.BUILT_IN_FOLDER / "rehearsal.bin"
KIND = "rehearsal"
# The strips are folded into one JPEG, in which five times as many fit.
WIDTH, QUALITY = 4096, 70


@cache
def rehearsal() -> tuple[Strip, ...]:
    return storage.load(PATH, KIND, _build)


def save_rehearsal(strips: Sequence[Strip], path: StrPath) -> None:
    state = packed(strips)
    pixels = np.pad(state["pixels"], ((0, 0), (0, -state["pixels"].shape[1] % WIDTH)))
    folded = np.vstack(np.hsplit(pixels, pixels.shape[1] // WIDTH))
    content = cv2.imencode(".jpg", folded, [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1]
    storage.save(path, KIND, state | {"pixels": content})


def _build(state: storage.State) -> tuple[Strip, ...]:
    folded = np.asarray(cv2.imdecode(state["pixels"], cv2.IMREAD_GRAYSCALE))
    return unpacked(
        state | {"pixels": np.hstack(np.vsplit(folded, len(folded) // STRIP_HEIGHT))[:, : state["ends"][-1, 0]]}
    )
