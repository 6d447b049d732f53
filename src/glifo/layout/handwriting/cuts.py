"""Where digits that touch might part: the cheapest ways from top to bottom through their ink."""

import cv2
import numpy as np

from glifo.arrays import Floats, Ints

# Lengths are in heights of a digit.
CUT_SPACING = 0.06
STRAIGHT_SPACING = 0.12
CUT_ROWS = (0.15, 0.5, 0.85)  # cuts start from these quantiles of the ink's rows
SMALLEST_PIECE = 0.02  # in squares
LOOP_COST = 0.3  # of a pixel within a closed loop, against 1 for ink
SIDESTEP_COST = 0.25
STEEP = 1.5  # columns a row
SLANT_SHARE = 0.5  # the diagonals of 2, 4 and 7 make even an upright hand seem slanted


def slant_of(xs: Ints, rows: Ints) -> float:
    """Columns to the right for each row up: the median over the edges of the steep strokes."""
    ink = np.zeros((np.ptp(rows) + 9, np.ptp(xs) + 9), np.float32)
    ink[rows - rows.min() + 4, xs - xs.min() + 4] = 1
    across, down = (cv2.Sobel(ink, -1, *order, ksize=7) for order in ((1, 0), (0, 1)))
    steep = (abs(across) > abs(across).max() / 2) & (abs(down) < STEEP * abs(across))
    return SLANT_SHARE * float(np.median(down[steep] / across[steep])) if steep.any() else 0.0


def sides_of(columns: Ints, rows: Ints, size: float) -> Ints:
    """For each pixel, how many cuts pass to its left."""
    columns, rows = columns - columns.min() + 1, rows - rows.min() + 1
    ink = np.zeros((rows.max() + 2, columns.max() + 2), np.uint8)
    ink[rows, columns] = 1
    outside = cv2.floodFill(ink.copy(), None, (0, 0), 1)[1] - ink
    costs = np.where(ink, 1, LOOP_COST * (1 - outside)).astype(np.float32)
    above, below = _cheapest(costs), _cheapest(costs[::-1])[::-1]
    through = cv2.GaussianBlur(above + below - costs, (5, 1), 0)
    lowest = through <= cv2.erode(through, np.ones((1, 2 * round(CUT_SPACING * size) + 1), np.uint8))
    ups, downs, cuts = _steps(above), _steps(below), []
    for row in np.quantile(rows, CUT_ROWS).astype(int):
        runs = np.flatnonzero(np.diff(lowest[row], prepend=False, append=False)).reshape(-1, 2)
        anchors = (runs.sum(axis=1) - 1) // 2
        cuts.append(np.vstack([_trace(ups[:row][::-1], anchors)[::-1], _trace(downs[row + 1 :], anchors)[1:]]))
    # Thick strokes that run side by side leave no cheap way between them, so some cuts go straight down.
    straight = np.arange(0, ink.shape[1] - 1, STRAIGHT_SPACING * size).astype(np.intp)
    every = np.hstack([*cuts, np.tile(straight, (len(ink), 1))])
    # Of cuts that part the ink in nearly the same place, one is enough.
    passed = np.take_along_axis(ink.cumsum(axis=1, dtype=np.intp), every, axis=1)
    order = np.argsort(passed.sum(axis=0), kind="stable")
    kept = [order[0]]
    for cut in order[1:]:
        if np.abs(passed[:, cut] - passed[:, kept[-1]]).sum() > SMALLEST_PIECE * size**2:
            kept.append(cut)
    crossings = np.zeros(ink.shape, np.intp)
    np.add.at(crossings, (np.arange(len(ink))[:, None], every[:, kept]), 1)
    sides: Ints = crossings.cumsum(axis=1)[rows, columns]
    return sides


def _cheapest(costs: Floats) -> Floats:
    """The cost of reaching each pixel from the first row, a row at a time."""
    totals = np.pad(costs, ((0, 0), (1, 1)), constant_values=np.inf)
    for before, row in zip(totals, totals[1:, 1:-1], strict=False):
        row += np.minimum(before[1:-1], np.minimum(before[:-2], before[2:]) + SIDESTEP_COST)
    return totals[:, 1:-1]


def _steps(totals: Floats) -> Ints:
    """For a way that comes to this row at this column, the cheapest step: left, straight on or right."""
    padded = np.pad(totals + SIDESTEP_COST, ((0, 0), (1, 1)), constant_values=np.inf)
    steps: Ints = np.array([0, -1, 1])[np.stack([totals, padded[:, :-2], padded[:, 2:]]).argmin(axis=0)]
    return steps


def _trace(steps: Ints, starts: Ints) -> Ints:
    """Row × way: the starting columns, and then those in each row of `steps`."""
    ways = [starts]
    for row in steps:
        ways.append(ways[-1] + row[ways[-1]])
    return np.array(ways)
