"""Tell box-drawing lines from the hyphens, bars and equals signs that look like them."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.imaging.marks import heights, widths
from glifo.layout.cells import cell_size
from glifo.layout.grid import Grid
from glifo.recognition.alphabets import FRAME, among, kinds_of
from glifo.recognition.evidence import Evidence

FALLS_SHORT, REACHES_EDGES = -8.0, -2.5  # log odds; ligatures join hyphens, and some bars are long
BARE_DOUBLE_RULE = (0.3, 0.7)  # the chances that it is ═ and that it is =
SHORTEST_LINE = 1.45  # tall heights; loose line spacing leaves gaps between box-drawing lines


def weigh_reach(scores: Floats, boxes: Ints, grid: Grid, alphabet: tuple[str, ...]) -> None:
    """Lines reach their cell's edges, and signs do not. The window blurs the pixel that decides. In place."""
    width, height = cell_size(grid)
    for line, signs, reaches, falls_short in (
        ("─", "-–—", widths(boxes) >= width, widths(boxes) < width),
        ("│", "|¦", heights(boxes) >= height, heights(boxes) < min(height, SHORTEST_LINE * grid.tall)),
    ):
        if line in alphabet:
            scores += np.outer(falls_short, FALLS_SHORT * among(alphabet, line))
            scores += np.outer(reaches, REACHES_EDGES * among(alphabet, signs))


def undo_ligatures(evidence: Evidence) -> Evidence:
    """Coding faces join -> and === into lines. Where nothing else is drawn, such a line is likelier the signs."""
    alphabet, best = evidence.alphabet, evidence.scores.argmax(axis=1)
    level = among(alphabet, "─═")[best]
    if not level.any() or ((kinds_of(alphabet)[best] == FRAME) & ~level).sum() > 1:
        return evidence
    scores = evidence.scores.copy()
    words = np.cumsum((np.diff(evidence.columns, prepend=0) != 1) | (np.diff(evidence.rows, prepend=0) != 0))
    mixed: Mask = np.bincount(words, ~level)[words] > 0
    for line, sign, bare in (("─", "-", False), ("═", "=", True)):
        if line in alphabet and sign in alphabet:
            pair = [alphabet.index(line), alphabet.index(sign)]
            swapped, open_ = (np.flatnonzero((best == pair[0]) & which)[:, None] for which in (mixed, ~mixed & bare))
            scores[swapped, pair] = scores[swapped, pair[::-1]]
            scores[open_, pair] = np.log(BARE_DOUBLE_RULE) + np.logaddexp(*evidence.scores[open_, pair].T)[:, None]
    return replace(evidence, scores=scores)
