"""Read a picture that is tiled from the model's own cells. It needs no locating."""

import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.blocks import Cell
from glifo.detection.lines import Midline
from glifo.detection.pyramid import Pyramid
from glifo.detection.tiling import Tiling, find_tiling
from glifo.numerics import log_softmax
from glifo.recognition.evidence import Evidence
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.locating.strips import read_places
from glifo.recognition.model import NOTHING, Model, Tiles
from glifo.recognition.windows import Geometry, cut_windows

PERFECT_COPY = 10.0  # log odds against all that the classifier thinks
OFF_CENTRE = -4.0  # log odds: the tiling says that a glyph is centred here, whatever the classifier thinks


def read_tiled(pixels: Pixels, model: Model) -> Evidence | None:
    """None for any other picture."""
    for tiles in model.tile_sets:
        if tiling := find_tiling(pixels, tiles.cells):
            return _evidence(tiling, tiles, model)
    return None


def _evidence(tiling: Tiling, tiles: Tiles, model: Model) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    _, height, width = tiles.cells.shape
    cells = tiling.levels.reshape(len(tiling.copies), height, -1, width).swapaxes(1, 2)
    rows, columns = np.nonzero(cells.any(axis=(2, 3)))
    centres, baselines = (columns + 0.5) * width, rows * height + tiles.baseline
    windows = cut_windows(tiling.levels, centres, baselines, width, tiles.cap_height, model.geometry)
    if isinstance(model.classifier, LineNetwork):
        scores = line_scores(tiling.levels, centres, baselines, tiles.cap_height, model)
    else:
        scores = model.scores(windows)
    if NOTHING in model.alphabet:
        scores[:, model.alphabet.index(NOTHING)] += OFF_CENTRE
    if not model.plain:  # the textbook method leaves it to the strongest output
        known = np.flatnonzero((copies := tiling.copies[rows, columns]) >= 0)
        scores[known, tiles.classes[copies[known]]] = PERFECT_COPY
    corners = np.column_stack([columns * width, rows * height])
    boxes = tiling.factor * (_ink_boxes(cells[rows, columns]) + np.tile(corners, 2)) + tiling.origin * 2
    cell = Cell(tiling.factor * width, tiling.factor * height)
    return Evidence(
        model.alphabet,
        log_softmax(scores),
        np.ones(len(rows)),
        boxes.clip(0),
        rows,
        columns,
        windows.__getitem__,
        cell,
    )


def line_scores(levels: Pixels, centres: Floats, baselines: Floats, cap_height: float, model: Model) -> Floats:
    """What a line network reads at these places of a picture of ink, which are in reading order."""
    ends, rows = (-cap_height, levels.shape[1] + cap_height), np.unique(baselines)
    lines = [Midline(np.column_stack([ends, [y - cap_height / 2] * 2]), np.full(2, cap_height), True) for y in rows]
    columns = [np.interp(centres[baselines == y], ends, line.columns) for y, line in zip(rows, lines, strict=True)]
    return read_places(Pyramid(levels), lines, columns, model).scores.table()


def _ink_boxes(cells: Pixels) -> Ints:
    """From each cell's corner."""
    across, down = cells.max(axis=1) > 0, cells.max(axis=2) > 0
    right, bottom = (inked.shape[1] - inked[:, ::-1].argmax(axis=1) for inked in (across, down))
    return np.stack([across.argmax(axis=1), down.argmax(axis=1), right, bottom], axis=1)
