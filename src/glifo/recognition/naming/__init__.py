"""Give located glyphs the scores of a model: its line network's own, or those of its glyph classifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.blocks import UNKNOWN
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores
from glifo.numerics import log_softmax, mean_by
from glifo.recognition.alphabets import CAPITAL_HIGH, among
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.model import HOMOGLYPH_SCORE, NOTHING, Model, load
from glifo.recognition.naming.framing import Frames
from glifo.recognition.naming.symbols import merge_fragments, symbols_of
from glifo.recognition.naming.voting import LEAST_VOTE, best_readings, combined_scores
from glifo.recognition.windows import Cutter, Geometry, Isolated
from glifo.recognition.windows.isolating import isolated

SURELY_BLANK = np.log(0.9)
# A model of release 0.1.0 learnt from windows that were cut otherwise, so the first reading has a vote. From trial.
MISCUT = 0.02  # the chance that a window misleads its classifier, however sure that is
DIRT, UNSHOWN = 0.01, 0.2  # its vote for a blank, and the factor for a character that no lesson showed


def classify(glyphs: Glyphs, pyramid: Pyramid, model: Model) -> Glyphs:
    """The glyphs, which have the scores of the model's locator, with scores for the model's alphabet.

    Of handwriting, only the best reading of each line is left.

    For a glyph classifier of print this is a first reading, by which the page is verified and laid out. It is the line
    network's, which tells text from rules and dust far better, but for the symbols that only the classifier knows.
    """
    if isinstance(model.classifier, LineNetwork):
        return glyphs
    if isinstance(model.geometry, Isolated):
        windows, boxes = isolated(pyramid, glyphs, model.geometry)
        glyphs = replace(glyphs, boxes=boxes)
        return best_readings(replace(glyphs, scores=Scores.of(combined_scores(windows, glyphs, model))), model)
    (ours, theirs), chances = _counterparts(model), np.zeros((len(glyphs), len(model.alphabet)), np.float32)
    first = glyphs.scores.table()
    np.add.at(chances.T, ours, np.exp(first).T[theirs])
    if (is_symbol := symbols_of(model)).any():
        is_inked = first[:, 0] < SURELY_BLANK
        frames = _frames(glyphs, pyramid, model.geometry, load("print").alphabet).at_best_scale(model, is_inked)
        glyphs = replace(glyphs, scores=Scores.of(model.scores(frames.windows(model.geometry))))
        glyphs, is_spare = merge_fragments(glyphs, frames, is_inked, model)
        symbols = np.exp(glyphs.scores.table()) * is_symbol * is_inked[:, None]
        chances = symbols + chances * np.maximum(1 - symbols.sum(axis=1, keepdims=True), 0)
        chances[is_spare] = np.array(model.alphabet) == NOTHING
    return replace(glyphs, scores=Scores.of(_logarithms(chances)))


def classify_blocks(glyphs: Glyphs, blocks: Sequence[slice], pyramid: Pyramid, model: Model) -> tuple[Cutter, Floats]:
    """The windows of a page's glyphs, and their scores. Only now that it is laid out can they be cut exactly."""
    if isinstance(geometry := model.geometry, Isolated):
        return lambda places: windows_of(glyphs, pyramid, geometry)[places], glyphs.scores.table()
    if isinstance(model.classifier, LineNetwork):
        page = Frames.of(glyphs, pyramid)
        return lambda places: page[places].windows(geometry), glyphs.scores.table()
    frames = (_frames(glyphs[np.r_[block]], pyramid, geometry, model.alphabet) for block in blocks)
    windows = np.concatenate(
        [each.at_best_scale(model, np.ones(len(each.feet), bool)).windows(geometry) for each in frames]
    )
    chances, first = np.exp(model.scores(windows)), np.exp(glyphs.scores.table())
    # A glyph was found here, so a window that shows none is worn or miscut, and leaves it to the first reading.
    is_nothing = np.array(model.alphabet) == NOTHING
    chances = chances * ~is_nothing + (chances @ is_nothing)[:, None] * first
    if (is_symbol := symbols_of(model)).sum() < len(model.characters):
        votes = np.where(is_symbol, 1, first + LEAST_VOTE) * np.where(_shown(model), 1, UNSHOWN)
        votes[:, model.blanks] = DIRT
        chances = (chances + MISCUT * first) * votes
    return windows.__getitem__, log_softmax(_logarithms(chances))


@lru_cache(maxsize=8)
def _shown(model: Model) -> Mask:
    return np.isin(model.alphabet, [text for lesson in model.lessons for text in lesson.shown])


def _logarithms(chances: Floats) -> Floats:
    return np.log(np.maximum(chances, np.exp(HOMOGLYPH_SCORE)), dtype=np.float32)


def windows_of(glyphs: Glyphs, pyramid: Pyramid, geometry: Geometry | Isolated) -> Pixels:
    """Glyph × row × column, cut where the glyphs are said to be."""
    if isinstance(geometry, Isolated):
        return isolated(pyramid, glyphs, geometry)[0]
    return Frames.of(glyphs, pyramid).windows(geometry)


def _frames(glyphs: Glyphs, pyramid: Pyramid, geometry: Geometry, alphabet: tuple[str, ...]) -> Frames:
    is_fixed = mean_by(glyphs.fixed_pitch, glyphs.strips)[glyphs.strips] > 0.5
    return Frames.of(glyphs, pyramid).measured(among(alphabet, CAPITAL_HIGH)[glyphs.classes], is_fixed, geometry)


@lru_cache(maxsize=8)
def _counterparts(model: Model) -> tuple[Ints, Ints]:
    """The model's class for each of the line network's outputs that has one, and those outputs."""
    places = {text: place for place, text in enumerate(model.alphabet)}
    outputs = load("print").alphabet[: model.locator.names.output_size]
    found = np.array([places.get(text, places.get(UNKNOWN if text else " ", -1)) for text in outputs])
    return found[found >= 0], np.flatnonzero(found >= 0)
