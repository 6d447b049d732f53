"""Turn transcribed pages into lessons: see the ink, align the text with it, and leave out what does not fit."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

import numpy as np
from numpy.random import Generator

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.errors import InputError
from glifo.layout.windows import Geometry
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Model
from glifo.recognition.observing import observe, survey
from glifo.teaching.alignment import JOINED, NEW_LINE, SKIP, SPACED, SYMBOL_NAME, UNMATCHED, Token, align, tokenize
from glifo.teaching.peers import appearance, class_distances
from glifo.teaching.transcripts import Page
from glifo.teaching.typefaces import digest
from glifo.teaching.vetting import Verdict, peer_chances, vet

MAX_GLYPHS = 50_000  # a page; a dense listing has 8,000
GLYPHS_AT_ONCE = 12_000  # pages are compared with each other in batches, so that memory stays flat
ALIGNMENTS = 3  # the first goes by the model and the gaps, the others by the glyphs' peers too
CHOICES = 30  # about how many characters a place might be, before one looks at it
MISMATCH = 0.15  # how likely a character is where both the model and the peers speak against it
DIRT_SKIP = 0.3  # the cost of passing over ink that the model calls blank


@dataclass(frozen=True, eq=False)
class Study:
    """What came of one page."""

    name: str
    lesson: Lesson
    tokens: int
    lines: int
    fitting: int
    """How many of the tokens lie on ink that is probably theirs."""
    misfits: tuple[str, ...]
    """A line for each thing that was left out."""


@dataclass(frozen=True, eq=False)
class _Sight:
    """A page's inked places in reading order, and its transcript."""

    name: str
    key: str
    windows: Pixels
    chances: Floats
    """Place × the reader's alphabet."""
    gaps: Ints
    skips: Floats
    tokens: list[Token]


def study(pages: Iterable[Page], reader: Model, judge: Model, rng: Generator) -> Iterator[Study]:
    """`reader` finds the glyphs. `judge` has learnt none of these transcripts, and so none of their slips."""
    batch: list[_Sight] = []
    for page in pages:
        batch.append(_see(page, reader))
        if sum(len(sight.gaps) for sight in batch) >= GLYPHS_AT_ONCE:
            yield from _study_together(batch, reader, judge, rng)
            batch = []
    if batch:
        yield from _study_together(batch, reader, judge, rng)


def _see(page: Page, reader: Model) -> _Sight:
    is_print = isinstance(reader.geometry, Geometry)
    blocks = survey(page.pixels, reader) if is_print else observe(page.pixels, reader).blocks
    tokens = tokenize(page.text, page.first_line, [text for text in reader.alphabet if SYMBOL_NAME.fullmatch(text)])
    if max(len(tokens), sum(len(block.rows) for block in blocks)) > MAX_GLYPHS:
        raise InputError(f"{page.name}: more than {MAX_GLYPHS:,} characters on one page; cut it into several")
    windows = [np.zeros((0, reader.geometry.height, reader.geometry.width), np.uint8)]
    scores, gaps = [np.zeros((0, len(reader.alphabet)), np.float32)], [np.zeros(0, np.intp)]
    for block in blocks:
        windows.append(block.windows[block.shapes])
        scores.append(block.scores)
        spaced = np.where(np.diff(block.columns, prepend=0) > 1, SPACED, JOINED)
        gaps.append(np.where(np.diff(block.rows, prepend=block.rows[:1] - 1) != 0, NEW_LINE, spaced))
    chances = np.exp(np.concatenate(scores))
    blank = chances[:, [not text.strip() for text in reader.alphabet]].sum(axis=1)
    key = digest(np.ascontiguousarray(page.pixels).tobytes())
    skips = SKIP - (SKIP - DIRT_SKIP) * blank
    sight = _Sight(
        page.name, key, np.concatenate(windows), chances, _past_dirt(np.concatenate(gaps), blank > 0.5), skips, tokens
    )
    if names := _symbol_names(page, sight, reader):
        sight.tokens[:] = tokenize(page.text, page.first_line, names)
    return sight


def _past_dirt(gaps: Ints, dirt: Mask) -> Ints:
    """A speck before a glyph does not take away the space or the start of the line."""
    gaps = gaps.copy()
    for place in np.flatnonzero(dirt[:-1]):
        gaps[place + 1] = max(gaps[place + 1], gaps[place], SPACED)
    return gaps


def _symbol_names(page: Page, sight: _Sight, reader: Model) -> list[str]:
    """The bracketed words that stand for one glyph each, and not for themselves."""
    lines = enumerate(page.text.split("\n"), page.first_line)
    found = [(number, match) for number, line in lines for match in SYMBOL_NAME.finditer(line)]
    if not found:
        return []
    texts = sorted({token.text for token in sight.tokens})
    places = _align(sight, texts, np.log1p(CHOICES * _chances_of(texts, sight.chances, reader)))
    inked = {(token.line, token.column) for token, place in zip(sight.tokens, places, strict=True) if place >= 0}
    inked_lines = {line for line, _ in inked}
    surplus: Counter[str] = Counter()
    for number, match in found:
        if number in inked_lines:
            surplus[match[0]] += 2 * sum((number, column + 1) in inked for column in range(*match.span())) - 3
    return [name for name, count in surplus.items() if count < 0 or name in reader.alphabet]


def _study_together(sights: list[_Sight], reader: Model, judge: Model, rng: Generator) -> Iterator[Study]:
    texts = sorted({token.text for sight in sights for token in sight.tokens})
    windows = np.concatenate([sight.windows for sight in sights])
    if not len(windows) or not texts:
        raise InputError(f"{sights[0].name}: no text was found in its picture; check that they belong together")
    looks = appearance(windows, judge)
    ends = np.cumsum([len(sight.gaps) for sight in sights])
    spans = [slice(start, end) for start, end in pairwise([0, *ends])]
    read = _chances_of(texts, np.concatenate([sight.chances for sight in sights]), reader)
    gains = np.log1p(CHOICES * read)
    for _ in range(ALIGNMENTS):
        places = [_align(sight, texts, gains[span]) for sight, span in zip(sights, spans, strict=True)]
        labels = np.full(len(windows), UNMATCHED)
        for sight, span, found in zip(sights, spans, places, strict=True):
            labels[span][found[found >= 0]] = _kinds(sight, texts)[found >= 0]
        distances = class_distances(looks, labels, len(texts), rng)
        floor = np.where(np.isfinite(distances), MISMATCH, 1)  # nothing speaks against a character without peers
        gains = np.log(floor + CHOICES * (read + peer_chances(distances)) / 2)
    verdict = vet(labels, texts, distances, windows, judge)
    for sight, span, found in zip(sights, spans, places, strict=True):
        yield _conclude(sight, found, verdict[span])


def _chances_of(texts: list[str], chances: Floats, model: Model) -> Floats:
    """Place × text, with 0 for the texts that the model lacks."""
    columns = {text: column for column, text in enumerate(model.alphabet)}
    return np.pad(chances, ((0, 0), (0, 1)))[:, [columns.get(text, -1) for text in texts]]


def _kinds(sight: _Sight, texts: list[str]) -> Ints:
    numbers = {text: number for number, text in enumerate(texts)}
    return np.array([numbers[token.text] for token in sight.tokens], np.intp)


def _align(sight: _Sight, texts: list[str], gains: Floats) -> Ints:
    token_gaps = np.array([token.gap for token in sight.tokens], np.intp)
    return align(gains.T, _kinds(sight, texts), token_gaps, sight.gaps, sight.skips)


def _conclude(sight: _Sight, places: Ints, verdict: Verdict) -> Study:
    tokens, lines = sight.tokens, np.cumsum(sight.gaps == NEW_LINE)
    matched = places >= 0
    # Beside a gap in the alignment, a character may lie on its neighbour's ink.
    broken = np.diff(places, prepend=places[:1] - 1) != 1
    broken &= np.array([token.gap == JOINED for token in tokens], bool) | ~matched
    shaky = broken | np.roll(broken, -1)
    matched_lines = {token.line for token, has_ink in zip(tokens, matched, strict=True) if has_ink}
    kept: dict[int, str] = {}
    misfits = []
    for token, place, is_shaky in zip(tokens, places, shaky, strict=True):
        where = f"{sight.name}, line {token.line}, column {token.column}"
        if token.line not in matched_lines:
            misfits += [f"{sight.name}, line {token.line}: this line is not in the picture"] * (token.gap == NEW_LINE)
        elif place == UNMATCHED:
            misfits.append(f"{where}: no glyph was found for {token.text}")
        elif verdict.looks_like[place]:
            misfits.append(f"{where}: this looks like {verdict.looks_like[place]}, the transcript says {token.text}")
        elif verdict.supported[place] or not is_shaky:
            kept[place] = token.text
    fitting = int((verdict.supported | verdict.untested)[list(kept)].sum())
    spare = np.setdiff1d(np.flatnonzero(np.isin(lines, lines[list(kept)])), places)
    kept |= dict.fromkeys(spare[verdict.dirt[spare]], " ")
    lesson = Lesson(
        PurePath(sight.name).name, "page", tuple(kept.values()), sight.windows[list(kept)], sight.key, _pairs(tokens)
    )
    return Study(sight.name, lesson, len(tokens), len({token.line for token in tokens}), fitting, tuple(misfits))


def _pairs(tokens: list[Token]) -> dict[str, dict[str, int]]:
    texts = [text for token in tokens for text in ([token.text] if token.gap == JOINED else [" ", token.text])]
    pairs: dict[str, dict[str, int]] = {}
    for (first, second), count in Counter(pairwise([*texts, " "])).items():
        pairs.setdefault(first, {})[second] = count
    return pairs
