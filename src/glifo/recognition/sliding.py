"""Read lines that have no grid: offer the classifier a window wherever a glyph may be, and take the best cover."""

import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.document import UNKNOWN
from glifo.imaging.marks import box_around, heights, middles, widths
from glifo.layout.cells import number_alike, specimens_of
from glifo.layout.lines import TextLine
from glifo.layout.spans import Spans, spans_of
from glifo.layout.windows import NATURAL_PITCH, Geometry, cut_windows
from glifo.numerics import log_softmax
from glifo.recognition.alphabets import DIGIT, LOOK_ALIKES, WORDY, X_HIGH, among, kinds_of, texts_of
from glifo.recognition.evidence import Evidence
from glifo.recognition.lattice import best_path
from glifo.recognition.model import NOTHING, Model
from glifo.recognition.proportions import Proportions
from glifo.recognition.spacing import columns_of, keeps_pitch

# Natural logarithms of odds, from trial.
SETTLED = np.log(0.95)  # a piece this sure to be one whole glyph, and of the right width, is not cut
HOPELESS = -12.0
LAST_RESORT = 2.5  # for calling ink unknown or dirt, or by a name that is not allowed, when other cuts may serve
JOIN_COST, PART_COST, CUT_COST = 1.6, 3.0, 2.0  # the last for cutting through a stroke as high as a capital
PRESENCE = 0.7  # the weight of "some glyph is here" against "this one is": doubt between i and í is none about the cut
WHOLE_GAIN = 1.0  # a " is far commoner than two '
SLIVER_COST = 3.5
LEFT_OVER, FAINT_ECHO = -7.0, -4.0
MOST_RIVALRY = -5.0
IN_PARTS = '"“”„«»…%'  # each part alone looks much like the whole, a little off centre
LIKE_TWO = "üñæœß"  # ti, ri, ae and the like pass for these where they touch
# In tall heights.
SAME_GLYPH, SAME_PLACE = 0.3, 0.18  # windows this close show the same glyph, if they agree on it and if they do not
DOUBLED, SAME_DOUBLED = "tl", 0.25  # where two of these touch, even a window between them shows one
THIN = "iIl|!'.,:;"
CLOSEST_COPIES, CLOSEST_THIN_COPIES, CLOSEST_FAINT_COPIES = 0.34, 0.22, 0.6
NARROWEST_IN_PARTS = 0.25
THIN_PIECE = 0.35  # a point or a stem that stands by itself has one centre, and its neighbours are close
FOOT = 0.15
WINDOW_STEP = 0.09
CENTRE_AND_SIDES = np.array([0.6, 0.4, 0.4])

PILOT_PIECES, PROMISING = 20, 0.3  # the stretch that is tried first, and the share of it that must read well

FEW_PIECES = 14  # fewer may all be x-height letters or descenders, and mislead as to the line
# Other ways to see such a line: (the baseline's rise, the tall height), both in the tall height first measured.
OTHER_LINES = ((0, 1.36), (0.27, 1), (0.2, 0.8), (0, 0.87))
CAPITALS, DWARFED = string.digits + string.ascii_uppercase, 0.8
GIANT = 0.9
OTHER_LINE_COST, GIANT_GAIN = 0.12, 0.1  # in mean confidence


@dataclass(frozen=True)
class _Looks:
    """Windows at some positions along a block's lines, and the best reading of each."""

    windows: Pixels
    scores: Floats
    classes: Ints
    merits: Floats
    presences: Floats
    """The logarithm of the chance that any wanted glyph is centred there, whichever it is."""

    def __add__(self, other: "_Looks") -> "_Looks":
        return _Looks(*(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class _Eye:
    levels: Pixels
    model: Model
    geometry: Geometry
    bias: Floats
    """Added to the scores before the best text is taken."""

    def look(self, lines: list[TextLine], centres: list[Floats]) -> _Looks:
        baselines, talls = np.repeat([(line.baseline, line.tall) for line in lines], list(map(len, centres)), axis=0).T
        xs = np.concatenate(centres)
        windows = cut_windows(self.levels, xs, baselines, NATURAL_PITCH * talls, talls, self.geometry)
        shapes = number_alike(windows)
        scores = self.model.scores(windows[specimens_of(shapes)])
        biased = scores + self.bias
        merits = np.maximum(biased.max(axis=1), HOPELESS)
        presences = np.log(np.exp(biased).sum(axis=1) + np.exp(HOPELESS))
        return _Looks(windows, scores[shapes], biased.argmax(axis=1)[shapes], merits[shapes], presences[shapes])


def slide(levels: Pixels, lines: list[TextLine], model: Model, allowed: Mask | None) -> Evidence:
    """Look at each piece whole first. Most are one clear glyph, and only the rest need windows all along them."""
    assert isinstance(model.geometry, Geometry)
    texts = texts_of(model.alphabet)
    shunned = (texts == UNKNOWN) | (texts == " ") | (False if allowed is None else ~allowed)
    bias = np.where(texts == NOTHING, -np.inf, -LAST_RESORT * shunned).astype(np.float32)
    eye = _Eye(levels, model, model.geometry, bias)
    in_parts = among(model.alphabet, IN_PARTS)

    lines, looks = _look_at_pieces(eye, lines)
    sizes = np.concatenate([widths(line.pieces) / line.tall for line in lines])
    sure = (looks.merits > SETTLED) & ~in_parts[looks.classes] & np.concatenate([line.solid for line in lines])
    proportions = Proportions.of(model.alphabet, looks.classes[sure], sizes[sure])
    settled = proportions.vouch_for(looks.classes, sizes)
    if len(lines) == 1 and not settled.all() and keeps_pitch(lines[0].pieces, lines[0].tall):
        settled |= sizes < NATURAL_PITCH
    settled &= sure & ~among(model.alphabet, LIKE_TWO)[looks.classes] & ~_has_foot(looks, sizes, eye.geometry, model)
    firsts = np.cumsum([0, *(len(line.pieces) for line in lines)])
    if settled.all() or _is_hopeless(levels, lines, sure, model):
        pieces = np.concatenate([line.pieces for line in lines])
        return _evidence(lines, looks, np.split(np.arange(len(sizes)), firsts[1:-1]), pieces, eye)

    offers, extra = [], []
    seen = len(sizes)
    for line, first in zip(lines, firsts, strict=False):
        own = settled[first : first + len(line.pieces)]
        spans = spans_of(levels, line, own)
        views, centres = _views(spans, line, own, first, seen)
        offers.append((spans, views))
        extra.append(centres)
        seen += len(centres)
    if seen > len(sizes):
        looks += eye.look(lines, extra)

    covers = [_cover(*offer, line.tall, looks, eye, proportions) for line, offer in zip(lines, offers, strict=True)]
    chosen, boxes = zip(*covers, strict=True)
    return _evidence(lines, looks, chosen, np.concatenate(boxes), eye)


def _cover(
    spans: Spans, views: Ints, tall: float, looks: _Looks, eye: _Eye, proportions: Proportions
) -> tuple[Ints, Ints]:
    """The looks and the boxes of the glyphs that best cover one line."""
    texts = texts_of(eye.model.alphabet)
    classes = looks.classes[views[0]]
    # A glyph scores well for a little way on both sides of its centre, so a span beside it is sure on one only.
    named = np.maximum(looks.scores[views, classes] + eye.bias[classes], HOPELESS)
    merits = (PRESENCE * looks.presences[views] + (1 - PRESENCE) * named).T @ CENTRE_AND_SIDES
    gains = _gains(spans, classes, merits, tall, proportions, eye.model.alphabet)
    # A sliver at a piece's edge may be a neighbour's serif, and belong to no glyph of its own.
    slivers = spans.slivers & (gains < -SLIVER_COST)
    path = best_path(spans.starts, spans.ends, np.where(slivers, -SLIVER_COST, gains))
    path = path[(texts[classes[path]] != " ") & ~slivers[path]]
    # What is left over of a glyph in several parts is no glyph, though the cover has to pass through it.
    lefts, rights = spans.boxes[path, 0], spans.boxes[path, 2]
    path = path[(merits[path] > LEFT_OVER) | (lefts >= np.append(0, rights[:-1]))]
    found = spans.boxes[path]
    single = ~_merge_echoes(found, texts[classes[path]], gains[path], tall)
    return views[0, path[single]], found[single]


def _has_foot(looks: _Looks, sizes: Floats, geometry: Geometry, model: Model) -> Mask:
    """Which digits end, on either side, in ink that lies only on the baseline. It may be a point that touches them."""
    footed = np.zeros(len(sizes), bool)
    digits = np.flatnonzero((kinds_of(model.alphabet)[looks.classes] == DIGIT) & (sizes > 2 * THIN_PIECE))
    reach = (sizes[digits] - FOOT) / 2 * geometry.pitch / NATURAL_PITCH
    top, ankle = round(geometry.baseline - geometry.tall), round(geometry.baseline - 2 * FOOT * geometry.tall)
    for side in (-reach, reach):
        column = looks.windows[digits, :, (geometry.width / 2 + side).astype(int).clip(0, geometry.width - 1)]
        footed[digits] |= column[:, ankle:].max(axis=1) > 2.0 * column[:, top:ankle].max(axis=1)
    return footed


def _is_hopeless(levels: Pixels, lines: list[TextLine], sure: Mask, model: Model) -> bool:
    """Whether a large block is no text that the model knows, judging by a short stretch. Slicing it all is slow."""
    if len(sure) <= 2 * PILOT_PIECES or sure.mean() > PROMISING:
        return False
    line = max(lines, key=lambda line: len(line.pieces))
    stretch = replace(line, pieces=line.pieces[:PILOT_PIECES], solid=line.solid[:PILOT_PIECES])
    pilot = slide(levels, [stretch], model, None)
    known = (pilot.scores.max(axis=1) > SETTLED) & WORDY[kinds_of(model.alphabet)[pilot.scores.argmax(axis=1)]]
    return bool(known.sum() <= PROMISING * len(known))


def _look_at_pieces(eye: _Eye, lines: list[TextLine]) -> tuple[list[TextLine], _Looks]:
    """The lines as they read best, and a look at each of their pieces."""
    centres = [middles(line.pieces)[0] for line in lines]
    looks = eye.look(lines, centres)
    if len(looks.merits) >= FEW_PIECES:
        return lines, looks
    cost = -GIANT_GAIN if _are_giants(lines, looks.classes, eye.model) else OTHER_LINE_COST
    if (merit := _clarity(looks, eye.model) + cost) < 1:
        for others in _other_lines(lines):
            other = eye.look(others, centres)
            if (clarity := _clarity(other, eye.model)) > merit and not _are_dwarfed(others, other.classes, eye.model):
                lines, looks, merit = others, other, clarity
    return lines, looks


def _clarity(looks: _Looks, model: Model) -> float:
    """The mean confidence. Doubt between 0 and O, or 1 and l, is no sign that the line was measured wrongly."""
    alike = (np.exp(looks.scores) @ among(model.alphabet, texts) for texts in LOOK_ALIKES)
    return float(np.max([np.exp(looks.merits), *alike], axis=0).mean())


def _other_lines(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    if len(lines) == 1:  # the point of a lone ? is too small to have had a say
        top, bottom = lines[0].pieces[:, 1].min(), lines[0].pieces[:, 3].max()
        if len(lines[0].pieces) == 1 and bottom > lines[0].baseline + 1:
            yield [replace(lines[0], baseline=float(bottom), tall=float(bottom - top))]
    for rise, scale in OTHER_LINES:
        yield [replace(line, baseline=line.baseline - rise * line.tall, tall=scale * line.tall) for line in lines]


def _are_dwarfed(lines: list[TextLine], classes: Ints, model: Model) -> bool:
    """Whether a digit or a capital would be only as high as an x. The classifier forgives that, but no type has it."""
    return bool((among(model.alphabet, CAPITALS)[classes] & (_piece_heights(lines) < DWARFED)).any())


def _are_giants(lines: list[TextLine], classes: Ints, model: Model) -> bool:
    """Whether an a or an r would be as high as a capital, so that the o and s beside it would pass for O and S."""
    return bool((among(model.alphabet, X_HIGH)[classes] & (_piece_heights(lines) > GIANT)).any())


def _piece_heights(lines: list[TextLine]) -> Floats:
    return np.concatenate([heights(line.pieces) / line.tall for line in lines])


def _views(spans: Spans, line: TextLine, settled: Mask, first_piece: int, first_new: int) -> tuple[Ints, Floats]:
    """The looks at each span's centre, a step before it and a step after (3 × span), and where to take the new ones."""
    pieces, centres = middles(line.pieces)[0], middles(spans.boxes)[0]
    nearest = np.minimum(np.searchsorted(pieces, centres), len(pieces) - 1)
    new = (pieces[nearest] != centres) | ~(settled | (widths(line.pieces) < THIN_PIECE * line.tall))[nearest]
    step = WINDOW_STEP * line.tall
    steps = np.round((centres[new] - pieces[0]) / step) + np.array([[0], [-1], [1]])
    positions, numbers = np.unique(steps, return_inverse=True)
    views = np.tile(first_piece + nearest, (3, 1))
    views[:, new] = first_new + numbers.reshape(steps.shape)
    return views, pieces[0] + positions * step


def _gains(
    spans: Spans, classes: Ints, merits: Floats, tall: float, proportions: Proportions, alphabet: tuple[str, ...]
) -> Floats:
    """How likely each span is one glyph: a good score, the right width, and no other glyph centred within it."""
    parted = among(alphabet, IN_PARTS)[classes]
    gains = merits + proportions.fit(classes, widths(spans.boxes) / tall) - CUT_COST * spans.cut_ink
    cost_of_parts = np.where(widths(spans.boxes) < NARROWEST_IN_PARTS * tall, PART_COST, -WHOLE_GAIN)
    gains -= np.where(parted, cost_of_parts, JOIN_COST * spans.joins)
    long = np.flatnonzero((spans.ends - spans.starts > 1) & ~parted & (merits > HOPELESS / 2))
    rivals = np.flatnonzero((gains > MOST_RIVALRY / 2) & ~parted)
    centres = middles(spans.boxes)[0]
    within = (spans.starts[rivals] >= spans.starts[long, None]) & (spans.ends[rivals] <= spans.ends[long, None])
    copies_apart = np.where(among(alphabet, DOUBLED)[classes[long, None]], SAME_DOUBLED, SAME_GLYPH)
    apart = np.where(classes[rivals] == classes[long, None], copies_apart, SAME_PLACE) * tall
    within &= abs(centres[rivals] - centres[long, None]) > apart
    absent = np.log(np.maximum(1 - np.exp(merits[rivals]), np.exp(MOST_RIVALRY)))
    gains[long] += np.where(within, absent, 0).min(axis=1, initial=0)
    return np.asarray(gains)


def _merge_echoes(boxes: Ints, texts: Array, gains: Floats, tall: float) -> Mask:
    """Of two copies of a character too close to be two, such as the stem and the ear of a thin r, mark the weaker.

    Both get the box of the whole, in place.
    """
    echoes, steps = np.zeros(len(boxes), bool), np.diff(middles(boxes)[0]) / tall
    closest = np.where(np.isin(texts[1:], list(THIN)), CLOSEST_THIN_COPIES, CLOSEST_COPIES)
    closest[np.minimum(gains[1:], gains[:-1]) < FAINT_ECHO] = CLOSEST_FAINT_COPIES
    for first in np.flatnonzero((texts[1:] == texts[:-1]) & (steps < closest)).tolist():
        boxes[first : first + 2] = box_around(boxes[first : first + 2])
        echoes[first + int(gains[first + 1] < gains[first])] = True
    return echoes


def _evidence(lines: list[TextLine], looks: _Looks, chosen: Sequence[Ints], boxes: Ints, eye: _Eye) -> Evidence:
    model, geometry = eye.model, eye.geometry
    counts, places = list(map(len, chosen)), np.concatenate(chosen)
    rows, talls = np.repeat([line.number for line in lines], counts), np.repeat([line.tall for line in lines], counts)
    scores = looks.scores[places]
    if NOTHING in model.alphabet:  # the cover needs a glyph here, however badly it is centred
        nothing = model.alphabet.index(NOTHING)
        scores[:, nothing] = np.minimum(scores[:, nothing], looks.merits[places] - LAST_RESORT)
    columns = columns_of(boxes, rows, talls, looks.classes[places], model)
    spans = widths(boxes) / (NATURAL_PITCH * talls) * geometry.pitch
    shapes, windows = np.arange(len(places)), looks.windows[places]
    return Evidence(model.alphabet, log_softmax(scores), boxes, rows, columns, shapes, windows, None, spans)
