"""Spaces where there is no grid: from the room between glyphs, less the room that their shapes usually keep."""

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.imaging.marks import middles, widths
from glifo.layout.windows import NATURAL_PITCH
from glifo.numerics import off_whole
from glifo.recognition.alphabets import texts_of
from glifo.recognition.model import Model

# In tall heights.
USUAL_BEARING = 0.06
NARROWEST_SPACE = 0.21  # a little over half a usual one
SPACE_RANGE = (0.15, 0.45)
WIDEST_SPACE = 2.0  # justified lines stretch one space this far; a wider gap sets a table's columns apart
FIXED_PITCHES = (0.68, 1.25)
ON_PITCH = 0.255  # of a cell
THIN_ONE, SEGMENT_PITCH = 0.27, 0.98
FEWEST_STEPS = 8


def columns_of(boxes: Ints, rows: Ints, talls: Floats, classes: Ints, model: Model) -> Ints:
    """Each glyph's position in its line, with spaces and indents counted."""
    if not len(boxes):
        return np.empty(0, int)
    first = np.diff(rows, prepend=-1) != 0
    bearings = np.full((len(classes), 2), USUAL_BEARING) if model.bearings is None else model.bearings[classes]
    room = (boxes[:, 0] - np.roll(boxes[:, 2], 1)) / talls - bearings[:, 0] - np.roll(bearings[:, 1], 1)
    steps = _fixed_steps(np.diff(middles(boxes)[0], prepend=0) / talls, first)
    if steps is None:
        steps = 1 + np.where(room > WIDEST_SPACE, np.round(room / NATURAL_PITCH), room > _space_threshold(room[~first]))
        steps[_segment_ones(boxes, talls, texts_of(model.alphabet)[classes]) & ~first] = 1
    steps[first] = ((boxes[first, 0] - boxes[first, 0].min()) / (NATURAL_PITCH * talls[first]) + 0.2).astype(int)
    totals = steps.cumsum()
    return np.asarray(totals - np.maximum.accumulate(np.where(first, totals - steps, 0)), int)


def _segment_ones(boxes: Ints, talls: Floats, texts: Array) -> Mask:
    """The 1s of a seven-segment number. Each is a bare stroke at the right of its cell, and the rest is no space."""
    ones = (texts == "1") & (widths(boxes) < THIN_ONE * talls)
    if ones.any():
        digits = np.flatnonzero(np.char.isdigit(texts.astype(str)) | (texts == "-"))
        ones[digits] &= np.diff(boxes[digits, 2], prepend=-np.inf) < SEGMENT_PITCH * talls[digits]
    return np.asarray(ones)


def keeps_pitch(boxes: Ints, tall: float) -> bool:
    """Whether the glyphs of one line stand at equal steps."""
    distances = np.diff(middles(boxes)[0], prepend=0) / tall
    return len(boxes) > 2 and _fixed_steps(distances, np.arange(len(boxes)) == 0) is not None


def _fixed_steps(distances: Floats, first: Ints) -> Floats | None:
    """Cells from glyph to glyph where they keep a pitch, as in a crop too short for its grid to be found."""
    between = distances[~first]
    if not len(between) or between.min() <= 0:
        return None
    pitch = np.median(between[between <= 1.5 * between.min()])
    if not FIXED_PITCHES[0] < pitch < FIXED_PITCHES[1] or (off_whole(between / pitch) > ON_PITCH).any():
        return None
    return np.asarray(np.maximum(np.round(distances / pitch), 1))


def _space_threshold(room: Floats) -> float:
    """Halfway between the usual room within words and the usual space."""
    if len(room) < FEWEST_STEPS:
        return 1.3 * NARROWEST_SPACE
    tracking = float(np.quantile(room, 0.4))
    spaces = room[room > tracking + NARROWEST_SPACE]
    halfway = np.clip((np.median(spaces) - tracking) / 2, *SPACE_RANGE) if spaces.size else NARROWEST_SPACE
    return tracking + float(halfway)
