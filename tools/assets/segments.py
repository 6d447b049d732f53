"""Seven-segment typefaces, each with its own proportions."""

import cv2
import numpy as np

from glifo.synthesis.faces import BitmapFace, GlyphImage
from glifo.synthesis.randomness import Random

# Segments are lettered clockwise from the top, with g in the middle.
LIT = {
    "0": ("abcdef",), "1": ("bc",), "2": ("abdeg",), "3": ("abcdg",), "4": ("bcfg",), "5": ("acdfg",),
    "6": ("acdefg", "acdefg", "acdefg", "cdefg"), "7": ("abc", "abcf"), "8": ("abcdefg",),
    "9": ("abcdfg", "abcdfg", "abcfg"), "-": ("g",), "A": ("abcefg",), "C": ("adef",), "d": ("bcdeg",),
    "E": ("adefg",), "F": ("aefg",), "H": ("bcefg",), "L": ("def",), "n": ("ceg",), "o": ("cdeg",), "P": ("abefg",),
    "r": ("eg",), "t": ("defg",), "U": ("bcdef",),
}  # fmt: skip
ENDS = {
    "a": (0, 1),
    "b": (1, 1 + 1j),
    "c": (1 + 1j, 1 + 2j),
    "d": (2j, 1 + 2j),
    "e": (1j, 2j),
    "f": (0, 1j),
    "g": (1j, 1 + 1j),
}
HEIGHT, MARGIN = 120, 60  # of the drawing, which is then shrunk


def segment_face(rng: Random) -> BitmapFace:
    thickness, slant = HEIGHT * rng.uniform(0.05, 0.17), rng.choice([0, rng.uniform(0.03, 0.2)])
    width, gap = HEIGHT * rng.uniform(0.27, 0.55), rng.uniform(0, 0.3) * thickness
    pitch = width + thickness + HEIGHT * rng.uniform(0.1, 0.35)
    ghost, dot = rng.choice([0, 0, rng.uniform(10, 45)]), max(thickness * rng.uniform(0.5, 0.7), 5)

    def glyph(text: str, shapes: list[tuple[np.ndarray, float]], advance: float) -> GlyphImage:
        ink = np.zeros((HEIGHT + 2 * MARGIN,) * 2, np.uint8)
        for outline, level in shapes:
            xs = outline.real + slant * (HEIGHT / 2 - outline.imag) + advance / 2 + MARGIN
            cv2.fillPoly(ink, [np.rint([xs, outline.imag + MARGIN]).T.astype(np.int32)], level)
        return GlyphImage(text, ink, -MARGIN, HEIGHT + MARGIN, advance)

    def segment(name: str) -> np.ndarray:
        start, end = (
            complex(width * (z.real - 0.5), (thickness + (HEIGHT - thickness) * z.imag) / 2) for z in ENDS[name]
        )
        along = (end - start) / abs(end - start)
        start, end, half = start + gap * along, end - gap * along, along * thickness / 2
        return np.array(
            [start, start + half * (1 + 1j), end - half * (1 - 1j), end, end - half * (1 + 1j), start + half * (1 - 1j)]
        )

    def disc(y: float) -> tuple[np.ndarray, float]:
        return 1j * y + dot * np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners), 255

    corners, glyphs = rng.choice([4, 12]), []
    for text, styles in LIT.items():
        lit = rng.choice(styles)
        glyphs.append(glyph(text, [(segment(name), 255 if name in lit else ghost) for name in ENDS], pitch))
    glyphs.append(glyph(".", [disc(HEIGHT - dot * rng.uniform(-0.5, 1))], rng.choice([0, 0, 2.5 * dot])))
    glyphs.append(glyph(":", [disc(0.3 * HEIGHT), disc(0.7 * HEIGHT)], dot * rng.uniform(2.5, 5)))
    face = BitmapFace("segments", glyphs, HEIGHT).scaled(rng.randint(18, 42))
    face.fixed_pitch = False  # its points and colons break the pitch
    return face
