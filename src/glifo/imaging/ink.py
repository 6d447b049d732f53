"""Colour to ink. Ink is contrast with the local background, so themes and syntax colours need no special case."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.document import Box
from glifo.imaging.crops import without_surroundings
from glifo.imaging.marks import SAMPLED_MARKS, distinct_share, find_marks, rectangle, type_size
from glifo.imaging.measuring import COARSEST_GRAIN, level_at, paper_levels, rough_size, to_grey
from glifo.imaging.mending import join_halves, mend
from glifo.imaging.panels import outlines, paint_panels
from glifo.imaging.plates import find_plates, find_rims, ink_on_plate

WORKING_SIZE = 14  # larger type is reduced towards this height, which is about all that a window shows
THICKEST_STROKE = 0.8  # in sizes of type; anything thicker is background
FAINTEST_INK = 10  # grey levels
STRONG_QUANTILE = 0.9
FAINT_ON_SCREEN, FAINT_ON_PAPER = 0.16, 0.36  # of strong ink: comments must pass, and show-through must not
STROKE_EDGE = 0.45  # of the ink's peak nearby
PEAK_REACH = 0.4  # in sizes of type
RIVAL_SHARE = 0.6  # beside ink of the other polarity, weaker ink than this is a halo or a highlight's gap
FLAT_SHARE = 0.35  # a screenshot has exactly the paper's level in at least this much of its area
MENDED_GROWTH = 1.3  # the rough size of broken type may be that of its pieces
DISTINCT_ON_PAPER = 0.93
ABOVE_GRAIN, GRAIN_QUANTILE = 6, 0.6  # ink is so many times the level that this share of the paper stays under
LIGHT_PAPER = 100  # grey level
EVEN_LIGHT, DEEPEST_SHADOW = 0.85, 0.38  # of the brightest paper
SAME_PANEL = 2  # grey levels


@dataclass(frozen=True)
class Ink:
    levels: Pixels
    """Contrast with the paper, from 0."""
    mask: Pixels
    """255 within strokes, and 0 elsewhere."""
    marks: Ints
    """The mask's connected pieces."""
    mended: bool
    """Whether the strokes are broken, so that a mark may bridge small gaps."""
    size: float
    """About the height of capitals in the commonest type."""
    reduction: int
    """The picture's pixels in each pixel here, along a side."""
    paper: Pixels
    """A coarse map of the background's level."""
    rigid: bool
    """Whether the background is flat, as on a screen, where a grid holds exactly from one edge to the other."""
    scanned: bool = False
    """Whether it is surely paper: a scan in pure black and white, whose background is flat all the same."""

    @classmethod
    def of(cls, levels: Pixels, size: float, reduction: int, paper: Pixels, rigid: bool) -> "Ink":
        grain = 0 if rigid else ABOVE_GRAIN * level_at(levels[::3], GRAIN_QUANTILE)
        faintest = min(max(FAINTEST_INK, grain), COARSEST_GRAIN)
        strong = level_at(levels[::3], STRONG_QUANTILE, above=faintest)
        floor = max(faintest, (FAINT_ON_SCREEN if rigid else FAINT_ON_PAPER) * strong)
        reach = max(3, PEAK_REACH * size)
        peaks = cv2.dilate(levels, rectangle(reach, reach))
        edges = cv2.threshold(cv2.convertScaleAbs(peaks, alpha=STROKE_EDGE), floor, 0, cv2.THRESH_TOZERO)[1]
        mask = cv2.compare(cv2.threshold(levels, floor, 0, cv2.THRESH_TOZERO)[1], edges, cv2.CMP_GT)
        marks = find_marks(mask)
        if (mended := mend(marks, mask, size, rigid)) is not None:
            marks, size = mended, MENDED_GROWTH * size
        marks = join_halves(marks, size)
        return cls(levels, mask, marks, mended is not None, type_size(marks, size), reduction, paper, rigid)

    def paper_at(self, xs: Floats | float, ys: Floats | float) -> Ints:
        rows, columns = (
            np.int64(place * coarse / fine)
            for place, coarse, fine in zip((ys, xs), self.paper.shape, self.levels.shape, strict=True)
        )
        return np.asarray(self.paper.ravel()[np.ravel_multi_index((rows, columns), self.paper.shape, "clip")], int)

    def on_different_panels(self, first: Box, second: Box) -> bool:
        if not self.has_panels:
            return False
        one, other = (self.paper_at((box.left + box.right) / 2, (box.top + box.bottom) / 2) for box in (first, second))
        return bool(abs(one - other) > SAME_PANEL)

    @cached_property
    def has_panels(self) -> bool:
        return self.rigid and int(np.ptp(self.paper)) > SAME_PANEL


def find_ink(pixels: Pixels) -> Ink:
    """The ink of a grey or RGB picture."""
    grey = without_surroundings(to_grey(pixels))
    size = rough_size(grey)
    reduction = max(1, min(int(size / WORKING_SIZE), *grey.shape))
    bilevel = np.count_nonzero(np.bincount(grey[::7, ::7].ravel())) <= 2
    grey, size = _reduced(grey, reduction), size / reduction
    sample, coarse = paper_levels(grey, size)
    rigid = bool(np.count_nonzero(sample == coarse) > FLAT_SHARE * sample.size)
    paper = cv2.resize(coarse, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if rigid:
        paint_panels(grey, paper, size)
        levels = cv2.subtract(_contrast(grey, paper, size), outlines(grey, paper, size))
    else:
        levels = _evenly_lit(_contrast(grey, paper, size), paper, coarse)
    ink = Ink.of(levels, size, reduction, coarse, rigid)
    if bilevel and len(ink.marks) >= SAMPLED_MARKS and distinct_share(levels, ink.marks) > DISTINCT_ON_PAPER:
        ink = replace(
            ink if ink.mended else Ink.of(levels, size, reduction, coarse, rigid=False), rigid=False, scanned=True
        )
    return _without_solids(ink, grey, paper, size)


def _without_solids(ink: Ink, grey: Pixels, paper: Pixels, size: float) -> Ink:
    """With the rims of discs erased, and cursors and small plates turned into the text that they hold."""
    plates = find_plates(ink.mask, ink.marks, ink.size) if ink.rigid else []
    rims = find_rims(grey, paper, ink.levels, ink.mask, ink.marks, ink.size)
    for left, top, right, bottom in ink.marks[rims].tolist():
        ink.levels[top:bottom, left:right] = ink.mask[top:bottom, left:right] = 0
    for plate in plates:
        ink.levels[plate] = ink_on_plate(grey[plate], ink.mask[plate])
    if plates:
        return Ink.of(ink.levels, size, ink.reduction, ink.paper, ink.rigid)
    return replace(ink, marks=ink.marks[~rims])


def _evenly_lit(levels: Pixels, paper: Pixels, coarse: Pixels) -> Pixels:
    """Dark ink takes a share of the light, so in a shadow its contrast is less."""
    dim, bright = (level_at(coarse, share) for share in (0.1, 0.9))
    if bright < LIGHT_PAPER or dim > EVEN_LIGHT * bright:
        return levels
    # Anything darker than a shadow is not the sheet, and its noise must not grow.
    lighting = np.where(np.arange(256) < DEEPEST_SHADOW * bright, bright, np.arange(256)).astype(np.uint8)
    return cv2.divide(levels, cv2.LUT(paper, lighting), scale=bright)


def _reduced(grey: Pixels, factor: int) -> Pixels:
    if factor == 1:
        return grey
    height, width = (side // factor for side in grey.shape)
    return cv2.resize(grey[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def _contrast(grey: Pixels, paper: Pixels, size: float) -> Pixels:
    """A stroke is thin, and it differs from the paper. The gaps between strokes are thin too, but paper-coloured."""
    stroke = rectangle(THICKEST_STROKE * size, THICKEST_STROKE * size)
    sides = [(cv2.subtract(grey, paper), cv2.MORPH_TOPHAT), (cv2.subtract(paper, grey), cv2.MORPH_BLACKHAT)]
    inks = [cv2.min(side, cv2.morphologyEx(grey, hat, stroke)) for side, hat in sides if side.max() > FAINTEST_INK]
    if len(inks) < len(sides):
        return inks[0] if inks else np.zeros_like(grey)
    light, dark = inks
    return cv2.max(_unrivalled(light, dark, stroke), _unrivalled(dark, light, stroke))


def _unrivalled(ink: Pixels, rival: Pixels, reach: Pixels) -> Pixels:
    bar = cv2.convertScaleAbs(cv2.dilate(rival, reach), alpha=RIVAL_SHARE)
    return cv2.bitwise_and(ink, cv2.compare(ink, bar, cv2.CMP_GE))
