"""Look at a picture through a model: lay it out, score its windows, and weigh what the page shows of itself."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Mask, Pixels
from glifo.document import Cell
from glifo.imaging.ink import find_ink
from glifo.layout.cells import inked_cells
from glifo.layout.grid import Grid
from glifo.layout.page import Block, Layout, lay_out
from glifo.layout.tiling import find_tiling
from glifo.layout.windows import Geometry, Isolated, cut_windows
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.model import NOTHING, Model, log_softmax
from glifo.recognition.sliding import slide


def observe(pixels: Pixels, model: Model, allowed: Mask | None = None) -> Observation:
    """What the model reads in a grey or RGB picture. `allowed` marks the classes that a cut should favour."""
    if isinstance(model.geometry, Isolated):
        from glifo.recognition.handwriting import observe_handwriting

        return observe_handwriting(pixels, model, allowed)
    return Observation(tuple(survey(pixels, model, allowed)))


def survey(pixels: Pixels, model: Model, allowed: Mask | None = None) -> list[Evidence]:
    """Every inked place of every block, however little the model makes of it."""
    for tiles in model.tiles:
        if tiling := find_tiling(pixels, tiles.cells, tiles.baseline, tiles.tall):
            levels, grid, factor = tiling
            evidence = _score_cells(levels, levels, grid, model)
            return [
                replace(
                    evidence, boxes=factor * evidence.boxes, cell=Cell(factor * grid.pitch, factor * grid.line_height)
                )
            ]
    layout = lay_out(find_ink(pixels))
    blocks = (_score_block(layout, block, model, allowed) for block in layout.blocks)
    return [replace(block, boxes=layout.in_picture(block.boxes)) for block in blocks if block and len(block.rows)]


def _score_block(layout: Layout, block: Block, model: Model, allowed: Mask | None) -> Evidence | None:
    if block.grid:
        return _score_cells(layout.levels, layout.mask, block.grid, model)
    lines = layout.lines_of(block)
    return slide(layout.levels, lines, model, allowed) if lines else None


def _score_cells(levels: Pixels, mask: Pixels, grid: Grid, model: Model) -> Evidence:
    assert isinstance(model.geometry, Geometry)
    places = inked_cells(levels, mask, grid)
    first = places.specimens
    windows = cut_windows(levels, places.centres[first], places.baselines[first], grid.pitch, grid.tall, model.geometry)
    scores = log_softmax(model.scores(windows) - 6 * (np.array(model.alphabet) == NOTHING).astype(np.float32))
    cell = Cell(grid.pitch, grid.line_height)
    return Evidence(
        model.alphabet, scores[places.shapes], places.boxes, places.rows, places.columns, places.shapes, windows, cell
    )
