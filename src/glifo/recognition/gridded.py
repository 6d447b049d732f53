"""Read a grid: one window for each distinct inked cell."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.document import Cell
from glifo.layout.cells import inked_cells, specimens_of
from glifo.layout.grid import Grid
from glifo.layout.tiling import find_tiling
from glifo.layout.windows import Geometry, cut_windows
from glifo.numerics import log_softmax
from glifo.recognition.box_drawing import weigh_reach
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import NOTHING, Model

SURE = np.log(0.99)
SECOND_LOOKS = (0.1, 0.9)  # how far through a shape's places
PERFECT_COPY = 10.0  # log odds against all that the classifier thinks
FEW_CELLS, TALL_OVER_X_HEIGHT = 150, 1.36
OTHER_SIZE_COST = 0.06  # in mean confidence
OFF_CENTRE = -4.0  # log odds: the grid says that a glyph is centred here, whatever the classifier thinks


def score_tiling(pixels: Pixels, model: Model) -> Evidence | None:
    """The evidence of a picture that is tiled from the model's own cells; None for any other picture."""
    for tiles in model.tile_sets:
        if tiling := find_tiling(pixels, tiles.cells, tiles.baseline, tiles.tall):
            evidence = score_grid(tiling.levels, tiling.levels, tiling.grid, model, size_is_known=True)
            copies = tiling.copies[evidence.rows, evidence.columns]
            if not model.plain:  # the textbook method leaves it to the strongest output
                known = np.flatnonzero(copies >= 0)
                evidence.scores[known, tiles.classes[copies[known]]] = PERFECT_COPY
            cell = Cell(tiling.factor * tiling.grid.pitch, tiling.factor * tiling.grid.line_height)
            scores, boxes = log_softmax(evidence.scores), tiling.factor * evidence.boxes
            return replace(evidence, scores=scores, boxes=boxes, cell=cell)
    return None


def score_grid(levels: Pixels, mask: Pixels, grid: Grid, model: Model, size_is_known: bool = False) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    places, geometry = inked_cells(levels, mask, grid), model.geometry

    def windows_at(chosen: Ints, tall: float) -> Pixels:
        return cut_windows(levels, places.centres[chosen], places.baselines[chosen], grid.pitch, tall, geometry)

    specimens = specimens_of(places.shapes)
    tall = grid.tall
    windows = windows_at(specimens, tall)
    scores = model.scores(windows)
    # Text with no tall letter shows only its x-height.
    if not size_is_known and 0 < len(places.rows) < FEW_CELLS and (merit := _merit(scores) + OTHER_SIZE_COST) < 1:
        other_windows = windows_at(specimens, TALL_OVER_X_HEIGHT * tall)
        if _merit(other_scores := model.scores(other_windows)) > merit:
            tall, windows, scores = TALL_OVER_X_HEIGHT * tall, other_windows, other_scores
    # A window shows the neighbours too, so an unsure shape is seen again among others.
    unsure = np.flatnonzero((scores.max(axis=1) < SURE) & (np.bincount(places.shapes) > len(SECOND_LOOKS)))
    if unsure.size:
        others = np.concatenate([specimens_of(places.shapes, share)[unsure] for share in SECOND_LOOKS])
        scores[unsure] += model.scores(windows_at(others, tall)).reshape(len(SECOND_LOOKS), len(unsure), -1).sum(axis=0)
        scores[unsure] /= 1 + len(SECOND_LOOKS)
    if NOTHING in model.alphabet:
        scores[:, model.alphabet.index(NOTHING)] += OFF_CENTRE
    weigh_reach(scores, places.boxes[specimens], grid, model.alphabet)
    cell = Cell(grid.pitch, grid.line_height)
    scores = log_softmax(scores)[places.shapes]
    return Evidence(model.alphabet, scores, places.boxes, places.rows, places.columns, places.shapes, windows, cell)


def _merit(scores: Floats) -> float:
    return float(np.exp(scores.max(axis=1)).mean())
