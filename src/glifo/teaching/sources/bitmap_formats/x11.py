"""BDF and PCF, which FreeType reads."""

import codecs
import ctypes
import io
import re
from contextlib import suppress

import freetype
import numpy as np

from glifo.arrays import Pixels
from glifo.synthesis.faces import SUBPIXELS, GlyphImage
from glifo.teaching.sources.bitmap_formats.font import BitmapFont

_DEPTHS = {
    freetype.FT_PIXEL_MODE_MONO: 1,
    freetype.FT_PIXEL_MODE_GRAY2: 2,
    freetype.FT_PIXEL_MODE_GRAY4: 4,
    freetype.FT_PIXEL_MODE_GRAY: 8,
}
# X11 numbers these sets' characters as EUC does, but without the high bit of either byte.
_EUC = {"jisx0208": "euc_jp", "gb2312": "gb2312", "ksc5601": "euc_kr"}
_EUC_BITS = 0x8080


def read(content: bytes) -> BitmapFont:
    face = freetype.Face(io.BytesIO(content.removeprefix(codecs.BOM_UTF8).lstrip()))
    face.select_size(0)
    face.set_charmap(face.charmaps[0])
    codec = None if face.charmap.encoding == freetype.FT_ENCODING_UNICODE else _codec(content)
    glyphs = []
    for code, index in face.get_chars():
        if index:
            face.load_glyph(index, freetype.FT_LOAD_DEFAULT)
            slot = face.glyph
            advance = slot.advance.x // SUBPIXELS
            glyphs.append(GlyphImage(_text(code, codec), _ink(slot.bitmap), slot.bitmap_left, slot.bitmap_top, advance))
    return BitmapFont(glyphs, face.size.height // SUBPIXELS)


def _codec(content: bytes) -> str | None:
    """Python's name for the font's charset; None takes it for Latin-1. In both formats a value follows its name."""
    found = (re.search(rb'CHARSET_%b[\0\s"]+([\w-]+)' % key, content) for key in (b"REGISTRY", b"ENCODING"))
    registry, encoding = (match[1].decode().lower() if match else "" for match in found)
    for name in (_EUC.get(registry, ""), f"{registry}-{encoding}", encoding, registry):
        with suppress(LookupError):
            return codecs.lookup(name).name
    return None


def _text(code: int, codec: str | None) -> str:
    if codec is None:
        return chr(code)
    code |= _EUC_BITS if codec in _EUC.values() else 0
    return code.to_bytes(1 + (code > 0xFF)).decode(codec, "ignore")


def _ink(bitmap: freetype.Bitmap) -> Pixels:
    height, depth = bitmap.rows, _DEPTHS[bitmap.pixel_mode]
    content = ctypes.string_at(bitmap._FT_Bitmap.buffer, height * bitmap.pitch)  # the wrapper copies byte by byte
    bits = np.unpackbits(np.frombuffer(content, np.uint8)).reshape(height, bitmap.pitch * 8 // depth, depth)
    levels = np.packbits(bits[:, : bitmap.width], axis=2)[..., 0] >> (8 - depth)
    return np.asarray(levels * (255 // (2**depth - 1)), np.uint8)
