"""Draw the studio's example pictures: python examples/draw_studio.py

It needs Debian's fonts-dejavu-core, fonts-liberation and fonts-dseg, or those fonts installed some other way.
"""

import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(__file__).parents[1] / "src/glifo/studio/static/examples"

SESSION = '''\
$ cat checksum.py
def luhn(digits: str) -> bool:
    """Whether a card number's last digit is right."""
    total = 0
    for place, digit in enumerate(reversed(digits)):
        value = int(digit) * (1 + place % 2)
        total += value - 9 * (value > 9)
    return total % 10 == 0

$ printf glifo | sha1sum
8e41e95c607a4805c3b9e7ea05ff485a19af0ec1  -
$ printf glifo | base64
Z2xpZm8='''
COLOURS = {
    r"^\$": "#8fd18a",
    r'".*"': "#e5c07b",
    r"\b(def|for|in|return)\b": "#c792ea",
    r"(?<!\")\b\d+\b": "#f78c6c",
}

QUIXOTE = """\
              CAPÍTULO PRIMERO

En un lugar de la Mancha, de cuyo nombre no
quiero acordarme, no ha mucho tiempo que vivía
un hidalgo de los de lanza en astillero, adarga
antigua, rocín flaco y galgo corredor. Una olla
de algo más vaca que carnero, salpicón las más
noches, duelos y quebrantos los sábados,
lantejas los viernes, algún palomino de
añadidura los domingos, consumían las tres
partes de su hacienda.

     El resto della concluían sayo de velarte,
calzas de velludo para las fiestas, con sus
pantuflos de lo mesmo, y los días de entresemana
se honraba con su vellorí de lo más fino."""

DISPLAY = """\
PUMP 2 RUNNING
FLOW 148 LITRES
TANK LEVEL 76
INLET VALVE OPEN
MOTOR TEMP 39
NEXT TEST 4 MAY"""


def cells(text, pitch, line_height, margin):
    """Each character with the place of its baseline's start, and its offset in the text."""
    offset = 0
    for row, line in enumerate(text.split("\n")):
        for column, character in enumerate(line):
            yield character, (margin + column * pitch, margin + (row + 0.75) * line_height), offset + column
        offset += len(line) + 1


def terminal():
    picture, font = Image.new("RGB", (720, 400), "#1b1e26"), ImageFont.truetype("DejaVuSansMono.ttf", 20)
    colours = {
        offset: colour
        for pattern, colour in COLOURS.items()
        for match in re.finditer(pattern, SESSION, re.MULTILINE)
        for offset in range(*match.span())
    }
    for character, place, offset in cells(SESSION, 12, 27, 24):
        ImageDraw.Draw(picture).text(place, character, colours.get(offset, "#d7dae0"), font, "ls")
    return picture


def typescript():
    random, font = np.random.default_rng(0), ImageFont.truetype("LiberationMono-Regular.ttf", 30)
    ink = Image.new("L", (1000, 760))
    for character, place, _ in cells(QUIXOTE, 18, 40, 64):
        blow = int(random.uniform(140, 255))
        ImageDraw.Draw(ink).text(tuple(place + random.normal(0, 0.6, 2)), character, blow, font, "ls")
    ribbon = cv2.GaussianBlur(random.normal(1, 1.7, (760, 1000)), (0, 0), 1.3)
    levels = (cv2.GaussianBlur(np.asarray(ink) / 255, (0, 0), 0.9) * ribbon * 1.6).clip(0, 1)[..., None]
    return Image.fromarray(((1 - levels) * (243, 235, 216) + levels * (45, 38, 48)).astype(np.uint8))


def display():
    picture, font = Image.new("RGB", (540, 340), "#0d1512"), ImageFont.truetype("DSEG14Classic-Bold.ttf", 34)
    for character, place, _ in cells(DISPLAY, 30, 48, 28):
        ImageDraw.Draw(picture).text(place, character, "#5ff0b0", font, "ls")
    return picture


if __name__ == "__main__":
    terminal().save(FOLDER / "terminal.png", optimize=True)
    typescript().save(FOLDER / "typescript.jpg", quality=70)
    display().save(FOLDER / "display.png", optimize=True)
