"""The whole of reading: picture → lines → glyphs → blocks → evidence."""

import numpy as np

from glifo.arrays import Floats, Mask, Pixels
from glifo.detection.view import View
from glifo.imaging.colour import to_grey
from glifo.layout.arrangement import Arrangement
from glifo.layout.arranging import arrange, as_lines
from glifo.layout.glyphs import Glyphs
from glifo.layout.order.panes import split_panes
from glifo.recognition.adaptation import adapt
from glifo.recognition.adaptation.box_drawing import settle_frames
from glifo.recognition.adaptation.cursors import without_cursor
from glifo.recognition.adaptation.scripts import settle_scripts
from glifo.recognition.evidence import Observation, evidence_of
from glifo.recognition.locating.cells import ask_cells
from glifo.recognition.locating.orientation import read_upright
from glifo.recognition.model import Model
from glifo.recognition.tiled import read_tiled
from glifo.recognition.verification import LEAST_BY_HAND, verify
from glifo.recognition.verification.margins import without_margins
from glifo.recognition.verification.unread import still_unread
from glifo.recognition.windows import Isolated
from glifo.threads import one_blas_thread


@one_blas_thread()
def observe(pixels: Pixels, model: Model, allowed: Mask | None = None, every_mark: bool = False) -> Observation:
    """What the model sees in a grey or RGB picture. `allowed` marks the classes that constraints leave."""
    if tiled := read_tiled(pixels, model):
        return Observation(tuple([tiled] if model.plain else settle_scripts([tiled], allowed)))
    view, glyphs, blocks, unread = locate(pixels, model, every_mark)
    blocks = blocks if every_mark else without_margins(blocks, glyphs, model.lessons)
    blocks = [pane for block in blocks for pane in split_panes(block, glyphs, model.alphabet, view.pyramid[0])]
    evidence = adapt([evidence_of(block, glyphs, view, model) for block in blocks], model)
    adapted = settle_scripts([settle_frames(without_cursor(block)) for block in evidence], allowed)
    return Observation(tuple(adapted), view.boxes_of(unread))


def locate(pixels: Pixels, model: Model, every_mark: bool = False) -> tuple[View, Glyphs, list[Arrangement], Floats]:
    """The glyphs, their blocks, and the boxes of what is illegible. With `every_mark` that is among the glyphs."""
    view, candidates, expected, _ = read_upright(to_grey(pixels), model)
    is_by_hand = isinstance(model.geometry, Isolated)
    least = 0 if every_mark else LEAST_BY_HAND if is_by_hand else 1 / 2
    glyphs, dropped = verify(candidates, view.pyramid[0], model, least)
    if is_by_hand:  # it keeps to no grid, column or paragraph, and the print beside it is not asked for
        return view, glyphs, as_lines(glyphs, model.alphabet), still_unread(dropped, glyphs)
    if (candidates := ask_cells(view.pyramid, glyphs, model)) is not glyphs:
        glyphs, more = verify(candidates, view.pyramid[0], model, least)
        dropped = np.vstack([dropped, more])
    unread = still_unread(np.vstack([expected, dropped]), glyphs)
    return view, glyphs, arrange(glyphs, model.alphabet), unread
