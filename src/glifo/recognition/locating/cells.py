"""Ask a grid's cells what the lines have missed or misread: lone punctuation, rules, frames and letters under a cursor.

A grid knows exactly where each of its glyphs stands and how large it is, which a short line does not.
"""

from dataclasses import replace

import cv2
import numpy as np

from glifo.arrays import Array, Ints, Mask
from glifo.detection.pyramid import Pyramid
from glifo.layout.arrangement import Arrangement
from glifo.layout.glyphs import Finder, Glyphs
from glifo.layout.grids import find_grids
from glifo.layout.grids.lattice import Lattice
from glifo.layout.levelling import level
from glifo.layout.phrases import Phrases
from glifo.numerics import changes, differences, log_softmax, mean_by, median, run_numbers
from glifo.recognition.alphabets import CAPITAL_HIGH, DIGIT, WORDY, among, kinds_of
from glifo.recognition.locating.cell_lines import lines_through
from glifo.recognition.locating.strips import possible, read_places
from glifo.recognition.model import Model
from glifo.recognition.naming import classify
from glifo.records import record

FEWEST_GLYPHS = 4  # fewer show no lattice
SURELY_FIXED, FIXED_FIGURES = 0.75, 0.9  # figures keep a pitch in any type, so a column of them must be surer
FEWEST_ALPHANUMERICS = 3  # in a strip. With fewer, the grid knows its size and baseline better than it does
SURE_GLYPH, SURE_STRIP = 0.97, 0.95  # in a glyph's confidence, and in a strip's mean
MISFRAMED = 0.1  # how far a strip's size may be from the grid's, as a share
NEAR_ROWS, NEAR_COLUMNS = 2, 4  # beyond the grid's text; a run of ink that starts there is followed to its end
INKED_CORE = (0.5, 1.4)  # of a cell, in pitches and cap heights: neighbours, guides and bar cursors ink only its edges
CORE_DROP = 0.1  # cap heights, so that the core holds descenders and underscores
MEASURED_CAP_HEIGHT = 10  # pixels; the contrast of larger type is measured in a smaller level of the pyramid
FAINTEST_CELL = 0.15  # of the usual glyph's contrast
MOST_ASKED = 25  # new cells for each sure glyph, the nearest first: in a halftone, ink has no end
LINE_READING_WEIGHT = 1 / 3  # the weight of a line's reading of a glyph beside the grid's


def ask_cells(pyramid: Pyramid, glyphs: Glyphs, model: Model) -> Glyphs:
    """Candidates: the glyphs, and what each grid reads, with a strip for each row. Larger grids ask first."""
    if not len(glyphs):
        return glyphs
    kinds = kinds_of(model.alphabet)[glyphs.classes]
    is_sure = glyphs.confidences > SURE_GLYPH
    firm = (np.bincount(glyphs.strips, WORDY[kinds]) >= FEWEST_ALPHANUMERICS)[glyphs.strips]
    loose = np.ones(len(glyphs), bool)
    # Confident text in another typeface is left alone. Less confident glyphs may be misread cells, and are read again.
    taken = firm & (mean_by(glyphs.confidences, glyphs.strips) > SURE_STRIP)[glyphs.strips]
    parts: list[Glyphs] = []
    for block in sorted(find_grids(Phrases.of(glyphs, level(glyphs))), key=lambda block: -len(block.places)):
        least = FIXED_FIGURES if (kinds[block.places] == DIGIT).mean() > 1 / 2 else SURELY_FIXED
        if len(block.places) < FEWEST_GLYPHS or glyphs.fixed_pitch[block.places].mean() < least:
            continue
        grid = _GridReader.of(pyramid, glyphs, block, model)
        loose[block.places] = taken[block.places] = False
        is_settled = is_sure & (firm | WORDY[kinds]) & (abs(np.log(glyphs.framings / grid.cap_height)) < MISFRAMED)
        parts.append(grid.ask(glyphs[block.places], is_settled[block.places], _ink_points(glyphs, taken)))
        taken[block.places] = True
    return Glyphs.joined([glyphs[loose], *parts]) if parts else glyphs


def _ink_points(glyphs: Glyphs, chosen: Mask) -> Array:
    """At the top and the foot of each, since a line that lies between two rows of a grid inks both."""
    across = np.outer((-1 / 3, 0, 1 / 3), glyphs.advances[chosen])
    down = np.outer((-1 / 2, 1 / 2), glyphs.downs[chosen])
    return np.asarray(glyphs.centres[chosen] + across + down[:, None]).ravel()


@record
class _GridReader:
    pyramid: Pyramid
    model: Model
    block: Arrangement
    lattice: Lattice
    cap_height: float
    cells: Array
    """Row × column, as column + i·row: the block's rows and a few more, across the whole picture."""

    @classmethod
    def of(cls, pyramid: Pyramid, glyphs: Glyphs, block: Arrangement, model: Model) -> "_GridReader":
        centres, heights = glyphs.centres[block.places], glyphs.cap_heights[block.places]
        lattice, is_tall = Lattice.of(centres, block), among(model.alphabet, CAPITAL_HIGH)[glyphs.classes[block.places]]
        rows = np.arange(block.rows.min() - NEAR_ROWS, block.rows.max() + NEAR_ROWS + 1)
        ends = lattice.middle.real + (np.array([0, pyramid[0].shape[1]]) - centres.real.mean()) / lattice.pitch
        columns = np.arange(int(min(ends[0], block.columns.min())), int(max(ends[1], block.columns.max())) + 1)
        cap_height = median(heights[is_tall] if is_tall.sum() >= FEWEST_ALPHANUMERICS else heights)
        return cls(pyramid, model, block, lattice, cap_height, columns + 1j * rows[:, None])

    def ask(self, own: Glyphs, is_settled: Mask, taken: Array) -> Glyphs:
        """The block's glyphs with what else the grid finds. It leaves alone the cells that hold the `taken` points."""
        numbers, count = self._numbers(self.block.columns + 1j * self.block.rows), self.cells.size
        asked, light, owners = self._inked(numbers), np.full(count, own.light.mean() > 0.5), np.full(count, -1)
        asked[numbers] = False
        if asked.any():
            asked[self._taken(taken)] = False
        empty, sure = np.flatnonzero(asked), np.count_nonzero(own.confidences * own.certainties > SURE_STRIP)
        distances = abs(self.cells.flat[empty] - self.cells.flat[numbers].mean())
        asked[empty[distances.argsort()[MOST_ASKED * (1 + sure) :]]] = False
        holders = self._holders(own, numbers)
        held = numbers[holders]
        asked[held], light[held], owners[held] = ~is_settled[holders], own.light[holders], holders
        places = np.flatnonzero(asked[:count])
        found, owners = self._read(self.cells.flat[places], light[places]), owners[places]

        again, first = np.flatnonzero(owners >= 0), owners[owners >= 0]
        mixed = LINE_READING_WEIGHT * own.scores.table(first) + (1 - LINE_READING_WEIGHT) * found.scores.table(again)
        found = replace(found, scores=found.scores.changed(again, log_softmax(mixed)))
        found.line_odds[again], found.finders[again] = own.line_odds[first], Finder.LINE
        rest, offered = holders[is_settled[holders]], possible(found, self.model)
        numbers = np.append(numbers[rest], places[offered])
        order = numbers.argsort(kind="stable")
        glyphs, cells = Glyphs.joined([own[rest], found[offered]])[order], self.cells.flat[numbers[order]]
        return replace(
            glyphs,
            strips=run_numbers(cells.imag),
            spaced=np.where(glyphs.fixed_pitch > 0.5, abs(differences(cells, np.inf)) > 1, glyphs.spaced),
            finders=glyphs.finders | Finder.GRID,
        )

    def _taken(self, points: Array) -> Ints:
        """The cells that hold these points."""
        rows, reach = self.lattice.own_points.imag, (NEAR_ROWS + 1) * self.lattice.line_height
        near = points[(points.imag > rows.min() - reach) & (points.imag < rows.max() + reach)]
        return self._numbers(self.lattice.cells_at(near) if len(near) else near)

    def _holders(self, own: Glyphs, numbers: Ints) -> Ints:
        """A cell holds one glyph: of two, that with the stronger centre. The other is half of a broken letter."""
        order = np.lexsort((-own.centre_odds, numbers))
        return np.sort(order[changes(numbers[order])])

    def _numbers(self, cells: Array) -> Ints:
        """The place of the nearest among `self.cells`, or the one past the last."""
        height, width = self.cells.shape
        rows, columns = np.rint(cells.imag - self.cells[0, 0].imag), np.rint(cells.real - self.cells[0, 0].real)
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.where(inside, rows * width + columns, self.cells.size).astype(int)

    def _inked(self, written: Ints) -> Mask:
        """Whether each cell, and the one past the last, holds ink near the text."""
        contrasts, columns = self._contrasts(), self.cells.real
        beyond = np.maximum(self.block.columns.min() - columns, columns - self.block.columns.max())
        inked = contrasts > FAINTEST_CELL * median(contrasts.flat[written])
        runs = run_numbers((2 * self.cells.imag + inked).ravel())
        return np.append(np.bincount(runs, (inked & (beyond <= NEAR_COLUMNS)).ravel())[runs] > 0, False)

    def _contrasts(self) -> Ints:
        """The range of grey levels in the core of each cell, and 0 for a cell outside the picture."""
        halvings = max(int(np.log2(self.cap_height / MEASURED_CAP_HEIGHT)), 0)
        grey, scale = self.pyramid[halvings], 2**halvings
        points = (self.lattice.points_at(self.cells) + 1j * CORE_DROP * self.cap_height) / scale
        xs, ys = np.floor(points.real).astype(int), np.floor(points.imag).astype(int)
        inside = (xs >= 0) & (xs < grey.shape[1]) & (ys >= 0) & (ys < len(grey))
        width, height = (
            np.rint(np.multiply(INKED_CORE, (self.lattice.pitch, self.cap_height)) / scale).clip(2).astype(int)
        )
        top = int(np.clip(ys.min() - height, 0, len(grey) - 1))
        ranges = cv2.morphologyEx(
            grey[top : max(ys.max(), top) + height], cv2.MORPH_GRADIENT, np.ones((height, width), np.uint8)
        )
        return np.where(inside, ranges[(ys - top) * inside, xs * inside], 0)

    def _read(self, cells: Array, light: Mask) -> Glyphs:
        found = read_places(self.pyramid, *lines_through(cells, light, self.lattice, self.cap_height), self.model)
        found = replace(
            found,
            advances=np.full(len(found), self.lattice.pitch),
            fixed_pitch=np.ones(len(found)),
            finders=np.zeros(len(found), int),
        )
        return classify(found, self.pyramid, self.model)
