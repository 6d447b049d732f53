"""Whether a page's doubts lie on its errors. It is counted by words, since those are what a person proofreads."""

import unicodedata
from collections import Counter

import numpy as np
from rapidfuzz.distance import LCSseq

from glifo.document import Page
from glifo.evaluation.results import DoubtCounts


def count_doubts(page: Page, true_text: str) -> DoubtCounts:
    """A word is right if it is in the longest sequence of words that the reading and the true text share.

    So is one that the true text has elsewhere: a window's panes have no one right order.
    """
    words = [word for line in page.lines for word in line.words]
    doubted = np.array([any(glyph.doubtful for glyph in word.glyphs) for word in words], bool)
    texts, truths = [unicodedata.normalize("NFC", word.text) for word in words], true_text.split()
    edits, wrong = LCSseq.editops(texts, truths), np.zeros(len(words), bool)
    missed = Counter(truths[edit.dest_pos] for edit in edits if edit.tag == "insert")
    for place in (edit.src_pos for edit in edits if edit.tag == "delete"):
        wrong[place] = not missed[texts[place]]
        missed[texts[place]] -= not wrong[place]
    return DoubtCounts(
        wrong_words=int(wrong.sum()),
        doubted_wrong_words=int(doubted[wrong].sum()),
        right_words=int((~wrong).sum()),
        doubted_right_words=int(doubted[~wrong].sum()),
        silently_wrong_pages=int((wrong.any() or missed.total() > 0) and not doubted.any() and not page.unread),
    )
