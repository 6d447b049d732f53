"""Dot-matrix typefaces. Every printer has its own, so these mix the glyphs of the few that are at hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glifo.synthesis.assets import Family
from glifo.synthesis.faces import BitmapFace, GlyphImage, Pen
from glifo.synthesis.randomness import Random

PINS, WIDTH = 7, 5
ASCII = tuple(map(chr, range(0x21, 0x7F)))
# Many printers have no slash in the zero, and make it rounder or narrower than the letter.
PLAIN_ZEROS = (
    "..#.. .#.#. #...# #...# #...# .#.#. ..#..",
    ".###. .#.#. #...# #...# #...# .#.#. .###.",
    ".##. #..# #..# #..# #..# #..# .##.",
)


def printer_faces(families: Sequence[Family], count: int, rng: Random) -> list[BitmapFace]:
    faces = [family.styles[0] for family in families if round(family.styles[0].heights(Pen())[0]) == PINS]
    glyphs = [[face.glyphs(text, Pen())[0] for face in faces if face.has(text)] for text in ASCII]
    fitting = [[glyph for glyph in each if glyph.ink.shape[1] <= WIDTH] or each for each in glyphs]
    return [_mixed(fitting, rng) for _ in range(count)]


def _mixed(choices: Sequence[Sequence[GlyphImage]], rng: Random) -> BitmapFace:
    glyphs = dict(zip(ASCII, map(rng.choice, choices), strict=True))
    if rng.chance(0.55):
        dots = np.array([list(row) for row in rng.choice(PLAIN_ZEROS).split()]) == "#"
        glyphs["0"] = GlyphImage("0", dots * np.uint8(255), 0, PINS, 0)
    pitch = WIDTH + rng.randint(1, 2)
    centred = (replace(glyph, left=(pitch - glyph.ink.shape[1]) // 2, advance=pitch) for glyph in glyphs.values())
    return BitmapFace("printer", centred, PINS)
