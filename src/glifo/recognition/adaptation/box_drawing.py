"""Tell box-drawing lines from the hyphens, bars and equals signs that look like them."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Mask
from glifo.numerics import log_softmax
from glifo.recognition.alphabets import FRAME, JOINTS, among, kinds_of
from glifo.recognition.evidence import Evidence

BARE_DOUBLE_RULE = (0.3, 0.7)  # the chances that it is ═ and that it is =
STACKED_BARS = 3  # in one column, which make a divider
FRAMED_ODDS = 5.0  # as a logarithm
FEWEST_JOINTS = 2  # by which a block is known to be drawn with frames


def settle_frames(evidence: Evidence) -> Evidence:
    """Where no corner or junction is drawn, a line is a sign that a ligature joined, a long bar, or a mere border."""
    alphabet, best = evidence.alphabet, evidence.classes
    is_frame = kinds_of(alphabet)[best] == FRAME
    if not is_frame.any():
        return evidence
    if evidence.cell and np.count_nonzero(among(alphabet, JOINTS)[best]) >= FEWEST_JOINTS:
        return _as_frames(evidence, is_frame)
    rows, text = evidence.rows - evidence.rows.min(), np.cumsum(~is_frame)
    first, last = np.searchsorted(rows, rows), np.searchsorted(rows, rows, side="right") - 1
    is_outermost = (text == text[first] - ~is_frame[first]) | (text == text[last])
    is_border = is_frame & (not evidence.cell or among(alphabet, JOINTS + "│║")[best] & is_outermost)
    return _as_signs(evidence.only(~is_border))


def _as_frames(evidence: Evidence, is_frame: Mask) -> Evidence:
    """An unsure dash in a word that holds a frame is likely to be more of it."""
    words = np.cumsum(~evidence.joined)
    places, scores = np.flatnonzero((np.bincount(words, is_frame) > 0)[words] & ~is_frame), evidence.scores.copy()
    scores[places] = log_softmax(scores[places] + FRAMED_ODDS * among(evidence.alphabet, "─═"))
    return replace(evidence, scores=scores)


def _as_signs(evidence: Evidence) -> Evidence:
    alphabet, best = evidence.alphabet, evidence.classes
    straight = among(alphabet, "─═│")[best]
    if not straight.any():
        return evidence
    words = np.cumsum(~evidence.joined)
    mixed = np.bincount(words, ~straight)[words] > 0
    alone_in_column = np.bincount(evidence.columns, straight)[evidence.columns] < STACKED_BARS
    pluses = np.bincount(evidence.columns, among(alphabet, "+")[best])
    under_plus = pluses[evidence.columns] > 1  # a table drawn in ASCII
    scores = evidence.scores.copy()
    for line, sign, surely, perhaps in (
        ("─", "-", mixed, False),
        ("═", "=", mixed, ~mixed),
        ("│", "|", alone_in_column | under_plus, False),
    ):
        if line in alphabet and sign in alphabet:
            pair = [alphabet.index(line), alphabet.index(sign)]
            swapped, unsure = (np.flatnonzero((best == pair[0]) & which)[:, None] for which in (surely, perhaps))
            scores[swapped, pair] = scores[swapped, pair[::-1]]
            scores[unsure, pair] = np.log(BARE_DOUBLE_RULE) + np.logaddexp(*scores[unsure, pair].T)[:, None]
    return replace(evidence, scores=scores)
