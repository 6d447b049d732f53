"""Bitmap fonts: BDF, PCF, PSF and BMFont, gzipped or not."""

import gzip
import io
import re
import unicodedata
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from glifo.errors import InputError
from glifo.files import MEGABYTE, StrPath, read_bytes
from glifo.recognition.model import MAX_WINDOW_SIDE
from glifo.synthesis.faces import BitmapFace, Face, GlyphImage
from glifo.teaching.sources.bitmap_formats import bmfont, psf, x11
from glifo.teaching.sources.bitmap_formats.font import BitmapFont
from glifo.teaching.sources.typefaces import Typeface, digest, measure_line, typeface_of_cells

MAX_BITMAP_FONT_BYTES = 32 * MEGABYTE  # GNU Unifont, the largest in use, has 10 MB
FIXED_SHARE = 0.9  # of the plain characters with one advance: a fixed-pitch font may have a few wider ones
_GZIP = b"\x1f\x8b"
_SIGNATURES = {
    "bdf": rb"(\xef\xbb\xbf)?\s*STARTFONT",
    "pcf": rb"\x01fcp",
    "psf": rb"\x36\x04[\0-\x07]|\x72\xb5\x4a\x86",
    "bmfont": rb'BMF\x03|(\xef\xbb\xbf)?\s*(info\s+face=|(<\?xml[^>]*>\s*)?<font>|\{\s*"(info|common|pages|chars)")',
}


def bitmap_font_format(start: bytes) -> str | None:
    """Which format a file that starts with these bytes has, if any."""
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(start, len(start))
        except zlib.error:
            return None
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), None)


def open_bitmap_font(path: StrPath) -> Face:
    return read_bitmap_font(Path(path)).faces[0]


def read_bitmap_font(path: Path) -> Typeface:
    content = read_bytes(path, MAX_BITMAP_FONT_BYTES)
    try:
        stored, line_height = _load(content, path)
        glyphs = _usable(stored)
    except Exception as cause:
        reason = " ".join(str(cause).split())[:120]
        raise InputError(f"{path}: a damaged or incomplete bitmap font ({reason}); get another copy") from cause
    if not glyphs:
        raise InputError(f"{path}: has no glyphs that stand for known characters; use a font with a Unicode table")
    advances = [glyph.advance for glyph in glyphs if glyph.text.isascii()] or [glyph.advance for glyph in glyphs]
    pitch = int(np.median(advances))
    fitting = [glyph for glyph in glyphs if glyph.advance == pitch and 0 <= glyph.left <= pitch - glyph.ink.shape[1]]
    drop, cap_height = measure_line(glyphs)
    face = BitmapFace(str(path), [replace(glyph, top=glyph.top + drop) for glyph in glyphs], cap_height)
    if not fitting or advances.count(pitch) < FIXED_SHARE * len(advances):
        return Typeface(str(path), "font", digest(content), (face,))
    bottom = max(len(glyph.ink) - glyph.top for glyph in fitting)
    height = max(bottom + max(glyph.top for glyph in fitting), min(line_height, MAX_WINDOW_SIDE))
    cells = np.zeros((len(fitting), height, pitch), np.uint8)
    for cell, glyph in zip(cells, fitting, strict=True):
        cell[height - bottom - glyph.top :, glyph.left :][: len(glyph.ink), : glyph.ink.shape[1]] = glyph.ink
    return replace(typeface_of_cells(str(path), "font", cells, [glyph.text for glyph in fitting]), faces=(face,))


def _load(content: bytes, path: Path) -> BitmapFont:
    if content.startswith(_GZIP):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BITMAP_FONT_BYTES + 1)
        if len(content) > MAX_BITMAP_FONT_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BITMAP_FONT_BYTES // MEGABYTE} MB")
    match bitmap_font_format(content):
        case "psf":
            return psf.read(content)
        case "bmfont":
            return bmfont.read(content, path)
    return x11.read(content)


def _usable(glyphs: list[GlyphImage]) -> list[GlyphImage]:
    """Those with ink and a visible character. Some characters are one in NFC, such as the ohm sign and omega."""
    usable = {}
    for glyph in glyphs:
        if max(*glyph.ink.shape, abs(glyph.top), abs(glyph.left), abs(glyph.advance)) > MAX_WINDOW_SIDE // 2:
            raise ValueError(f"a glyph is larger than {MAX_WINDOW_SIDE // 2} pixels")
        if glyph.ink.any() and glyph.text.strip() and glyph.text.isprintable():
            text = unicodedata.normalize("NFC", glyph.text)
            usable[text, glyph.ink.tobytes()] = replace(glyph, text=text)
    return list(usable.values())
