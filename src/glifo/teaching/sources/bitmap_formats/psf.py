"""PC Screen Fonts, of the Linux console: a header, equal bitmaps, and perhaps the characters that each stands for."""

import struct

import numpy as np

from glifo.charsets import CP437
from glifo.synthesis.faces import GlyphImage
from glifo.teaching.sources.bitmap_formats.font import BitmapFont

_MAGIC_1, _HEADER_1, _HEADER_2 = b"\x36\x04", struct.Struct("2xBB"), struct.Struct("<8x6I")
_HAS_512, _HAS_TABLE_1, _HAS_TABLE_2 = 1, 6, 1


def read(content: bytes) -> BitmapFont:
    if content.startswith(_MAGIC_1):
        mode, height = _HEADER_1.unpack_from(content)
        start, count, size, width = _HEADER_1.size, 512 if mode & _HAS_512 else 256, height, 8
        table = content[start + count * size :] if mode & _HAS_TABLE_1 else b""
        entries = [entry.split("\ufffe") for entry in table.decode("utf-16-le", "ignore").split("\uffff")]
    else:
        start, flags, count, size, height, width = _HEADER_2.unpack_from(content)
        table = content[start + count * size :] if flags & _HAS_TABLE_2 else b""
        entries = [[part.decode(errors="ignore") for part in entry.split(b"\xfe")] for entry in table.split(b"\xff")]
    bitmaps = np.frombuffer(content, np.uint8, count * size, start).reshape(count, height, -1)
    inks = np.unpackbits(bitmaps, axis=2)[..., :width] * 255
    # An entry holds single characters, and then sequences that combine into one.
    texts = [[*singles, *sequences] for singles, *sequences in entries] if table else list(map(list, CP437))
    glyphs = [GlyphImage(text, ink, 0, height, width) for ink, own in zip(inks, texts, strict=False) for text in own]
    return BitmapFont(glyphs, height)
