"""How common each run of characters about a glyph would be under each of its names: in general, and on this page."""

from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from glifo import storage
from glifo.arrays import Array, Floats
from glifo.numerics import as_columns, mean_by
from glifo.recognition.adaptation.shortlist import MANY, Shortlist, Text
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.model import Model

NGRAM_FILE, FILE_KIND = storage.BUILT_IN_FOLDER / "ngrams.bin", "n-gram table"

LONGEST_NGRAM, LONGEST_EXACT = 5, 3  # of the n-grams that the table holds folded, and as they are written
AS_WRITTEN = np.uint64(1 << 63)  # added to the sums of the second kind
NGRAMS = [(length, place) for length in range(1, LONGEST_NGRAM + 1) for place in range(length)]
"""Each that holds a given character: its length, and that character's place in it."""
_LENGTHS, _PLACES = np.transpose(NGRAMS)
# An n-gram's hash chooses a slot of the table, which holds more of the hash and the logarithm of the count.
SLOT_BITS, CHECK_BITS, COUNT_BITS = 20, 12, 4
_FACTORS = np.cumprod(np.full(LONGEST_NGRAM, 0x9E3779B97F4A7C15, np.uint64))
_SPREAD = np.uint64(0xBF58476D1CE4E5B9)
SPACE_CODE = ord(" ")


def fold(character: str) -> int:
    """Spelling knows shapes, but no case, and takes one digit for another."""
    return ord("0" if character.isdecimal() else SHAPES.get(character, character).lower()[0])


def hashes(sums: Array) -> Array:
    """Of n-grams, from the sums of their codes times `_FACTORS`."""
    return np.asarray((sums ^ (sums >> np.uint64(29))) * _SPREAD)


def slots_and_checks(sums: Array) -> tuple[Array, Array]:
    keys = (hashes(sums) >> np.uint64(64 - SLOT_BITS - CHECK_BITS)).view(np.int64)
    return keys >> CHECK_BITS, keys & (2**CHECK_BITS - 1)


def describe_spelling(shortlist: Shortlist, text: Text, model: Model) -> tuple[Floats, Floats]:
    """Entry × feature: the counts for each entry, and how well the text around it is spelt."""
    exact, folded = _codes(model.alphabet)
    at = np.arange(len(text.classes)) + shortlist.words + LONGEST_NGRAM  # among the spaces
    page, plain = np.full((2, at[-1] + LONGEST_NGRAM + 1), SPACE_CODE, np.uint64)
    page[at], plain[at] = exact[text.classes], folded[text.classes]
    places, classes = at[shortlist.places], text.classes[shortlist.places]
    page_sums, plain_sums = sums_by_length(page), sums_by_length(plain)
    # Entry × NGRAMS: where each lies in those tables, and its sum with the entry's name in the glyph's place.
    ngrams = places[:, None] + ((_LENGTHS - 1) * len(page) - _PLACES)
    as_written, as_spelt = (
        sums.take(ngrams) + (codes[shortlist.names] - codes[classes])[:, None] * _FACTORS[_PLACES]
        for sums, codes in ((page_sums, exact), (plain_sums, folded))
    )
    known = _commonness(np.hstack([as_spelt, as_written[:, : NGRAMS.index((LONGEST_EXACT + 1, 0))] + AS_WRITTEN]))

    confidences = np.ones(len(page), np.float32)
    confidences[at] = text.confidences**2
    weights = _shifted(confidences).cumprod(axis=0)
    taught, counts = _taught_pairs(model)
    bits = (32 * LONGEST_NGRAM * len(page) + 32 * len(taught)).bit_length() - 2

    def slots(sums: Array) -> Array:
        return (hashes(sums) >> np.uint64(64 - bits)).view(np.int64)

    table = np.bincount(slots(np.append(page_sums, taught)), np.append(weights, counts), 2**bits)
    seen = table[slots(as_written)] - weights.take(ngrams) * (shortlist.names == classes)[:, None]

    fluency = []
    for length in (3, LONGEST_NGRAM):
        commonness = _commonness(plain_sums[length - 1, at - length // 2])
        fluency += [
            mean_by(commonness, labels)[labels[shortlist.places]] for labels in (shortlist.words, shortlist.rows)
        ]
        fluency.append(np.full(len(places), commonness.mean()))
    return as_columns([known, np.log1p(3 * seen.clip(0, MANY)) / 3]), as_columns(fluency)


def sums_by_length(codes: Array) -> Array:
    """Length × start, for every n-gram of a text. Those that run off its end are cut short."""
    sums = _shifted(codes)
    sums *= _FACTORS[:, None]
    for shorter, longer in pairwise(sums):
        longer += shorter
    return sums


def _shifted(values: Array) -> Array:
    """Distance × place: what stands at each place, and so far after it. Beyond the end stand zeros."""
    table = np.zeros((LONGEST_NGRAM, len(values)), values.dtype)
    for distance, row in enumerate(table):
        row[: len(values) - distance] = values[distance:]
    return table


def _commonness(sums: Array) -> Floats:
    slots, checks = slots_and_checks(sums)
    entries = _table()[slots]
    return np.asarray((entries >> COUNT_BITS == checks) * (entries & (2**COUNT_BITS - 1)) * np.float32(1 / 5))


@cache
def _table() -> Array:
    return storage.load(NGRAM_FILE, FILE_KIND, lambda state: np.asarray(state["slots"]))


@lru_cache(maxsize=8)
def _codes(alphabet: tuple[str, ...]) -> Array:
    """(Exact, folded) × class."""
    return np.array([(_code(text), fold(text[:1] or " ")) for text in alphabet], np.uint64).T


def _code(text: str) -> int:
    return sum(ord(character) * 31**place for place, character in enumerate(SHAPES.get(text, text) or " ")) % 2**64


@lru_cache(maxsize=8)
def _taught_pairs(model: Model) -> tuple[Array, Floats]:
    """The sums of the pairs in the transcripts that taught the model, and their counts."""
    pairs = [
        (_code(first), _code(second), count)
        for lesson in model.lessons
        for first, counts in lesson.pairs.items()
        for second, count in counts.items()
    ]
    table = np.array(pairs, np.uint64).reshape(-1, 3)
    return table[:, :2] @ _FACTORS[:2], table[:, 2].astype(np.float32)
