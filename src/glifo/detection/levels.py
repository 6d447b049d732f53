"""Search a pyramid from its coarsest level down, as far and as widely as it holds smaller text."""

import math

import cv2
import numpy as np

from glifo.arrays import Mask, Pixels
from glifo.detection.detector import detect
from glifo.detection.maps import COARSEST_STRIDE, COLUMN_STEP, ROW_STEP, Maps, Plane
from glifo.detection.pyramid import Pyramid
from glifo.detection.votes import Votes, votes_of
from glifo.imaging.grain import Grain
from glifo.nn.runtime import Session
from glifo.numerics import mean_by

TEXT_ODDS, EAGER_ODDS = -0.7, -1.6  # the line network weeds out a false line, but nothing brings back a lost one
# A level answers for the text whose caps are this high in it. The ranges of two levels overlap, so no size is lost.
SMALLEST_LEVEL_CAPS, LARGEST_LEVEL_CAPS = 6.5, 19.0
# A glyph or two, whose band has this area in cap heights, may go unseen at half the size, and are cheap to read.
SHORT_AREA, LARGEST_SHORT_CAPS = 1.0, 28.0
ALWAYS_SEARCHED = 2_500_000  # pixels: a larger level is searched only where the next smaller one hints at text
SMALL_TEXT_ODDS, SMALL_TEXT_PLACES = 1.0, 3  # small text is sure where a segment has so many places with these odds
SMALL_PICTURE = 200_000  # pixels: searched at full size in any case, since that costs little
SMALLEST_LEVEL = 10  # pixels of the shorter side
HINT_ODDS = -5.0  # text that is too small for a level still gets better odds than these there
STRAY_ODDS = -2.0  # without sure small text, such a trace may yet be a label. In a scan, it is likelier grain
CONTEXT = np.ones((9, 9), np.uint8)  # squares around a trace: near the edge of its view, the detector doubts a glyph
FOUND_LENGTH, FOUND_ODDS = 4, 2.5  # a segment with fewer cap heights, or less odds, may be smaller text than it seems
EXPLAINED = np.ones((13, 21), np.uint8)  # columns × rows of places around a line's middle, whose traces are its own


def vote(pyramid: Pyramid, detector: Session) -> tuple[Votes, bool]:
    """The votes of all levels, and whether more of the text runs up or down than across."""
    grey = pyramid[0]
    coarsest = max(int(math.log2(min(grey.shape) / SMALLEST_LEVEL)), 0)
    finest_searched = max(math.ceil(math.log2(grey.size / ALWAYS_SEARCHED) / 2), grey.size > SMALL_PICTURE)
    parts: list[Votes] = []
    across, sideways, hints = 0.0, 0.0, None
    for level in range(coarsest, -1, -1):
        maps = detect(pyramid[level], detector, hints)
        is_text = maps.above(Plane.TEXT, TEXT_ODDS if level or grey.size >= SMALL_PICTURE else _eager_odds(maps))
        sideways += (turned := np.count_nonzero(maps.above(Plane.SIDEWAYS, 0))) / 2
        if level and not is_text.any():
            if hints is not None:  # they came to nothing
                break
            continue
        votes = votes_of(maps, is_text, 2**level)
        is_small, is_large = _misfits(votes, 2**level)
        kept = (~is_small | (level == 0)) & (~is_large | (level == coarsest))
        kept |= not (level or kept.any() or any(len(part.xs) for part in parts))  # a misjudged size is better than none
        parts.append(votes.only(kept))
        across, hints = across + (count := votes.counts.sum()), None
        if 0 < level <= finest_searched and turned < count:
            hints = _hints(grey, maps, votes, is_small, 2**level, must_go_on=not kept.any())
            if not hints.any():
                break
    return Votes.joined(parts), sideways > across


def _eager_odds(maps: Maps) -> float:
    """A small picture was made for its text, so its likeliest place is read whatever the odds."""
    return min(EAGER_ODDS, float(maps.outputs[..., Plane.TEXT].max()) - 1)


def _misfits(votes: Votes, scale: int) -> tuple[Mask, Mask]:
    """Whether each one's segment is too small for its level, and whether it is too large."""
    cap_heights, odds = (
        mean_by(each, votes.segments, votes.weights) for each in (votes.cap_heights / scale, votes.odds)
    )
    is_short = np.bincount(votes.segments, votes.counts) * ROW_STEP * COLUMN_STEP < SHORT_AREA * cap_heights**2
    largest = np.where(is_short & (odds > 0), LARGEST_SHORT_CAPS, LARGEST_LEVEL_CAPS)
    return (cap_heights < SMALLEST_LEVEL_CAPS)[votes.segments], (cap_heights > largest)[votes.segments]


def _hints(grey: Pixels, maps: Maps, votes: Votes, is_small: Mask, scale: int, must_go_on: bool) -> Mask:
    """The squares of the next finer level that are worth searching."""
    small = np.bincount(votes.segments, votes.counts * is_small * (votes.odds > SMALL_TEXT_ODDS))
    if must_go_on or small.max() >= SMALL_TEXT_PLACES:
        return _around_traces(maps.above(Plane.TEXT, HINT_ODDS), votes, is_small, scale)
    if Grain.of(grey).is_scan:
        return np.zeros((0, 0), bool)
    return _around_traces(maps.above(Plane.TEXT, STRAY_ODDS), votes, is_small, scale)


def _around_traces(traces: Mask, votes: Votes, is_small: Mask, scale: int) -> Mask:
    """The squares, row × column, near small text or near those traces of text that no line of this level explains."""
    columns = (votes.xs / (COLUMN_STEP * scale)).astype(int)
    rows = (votes.middles / (ROW_STEP * scale)).astype(int).clip(0, traces.shape[1] - 1)
    is_long = np.bincount(votes.segments, 2 * votes.reach / votes.cap_heights) > FOUND_LENGTH
    is_found = (is_long & (mean_by(votes.odds, votes.segments, votes.weights) > FOUND_ODDS))[votes.segments] & ~is_small
    found = np.zeros(traces.shape, np.uint8)
    found[columns[is_found], rows[is_found]] = 1
    traces &= cv2.dilate(found, EXPLAINED) == 0
    traces[columns[is_small], rows[is_small]] = True
    across, down = COARSEST_STRIDE // (2 * COLUMN_STEP), COARSEST_STRIDE // (2 * ROW_STEP)
    squares = cv2.dilate(traces.view(np.uint8), np.ones((across, down), np.uint8), anchor=(0, 0))[::across, ::down]
    return np.asarray(cv2.dilate(squares, CONTEXT).T > 0)
