"""Where all the cells of a grid lie in the picture, also the empty ones. A cell is column + i·row."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Array, Floats
from glifo.layout.arrangement import Arrangement
from glifo.numerics import nearest, sums_around

# A grid of one row leaves the others at their usual distance.
LATTICE_STIFFNESS = np.array([1e-9, 1e-3, 1e-3, 0.1, 0.02, 0.1])
SMOOTHED_OVER = 7  # glyphs on each side
CENTRE_ERROR = 0.02  # in pitches


@dataclass(frozen=True)
class Lattice:
    pitch: float
    line_height: float
    middle: complex
    reach: float
    """The text's cells lie within this of the middle one."""
    coefficients: Array
    """Of the quadratic by which the cells leave a rigid lattice."""
    cells: Array
    """Those that hold text, in reading order."""
    shifts: Array
    """By which their glyphs' neighbours leave the quadratic, since paper bends and is not fed evenly."""

    @classmethod
    def of(cls, centres: Array, block: Arrangement) -> "Lattice":
        assert block.cell
        cells = block.columns + 1j * block.rows
        middle, reach = cells.mean(), max(abs(cells - cells.mean()).max(), 1)
        terms, strays = _terms((cells - middle) / reach), centres - _rigid(cells, *block.cell)
        coefficients = np.linalg.solve(terms.T @ terms + np.diag(LATTICE_STIFFNESS), terms.T @ strays)
        sums, counts = sums_around(strays - terms @ coefficients, block.rows, SMOOTHED_OVER)
        shifts = sums / (counts + 1)
        # On a screen they are nothing but the errors of the glyphs' centres, and would set equal glyphs apart.
        shifts *= max(1 - (CENTRE_ERROR * block.cell.pitch) ** 2 / (np.mean(abs(shifts) ** 2) + 1e-9), 0)
        return cls(*block.cell, middle, reach, coefficients, cells, shifts)

    def points_at(self, cells: Array) -> Array:
        bend = _terms((cells - self.middle) / self.reach) @ self.coefficients
        # NumPy orders complex numbers by their real part first, so rows go there.
        rows = self.cells.imag[nearest(self.cells.imag, cells.imag)]
        after = np.searchsorted(self.cells.imag + 1j * self.cells.real, rows + 1j * cells.real).clip(
            max=len(self.cells) - 1
        )
        shifts = self.shifts[after - (self.cells.imag[after] > rows)]
        return np.asarray(_rigid(cells, self.pitch, self.line_height) + bend + shifts)

    def cells_at(self, points: Array) -> Array:
        """The inverse of `points_at`, by a few steps from the middle."""
        cells = np.full(len(points), self.middle)
        for _ in range(3):
            cells = cells + _rigid(points - self.points_at(cells), 1 / self.pitch, 1 / self.line_height)
        return cells


def _rigid(cells: Array, across: float, down: float) -> Array:
    return np.asarray(cells.real * across + 1j * cells.imag * down)


def _terms(cells: Array) -> Floats:
    """Beyond the text, the bend goes no further."""
    x, y = cells.real, cells.imag
    near_x, near_y = x.clip(-1, 1), y.clip(-1, 1)
    return np.stack([np.ones_like(x), x, y, near_x * near_x, near_x * near_y, near_y * near_y], axis=-1)
