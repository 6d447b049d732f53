"""Look at a picture through a model: lay it out, score its windows, and weigh what the page shows of itself."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Ints, Mask, Pixels
from glifo.document import UNKNOWN
from glifo.imaging.ink import find_ink
from glifo.imaging.measuring import to_grey
from glifo.layout.lines import loose_lines
from glifo.layout.page import Block, Layout, lay_out
from glifo.layout.windows import Isolated
from glifo.recognition.adapting import adapt
from glifo.recognition.context import FRAME, GAP, SIGN, kinds_of
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.gridded import score_grid, score_tiling
from glifo.recognition.model import Model
from glifo.recognition.sliding import slide
from glifo.recognition.tidying import tidy

CLEAR = np.log(0.9)
UPRIGHT_SHARE = 0.8  # of clear glyphs; with fewer, the page may be turned
FEWEST_TURNED = 12  # glyphs; fewer read as well upside down too often
TURNED_GAIN = 1.3
TRIAL_SIDE = 30  # of the square on which turns are tried, in sizes of a glyph


def observe(pixels: Pixels, model: Model, allowed: Mask | None = None) -> Observation:
    """What the model reads in a grey or RGB picture. `allowed` marks the classes that a cut should favour."""
    if isinstance(model.geometry, Isolated):
        from glifo.recognition.handwriting import observe_handwriting

        return observe_handwriting(pixels, model, allowed)
    if tiled := score_tiling(pixels, model):
        return Observation((tiled,))
    blocks, on_paper = _upright(to_grey(pixels), model, allowed)
    return tidy([adapt(block, model) for block in blocks], on_paper)


def survey(pixels: Pixels, model: Model, allowed: Mask | None = None) -> list[Evidence]:
    """Every inked place of every block as the model alone scores it, however little it makes of them."""
    tiled = score_tiling(pixels, model)
    return [tiled] if tiled else _upright(to_grey(pixels), model, allowed)[0]


def _upright(grey: Pixels, model: Model, allowed: Mask | None) -> tuple[list[Evidence], bool]:
    """Read the picture as it lies, or turned by the quarters at which a part of it reads clearly better."""
    blocks, on_paper = _look(grey, model, allowed)
    clear = _clear_glyphs(blocks)
    if len(clear) < FEWEST_TURNED or clear.mean() > UPRIGHT_SHARE:
        return blocks, on_paper
    boxes = np.concatenate([block.boxes for block in blocks])
    reach = TRIAL_SIDE * np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) / 2
    x, y = boxes[abs(boxes[:, :2] - np.median(boxes[:, :2], axis=0)).sum(axis=1).argmin(), :2]
    part = grey[max(int(y - reach), 0) : int(y + reach), max(int(x - reach), 0) : int(x + reach)]
    trials = [_clear_glyphs(_look(_turned(part, quarters), model, None)[0]) for quarters in range(4)]
    merits = [trial.sum() * trial.mean() if trial.size else 0 for trial in trials]
    quarters = int(np.argmax(merits))
    if merits[quarters] <= max(TURNED_GAIN * merits[0], FEWEST_TURNED / 2) or trials[quarters].mean() < 0.5:
        return blocks, on_paper
    turned, turned_on_paper = _look(_turned(grey, quarters), model, allowed)
    if _clear_glyphs(turned).sum() <= clear.sum():
        return blocks, on_paper
    return [replace(block, boxes=_turned_back(block.boxes, quarters, grey.shape)) for block in turned], turned_on_paper


def _look(grey: Pixels, model: Model, allowed: Mask | None) -> tuple[list[Evidence], bool]:
    ink = find_ink(grey)
    layout = lay_out(ink)
    blocks = (_score(layout, block, model, allowed) for block in layout.blocks)
    found = [replace(block, boxes=layout.unwarped(block.boxes)) for block in blocks if block and len(block.rows)]
    return [block.enlarged(ink.reduction) for block in found], not ink.rigid or layout.warp is not None


def _score(layout: Layout, block: Block, model: Model, allowed: Mask | None) -> Evidence | None:
    if block.grid:
        return score_grid(layout.ink.levels, layout.ink.mask, block.grid, model)
    lines = loose_lines(block.region, layout.ink)
    return slide(layout.ink.levels, lines, model, allowed) if lines else None


def _clear_glyphs(blocks: list[Evidence]) -> Mask:
    """For each letter, digit or unknown glyph, whether it is clearly a known one. Signs read well any way up."""
    if not blocks:
        return np.empty(0, bool)
    alphabet, scores = blocks[0].alphabet, np.concatenate([block.scores for block in blocks])
    best = scores.argmax(axis=1)
    unknown = np.array(alphabet)[best] == UNKNOWN
    clear = (scores[np.arange(len(best)), best] > CLEAR) & ~unknown
    return np.asarray(clear[~np.isin(kinds_of(alphabet)[best], (GAP, SIGN, FRAME)) | unknown])


def _turned(grey: Pixels, quarters: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(grey, quarters))


def _turned_back(boxes: Ints, quarters: int, shape: tuple[int, ...]) -> Ints:
    for turn in reversed(range(quarters)):
        width = shape[1 - turn % 2]
        boxes = np.stack([width - boxes[:, 3], boxes[:, 0], width - boxes[:, 1], boxes[:, 2]], axis=1)
    return boxes
