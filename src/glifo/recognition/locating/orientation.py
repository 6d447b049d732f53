"""Find and read a picture's lines, whichever way up it lies."""

from typing import NamedTuple

import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.detection.detector import built_in_detector
from glifo.detection.levels import vote
from glifo.detection.tracing import line_around_ink, text_boxes, trace_lines, within_budget
from glifo.detection.view import View
from glifo.layout.glyphs import Glyphs
from glifo.numerics import overlapping_pairs
from glifo.recognition.locating.strips import read_lines
from glifo.recognition.model import Model

# Another way up must read so many times better, with so many glyphs added to both: a few read as well upside down.
LEAST_TURN_GAIN, FREE_GLYPHS = 1.5, 8
SUSPECT = 0.25  # the glyphs' mean chance of standing on their heads, above which the page is tried that way
SURELY_TEXT = 0.5  # log odds


class Attempt(NamedTuple):
    """To read a picture one way up."""

    view: View
    candidates: Glyphs
    expected: Floats
    """Boxes in which the detector is sure of text, or in which it found some that was not read."""
    is_sideways: bool


def read_upright(grey: Pixels, model: Model) -> Attempt:
    """The detector suspects text that runs sideways, and the line network text that stands on its head."""
    best = _read(grey, 0, model)
    others = [_read(grey, 1, model)] if best.is_sideways else []
    for each in [best, *others]:
        if ~model.is_blank[each.candidates.classes] @ (each.candidates.upside_down - SUSPECT) > 0:
            others.append(_read(grey, each.view.quarters + 2, model))
    for other in others:
        if _merit(other.candidates, model) > LEAST_TURN_GAIN * _merit(best.candidates, model):
            best = other
    return best


def _read(grey: Pixels, quarters: int, model: Model) -> Attempt:
    view = View.of(grey, quarters)
    votes, is_sideways = vote(view.pyramid, built_in_detector())
    lines, skipped = within_budget(trace_lines(votes))
    # A lone glyph gives the detector little to go by.
    if view.margin and all(line.odds < SURELY_TEXT for line in lines):
        lines += line_around_ink(view.pyramid[0])
    expected = text_boxes([line for line in lines if line.odds > SURELY_TEXT] + skipped)
    return Attempt(view, read_lines(view.pyramid, lines, model), expected, is_sideways)


def _merit(glyphs: Glyphs, model: Model) -> float:
    """About how many glyphs are read well. Ink that several strips have read counts once."""
    glyphs = glyphs[~model.is_blank[glyphs.classes]]
    xs, ys, reach = glyphs.centres.real, glyphs.centres.imag, glyphs.advances / 4
    pairs = overlapping_pairs(xs - reach, ys - reach, xs + reach, ys + reach)
    readings = 1 + np.bincount(np.append(*pairs), minlength=len(glyphs))
    return float(np.sum(glyphs.confidences**2 * (1 - glyphs.upside_down) / readings)) + FREE_GLYPHS
