"""Write glyphs and lines of them, in many hands and with many pens, at the size at which photos are read."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from glifo.arrays import Floats, Ints, Pixels
from glifo.layout.handwriting.writing import SIZE
from glifo.teaching.builtin.digits.scripts import DIGITS, OTHER_MARKS, scribble, write
from glifo.teaching.warping import warp

SIDE = 72  # of the square on which a digit is written
MNIST_SIZE, MNIST_SIDE = 20, 28
FINE = 16  # OpenCV draws at this many positions a pixel
EDGE = 100  # fainter ink than this falls outside a photo's mask
SCRIPTED = 0.4  # the share of digits that follow a script, and not an MNIST writer
LONG_TAIL = 0.15  # the share of 7s and 9s whose stem runs far below the line, as is usual in China

_TYPEFACE = ImageFont.load_default(1.2 * SIZE)


@dataclass(frozen=True)
class Hand:
    pen: float
    """The width of strokes in pixels. MNIST's own strokes are only ever made thinner."""
    slant: float
    width: float

    @classmethod
    def random(cls, rng: Generator) -> "Hand":
        pen = rng.choice([2, 3, 3, 4, 4, 5, 6, 9])
        return cls(float(pen), rng.normal(0.1, 0.2), float(np.exp(rng.normal(0, 0.17))))


@dataclass(frozen=True, eq=False)
class Writer:
    windows: Pixels
    """MNIST's training images."""
    labels: Ints
    rng: Generator

    def digit(self, hand: Hand, scripted: float = SCRIPTED) -> tuple[Pixels, str]:
        if self.rng.random() >= scripted:
            chosen = self.rng.integers(len(self.labels))
            return self.traced(self.windows[chosen], hand), str(self.labels[chosen])
        text = str(self.rng.choice(list("011234456778991")))
        strokes = write(DIGITS[text][self.rng.integers(len(DIGITS[text]))], self.rng)
        if text in "79" and self.rng.random() < LONG_TAIL:
            head = self.rng.uniform(0.2, 0.35)
            strokes = [
                np.column_stack([(head + 0.35) * x, np.interp(y, [0, 0.5, 1], [0, head, 1])])
                for x, y in map(np.transpose, strokes)
            ]
        return self._drawn(strokes, hand, self.rng.uniform(0.5, 0.9)), text

    def zero(self, hand: Hand) -> tuple[Pixels, str]:
        """Round amounts end in several, which are often small and joined."""
        while (written := self.digit(hand))[1] != "0":
            pass
        return written

    def other_mark(self, hand: Hand) -> Pixels:
        chosen = self.rng.integers(round(1.3 * len(OTHER_MARKS)))
        strokes = write(OTHER_MARKS[chosen], self.rng) if chosen < len(OTHER_MARKS) else scribble(self.rng)
        return self._drawn(strokes, hand, self.rng.uniform(0.7, 1.3))

    def printed(self, text: str) -> Pixels:
        """As on a form's labels, in the one typeface that Pillow carries."""
        picture, weight = Image.new("L", (SIDE, SIDE)), self.rng.choice([0, 0, 1, 2])
        ImageDraw.Draw(picture).text((SIDE / 2, SIDE / 2), text, 255, _TYPEFACE, "mm", stroke_width=int(weight))
        return np.asarray(warp(np.asarray(picture)[None], self.rng, 0.5)[0])

    def traced(self, window: Pixels, hand: Hand) -> Pixels:
        """An MNIST digit, enlarged, and pared down to the hand's pen along the middle of its strokes."""
        scale = SIZE / MNIST_SIZE
        shape = scale * np.array([[hand.width, -hand.slant / 2], [0, 1]])
        place = np.column_stack([shape, SIDE / 2 - shape.sum(axis=1) * MNIST_SIDE / 2])
        ink = cv2.warpAffine(warp(window[None], self.rng, 0.7)[0], place, (SIDE, SIDE), flags=cv2.INTER_CUBIC)
        if hand.pen < 5:
            depth = cv2.GaussianBlur(cv2.distanceTransform((ink > EDGE).astype(np.uint8), cv2.DIST_L2, 3), (0, 0), 0.8)
            ridge = cv2.dilate(depth, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
            ink = (ink * np.clip(depth - ridge + hand.pen / 3 + 0.6, 0, 1)).astype(np.uint8)
        return ink

    def photographed(self, ink: Pixels) -> Pixels:
        """With uneven pressure, blur, and now and then a break or a scrap of a ruled line or of the paper's pattern."""
        rng, (height, width) = self.rng, ink.shape
        ink = ink.copy()
        for _ in range(rng.poisson(0.2 * width / SIDE)):
            middle = np.array([rng.uniform(0.2, 0.8) * width, rng.uniform(0.25, 0.75) * height])
            reach = rng.normal(0, [7, 3])
            scrap = cv2.line(np.zeros_like(ink), np.int32(middle - reach), np.int32(middle + reach), 255, 2)  # type: ignore[call-overload]
            if (scrap & ink).any():
                ink = cv2.subtract(ink, scrap) if rng.random() < 0.4 else np.maximum(ink, scrap // 8 * 5)
        blurred = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), rng.uniform(0.4, 1.3))
        pressure = cv2.resize(rng.uniform(rng.uniform(0.55, 1), 1, (height // 10, width // 10)), (width, height))
        levels = 255 * blurred * pressure / max(float(blurred.max()), 1)
        return np.where(levels > rng.uniform(0.6, 1) * EDGE, levels, 0).astype(np.uint8)

    def line(self, count: int) -> tuple[Pixels, str]:
        """Glyph × row × column: each digit of a crowded line on a layer of its own."""
        rng, hand = self.rng, Hand.random(self.rng)
        layers, text = np.zeros((count, SIDE + SIZE // 2, SIDE * (count + 1)), np.uint8), ""
        spacing, scripted, ends = rng.uniform(-1, 4.5), rng.choice([0.1, 0.8]), np.full(layers.shape[1], -np.inf)
        left, zeros, zero_scale = 0, rng.choice([0, 0, 0, 0, 3]), rng.uniform(0.55, 1.4)
        for layer in layers:
            ink, digit = self.digit(hand, scripted) if len(text) < count - zeros else self.zero(hand)
            if digit == "0" and zero_scale < 1:
                ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), 0, zero_scale), (SIDE, SIDE))
            top = int(np.clip(rng.normal(SIZE / 4, 2.5), 0, SIZE // 2))
            inked = ink > EDGE
            starts = np.where(inked.any(axis=1), inked.argmax(axis=1), np.inf)
            touching = (ends[top : top + SIDE] - starts).max() + spacing + rng.normal(0, 1.5)
            left = int(np.clip(touching, left + SIZE // 4, left + SIDE))
            layer[top : top + SIDE, left : left + SIDE] = ink
            rights = np.where(inked.any(axis=1), left + SIDE - inked[:, ::-1].argmax(axis=1), -np.inf)
            ends[top : top + SIDE] = np.maximum(ends[top : top + SIDE], rights)
            if text and rng.random() < (0.5 if text[-1] + digit == "00" else 0.06):
                self._join(layers[len(text) - 1], layer, hand)
            text += digit
        return layers[:, :, : left + SIDE], text

    def _join(self, before: Pixels, layer: Pixels, hand: Hand) -> None:
        """The pen is dragged from the top or the foot of one digit to the top of the next."""
        (ys, xs), (next_ys, next_xs) = np.nonzero(before > EDGE), np.nonzero(layer > EDGE)
        if len(xs) and len(next_xs):
            start, end = (xs + self.rng.choice([-2, -2, 1]) * ys).argmax(), (next_xs + 2 * next_ys).argmin()
            points = np.array([[xs[start], ys[start]], [next_xs[end], next_ys[end]]])
            for ink, point in zip((before, layer), points, strict=True):
                cv2.line(ink, point, points.sum(axis=0) // 2, 220, max(min(int(hand.pen), 4) - 1, 1))

    def _drawn(self, strokes: list[Floats], hand: Hand, width: float) -> Pixels:
        turn = self.rng.normal(0, 0.08)
        shape = 0.9 * SIZE * np.array([[width * hand.width, turn], [-hand.slant, 1]])
        paths = [np.rint(FINE * ((stroke - 0.5) @ shape + SIDE / 2)).astype(np.int32) for stroke in strokes]
        ink = np.zeros((SIDE, SIDE), np.uint8)
        cv2.polylines(ink, paths, False, 255, min(int(hand.pen), 6) - 1, cv2.LINE_AA, shift=FINE.bit_length() - 1)
        return np.asarray(warp(ink[None], self.rng, 0.35)[0])
