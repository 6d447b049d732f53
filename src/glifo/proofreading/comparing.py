"""Which part of one text became which part of another."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from rapidfuzz.distance import Levenshtein


def corresponding(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Parts of two texts, given as words and counted in characters. Those that are equal alternate with the others.

    Whole words are matched first, since single letters often match by chance.
    """
    texts = "".join(before), "".join(after)
    olds, news = ([0, *accumulate(map(len, words))] for words in (before, after))
    for old_words, new_words in _parts(before, after):
        old = range(olds[old_words.start], olds[old_words.stop])
        new = range(news[new_words.start], news[new_words.stop])
        for old_part, new_part in _parts(texts[0][old.start : old.stop], texts[1][new.start : new.stop]):
            yield old[old_part.start : old_part.stop], new[new_part.start : new_part.stop]


def _parts(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[range, range]]:
    old = new = 0
    for same in Levenshtein.opcodes(before, after).as_matching_blocks():
        yield range(old, same.a), range(new, same.b)
        yield range(same.a, old := same.a + same.size), range(same.b, new := same.b + same.size)
