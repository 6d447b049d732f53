"""Read a page and keep, beside each glyph, the window that it was read from."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.blocks import UNKNOWN
from glifo.document import Page
from glifo.imaging.opening import Picture
from glifo.pipeline import observe
from glifo.recognition.alphabets import GAP, kinds_of
from glifo.recognition.decoding import decode
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.model import Model
from glifo.recognition.windows import Geometry, Isolated

LOWEST_SCORE = -1e4  # a log probability that rules a class out, but stays finite
WINDOW = 28, 24  # rows and columns, whatever the model sees, so that the pages of any models can be compared


@dataclass(frozen=True, eq=False)
class PageWindows:
    page: Page
    windows: Pixels
    """Of the size `WINDOW`, and without the neighbours' ink."""
    shown_by: Ints
    """For each glyph, in reading order, its place in `windows`."""
    readings: list[str]
    """What was read in each window."""


def sight(picture: Picture, model: Model, every_mark: bool = False) -> PageWindows:
    """With `every_mark`, or where nothing is legible, no ink is left out: a person can name what the model cannot."""
    seen = _observe(picture.pixels, model, every_mark)
    blocks, shown_by = [], []
    windows = [np.empty((0, model.geometry.height, model.geometry.width), np.uint8)]
    for evidence in seen.blocks:
        if block := decode(evidence):
            by_box = {tuple(box): place for place, box in enumerate(evidence.boxes.tolist(), sum(map(len, windows)))}
            shown_by += [by_box[glyph.box] for line in block.lines for glyph in line.glyphs]
            blocks.append(block)
            windows.append(evidence.windows(np.arange(len(evidence.rows))))
    height, width = picture.pixels.shape[:2]
    page = Page(picture.number, width, height, tuple(blocks), seen.unread)
    # Where the model cannot read the type, copies of one shape get different names by chance.
    texts = [UNKNOWN if every_mark and glyph.doubtful else glyph.text for line in page.lines for glyph in line.glyphs]
    used, firsts, places = np.unique(np.array(shown_by, np.intp), return_index=True, return_inverse=True)
    return PageWindows(page, _cores(np.concatenate(windows)[used], model.geometry), places, [texts[i] for i in firsts])


def _cores(windows: Pixels, geometry: Geometry | Isolated) -> Pixels:
    if isinstance(geometry, Geometry):
        windows = (windows * geometry.core()).astype(np.uint8)
    resized = [cv2.resize(window, WINDOW[::-1], interpolation=cv2.INTER_AREA) for window in windows]
    return np.array(resized, np.uint8).reshape(-1, *WINDOW)


def _observe(pixels: Pixels, model: Model, every_mark: bool) -> Observation:
    if not every_mark and ((seen := observe(pixels, model)).blocks or not seen.unread):
        return seen
    return Observation(tuple(map(_never_blank, observe(pixels, model.eager(), every_mark=True).blocks)))


def _never_blank(evidence: Evidence) -> Evidence:
    """A place that the model takes for dirt gets its best glyph, with the little confidence that this has."""
    blank = kinds_of(evidence.alphabet) == GAP
    return replace(evidence, scores=np.where(blank, LOWEST_SCORE, evidence.scores))
