"""Writers: each has a pen and habits, and writes real people's digits or follows scripts.

Every probability and range here was set by eye, beside real forms and cheques.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.synthesis.handwriting import strokes
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import LABEL, Labels

SIZE, SQUARE_SIDE = 30, 64  # pixels: the height of a digit, and the side of the square in whose middle it is written
HAND_BASELINE = (SQUARE_SIDE + SIZE) // 2
MNIST_SIZE = 20
DECOY = "\0"
"""In a text, it stands for a tick, a cross or a scribble."""

STROKE_LEVEL = 100  # grey levels above this count as ink
LEAST_ADVANCE = 0.3 * SIZE  # between the centres of two glyphs
SUBPIXEL_BITS = 4
RIDGE_WINDOW = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
STROKES = strokes.DIGITS | strokes.SYMBOLS | strokes.PUNCTUATION
# The width and height of a mark, and how far its middle lies below that of the digits, in heights of a digit.
MARK_SIZES = {
    ".": (0.14, 0.14, 0.4),
    ",": (0.17, 0.42, 0.53),
    "-": (0.5, 0.2, 0.05),
    "=": (0.6, 0.8, 0),
    "/": (0.55, 1.35, 0),
    ":": (0.1, 0.5, 0.1),
}


class Hand:
    """`digits` holds pictures of real ones, framed as in MNIST. Without them, every glyph follows a script."""

    def __init__(self, digits: Mapping[str, Pixels], rng: Random, has_mouse: bool = False) -> None:
        self._digits, self._rng, self._arrays, self._has_mouse = digits, rng, rng.arrays(), has_mouse
        self._keeps_strokes = rng.chance(0.4) and not has_mouse  # real digits as they are, blots and all
        self._scripted = 0.03 if self._keeps_strokes else rng.choice([0.3, 0.6, 0.9])
        self._pen = rng.choice(
            [2, 2, 3, 4] if self._keeps_strokes else [1, 2, 2, 2, 3] if has_mouse else [1, 1, 1, 2, 2, 3]
        )
        self._slant = rng.gauss(0.1, 0.2) * (0.4 if self._keeps_strokes else 1)
        self._width = rng.log_uniform(0.85, 1.2) if self._keeps_strokes else rng.log_uniform(0.65, 1.7)
        self._gap = SIZE * rng.uniform(*rng.weighted({(-0.13, 0.06): 0.4, (0.06, 0.3): 0.4, (0.3, 0.9): 0.2}))
        self._unevenness = rng.uniform(0.04, 0.13)
        self._zero_size = 1 if rng.chance(0.55) else rng.uniform(0.55, 0.9)
        self._joining = 0 if self._keeps_strokes or self._gap > 0.3 * SIZE else rng.choice([0, 0.3, 0.8])

    def write(self, text: str, pitch: float = 0) -> tuple[Pixels, Labels]:
        """A line one square high, which starts half a square from the left. With a pitch, each glyph has a box."""
        rng, line = self._rng, np.zeros((SQUARE_SIDE, round(max(pitch, SQUARE_SIDE) * (len(text) + 2))), np.uint8)
        ends, drift, centres = np.full(SQUARE_SIDE, SQUARE_SIDE / 2), 0.0, [0.0]
        boxes: list[tuple[int, int, int, int]] = []
        for place, (before, character) in enumerate(zip(" " + text, text, strict=False)):
            if character == " ":
                ends[:] = ends.max() + SIZE * rng.uniform(0.55, 1.1) + max(self._gap, 0)
                continue
            drift = 0.7 * drift + rng.gauss(0, self._unevenness / 2)
            ink = self._glyph(character, drift)
            solid = ink > min(STROKE_LEVEL, ink.max() - 1)
            x, y, width, height = cv2.boundingRect(solid.view(np.uint8))
            moments = cv2.moments(ink)
            middle, inked = moments["m10"] / moments["m00"] + 0.5, solid.any(axis=1)
            if pitch:
                left = SQUARE_SIDE / 2 + (place + 0.5) * pitch + rng.gauss(0, max(pitch - width, 8) / 7) - x - width / 2
            else:
                # Digits close up until their outlines meet, but a mark keeps clear of the ink above it too.
                left = (ends - solid.argmax(axis=1))[inked].max() + self._gap + rng.gauss(0, 0.05 * SIZE)
                if character in MARK_SIZES or before in MARK_SIZES:
                    left = max(left + 2, ends.max() - x + rng.uniform(-2, 7))
                left = max(left, ends.max() - x - width / 3)
            left = round(max(left, centres[-1] + LEAST_ADVANCE - middle, 0))
            if (before + character).isdigit() and rng.chance(
                self._joining * (1 if character == "0" == before else 0.15)
            ):
                self._join(line, boxes[-1], ink, left)
            square = line[:, left : left + SQUARE_SIDE]
            np.maximum(square, ink, out=square)
            ends[inked] = np.maximum(ends, left + SQUARE_SIDE - solid[:, ::-1].argmax(axis=1))[inked]
            centres.append(left + middle)
            boxes.append((left + x, y, left + x + width, y + height))
        return line[:, : int(ends.max()) + 2], _labels(text, np.array(centres[1:]), np.array(boxes), pitch)

    def _glyph(self, text: str, drift: float) -> Pixels:
        rng = self._rng
        size, drop = np.exp(np.clip(rng.gauss(0, self._unevenness), -0.35, 0.25)), drift
        if text == "0":
            size, drop = size * self._zero_size, drop + (1 - self._zero_size) * rng.uniform(-0.2, 0.4)
        turn = rng.gauss(0, 0.06)
        shape = SIZE * size * np.array([[self._width * rng.uniform(0.9, 1.1), -self._slant - turn], [turn, 1]])
        if text in self._digits and not rng.chance(self._scripted):
            return self._traced(self._digits[text][rng.randrange(len(self._digits[text]))], shape, drop)
        if text == DECOY:
            script, width = rng.choice(strokes.DECOYS) if rng.chance(0.8) else strokes.scribble(self._arrays), 1.0
        else:
            script, width = rng.choice(STROKES[text]), rng.uniform(0.5, 1.1 if text == "0" else 0.9)
        outline, height = strokes.write(script, self._arrays), 0.93
        if text in MARK_SIZES:
            width, height, below = MARK_SIZES[text]
            drop = drop / 2 + below - (rng.uniform(0, 0.3) if text in ".=" and rng.chance(0.2) else 0)
        elif text in "479" and rng.chance(0.12):  # a small head on a long stem
            head, height, drop = rng.uniform(0.25, 0.4), 1.25, drop + 0.15
            outline = [
                np.column_stack([x, np.interp(y, [0, 0.5, 1], [0, head, 1])]) for x, y in map(np.transpose, outline)
            ]
        paths = [
            ((stroke - 0.5) * (width, height)) @ shape.T + (SQUARE_SIDE / 2, SQUARE_SIDE / 2 + drop * SIZE)
            for stroke in outline
        ]
        if self._has_mouse:
            paths = [np.vstack([path[:-1:3], path[-1:]]) for path in paths]
            paths = [path + self._arrays.normal(0, 0.4, path.shape) for path in paths]
        ink = np.zeros((SQUARE_SIDE, SQUARE_SIDE), np.uint8)
        _draw(ink, paths, max(self._pen, rng.choice([1, 2, 2, 3])) if text in ".:" else self._pen)
        return ink

    def _traced(self, picture: Pixels, shape: Floats, drop: float) -> Pixels:
        """A real digit, pared down to the pen along the middle of its strokes."""
        shape = shape / MNIST_SIZE
        shift = (SQUARE_SIDE / 2, SQUARE_SIDE / 2 + drop * SIZE) - shape.sum(axis=1) * len(picture) / 2
        ink = cv2.warpAffine(picture, np.column_stack([shape, shift]), (SQUARE_SIDE, SQUARE_SIDE))
        if self._keeps_strokes:
            return ink
        depth = cv2.blur(cv2.distanceTransform((ink > STROKE_LEVEL).view(np.uint8), cv2.DIST_L2, 3), (3, 3))
        return cv2.multiply(
            ink, np.clip(depth - cv2.dilate(depth, RIDGE_WINDOW) + 0.6 + 0.4 * self._pen, 0, 1), dtype=cv2.CV_8U
        )

    def _join(self, line: Pixels, box: tuple[int, int, int, int], ink: Pixels, left: int) -> None:
        """The pen is dragged from the top or the foot of the digit in `box` to the top of the next."""
        (ys, xs), (next_ys, next_xs) = (
            np.nonzero(line[:, box[0] : box[2]] > STROKE_LEVEL),
            np.nonzero(ink > STROKE_LEVEL),
        )
        if len(xs) and len(next_xs):
            start, end = (xs + self._rng.choice([-2, -2, 1]) * ys).argmax(), (next_xs + 3 * next_ys).argmin()
            path = np.array([(box[0] + xs[start], ys[start]), (left + next_xs[end], next_ys[end])])
            _draw(line, [path], max(self._pen - 1, 1))


def _draw(ink: Pixels, paths: list[Floats], pen: int) -> None:
    fixed = [np.rint(path.clip(1) * 2**SUBPIXEL_BITS).astype(np.int32) for path in paths]
    cv2.polylines(ink, fixed, False, 255, pen, cv2.LINE_AA, SUBPIXEL_BITS)


def _labels(text: str, centres: Floats, boxes: Floats, pitch: float) -> Labels:
    """A glyph's cell is centred on its ink, and stops half way to the nearer of its neighbours."""
    labels, steps = np.zeros(len(centres), LABEL), np.diff(centres, prepend=-np.inf, append=np.inf)
    reach = np.minimum(np.minimum(steps[1:], steps[:-1]), pitch or boxes[:, 2] - boxes[:, 0] + 0.4 * SIZE) / 2
    labels["text"], labels["box"] = list(text.replace(" ", "")), boxes
    labels["cell"] = (0, HAND_BASELINE - SIZE, 0, HAND_BASELINE)
    labels["cell"][:, 0], labels["cell"][:, 2] = centres - reach, centres + reach
    labels["spaced"] = [before == " " for before, each in zip(" " + text, text, strict=False) if each != " "]
    return labels
