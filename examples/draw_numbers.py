"""Draw numbers.jpg again: python examples/draw_numbers.py

An unsteady pen follows a path for each digit, on ruled paper that lies askew under uneven light.
"""

from pathlib import Path

import cv2
import numpy as np

from glifo.synthesis.handwriting.strokes import write

HERE = Path(__file__).parent
LINES = ("28014", "3.1416", "-17,50", "605 79 832")
SIZE, LINE_HEIGHT, WIDTH = 54, 96, 640
FINE = 16
PATHS = {
    "0": "60 21 05 29 78 93 60 42",
    "1": "04 32 70, 69",
    "2": "12 40 81 64 19, 58 98",
    "3": "11 50 72 34, 75 87 49 08",
    "4": "50 06, 96; 73 69",
    "5": "30 14, 54 86 58 08; 30 90",
    "6": "70 23 17 49 87 65 16",
    "7": "10 90, 54 39; 25 85",
    "8": "71 40 12 55 78 39 17 54 81",
    "9": "81 40 12 34 81, 86 59 18",
    ".": "48 59 48",
    ",": "59 29",
    "-": "15 84",
}


def main() -> None:
    rng = np.random.default_rng(0)
    ink = np.zeros((LINE_HEIGHT * len(LINES) + SIZE, WIDTH), np.uint8)
    rules = np.zeros_like(ink)
    for row, line in enumerate(LINES, 1):
        rules[row * LINE_HEIGHT - 2 : row * LINE_HEIGHT] = 255
        left = 70.0
        for character in line:
            width = SIZE * (0.2 if character in ".," else 0.6)
            for stroke in write(PATHS[character], rng, unsteadiness=0.25) if character in PATHS else ():
                if character == ",":
                    stroke = stroke + np.linspace([0, -0.1], [0, 0.25], len(stroke))
                points = (stroke - [0, 1]) @ [[width, 0], [-0.15 * SIZE, SIZE]] + [left, row * LINE_HEIGHT]
                cv2.polylines(ink, [np.rint(FINE * points).astype(np.int32)], False, 255, 3, cv2.LINE_AA, shift=4)
            left += width + rng.uniform(8, 16)
    paper = np.array([222, 238, 245]) * (1 - rules[..., None] / 255 * [0.08, 0.22, 0.32])
    photo = paper * (1 - ink[..., None] / 255 * [0.45, 0.8, 0.87])
    turn = cv2.getRotationMatrix2D((WIDTH / 2, len(ink) / 2), 2.5, 1)
    photo = cv2.warpAffine(photo, turn, ink.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    photo *= cv2.resize(np.array([[1, 0.95, 0.8], [0.95, 0.8, 0.6]]), ink.shape[::-1], interpolation=cv2.INTER_CUBIC)[
        ..., None
    ]
    photo = cv2.GaussianBlur(photo, (0, 0), 0.8) + rng.normal(0, 2, (*ink.shape, 1))
    cv2.imwrite(str(HERE / "numbers.jpg"), photo.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])
    (HERE / "numbers.gt.txt").write_text("\n".join(LINES) + "\n")


if __name__ == "__main__":
    main()
