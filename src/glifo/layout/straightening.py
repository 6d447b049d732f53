"""Straighten paper: one turn for skew, then one smooth surface for curl and perspective."""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d

from glifo.arrays import Floats, Ints, Mask, Pixels
from glifo.imaging.ink import LIGHT_PAPER, Ink
from glifo.imaging.marks import distinct_share, heights, middles, rectangle, widths
from glifo.layout.phrases import find_phrases, glyph_sized
from glifo.layout.rules import without_ruling
from glifo.numerics import quantile, run_starts

FEWEST_MARKS = 12
MOST_MARKS = 1500  # more add nothing to the search for the skew
SKEWS = np.radians(np.arange(-20, 20.5, 1.0))
DEGREES = (4, 2)  # of the surface, across and down
MARKS_PER_DEGREE = 25
# Ridge weights, in marks. Short phrases say little of a bend, and signs that float say something false.
STIFFNESS_OF_SLOPE, STIFFNESS_OF_FAN, STIFFNESS_OF_BEND = 0.001, 0.02, 0.1
FEWEST_LINES, CLEAR_TREND, LEAST_KEYSTONE = 5, 0.8, 0.025
TALL_QUANTILE = 0.85
WIDEST_STEP, SINGLE_GAPS = 1.4, (0.6, 1.5)  # of the median step from mark to mark, and of that from line to line
DISTINCT_ON_SCREEN = 0.8  # no page that is askew has exact copies of a glyph
# In sizes of type.
LOWEST_LETTER, NARROWEST_LETTER = 0.62, 0.4
WIDEST_MARK = 3
STRIP = 16
BAND = 0.25
PROBING_RISE = 0.3
OUTLIERS = (0.8, 0.4, 0.25, 0.18, 0.15)  # a mark further from the surface is a descender; one limit for each round
MARGIN = 6
LEVEL_SHARPNESS = 1.25
BEYOND_SHEET = 0.3  # of the paper's brightness; no shadow is this dark
PAGE_SHARE = 0.15
SHEET_EDGE = 5  # steps of the coarse map of the paper
TILE = 512  # pixels
MAP_STEP = 8  # pixels between the points at which the warp is computed


@dataclass(frozen=True)
class Warp:
    """From the straightened ink back to the ink as it was found."""

    angle: float
    surface: Floats
    """Coefficients of the baselines' rise, over `area` scaled to ±1."""
    area: Floats
    """(left, top, right, bottom) of the text once turned."""
    origin: tuple[float, float]
    keystone: float
    """By how much larger the type is at the foot of `area` than in its middle, as a share."""

    def source(self, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
        xs, ys = xs + self.origin[0], ys + self.origin[1]
        if self.keystone:
            (x, y), half = (self.area[:2] + self.area[2:]) / 2, (self.area[3] - self.area[1]) / 2
            scales = np.exp(self.keystone * (ys - y) / half)
            xs, ys = x + (xs - x) * scales, y + (scales - 1) * half / self.keystone
        risen = ys + polyval2d(*_scaled(xs, ys, self.area), self.surface)
        return _turn(xs, ys + polyval2d(*_scaled(xs, risen, self.area), self.surface), self.angle)

    def apply(self, levels: Pixels, width: int, height: int) -> Pixels:
        """A tile at a time, which bounds the memory of the maps and keeps within OpenCV's largest picture."""
        straight = np.zeros((height, width), np.uint8)
        for top, left in product(range(0, height, TILE), range(0, width, TILE)):
            tile = straight[top : top + TILE, left : left + TILE]
            # One more knot on every side, where enlarging the map would otherwise repeat its edge.
            down, across = (MAP_STEP * (np.arange(-1, side // MAP_STEP + 2) + 0.5) for side in tile.shape)
            knots = np.array(self.source(*np.meshgrid(left + across, top + down))) - 0.5
            (x0, y0), (x1, y1) = np.maximum([knots.min(axis=(1, 2)), knots.max(axis=(1, 2)) + 2], 0).astype(int)
            if (patch := levels[y0:y1, x0:x1]).size:
                x_map, y_map = (
                    cv2.resize((places - start).astype(np.float32), None, fx=MAP_STEP, fy=MAP_STEP)
                    for places, start in zip(knots, (x0, y0), strict=True)
                )
                tile[:] = cv2.remap(patch, x_map, y_map, cv2.INTER_LINEAR)[MAP_STEP:, MAP_STEP:][
                    : len(tile), : tile.shape[1]
                ]
        return straight

    def source_boxes(self, boxes: Ints) -> Ints:
        xs, ys = self.source(boxes[:, [0, 2, 0, 2]].astype(float), boxes[:, [1, 1, 3, 3]].astype(float))
        return np.stack([xs.min(axis=1), ys.min(axis=1), xs.max(axis=1), ys.max(axis=1)], axis=1).round().astype(int)


def straighten(ink: Ink) -> tuple[Ink, Warp | None]:
    """The same ink with level lines, and how to get back; the ink itself where it is level already."""
    marks = ink.marks[glyph_sized(ink.marks, ink.size) & (widths(ink.marks) < WIDEST_MARK * ink.size)]
    if len(marks) < FEWEST_MARKS or (not ink.scanned and _is_straight(ink, marks)):
        return ink, None
    levels, on_sheet = _sheet(ink, marks)
    marks = marks[on_sheet] if on_sheet.sum() >= FEWEST_MARKS else marks
    warp, sides = _fit_warp(marks, ink)
    straight = without_ruling(warp.apply(levels, *sides), ink.size)
    return Ink.of(straight, ink.size, ink.reduction, ink.paper, rigid=False), warp


def _is_straight(ink: Ink, marks: Ints) -> bool:
    return _is_level(marks, ink.size) or (ink.rigid and distinct_share(ink.levels, marks) < DISTINCT_ON_SCREEN)


def _fit_warp(marks: Ints, ink: Ink) -> tuple[Warp, tuple[int, int]]:
    """With the width and height of the straightened text and its margins."""
    angle = _skew(marks[:: 1 + len(marks) // MOST_MARKS], ink.size)
    xs, ys = _turn(*middles(marks), -angle)
    half_sides = np.stack([widths(marks), heights(marks)] * 2, axis=1) * (-0.5, -0.5, 0.5, 0.5)
    turned = np.stack([xs, ys] * 2, axis=1) + half_sides
    area = np.concatenate([turned[:, :2].min(axis=0), turned[:, 2:].max(axis=0)])
    corner = np.tile(area[:2], 2)
    phrases = [phrase.marks + corner for phrase in find_phrases(turned - corner, ink.size)]
    surface = _fit_surface(phrases, area, ink.size)
    corners = _turn(np.array([0, 1, 0, 1]) * ink.levels.shape[1], np.array([0, 0, 1, 1]) * len(ink.levels), -angle)
    keystone = _keystone(phrases, area)
    room = abs(keystone) * (area[2:] - area[:2]) / 2
    left, top = np.maximum(area[:2] - MARGIN * ink.size, np.min(corners, axis=1) - ink.size) - room
    right, bottom = np.minimum(area[2:] + MARGIN * ink.size, np.max(corners, axis=1) + ink.size) + room
    return Warp(angle, surface, area, (left, top), keystone), (int(right - left), int(bottom - top))


def _sheet(ink: Ink, marks: Ints) -> tuple[Pixels, Mask]:
    """The ink without what lies beyond the paper, on a scanner's lid or a table, and which marks are on the paper."""
    under = ink.paper_at(*middles(marks))
    usual = int(quantile(under, 1 / 2))
    if usual >= LIGHT_PAPER:
        low, high = int(BEYOND_SHEET * usual), 255
    else:
        low, high = 0, int(255 - BEYOND_SHEET * (255 - usual))
    sheet = cv2.erode(cv2.inRange(ink.paper, (low,), (high,)), rectangle(SHEET_EDGE, SHEET_EDGE))
    if sheet.all():
        return ink.levels, np.ones(len(marks), bool)
    # A light patch beyond the edge is no part of the sheet, unless it holds a fair share of the text.
    pieces = replace(ink, paper=cv2.connectedComponents(sheet)[1])
    of_marks = pieces.paper_at(*middles(marks))
    counts = np.bincount(of_marks, minlength=pieces.paper.max() + 1)
    pages = (counts >= PAGE_SHARE * counts[1:].sum()) & (np.arange(len(counts)) > 0)
    kept = cv2.resize(
        255 * pages.astype(np.uint8)[pieces.paper], ink.levels.shape[::-1], interpolation=cv2.INTER_NEAREST
    )
    return ink.levels & kept, pages[of_marks]


def _is_level(marks: Ints, size: float) -> bool:
    """Whether the marks stand on exactly level lines, so that the least tilt scatters them."""
    xs = middles(marks)[0]
    rises = PROBING_RISE * size * (xs - xs.min()) / max(np.ptp(xs), 1)
    level, *tilted = (_sharpness((marks[:, 3] + size + 0.5 + side * rises).astype(int)) for side in (0, -1, 1))
    return level > LEVEL_SHARPNESS * max(tilted)


def _skew(marks: Ints, size: float) -> float:
    """The angle at which marks fall into the fewest bands, within strips too narrow for a curl to matter."""
    xs, ys = middles(marks)
    strips = (xs / (STRIP * size)).astype(int)
    bands = (ys - np.tan(SKEWS)[:, None] * (xs - (strips + 0.5) * STRIP * size)) / (BAND * size)
    bins = (bands - bands.min()).astype(int)
    scores = np.array([_sharpness(row) + _sharpness(row // 2) for row in bins + strips * (bins.max() + 2)])
    return float(SKEWS[np.convolve(scores, [1, 2, 1], "same").argmax()])


def _sharpness(bins: Ints) -> int:
    counts = np.bincount(bins)
    return int(counts @ counts)


def _keystone(phrases: list[Floats], area: Floats) -> float:
    """How type grows down a page that was photographed from below, or shrinks. Its height and its step must agree."""
    long = [marks for marks in phrases if len(marks) >= MARKS_PER_DEGREE / 2]
    if len(long) < FEWEST_LINES:
        return 0
    ys = _scaled(area[:1], np.array([marks[:, 3].mean() for marks in long]), area)[1]
    steps = [np.diff(middles(marks)[0]) for marks in long]
    talls = np.array([quantile(heights(marks), TALL_QUANTILE) for marks in long])
    advances = np.array([step[step <= WIDEST_STEP * np.median(step)].mean() for step in steps])
    gaps = np.diff(ys)
    single = (gaps > SINGLE_GAPS[0] * np.median(gaps)) & (gaps < SINGLE_GAPS[1] * np.median(gaps))
    of_steps, steps_clear = _trend(ys, advances)
    of_gaps, gaps_clear = _trend(ys[1:][single], gaps[single])
    agreeing = _trend(ys, talls)[0] * of_steps > of_steps**2 / 3
    clear = steps_clear or (gaps_clear and of_gaps * of_steps > 0)
    return of_steps if abs(of_steps) > LEAST_KEYSTONE and agreeing and clear else 0


def _trend(ys: Floats, sizes: Floats) -> tuple[float, bool]:
    """The slope of the sizes' logarithms, and whether it explains most of their spread."""
    if len(ys) < FEWEST_LINES - 1:
        return 0, False
    ys, logarithms = ys - ys.mean(), np.log(np.maximum(sizes, 1e-6))
    logarithms -= logarithms.mean()
    slope = float(ys @ logarithms / max(ys @ ys, 1e-9))
    return slope, bool(slope * (ys @ logarithms) > CLEAR_TREND**2 * (logarithms @ logarithms))


def _fit_surface(phrases: list[Floats], area: Floats, size: float) -> Floats:
    """Least squares on the marks' feet, with a free height for each phrase, and less heed of outliers each round."""
    marks, owners = np.concatenate(phrases), np.repeat(np.arange(len(phrases)), list(map(len, phrases)))
    lines = 1 + (area[3] - area[1]) // (3 * size)
    degrees = min(DEGREES[0], 1 + len(marks) // MARKS_PER_DEGREE), int(min(DEGREES[1], lines - 1))
    terms = polyvander2d(*_scaled(middles(marks)[0], marks[:, 3], area), degrees)
    terms[:, : degrees[1] + 1] = 0  # a rise that is the same all across is no bend
    table = np.column_stack([terms, marks[:, 3]])
    stiffness = np.full((degrees[0] + 1, degrees[1] + 1), STIFFNESS_OF_BEND)
    stiffness[1, :2] = (STIFFNESS_OF_SLOPE, STIFFNESS_OF_FAN)[: degrees[1] + 1]
    letters = (heights(marks) > LOWEST_LETTER * size) & (widths(marks) > NARROWEST_LETTER * size)
    weights = trust = np.where(letters, 1, 0.01)
    starts = run_starts(owners)
    for limit in OUTLIERS:
        means = np.add.reduceat(table * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
        centred = table - means[owners]
        normal = (centred.T * weights) @ centred
        surface = np.linalg.solve(normal[:-1, :-1] + np.diag(stiffness.ravel()), normal[:-1, -1])
        weights = trust / (1 + ((centred[:, -1] - centred[:, :-1] @ surface) / (0.5 * limit * size)) ** 2) ** 2
    return surface.reshape(degrees[0] + 1, degrees[1] + 1)


def _scaled(xs: Floats, ys: Floats, area: Floats) -> tuple[Floats, Floats]:
    """To ±1 within the text; beyond it the surface stays as it was at the edge."""
    left, top, right, bottom = area
    return np.clip(2 * (xs - left) / (right - left) - 1, -1, 1), np.clip(2 * (ys - top) / (bottom - top) - 1, -1, 1)


def _turn(xs: Floats, ys: Floats, angle: float) -> tuple[Floats, Floats]:
    return xs * np.cos(angle) - ys * np.sin(angle), xs * np.sin(angle) + ys * np.cos(angle)
