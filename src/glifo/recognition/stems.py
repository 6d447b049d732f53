"""Tell I from l at the start of a word, where many proportional faces draw the two alike.

Inside a word the neighbours' case decides. At its start only spelling can: l is followed by a vowel, and I seldom is.
"""

import re

import numpy as np

from glifo.arrays import Floats, Ints, Mask

SPELLING = 4.5  # log odds, which clear ink overrules
_CAPITAL = re.compile(r"(?<!\w)(?=[Il](?:[Il]{2}[a-z]|[Il]?[b-df-hj-kmnp-tvwxz][a-z]|[fnst]\b|[A-HJ-Z]{2}))")
_SMALL = re.compile(r"(?<!\w)(?=[Il]{1,2}[aeiouyáéíóúàèêäöü])")


def stem_support(alphabet: tuple[str, ...], classes: Ints, joined: Mask) -> Floats:
    """Place × class, given each place's likeliest class and whether it follows the one before with no gap."""
    support = np.zeros((len(classes), len(alphabet)), np.float32)
    if not {"I", "l"} <= set(alphabet):
        return support
    text = "".join(" " * (not tight) + (alphabet[each][:1] or " ") for each, tight in zip(classes, joined, strict=True))
    places = np.repeat(np.arange(len(classes)), 2 - joined)
    for pattern, stem in ((_CAPITAL, "I"), (_SMALL, "l")):
        support[places[[match.start() for match in pattern.finditer(text)]], alphabet.index(stem)] = SPELLING
    return support
