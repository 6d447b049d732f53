"""Join the detector's votes into lines. Lengths are in cap heights."""

from typing import NamedTuple

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.detection.lines import Midline
from glifo.detection.votes import Votes
from glifo.numerics import (
    components,
    distinct,
    extents,
    mean_by,
    overlapping_pairs,
    ranks_in_runs,
    renumbered,
    run_starts,
)

LINE_MARGIN = 1.3  # of a strip beyond its text. Segments whose margins meet are one line,
SAME_MIDDLE, SEGMENT_SIZE_RATIO = 0.3, 1.4  # if their middles and their sizes agree this well
KNOT_SPACING = 7  # between the points of a bent line
STRAIGHT = 0.08  # how far a knot may lie off a line that is taken for straight
FEWEST_PLACES = 2  # a lone place is noise, unless it is the picture's only one
WORD_LENGTH, BOX_REACH = 5, 0.7  # of each box that reports unread text: its length, and half its height
FAINTEST_INK, SMALLEST_INK = 16, 6  # of a crop, in grey levels and in pixels of height
LIKELY, UNLIKELY_COLUMNS = 2.0, 120_000  # log odds, and the strips of about three full pages
LEVEL_BIAS = 3.0  # holds a line to the page's slope, as firmly as evidence from text about twice this long would
STEADY_SIZE = 400.0  # the like of LEVEL_BIAS for the cap height: it holds a line to one size


class _Trend(NamedTuple):
    """Of each group's values along x."""

    covariances: Floats
    variances: Floats

    @classmethod
    def of(cls, votes: Votes, values: Floats, groups: Ints) -> "_Trend":
        xs, ys = (
            (each - mean_by(each, groups, votes.weights)[groups]) / votes.cap_heights for each in (votes.xs, values)
        )
        return cls(*(mean_by(xs * each, groups, votes.weights) for each in (ys, xs)))

    def slopes(self, usual: float, bias: float = LEVEL_BIAS) -> Floats:
        return np.asarray((self.covariances + bias * usual) / (self.variances + bias))


def trace_lines(votes: Votes) -> list[Midline]:
    if not len(votes.xs):
        return []
    trend = _Trend.of(votes, votes.middles, votes.segments)
    page_slope = _page_slope(votes, trend.slopes(0))
    lines = _joined(votes, trend.slopes(page_slope))[votes.segments]
    xs, weights = votes.xs, votes.weights
    cap_heights, light, odds = (mean_by(each, lines, weights) for each in (votes.cap_heights, votes.light, votes.odds))
    lefts, rights = extents(xs - votes.reach, xs + votes.reach, lines)
    slopes = _Trend.of(votes, votes.middles, lines).slopes(page_slope)

    counts = np.maximum(np.rint((rights - lefts) / (KNOT_SPACING * cap_heights)), 1).astype(int)
    places = ((xs - lefts[lines]) / (rights - lefts)[lines] * counts[lines]).astype(int)
    places += (counts.cumsum() - counts)[lines]
    knots, of_votes = distinct(places), renumbered(places)
    of_knots = np.searchsorted(counts.cumsum(), knots, side="right")
    points = np.column_stack([mean_by(each, of_votes, weights) for each in (xs, votes.middles)])
    # Dots and small letters look smaller than they are, so a line's size may only drift evenly, as in perspective.
    growths = _Trend.of(votes, votes.cap_heights, lines).slopes(0, STEADY_SIZE)
    heights = cap_heights[of_knots] + growths[of_knots] * (points[:, 0] - mean_by(xs, lines, weights)[of_knots])

    # Most lines are straight, and are then found better and cut faster by all of their votes than by their knots.
    centres = np.column_stack([mean_by(each, lines, weights) for each in (xs, votes.middles)])
    strays = abs((points - centres[of_knots]) @ (0, 1) - slopes[of_knots] * (points - centres[of_knots])[:, 0])
    is_bent = (np.bincount(of_knots, strays > STRAIGHT * cap_heights[of_knots]) > 0) | (
        abs(growths) * (rights - lefts) > 2 * STRAIGHT * cap_heights
    )
    ends = np.column_stack([lefts - LINE_MARGIN * cap_heights, rights + LINE_MARGIN * cap_heights])
    chords = np.dstack([ends, centres[:, 1:] + slopes[:, None] * (ends - centres[:, :1])])

    traced, bounds = [], [*run_starts(of_knots), len(knots)]
    for line in np.flatnonzero(np.bincount(lines, votes.counts) >= min(FEWEST_PLACES, votes.counts.sum())).tolist():
        curve, sizes = chords[line], np.full(2, cap_heights[line])
        if is_bent[line]:
            own = [bounds[line], *range(bounds[line], bounds[line + 1]), bounds[line + 1] - 1]
            curve, sizes = points[own], heights[own]
            curve[[0, -1]] += np.outer(ends[line] - curve[[0, -1], 0], (1, slopes[line]))
        traced.append(Midline(curve, sizes, bool(light[line] > 0), float(odds[line])))
    return traced


def line_around_ink(grey: Pixels) -> list[Midline]:
    """For a crop: the line whose capitals are as high as all of its ink. None if it has no ink."""
    levels = grey.astype(int) - np.bincount(grey.ravel()).argmax()
    left, top, width, height = cv2.boundingRect((abs(levels) > max(abs(levels).max() / 2, FAINTEST_INK)).view(np.uint8))
    if height < SMALLEST_INK:
        return []
    ends = np.add(left, (-LINE_MARGIN * height, width + LINE_MARGIN * height))
    return [Midline(np.column_stack([ends, [top + height / 2] * 2]), np.full(2, height), bool(levels.sum() > 0))]


def within_budget(lines: list[Midline]) -> tuple[list[Midline], list[Midline]]:
    """The lines that are worth reading, and the rest. A halftone or a field of dots gives no end of unlikely ones."""
    unlikely = sorted((line for line in lines if line.odds < LIKELY), key=lambda line: -line.odds)
    count = int(np.searchsorted(np.cumsum([line.width for line in unlikely]), UNLIKELY_COLUMNS))
    if count == len(unlikely):
        return lines, []
    return [line for line in lines if line.odds >= LIKELY] + unlikely[:count], unlikely[count:]


def text_boxes(lines: list[Midline]) -> Floats:
    """Of about a word each, along the lines that are as long as that."""
    ends = np.array([(*line.points[0], *line.points[-1], line.cap_heights[0]) for line in lines]).reshape(-1, 5)
    starts, stops, sizes = ends[:, :2] @ (1, 1j), ends[:, 2:4] @ (1, 1j), ends[:, 4]
    lengths = abs(stops - starts) / sizes
    counts = ((lengths - 2 * LINE_MARGIN) // WORD_LENGTH).clip(0).astype(int)
    own = np.repeat(np.arange(len(lines)), counts)
    shares = (
        LINE_MARGIN + (lengths - 2 * LINE_MARGIN)[own] * (ranks_in_runs(own) + np.array([[0], [1]])) / counts[own]
    ) / lengths[own]
    left, right = starts[own] + shares * (stops - starts)[own]
    tops, bottoms = np.sort([left.imag, right.imag], axis=0) + np.outer((-BOX_REACH, BOX_REACH), sizes[own])
    return np.column_stack([left.real, tops, right.real, bottoms])


def _page_slope(votes: Votes, slopes: Floats) -> float:
    """The median slope of the segments, in which long ones count for more."""
    weights = np.bincount(votes.segments, votes.counts) ** 2
    order = slopes.argsort()
    return float(slopes[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]])


def _joined(votes: Votes, slopes: Floats) -> Ints:
    """The line of each segment, given their slopes."""
    segments = votes.segments
    xs, ys, sizes = (mean_by(each, segments, votes.weights) for each in (votes.xs, votes.middles, votes.cap_heights))
    lefts, rights = extents(votes.xs - votes.reach, votes.xs + votes.reach, segments)
    tops, bottoms = extents(votes.middles, votes.middles, segments)
    one, other = overlapping_pairs(
        lefts - LINE_MARGIN * sizes, tops - sizes / 2, rights + LINE_MARGIN * sizes, bottoms + sizes / 2
    )
    meeting = (np.maximum(lefts[one], lefts[other]) + np.minimum(rights[one], rights[other])) / 2
    first, second = (ys[each] + slopes[each] * (meeting - xs[each]) for each in (one, other))
    smaller, larger = np.sort([sizes[one], sizes[other]], axis=0)
    agree = (abs(first - second) < SAME_MIDDLE * smaller) & (larger < SEGMENT_SIZE_RATIO * smaller)
    return components(len(sizes), one[agree], other[agree])
