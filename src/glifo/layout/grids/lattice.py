"""Where all the cells of a grid lie in the picture, also the empty ones. A cell is column + i·row."""

import numpy as np

from glifo.arrays import Array, Floats
from glifo.layout.arrangement import Arrangement
from glifo.numerics import nearest, run_starts, sums_around
from glifo.records import record

# A grid of one row leaves the others at their usual distance.
LATTICE_STIFFNESS = np.diag([1e-9, 1e-3, 1e-3, 0.1, 0.02, 0.1])
SMOOTHED_OVER = 7  # glyphs on each side
CENTRE_ERROR = 0.02  # in pitches
LONGEST_ROW = 1e7  # columns: more than any picture has


@record
class Lattice:
    pitch: float
    line_height: float
    middle: complex
    reach: float
    """The text's cells lie within this of the middle one."""
    coefficients: Floats
    """Of the quadratic by which the cells leave a rigid lattice."""
    own_cells: Array
    """Those that hold text, in reading order."""
    shifts: Array
    """By which their glyphs' neighbours leave the quadratic, since paper bends and is not fed evenly."""
    own_points: Array
    """Where they lie."""

    @classmethod
    def of(cls, centres: Array, block: Arrangement) -> "Lattice":
        assert block.cell
        cells = block.columns + 1j * block.rows
        reach = max(abs(cells - (middle := cells.sum() / len(cells))).max(), 1)
        terms, strays = _terms((cells - middle) / reach), centres - _rigid(cells, *block.cell)
        coefficients = np.linalg.solve(terms @ terms.T + LATTICE_STIFFNESS, terms @ _as_pairs(strays))
        strays -= _from_pairs(terms.T @ coefficients)
        sums, counts = sums_around(strays, block.rows, SMOOTHED_OVER)
        shifts = sums / (counts + 1)
        # On a screen they are nothing but the errors of the glyphs' centres, and would set equal glyphs apart.
        variance = np.vdot(shifts, shifts).real / len(shifts)
        shifts *= max(1 - (CENTRE_ERROR * block.cell.pitch) ** 2 / (variance + 1e-9), 0)
        return cls(*block.cell, middle, reach, coefficients, cells, shifts, centres - strays + shifts)

    def points_at(self, cells: Array) -> Array:
        """Each is shifted like the next glyph of the nearest row that holds any, or else like its last."""
        wanted, rows = cells.ravel(), self.own_cells.imag
        bend = _from_pairs(_terms((wanted - self.middle) / self.reach).T @ self.coefficients)
        written = rows[run_starts(rows)]
        near = written[nearest(written, wanted.imag)]
        after = (rows * LONGEST_ROW + self.own_cells.real).searchsorted(near * LONGEST_ROW + wanted.real)
        after = np.minimum(after, len(rows) - 1)
        shifts = self.shifts[after - (rows[after] > near)]
        return np.asarray(_rigid(wanted, self.pitch, self.line_height) + bend + shifts).reshape(cells.shape)

    def cells_at(self, points: Array) -> Array:
        """The inverse of `points_at`, by a few steps from the middle."""
        cells = np.full(len(points), self.middle)
        for _ in range(3):
            cells = cells + _rigid(points - self.points_at(cells), 1 / self.pitch, 1 / self.line_height)
        return cells


def _rigid(cells: Array, across: float, down: float) -> Array:
    return np.asarray(cells.real * across + cells.imag * (1j * down))


def _terms(cells: Array) -> Floats:
    """Term × cell. Beyond the text, the bend goes no further."""
    x, y = cells.real, cells.imag
    near_x, near_y = (np.maximum(np.minimum(each, 1), -1) for each in (x, y))
    return np.array([np.ones(len(x)), x, y, near_x * near_x, near_x * near_y, near_y * near_y])


def _as_pairs(points: Array) -> Floats:
    """Point × (x, y), since a product of real and complex matrices is slow."""
    return points.view(float).reshape(-1, 2)


def _from_pairs(pairs: Floats) -> Array:
    return pairs.view(complex)[:, 0]
