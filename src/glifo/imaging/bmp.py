"""Uncompressed BMP files with palettes or bit fields.

Pillow refuses unusual masks, rounds 16-bit colours down, and takes some grey palettes for another depth.
"""

import struct
from typing import BinaryIO

import numpy as np

from glifo.arrays import Array, Pixels
from glifo.imaging.pixels import check_size

_HEADERS = struct.Struct("<2s8xIIiiHHI12xI4x4I")
_FILE_HEADER_BYTES = 14
_WINDOWS_HEADER_SIZES = (40, 52, 56, 108, 124)
_FIRST_SIZE_WITH_ALPHA = 56
_PLAIN, _BIT_FIELDS = 0, 3
_PLAIN_16_BIT_MASKS = [0x7C00, 0x03E0, 0x001F]
_KINDS = {(_PLAIN, 2), (_PLAIN, 4), (_PLAIN, 8), (_PLAIN, 16), (_BIT_FIELDS, 16), (_BIT_FIELDS, 32)}


def decode_bmp(file: BinaryIO, name: str) -> Pixels | None:
    """Row × column × RGB or RGBA, or None for any other kind of file."""
    file.seek(0)
    headers = _HEADERS.unpack(file.read(_HEADERS.size).ljust(_HEADERS.size, b"\0"))
    magic, offset, header_size, width, height, _, depth, compression, colours, *masks = headers
    if magic != b"BM" or header_size not in _WINDOWS_HEADER_SIZES or (compression, depth) not in _KINDS:
        return None
    check_size((width, abs(height)), name)
    stride = (width * depth + 31) // 32 * 4
    rows = _read(file, offset, abs(height), stride)[:: -1 if height > 0 else 1]
    if depth <= 8:
        palette = _read(file, _FILE_HEADER_BYTES + header_size, min(colours or 256, 1 << depth), 4)[:, 2::-1]
        shifts = np.arange(8 - depth, -1, -depth, dtype=np.uint8)
        indices = (rows[..., None] >> shifts & (1 << depth) - 1).reshape(len(rows), -1)[:, :width]
        return np.asarray(palette.take(indices, axis=0, mode="clip"))
    if compression == _PLAIN:
        masks = _PLAIN_16_BIT_MASKS
    elif header_size < _FIRST_SIZE_WITH_ALPHA or not masks[3]:
        masks = masks[:3]
    words = rows.view(f"<u{depth // 8}")[:, :width]
    return np.dstack([_field(words, mask) for mask in masks])


def _read(file: BinaryIO, offset: int, rows: int, stride: int) -> Array:
    file.seek(offset)
    content = file.read(rows * stride)
    if len(content) < rows * stride:
        raise EOFError("the file is truncated")
    return np.frombuffer(content, np.uint8).reshape(rows, stride)


def _field(words: Array, mask: int) -> Pixels:
    return np.rint((words & mask) * (255 / (mask or 1))).astype(np.uint8)
