"""Fit a block's grid: rigid on a screen, and drifting slowly on paper."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.document import Box
from glifo.imaging.marks import heights, middles, widths
from glifo.layout.phrases import LEAST_LETTER
from glifo.layout.pitch import NEAR_CENTRE, STEADY, WIDEST_OVERHANG, phasors_of
from glifo.layout.rows import MIDDLE, Rows
from glifo.numerics import nearest, off_whole

OWN_PHASE = 0.1  # cells; a gutter further than this from the block's grid gets a phase of its own
FEWEST_ZONE_MARKS = 6
NARROWEST_LETTER = 0.5  # cells; a narrower mark has no say in the pitch
CLEAR_BAND = 0.7  # cells
ON_GRID_SHARE = 0.8  # of the marks
DRIFT_REACH = 6  # cells along a row over which marks pull at the grid
INERTIA = 1.5  # marks that it takes to pull the grid halfway from where the row before left it
SAG_REACH = (4, 2)  # cells and rows
SAG_NOISE = 0.04  # tall heights
SAG_STIFFNESS = 0.02  # the share of cells with a mark at which the surface follows them halfway
SAG_ROUNDS = 6
MOST_PASSES, CAUGHT_UP = 4, 0.07  # along one row, until it moves by less than this share of a cell
FULL_WIDTH = 0.7  # of a cell; a narrower mark pulls less
DRIFT_ROWS = 12  # marks in a row from which the next row inherits half of its drift


@dataclass(frozen=True)
class Grid:
    centres: Floats
    """Row × column: the middle of each cell, across."""
    baselines: Floats
    """Row × column."""
    pitch: float
    tall: float
    line_height: float
    own: Mask
    """Row × column: whether the cell is this block's, and not another's or beyond the text."""

    @property
    def middles(self) -> Floats:
        return self.baselines - MIDDLE * self.tall

    def offsets(self, xs: Floats) -> Floats:
        """From the middle of the nearest column, in cells. The columns go on beyond the grid."""
        cells = (xs - self.centres[len(self.centres) // 2, -1]) / self.pitch
        return np.asarray(cells - cells.round())

    def rises(self, ys: Floats) -> Floats:
        """Above the baseline of the nearest row, in tall heights. The rows go on beyond the grid."""
        baselines = self.baselines[:, self.baselines.shape[1] // 2]
        wanted = ys + MIDDLE * self.tall
        known = baselines[nearest(baselines, wanted)]
        below = known + self.line_height * np.round((wanted - known) / self.line_height)
        return np.asarray((below - ys) / self.tall)

    def without(self, boxes: Iterable[Box]) -> "Grid":
        own, middles = self.own.copy(), self.middles
        for left, top, right, bottom in boxes:
            level = abs(middles - (top + bottom) / 2) < (bottom - top + self.tall) / 2
            own &= ~(level & (self.centres > left - self.pitch / 4) & (self.centres < right + self.pitch / 4))
        return replace(self, own=own)


def fit_grid(rows: Rows, pitch: float, tall: float, extent: Box, rigid: bool) -> Grid:
    """The grid through `rows`, with cells over all of `extent`."""
    above = max(0, round((rows.baselines[0] - MIDDLE * tall - extent.top) / rows.line_height))
    below = max(0, round((extent.bottom - rows.baselines[-1] + MIDDLE * tall) / rows.line_height))
    numbers = np.arange(-above, rows.numbers[-1] + below + 1)
    marks = np.concatenate(rows.marks)
    if rigid:
        pitch = _steady_pitch(marks, pitch)
    phasor = phasors_of(marks, pitch).mean()
    origin = np.angle(phasor) / (2 * np.pi) * pitch
    first, last = round((extent.left - origin) / pitch), round((extent.right - origin) / pitch)
    baselines = rows.baselines_of(numbers)[:, None]
    if rigid and (centres := _rigid_centres(marks, pitch, origin + pitch * np.arange(first, last + 1))) is not None:
        centres, baselines = np.broadcast_arrays(centres, baselines)
    else:
        margin = 2 + (last - first) // 20  # room for the grid to drift
        lattice = origin + pitch * np.arange(first - margin, last + margin + 1)
        closest = abs(numbers[:, None] - rows.numbers).argmin(axis=1)
        centres = lattice + _drifts(rows, lattice, pitch)[closest]
        baselines = baselines + _sags(rows, lattice, pitch, tall)[closest]
    own = (centres > extent.left - pitch / 2) & (centres < extent.right + pitch / 2)
    return Grid(centres, baselines, pitch, tall, rows.line_height, own)


def _steady_pitch(marks: Ints, pitch: float) -> float:
    """Refine the pitch over the whole width, where an error of a thousandth would add up."""
    centres = middles(marks[(widths(marks) <= WIDEST_OVERHANG * pitch) & (widths(marks) > NARROWEST_LETTER * pitch)])[0]
    if len(centres) < FEWEST_ZONE_MARKS or np.ptp(centres) < pitch:
        return pitch
    cells = centres / pitch - np.angle(np.exp(2j * np.pi * centres / pitch).sum()) / (2 * np.pi)
    near = off_whole(cells) < NEAR_CENTRE / 2
    columns = cells[near].round()
    columns -= columns.mean() if near.any() else 0
    return (
        float(columns @ centres[near] / (columns @ columns)) if near.mean() > ON_GRID_SHARE and columns.any() else pitch
    )


def _rigid_centres(marks: Ints, pitch: float, lattice: Floats) -> Floats | None:
    """One set of columns for all rows, or None if that does not fit. A clear band may divide zones of another phase."""
    marks = marks[marks[:, 0].argsort()]
    phasors = phasors_of(marks, pitch) * np.exp(-2j * np.pi * lattice[0] / pitch)
    reached = np.maximum.accumulate(marks[:, 2])
    starts = np.flatnonzero(np.concatenate([[True], marks[1:, 0] - reached[:-1] > CLEAR_BAND * pitch]))
    sums, counts = np.add.reduceat(phasors, starts), np.diff(starts, append=len(marks))
    if abs(sums).sum() < STEADY * len(marks):
        return None
    shifts = np.angle(sums) / (2 * np.pi)
    apart = (abs(shifts - shifts[counts.argmax()]) > OWN_PHASE) & (counts >= FEWEST_ZONE_MARKS)
    common = np.angle(sums[~apart].sum()) / (2 * np.pi)
    borders = (marks[starts[1:], 0] + reached[starts[1:] - 1]) / 2
    return np.asarray(lattice + pitch * np.where(apart, shifts, common)[np.searchsorted(borders, lattice)])


def _drifts(rows: Rows, lattice: Floats, pitch: float) -> Floats:
    """Row × column: follow the phase along the widest row, then from row to row, so that columns stay aligned."""
    drifts = np.zeros((len(rows.marks), len(lattice)))
    widest = int(np.argmax([len(marks) for marks in rows.marks]))
    drifts[widest] = _followed(rows.marks[widest], lattice, drifts[widest], pitch)
    for order in (range(widest - 1, -1, -1), range(widest + 1, len(rows.marks))):
        inherited = drifts[widest].copy()
        for row in order:
            count = len(rows.marks[row])
            drifts[row] = _followed(rows.marks[row], lattice, inherited, pitch)
            inherited += (drifts[row] - inherited) * count / (count + DRIFT_ROWS)
    return drifts


def _followed(marks: Ints, lattice: Floats, drift: Floats, pitch: float) -> Floats:
    """One row's drift, from a guess. Smoothing lags behind a large change, so that is followed up again."""
    centres, phasors = middles(marks)[0], phasors_of(marks, pitch) * np.minimum(widths(marks) / pitch, FULL_WIDTH)
    for _ in range(MOST_PASSES):
        misses = phasors * np.exp(-2j * np.pi * (lattice[0] + np.interp(centres, lattice + drift, drift)) / pitch)
        shift = np.angle(misses.sum() + INERTIA)
        turns = np.unwrap(
            np.angle(_smooth(misses * np.exp(-1j * shift), centres, lattice + drift, pitch) + INERTIA / 2)
        )
        cells = (shift + turns) / (2 * np.pi) - np.round(turns.mean() / (2 * np.pi))
        drift = drift + cells * pitch
        if len(marks) < DRIFT_ROWS or abs(cells).max() < CAUGHT_UP:
            break
    return drift


def _sags(rows: Rows, lattice: Floats, pitch: float, tall: float) -> Floats:
    """Row × column: how far the baselines stray from level, as a smooth surface and a height for each row.

    The weights make each a median in effect (reweighted least squares), which descenders do not pull down.
    """
    drops, present = np.zeros((2, len(rows.marks), len(lattice)), np.float32)
    for row, (marks, baseline) in enumerate(zip(rows.marks, rows.baselines, strict=True)):
        marks = marks[heights(marks) > LEAST_LETTER * tall]
        columns = np.searchsorted(lattice[:-1] + pitch / 2, middles(marks)[0])
        drops[row, columns], present[row, columns] = marks[:, 3] - baseline, 1
    surface, offsets = np.zeros_like(drops), np.zeros((len(drops), 1), np.float32)
    for _ in range(SAG_ROUNDS):
        weights = present / np.maximum(abs(drops - surface - offsets) / (SAG_NOISE * tall), 1)
        pulls, totals = (
            cv2.GaussianBlur(values, (0, 0), SAG_REACH[0], sigmaY=SAG_REACH[1])
            for values in (weights * (drops - offsets), weights)
        )
        surface = pulls / (totals + SAG_STIFFNESS)
        offsets = ((weights * (drops - surface)).sum(axis=1) / (weights.sum(axis=1) + INERTIA))[:, None]
    return surface + offsets


def _smooth(values: Array, places: Floats, at: Floats, pitch: float) -> Array:
    """Gaussian-weighted sums, which hold their last value beyond the ends of the row."""
    distances = (np.clip(at, places.min(), places.max())[:, None] - places) / (DRIFT_REACH * pitch)
    return np.asarray(np.exp(-0.5 * distances**2) @ values)
