"""Pictures that any model should read, evidence made to order, and the command as users run it."""

import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont

from glifo.cli import main
from glifo.document import UNKNOWN, Cell
from glifo.recognition.evidence import Evidence

TEXT = "def sum_up(rates):\n    spent = 25 * rates\n\n    return spent + 47"
GLIFO = [sys.executable, "-m", "glifo"]
ALPHABET = ("", " ", *map(chr, range(0x21, 0x7F)), "│", "ff", UNKNOWN)


def picture_of(text=TEXT, size=20):
    try:
        font = ImageFont.truetype("DejaVuSansMono.ttf", size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        pytest.skip("needs DejaVu Sans Mono")
    lines, pitch, height = text.split("\n"), round(font.getlength("M")), round(1.4 * size)
    image = Image.new("L", (pitch * max(map(len, lines)) + 2 * size, height * len(lines) + 2 * size), 255)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((size, size + row * height), line, 0, font)
    return image


def numbered(number):
    """A text of its own for each page of a batch."""
    digits = "".join("23456789"[int(digit)] for digit in f"{number:03o}")
    return f"the page has number {digits}\nand a few extra terms"


def evidence_of(text, unsure=None, grid=True):
    """A model that is sure of `text`, but for the places in `unsure`: {(row, column): {text: probability}}."""
    seen = {
        (row, column): {character: 1}
        for row, line in enumerate(text.split("\n"))
        for column, character in enumerate(line)
        if character != " "
    }
    places = sorted((seen | (unsure or {})).items())
    shares = np.full((len(places), len(ALPHABET)), 1e-9)
    for index, (_, texts) in enumerate(places):
        shares[index, list(map(ALPHABET.index, texts))] = list(texts.values())
    rows, columns = np.reshape([place for place, _ in places], (-1, 2)).astype(int).T
    boxes = np.column_stack([10 * columns, 20 * rows, 10 * columns + 9, 20 * rows + 18])
    scores = np.log(shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    windows = np.zeros((len(places), 1, 1), np.uint8).__getitem__
    return Evidence(
        ALPHABET, scores, np.ones(len(places)), boxes, rows, columns, windows, Cell(10, 20) if grid else None
    )


def glifo_read(*arguments, **options):
    """In this process, which is many times quicker than starting one."""
    return CliRunner().invoke(main, ["read", "--jobs", "1", *map(str, arguments)], catch_exceptions=False, **options)


def run_read(*arguments, **options):
    return subprocess.run([*GLIFO, "read", *map(str, arguments)], capture_output=True, timeout=120, **options)
