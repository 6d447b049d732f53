"""Gather the phrases that keep to no grid into lines, the lines into columns, and narrow columns into tables."""

import numpy as np

from glifo.arrays import Pixels
from glifo.layout.phrases import Phrase
from glifo.layout.regions import SAME_BASELINE, Obstacles, Region, gap_between, is_narrow, merge, same_size, shared_rows

SCRAP = 2  # marks
# In tall heights.
WORD_GAP = 2.0
LONGEST_PUNCTUATION = 8  # between two phrases of one line
NEXT_PARAGRAPH = 5
TABLE_GAP = 20


def find_paragraphs(phrases: list[Phrase], obstacles: Obstacles) -> list[Region]:
    mask, tall = obstacles.ink.mask, max((phrase.tall for phrase in phrases), default=0)
    singles = [Region((phrase,), phrase.box) for phrase in sorted(phrases, key=lambda phrase: phrase.box.left)]
    lines = merge(singles, lambda left, right: _one_line(left, right, mask), (LONGEST_PUNCTUATION * tall, 1))
    lines.sort(key=lambda line: line.phrases[0].baseline)
    columns = merge(lines, lambda upper, lower: _next_line(upper, lower, obstacles), (0, NEXT_PARAGRAPH * tall))
    return merge(columns, lambda one, other: _one_table(one, other, obstacles), (TABLE_GAP * tall, 0))


def _one_line(left: Region, right: Region, mask: Pixels) -> bool:
    last, following = left.phrases[-1], right.phrases[0]
    tall = max(last.tall, following.tall)
    # A few marks may be an accent, a comma or a bracket, whose own baseline means nothing.
    slack = SAME_BASELINE if min(len(last.marks), len(following.marks)) > SCRAP else 1
    gap = right.box.left - left.box.right
    if abs(last.baseline - following.baseline) > slack * tall or not -tall < gap < LONGEST_PUNCTUATION * tall:
        return False
    band = mask[max(int(last.baseline - tall), 0) : int(last.baseline) + 1, left.box.right : right.box.left]
    inked = np.flatnonzero(np.concatenate([[True], band.any(axis=0), [True]]))
    return bool(np.diff(inked).max() < WORD_GAP * tall)


def _next_line(upper: Region, lower: Region, obstacles: Obstacles) -> bool:
    """By its last line alone, so that a heading over two columns does not join them."""
    last, following = upper.phrases[-1], lower.phrases[0]
    step, tall = following.baseline - last.baseline, max(last.tall, following.tall)
    if not (tall < step < NEXT_PARAGRAPH * tall and same_size(last.tall, following.tall)):
        return False
    line = [phrase.box for phrase in upper.phrases if last.baseline - phrase.baseline < tall]
    below = lower.box.left < max(box.right for box in line) and min(box.left for box in line) < lower.box.right
    return below and not obstacles.ink.on_different_panels(last.box, following.box)


def _one_table(first: Region, second: Region, obstacles: Obstacles) -> bool:
    left, right = sorted((first, second), key=lambda region: region.box.left)
    gap = gap_between(left.box, right.box)
    if gap.top >= gap.bottom:
        return False
    tall = max(left.tall, right.tall)
    if gap.left >= gap.right:  # one reaches into the other: a scrap of a line, or more cells of a table
        narrow = is_narrow(left, tall) or is_narrow(right, tall)
        return min(left.mark_count, right.mark_count) <= SCRAP or (narrow and shared_rows(left, right, tall) > 0)
    one_row = max(left.box.height, right.box.height) < 2 * tall
    return (
        same_size(left.tall, right.tall)
        and gap.width < TABLE_GAP * tall
        and (one_row or is_narrow(left, tall) or is_narrow(right, tall))
        and shared_rows(left, right, tall) > 0
        and not (obstacles.lie_in(gap) or obstacles.divide(left.box, right.box))
    )
