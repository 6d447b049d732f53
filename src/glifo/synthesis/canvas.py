"""A surface to write on, which remembers where every glyph went."""

from collections.abc import Sequence

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.synthesis.faces import PLAIN, SWALLOWED
from glifo.synthesis.fonts import Font
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import LABEL, Labels, legible

Rectangle = tuple[float, float, float, float]
"""Left, top, right, bottom."""

FULL = 255
"""Tones run from 0, the background, to this, the strongest ink."""

WORD_GAP = 0.15  # cap heights between two runs of text, from which they are two words
KERNED = 0.6  # cap heights by which two runs of one word may overlap


class Canvas:
    """Three planes, kept apart so that the ink can be worn by itself before they are blended."""

    def __init__(self, width: int, height: int, across: int, rng: Random) -> None:
        self.width, self.height, self.across, self._rng = width, height, across, rng
        self.coverage = np.zeros((height, width * across), np.uint8)
        """How much of each place the glyphs cover, with `across` columns for each pixel."""
        self.foreground = np.full((height, width), FULL, np.uint8)
        self.background = np.zeros((height, width), np.uint8)
        self._labels: list[tuple[str, Rectangle, Rectangle, bool, bool, bool]] = []

    def write(
        self, text: str, font: Font, x: float, baseline: int, spread: float = 1, shift: tuple[int, float] | None = None
    ) -> list[float]:
        """Returns where each character starts, and the last one ends. `spread` widens spaces.

        A character that the font lacks becomes a space. `shift` lowers the text by some rows within its line, whose
        cap height it gives too.
        """
        across, pitch, rng = self.across, font.pitch, self._rng
        drop, cap_height = shift or (0, font.cap_height)
        jump, edges = font.spacing.jump * cap_height, [x]
        gap = x - self._labels[-1][1][2] if self._labels else np.inf
        spaced = not -KERNED * cap_height < gap < WORD_GAP * cap_height
        text = "".join(character if font.face.has(character) else " " for character in text)
        shaped = font.face.shape(text)
        if pitch and any(each.substitute == SWALLOWED for each in shaped):  # an fi in one cell would break the pitch
            shaped = [PLAIN] * len(text)
        for character, (substitute, kerning) in zip(text, shaped, strict=True):
            if character == " " or x > self.width:
                x += font.space * spread
                spaced = True
            else:
                glyph = font[character][0] if len(font[character]) == 1 else rng.choice(font[character])
                own = glyph.advance / across
                advance = pitch * max(round(own / pitch), 1) if pitch else own and font.fitted(own)
                column, row = round((x + (advance - own) / 2) * across), baseline + drop
                if jump:
                    column += round(rng.error(jump) * across)
                    row += round(rng.error(jump) + character.isupper() * font.spacing.capital_drop * cap_height)
                drawn = glyph if substitute is None else font[substitute][0]
                _blend(self.coverage, drawn.ink, column + drawn.left, row - drawn.top)
                left, top, (rows, columns) = column + glyph.left, row - glyph.top, glyph.ink.shape
                box = left / across, top, (left + columns) / across, top + rows
                start, end = (x, x + advance) if advance else box[::2]  # a display's point takes no room
                self._labels.append(
                    (character, (start, baseline - cap_height, end, baseline), box, spaced, bool(pitch), False)
                )
                kerning *= 0 if pitch else font.pen.em
                x += advance + (round(kerning) if font.spacing.whole_pixels else kerning)
                spaced = False
            edges.append(x)
        return edges

    def tint(self, area: Rectangle, tone: float) -> None:
        """Set the tone of the glyphs here."""
        self.foreground[_slices(area)] = tone

    def fill(self, area: Rectangle, tone: float) -> None:
        self.background[_slices(area)] = tone

    def stroke(self, points: Sequence[tuple[float, float]], tone: float, thickness: int = 1) -> None:
        cv2.polylines(self.background, [np.rint(points).astype(np.int32)], False, tone, thickness, cv2.LINE_AA)

    def frame(self, area: Rectangle, tone: float, thickness: int = 1) -> None:
        left, top, right, bottom = area
        for x in (left, right - thickness):
            self.fill((x, top, x + thickness, bottom), tone)
        for y in (top, bottom - thickness):
            self.fill((left, y, right, y + thickness), tone)

    def paste(self, picture: Pixels, area: Rectangle) -> None:
        """Fit a picture of tones into the background."""
        left, top, right, bottom = map(round, area)
        size = max(right - left, 1), max(bottom - top, 1)
        _blend(self.background, cv2.resize(picture, size, interpolation=cv2.INTER_AREA), left, top)

    def decoy(self, cell: Rectangle) -> None:
        """Mark a place that a reader might take for text."""
        self._labels.append(("", cell, cell, True, False, False))

    def labels(self, light: bool) -> Labels:
        """`light` says whether the strongest ink will be lighter than the background."""
        labels = legible(np.array(self._labels, LABEL), self.width, self.height)
        centres = (labels["box"][:, :2] + labels["box"][:, 2:]) / 2
        xs, ys = centres.clip(0, (self.width - 1, self.height - 1)).astype(int).T
        labels["light"] = (self.foreground[ys, xs] >= self.background[ys, xs]) == light
        return labels


def _slices(area: Rectangle) -> tuple[slice, slice]:
    left, top, right, bottom = (max(int(side + 0.5), 0) for side in area)
    return slice(top, bottom), slice(left, right)


def _blend(plane: Pixels, ink: Pixels, left: int, top: int) -> None:
    """Keep the stronger of the two, where they overlap."""
    if left < 0 or top < 0:
        ink, left, top = ink[max(-top, 0) :, max(-left, 0) :], max(left, 0), max(top, 0)
    place = plane[top : top + ink.shape[0], left : left + ink.shape[1]]
    np.maximum(place, ink[: place.shape[0], : place.shape[1]], out=place)
