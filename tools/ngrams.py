"""Count the runs of characters in real text, for the arbiter: `python -m tools.ngrams`."""

import re

import numpy as np

from glifo import storage
from glifo.arrays import Array
from glifo.recognition.adaptation import spelling
from glifo.synthesis.chance import Random
from tools.corpus import open_corpus

CHARACTERS_A_SOURCE = 4_000_000
CODE_SHARE = 0.25  # there is far more code than prose in the sources
FEWEST = 3  # occurrences: rarer n-grams would let the arbiter recognise the very text that it learns from


def count_ngrams() -> Array:
    """The table that `spelling` reads. Of two n-grams with one slot, the commoner keeps it."""
    corpus = open_corpus(Random(0), CHARACTERS_A_SOURCE)
    corpus["code"] = corpus["code"][:: round(1 / CODE_SHARE)]
    texts = dict.fromkeys(" ".join(lines) for lines in corpus.values())
    text = re.sub(r"\s+", " ", " ".join(texts))
    text = text.translate({ord(each): spelling.fold(each) for each in set(text)})
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    parts = [np.unique(spelling.sums_of(codes, each + 1), return_counts=True) for each in range(spelling.LONGEST)]
    sums, counts = map(np.concatenate, zip(*parts, strict=True))
    order = counts.argsort(kind="stable")[np.count_nonzero(counts < FEWEST) :]
    slots, checks = spelling.slots_and_checks(sums[order])
    levels = np.rint(np.log(counts[order] / FEWEST) * 1.25 + 1).clip(1, 2**spelling.COUNT_BITS - 1).astype(int)
    table = np.zeros(2**spelling.SLOT_BITS, np.uint16)
    table[slots] = checks << spelling.COUNT_BITS | levels
    return table


if __name__ == "__main__":
    storage.save(spelling.FILE, spelling.FILE_KIND, {"slots": count_ngrams()})
