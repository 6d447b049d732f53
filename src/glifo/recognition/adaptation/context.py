"""The rescorer's features from the kinds of character (digit, capital and so on) in a glyph's word, row and page."""

from functools import lru_cache

import numpy as np

from glifo.arrays import Array, Floats
from glifo.blocks import UNKNOWN
from glifo.numerics import as_columns, changes, mean_by, preceding
from glifo.recognition.adaptation.shortlist import MANY, Shortlist, Text
from glifo.recognition.alphabets import GAP, KINDS, LOOK_ALIKES, WORDY, among, kinds_of, texts_of

REFERENCE_POWER = 4  # of a neighbour's confidence, which gives its weight


def describe_context(shortlist: Shortlist, text: Text, alphabet: tuple[str, ...]) -> Floats:
    """Entry × feature."""
    owners, unsure, words = shortlist.owners, shortlist.unsure, shortlist.words
    kinds, wanted = kinds_of(alphabet)[text.classes], kinds_of(alphabet)[shortlist.names]
    is_alike = among(alphabet, "".join(LOOK_ALIKES))[text.classes]
    weights, one_hot = text.confidences**REFERENCE_POWER, np.eye(len(KINDS), dtype=np.float32)
    weights[is_alike] /= 4  # they are so often taken for each other
    of_entries: list[Array] = [_traits(alphabet)[shortlist.names]]
    of_glyphs: list[Array] = [shortlist.on_grid[unsure]]

    for labels in (words, shortlist.rows, shortlist.columns, np.zeros_like(words)):
        counts = np.bincount(labels * len(KINDS) + kinds, weights, (labels.max() + 1) * len(KINDS))
        counts = counts.reshape(-1, len(KINDS))[labels[unsure]] - one_hot[kinds[unsure]] * weights[unsure, None]
        same, total = counts[owners, wanted], counts.sum(axis=1)[owners]
        of_entries += [np.log1p(same.clip(max=MANY)) / 2, (same + 0.1) / (total + 0.4)]
        of_glyphs += [np.log1p(counts.clip(max=MANY / 4))] * (labels is words)

    # The next glyph on each side within the word, and the nearest that is no look-alike.
    for telling in (np.arange(len(kinds)), np.flatnonzero(~is_alike)):
        padded = np.concatenate([[-1], telling, [-1]])
        for other in (padded[np.searchsorted(telling, unsure)], padded[np.searchsorted(telling, unsure, "right") + 1]):
            seen = one_hot[np.where((other >= 0) & (words[other] == words[unsure]), kinds[other], GAP)]
            of_glyphs += [seen, text.confidences[other]]
            of_entries.append(seen[owners, wanted])

    # How often the kind changes between neighbours, as it does in serial numbers and hashes.
    is_pair = ~changes(words) & WORDY[kinds] & preceding(WORDY[kinds])
    turns, pairs = changes(kinds), is_pair * weights * preceding(weights)
    for labels in (words, shortlist.rows, np.zeros_like(words)):
        of_glyphs.append(2 * mean_by(turns, labels, pairs + 1e-3)[labels[unsure]])
    beyond_ascii = np.bincount(text.classes, weights, len(alphabet)) @ _traits(alphabet)[:, -4:]
    of_glyphs += [np.full(len(unsure), each) for each in np.log1p(beyond_ascii.clip(max=MANY)) / 2]
    of_glyphs += [
        np.full(len(unsure), shortlist.unclear_share),
        np.log(np.bincount(words).clip(max=MANY))[words[unsure]],
    ]
    return as_columns([*of_entries, as_columns(of_glyphs)[owners]])


@lru_cache(maxsize=8)
def _traits(alphabet: tuple[str, ...]) -> Floats:
    """Class × trait. The last four tell the ranges beyond ASCII."""
    texts = texts_of(alphabet)
    is_letter = np.array([text.isalpha() for text in alphabet])
    traits = [kinds_of(alphabet) == kind for kind in KINDS] + [among(alphabet, each) for each in "0O1lI|"]
    traits += [is_letter & (texts > "~") & (texts < "Ͱ"), is_letter & (texts >= "Ͱ"), ~is_letter & (texts > "~")]
    return np.column_stack([*traits, texts == UNKNOWN]).astype(np.float32)
