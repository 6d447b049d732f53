"""The line network's vote on the glyphs that a classifier of isolated glyphs names.

The classifier sees a sharp picture of one glyph. The network sees its size, its place and its neighbours. So the
network alone tells a point from a blot and a word from a number, and the two name a digit together.
"""

from functools import lru_cache
from string import digits

import numpy as np

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.layout.glyphs import Glyphs
from glifo.numerics import log_softmax, mean_by, overlapping_pairs, sigmoid
from glifo.recognition.alphabets import among
from glifo.recognition.model import NOTHING, Model, load

OTHER = " "
"""The class of a mark that is none of the model's characters."""
SIGNS = {".": ".·•", ",": ",‚", "-": "-–—−_~"}
"""Marks that fill a window like a blot, a 1 and a stroke, each with the network's names for it."""
WRITTEN_ALIKE = {"0": "OoD°", "1": "lI|/\\()", "2": "Zz", "5": "Ss", "6": "bG", "8": "B", "9": "gq"}

# From trial on photos and cheques.
WEIGHT = 0.6  # of the network's scores beside the classifier's
LEAST_VOTE = 1e-3  # the probability below which the network's doubt counts no further
TALLEST_POINT, TALLEST_SIGN = 0.3, 0.8  # in cap heights
LETTER_SHARE = 0.6  # of a word's glyphs; with more, none of them is a digit
# The log odds of a centre that is as likely two digits' meeting as a digit, and the slope.
WEAK_PEAK, PEAK_SLOPE = -0.7, 2.0
# Of its advance and height, each way from a glyph's centre: where cores overlap, ink was read twice.
CELL_CORE = 0.36, 0.3
CLEAR_NUMBER = 0.9  # a number's mean confidence
LEAST_CHANCE = 1e-12


def combined_scores(windows: Pixels, glyphs: Glyphs, model: Model) -> Floats:
    """Glyph × class: the model's scores for these windows, with the network's, which `glyphs` holds.

    Where the model has no class for what the network sees, the probabilities add up to less than 1.
    """
    scores, alphabet, taught = model.scores(windows), np.array(model.alphabet), _taught(model)
    inked = np.asarray(windows.any(axis=(1, 2)))
    opinions = _opinions(glyphs, inked)
    small = [NOTHING, *SIGNS]
    large, is_small = np.maximum(1 - np.sum([opinions[text] for text in small], axis=0), 0), np.isin(alphabet, small)
    # What a user has taught may look like anything, so the network has no say in it.
    votes = [
        large if is_taught else opinions.get(text, large) for text, is_taught in zip(alphabet, taught, strict=True)
    ]
    scores = scores * inked[:, None] + WEIGHT * np.log(np.column_stack(votes) + LEAST_VOTE)
    chances = np.exp(log_softmax(np.where(is_small, -np.inf, scores))) * large[:, None]
    for place in np.flatnonzero(is_small):
        chances[:, place] = opinions[alphabet[place]]
    if OTHER in model.alphabet and len(glyphs):
        letters = opinions[OTHER] * (1 - chances @ (taught & ~np.char.isdigit(alphabet)))
        chances[_in_words(glyphs, letters, large)] = alphabet == OTHER
        best = chances.argmax(axis=1)
        # The teeth of a comb look like 1s, so a row of these alone is no number where the detector doubts the line.
        may_be_comb = (glyphs.line_odds <= 0) & (np.bincount(glyphs.strips)[glyphs.strips] > 1)
        is_digit = ~np.isin(alphabet, [*small, OTHER])[best] & ~((alphabet[best] == "1") & may_be_comb)
        in_number = np.bincount(glyphs.strips, is_digit)[glyphs.strips] > 0
        chances[~in_number] = alphabet == OTHER
    return np.asarray(np.log(np.maximum(chances, LEAST_CHANCE)), np.float32)


def best_readings(glyphs: Glyphs, model: Model) -> Glyphs:
    """Of a line read at several sizes only the surest stays, and whole, or a digit would be lost or doubled."""
    totals = np.exp(glyphs.scores.table()).sum(axis=1)
    glyphs = glyphs[~model.is_blank[glyphs.classes] & (totals > 1 / 2)]
    if not len(glyphs):
        return glyphs
    strips, words, sureness = glyphs.strips, glyphs.words, glyphs.confidences * (1 - glyphs.upside_down)
    merits, pairs = (np.bincount(strips, sureness) / (np.bincount(strips) + 1 / 2))[strips], _on_one_ink(glyphs)
    one, other = pairs[:, strips[pairs[0]] != strips[pairs[1]]]
    lost = np.zeros(len(glyphs), bool)
    lost[np.where(merits[one] < merits[other], one, other)] = True
    # A strip that mostly lost may still be alone in reaching another number.
    is_clear = np.bincount(words, sureness * ~lost) > CLEAR_NUMBER * (np.bincount(words) + 1 / 4)
    return glyphs[~lost & ((mean_by(lost, strips) < 1 / 2)[strips] | is_clear[words])]


def _on_one_ink(glyphs: Glyphs) -> Ints:
    """(One, other) × pair."""
    xs, ys = glyphs.centres.real, glyphs.centres.imag
    across, down = CELL_CORE[0] * glyphs.advances, CELL_CORE[1] * glyphs.cap_heights
    return np.array(overlapping_pairs(xs - across, ys - down, xs + across, ys + down))


def _opinions(glyphs: Glyphs, inked: Mask) -> dict[str, Floats]:
    """The network's probabilities for no glyph, each sign, each digit and any other character."""
    names = load("print").alphabet[: glyphs.scores.width]
    # A rule may pass for a 1, a letter or a sign. Any other digit has only lost its strokes along with the rules.
    chances = np.exp(glyphs.scores.table()) * (inked[:, None] | among(names, digits.replace("1", "")))
    chances *= sigmoid(PEAK_SLOPE * (glyphs.centre_odds[:, None] - WEAK_PEAK))
    chances[:, 0] += np.maximum(1 - chances.sum(axis=1), 0)
    heights = (glyphs.boxes[:, 3] - glyphs.boxes[:, 1]) / glyphs.cap_heights
    signs = {sign: chances @ among(names, own) * (heights < TALLEST_SIGN) for sign, own in SIGNS.items()}
    teeth = signs["."] * (heights > TALLEST_POINT)  # of a comb
    signs["."] -= teeth
    unlike = 1 - among(names, digits + "".join(SIGNS.values())) - among(names, "".join(WRITTEN_ALIKE.values())) / 2
    return {
        NOTHING: chances[:, 0] + teeth,
        # Squared, since doubt that is spread over many letters speaks for none.
        OTHER: chances[:, 1:] ** 2 @ unlike[1:],
        **signs,
        **{digit: chances @ among(names, digit + WRITTEN_ALIKE.get(digit, "")) for digit in digits},
    }


def _in_words(glyphs: Glyphs, letters: Floats, large: Floats) -> Mask:
    """The glyphs of words, in which an O or an l is a letter and a point is no decimal point. One letter is no word."""
    words = glyphs.words
    in_word = (np.bincount(words, letters) > LETTER_SHARE * np.bincount(words, large) + 1 / 2)[words]
    # Another strip may have read the same ink worse, and must not be left to speak for it.
    pairs = _on_one_ink(glyphs)
    in_word[pairs[:, in_word[pairs].any(axis=0)]] = True
    return np.asarray(in_word)


@lru_cache(maxsize=8)
def _taught(model: Model) -> Mask:
    """The characters that come from a user's pages or glyph sets."""
    texts = {text for lesson in model.lessons if lesson.kind != "built-in" for text in lesson.texts}
    return np.array([bool(text.strip()) and text in texts for text in model.alphabet])
