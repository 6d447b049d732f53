"""Sheets, fonts and pages to teach from, and the commands as users run them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageFont

import glifo
from glifo.cli import main
from glifo.teaching.progress import Note

EXAMPLES = Path(__file__).parents[1] / "examples"
QUIJOTE = (EXAMPLES / "page.gt.txt").read_text("utf-8").rstrip()
_TEXTS = (EXAMPLES / "typeface.txt").read_text("utf-8").split("\n")[:-1]
_PIXELS = np.asarray(Image.open(EXAMPLES / "typeface.bmp").convert("L"))
CELLS = dict(zip(_TEXTS[1 + len(_TEXTS) // 2 :], np.hsplit(_PIXELS, len(_TEXTS) // 2), strict=True))
"""The example typeface: each character's cell, black on white."""


def tiled(text, cells=CELLS):
    lines = text.split("\n")
    columns = max(map(len, lines))
    return np.block([[cells[character] for character in line.ljust(columns)] for line in lines])


def write_sheet(folder, shown, strings=None, name="sheet"):
    """A sheet with a class for each of the `shown` characters."""
    Image.fromarray(tiled(shown)).save(folder / f"{name}.png")
    lines = [f"{len(shown)} 10 20", *map(str, range(len(shown))), *(strings or shown)]
    (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return folder / name


def copy_example(folder):
    for name in ("typeface.bmp", "typeface.txt"):
        shutil.copy(EXAMPLES / name, folder)
    return folder / "typeface"


def font_file(name):
    try:
        return Path(ImageFont.truetype(name).path)
    except OSError:
        pytest.skip(f"needs {name}")


def teach(*sources, **options):
    """The model, and what the user was told."""
    events = []
    model = glifo.train(*sources, progress=events.append, **options)
    return model, [event.message for event in events if isinstance(event, Note)]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
