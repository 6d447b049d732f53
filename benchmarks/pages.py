"""Pictures with their true text: found in a folder, or drawn from Python's own library with DejaVu and Liberation."""

import argparse
import inspect
import re
import textwrap
import unicodedata
from pathlib import Path
from pydoc_data.topics import topics

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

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


def glyphs(text):
    """Without white space or curly quotes, which is fair to every engine."""
    return "".join(unicodedata.normalize("NFC", text).translate(STRAIGHT).split())


def true_glyphs(picture):
    return glyphs(truth_path(picture).read_text("utf-8"))


def glyph_error(pictures, texts):
    truths = [true_glyphs(picture) for picture in pictures]
    return sum(map(Levenshtein.distance, truths, map(glyphs, texts))) / sum(map(len, truths))


def code(random, count):
    lines = [line[:80].rstrip() for line in inspect.getsource(argparse).splitlines() if line.isascii()]
    start = random.integers(len(lines) - count)
    return textwrap.dedent("\n".join(lines[start : start + count])).strip("\n")


def prose(random, count):
    lines = textwrap.wrap(" ".join(re.findall(r"(?<!\S)[A-Za-z][a-z]*[,.]?(?!\S)", topics["specialnames"])), 80)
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


def proportional_page(random, number):
    text = prose(random, 24)
    return typeset(text, PROPORTIONAL[number % 3], int(random.integers(16, 26))), text


def draw_pages(draw, count, folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    for number in range(count):
        picture, text = draw(random, number)
        picture.save(folder / f"{number:03}.png")
        (folder / f"{number:03}.gt.txt").write_text(text, "utf-8")
    return find_pages(folder)
