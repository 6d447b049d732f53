"""Read handwriting: find its size and its ink, take out the form, and let the model choose how to cut each line."""

import numpy as np

from glifo.arrays import Mask, Pixels
from glifo.imaging.measuring import to_grey
from glifo.layout.handwriting.ink import strong_strokes
from glifo.layout.handwriting.lines import find_lines
from glifo.layout.handwriting.views import View
from glifo.layout.handwriting.writing import level_ink
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.handwriting.choosing import Place, choose_places
from glifo.recognition.handwriting.glancing import glance
from glifo.recognition.handwriting.phrasing import columns_of, rows_of, without_strays
from glifo.recognition.model import Model


def observe_handwriting(pixels: Pixels, model: Model, allowed: Mask | None = None) -> Observation:
    """What a model of single glyphs reads in a grey or RGB picture, as one block."""
    grey = to_grey(pixels)
    writing = glance(pixels, grey, model)
    ink = writing and level_ink(grey, writing)
    if not ink:
        return Observation(())
    found = find_lines(strong_strokes(ink.view.grey, ink.strength), ink.size)
    chosen = (without_strays(choose_places(line, model, allowed), model, ink) for line in found)
    lines = [line for line in chosen if line]
    return Observation((_evidence(lines, ink.view, model),) if lines else ())


def _evidence(lines: list[list[Place]], view: View, model: Model) -> Evidence:
    places = [place for line in lines for place in line]
    return Evidence(
        model.alphabet,
        np.array([place.scores for place in places]),
        np.array([view.box(place.strokes.xs, place.strokes.ys) for place in places]),
        rows=np.repeat(rows_of(lines, model), [len(line) for line in lines]),
        columns=np.concatenate([columns_of(line, model) for line in lines]),
        shapes=np.arange(len(places)),
        windows=np.array([place.window for place in places]),
        cell=None,
    )
