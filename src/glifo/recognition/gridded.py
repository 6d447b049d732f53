"""Read a grid: one window for each distinct inked cell."""

import numpy as np

from glifo.arrays import Pixels
from glifo.document import Cell
from glifo.layout.cells import inked_cells
from glifo.layout.grid import Grid
from glifo.layout.windows import Geometry, cut_windows
from glifo.recognition.evidence import Evidence
from glifo.recognition.model import NOTHING, Model, log_softmax

OFF_CENTRE = -4.0  # log odds: the grid says that a glyph is centred here, whatever the classifier thinks


def score_grid(levels: Pixels, mask: Pixels, grid: Grid, model: Model) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    places = inked_cells(levels, mask, grid)
    first = places.specimens
    windows = cut_windows(levels, places.centres[first], places.baselines[first], grid.pitch, grid.tall, model.geometry)
    scores = log_softmax(model.scores(windows) + np.float32(OFF_CENTRE) * (np.array(model.alphabet) == NOTHING))
    cell = Cell(grid.pitch, grid.line_height)
    return Evidence(
        model.alphabet, scores[places.shapes], places.boxes, places.rows, places.columns, places.shapes, windows, cell
    )
