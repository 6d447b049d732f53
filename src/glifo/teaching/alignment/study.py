"""Align transcripts with their pages' ink, and keep what fits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.blocks import UNKNOWN
from glifo.detection.lines import cut_strip
from glifo.errors import InputError
from glifo.numerics import mean_by, spans_of
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import LineNetwork
from glifo.recognition.model import Model
from glifo.teaching.alignment.cutting import cut_page
from glifo.teaching.alignment.labelling import NO_TEXT, UNSURE, label
from glifo.teaching.alignment.matching import JOINED, NEW_LINE, SKIP, SYMBOL_NAME, UNMATCHED, Token, align, tokenize
from glifo.teaching.alignment.peers import appearance, class_distances
from glifo.teaching.alignment.places import Places, find_places, line_through
from glifo.teaching.alignment.vetting import Vetting, peer_chances, vet
from glifo.teaching.recipes.alphabet import classes_of
from glifo.teaching.sources.typefaces import digest
from glifo.teaching.strips import features_along
from glifo.teaching.transcripts import Page

MAX_GLYPHS = 50_000  # a page; a dense listing has 8,000
STUDIED_AT_ONCE = 12_000  # pages are compared with each other in batches, so that memory stays flat
ALIGNMENTS = 3  # the first goes by the model and the gaps, the others by the glyphs' peers too
CHOICES = 30  # about how many characters a place might be, before one looks at it
MISMATCH = 0.15  # how likely a character is where both the model and the peers speak against it
INKED_LINE = 0.3  # fewer of a line's characters than this find ink by chance
COMPLETE = 0.8  # of the page's letters and digits: a transcript that has so many leaves out only what is no text
SHORTEST_WORD = 2  # sure letters or digits in a row, which are text whether the transcript has them or not
FEWEST_IN_MARGINS = 6  # sure letters; fewer may be holes or icons
DIRT_SKIP = 0.3  # the cost of passing over ink that the model calls blank


@dataclass(frozen=True, eq=False)
class Study:
    """What came of one page."""

    name: str
    key: str
    texts: tuple[str, ...]
    """What the places show that are worth learning; a space for no text."""
    windows: Pixels
    """Of those places."""
    strips: tuple[Strip, ...]
    pairs: dict[str, dict[str, int]]
    has_margins: bool | None
    tokens: int
    lines: int
    fitting: int
    """How many of the tokens lie on ink that is probably theirs, less those whose ink says otherwise."""
    misfits: tuple[str, ...]
    """A line for each thing that was left out."""


@dataclass(frozen=True, eq=False)
class _TokenizedPage:
    name: str
    key: str
    places: Places
    tokens: list[Token]


def study(pages: Iterable[Page], reader: Model, judge: Model, rng: Generator) -> Iterator[Study]:
    """`reader` finds the glyphs. `judge` has learnt none of these transcripts, and so none of their slips."""
    batch: list[_TokenizedPage] = []
    for page in pages:
        batch.append(_tokenized(page, reader))
        if sum(len(sight.places) for sight in batch) >= STUDIED_AT_ONCE:
            yield from _study_together(batch, reader, judge, rng)
            batch = []
    if batch:
        yield from _study_together(batch, reader, judge, rng)


def _tokenized(page: Page, reader: Model) -> _TokenizedPage:
    names = [text for text in reader.alphabet if SYMBOL_NAME.fullmatch(text)]
    if len(page.text) > 10 * MAX_GLYPHS or len(tokens := tokenize(page.text, page.first_line, names)) > MAX_GLYPHS:
        raise InputError(f"{page.name}: more than {MAX_GLYPHS:,} characters for one page; cut the page into several")
    if not tokens:
        raise InputError(f"{page.name}: has no characters; type the text of its picture into it")
    places = find_places(page.pixels, reader, page.text)
    if len(places) > MAX_GLYPHS:
        raise InputError(f"{page.name}: its picture has more than {MAX_GLYPHS:,} glyphs; cut the page into several")
    if new_names := _symbol_names(page, tokens, places, reader):
        tokens = tokenize(page.text, page.first_line, [*names, *new_names])
    return _TokenizedPage(page.name, digest(page.pixels.tobytes()), places, tokens)


def _symbol_names(page: Page, tokens: list[Token], places: Places, reader: Model) -> list[str]:
    """The bracketed words that stand for one glyph each, and not for themselves."""
    lines = enumerate(page.text.split("\n"), page.first_line)
    found = [(number, match) for number, line in lines for match in SYMBOL_NAME.finditer(line)]
    if not found:
        return []
    texts = sorted({_shape(token) for token in tokens})
    chances = _chances_of(texts, places, reader)
    aligned = _align(tokens, places, texts, np.log1p(CHOICES * chances))
    matches = zip(tokens, aligned, _kinds(tokens, texts), strict=True)
    seen = {(token.line, token.column): chances[place, kind] > 0.5 for token, place, kind in matches if place >= 0}
    inked_lines = {line for line, _ in seen}
    surplus: defaultdict[str, float] = defaultdict(float)
    for number, match in found:
        if number in inked_lines:  # a name has one glyph, or two if that is in parts, and none reads as a bracket
            inked = [seen[number, column + 1] for column in range(*match.span()) if (number, column + 1) in seen]
            surplus[match[0]] += len(inked) + sum(inked) - 2.5
    return [name for name, count in surplus.items() if count < 0]


def _study_together(sights: list[_TokenizedPage], reader: Model, judge: Model, rng: Generator) -> Iterator[Study]:
    texts = sorted({_shape(token) for sight in sights for token in sight.tokens})
    count = sum(len(sight.places) for sight in sights)
    if not count:
        raise InputError(f"{sights[0].name}: no text was found in its picture; check that they belong together")
    looks, judged = _judged([sight.places for sight in sights], judge)
    spans = spans_of(len(sight.places) for sight in sights)
    read = np.concatenate([_chances_of(texts, sight.places, reader) for sight in sights])
    gains = np.log1p(CHOICES * read)
    for _ in range(ALIGNMENTS):
        labels, matches = np.full(count, UNMATCHED), []
        for sight, span in zip(sights, spans, strict=True):
            matches.append(found := _align(sight.tokens, sight.places, texts, gains[span]))
            labels[span][found[found >= 0]] = _kinds(sight.tokens, texts)[found >= 0]
        distances = class_distances(looks, labels, len(texts), rng)
        floor = np.where(np.isfinite(distances), MISMATCH, 1)  # nothing speaks against a character without peers
        gains = np.log(floor + CHOICES * (read + peer_chances(distances)) / 2)
    verdict = vet(labels, texts, distances, judged, judge)
    for sight, span, found in zip(sights, spans, matches, strict=True):
        yield _conclude(sight, found, verdict[span], rng)


def _judged(pages: list[Places], judge: Model) -> tuple[Floats, Floats]:
    """How each place looks, and the judge's chances for it."""
    windows = np.concatenate([places.windows for places in pages])
    if not isinstance(network := judge.classifier, LineNetwork):
        return appearance(windows, None, judge), np.exp(judge.scores(windows))
    hidden = network.names[:-1].predict(np.concatenate([_features(places, network) for places in pages]))
    return appearance(windows, hidden, judge), np.exp(
        judge.with_homoglyphs(network.names[-1:].log_probabilities(hidden))
    )


def _features(places: Places, network: LineNetwork) -> Floats:
    """Place × feature."""
    lines = [line_through(places.glyphs[run]) for run in places.runs]
    xs = [places.glyphs.centres.real[run] for run in places.runs]
    columns = [np.interp(each, line.points[:, 0], line.columns) for each, line in zip(xs, lines, strict=True)]
    return features_along([cut_strip(places.pyramid, line) for line in lines], columns, network)


def _shape(token: Token) -> str:
    return SHAPES.get(token.text, token.text)


def _chances_of(texts: list[str], places: Places, model: Model) -> Floats:
    """Place × text, with 0 for the texts that the model lacks."""
    columns = classes_of(model.alphabet)
    return np.pad(places.chances, ((0, 0), (0, 1)))[:, [columns.get(text, -1) for text in texts]]


def _kinds(tokens: list[Token], texts: list[str]) -> Ints:
    numbers = {text: number for number, text in enumerate(texts)}
    return np.array([numbers[_shape(token)] for token in tokens], np.intp)


def _align(tokens: list[Token], places: Places, texts: list[str], gains: Floats) -> Ints:
    skips = SKIP - (SKIP - DIRT_SKIP) * places.blank
    return align(gains.T, _kinds(tokens, texts), np.array([token.gap for token in tokens]), places.gaps, skips)


def _conclude(sight: _TokenizedPage, matches: Ints, verdict: Vetting, rng: Generator) -> Study:
    tokens = sight.tokens
    # Beside a break in the alignment, a character may lie on its neighbour's ink.
    joined = np.array([token.gap == JOINED for token in tokens])
    broken = (np.diff(matches, prepend=matches[0] - 1) != 1) & joined
    numbers = np.array([token.line - tokens[0].line for token in tokens])
    is_inked = (np.bincount(numbers, matches >= 0) > INKED_LINE * np.bincount(numbers))[numbers]
    kept: dict[int, str] = {}
    misfits = []
    for token, place, is_shaky, has_line in zip(tokens, matches, broken | np.roll(broken, -1), is_inked, strict=True):
        where = f"{sight.name}, line {token.line}, column {token.column}"
        if not has_line:
            if token.gap == NEW_LINE:
                misfits.append(f"{sight.name}, line {token.line}: this line is not in the picture")
        elif token.text == UNKNOWN:
            continue
        elif place == UNMATCHED:
            misfits.append(f"{where}: no glyph was found for {token.text}")
        elif verdict.looks_like[place]:
            misfits.append(f"{where}: this looks like {verdict.looks_like[place]}, the transcript says {token.text}")
        elif verdict.supported[place] or not is_shaky:
            kept[place] = token.text
    slips = np.count_nonzero(verdict.looks_like[matches[matches >= 0]])
    fitting = max(int((verdict.supported | verdict.untested)[list(kept)].sum() - slips), 0)

    places, texts = sight.places, np.full(len(sight.places), UNSURE, object)
    no_text, is_complete = _no_text(places, matches, verdict)
    texts[no_text], texts[list(kept)] = NO_TEXT, list(kept.values())
    clutter = [places.glyphs[no_text], places.grain] if is_complete else [places.glyphs[no_text]]
    strips = cut_page(
        places.pyramid, *label(places, texts, ~verdict.agreed, tokens, matches), clutter, is_complete, rng
    )
    chosen = [*kept, *np.flatnonzero(texts == NO_TEXT)]
    counts = sum(token.text != UNKNOWN for token in tokens), len({token.line for token in tokens}), fitting
    has_margins = _has_margins(places, kept, verdict) if is_complete else None
    examples = tuple(texts[chosen]), places.windows[chosen], strips
    return Study(sight.name, sight.key, *examples, _pairs(tokens), has_margins, *counts, tuple(misfits))


def _has_margins(places: Places, kept: dict[int, str], verdict: Vetting) -> bool | None:
    """Whether the transcript has the words in the margins. None if there are none."""
    letters = np.flatnonzero(places.in_margin & verdict.wordy)
    return None if len(letters) < FEWEST_IN_MARGINS else bool(np.isin(letters, list(kept)).mean() > 1 / 2)


def _no_text(places: Places, matches: Ints, verdict: Vetting) -> tuple[Mask, bool]:
    """The ink that the transcript passes over because it is no text, and whether the transcript is complete."""
    matched, spare = matches[matches >= 0], np.ones(len(places), bool)
    spare[matched] = False
    lines, words = np.cumsum(places.gaps == NEW_LINE), np.cumsum(places.gaps != JOINED)
    no_text = spare & ((places.blank > 0.5) & ~verdict.familiar | verdict.dirt & np.isin(lines, lines[matched]))
    letters = spare & ~no_text & (verdict.wordy | verdict.like_a_letter)
    legible = spare & (np.bincount(words, letters)[words] >= SHORTEST_WORD) | verdict.wordy & verdict.like_a_letter
    stretches = np.cumsum(~spare | (places.gaps == NEW_LINE))
    legible |= spare & (mean_by(legible & letters, stretches, spare) > 1 / 2)[stretches]  # the signs among those words
    if len(matched) <= COMPLETE * (len(matches) + np.count_nonzero(legible & letters & ~places.in_margin)):
        return no_text, False
    joined = places.gaps == JOINED
    in_word = joined & ~np.roll(spare, 1) | np.roll(joined & ~spare, -1)
    return no_text | spare & ~legible & ~(in_word & (verdict.confirmed | verdict.wordy)), True


def _pairs(tokens: list[Token]) -> dict[str, dict[str, int]]:
    texts = [text for token in tokens for text in ([token.text] if token.gap == JOINED else [" ", token.text])]
    pairs: dict[str, dict[str, int]] = {}
    for (first, second), count in Counter(pairwise([*texts, " "])).items():
        pairs.setdefault(first, {})[second] = count
    return pairs
