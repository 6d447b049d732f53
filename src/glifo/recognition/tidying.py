"""Leave out what is no text: dust, icons, the edges of things, and the cursor. Report what is text, but illegible."""

from dataclasses import dataclass

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.document import UNKNOWN, Box
from glifo.imaging.marks import box_around
from glifo.numerics import run_starts
from glifo.recognition.alphabets import DIGIT, FRAME, GAP, SIGN, WORDY, kinds_of, texts_of
from glifo.recognition.evidence import Evidence

LEGIBLE = 0.6  # the mean confidence of a run or a block; junk has less, and the worst real print more
CONVINCING = 0.9
APART, WORD_APART = 3, 2  # columns from one run of glyphs to the next
ICON = 2  # glyphs that an icon may be read as
MOSTLY = 0.75
FEWEST_WORDS = 0.25  # the share of convincing letters and digits in unsure text; blots read as signs
FEWEST_UNREAD = 8  # glyphs; less that cannot be read is taken for a picture, and not reported
UNKNOWN_IN_MAIN_BLOCK = 0.7  # the most that unknown glyphs count towards legibility, off a grid
DUST = list(".,·'`´’‘¨¸°")
SCRATCHES = [*DUST, *':;-–—_~|¦!¡•^"=']
MARGIN_LINES = list("_│")  # ruling, or a pencil stroke beside a passage
PROMPTS, CURSORS = "$#>:%", "_▄"


@dataclass(frozen=True)
class _Glyphs:
    """The places of a block that hold a glyph, with the best reading of each."""

    block: Evidence
    places: Ints
    texts: Array
    kinds: Ints
    confidences: Floats

    @classmethod
    def of(cls, block: Evidence, main: bool) -> "_Glyphs":
        best = block.scores.argmax(axis=1)
        kinds = kinds_of(block.alphabet)[best]
        places = np.flatnonzero(kinds != GAP)
        texts, confidences = texts_of(block.alphabet)[best[places]], np.exp(block.scores[places, best[places]])
        if not (main and block.cell):
            confidences[texts == UNKNOWN] *= UNKNOWN_IN_MAIN_BLOCK if main else 0
        return cls(block, places, texts, kinds[places], confidences)

    def only(self, chosen: Mask) -> "_Glyphs":
        places, texts, kinds = self.places[chosen], self.texts[chosen], self.kinds[chosen]
        return _Glyphs(self.block, places, texts, kinds, self.confidences[chosen])

    def runs(self, apart: float) -> Ints:
        """Number the runs of glyphs that a new line, or a step of so many columns, sets apart."""
        rows, columns = self.block.rows[self.places], self.block.columns[self.places]
        return np.cumsum((np.diff(rows, prepend=rows[0]) != 0) | (np.diff(columns, prepend=columns[0]) >= apart))


def tidy(blocks: list[Evidence], on_paper: bool) -> tuple[list[Evidence], list[Box]]:
    """The blocks that hold text, with nothing else in them, and the boxes of what cannot be read."""
    kept, unread = [], []
    largest = max(blocks, key=lambda block: len(block.rows), default=None)
    for block in blocks:
        text, lost = _sift(_Glyphs.of(block, main=block is largest), block is largest, on_paper)
        kept += [text] if text else []
        unread += lost
    return kept, unread


def _sift(glyphs: _Glyphs, main: bool, on_paper: bool) -> tuple[Evidence | None, list[Box]]:
    block, found = glyphs.block, glyphs.places
    if not found.size:
        return None, []
    if main and not (block.cell or on_paper or FRAME in glyphs.kinds) and glyphs.confidences.min() > CONVINCING:
        return block, []  # the usual crop, which is worth a short cut
    junk = _cursor(glyphs, on_paper) if block.cell else glyphs.kinds == FRAME
    junk |= _shown_spaces(glyphs) | _dirt(glyphs, on_paper)
    junk |= _fringes(glyphs, junk, on_paper) if block.cell else _icons(glyphs)
    if junk.all():
        return None, []
    glyphs = glyphs.only(~junk)
    if not _is_legible(glyphs, main):
        return None, [box_around(block.boxes[glyphs.places])] if len(glyphs.places) >= FEWEST_UNREAD else []
    lines, illegible = glyphs.runs(np.inf), _illegible_lines(glyphs)
    lost = [glyphs.places[lines == line] for line in np.flatnonzero(np.bincount(lines, illegible) > ICON)]
    glyphs = glyphs.only(~illegible)
    if not glyphs.places.size or not (main or (block.cell and not on_paper) or _is_label(glyphs, on_paper)):
        return None, []
    dropped = np.setdiff1d(found, glyphs.places, assume_unique=True)
    text = block.only(np.delete(np.arange(len(block.rows)), dropped)) if dropped.size else block
    return text, [box_around(block.boxes[places]) for places in lost]


def _mean_of_run(values: Array, runs: Ints) -> Floats:
    return np.asarray((np.bincount(runs, values) / np.bincount(runs))[runs])


def _is_legible(glyphs: _Glyphs, main: bool) -> bool:
    """A picture of a few glyphs is all that the user has, so a doubtful reading of it is better than none."""
    if (glyphs.kinds != FRAME).any():
        glyphs = glyphs.only(glyphs.kinds != FRAME)
    usual, words = glyphs.confidences.mean(), (WORDY[glyphs.kinds] & (glyphs.confidences > CONVINCING)).mean()
    if main and len(glyphs.places) < FEWEST_UNREAD:
        return bool(len(glyphs.places) <= ICON + 1 or words > 0 or usual > LEGIBLE)
    return bool(usual > CONVINCING or (usual > LEGIBLE and words >= FEWEST_WORDS))


def _illegible_lines(glyphs: _Glyphs) -> Mask:
    """Lines far worse than the rest of their block, such as one that a pane's edge cuts through."""
    lines, usual, signs = glyphs.runs(np.inf), glyphs.confidences.mean(), glyphs.kinds == SIGN
    confidence = _mean_of_run(glyphs.confidences, lines)
    faded = (confidence < LEGIBLE * usual) & (_mean_of_run(glyphs.kinds == FRAME, lines) < MOSTLY)
    # The tops or the feet of letters read as quotes, dashes and rare signs.
    halved = (_mean_of_run(signs, lines) > LEGIBLE) & (_mean_of_run(signs & (glyphs.texts > "~"), lines) > 0)
    return np.asarray(faded | (halved & (confidence < CONVINCING) & (usual > CONVINCING)))


def _is_label(glyphs: _Glyphs, on_paper: bool) -> bool:
    """Whether a scrap beside the main text is words or a page number, and not an icon that looks like a letter."""
    convincing = WORDY[glyphs.kinds] & (glyphs.confidences > CONVINCING)
    if on_paper:  # a hole looks like a zero, and a scratch like a one
        number = (convincing & (glyphs.kinds == DIGIT) & ~np.isin(glyphs.texts, ("0", "1"))).any()
        return bool((number or convincing.sum() > ICON) and glyphs.confidences.mean() > CONVINCING)
    return bool(convincing.sum() >= max(ICON, len(convincing) / 3))


def _dirt(glyphs: _Glyphs, on_paper: bool) -> Mask:
    """Runs that stand apart and look like dust; on paper also a scratch, a hole or the sheet's edge."""
    runs = glyphs.runs(APART)
    if not runs[-1]:
        return np.zeros(len(runs), bool)
    lengths, confidence = np.bincount(runs)[runs], _mean_of_run(glyphs.confidences, runs)
    dust = (lengths == 1) & np.isin(glyphs.texts, DUST)
    if not on_paper:
        return np.asarray(dust & (confidence < CONVINCING))
    strange = (glyphs.kinds == FRAME) | ((glyphs.texts == UNKNOWN) & (glyphs.confidences < CONVINCING))
    scratchy = _mean_of_run(strange | np.isin(glyphs.texts, SCRATCHES), runs) >= MOSTLY
    blot = (lengths <= ICON) & (confidence < LEGIBLE)
    return np.asarray(dust | blot | (scratchy & ((confidence < CONVINCING) | (_mean_of_run(strange, runs) > 0))))


def _fringes(glyphs: _Glyphs, junk: Mask, on_paper: bool) -> Mask:
    """Whatever lies on one side of all the block's words, if it is mostly nonsense: a tool bar, a minimap, holes."""
    words = glyphs.runs(WORD_APART)
    convincing = glyphs.confidences > CONVINCING
    letters = np.bincount(words, convincing & WORDY[glyphs.kinds])[words]
    wordy = (letters >= ICON) & (_mean_of_run(convincing, words) > LEGIBLE)
    fringes = junk.copy()
    if wordy.any():
        runs = glyphs.runs(APART)
        plain = (glyphs.texts <= "~") | (glyphs.kinds != SIGN)
        sound = plain & (glyphs.confidences > MOSTLY)
        columns, rows = glyphs.block.columns[glyphs.places], glyphs.block.rows[glyphs.places]
        # Beside the text on paper, even a clear dash is the rim of a hole or the end of a ruled line.
        scratches = np.isin(glyphs.texts, SCRATCHES) | (glyphs.kinds == FRAME)
        beside = sound & (_mean_of_run(scratches, runs) < 1) if on_paper else sound
        fringes |= on_paper & (columns < columns[wordy & ~scratches].min()) & np.isin(glyphs.texts, MARGIN_LINES)
        for places, good in ((columns, beside), (rows, sound)):
            for side in (places < places[wordy].min(), places > places[wordy].max()):
                beyond = (_mean_of_run(side, runs) == 1) & ~fringes
                if np.count_nonzero(beyond) > (0 if on_paper else ICON) and good[beyond].mean() < LEGIBLE:
                    fringes |= beyond
    return fringes


def _icons(glyphs: _Glyphs) -> Mask:
    """A short illegible word at either end of a line."""
    words, lines = glyphs.runs(WORD_APART), glyphs.runs(np.inf)
    if not words[-1]:
        return np.zeros(len(words), bool)
    breaks = run_starts(lines)
    outermost = np.isin(words, np.concatenate([words[breaks], words[breaks - 1]]))
    short = np.bincount(words)[words] <= ICON
    return np.asarray(outermost & short & (_mean_of_run(glyphs.confidences, words) < LEGIBLE))


def _shown_spaces(glyphs: _Glyphs) -> Mask:
    """The dots by which an editor shows white space: more of them than there are spaces."""
    dots = glyphs.texts == "·"
    spaces = glyphs.runs(WORD_APART)[-1] - glyphs.runs(np.inf)[-1] if dots.sum() > ICON else np.inf
    indenting = (dots[1:] & dots[:-1]).sum() > ICON
    return np.asarray(dots if indenting or dots.sum() > spaces else np.zeros_like(dots))


def _cursor(glyphs: _Glyphs, on_paper: bool) -> Mask:
    """A solid cell by itself; or an underscore at the very end, after a prompt or a space, unlike any other."""
    cursor = np.zeros(len(glyphs.places), bool)
    if not on_paper and len(cursor) > 1:
        words, shapes = glyphs.runs(WORD_APART), glyphs.block.shapes[glyphs.places]
        solid = glyphs.texts == "█"
        cursor = solid & (np.bincount(words, solid)[words] == 1)
        waiting = words[-1] != words[-2] or glyphs.texts[-2] in PROMPTS
        cursor[-1] |= waiting and glyphs.texts[-1] in CURSORS and np.count_nonzero(shapes == shapes[-1]) == 1
    return cursor
