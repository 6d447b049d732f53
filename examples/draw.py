"""Draw the examples again: python examples/draw.py

Needs DejaVu Sans Mono (Debian's fonts-dejavu-core), whose licence is the Bitstream Vera licence.
"""

import re
import string
import zlib
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

HERE = Path(__file__).parent
FONT = "DejaVuSansMono.ttf"
WIDTH, HEIGHT, BASELINE = 10, 20, 16
COLUMNS = 50
ALPHABET = (
    " " + string.ascii_uppercase + "ÑÁÉÍÓÚÜ" + string.ascii_lowercase + "ñáéíóúü" + string.digits + ".,;:¿?¡!()-\"'"
)

QUIJOTE = """\
En un lugar de la Mancha, de cuyo nombre no quiero
acordarme, no ha mucho tiempo que vivía un hidalgo
de los de lanza en astillero, adarga antigua,
rocín flaco y galgo corredor. Una olla de algo más
vaca que carnero, salpicón las más noches, duelos
y quebrantos los sábados, lantejas los viernes,
algún palomino de añadidura los domingos,
consumían las tres partes de su hacienda.
"""

CODE = """\
def checksum(line: str) -> int:
    total = 0x1F0
    for i, c in enumerate(line):
        if c in "O0Il1|":  # look-alikes
            total ^= ord(c) << (i % 8)

    return total & 0xFFFF
"""
PAPER, INK = "#1e2127", "#c8ccd4"
SYNTAX = {
    r"\b(def|for|in|if|return)\b": "#c678dd",
    r"\b(checksum|enumerate|ord|str|int)\b": "#61afef",
    r"\b(0x\w+|\d+)\b": "#d19a66",
    r'".*"': "#98c379",
    r"#.*": "#7f848e",
}

KEY = ("q0Ol1IxV8B5SzZ2m7Rk+Wc/aE", "T4hYb9O0dLl1nU6fGg3jXwI8p", "Hs5v/K2oC0eMiD7+rNyA1tQlu")

LISTINGS = (
    """\
10 REM DEAL A HAND
20 DIM C(52): S$="♠♥♦♣"
30 FOR I=1 TO 52: C(I)=I: NEXT I
40 PRINT "♠ BEATS ♥ AND ♦ BEATS ♣"
50 X=INT(RND(1)*52)+1: A=X*π/180
60 IF C(X)=0 THEN GOTO 50
70 PRINT "♥♦ RED, ♠♣ BLACK"; 2*π
""",
    """\
80 IF X<14 THEN PRINT "♠";: GOTO 120
90 IF X<27 THEN PRINT "♥";: GOTO 120
100 IF X<40 THEN PRINT "♦";: GOTO 120
110 PRINT "♣";
120 C(X)=0: R=SIN(A+π/2)
130 PRINT X-13*INT((X-1)/13)
""",
)


def tiled(lines: list[str], columns: int) -> Image.Image:
    """Black on white, each character drawn by itself into its own cell."""
    font = ImageFont.truetype(FONT, 16)
    page = Image.new("1", (columns * WIDTH, len(lines) * HEIGHT), 1)
    for row, line in enumerate(lines):
        for column, character in enumerate(line):
            cell = Image.new("1", (WIDTH, HEIGHT), 1)
            ImageDraw.Draw(cell).text((0, BASELINE), character, 0, font, anchor="ls")
            page.paste(cell, (column * WIDTH, row * HEIGHT))
    return page


def screenshot(lines: list[str]) -> Image.Image:
    """Code as an editor with a dark theme shows it."""
    font, line_height, margin = ImageFont.truetype(FONT, 16), 23, 16
    pitch = ImageFont.truetype(FONT, 1600).getlength("0") / 100
    size = round(pitch * max(map(len, lines))) + 2 * margin, line_height * len(lines) + 2 * margin
    draw = ImageDraw.Draw(picture := Image.new("RGB", size, PAPER))
    for row, line in enumerate(lines):
        colours = [INK] * len(line)
        for pattern, colour in SYNTAX.items():
            for match in re.finditer(pattern, line):
                colours[match.start() : match.end()] = [colour] * len(match[0])
        for column, (character, colour) in enumerate(zip(line, colours, strict=True)):
            draw.text((margin + column * pitch, margin + row * line_height), character, colour, font)
    return picture


def printout(lines: list[str]) -> Image.Image:
    """Inked on grey paper, and scanned a little askew."""
    ink = tiled(lines, 40).convert("L").resize((80 * WIDTH, 2 * HEIGHT * len(lines)), Image.Resampling.NEAREST)
    paper = ImageOps.expand(ink, 40, 255).rotate(0.6, Image.Resampling.BICUBIC, fillcolor=255)
    return paper.filter(ImageFilter.GaussianBlur(1.1)).point(lambda level: 40 + level * 3 // 4)


def write(name: str, text: str) -> None:
    (HERE / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    tiled([ALPHABET], len(ALPHABET)).save(HERE / "typeface.bmp")
    write(
        "typeface.txt", "\n".join([f"{len(ALPHABET)} {WIDTH} {HEIGHT}", *map(str, range(len(ALPHABET))), *ALPHABET, ""])
    )
    tiled(QUIJOTE.splitlines(), COLUMNS).save(HERE / "page.bmp")
    write("page.gt.txt", QUIJOTE)
    screenshot(CODE.splitlines()).save(HERE / "screenshot.png", optimize=True)
    write("screenshot.gt.txt", CODE)
    backup = [f"{line} {zlib.crc32(line.encode()):08x}" for line in KEY]
    printout(backup).save(HERE / "backup.png", optimize=True)
    write("backup.gt.txt", "\n".join(backup) + "\n")
    for number, listing in enumerate(LISTINGS, 1):
        printout(listing.splitlines()).save(HERE / f"listing-{number}.png", optimize=True)
        write(f"listing-{number}.gt.txt", listing)
