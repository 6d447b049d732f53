"""Take out ruled lines, boxes and combs, and leave the strokes that cross them. The ink must lie level."""

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.imaging.marks import find_marks, heights, middles, opened, rectangle, widths

# Lengths are in heights of a digit.
SHORTEST_RULE = 2.8
ACROSS_CROP = 0.9  # of a narrow picture's width: a line this long is a rule too,
SHORTEST_IN_CROP = 1.8  # from this length on
SHORTEST_FAINT_RULE = 1.6
FAINTEST_RULE, FAINT_RULE = 0.12, 0.55  # of the writing's strength
RULE_MARGIN = 1.45  # ink on a faint rule is at least this many times as strong
BLOT_MARGIN = 1.7  # where two rules cross, blur makes them stronger
THICKEST_RULE = 0.2
ROUGH_EDGES = 2  # pixels by which a rule's thickness varies
SURELY_RULE = 7  # a longer line may bend
WOBBLE = 0.55  # pixels
BRIDGE = 0.2  # the widest gap in a stroke that a line's own ink may fill
BOX_SIDE = 0.75  # the shortest
LOWEST_BOX = 0.9
SQUARENESS = 0.88  # the share of its bounds that a box's inside fills, and no loop of a digit does
BOXED = 0.5  # the share of a frame's width that its boxes must fill, or it is ruled paper with some 1s on it
TOOTH = (0.12, 1.3)  # the lowest and the highest of a comb
TALL_TOOTH = 0.7  # taller teeth may be 1s, unless they reach both ends of the rule
FEWEST_TEETH = 4
TEETH_DRIFT = 0.04  # of their pitch


def faint_rules(levels: Pixels, size: float, strength: float) -> Pixels:
    """255 on rules that are fainter than the writing. Their level tells them, however tightly strokes run along."""
    length = SHORTEST_FAINT_RULE * size
    level = opened(cv2.dilate(levels, rectangle(1, 3)), rectangle(length, 1))
    upright = opened(cv2.dilate(levels, rectangle(3, 1)), rectangle(1, length))
    rules = np.arange(256)
    bars = RULE_MARGIN * rules * (rules > FAINTEST_RULE * strength) * (rules < FAINT_RULE * strength)
    bar = cv2.LUT(cv2.max(level, upright), bars.astype(np.uint8))
    return cv2.bitwise_and(cv2.compare(levels, bar, cv2.CMP_LT), cv2.compare(levels, bar // 3, cv2.CMP_GT))


def bare_forms(ink: Pixels, size: float) -> Pixels:
    """255 on the parts of rules, boxes and combs that no stroke lies on."""
    mask = cv2.threshold(ink, 0, 255, cv2.THRESH_BINARY)[1]
    length = max(min(SHORTEST_RULE * size, ACROSS_CROP * mask.shape[1]), SHORTEST_IN_CROP * size)
    level, upright = _straight(mask, length), _upright(mask, SHORTEST_RULE * size)
    level_sides, upright_sides = _boxes(mask, size)
    upright |= upright_sides | _teeth(mask, level, size)
    level |= level_sides
    lines = cv2.max(level, upright)
    if not lines.any():
        return lines
    bare_upright = _bare(cv2.transpose(cv2.bitwise_and(ink, cv2.max(~level, upright))), cv2.transpose(upright), size)
    bare: Pixels = _bare(ink & (~upright | level), level, size) | cv2.transpose(bare_upright)
    # Junctions and blots of the lines are left too, but no stroke leads away from them.
    is_stroke = (cv2.dilate(lines, rectangle(3, 3)) == 0) | (ink > BLOT_MARGIN * np.quantile(ink[lines > 0], 0.6))
    bare[cv2.dilate((mask & ~bare) * is_stroke, rectangle(2 * BRIDGE * size, 2 * BRIDGE * size)) == 0] = 255
    # A stroke that crosses at a shallow angle is hardly thicker than the line, and must be bridged.
    bare[cv2.morphologyEx(mask & ~bare, cv2.MORPH_CLOSE, rectangle(BRIDGE * size, BRIDGE * size)) > 0] = 0
    return cv2.bitwise_and(bare, mask)


def _upright(mask: Pixels, length: float) -> Pixels:
    return cv2.transpose(_straight(cv2.transpose(mask), length))


def _straight(mask: Pixels, length: float) -> Pixels:
    """The ink of level lines of at least this length, which may stray a little, and have small gaps."""
    wide = cv2.morphologyEx(cv2.dilate(mask, rectangle(1, 3)), cv2.MORPH_CLOSE, rectangle(3, 1))
    return cv2.bitwise_and(mask, cv2.dilate(opened(wide, rectangle(length, 1)), rectangle(5, 1)))


def _boxes(mask: Pixels, size: float) -> tuple[Pixels, Pixels]:
    """The level and the upright sides of boxes."""
    level, upright = _straight(mask, BOX_SIDE * size), _upright(mask, BOX_SIDE * size)
    contours, family = cv2.findContours(cv2.max(level, upright), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    insides: dict[int, list[Ints]] = {}
    for contour, parent in zip(contours, family[0, :, 3] if contours else (), strict=True):
        _, (width, height), _ = cv2.minAreaRect(contour)
        if parent >= 0 and min(width, height) > 0.8 * BOX_SIDE * size:
            hull = cv2.convexHull(contour)
            if cv2.contourArea(hull) > SQUARENESS * width * height and cv2.boundingRect(contour)[3] > LOWEST_BOX * size:
                insides.setdefault(parent, []).append(hull)
    sides = np.zeros_like(mask)
    for parent, hulls in insides.items():
        if sum(cv2.boundingRect(hull)[2] for hull in hulls) > BOXED * cv2.boundingRect(contours[parent])[2]:
            cv2.polylines(sides, hulls, True, 255, round(1.5 * THICKEST_RULE * size))
    return level & sides, upright & sides


def _teeth(mask: Pixels, level: Pixels, size: float) -> Pixels:
    """Short upright strokes of one height that stand on a rule at even distances, all along it."""
    teeth = np.zeros_like(mask)
    lowest, highest = (round(share * size) for share in TOOTH)
    for left, top, right, bottom in find_marks(level):
        part = np.s_[max(top - highest - 2, 0) : bottom, max(left - 2, 0) : right + 2]
        rule = level[part]
        stems = find_marks(opened(mask[part] & ~rule, rectangle(1, lowest)))
        standing = cv2.dilate(rule, rectangle(5, 5))[stems[:, 3] - 1, (stems[:, 0] + stems[:, 2]) // 2] > 0
        stems = stems[standing & (widths(stems) < THICKEST_RULE * size) & (heights(stems) < highest)]
        if len(stems) < FEWEST_TEETH:
            continue
        height = float(np.median(heights(stems)))
        places = np.sort(middles(stems[abs(heights(stems) - height) <= ROUGH_EDGES])[0])
        reach = (BOXED if height < TALL_TOOTH * size else ACROSS_CROP) * (right - left)
        if len(places) >= FEWEST_TEETH and np.ptp(places) > reach:
            columns: Pixels = np.zeros((1, rule.shape[1]), np.uint8)
            columns[0, _every_tooth(places, rule.shape[1])] = 255
            columns = cv2.dilate(columns, rectangle(np.median(widths(stems)) + ROUGH_EDGES, 1))
            teeth[part] |= mask[part] & columns & cv2.dilate(rule, rectangle(5, 2 * height + 3))
    return teeth


def _every_tooth(places: Floats, length: int) -> Ints:
    """The columns of a comb's teeth, also of those that digits hide; none if these places are uneven."""
    pitch = max(float(np.quantile(np.diff(places), 0.3)), 1)
    steps = np.diff(places) / pitch
    if np.median(abs(steps - np.rint(steps))) > TEETH_DRIFT:
        return np.empty(0, np.intp)
    numbers = np.concatenate([[0], np.rint(steps).cumsum()])
    between = np.interp(np.arange(numbers[-1] + 1), numbers, places)
    every = np.concatenate([np.arange(places[0], 0, -pitch), between, np.arange(places[-1], length - 1, pitch)])
    return every.astype(np.intp)


def _bare(ink: Pixels, lines: Pixels, size: float) -> Pixels:
    """The parts of level lines that no stroke lies on: there the ink is no thicker or darker than the line."""
    bare = np.zeros_like(lines)
    if not lines.any():
        return bare
    # Runs down the columns, which the padding keeps apart.
    near = cv2.dilate(lines, rectangle(1, 2 * THICKEST_RULE * size + 3))
    levels = cv2.copyMakeBorder(cv2.transpose(ink & near), 0, 0, 0, 1, cv2.BORDER_CONSTANT).ravel()
    pixels = np.flatnonzero(levels)
    columns, rows = np.divmod(pixels, len(ink) + 1)
    starts = np.flatnonzero(np.diff(pixels, prepend=-2) > 1)
    thickness, peaks = np.diff(starts, append=len(pixels)), np.maximum.reduceat(levels[pixels], starts)
    _, numbers = cv2.connectedComponents(cv2.dilate(lines, rectangle(2 * BRIDGE * size, 3)))
    line_of = np.maximum.reduceat(numbers[rows, columns], starts)
    order, is_bare = np.argsort(line_of, kind="stable"), np.zeros(len(starts), bool)
    for runs in np.split(order, np.flatnonzero(np.diff(line_of[order])) + 1):
        usual = np.quantile(thickness[runs], 0.3)
        thin, typical = thickness[runs] <= usual + ROUGH_EDGES, runs[abs(thickness[runs] - usual) <= 1]
        is_line = line_of[runs[0]] and usual <= THICKEST_RULE * size and len(typical)
        if is_line and _is_ruled(columns[starts[typical]], rows[starts[typical]] + thickness[typical] / 2, size):
            is_bare[runs] = thin & (peaks[runs] <= RULE_MARGIN * np.median(peaks[runs[thin]]))
    erased = np.repeat(is_bare, thickness)
    bare[rows[erased], columns[erased]] = 255
    return bare


def _is_ruled(columns: Ints, rows: Floats, size: float) -> bool:
    """A row of digits that touch may hold a long straight line too, but it wobbles. Only long rules bend."""
    if np.ptp(columns) > SURELY_RULE * size or not np.ptp(columns):
        return True
    return bool(np.median(abs(rows - np.polyval(np.polyfit(columns, rows, 1), columns))) < WOBBLE)
