"""Pictures with their true text: found in a folder, or drawn from Python's own library with DejaVu and Liberation."""

import argparse
import inspect
import re
import textwrap
import unicodedata
from collections import Counter
from pathlib import Path
from pydoc_data.topics import topics

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from glifo.synthesis.handwriting.hands import Hand
from glifo.synthesis.randomness import Random

FIXED_PITCH = ("DejaVuSansMono.ttf", "LiberationMono-Regular.ttf")
PROPORTIONAL = ("LiberationSans-Regular.ttf", "LiberationSerif-Regular.ttf", "DejaVuSans.ttf")
THEMES = (("#1e1e1e", "#d4d4d4"), ("#ffffff", "#24292f"), ("#002b36", "#93a1a1"))
STRAIGHT = str.maketrans("‘’“”—–", "''\"\"--")


def find_pages(folder, pattern="*"):
    """Pictures that have NAME.gt.txt beside them, but for those in a folder named teach."""
    pictures = (path for path in sorted(Path(folder).rglob(pattern)) if path.suffix in (".png", ".jpg", ".tif", ".bmp"))
    return [path for path in pictures if truth_path(path).exists() and path.parent.name != "teach"]


def truth_path(picture):
    return picture.with_suffix(".gt.txt")


def words(text):
    """Without curly quotes, which is fair to every engine."""
    return Counter(unicodedata.normalize("NFC", text).translate(STRAIGHT).split())


def word_error(pictures, texts):
    """The share of words that are missed or made up, in any order: engines read a window's panes in different ones."""
    truths = [words(truth_path(picture).read_text("utf-8")) for picture in pictures]
    pairs = zip(truths, map(words, texts), strict=True)
    errors = sum(max(true.total(), read.total()) - (true & read).total() for true, read in pairs)
    return errors / sum(true.total() for true in truths)


def code(random, count):
    lines = [line[:80].rstrip() for line in inspect.getsource(argparse).splitlines() if line.isascii()]
    start = random.integers(len(lines) - count)
    return textwrap.dedent("\n".join(lines[start : start + count])).strip("\n")


def prose(random, count, width=80):
    lines = textwrap.wrap(" ".join(re.findall(r"(?<!\S)[A-Za-z][a-z]*[,.]?(?!\S)", topics["specialnames"])), width)
    start = random.integers(len(lines) - count)
    return "\n".join(lines[start : start + count])


def typeset(text, font, size, paper="white", ink="black", margin=1.0):
    font, lines, height = ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC), text.split("\n"), 1.35
    edge = round(margin * size)
    width = round(max(map(font.getlength, lines)))
    picture = Image.new("RGB", (width + 2 * edge, round(height * size) * len(lines) + 2 * edge), paper)
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((edge, edge + row * round(height * size)), line, ink, font)
    return picture


def screenshot(random, number):
    text, size = code(random, 36), int(random.choice([13, 14, 16, 18, 24, 28]))
    return typeset(text, FIXED_PITCH[number % 2], size, *THEMES[number % 3]), text


def scan(random, number):
    """Ten-point type at 300 dpi: askew, blurred, noisy, and cut to black and white."""
    text = code(random, 44)
    picture = typeset(text, FIXED_PITCH[number % 2], 42, margin=4).convert("L")
    picture = picture.rotate(random.uniform(-1.5, 1.5), Image.Resampling.BILINEAR, fillcolor=255)
    grey = cv2.GaussianBlur(np.asarray(picture), (0, 0), 1.2) + random.normal(0, 18, picture.size[::-1])
    return Image.fromarray(grey > random.uniform(120, 160)), text


def crop(random, number):
    text = random.choice(re.findall(r"\w{1,10}", code(random, 30)))
    return typeset(text, FIXED_PITCH[number % 2], int(random.integers(14, 28)), *THEMES[number % 3], margin=0.2), text


def window(random, number):
    """An editor of 1280 × 800 pixels: a menu, a list of files, code, and a status bar."""
    paper, ink = THEMES[number % 3]
    picture, names = Image.new("RGB", (1280, 800), paper), re.findall(r"[a-z_]{4,}", code(random, 60))[:24]
    panes = {
        (0, 0): ("File   Edit   Selection   View   Go   Run   Terminal   Help", PROPORTIONAL[0], 14),
        (0, 40): ("\n".join(f"{name}.py" for name in names), PROPORTIONAL[0], 14),
        (280, 40): (code(random, 32), FIXED_PITCH[number % 2], 15),
        (0, 760): (f"Line {number + 1}, column 17   Spaces: 4   UTF-8   Python", PROPORTIONAL[0], 13),
    }
    for corner, (text, font, size) in panes.items():
        picture.paste(typeset(text, font, size, paper, ink), corner)
    for ends in ((0, 40, 1280, 40), (270, 40, 270, 760), (0, 760, 1280, 760)):
        ImageDraw.Draw(picture).line(ends, "grey")
    return picture, "\n".join(text for text, _, _ in panes.values())


def document(random, number):
    """An A4 page at 150 dpi, in two columns."""
    picture, columns = Image.new("L", (1240, 1754), 255), [prose(random, 56, width=46) for _ in range(2)]
    for left, text in zip((70, 630), columns, strict=True):
        picture.paste(typeset(text, PROPORTIONAL[number % 3], 20).convert("L"), (left, 90))
    return picture, "\n".join(columns)


def poster(random, number):
    """Six such pages as one picture."""
    picture, pages = Image.new("L", (3 * 1240, 2 * 1754)), [document(random, number) for _ in range(6)]
    for place, (page, _) in enumerate(pages):
        picture.paste(page, (place % 3 * page.width, place // 3 * page.height))
    return picture, "\n".join(text for _, text in pages)


def numbers(random, number):
    """Five numbers that a simulated pen wrote."""
    hand, texts = Hand({}, Random(number)), [str(random.integers(10**5, 10**9)) for _ in range(5)]
    lines = [hand.write(text)[0] for text in texts]
    ink = np.vstack([np.pad(line, ((8, 8), (0, 800 - line.shape[1]))) for line in lines])
    return Image.fromarray(~ink), "\n".join(texts)


def draw_pages(draw, count, folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    for number in range(count):
        picture, text = draw(random, number)
        picture.save(folder / f"{number:03}.png")
        (folder / f"{number:03}.gt.txt").write_text(text, "utf-8")
    return find_pages(folder)
