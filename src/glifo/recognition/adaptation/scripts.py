"""Letters that two scripts draw alike. The network names the shape, and the word says which letter it is."""

import unicodedata
from dataclasses import replace
from functools import lru_cache

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.numerics import log_softmax, run_starts, sum_by
from glifo.recognition.alphabets import SCRIPTS, SHAPES, among
from glifo.recognition.evidence import Evidence
from glifo.records import record

LATIN = 0
IN_PROSE = ",.;:!?-–—«»“”„()"  # between two words of one sentence; other signs part the names of a program
REFERENCES, SURE_LETTER = 3, np.log(0.9)  # letters that only one script has, by which the page is known to hold it

# Natural logarithms of odds.
FOREIGN_LETTER = -7.0  # for a letter of another script than its word's
ABSENT = np.array([-1.0, -6.0, -6.0])  # for a script that the page is not known to hold. Latin turns up anywhere
FORBIDDEN = -100.0
DECISIVE = 2.5  # the lead of a word's script, with which its neighbours have no say


@record
class _Scripts:
    """Script × class."""

    letters: Ints
    """The script's letter of that shape, or -1."""
    foreign: Mask
    """Whether it is a letter, and only of other scripts."""

    @staticmethod
    @lru_cache(maxsize=8)
    def of(alphabet: tuple[str, ...]) -> "_Scripts":
        letters = np.full((len(SCRIPTS), len(alphabet)), -1)
        numbers = {text: number for number, text in enumerate(alphabet)}
        for number, text in enumerate(alphabet):
            name = unicodedata.name(text, "").split()[:1] if len(text) == 1 and text.isalpha() else []
            if name and name[0] in SCRIPTS:
                own, shape = letters[SCRIPTS.index(name[0])], SHAPES.get(text)
                own[number] = number
                if shape in numbers and own[numbers[shape]] < 0:
                    own[numbers[shape]] = number
        return _Scripts(letters, (letters >= 0).any(axis=0) & (letters < 0))


def settle_scripts(blocks: list[Evidence], allowed: Mask | None) -> list[Evidence]:
    """Make each word one of a single script."""
    if not blocks or not (scripts := _Scripts.of(blocks[0].alphabet)).foreign[LATIN].any():
        return blocks
    sure = np.concatenate([block.classes[block.best_scores > SURE_LETTER] for block in blocks])
    has_shape = scripts.letters >= 0
    references = (has_shape & (has_shape.sum(axis=0) == 1))[:, sure].sum(axis=1)
    priors = ABSENT * (references < np.clip(references.max(), 1, REFERENCES))
    if allowed is not None:
        priors += FORBIDDEN * ~(has_shape & allowed[scripts.letters]).any(axis=1)
    is_latin = priors[LATIN] > priors[1:].max() + DECISIVE
    return [
        block if is_latin and not scripts.foreign[LATIN, block.classes].any() else _settled(block, scripts, priors)
        for block in blocks
    ]


def _settled(block: Evidence, scripts: _Scripts, priors: Floats) -> Evidence:
    best, is_letter = block.classes, np.asarray((scripts.letters >= 0).any(axis=0))
    if not len(places := np.flatnonzero(is_letter[best])):
        return block
    words = np.cumsum((np.diff(places, prepend=-2) > 1) | ~block.joined[places]) - 1
    fits = np.log(np.exp(block.scores[places]) @ np.exp(FOREIGN_LETTER * scripts.foreign.T, dtype=np.float32))
    clauses = np.cumsum(~(is_letter | among(block.alphabet, IN_PROSE))[best])
    chosen = _with_neighbours(sum_by(fits, words) + priors, clauses[places[run_starts(words)]])[words]
    scores = block.scores.copy()
    scores[places] += FOREIGN_LETTER * scripts.foreign[chosen]
    for script, letters in enumerate(scripts.letters):
        rows, shapes = (
            places[chosen == script, None],
            np.flatnonzero((letters >= 0) & (letters != np.arange(len(letters)))),
        )
        scores[rows, letters[shapes]] = np.logaddexp(scores[rows, shapes], scores[rows, letters[shapes]])
        scores[rows, shapes] += 2 * FOREIGN_LETTER
    scores[places] = log_softmax(scores[places])
    return replace(block, scores=scores)


def _with_neighbours(fits: Floats, clauses: Ints) -> Ints:
    """Each word's script. One that could be in several follows the nearest sure words of its clause.

    Between a Latin word and another it takes the other script, whose one-letter words are far commoner.
    """
    scripts, possible = fits.argmax(axis=1), fits > fits.max(axis=1, keepdims=True) - DECISIVE
    sure = np.flatnonzero(possible.sum(axis=1) == 1)
    for word in np.flatnonzero(possible.sum(axis=1) > 1):
        after = int(np.searchsorted(sure, word))
        nearest = [scripts[each] for each in sure[max(after - 1, 0) : after + 1] if clauses[each] == clauses[word]]
        alone = LATIN if fits[word, LATIN] > fits[word].max() + ABSENT[LATIN] / 2 else scripts[word]
        scripts[word] = max((each for each in nearest if possible[word, each]), default=alone)
    return np.asarray(scripts)
