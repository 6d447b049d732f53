"""What every kind of glyph set becomes."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.errors import InputError
from glifo.recognition.windows import Isolated
from glifo.recognition.windows.isolating import DIGIT_WINDOW, isolate

LARGEST_SIDE = 64  # larger glyphs are reduced: a classifier gains nothing from more
MAX_SET_PIXELS = 1 << 30
MAX_CLASSES = 10_000
MAX_LABEL_LENGTH = 64


@dataclass(frozen=True, eq=False)
class GlyphSet:
    path: Path
    windows: Pixels
    """Glyph × row × column: 0 on paper, 255 on full ink."""
    texts: tuple[str, ...]
    places: tuple[str, ...]
    """Where the user finds each glyph: a row, a number or a file."""
    signed: bool = False
    """Whether the file's pixels ran from −1 to 1."""

    def __post_init__(self) -> None:
        if not self.windows.size:
            raise InputError(f"{self.path}: holds no glyphs; check the file")
        if (classes := len(set(self.texts))) > MAX_CLASSES:
            raise InputError(f"{self.path}: has {classes:,} labels, and the limit is {MAX_CLASSES:,}; check the labels")

    @property
    def geometry(self) -> Isolated:
        """The windows of a new model for these glyphs."""
        _, height, width = self.windows.shape
        return Isolated(width, height) if max(width, height) <= LARGEST_SIDE else DIGIT_WINDOW

    def windows_for(self, geometry: Isolated) -> Pixels:
        if self.windows.shape[1:] == (geometry.height, geometry.width):
            return self.windows
        return np.stack([isolate(window, geometry) for window in self.windows])


def as_ink(pictures: Pixels) -> Pixels:
    """Glyph × row × column. Where most of the rim is light, the ink is dark, and is turned over."""
    rim = np.concatenate([pictures[:, [0, -1], :], pictures[:, :, [0, -1]].swapaxes(1, 2)], axis=2)
    return cv2.bitwise_not(pictures) if np.count_nonzero(rim > 127) > rim.size / 2 else pictures


def checked_label(label: str, where: str) -> str:
    if not label.isprintable() or not 0 < len(label.strip()) <= MAX_LABEL_LENGTH:
        raise InputError(f"{where}: a label is 1 to {MAX_LABEL_LENGTH} visible characters, not {label[:20]!r}")
    return unicodedata.normalize("NFC", label.strip())
