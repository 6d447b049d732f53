"""Carry a person's work over to another reading of the same picture."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

from glifo.arrays import Ints
from glifo.proofreading.proofs import Proof, Reading

SAME_INK = 0.4  # of two boxes' union that both cover; two readers of one glyph seldom agree on less


def reread(old: Proof, reading: Reading) -> Proof:
    """The new reading, except wherever a person typed, deleted or accepted something.

    Glyphs that both readings found hold the texts together. Between two of them, one text is taken whole.
    """
    new, as_read, settled = Proof.of(reading), Proof.of(old.reading), old.settled
    anchors = [(-1, -1), *_anchors(old, reading), (len(old.spans), len(new.spans))]
    kept = []
    for (left, new_left), (right, new_right) in pairwise(anchors):
        if left >= 0 and settled[left]:
            kept.append((*new.spans[new_left].tolist(), old.texts[left]))
        text = old.text[slice(*_between(old, left, right))]
        if settled[left + 1 : right].any() or text != as_read.text[slice(*_between(as_read, left, right))]:
            kept.append((*_between(new, new_left, new_right), text))
    for start, end, text in reversed(kept):
        new = new.replaced(start, end, text)
    return replace(new, edited=old.edited)


def _between(proof: Proof, left: int, right: int) -> tuple[int, int]:
    start = proof.spans.item(left, 1) if left >= 0 else 0
    return start, proof.spans.item(right, 0) if right < len(proof.spans) else len(proof.text)


def _anchors(old: Proof, reading: Reading) -> list[tuple[int, int]]:
    """As many pairs of an old and a new glyph with the same ink as are in the order of both readings."""
    twins = [_twin(box, reading.boxes) if text else -1 for box, text in zip(old.reading.boxes, old.texts, strict=True)]
    blocks = LCSseq.editops(twins, range(len(reading.boxes))).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def _twin(box: Ints, boxes: Ints) -> int:
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    union = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - shared
    overlaps = shared / union.clip(1)
    return int(overlaps.argmax()) if overlaps.max(initial=0) >= SAME_INK else -1
