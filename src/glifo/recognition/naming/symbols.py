"""The characters that a glyph classifier knows and the line network does not, and how they are found."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from glifo.arrays import Floats, Mask, Pixels
from glifo.detection.lines import BASELINE, CAP_HEIGHT, STRIP_HEIGHT, evened
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores
from glifo.numerics import mean_by, ranks_in_runs
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.line_network import FEATURE_STEP, LineNetwork, features_at
from glifo.recognition.model import NOTHING, Model, load
from glifo.recognition.naming.framing import Frames
from glifo.recognition.windows import Geometry, cut_windows

TRIED_A_CLASS = 4
KNOWN = 0.1  # the chance that the line network gives a character's examples. It may well confuse 0 with O
FAMILIAR_TYPEFACE = 0.7  # and the median of that over the characters, below which the whole typeface is strange to it
SURE_SYMBOL = 0.9
# In advances: where a classifier looks around an unsure glyph, how near a symbol may come to a sure one, and how far
# its marks lie from its centre.
SHIFTS, LEAST_SPACING, MARK_REACH = (-0.36, -0.24, -0.12, 0, 0.12, 0.24, 0.36), 0.75, 0.6
MOST_MARKS = 3  # that one symbol may have on each side of another


@lru_cache(maxsize=8)
def symbols_of(model: Model) -> Mask:
    """The classes in which the line network has no say: all but those whose stored windows it reads as the model does.

    Only models of release 0.1.0 and plain ones store windows, and a plain one is to stay the textbook's method.
    """
    lessons, network = [lesson for lesson in model.lessons if lesson.texts], model.locator
    if model.plain or not lessons:
        return np.isin(model.alphabet, model.characters)
    assert isinstance(model.geometry, Geometry)
    outputs = load("print").alphabet[: network.names.output_size]
    places = {text: place for place, text in enumerate(outputs)}
    labels = np.array([places.get(SHAPES.get(text, text), 0) for lesson in lessons for text in lesson.texts])
    order = np.argsort(labels, kind="stable")
    tried = order[ranks_in_runs(labels[order]) < TRIED_A_CLASS]
    chances = _read(np.concatenate([lesson.windows for lesson in lessons])[tried], model.geometry, network)
    right = mean_by(chances[np.arange(len(tried)), labels[tried]], labels[tried])
    shown = np.unique(labels)
    is_misread = (right[shown] < KNOWN) | (np.median(right[shown]) < FAMILIAR_TYPEFACE)
    known = set(outputs).difference(outputs[label] for label in shown[is_misread])
    known = known.difference(*(lesson.shown for lesson in model.lessons if lesson.strips))
    return np.isin(model.alphabet, [text for text in model.characters if SHAPES.get(text, text) not in known])


def _read(windows: Pixels, geometry: Geometry, network: LineNetwork) -> Floats:
    """Window × output: the network's chances, where the windows stand in a strip."""
    scale, row = CAP_HEIGHT / geometry.cap_height, np.hstack(list(np.pad(windows, ((0, 0), (0, 0), (1, 1)))))
    width = round((geometry.width + 2) * scale / FEATURE_STEP) * FEATURE_STEP
    in_strip = Geometry(width, STRIP_HEIGHT, width, BASELINE, CAP_HEIGHT)
    middles = np.arange(len(windows)) + 0.5
    pitch, baselines = geometry.width + 2, np.full(len(windows), geometry.baseline)
    strip = np.hstack(list(cut_windows(row, middles * pitch, baselines, pitch, geometry.cap_height, in_strip)))
    features = network.session.predict(evened(strip)[None, ..., None])["features"][0, 0]
    return network.names.predict(features_at(features, middles * width))


def merge_fragments(glyphs: Glyphs, frames: Frames, is_inked: Mask, model: Model) -> tuple[Glyphs, Mask]:
    """The line network may find only the marks of a symbol, so the classifier looks around them.

    `glyphs` have the classifier's scores. Returns them with each symbol centred, and which are its other marks.
    """
    assert isinstance(model.geometry, Geometry)
    is_symbol, is_spare = symbols_of(model), np.zeros(len(glyphs), bool)
    is_sure = np.isin(model.alphabet, model.characters)[glyphs.classes] & (glyphs.confidences > SURE_SYMBOL) & is_inked
    if not (NOTHING in model.alphabet and is_symbol.any() and is_sure.any()):
        return glyphs, is_spare
    unsure, symbols = np.flatnonzero(is_inked & ~is_sure), np.flatnonzero(is_sure & is_symbol[glyphs.classes])
    tried = np.append(symbols, unsure.repeat(len(SHIFTS)))
    tries = frames[tried].moved(np.append(np.zeros(len(symbols)), np.tile(SHIFTS, len(unsure))))
    moved = tries[np.arange(len(symbols), len(tried))]
    scores = np.vstack([glyphs.scores.table(symbols), model.scores(moved.windows(model.geometry))])
    merits, is_placed = np.exp(scores[:, is_symbol].max(axis=1)), is_sure & ~is_symbol[glyphs.classes]
    glyphs, table, order = glyphs[np.arange(len(glyphs))], glyphs.scores.table(), np.argsort(-merits)
    for best in order[merits[order] > SURE_SYMBOL]:
        glyph, advance = tried[best], abs(tries.pitches[best])
        centre = tries.feet[best] - glyphs.downs[glyph] / 2
        beside = np.arange(max(glyph - MOST_MARKS, 0), min(glyph + MOST_MARKS + 1, len(glyphs)))
        beside = beside[(glyphs.strips[beside] == glyphs.strips[glyph]) & ~is_spare[beside]]
        distances = abs(glyphs.centres[beside] - centre) / advance
        if not is_spare[glyph] and (distances[is_placed[beside]] > LEAST_SPACING).all():
            marks = np.union1d(beside[distances < MARK_REACH], glyph)
            glyphs.boxes[glyph] = *glyphs.boxes[marks, :2].min(axis=0), *glyphs.boxes[marks, 2:].max(axis=0)
            table[glyph], glyphs.centres[glyph], glyphs.advances[glyph] = scores[best], centre, advance
            is_spare[marks], is_spare[glyph], is_placed[glyph] = True, False, True
    return replace(glyphs, scores=Scores.of(table)), is_spare
