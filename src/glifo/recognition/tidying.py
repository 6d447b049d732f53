"""Leave out what is no text: dust, icons, the edges of things, and the cursor."""

from dataclasses import replace

import numpy as np

from glifo.arrays import Floats, Mask
from glifo.document import UNKNOWN, Box
from glifo.recognition.context import DIGIT, FRAME, GAP, LOWER, UPPER, kinds_of
from glifo.recognition.evidence import Evidence, Observation

APART = 3  # columns between two runs of glyphs
SHORT_RUN = 3
LEGIBLE = 0.55  # the mean confidence of a run or a block; junk has less, and the worst real print more
CONVINCING = 0.9
FEWEST_UNREAD = 8  # glyphs; less that cannot be read is taken for a picture, and not reported
SPECKS = frozenset(".,·'`´’‘¨¸:;-–—_~|¦!¡°•^\"")  # what dust, scratches and the edges of paper look like
PROMPTS = frozenset("$#>:%")
CURSORS = frozenset("_▄")


def tidy(blocks: list[Evidence], on_paper: bool) -> Observation:
    kept, unread = [], []
    largest = max((len(block.rows) for block in blocks), default=0)
    for block in blocks:
        best, confidences = block.scores.argmax(axis=1), np.exp(block.scores.max(axis=1))
        texts, kinds = np.array(block.alphabet)[best], kinds_of(block.alphabet)[best]
        glyphs = kinds != GAP
        main = len(block.rows) == largest
        if not (main and block.cell):
            confidences[texts == UNKNOWN] *= 0.6 if main else 0
        if not glyphs.any():
            continue
        if confidences[glyphs].mean() < LEGIBLE and not (main and glyphs.sum() <= SHORT_RUN):
            if glyphs.sum() >= FEWEST_UNREAD:
                unread.append(Box(*block.boxes[:, :2].min(axis=0).tolist(), *block.boxes[:, 2:].max(axis=0).tolist()))
            continue
        words = np.isin(kinds, (DIGIT, LOWER, UPPER))
        if not main and not block.cell and not _holds_words(words[glyphs], confidences[glyphs]):
            continue
        specks = (
            np.isin(texts, list(SPECKS)) | (kinds == FRAME) if on_paper or not block.cell else np.zeros_like(glyphs)
        )
        junk = _junk(block, glyphs, confidences, specks, texts == UNKNOWN) | _cursor(block, texts, glyphs, on_paper)
        if (glyphs & ~junk).any():
            kept.append(_without(block, junk))
    return Observation(tuple(kept), tuple(unread))


def _holds_words(words: Mask, confidences: Floats) -> bool:
    """Whether a scrap beside the main text is a label, and not an icon that looks like a letter."""
    convincing = np.count_nonzero(words & (confidences > CONVINCING))
    return convincing >= max(2, len(words) / 3)


def _junk(block: Evidence, glyphs: Mask, confidences: Floats, specks: Mask, unknown: Mask) -> Mask:
    """Runs that stand apart from the rest of their line, and are illegible or only specks."""
    places = np.flatnonzero(glyphs)
    rows, columns = block.rows[places], block.columns[places]
    runs = np.cumsum((np.diff(rows, prepend=rows[0]) != 0) | (np.diff(columns, prepend=columns[0]) >= APART))
    junk = np.zeros(len(glyphs), bool)
    if runs[-1]:
        lengths = np.bincount(runs)
        confidence, speckled, strange = (
            np.bincount(runs, values[places]) / lengths for values in (confidences, specks, unknown)
        )
        short, alone = (
            lengths <= SHORT_RUN,
            np.bincount(rows - rows[0])[rows - rows[0]][np.cumsum(lengths) - 1] == lengths,
        )
        scraps = (speckled == 1) & ((lengths == 1) | (confidence < CONVINCING))
        junk[places] = (
            scraps | (alone & (confidence < LEGIBLE)) | (alone & short & (strange + speckled == 1) & (strange > 0))
        )[runs]
    return junk


def _cursor(block: Evidence, texts: Floats, glyphs: Mask, on_paper: bool) -> Mask:
    """An underscore at the very end, after a prompt or a space, that looks like no other on the screen."""
    cursor = np.zeros(len(glyphs), bool)
    places = np.flatnonzero(glyphs)
    if block.cell and not on_paper and len(places) > 1 and texts[last := places[-1]] in CURSORS:
        before = places[-2]
        apart = block.rows[before] != block.rows[last] or block.columns[last] - block.columns[before] > 1
        unique = np.count_nonzero(block.shapes == block.shapes[last]) == 1
        cursor[last] = unique and (apart or texts[before] in PROMPTS)
    return cursor


def _without(block: Evidence, dropped: Mask) -> Evidence:
    if not dropped.any():
        return block
    kept = ~dropped
    used, shapes = np.unique(block.shapes[kept], return_inverse=True)
    return replace(
        block,
        scores=block.scores[kept],
        boxes=block.boxes[kept],
        rows=block.rows[kept],
        columns=block.columns[kept],
        shapes=shapes,
        windows=block.windows[used],
        widths=None if block.widths is None else block.widths[used],
    )
