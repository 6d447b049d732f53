"""The lines along which some cells of a grid are read."""

import numpy as np

from glifo.arrays import Array, Floats, Mask
from glifo.detection.lines import CAP_HEIGHT, Midline
from glifo.layout.grids.lattice import Lattice
from glifo.numerics import changes, differences, spans_of

CONTEXT_CELLS = 3  # cells that a strip shows on each side of those asked about
OFF_CHORD = 0.03  # cap heights that a cell may lie off a line that is taken for straight


def lines_through(cells: Array, light: Mask, lattice: Lattice, cap_height: float) -> tuple[list[Midline], list[Floats]]:
    """One for each group of cells that are near each other, and the columns of their centres in its strip."""
    is_first = changes(cells.imag) | (differences(cells.real) > 2 * CONTEXT_CELLS) | changes(light)
    starts, groups = is_first.nonzero()[0], is_first.cumsum() - 1
    counts = np.bincount(groups)
    ends = np.column_stack([cells[starts] - CONTEXT_CELLS, cells[starts + counts - 1] + CONTEXT_CELLS])
    ends, points = lattice.points_at(ends), lattice.points_at(cells)
    # Along the chord and across it, in cap heights. Most are straight, and are then cut several times as fast.
    chords = ends[:, 1] - ends[:, 0]
    offsets = (points - ends[groups, 0]) * (abs(chords) / chords / cap_height)[groups]
    are_bent = np.bincount(groups, abs(offsets.imag) > OFF_CHORD) > 0
    lines, columns = [], []
    for own_ends, own, is_bent in zip(ends, spans_of(counts.tolist()), are_bent, strict=True):
        knots = np.insert(own_ends, 1, points[own]) if is_bent else own_ends
        lines.append(Midline(knots.view(float).reshape(-1, 2), np.full(len(knots), cap_height), light[own.start]))
        columns.append(lines[-1].columns[1:-1] if is_bent else offsets.real[own] * CAP_HEIGHT)
    return lines, columns
