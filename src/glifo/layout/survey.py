"""What is known of a page before its blocks are formed: its phrases, what they say, and the grids that they lie on."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.blocks import Cell
from glifo.layout.glyphs import Glyphs
from glifo.layout.grids import find_grids
from glifo.layout.levelling import level
from glifo.layout.phrases import Phrases
from glifo.records import record

LOOSE = -1
"""The grid of a glyph that is on none."""


@record
class Survey:
    phrases: Phrases
    texts: list[str]
    """Of each phrase."""
    cells: list[Cell]
    """Of each grid."""
    letters: Array
    """This and the rest have an entry for each glyph. A glyph's letter is the first of its likeliest text."""
    spaced: Mask
    grids: Ints
    rows: Ints
    columns: Ints
    """In its own grid."""

    @classmethod
    def of(cls, glyphs: Glyphs, alphabet: tuple[str, ...]) -> "Survey":
        phrases = Phrases.of(glyphs, level(glyphs))
        cells, (grids, rows, columns) = [], np.full((3, len(glyphs)), LOOSE)
        for number, grid in enumerate(find_grids(phrases)):
            assert grid.cell
            cells.append(grid.cell)
            grids[grid.places], rows[grid.places], columns[grid.places] = number, grid.rows, grid.columns
        letters, spaced = initials_of(alphabet)[glyphs.classes], glyphs.spaced > 0.5
        spaced[phrases.starts] = False
        return cls(phrases, spell(letters, spaced, phrases.starts), cells, letters, spaced, grids, rows, columns)

    @property
    def xs(self) -> Floats:
        return np.asarray(self.phrases.points.real)

    def main_grid(self, places: Ints) -> tuple[int, float]:
        """The grid that holds most of these glyphs, and the share that it holds."""
        counts = np.bincount(self.grids[places] + 1, minlength=2)[1:]
        return int(counts.argmax()), counts.max() / max(len(places), 1)


@lru_cache(maxsize=8)
def initials_of(alphabet: tuple[str, ...]) -> Array:
    return np.array(alphabet, "U1")


def spell(letters: Array, spaced: Mask, starts: Ints) -> list[str]:
    """The text of each run of letters."""
    ends = np.cumsum(1 + spaced)
    codes = np.full(ends[-1], ord(" "), "<u4")
    codes[ends - 1] = letters.view(np.uint32)
    text = codes.tobytes().decode("utf-32-le", "replace")
    return [text[start:end].rstrip(" ") for start, end in pairwise([*(ends[starts] - 1).tolist(), len(text)])]
