"""Handwritten numbers on paper of all kinds, drawn for the tests."""

import cv2
import numpy as np

from glifo.synthesis.handwriting.strokes import DIGITS, write

SIGNS = {
    ".": "48 49 58",
    ",": "58 59",
    "-": "15 85",
    "×": "11 88; 81 18",
    "+": "05 95; 51 58",
    "#": "30 29; 70 69; 03 93; 06 96",
}


class Paper:
    """Ink from 0 to 1 on a sheet that holds `lines` lines of `columns` digits, each `size` pixels high."""

    def __init__(self, columns=10, lines=1, size=48, seed=0):
        self.size, self.rng = size, np.random.default_rng(seed)
        self.ink = np.zeros((round((2 * lines + 1) * size), round((1.25 * columns + 2) * size)), np.float32)
        self.middles = []

    def write(self, text, pen=0.07, slant=0.1, pitch=1.0, start=1.6, strength=0.8, scripts=None):
        scripts = SIGNS | {"1": "50 55 49"} | (scripts or {})
        for row, line in enumerate(text.split("\n")):
            for column, character in enumerate(line):
                if character != " ":
                    script = scripts.get(character) or DIGITS[character][0]
                    middle = np.array([start + column * pitch, 2 * row + 1.5])
                    strokes = write(script, self.rng, unsteadiness=0.2)
                    if character == ",":
                        strokes = [np.array([[0.55, 0.88], [0.52, 1.1], [0.35, 1.28]])]
                    for stroke in strokes:
                        self.draw((stroke - 0.5) @ [[0.62, 0], [-slant, 1]] + middle, pen, strength)
                    self.middles.append(middle * self.size)
        return self

    def draw(self, points, pen=0.04, strength=0.8, closed=False):
        layer = np.zeros(self.ink.shape, np.uint8)
        path = np.rint(16 * self.size * np.array(points)).astype(np.int32)
        cv2.polylines(layer, [path], closed, 255, max(round(pen * self.size) - 1, 1), cv2.LINE_AA, shift=4)
        np.maximum(self.ink, layer * (strength / 255), out=self.ink)
        return self

    def rule(self, *heights, strength=0.8):
        for height in heights:
            self.draw([(0, height), (99, height)], strength=strength)
        return self

    def grid(self, step=0.7, strength=0.3):
        for place in np.arange(0.2, 20, step):
            self.rule(place, strength=strength).draw([(place, 0), (place, 99)], strength=strength)
        return self

    def boxes(self, count, pitch=1.25, side=1.25, strength=0.8):
        for box in range(count):
            left = 1.6 + box * pitch - side / 2
            self.draw(
                [(left, 0.8), (left + side, 0.8), (left + side, 2.2), (left, 2.2)], strength=strength, closed=True
            )
        return self

    def comb(self, count, pitch=1.25):
        teeth = 1.6 + (np.arange(count + 1) - 0.5) * pitch
        for tooth in teeth:
            self.draw([(tooth, 1.7), (tooth, 2.1)])
        return self.draw([(teeth[0], 2.1), (teeth[-1], 2.1)])

    def pattern(self):
        for phase in np.arange(0, 6, 0.16):
            xs = np.linspace(0, 16, 200)
            self.draw(np.column_stack([xs, phase - 1 + 0.3 * np.sin(3 * xs + phase)]), pen=0.02, strength=0.25)
        return self

    def photo(self, paper=(235, 232, 225), ink=(20, 20, 50), shadow=0.0, turn=0, desk=0):
        """RGB. `desk` is the width in pixels of a dark, grainy surround."""
        picture = np.add(paper, self.ink[..., None] * np.subtract(ink, paper)).astype(np.float32)
        picture *= 1 - shadow / (1 + np.exp(np.linspace(25, -25, picture.shape[1])))[:, None]
        margin = desk or (self.size * 2 if turn else 0)
        shape = (picture.shape[1] + 2 * margin, picture.shape[0] + 2 * margin)
        matrix = cv2.getRotationMatrix2D((picture.shape[1] / 2, picture.shape[0] / 2), turn, 1)
        matrix[:, 2] += margin
        grain = cv2.GaussianBlur(self.rng.normal(0, 120, shape[::-1]), (0, 0), 2)[..., None]
        surround = np.float32(np.add((110, 70, 40), grain) if desk else np.add(paper, 0 * grain))
        picture = cv2.warpAffine(picture, matrix, shape, surround, borderMode=cv2.BORDER_TRANSPARENT)
        picture = cv2.GaussianBlur(picture, (0, 0), 0.6) + self.rng.normal(0, 3, picture.shape)
        return picture.clip(0, 255).astype(np.uint8)
