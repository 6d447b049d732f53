"""Colour to ink. Ink is contrast with the local background, so themes and syntax colours need no special case."""

from dataclasses import dataclass

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.document import Box
from glifo.imaging.marks import block, find_marks, heights, type_size, widths
from glifo.imaging.measuring import level_at, paper_levels, rough_size, to_grey
from glifo.imaging.panels import paint_panels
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
SAME_PANEL = 2  # grey levels
CRUMB = 0.35  # in sizes of type; where crumbs outnumber other marks, the strokes are broken
MENDED_GAP = (0.12, 0.3)  # across and down, in sizes of type


@dataclass(frozen=True)
class Ink:
    levels: Pixels
    """Contrast with the paper, from 0."""
    mask: Pixels
    """255 within strokes, and 0 elsewhere."""
    marks: Ints
    """The mask's connected pieces."""
    size: float
    """About the height of capitals in the commonest type."""
    reduction: int
    """The picture's pixels in each pixel here, along a side."""
    panels: Pixels | None
    """A coarse map of the background's level where that is flat, as on a screen; None on paper."""

    @classmethod
    def of(cls, levels: Pixels, size: float, reduction: int, panels: Pixels | None) -> "Ink":
        strong = level_at(levels[::3], STRONG_QUANTILE, above=FAINTEST_INK)
        floor = max(FAINTEST_INK, (FAINT_ON_PAPER if panels is None else FAINT_ON_SCREEN) * strong)
        peaks = cv2.dilate(levels, block(max(3, PEAK_REACH * size), max(3, PEAK_REACH * size)))
        mask = cv2.compare(levels, cv2.max(cv2.convertScaleAbs(peaks, alpha=STROKE_EDGE), floor), cv2.CMP_GT)
        marks = find_marks(mask)
        if 2 * np.count_nonzero(np.maximum(widths(marks), heights(marks)) < CRUMB * size) > len(marks):
            across, down = (max(3, gap * size) for gap in MENDED_GAP)
            marks = find_marks(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, block(across, down)))
        return cls(levels, mask, marks, type_size(marks, size), reduction, panels)

    @property
    def rigid(self) -> bool:
        """Whether a grid may be expected to hold exactly, from one edge to the other."""
        return self.panels is not None

    def on_different_panels(self, first: Box, second: Box) -> bool:
        if self.panels is None:
            return False
        scale = len(self.panels) / len(self.levels)
        one, other = (
            self.panels[
                min(int(scale * (box.top + box.bottom) / 2), self.panels.shape[0] - 1),
                min(int(scale * (box.left + box.right) / 2), self.panels.shape[1] - 1),
            ]
            for box in (first, second)
        )
        return abs(int(one) - int(other)) > SAME_PANEL


def find_ink(pixels: Pixels, size: float | None = None) -> Ink:
    """The ink of a grey or RGB picture whose type is about `size` pixels high, or as high as it seems."""
    grey = to_grey(pixels)
    size = size or rough_size(grey)
    reduction = max(1, min(int(size / WORKING_SIZE), *grey.shape))
    if reduction > 1:
        height, width = (side // reduction for side in grey.shape)
        grey = cv2.resize(
            grey[: height * reduction, : width * reduction], (width, height), interpolation=cv2.INTER_AREA
        )
        size /= reduction
    sample, paper = paper_levels(grey, size)
    panels = paper if np.count_nonzero(sample == paper) > FLAT_SHARE * sample.size else None
    paper = cv2.resize(paper, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if panels is not None:
        paint_panels(grey, paper, size)
    ink = Ink.of(_contrast(grey, paper, size), size, reduction, panels)
    plates = find_plates(ink.mask, ink.marks, ink.size) if ink.rigid else []
    rims = find_rims(grey, paper, ink.levels, ink.marks, ink.size)
    for left, top, right, bottom in ink.marks[rims].tolist():
        ink.levels[top:bottom, left:right] = ink.mask[top:bottom, left:right] = 0
    for plate in plates:
        ink.levels[plate] = ink_on_plate(grey[plate], ink.mask[plate])
    if plates:
        return Ink.of(ink.levels, size, reduction, panels)
    return Ink(ink.levels, ink.mask, ink.marks[~rims], ink.size, reduction, panels)


def _contrast(grey: Pixels, paper: Pixels, size: float) -> Pixels:
    """A stroke is thin, and it differs from the paper. The gaps between strokes are thin too, but paper-coloured."""
    stroke = block(THICKEST_STROKE * size, THICKEST_STROKE * size)
    sides = [(cv2.subtract(grey, paper), cv2.MORPH_TOPHAT), (cv2.subtract(paper, grey), cv2.MORPH_BLACKHAT)]
    inks = [cv2.min(side, _hat(grey, hat, stroke)) for side, hat in sides if side.max() > FAINTEST_INK]
    if len(inks) < len(sides):
        return inks[0] if inks else np.zeros_like(grey)
    light, dark = inks
    return cv2.max(_unrivalled(light, dark, stroke), _unrivalled(dark, light, stroke))


def _hat(grey: Pixels, hat: int, stroke: Pixels) -> Pixels:
    """With paper assumed beyond the edges, so that a stroke along an edge is as thin as any other."""
    beyond = 0 if hat == cv2.MORPH_TOPHAT else 255
    return cv2.morphologyEx(grey, hat, stroke, borderType=cv2.BORDER_CONSTANT, borderValue=(beyond,))


def _unrivalled(ink: Pixels, rival: Pixels, reach: Pixels) -> Pixels:
    bar = cv2.convertScaleAbs(cv2.dilate(rival, reach), alpha=RIVAL_SHARE)
    return cv2.bitwise_and(ink, cv2.compare(ink, bar, cv2.CMP_GE))
