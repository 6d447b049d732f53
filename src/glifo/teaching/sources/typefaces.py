"""What sheets and font files have in common: faces to draw with, and perhaps exact cells."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.model import Model
from glifo.recognition.tiled import line_scores
from glifo.recognition.windows import Geometry, Isolated, cut_windows
from glifo.synthesis.faces import BitmapFace, Face, GlyphImage, Pen

HALF_INK = 128
CELLS_A_LINE = 16
_FULL_HEIGHT = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZ0123456789bdhkl")
_CAP_HEIGHT_QUANTILE = 0.7  # a caseless sheet gives capitals' names to small letters, so the median glyph may be short


@dataclass(frozen=True, eq=False)
class Cells:
    """Glyphs in equal boxes, as a terminal or a game tiles them."""

    pixels: Pixels
    """Cell × row × column: 0 on paper, 255 on full ink."""
    texts: tuple[str, ...]
    baseline: int
    cap_height: int


@dataclass(frozen=True, eq=False)
class Typeface:
    source: str
    """What messages call it."""
    kind: Literal["sheet", "font"]
    key: str
    faces: tuple[Face, ...]
    cells: Cells | None = None

    def drawn(self, texts: Iterable[str]) -> list[str]:
        """Those of the texts that it has glyphs for, the plainest first."""
        return sorted((text for text in texts if any(face.has(text) for face in self.faces)), key=plainness)


def plainness(text: str) -> tuple[bool, int, bool, str]:
    """Sorts ASCII first; within it and within the rest, digits and letters before signs."""
    is_sign = not unicodedata.category(text[:1] or " ").startswith(("Nd", "L"))
    return not text.isascii(), len(text), is_sign, text


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def typeface_of_cells(source: str, kind: Literal["sheet", "font"], pixels: Pixels, texts: Sequence[str]) -> Typeface:
    """The typeface of cells (cell × row × column), of which at least one must have ink."""
    glyphs = [GlyphImage(text, cell, 0, 0, pixels.shape[2]) for text, cell in zip(texts, pixels, strict=True)]
    baseline, cap_height = measure_line(glyphs)
    face = BitmapFace(source, [replace(glyph, top=baseline) for glyph in glyphs if glyph.text.strip()], cap_height)
    return Typeface(source, kind, digest(pixels.tobytes()), (face,), Cells(pixels, tuple(texts), baseline, cap_height))


def cell_windows(cells: Cells, geometry: Geometry | Isolated) -> Pixels:
    """Each cell between two blank ones, cut as reading would cut it."""
    assert isinstance(geometry, Geometry)
    width = cells.pixels.shape[2]
    centre, baseline = np.array([width / 2]), np.array([cells.baseline])
    return np.concatenate(
        [cut_windows(cell, centre, baseline, width, cells.cap_height, geometry) for cell in cells.pixels]
    )


def cell_scores(cells: Cells, model: Model) -> Floats:
    """Cell × class: how a model of print reads each cell between two blank ones."""
    if not isinstance(model.classifier, LineNetwork):
        return model.scores(cell_windows(cells, model.geometry))
    count, height, width = cells.pixels.shape
    spaced = np.pad(cells.pixels, ((0, -count % CELLS_A_LINE), (height, height), (width, 0)))
    levels = np.vstack([np.hstack(list(line)) for line in np.split(spaced, len(spaced) // CELLS_A_LINE)])
    rows, columns = np.divmod(np.arange(count), CELLS_A_LINE)
    return line_scores(
        levels, (2 * columns + 1.5) * width, (3 * rows + 1) * height + cells.baseline, cells.cap_height, model
    )


def cells_of(face: Face, texts: Sequence[str]) -> Cells:
    """The texts drawn cleanly, each in the middle of a cell that has room for nearly any."""
    pen = Pen(Pen().em / 2)
    glyphs, cap_height = [face.glyphs(text, pen)[0] for text in texts], max(round(face.heights(pen)[0]), 1)
    canvas = np.zeros((len(glyphs), 3 * cap_height, 2 * cap_height), np.uint8)
    for cell, glyph in zip(canvas, glyphs, strict=True):
        shift = np.array(
            [[1, 0, cap_height + glyph.left - glyph.advance // 2], [0, 1, 2 * cap_height - glyph.top]], float
        )
        if glyph.ink.size:
            cell[:] = cv2.warpAffine(glyph.ink, shift, cell.shape[::-1])
    return Cells(canvas, tuple(texts), 2 * cap_height, cap_height)


def measure_line(glyphs: Iterable[GlyphImage]) -> tuple[int, int]:
    """How far the true baseline lies below the one that the glyphs' tops are counted from, and the cap height.

    Sheets and console fonts name no baseline, and other bitmap fonts often name a wrong one.
    """
    inked = [glyph for glyph in glyphs if glyph.ink.any()]
    guides = [glyph for glyph in inked if glyph.text in _FULL_HEIGHT] or [g for g in inked if g.text.isalnum()]
    rows = [np.flatnonzero(g.ink.max(axis=1) >= min(HALF_INK, g.ink.max())) - g.top for g in guides or inked]
    baseline = int(np.quantile([inked_rows[-1] + 1 for inked_rows in rows], 0.5, method="lower"))
    return baseline, int(
        np.quantile([baseline - inked_rows[0] for inked_rows in rows], _CAP_HEIGHT_QUANTILE, method="higher")
    )
