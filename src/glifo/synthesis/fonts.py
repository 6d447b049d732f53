"""Fonts: faces at one size, drawn as some screen or printer draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from glifo.synthesis.faces import Face, GlyphImage, Hinting, OutlineFace, Pen
from glifo.synthesis.randomness import Random

HINTINGS = {Hinting.SLIGHT: 0.36, Hinting.NONE: 0.34, Hinting.OWN: 0.22, Hinting.FULL: 0.06, Hinting.BILEVEL: 0.06}
SMALLEST_BILEVEL = 7.5  # pixels of cap height; smaller outlines fall apart without grey
LARGEST_EM = 5  # in cap heights: a face of nothing but low marks must not be drawn huge


@dataclass(frozen=True)
class Spacing:
    """Lengths are in cap heights."""

    space: float = 0.38
    """In proportional type."""
    tracking: float = 0
    whole_pixels: bool = False
    """Whether advances are rounded, as terminals round them."""
    jump: float = 0
    """The standard deviation of a typewriter's glyphs about their places."""
    capital_drop: float = 0
    """A typewriter's shift key seldom lifts the carriage quite far enough."""


class Font(dict[str | int, Sequence[GlyphImage]]):
    """The pictures of each character and substitute, drawn when first needed. Lengths are in pixels."""

    def __init__(self, face: Face, pen: Pen, spacing: Spacing) -> None:
        self.face, self.pen, self.spacing = face, pen, spacing
        self.cap_height = face.heights(pen)[0]
        self.pitch = self.fitted(face.pitch(pen) / pen.across) if face.fixed_pitch else None
        self.space = self.pitch or self.fitted(spacing.space * self.cap_height)

    def __missing__(self, key: str | int) -> Sequence[GlyphImage]:
        self[key] = self.face.glyphs(key, self.pen) if isinstance(key, str) else [self.face.substitute(key, self.pen)]
        return self[key]

    def fitted(self, advance: float) -> float:
        advance += self.spacing.tracking * self.cap_height
        return max(round(advance), 1) if self.spacing.whole_pixels else advance

    def in_face(self, face: Face) -> "Font":
        return Font(face, self.pen, self.spacing)

    def enlarged(self, factor: float) -> "Font":
        return Font(self.face, replace(self.pen, em=round(self.pen.em * factor)), self.spacing)


def screen_font(face: Face, cap_height: float, rng: Random) -> Font:
    if not isinstance(face, OutlineFace):
        return bitmap_font(face, rng)
    hinting, em = rng.weighted(HINTINGS), _em(face, cap_height)
    if hinting is Hinting.NONE:
        return unhinted_font(face, cap_height, 3, rng)
    spacing = _spacing(face, rng)
    if hinting is Hinting.BILEVEL:
        pen = Pen(round(_em(face, max(cap_height, SMALLEST_BILEVEL))), hinting)
        return Font(face, pen, replace(spacing, whole_pixels=True))
    stretch = rng.uniform(0.93, 1.05) if face.fixed_pitch and rng.chance(0.2) else 1
    spacing = replace(spacing, whole_pixels=hinting is Hinting.FULL or rng.chance(0.45))
    return Font(face, Pen(round(em), hinting, 3, stretch, _slant(rng)), spacing)


def unhinted_font(face: Face, cap_height: float, across: int, rng: Random) -> Font:
    if not isinstance(face, OutlineFace):
        return bitmap_font(face, rng)
    return Font(face, _varied_pen(_em(face, cap_height), across, rng), _spacing(face, rng))


def print_font(face: Face, cap_height: float, rng: Random) -> Font:
    spacing = _spacing(face, rng)
    if face.fixed_pitch and rng.chance(0.3):
        spacing = replace(spacing, tracking=rng.uniform(-0.05, 0.25))
    if face.fixed_pitch and rng.chance(0.3):
        spacing = replace(spacing, jump=rng.uniform(0.01, 0.045), capital_drop=rng.gauss(0.02, 0.05))
    pen = _varied_pen(_em(face, cap_height), 1, rng)
    if rng.chance(0.15):  # hairlines, which a scanner's threshold breaks
        pen = replace(pen, weight=-rng.uniform(0.1, 0.5) * _stem(face))
    return Font(face, pen, spacing)


def dot_font(face: Face, rows: float, rng: Random) -> Font:
    """Outlines fitted to a few rows of pins, which can strike between columns."""
    if not isinstance(face, OutlineFace):
        return bitmap_font(face, rng)
    pen = Pen(_em(face, rows), Hinting.SLIGHT, 3, rng.uniform(0.9, 1))
    return Font(face, pen, Spacing(0.45, rng.uniform(0, 0.2), whole_pixels=True))


def bitmap_font(face: Face, rng: Random) -> Font:
    """Hardware often puts a column or two between the cells of a font."""
    columns = rng.weighted({0: 0.75, 1: 0.2, 2: 0.05})
    return Font(face, Pen(), Spacing(rng.uniform(0.35, 0.5), columns / face.heights(Pen())[0], whole_pixels=True))


def display_font(face: Face, rng: Random) -> Font:
    if not isinstance(face, OutlineFace):
        return bitmap_font(face, rng)
    return Font(face, Pen(_em(face, rng.uniform(18, 40))), Spacing(0.8, rng.uniform(0, 0.04)))


def _spacing(face: Face, rng: Random) -> Spacing:
    is_tracked = not face.fixed_pitch and rng.chance(0.06)
    return Spacing(
        rng.uniform(0.33 if is_tracked else 0.24, 0.44), rng.uniform(0, 0.15) if is_tracked else rng.gauss(0, 0.008)
    )


def _em(face: Face, cap_height: float) -> float:
    return cap_height * min(Pen().em / face.heights(Pen())[0], LARGEST_EM)


def _stem(face: Face) -> float:
    """About how thick its strokes are, in ems."""
    rows = face.glyphs("H" if face.has("H") else min(face.texts), Pen())[0].ink.sum(axis=1) / 255
    return float(np.median(rows)) / 2 / Pen().em


def _varied_pen(em: float, across: int, rng: Random) -> Pen:
    """Half of the time, a face that is a little wider or narrower, lighter or bolder than the real one."""
    if rng.chance(0.5):
        return Pen(em, across=across, slant=_slant(rng))
    return Pen(em, Hinting.NONE, across, rng.uniform(0.91, 1.07), _slant(rng), rng.uniform(-0.015, 0.025))


def _slant(rng: Random) -> float:
    """Renderers lean a face that has no italic."""
    return rng.uniform(0.15, 0.25) if rng.chance(0.025) else 0
