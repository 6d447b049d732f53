"""MNIST's format: a file of images, and a file of labels beside it."""

import math
import re
from pathlib import Path

import numpy as np

from glifo.arrays import Pixels
from glifo.errors import InputError
from glifo.teaching.glyph_sets.glyph_set import GlyphSet, as_ink
from glifo.teaching.glyph_sets.unpacking import unpack

_HEADER = re.compile(rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]")  # two zeros, the element type, the number of axes
_BYTES = 8
_PACKED = re.compile(r"\.(gz|bz2|xz|zip)$")


def is_idx(content: bytes) -> bool:
    return bool(_HEADER.match(content))


def read_idx(path: Path, content: bytes) -> GlyphSet:
    images = _array(path, content)
    if images.ndim != 3:
        raise InputError(f"{path}: holds no grey images; name the images file, and its labels are found beside it")
    beside = _labels_file(path)
    labels = _array(beside, unpack(beside))
    if labels.shape != (len(images),):
        raise InputError(f"{beside}: has {labels.size:,} labels for the {len(images):,} images of {path.name}")
    places = tuple(f"image {number}" for number in range(1, 1 + len(images)))
    return GlyphSet(path, as_ink(images), tuple(map(str, labels.tolist())), places)


def _array(path: Path, content: bytes) -> Pixels:
    if not is_idx(content) or content[2] != _BYTES:
        raise InputError(f"{path}: not an IDX file of unsigned bytes; check the file")
    start = 4 + 4 * content[3]
    shape = [int.from_bytes(content[place : place + 4], "big") for place in range(4, start, 4)]
    if not 0 < math.prod(shape) == len(content) - start:
        size = "×".join(map(str, shape))
        raise InputError(f"{path}: announces {size} bytes, but holds {max(len(content) - start, 0)}; fetch it again")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _labels_file(images: Path) -> Path:
    wanted = _plain(images).replace("image", "label").replace("idx3", "idx1")
    for other in sorted(images.parent.iterdir()):
        if _plain(other) == wanted != _plain(images) and other.is_file():
            return other
    raise InputError(f"{images}: has no labels beside it; name the pair NAME-images-idx3… and NAME-labels-idx1…")


def _plain(path: Path) -> str:
    """Copies of MNIST differ in packing, and in whether a dot or a dash comes before "idx"."""
    return _PACKED.sub("", path.name.lower()).replace(".", "-")
