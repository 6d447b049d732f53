"""Count the runs of characters in real text, for the rescorer: `python -m tools.ngrams`."""

import re

import numpy as np

from glifo import storage
from glifo.arrays import Array
from glifo.recognition.adaptation import spelling
from glifo.recognition.alphabets import SHAPES
from glifo.synthesis.randomness import Random
from tools.assets.corpus import open_corpus

CHARACTERS_A_SOURCE = 4_000_000
CODE_SHARE = 0.25  # there is far more code than prose in the sources
CAPITALS_SHARE = 0.1  # of English, which is counted again in capitals
LONG = 5000  # lines
FEWEST = 3  # occurrences: rarer n-grams would let the rescorer recognise the very text that it learns from


def count_ngrams() -> Array:
    """The table that `spelling` reads. Of two n-grams with one slot, the commoner keeps it."""
    corpus = open_corpus(Random(0), CHARACTERS_A_SOURCE)
    corpus["code"] = corpus["code"][:: round(1 / CODE_SHARE)]
    # A favoured language is there several times. That makes up for its short text, and a long one needs no help.
    texts = [
        " ".join(lines)
        for name, lines in corpus.items()
        if len(lines) < LONG or not name[-1].isdigit() or name[-1] == "0"
    ]
    text = re.sub(r"\s+", " ", " ".join(texts))
    folded = _codes(text.translate({ord(each): spelling.fold(each) for each in set(text)}))
    capitals = " ".join(corpus["en"][:: round(1 / CAPITALS_SHARE)]).upper()
    exact = _codes((text + capitals).translate(str.maketrans(SHAPES)))
    ngrams = [
        *spelling.sums_by_length(folded),
        *spelling.sums_by_length(exact)[: spelling.LONGEST_EXACT] + spelling.AS_WRITTEN,
    ]
    parts = [np.unique(each, return_counts=True) for each in ngrams]
    sums, counts = map(np.concatenate, zip(*parts, strict=True))
    order = counts.argsort(kind="stable")[np.count_nonzero(counts < FEWEST) :]
    slots, checks = spelling.slots_and_checks(sums[order])
    levels = np.rint(np.log(counts[order] / FEWEST) * 1.25 + 1).clip(1, 2**spelling.COUNT_BITS - 1).astype(int)
    table = np.zeros(2**spelling.SLOT_BITS, np.uint16)
    table[slots] = checks << spelling.COUNT_BITS | levels
    return table


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)


if __name__ == "__main__":
    storage.save(spelling.NGRAM_FILE, spelling.FILE_KIND, {"slots": count_ngrams()})
