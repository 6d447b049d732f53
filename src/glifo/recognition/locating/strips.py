"""Read lines: run the line network along their strips, and ask about each glyph."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.detection.lines import CAP_HEIGHT, CONTRAST_ROWS, STRIP_HEIGHT, Midline, cut_strip, evened, frames
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Finder, Glyphs
from glifo.layout.scores import Scores
from glifo.numerics import changes, differences, distinct, marked, mean_by, run_starts, sigmoid
from glifo.recognition.line_network import FEATURE_STEP, Trait, features_at
from glifo.recognition.model import Model
from glifo.recognition.naming import classify
from glifo.threads import map_on_threads

STRIP_GAP = 16  # columns between strips that are read together
COLUMNS_AT_ONCE = 4096  # keeps the network's values in the processor's cache
ABOUT_CENTRE = np.ones((1, 7), np.uint8)  # the columns in which a glyph's contrast is measured
PEAK_ODDS = -2.0  # log odds. A weak peak is worth asking about, since the answer may be "no glyph"
POSSIBLE = 0.003  # the least probability of a glyph that the verifier is asked about
BLANK_PENALTY = 10  # log odds: of two peaks on one glyph, one that is named as no glyph loses
SAME_GLYPH = 0.45  # two centres nearer than this share of their advances
# A strip is cut again if its glyphs find it this far off, in cap heights: in its baseline, or in its size.
MISPLACED, MISSIZED = 0.12, 0.13
# Many glyphs look the same upside down, so even an inverted strip averages only this probability.
SURELY_UPSIDE_DOWN = 0.4
# Handwriting has no one size, so a line with a glyph that is not sure is read at others too, and the best is kept.
SURE_HAND, HAND_SIZES = 0.9, (0.85, 1.15)
HAND_REACH = 2  # cap heights beyond the ends of its lines, where the detector may lose a faint pencil
# A lone glyph says little of its size. The likeliest few that are not read surely are tried at others.
LONE_WIDTH, SURE_ALONE, MOST_LONE, LONE_SIZES = 4.5 * CAP_HEIGHT, 0.95, 4, (0.8, 0.6)
UNSURE_STRIP = 0.75  # a strip with less mean confidence is also read with ink and paper exchanged


class _Positions(NamedTuple):
    """Positions along strips, and what the network says of each."""

    strips: Ints
    columns: Floats
    odds: Floats
    """That a glyph is centred here, as a logarithm."""
    contrasts: Floats
    traits: Floats


def read_lines(pyramid: Pyramid, lines: Sequence[Midline], model: Model) -> Glyphs:
    """The network's candidates along the lines, as the model names them. Two strips may read the same ink."""
    if model.reads_handwriting:
        lines = [line.lengthened(HAND_REACH) for line in lines]
    glyphs, traits = _find(pyramid, lines, model)
    weights = glyphs.confidences * (glyphs.classes > 0)
    drops, sizes = (mean_by(traits[:, each], glyphs.strips, weights) for each in (Trait.DROP, Trait.SIZE))
    misframed = np.flatnonzero((abs(drops) > MISPLACED) | (abs(sizes) > MISSIZED)).tolist()
    unsure = np.flatnonzero(
        (mean_by(weights, glyphs.strips) < UNSURE_STRIP) & (np.bincount(glyphs.strips) > 1)
    ).tolist()
    again = [lines[each].adjusted(drops[each] - np.expm1(sizes[each]) / 2, np.exp(sizes[each])) for each in misframed]
    again += [replace(lines[each], light=not lines[each].light) for each in unsure]
    surest = np.zeros(len(lines))
    np.maximum.at(surest, glyphs.strips, weights)
    lone = [line for line, best in zip(lines, surest, strict=True) if best < SURE_ALONE and line.width < LONE_WIDTH]
    again += [
        line.adjusted(0, size) for line in nlargest(MOST_LONE, lone, lambda line: line.odds) for size in LONE_SIZES
    ]
    if model.reads_handwriting:
        unsure = distinct(glyphs.strips[glyphs.confidences < SURE_HAND]).tolist()
        again += [lines[each].adjusted(0, size) for each in unsure for size in HAND_SIZES]
    if again:
        is_replaced = marked(np.array(misframed, int), len(lines))[glyphs.strips]
        glyphs = Glyphs.joined([glyphs[~is_replaced], _find(pyramid, again, model)[0]])
    glyphs = classify(glyphs, pyramid, model)
    return glyphs[possible(glyphs, model)]


def possible(glyphs: Glyphs, model: Model) -> Mask:
    """The places that are worth verifying. A model without a blank class leaves a blank's share out of its scores."""
    likely = glyphs.confidences > POSSIBLE
    if len(blank := model.is_blank[glyphs.classes].nonzero()[0]):
        likely[blank] &= np.exp(glyphs.scores.table(blank)[:, model.blanks]).sum(axis=1) < 1 - POSSIBLE
    return np.asarray(likely)


def read_places(pyramid: Pyramid, lines: Sequence[Midline], columns: Sequence[Floats], model: Model) -> Glyphs:
    """What stands at these columns of each line's strip, glyph or not. The lines are taken to be exact."""
    places, scores = _run(pyramid, lines, model, columns)
    places.traits[:, Trait.DROP] = places.traits[:, Trait.SIZE] = 0
    return _glyphs(lines, places, scores)


def _find(pyramid: Pyramid, lines: Sequence[Midline], model: Model) -> tuple[Glyphs, Floats]:
    places, scores = _run(pyramid, lines, model, None)
    kept = ~marked(_twins(places, scores), len(places.strips))
    return _glyphs(lines, places, scores)[kept], places.traits[kept]


def _run(
    pyramid: Pyramid, lines: Sequence[Midline], model: Model, asked: Sequence[Floats] | None
) -> tuple[_Positions, Scores]:
    """At the `asked` columns, or else at every likely centre."""

    def run(batch: range) -> tuple[_Positions, Scores]:
        greys, spans = side_by_side([cut_strip(pyramid, lines[each]) for each in batch])
        outputs = session.predict(evened(greys, spans)[None, ..., None])
        odds, starts = outputs["centres"].ravel(), np.array([span.start for span in spans])
        if asked is None:
            columns = _peaks(odds)
        else:
            columns = np.concatenate([asked[each] + span.start for each, span in zip(batch, spans, strict=True)])
        owners, at = (starts[1:] - STRIP_GAP / 2).searchsorted(columns), columns.astype(int)
        contrasts = cv2.dilate(np.ptp(greys[CONTRAST_ROWS], axis=0)[None], ABOUT_CENTRE)[0, at]
        features = features_at(outputs["features"][0, 0], columns)
        found = _Positions(
            batch.start + owners, columns - starts[owners], odds[at], contrasts, network.traits.predict(features)
        )
        return found, scored(features)

    def scored(features: Floats) -> Scores:
        table = names.log_probabilities(features)
        return Scores.of(model.with_homoglyphs(table) if network is model.classifier else table)

    network = model.locator
    session, names = network.session, network.naming_session
    if not lines:
        nothing = _Positions(np.empty(0, int), np.empty(0), np.empty(0), np.empty(0), np.empty((0, len(Trait))))
        return nothing, scored(np.empty((0, network.names.input_size), np.float32))
    places, scores = zip(*map_on_threads(run, strip_batches([line.width for line in lines])), strict=True)
    return _Positions(*map(np.concatenate, zip(*places, strict=True))), Scores.joined(scores)


def strip_batches(widths: Sequence[int]) -> list[range]:
    """The strips that the network takes together."""
    ends = np.cumsum(np.add(widths, STRIP_GAP)) // COLUMNS_AT_ONCE
    return list(starmap(range, pairwise([*run_starts(ends).tolist(), len(widths)])))


def side_by_side(strips: Sequence[Pixels]) -> tuple[Pixels, list[slice]]:
    """And the columns of each. Each starts on a column of features, whatever the widths of those before it."""
    rooms = (-(-strip.shape[1] // FEATURE_STEP) * FEATURE_STEP + STRIP_GAP for strip in strips)
    *starts, width = accumulate(rooms, initial=STRIP_GAP)
    spans = [slice(start, start + strip.shape[1]) for start, strip in zip(starts, strips, strict=True)]
    row = np.zeros((STRIP_HEIGHT, width), np.uint8)
    for span, strip in zip(spans, strips, strict=True):
        row[:, span] = strip
    return row, spans


def _peaks(odds: Floats) -> Floats:
    """Each at the top of a parabola through three columns."""
    rises, falls = odds[1:-1] - odds[:-2], odds[1:-1] - odds[2:]
    peaks = np.flatnonzero((odds[1:-1] > PEAK_ODDS) & (rises > 0) & (falls >= 0))
    return np.asarray(peaks + 1.5 + (rises[peaks] - falls[peaks]) / (rises[peaks] + falls[peaks]) / 2)


def _twins(places: _Positions, scores: Scores) -> Ints:
    """The weaker of each two peaks on one glyph."""
    advances, merits = places.traits[:, Trait.ADVANCE], places.odds - BLANK_PENALTY * (scores.classes == 0)
    reach = SAME_GLYPH * CAP_HEIGHT * (advances[1:] + advances[:-1]) / 2
    twins = (~changes(places.strips)[1:] & (differences(places.columns)[1:] < reach)).nonzero()[0]
    return np.asarray(twins + (merits[twins] > merits[twins + 1]))


def _glyphs(lines: Sequence[Midline], places: _Positions, scores: Scores) -> Glyphs:
    traits, count = places.traits, len(places.traits)
    points, downs = frames(lines, places.strips, places.columns)
    spaced, fixed_pitch, upside_down = sigmoid(traits.T[[Trait.SPACED, Trait.FIXED_PITCH, Trait.UPSIDE_DOWN]])
    upside_down = np.minimum(mean_by(upside_down, places.strips) / SURELY_UPSIDE_DOWN, 1) ** 2
    downs *= CAP_HEIGHT
    sizes = np.exp(traits[:, Trait.SIZE])
    return Glyphs(
        places.strips,
        centres=points + downs * (traits[:, Trait.DROP] + (1 - sizes) / 2),
        downs=downs * sizes,
        framings=abs(downs),
        advances=abs(downs) * np.maximum(traits[:, Trait.ADVANCE], 1 / CAP_HEIGHT),
        boxes=_boxes(points, downs, traits),
        spaced=spaced,
        fixed_pitch=fixed_pitch,
        upside_down=upside_down[places.strips],
        light=np.array([line.light for line in lines], bool)[places.strips],
        line_odds=np.array([line.odds for line in lines])[places.strips],
        centre_odds=places.odds,
        contrasts=places.contrasts,
        finders=np.full(count, Finder.LINE),
        certainties=np.ones(count),
        scores=scores,
    )


def _boxes(points: Array, downs: Array, traits: Floats) -> Floats:
    left, top, right, bottom = traits[:, Trait.LEFT : Trait.BOTTOM + 1].T
    corners = points + downs * (np.array([top, top, bottom, bottom]) - 1j * np.array([left, right, left, right]))
    return np.column_stack([corners.real.min(0), corners.imag.min(0), corners.real.max(0), corners.imag.max(0)])
