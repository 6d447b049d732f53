"""How a picture is read: lines → glyphs → blocks → evidence. `reading` opens the pictures and decodes the evidence."""

import numpy as np

from glifo.arrays import Floats, Mask, Pixels
from glifo.blas import one_blas_thread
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
from glifo.recognition.verification import LEAST_FOR_HANDWRITING, verify
from glifo.recognition.verification.margins import without_margins
from glifo.recognition.verification.unread import still_unread


@one_blas_thread()
def observe(pixels: Pixels, model: Model, allowed: Mask | None = None, every_mark: bool = False) -> Observation:
    """What the model sees in a grey or RGB picture. `allowed` marks the classes that constraints leave."""
    if tiled := read_tiled(pixels, model):
        return Observation(tuple([tiled] if model.plain else settle_scripts([tiled], allowed)))
    view, glyphs, unread = locate(pixels, model, every_mark)
    if not (blocks := lay_out(glyphs, view, model)):
        return Observation((), view.boxes_of(unread))
    evidence = adapt(*evidence_of(blocks, glyphs, view, model), model)
    evidence = settle_scripts([settle_frames(without_cursor(block)) for block in evidence], allowed)
    return Observation(tuple(evidence), view.boxes_of(unread))


def locate(pixels: Pixels, model: Model, every_mark: bool = False) -> tuple[View, Glyphs, Floats]:
    """The upright picture, its glyphs, and the boxes of its unread text. `every_mark` keeps what is likely dirt too."""
    view, candidates, expected, _ = read_upright(to_grey(pixels), model)
    least = 0 if every_mark else LEAST_FOR_HANDWRITING if model.reads_handwriting else 1 / 2
    glyphs, illegible = verify(candidates, view.pyramid[0], model, least)
    if model.reads_handwriting:  # the print beside handwriting is not asked for
        return view, glyphs, still_unread(illegible, glyphs)
    if (candidates := ask_cells(view.pyramid, glyphs, model)) is not glyphs:
        glyphs, more = verify(candidates, view.pyramid[0], model, least)
        illegible = np.vstack([illegible, more])
    unread = still_unread(np.vstack([expected, illegible]), glyphs)
    if every_mark:
        return view, glyphs, unread
    glyphs, beyond = without_margins(glyphs, view.pyramid[0], model.lessons)
    return view, glyphs, np.vstack([unread, beyond])


def lay_out(glyphs: Glyphs, view: View, model: Model) -> list[Arrangement]:
    """Blocks in reading order. Handwriting keeps to no grid, column or paragraph."""
    if model.reads_handwriting:
        return as_lines(glyphs, model.alphabet)
    blocks = arrange(glyphs, model.alphabet)
    return [pane for block in blocks for pane in split_panes(block, glyphs, model.alphabet, view.pyramid[0])]
