"""Find and read a picture's lines, whichever way up it lies."""

import numpy as np

from glifo.arrays import Mask, Pixels
from glifo.detection.detector import built_in_detector, vote
from glifo.detection.tracing import trace_lines
from glifo.detection.view import View
from glifo.layout.glyphs import Glyphs
from glifo.recognition.locating import read_lines
from glifo.recognition.model import Model

LEAST_GAIN = 1.5  # another way up must read this much better, since a few glyphs may read as well upside down


def read_upright(grey: Pixels, model: Model) -> tuple[View, Glyphs]:
    """The detector suspects text that runs sideways, and the line network text that stands on its head."""
    view, glyphs, is_sideways = _read(grey, 0, model)
    others = [_read(grey, 1, model)] if is_sideways else []
    for turned, seen, _ in [(view, glyphs, is_sideways), *others]:
        if _are_named(seen, model) @ (seen.upside_down - 1 / 4) > 0:
            others.append(_read(grey, turned.quarters + 2, model))
    for turned, seen, _ in others:
        if _merit(seen, model) > LEAST_GAIN * _merit(glyphs, model):
            view, glyphs = turned, seen
    return view, glyphs


def _read(grey: Pixels, quarters: int, model: Model) -> tuple[View, Glyphs, bool]:
    view = View.of(grey, quarters)
    votes, is_sideways = vote(view.pyramid, built_in_detector())
    return view, read_lines(view.pyramid, trace_lines(votes), model), is_sideways


def _are_named(glyphs: Glyphs, model: Model) -> Mask:
    return np.isin(glyphs.classes, model.blanks, invert=True)


def _merit(glyphs: Glyphs, model: Model) -> float:
    return float(_are_named(glyphs, model) @ (glyphs.confidences**2 * (1 - glyphs.upside_down))) + 1
