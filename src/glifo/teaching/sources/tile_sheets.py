"""The tile sheets of games and emulators: code page 437 or ASCII in rows of cells, with no text beside them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from glifo.charsets import CP437
from glifo.errors import InputError
from glifo.imaging.opening import open_picture
from glifo.recognition.model import MAX_WINDOW_SIDE, load
from glifo.teaching.sources.sheets import cut_cells
from glifo.teaching.sources.typefaces import Typeface, cell_scores, typeface_of_cells

# Python's codec has control codes where the PC's character generator has pictures.
SMALLEST_CELL = 3
RECOGNISED = 0.25  # of the letters and digits: even a fancy face passes, and a wrong order gets next to none


class _Layout(NamedTuple):
    columns: int
    rows: int
    first_code: int = 0
    downwards: bool = False


_LAYOUTS = (
    _Layout(16, 16),
    _Layout(16, 16, downwards=True),
    _Layout(32, 8),
    _Layout(16, 8),
    _Layout(32, 4),
    _Layout(16, 6, 32),
    _Layout(32, 3, 32),
)


def read_tile_sheet(path: Path) -> Typeface:
    """Find the layout in which the built-in model recognises the letters and digits."""
    pixels = open_picture(path).pixels
    candidates = []
    for columns, rows, first_code, downwards in _LAYOUTS:
        (height, spare_rows), (width, spare_columns) = divmod(pixels.shape[0], rows), divmod(pixels.shape[1], columns)
        if spare_rows or spare_columns or not SMALLEST_CELL <= min(width, height) <= MAX_WINDOW_SIDE // 2:
            continue
        cells = cut_cells(pixels, width, height)
        if downwards:
            cells = cells.reshape(rows, columns, height, width).swapaxes(0, 1).reshape(cells.shape)
        inked = np.flatnonzero(cells.any(axis=(1, 2)))
        texts = [CP437[first_code + cell] for cell in inked]
        if "A" in texts or "0" in texts:
            candidates.append(typeface_of_cells(str(path), "sheet", cells[inked], texts))
    best = max(candidates, key=_recognised, default=None)
    if best is None or _recognised(best) < RECOGNISED:
        raise InputError(
            f"{path}: has no text beside it and is no CP437 or ASCII tile sheet; "
            f"put its transcript in {path.stem}.gt.txt, or name its cells in {path.stem}.txt"
        )
    return best


def _recognised(typeface: Typeface) -> float:
    assert typeface.cells is not None
    model, texts = load("print"), typeface.cells.texts
    readings = cell_scores(typeface.cells, model).argmax(axis=1)
    pairs = [(text, model.alphabet[reading]) for text, reading in zip(texts, readings, strict=True)]
    return float(np.mean([text.lower() == read.lower() for text, read in pairs if text.isascii() and text.isalnum()]))
