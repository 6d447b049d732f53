"""Read lines: run the line network along their strips, and ask about each glyph."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask
from glifo.detection.lines import CAP_HEIGHT, CONTRAST_ROWS, STRIP_HEIGHT, Midline, cut_strip, evened
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Finder, Glyphs
from glifo.numerics import mean_by, sigmoid
from glifo.recognition.line_network import FEATURE_STEP, LineNetwork, Trait, features_at
from glifo.recognition.model import Model
from glifo.recognition.naming import classify
from glifo.threads import map_on_threads

STRIP_GAP = 16  # columns between strips that are read together
COLUMNS_AT_ONCE = 2048  # keeps the network's values in the processor's cache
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
    scores: Floats
    traits: Floats


def read_lines(pyramid: Pyramid, lines: Sequence[Midline], model: Model) -> Glyphs:
    """The network's candidates along the lines, as the model names them. Two strips may read the same ink."""
    if model.reads_handwriting:
        lines = [line.lengthened(HAND_REACH) for line in lines]
    glyphs, traits = _find(pyramid, lines, model.locator)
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
        unsure = np.unique(glyphs.strips[glyphs.confidences < SURE_HAND]).tolist()
        again += [lines[each].adjusted(0, size) for each in unsure for size in HAND_SIZES]
    if again:
        glyphs = Glyphs.joined([glyphs[~np.isin(glyphs.strips, misframed)], _find(pyramid, again, model.locator)[0]])
    glyphs = classify(glyphs, pyramid, model)
    return glyphs[possible(glyphs, model)]


def possible(glyphs: Glyphs, model: Model) -> Mask:
    """The places that are worth verifying. A model without a blank class leaves a blank's share out of its scores."""
    blank = np.exp(glyphs.scores[:, model.blanks]).sum(axis=1)
    return np.asarray((blank < 1 - POSSIBLE) & (glyphs.scores.max(axis=1) > np.log(POSSIBLE)))


def read_places(pyramid: Pyramid, lines: Sequence[Midline], columns: Sequence[Floats], model: Model) -> Glyphs:
    """What stands at these columns of each line's strip, glyph or not. The lines are taken to be exact."""
    places = _run(pyramid, lines, model.locator, columns)
    places.traits[:, [Trait.DROP, Trait.SIZE]] = 0
    return _glyphs(lines, places)


def _find(pyramid: Pyramid, lines: Sequence[Midline], network: LineNetwork) -> tuple[Glyphs, Floats]:
    places = _run(pyramid, lines, network, None)
    return _glyphs(lines, places), places.traits


def _run(
    pyramid: Pyramid, lines: Sequence[Midline], network: LineNetwork, asked: Sequence[Floats] | None
) -> _Positions:
    """At the `asked` columns, or else at every likely centre."""

    def run(batch: Ints) -> _Positions:
        # Each strip starts on a column of features, so that its reading does not depend on the strips before it.
        starts = np.cumsum(
            [STRIP_GAP, *(-(-lines[each].width // FEATURE_STEP) * FEATURE_STEP + STRIP_GAP for each in batch)]
        )
        levels, greys = (np.zeros((STRIP_HEIGHT, starts[-1]), kind) for kind in (np.float32, np.uint8))
        for each, start in zip(batch.tolist(), starts.tolist(), strict=False):
            strip, own = cut_strip(pyramid, lines[each]), slice(start, start + lines[each].width)
            levels[:, own], greys[:, own] = evened(strip), strip
        outputs = session.predict(levels[None, ..., None])
        odds = outputs["centres"].ravel()
        if asked is None:
            columns = _peaks(odds)
        else:
            columns = np.concatenate([asked[each] + start for each, start in zip(batch, starts, strict=False)])
        owners, at = np.searchsorted(starts[1:-1] - STRIP_GAP / 2, columns), columns.astype(int)
        contrasts = cv2.dilate(np.ptp(greys[CONTRAST_ROWS], axis=0)[None], ABOUT_CENTRE)[0, at]
        features = features_at(outputs["features"][0, 0], columns)
        traits, scores = network.traits.predict(features), names.log_probabilities(features)
        found = _Positions(batch[owners], columns - starts[owners], odds[at], contrasts, scores, traits)
        return found if asked is not None else _distinct(found)

    session, names = network.session, network.naming_session
    batches = strip_batches([line.width for line in lines])
    widths = network.names.output_size, len(Trait)
    nothing = np.empty(0, int), *np.empty((3, 0)), *(np.empty((0, width), np.float32) for width in widths)
    return _Positions(*map(np.concatenate, zip(nothing, *map_on_threads(run, batches), strict=True)))


def strip_batches(widths: Sequence[int]) -> list[Ints]:
    """The strips that the network takes together."""
    ends = np.cumsum([width + STRIP_GAP for width in widths]) // COLUMNS_AT_ONCE
    return list(filter(len, np.split(np.arange(len(widths)), np.flatnonzero(np.diff(ends)) + 1)))


def _peaks(odds: Floats) -> Floats:
    """Each at the top of a parabola through three columns."""
    rises, falls = odds[1:-1] - odds[:-2], odds[1:-1] - odds[2:]
    peaks = np.flatnonzero((odds[1:-1] > PEAK_ODDS) & (rises > 0) & (falls >= 0))
    return np.asarray(peaks + 1.5 + (rises[peaks] - falls[peaks]) / (rises[peaks] + falls[peaks]) / 2)


def _distinct(places: _Positions) -> _Positions:
    """All but the weaker of two peaks on one glyph."""
    advances = places.traits[:, Trait.ADVANCE]
    reach = SAME_GLYPH * CAP_HEIGHT * (advances[1:] + advances[:-1]) / 2
    twins = np.flatnonzero((np.diff(places.strips) == 0) & (np.diff(places.columns) < reach))
    if not len(twins):
        return places
    first, second = (
        places.odds[each] - BLANK_PENALTY * (places.scores[each].argmax(axis=1) == 0) for each in (twins, twins + 1)
    )
    return _Positions(*(np.delete(each, twins + (first > second), axis=0) for each in places))


def _glyphs(lines: Sequence[Midline], places: _Positions) -> Glyphs:
    scores, traits = places.scores, places.traits
    points, downs = np.empty((2, len(scores)), complex)
    bounds = np.searchsorted(places.strips, np.arange(len(lines) + 1))
    for line, start, end in zip(lines, bounds, bounds[1:], strict=False):
        points[start:end], downs[start:end] = line.frame(places.columns[start:end])
    downs *= CAP_HEIGHT
    sizes = np.exp(traits[:, Trait.SIZE])
    return Glyphs(
        places.strips,
        centres=points + downs * (traits[:, Trait.DROP] + (1 - sizes) / 2),
        downs=downs * sizes,
        framings=abs(downs),
        advances=abs(downs) * np.maximum(traits[:, Trait.ADVANCE], 1 / CAP_HEIGHT),
        boxes=_boxes(points, downs, traits),
        spaced=sigmoid(traits[:, Trait.SPACED]),
        fixed_pitch=sigmoid(traits[:, Trait.FIXED_PITCH]),
        upside_down=np.minimum(mean_by(sigmoid(traits[:, Trait.UPSIDE_DOWN]), places.strips) / SURELY_UPSIDE_DOWN, 1)[
            places.strips
        ]
        ** 2,
        light=np.array([line.light for line in lines], bool)[places.strips],
        line_odds=np.array([line.odds for line in lines])[places.strips],
        centre_odds=places.odds,
        contrasts=places.contrasts,
        finders=np.full(len(scores), Finder.LINE),
        certainties=np.ones(len(scores)),
        scores=scores,
    )


def _boxes(points: Array, downs: Array, traits: Floats) -> Floats:
    left, top, right, bottom = traits[:, Trait.LEFT : Trait.BOTTOM + 1].T
    corners = points + downs * (np.array([top, top, bottom, bottom]) - 1j * np.array([left, right, left, right]))
    return np.column_stack([corners.real.min(0), corners.imag.min(0), corners.real.max(0), corners.imag.max(0)])
