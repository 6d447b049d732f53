"""From a line's glyphs to its numbers: where the spaces are, and which marks belong to no number."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from glifo.arrays import Ints
from glifo.layout.handwriting.writing import ROOMY, Ink
from glifo.recognition.handwriting.choosing import Place
from glifo.recognition.handwriting.signs import SIGNS
from glifo.recognition.model import NOTHING, Model

# Lengths are in heights of a digit.
NARROWEST_SPACE = 0.55
SPACE_OVER_USUAL = 1.6  # the step between two glyphs' middles, against the line's usual step
WIDEST_STEP = 2.2  # glyphs are apart from here on, however loosely the line is written
LONE_STEP = 1.0  # stands in for the usual step on a line that is too short to show its own
PHRASE_GAP = 1.0  # marks that are closer are judged together
WRITING = 0.3  # their mean chance of being glyphs must be above this,
SURE = 0.9  # or two must be above this
WORD_GAP = 0.35
FEWEST_LETTERS, LETTERS = 2, 0.35  # in a word with this many and this share of other marks, o and l are no 0 and 1
NARROW = 0.28
NEGLIGIBLE = 1e-9
FAINT_STROKE = 0.5  # of the writing's strength

_Marks = list[tuple[Place, str]]
"""Places with their likeliest texts."""


def without_strays(line: list[Place], model: Model, ink: Ink) -> list[Place]:
    """Without what only looks like a 1 or a sign, and with marks that are no writing made blank."""
    pairs = zip(line, _texts(line, model), strict=True)
    kept = [(place, text) for place, text in pairs if not _is_scratch(place, text, ink)]
    return [place for phrase in _grouped(kept, PHRASE_GAP) for place in _judged(phrase, model)]


def _grouped(marks: _Marks, gap: float) -> list[_Marks]:
    gaps = (other.extent[0] - one.extent[2] for (one, _), (other, _) in pairwise(marks))
    ends = [end for end, width in enumerate(gaps, 1) if width > gap]
    return [marks[start:end] for start, end in pairwise([0, *ends, len(marks)])]


def _is_scratch(place: Place, text: str, ink: Ink) -> bool:
    """Creases and margins are faint. A page's edge, or the tail of a line that was cropped off, lies at the rim."""
    if text not in ("1", *SIGNS) and place.extent[2] - place.extent[0] > NARROW:
        return False
    box = ink.view.box(place.strokes.xs, place.strokes.ys)
    at_rim = min(*box[:2], *(ink.view.sides - box[2:])) <= 1
    is_roomy = ink.view.sides[1] > ROOMY * ink.size * np.hypot(*ink.view.to_picture[1, :2])
    return bool((at_rim and is_roomy) or np.quantile(place.strokes.levels, 0.9) < FAINT_STROKE * ink.strength)


def _judged(phrase: _Marks, model: Model) -> list[Place]:
    """Marks that are mostly no glyphs become blank. They keep their places, since a transcript may name them."""
    chances = [place.chance for place, text in phrase if text not in SIGNS]
    if not chances:
        return []
    if NOTHING not in model.alphabet:  # a model learnt from a glyph set alone has nothing to judge by
        return [place for place, _ in phrase]
    is_writing = np.mean(chances) > WRITING or sum(chance > SURE for chance in chances) > 1
    blank = np.log(np.where(np.array(model.alphabet) == NOTHING, 1, NEGLIGIBLE), dtype=np.float32)
    judged = []
    for word in _grouped(phrase, WORD_GAP):
        letters = sum(text == " " for _, text in word)
        is_number = is_writing and letters < max(FEWEST_LETTERS, LETTERS * len(word))
        judged += [place if is_number and text != " " else replace(place, scores=blank) for place, text in word]
    return judged


def columns_of(line: list[Place], model: Model) -> Ints:
    """Each place's position from the line's first glyph, counting one space for each wide gap."""
    texts = np.array(_texts(line, model))
    shown = np.flatnonzero(texts != NOTHING)
    lefts, _, rights, _ = np.array([place.extent for place in line])[shown].T
    steps, gaps = np.diff(lefts + rights) / 2, lefts[1:] - rights[:-1]
    is_sign = np.isin(texts[shown], SIGNS)
    usual = np.median([*steps[~(is_sign[1:] | is_sign[:-1])], LONE_STEP])
    advances = np.ones(len(line), np.intp)
    advances[shown[1:]] += (gaps > NARROWEST_SPACE) & (steps > min(SPACE_OVER_USUAL * usual, WIDEST_STEP))
    return np.asarray(advances.cumsum() - 1 - (shown[0] if len(shown) else 0))


def rows_of(lines: list[list[Place]], model: Model) -> Ints:
    """Each line's number. A line of blank places, such as a printed label, leaves no empty line among the others."""
    is_shown = np.array([set(_texts(line, model)) != {NOTHING} for line in lines])
    return np.asarray(np.maximum((is_shown | ~is_shown.any()).cumsum() - 1, 0))


def _texts(line: list[Place], model: Model) -> list[str]:
    return [model.alphabet[place.scores.argmax()] for place in line]
