"""Typefaces as sources of glyph pictures: outlines, which are drawn at any size, and bitmaps, which have one."""

import ctypes
import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import freetype
import numpy as np
import uharfbuzz
from fontTools.ttLib import TTFont

from glifo.arrays import Pixels
from glifo.errors import InputError

FLAT_CAPITALS = "HTE70"  # any of these shows how tall a face is
TALLER = "h7"
TALL_PERCENTILE = 75  # of its glyphs' heights, where a face has none of them
SAMPLE_OF_TEXTS = 200  # enough glyphs to judge a face's height and pitch by
FIXED_PITCH_SHARE = 0.9  # fixed-pitch fonts often have a few glyphs of another width
LARGEST_GLYPH = 8  # in ems: anything larger is a fault in the font
SUBPIXELS = 64  # FreeType's lengths are 26.6 fixed point
FIXED_ONE = 1 << 16  # and its ratios 16.16
INSTANCE = 1 << 16
SYMBOL_CODES = range(0xF020, 0xF100)  # where a symbol font keeps the glyphs that its keys type
NO_INK = np.zeros((0, 0), np.uint8)


@dataclass(frozen=True)
class GlyphImage:
    """A picture of `text`, 0 on paper. Its first column is `left` of the pen and `top` rows lie above the baseline."""

    text: str
    ink: Pixels
    left: int
    top: int
    advance: float


class Hinting(Enum):
    """How outlines are fitted to pixels, as FreeType's load flags."""

    NONE = freetype.FT_LOAD_NO_HINTING
    SLIGHT = freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_FORCE_AUTOHINT  # browsers and desktops on Linux
    OWN = freetype.FT_LOAD_TARGET_NORMAL  # the font's instructions, as in xterm and on Windows
    FULL = freetype.FT_LOAD_TARGET_NORMAL | freetype.FT_LOAD_FORCE_AUTOHINT
    BILEVEL = freetype.FT_LOAD_TARGET_MONO


@dataclass(frozen=True)
class Pen:
    """How outlines are drawn. Bitmaps ignore it."""

    em: float = 48
    hinting: Hinting = Hinting.NONE
    across: int = 1
    """Columns drawn for each pixel, so that glyphs can be placed between pixels."""
    stretch: float = 1
    """Widens the ink about its cell's centre, and leaves the advance."""
    slant: float = 0
    """Leans an upright face."""
    weight: float = 0
    """Added to the thickness of strokes, in ems."""


class Shaped(NamedTuple):
    substitute: int | None
    """The number of the glyph that is drawn in place of the character's own. A ligature makes the rest SWALLOWED."""
    kerning: float
    """Added to its advance, in ems."""


SWALLOWED = -1
PLAIN = Shaped(None, 0)


class Face(ABC):
    """One style of one typeface."""

    name: str

    @property
    @abstractmethod
    def texts(self) -> frozenset[str]:
        """All that the face really draws: no blanks and no missing-glyph boxes."""

    @abstractmethod
    def has(self, text: str) -> bool:
        """Whether `text` is among `texts`, without listing them."""

    @abstractmethod
    def glyphs(self, text: str, pen: Pen) -> Sequence[GlyphImage]:
        """Every picture of a text that the face has."""

    def shape(self, text: str) -> list[Shaped]:
        """What the face's ligatures and kerning make of each character."""
        return [PLAIN] * len(text)

    def substitute(self, index: int, pen: Pen) -> GlyphImage:
        """The glyph that `shape` named in place of a character's own."""
        return GlyphImage("", NO_INK, 0, 0, 0)

    def heights(self, pen: Pen) -> tuple[float, float]:
        """How far capitals rise, and ascenders or digits if they rise further, in the pen's pixels."""
        heights = [_height(self.glyphs(text, pen)[0]) for text in self._measures]
        return heights[0], max(heights)

    def pitch(self, pen: Pen) -> float:
        """The usual advance, in the pen's columns."""
        return self.glyphs(self._measures[0], pen)[0].advance

    def twins(self, alphabet: Iterable[str]) -> dict[str, str]:
        """Each text that is drawn exactly like an earlier one of the alphabet, with that one."""
        first: dict[tuple[object, ...], str] = {}
        twins = {}
        for text in filter(self.has, alphabet):
            owners = [
                first.setdefault((glyph.ink.shape, glyph.ink.tobytes(), glyph.left, glyph.top), text)
                for glyph in self.glyphs(text, Pen())
            ]
            if text not in owners:
                twins[text] = owners[0]
        return twins

    @cached_property
    def is_display(self) -> bool:
        """Whether its point takes no room and lies between two cells, as on a seven-segment display."""
        return self.has(".") and not self.glyphs(".", Pen())[0].advance

    @cached_property
    def fixed_pitch(self) -> bool:
        if self.is_display:
            return False
        advances = np.array([glyph.advance for glyph in self._sample])
        return bool(np.mean(np.isclose(advances, np.median(advances), rtol=0.01)) >= FIXED_PITCH_SHARE)

    @cached_property
    def _sample(self) -> list[GlyphImage]:
        texts = list(filter(self.has, map(chr, range(128)))) or sorted(self.texts)[:SAMPLE_OF_TEXTS]
        return [self.glyphs(text, Pen())[0] for text in texts]

    @cached_property
    def _measures(self) -> tuple[str, ...]:
        capital = next(filter(self.has, FLAT_CAPITALS), None)
        if capital is None:
            capital = sorted(self._sample, key=lambda glyph: glyph.top)[len(self._sample) * TALL_PERCENTILE // 100].text
        return capital, *filter(self.has, TALLER)


class BitmapFace(Face):
    """Glyphs of one size, from a sheet or a bitmap font. `cap_height` overrides the height measured from them."""

    def __init__(self, name: str, glyphs: Iterable[GlyphImage], cap_height: float | None = None) -> None:
        self.name = name
        self._cap_height = cap_height
        self._glyphs: dict[str, list[GlyphImage]] = {}
        for glyph in glyphs:
            if glyph.text.strip() and glyph.ink.any():
                self._glyphs.setdefault(glyph.text, []).append(_trimmed(glyph))
        if not self._glyphs:
            raise InputError(f"{name}: every glyph is blank; choose another font or sheet")

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(self._glyphs)

    def has(self, text: str) -> bool:
        return text in self._glyphs

    def glyphs(self, text: str, pen: Pen) -> Sequence[GlyphImage]:
        return self._glyphs[text]

    def heights(self, pen: Pen) -> tuple[float, float]:
        return (self._cap_height, self._cap_height) if self._cap_height else super().heights(pen)

    def scaled(self, cap_height: float) -> "BitmapFace":
        scale = cap_height / self.heights(Pen())[0]
        return BitmapFace(
            self.name, (_scaled(glyph, scale) for each in self._glyphs.values() for glyph in each), cap_height
        )

    def only(self, names: Mapping[str, str]) -> "BitmapFace":
        """With just these texts, each under its new name."""
        glyphs = (replace(glyph, text=name) for text, name in names.items() for glyph in self._glyphs[text])
        return BitmapFace(self.name, glyphs, self.heights(Pen())[0])


class OutlineFace(Face):
    """A font of a TTF, OTF, TTC, WOFF or WOFF2 file, `without` some characters. One thread at a time may use it.

    `index` is its place in a collection, plus INSTANCE times the number of a variable font's named style, from 1.
    """

    def __init__(self, name: str, content: bytes, index: int = 0, without: str = "") -> None:
        self.name = name
        try:
            content = _unwrapped(content)
            self._font = freetype.Face(io.BytesIO(content), index)
            self._indices = _character_map(self._font)
        except Exception as cause:  # fontTools raises whatever a damaged table happens to cause
            raise InputError(f"{name}: not a font, or a damaged one; get another copy") from cause
        self._shaper = uharfbuzz.Font(uharfbuzz.Face(content, index % INSTANCE))
        if index >= INSTANCE:
            self._shaper.set_var_coords_design(list(self._font.get_var_design_coords()))
        self._slot = self._font.glyph._FT_GlyphSlot.contents  # the wrapper would copy pixels one by one
        self._pen: Pen | None = None
        self._nominal = cache(self._index_and_advance)
        self._known = dict.fromkeys(without, False)
        self._missing = self._outline(0)
        if not self._font.is_scalable or not any(self.has(chr(code)) for code in self._indices):
            raise InputError(f"{name}: has no outlines of characters, only colour or bitmaps; choose another font")

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(filter(self.has, map(chr, self._indices)))

    def has(self, text: str) -> bool:
        if text not in self._known:
            index = self._indices.get(ord(text), 0) if len(text) == 1 and not text.isspace() else 0
            self._known[text] = bool(index) and self._outline(index) not in (None, self._missing)
        return self._known[text]

    def glyphs(self, text: str, pen: Pen) -> Sequence[GlyphImage]:
        return [self._draw(text, self._indices.get(ord(text), 0), pen)]

    def shape(self, text: str) -> list[Shaped]:
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._shaper, buffer)
        shaped, em = [Shaped(SWALLOWED, 0)] * len(text), self._font.units_per_EM
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            index, advance = self._nominal(text[glyph.cluster])
            is_own = glyph.codepoint in (index, 0)  # the shaper does not know every kind of character map
            shaped[glyph.cluster] = Shaped(
                None if is_own else glyph.codepoint, (glyph.codepoint == index) * (place.x_advance - advance) / em
            )
        return shaped

    def substitute(self, index: int, pen: Pen) -> GlyphImage:
        return super().substitute(index, pen) if index == SWALLOWED else self._draw("", index, pen)

    def _index_and_advance(self, character: str) -> tuple[int, int]:
        index = self._indices.get(ord(character), 0)
        return index, self._shaper.get_glyph_h_advance(index)

    def _outline(self, index: int) -> tuple[int, ...] | None:
        """Enough of a glyph's outline to recognise a copy of it; None if it is blank or broken."""
        try:
            self._font.load_glyph(index, freetype.FT_LOAD_NO_SCALE | freetype.FT_LOAD_IGNORE_TRANSFORM)
        except freetype.FT_Exception:
            return None
        box, points = self._slot.metrics, self._slot.outline.n_points
        if not points or not 0 < min(box.width, box.height) <= max(box.width, box.height) < self._largest:
            return None
        return points, box.width, box.height, box.horiBearingX, box.horiBearingY

    @property
    def _largest(self) -> int:
        return LARGEST_GLYPH * int(self._font.units_per_EM)

    def _draw(self, text: str, index: int, pen: Pen) -> GlyphImage:
        try:
            self._take(pen)
            self._font.load_glyph(index, pen.hinting.value | freetype.FT_LOAD_NO_BITMAP)
            if pen.weight:
                down = pen.weight * pen.em * SUBPIXELS
                outline = ctypes.byref(self._slot.outline)
                freetype.FT_Outline_EmboldenXY(
                    outline, freetype.FT_Pos(round(down * pen.across)), freetype.FT_Pos(round(down))
                )
            is_bilevel = pen.hinting is Hinting.BILEVEL
            self._font.glyph.render(freetype.FT_RENDER_MODE_MONO if is_bilevel else freetype.FT_RENDER_MODE_NORMAL)
        except freetype.FT_Exception as cause:
            if pen.hinting is not Hinting.NONE:  # faulty instructions are common, and renderers do without them
                return self._draw(text, index, replace(pen, hinting=Hinting.NONE))
            raise InputError(f"{self.name}: the glyph of {text!r} is damaged; get another copy of the font") from cause
        bitmap = self._slot.bitmap
        rows = np.frombuffer(ctypes.string_at(bitmap.buffer, bitmap.rows * bitmap.pitch), np.uint8)
        rows = rows.reshape(bitmap.rows, bitmap.pitch)
        ink = (np.unpackbits(rows, axis=1) * 255 if is_bilevel else rows)[:, : bitmap.width]
        advance = self._slot.linearHoriAdvance / FIXED_ONE * pen.across
        left = self._slot.bitmap_left - round(advance * (pen.stretch - 1) / 2)
        return GlyphImage(text, ink, left, self._slot.bitmap_top, advance)

    def _take(self, pen: Pen) -> None:
        if pen is not self._pen:
            self._font.set_char_size(0, round(pen.em * SUBPIXELS))
            lean = 0 if self._font.style_flags & freetype.FT_STYLE_FLAG_ITALIC else pen.slant
            wide, slant = (round(ratio * pen.across * FIXED_ONE) for ratio in (pen.stretch, lean))
            to_centre = -round(lean * pen.across * pen.em * SUBPIXELS / 3)  # turn about the middle of a capital
            self._font.set_transform(freetype.Matrix(wide, slant, 0, FIXED_ONE), freetype.Vector(to_centre, 0))
            self._pen = pen


def _character_map(font: freetype.Face) -> dict[int, int]:
    """The glyph of each code. FreeType chooses no map by itself where none is Unicode's."""
    if not font._FT_Face.contents.charmap and font.charmaps:
        font.set_charmap(max(font.charmaps, key=lambda each: each.encoding == freetype.FT_ENCODING_MS_SYMBOL))
    indices = {code: index for code, index in font.get_chars() if index and code <= sys.maxunicode}
    if indices and font.charmap.encoding == freetype.FT_ENCODING_MS_SYMBOL:
        return {code & 0xFF if code in SYMBOL_CODES else code: index for code, index in indices.items()}
    return indices


def _unwrapped(content: bytes) -> bytes:
    """A web font as the plain font inside it."""
    if not content.startswith((b"wOFF", b"wOF2")):
        return content
    font = TTFont(io.BytesIO(content), recalcBBoxes=False, recalcTimestamp=False)
    font.flavor = None
    font.save(plain := io.BytesIO())
    return plain.getvalue()


def _trimmed(glyph: GlyphImage) -> GlyphImage:
    ink = np.ascontiguousarray(glyph.ink)
    left, top, width, height = cv2.boundingRect(ink)
    return replace(glyph, ink=ink[top : top + height, left : left + width], left=glyph.left + left, top=glyph.top - top)


def _scaled(glyph: GlyphImage, scale: float) -> GlyphImage:
    height, width = glyph.ink.shape
    left, right, top, bottom = (
        round(scale * x) for x in (glyph.left, glyph.left + width, glyph.top, glyph.top - height)
    )
    ink = cv2.resize(glyph.ink, (max(right - left, 1), max(top - bottom, 1)), interpolation=cv2.INTER_AREA)
    return GlyphImage(glyph.text, np.maximum(ink, 1), left, top, scale * glyph.advance)  # never so faint as to be blank


def _height(glyph: GlyphImage) -> float:
    """How far the ink rises, to a fraction of a pixel."""
    if not glyph.ink.any():
        return max(glyph.top, 1)
    rows = glyph.ink.max(axis=1)
    return max(glyph.top - 1 + float(rows[0]) / float(rows.max()), 1)
