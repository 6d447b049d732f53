"""The one place that decides what is text, what is text that cannot be read, and what is neither.

The line network offers many candidates: glyphs, but also icons, rules, dust, and the same ink read twice. A small
network, the verifier, judges each by how it was read and by what stands around it.
"""

from dataclasses import replace
from enum import IntEnum
from functools import cache

import numpy as np

from glifo import storage
from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.layout.glyphs import Finder, Glyphs
from glifo.nn import Network
from glifo.numerics import (
    boxes_by,
    changes,
    differences,
    following,
    marked,
    mean_by,
    overlapping_pairs,
    preceding,
    quantile,
    run_numbers,
)
from glifo.recognition.alphabets import WORDY, among, kinds_of
from glifo.recognition.model import Model
from glifo.recognition.verification.candidates import Candidates
from glifo.recognition.verification.features import describe
from glifo.recognition.windows import Geometry

VERIFIER_FILE = storage.BUILT_IN_FOLDER / "verifier.bin"

LEAST_FOR_HANDWRITING = 0.02  # whoever asks for handwriting expects no icons, and the verifier doubts large lone digits
CROP, LEAST_IN_CROP = 10_000, 0.2  # pixels, and the probability that will do there if nothing has more
CLEAR_IN_CELL = 0.4  # the share by which the threshold falls for a clear glyph in a grid, or lone signs would be lost
CLARITY_POWER = 4  # of a confidence, so that only one near 1 counts as clear
INK_CORE = 0.3  # of its ink, each way from the middle: two candidates whose cores overlap have read the same ink
# When two strips read the same ink: the bonus for each of the detector's log odds, and for a grid's strip.
LINE_BONUS, GRID_BONUS = 0.04, 0.3
ILLEGIBLE = 0.3  # a phrase with a smaller share of right glyphs is reported as unread, rather than given as nonsense
# A phrase is reported as unread if this many glyphs are expected among its candidates that were nearly kept.
UNREAD_GLYPHS, NEARLY = 1.5, 0.25
TAUGHT = 0.95  # the confidence with which a taught model overrules the verifier
SPACE_LEFT = 0.4  # cap heights that a dropped candidate must leave between its neighbours, to part them


class Verdict(IntEnum):
    """The verifier's outputs."""

    NO_GLYPH = 0
    MISREAD = 1  # or located badly
    RIGHT = 2


@cache
def built_in_verifier() -> Network:
    return Network.load(VERIFIER_FILE)


def verify(glyphs: Glyphs, grey: Pixels, model: Model, least: float = 1 / 2) -> tuple[Glyphs, Floats]:
    """The candidates that are glyphs with more than the `least` probability, and the boxes of text that is unread."""
    if not len(glyphs):
        return glyphs, np.empty((0, 4))
    candidates = Candidates.of(glyphs, model)
    (real, right), phrases = _judged(candidates, grey), candidates.phrases
    kept = real > least * (1 - CLEAR_IN_CELL * _clarity_in_cell(candidates)) if least else candidates.presences > 1 / 2
    if least and not kept.any() and grey.size < CROP:  # it was cut out for its text
        kept = real > min(least, LEAST_IN_CROP)
    duplicates = _duplicates(candidates, kept, right)
    kept &= ~duplicates
    if least:
        named = np.maximum(right, real * candidates.confidences**CLARITY_POWER)  # even if ill framed
        kept &= (np.bincount(phrases, kept * (named - ILLEGIBLE * real)) > -ILLEGIBLE / 3)[phrases]
    lost = np.maximum(real, candidates.presences * glyphs.upside_down / 2) * ~(kept | duplicates)
    unread = np.flatnonzero((lost > NEARLY) & (np.bincount(phrases, lost * (lost > NEARLY)) > UNREAD_GLYPHS)[phrases])
    boxes = boxes_by(glyphs.boxes[unread], run_numbers(phrases[unread])) if len(unread) else np.empty((0, 4))
    return _closed_up(candidates.as_glyphs(kept), np.flatnonzero(kept), real, lost, phrases), boxes


def _clarity_in_cell(candidates: Candidates) -> Floats:
    """How clear each is, if it stands on a grid and is inked as strongly as the letters are. Otherwise 0."""
    glyphs, usual = candidates.glyphs, np.append(candidates.glyphs.contrasts[candidates.are_obvious], np.inf)
    is_inked = (glyphs.finders & Finder.GRID > 0) & (glyphs.contrasts > quantile(usual, 1 / 2) / 2)
    return np.asarray(is_inked * candidates.confidences**CLARITY_POWER)


def _judged(candidates: Candidates, grey: Pixels) -> Floats:
    """(That it is a glyph, that it is read rightly) × candidate."""
    chances, model = np.array([np.ones(len(candidates.names)), candidates.shares[:, 0]]), candidates.model
    if not candidates.are_obvious.all():
        verdicts = built_in_verifier().predict(describe(candidates, grey))
        chances[:, ~candidates.are_obvious] = 1 - verdicts[:, Verdict.NO_GLYPH], verdicts[:, Verdict.RIGHT]
    chances = np.maximum(chances, candidates.confidences * _end_clear_words(candidates, grey.shape[1]))
    is_taught = model.lessons and isinstance(model.geometry, Geometry)
    return np.asarray(np.maximum(chances, _taught_words(candidates)) if is_taught else chances)


def _end_clear_words(candidates: Candidates, width: int) -> Mask:
    """Letters and stops at the end of a phrase of obvious text, with room after them.

    Most drawn lines run off their panel, so the verifier takes a last r for the half of an n far too readily.
    """
    glyphs, names, alphabet = candidates.glyphs, candidates.names, candidates.model.alphabet
    is_last = following(changes(candidates.phrases))
    goes_on = preceding(candidates.are_obvious) & ~changes(candidates.words)
    has_room = glyphs.boxes[:, 2] < width - glyphs.cap_heights / 4
    return np.asarray(is_last & goes_on & has_room & (WORDY[kinds_of(alphabet)] | among(alphabet, ".,:!?"))[names])


def _taught_words(candidates: Candidates) -> Floats:
    """The confidence of glyphs in words that a taught model reads surely. The verifier knows only the built-in one."""
    words, confidences = candidates.words, candidates.confidences
    is_letter = WORDY[kinds_of(candidates.model.alphabet)[candidates.names]]
    is_word = np.bincount(words, is_letter * (confidences > TAUGHT)) > np.maximum(np.bincount(words) / 2, 1)
    return np.asarray(confidences * (confidences > TAUGHT) * is_word[words])


def _duplicates(candidates: Candidates, kept: Mask, right: Floats) -> Mask:
    """Candidates on ink that another strip has read better."""
    glyphs, words = candidates.glyphs, candidates.words
    starts, ends = np.ascontiguousarray(glyphs.boxes.T).reshape(2, 2, -1)
    reach = INK_CORE * np.maximum(ends - starts, [glyphs.advances, glyphs.cap_heights / 2])
    cores = np.concatenate([(starts + ends) / 2 - reach, (starts + ends) / 2 + reach])
    phrases = boxes_by(cores.T, candidates.phrases)
    near = marked(np.concatenate(overlapping_pairs(*phrases.T)), len(phrases))[candidates.phrases].nonzero()[0]
    if not len(near):  # as on most level pages
        return np.zeros_like(kept)
    one, other = near[np.array(overlapping_pairs(*cores[:, near]))]
    # Score by word, since half a line may be in reverse video, and by strip, so that the winner seldom changes.
    merits = sum(
        np.bincount(each, right * kept)[each] / (np.bincount(each, kept)[each] + 1 / 4)
        for each in (words, glyphs.strips)
    )
    merits = np.where(
        kept, merits + LINE_BONUS * glyphs.line_odds + GRID_BONUS * (glyphs.finders & Finder.GRID > 0), -np.inf
    )
    pairs = np.where(merits[one] < merits[other], (other, one), (one, other))
    winners, losers = pairs[:, (glyphs.strips[one] != glyphs.strips[other]) & kept[pairs[0]]]
    # Drop a whole word if most of its glyphs lost. Its glyphs then suppress no others.
    is_lost = (mean_by(marked(losers, len(glyphs)), words, kept) > 1 / 2)[words]
    return np.asarray(is_lost | marked(losers[~is_lost[winners]], len(glyphs)))


def _closed_up(text: Glyphs, places: Ints, real: Floats, lost: Floats, phrases: Ints) -> Glyphs:
    """With the spaces that dropped candidates leave, and with the doubt whether they were rightly dropped."""
    parted = (differences(places) > 1) & (text.gaps > SPACE_LEFT)
    spaced = np.maximum(text.spaced, parted)
    is_inside = ~changes(phrases)
    beside = np.maximum(preceding(lost) * is_inside, following(lost * is_inside))
    sure_of_space = np.where(changes(phrases[places]), 1, np.maximum(spaced, 1 - spaced))
    return replace(text, spaced=spaced, certainties=(real * (1 - beside))[places] * sure_of_space)
