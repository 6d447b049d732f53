"""Margins: what stands beside a page's main text in another type, such as the edge of the page that lay under it."""

from collections.abc import Sequence

import cv2
import numpy as np

from glifo.arrays import Floats, Mask, Pixels
from glifo.imaging.grain import Grain
from glifo.layout.glyphs import Glyphs
from glifo.layout.phrases import phrase_numbers
from glifo.numerics import boxes_by, extents, mean_by, median, quantile
from glifo.recognition.lesson import Lesson

SAME_TYPE = 0.12  # the share by which the cap height and the pitch of the main text may vary
LEGIBLE = 0.9  # the mean confidence of a phrase of it. Holes and staples may well have its size
NARROWEST_MARGIN = 2  # cap heights: an unsure mark that is nearer than this may be the text's own
MAIN_SHARE = 1 / 3  # of the sure glyphs, which the main text must hold
EDGE_SHARE = 0.05  # of the picture's height, over which a column is solid dark where holes or the backing show
SHORTEST_LOST = 4  # legible glyphs: a phrase beyond the sheet that has so many is reported


def in_margins(glyphs: Glyphs) -> Mask:
    """The phrases that lie wholly to the left or right of the main text. None do unless that is much of the page."""
    is_sure = glyphs.confidences > LEGIBLE
    if not is_sure.any():
        return is_sure
    phrases = phrase_numbers(glyphs)
    measures = [glyphs.cap_heights, glyphs.advances] if _is_listing(glyphs) else [glyphs.cap_heights]
    is_main = (mean_by(glyphs.fixed_pitch, phrases) > 1 / 2) == _is_listing(glyphs)
    is_main &= mean_by(glyphs.confidences * glyphs.certainties, phrases) > LEGIBLE
    for values in (mean_by(each, phrases) for each in measures):
        is_main &= np.isclose(values, quantile(values[phrases[is_sure]], 1 / 2), rtol=SAME_TYPE)
    if is_main[phrases[is_sure]].mean() <= MAIN_SHARE:
        return np.zeros_like(is_sure)
    lefts, rights = extents(glyphs.boxes[:, 0], glyphs.boxes[:, 2], phrases)
    gap = NARROWEST_MARGIN * quantile(glyphs.cap_heights, 1 / 2)
    return np.asarray((rights < lefts[is_main].min() - gap) | (lefts > rights[is_main].max() + gap))[phrases]


def without_margins(glyphs: Glyphs, grey: Pixels, lessons: Sequence[Lesson]) -> tuple[Glyphs, Floats]:
    """The page's own glyphs, and the boxes of the text that is left out without a transcript's say.

    Margins go if some transcript left them out and none had them. Otherwise only what lies beyond a listing's sheet.
    """
    said, nothing = {lesson.has_margins for lesson in lessons} - {None}, np.empty((0, 4))
    if not len(glyphs) or True in said or not (said or (_is_listing(glyphs) and Grain.of(grey).is_scan)):
        return glyphs, nothing
    if not (is_beside := in_margins(glyphs)).any():
        return glyphs, nothing
    if said:
        return glyphs[~is_beside], nothing
    phrases, (left, right) = phrase_numbers(glyphs), _sheet(glyphs[~is_beside], grey)
    xs = mean_by(glyphs.centres.real, phrases)[phrases]
    is_beyond = is_beside & ((xs < left) | (xs > right))
    is_lost = np.bincount(phrases, is_beyond & (glyphs.confidences > LEGIBLE)) >= SHORTEST_LOST
    return glyphs[~is_beyond], boxes_by(glyphs.boxes, phrases)[is_lost]


def _is_listing(glyphs: Glyphs) -> bool:
    return bool(glyphs.fixed_pitch.mean() > 1 / 2)


def _sheet(text: Glyphs, grey: Pixels) -> tuple[float, float]:
    """The left and right of the text's own paper: halfway to the nearest columns that are much darker, if any are."""
    size = np.maximum(np.divide(grey.shape[::-1], quantile(text.cap_heights, 1 / 2)), 1).astype(int)
    squares = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    is_dark = (squares < median(squares) / 2).mean(axis=0) > EDGE_SHARE
    xs = (np.flatnonzero(is_dark) + 0.5) * grey.shape[1] / len(is_dark)
    left, right = text.boxes[:, 0].min(), text.boxes[:, 2].max()
    return (left + xs[xs < left].max(initial=-np.inf)) / 2, (right + xs[xs > right].min(initial=np.inf)) / 2
