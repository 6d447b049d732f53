"""Find the inked cells of a grid, and which of them hold the same ink."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.layout.grid import Grid

CORE_WIDTH = 0.62  # of the pitch; neighbours, indent guides and bar cursors ink only a cell's edges
HIGHEST_CELL = 1.9  # tall heights; what lies further from the line is no part of a glyph


@dataclass(frozen=True)
class Places:
    """Where a block's glyphs may be, in reading order. Every array has an entry for each place."""

    rows: Ints
    columns: Ints
    centres: Floats
    baselines: Floats
    boxes: Ints
    shapes: Ints
    """Places with the same ink have the same number. None from 0 up is skipped."""


def cell_size(grid: Grid) -> tuple[int, int]:
    """The width and height, in whole pixels, within which a cell's ink is looked for."""
    return max(1, round(grid.pitch)), max(1, round(min(grid.line_height, HIGHEST_CELL * grid.tall)))


def inked_cells(levels: Pixels, mask: Pixels, grid: Grid) -> Places:
    width, height = cell_size(grid)
    lefts = np.floor(grid.centres - width / 2 + 0.5).astype(int)
    tops = np.floor(grid.middles - height / 2 + 0.5).astype(int)
    area = lefts.min(), tops.min(), lefts.max() + width, tops.max() + height
    levels, mask = _crop(levels, *area), _crop(mask, *area)
    xs, ys = lefts - area[0], tops - area[1]
    edge = round(width * (1 - CORE_WIDTH) / 2)
    rows, columns = np.nonzero(_any_ink(mask, xs + edge, ys, width - 2 * edge, height) & grid.own)
    xs, ys = xs[rows, columns], ys[rows, columns]
    shapes = number_alike(sliding_window_view(levels, (height, width))[ys, xs])
    specimens = specimens_of(shapes)
    boxes = ink_boxes(sliding_window_view(mask, (height, width))[ys[specimens], xs[specimens]])[shapes]
    corners = np.stack([lefts[rows, columns], tops[rows, columns]] * 2, axis=1)
    return Places(rows, columns, grid.centres[rows, columns], grid.baselines[rows, columns], boxes + corners, shapes)


def number_alike(cells: Pixels) -> Ints:
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(cell.tobytes(), len(numbers)) for cell in cells], int)


def specimens_of(shapes: Ints, share: float = 0.5) -> Ints:
    """For each shape, the place that lies this far through its places."""
    counts = np.bincount(shapes)
    return np.asarray(shapes.argsort(kind="stable")[counts.cumsum() - counts + (share * counts).astype(int)])


def ink_boxes(cells: Pixels) -> Ints:
    """The box around the ink of each cell (cell × row × column), from the cell's corner."""
    across, down = cells.max(axis=1) > 0, cells.max(axis=2) > 0
    right, bottom = (inked.shape[1] - inked[:, ::-1].argmax(axis=1) for inked in (across, down))
    return np.stack([across.argmax(axis=1), down.argmax(axis=1), right, bottom], axis=1)


def _any_ink(mask: Pixels, lefts: Ints, tops: Ints, width: int, height: int) -> Mask:
    spread = cv2.dilate(mask, np.ones((height, width), np.uint8), anchor=(0, 0))
    return np.asarray(spread[tops, lefts] > 0)


def _crop(image: Pixels, left: int, top: int, right: int, bottom: int) -> Pixels:
    """With paper beyond the image's edges."""
    crop = np.zeros((bottom - top, right - left), np.uint8)
    inside = image[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    crop[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return crop
