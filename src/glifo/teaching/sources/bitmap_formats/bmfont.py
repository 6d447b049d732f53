"""AngelCode's BMFont, as games use it: pictures of glyphs, and a text, XML, JSON or binary file that locates them."""

import json
import re
import struct
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from glifo.arrays import Pixels
from glifo.files import decode_text
from glifo.imaging.pixels import check_size
from glifo.synthesis.faces import GlyphImage
from glifo.teaching.sources.bitmap_formats.font import BitmapFont

_CHAR = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
_COMMON = ("lineHeight", "base", "alphaChnl", "redChnl", "greenChnl", "blueChnl")
_CHANNELS = {"redChnl": 4, "greenChnl": 2, "blueChnl": 1, "alphaChnl": 8}  # each one's bit in a character's `chnl`
_HOLDS_GLYPH, _HOLDS_GLYPH_OVER_OUTLINE = 0, 2
_PICTURES = ("PNG", "BMP", "DDS", "TIFF", "JPEG", "GIF", "WEBP", "TGA")
_CODE_PAGES = {
    ("ANSI", "0"): "cp1252",
    ("EASTEUROPE", "238"): "cp1250",
    ("RUSSIAN", "204"): "cp1251",
    ("GREEK", "161"): "cp1253",
    ("TURKISH", "162"): "cp1254",
    ("HEBREW", "177"): "cp1255",
    ("BALTIC", "186"): "cp1257",
    ("OEM", "255"): "cp437",
}
_UNICODE_BITS = 0x42  # the format counts bits from the top, and some programs from the bottom

_Fields = dict[str, Any]


class _Description(NamedTuple):
    info: _Fields
    common: _Fields
    pages: list[str]
    chars: list[_Fields]


def read(content: bytes, path: Path) -> BitmapFont:
    info, common, pages, chars = _binary(content) if content.startswith(b"BMF") else _textual(content, path)
    codec = next((codec for names, codec in _CODE_PAGES.items() if str(info.get("charset")) in names), None)
    codec = None if int(info.get("unicode") or 0) else codec
    ink_of = cache(lambda page, channels: _ink(path.parent / pages[page], channels, common))
    glyphs = []
    for char in chars:
        code, x, y, width, height, left, down, advance, page, channels = (int(char.get(key, 0)) for key in _CHAR)
        if 0 <= code <= sys.maxunicode:  # -1 is the picture for a missing character
            text = bytes([code]).decode(codec, "ignore") if codec and code <= 0xFF else chr(code)
            ink = ink_of(page, channels)[y : y + height, x : x + width]
            glyphs.append(GlyphImage(text, ink, left, int(common["base"]) - down, advance))
    return BitmapFont(glyphs, int(common["lineHeight"]))


def _binary(content: bytes) -> _Description:
    blocks, place = [], len(b"BMF\x03")
    for _ in _Description._fields:  # each block has a type and a size, and they come in this order
        (size,) = struct.unpack_from("<xI", content, place)
        place += 5 + size
        blocks.append(content[place - size : place])
    info, common, pages, chars = blocks
    return _Description(
        {"unicode": info[2] & _UNICODE_BITS, "charset": info[3]},
        dict(zip(_COMMON, struct.unpack("<2H7x4B", common), strict=True)),
        pages.decode().split("\0"),
        [dict(zip(_CHAR, values, strict=True)) for values in struct.iter_unpack("<I4H3h2B", chars)],
    )


def _textual(content: bytes, path: Path) -> _Description:
    text = decode_text(content, path).lstrip()
    if text.startswith("{"):
        return _Description(*map(json.loads(text).get, _Description._fields))
    if text.startswith("<"):
        records = [(element.tag, element.attrib) for element in ElementTree.fromstring(text).iter()]
    else:
        records = [(tag, _fields(rest)) for tag, rest in re.findall(r"(?m)^[ \t]*(\w+)[ \t](.*)", text)]
    pages = sorted((int(fields["id"]), fields["file"]) for tag, fields in records if tag == "page")
    chars = [fields for tag, fields in records if tag == "char"]
    return _Description(dict(records)["info"], dict(records)["common"], [name for _, name in pages], chars)


def _fields(line: str) -> _Fields:
    return {key: value.strip('"') for key, value in re.findall(r'(\w+)=("[^"]*"|\S*)', line)}


def _ink(path: Path, channels: int, common: _Fields) -> Pixels:
    """What those channels of a picture agree on that hold glyphs and are not blank."""
    with Image.open(path, formats=_PICTURES) as image:
        check_size(image.size, str(path))
        planes = [image] * len(_CHANNELS) if image.mode == "L" else image.convert("RGBA").split()
        inks = []
        for plane, (name, bit) in zip(map(np.asarray, planes), _CHANNELS.items(), strict=True):
            holds = int(common.get(name, _HOLDS_GLYPH))
            if (
                (channels & bit or not channels)
                and holds in (_HOLDS_GLYPH, _HOLDS_GLYPH_OVER_OUTLINE)
                and np.ptp(plane)
            ):
                inks.append(plane if holds == _HOLDS_GLYPH else np.maximum(2.0 * plane - 255, 0))
    if not inks:
        raise ValueError(f"{path.name} is blank")
    ink = np.min(inks, axis=0).astype(np.float32)
    ink = np.abs(ink - np.median(ink))  # most of a picture is paper, light or dark
    return np.asarray(np.rint(ink * (255 / max(ink.max(), 1))), np.uint8)
