"""A line of text as the detector finds it, and the strip that is cut along it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Pixels
from glifo.detection.pyramid import Pyramid
from glifo.numerics import maxima_around
from glifo.records import record

STRIP_HEIGHT, CAP_HEIGHT, BASELINE = 32, 15, 23
"""Of every strip, in its own pixels."""
MIDDLE = BASELINE - CAP_HEIGHT / 2

SHARP_UP_TO = 1.25  # pixels of the picture for one of a strip; longer steps would skip thin strokes
CONTRAST_ROWS = slice(5, 27)  # those of the line's own ink
CONTRAST_REACH, SHADOW_REACH = 41, 241  # columns over which contrast is evened, and over which strong ink bounds that
# No deviation counts as less than this share of a stronger one, or as fewer levels.
SHADOW_SHARE, DEVIATION_FLOOR = 0.25, 2.0


@record
class Midline:
    """A curve along the middle of the capitals, from one end of its strip to the other."""

    points: Floats
    """Point × (x, y), at least two. Pixels have their edges at whole numbers."""
    cap_heights: Floats
    """At each point."""
    light: bool
    """Whether the text is lighter than its background."""
    odds: float = 0
    """That it is text at all, by the detector, as a logarithm."""

    @cached_property
    def columns(self) -> Floats:
        """Where each point lies in the strip."""
        if len(self.points) == 2:  # as most are, and plain numbers are far faster
            (first, last), heights = self.points.tolist(), self.cap_heights.tolist()
            return np.array([0, math.dist(first, last) / (sum(heights) / (2 * CAP_HEIGHT))])
        lengths = np.hypot(*(self.points[1:] - self.points[:-1]).T)
        steps = (self.cap_heights[1:] + self.cap_heights[:-1]) / (2 * CAP_HEIGHT)
        return np.concatenate([[0], np.cumsum(lengths / steps)])

    @cached_property
    def width(self) -> int:
        return max(int(self.columns[-1]), 1)

    def adjusted(self, drop: float, scale: float) -> "Midline":
        """Moved down by some cap heights, and for text of another size."""
        shift = frames([self], np.zeros(len(self.points), int), self.columns)[1] * CAP_HEIGHT * drop
        return replace(
            self, points=self.points + np.column_stack([shift.real, shift.imag]), cap_heights=self.cap_heights * scale
        )

    def lengthened(self, reach: float) -> "Midline":
        """Straight on at both ends, by some cap heights."""
        along = self.points[-1] - self.points[0]
        ends = self.points[[0, -1]] + np.outer(self.cap_heights[[0, -1]] * (-reach, reach), along / np.hypot(*along))
        points, heights = np.vstack([ends[0], self.points, ends[1]]), np.pad(self.cap_heights, 1, "edge")
        return replace(self, points=points, cap_heights=heights)


def frames(lines: Sequence[Midline], strips: Ints, columns: Floats) -> tuple[Array, Array]:
    """At these columns of these lines' strips: the curve's x + iy, and the step in the picture for one row down."""
    if not len(strips):
        return np.empty(0, complex), np.empty(0, complex)
    counts = np.array([len(line.points) for line in lines])
    points = np.concatenate([line.points for line in lines]) @ (1, 1j)
    heights = np.concatenate([line.cap_heights for line in lines])
    knots = np.concatenate([line.columns for line in lines])
    lasts = counts.cumsum() - 1
    starts, along = (knots[lasts] + 1).cumsum() - knots[lasts], points[lasts] - points[lasts - counts + 1]
    columns, knots = starts[strips] + columns.clip(0, knots[lasts][strips]), starts.repeat(counts) + knots
    downs = (1j * along / abs(along) / CAP_HEIGHT)[strips]
    return np.interp(columns, knots, points), np.interp(columns, knots, heights) * downs


def cut_strip(pyramid: Pyramid, line: Midline) -> Pixels:
    """Row × column, with the text lighter than its background. What lies beyond the picture is background."""
    points, heights = line.points.tolist(), line.cap_heights.tolist()
    step = (heights[0] + heights[-1]) / (2 * CAP_HEIGHT)
    level = max(int(math.log2(step / SHARP_UP_TO)), 0)
    samples = 2 if step / 2**level > SHARP_UP_TO else 1
    shape, top = (STRIP_HEIGHT * samples, line.width * samples), 0.5 / samples - MIDDLE
    start, end = complex(*points[0]) / 2**level, complex(*points[-1]) / 2**level
    across = (end - start) / abs(end - start) * step / 2**level
    if len(points) == 2 and heights[0] == heights[1]:
        sample = partial(pyramid.patch, level, start + across * (0.5 / samples + 1j * top), across / samples, shape)
    else:
        frame = frames([line], np.zeros(shape[1], int), (np.arange(shape[1]) + 0.5) / samples)
        centres, downs = (each.astype(np.complex64) / 2**level for each in frame)
        rows = np.arange(shape[0], dtype=np.float32)[:, None] / samples + np.float32(top)
        sample = partial(pyramid.sample, level, centres + rows * downs)
    height, width = pyramid[level].shape
    corners = (point + 1j * across * row for point in (start, end) for row in (top, top + STRIP_HEIGHT))
    if all(-0.5 < corner.real < width + 0.5 and -0.5 < corner.imag < height + 0.5 for corner in corners):
        strip = sample(None)
    else:
        strip = sample(0)
        is_inside = strip == sample(255)
        levels = np.sort(strip[:, ::3][is_inside[:, ::3]], kind="stable")
        strip = sample(int(levels[len(levels) * (1 if line.light else 3) // 4]) if len(levels) else 0)
    if samples > 1:
        strip = cv2.resize(strip, (line.width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
    return strip if line.light else ~strip


def evened(strips: Pixels, spans: Sequence[slice] = (slice(None),)) -> Floats:
    """Each strip less its local mean, over its local deviation, so that a faint comment is as clear as a keyword.

    Several may stand side by side, at these `spans` of columns. What lies between them becomes 0.
    """
    core, width = strips[CONTRAST_ROWS], strips.shape[1]
    sums = [cv2.reduce(core, 0, kind, dtype=cv2.CV_32F) for kind in (cv2.REDUCE_SUM, cv2.REDUCE_SUM2)]
    moments = np.concatenate(sums) / np.float32(len(core))
    local, places = np.zeros_like(moments), np.zeros(width, int)
    for number, span in enumerate(spans, 1):
        local[:, span] = cv2.blur(moments[:, span], (CONTRAST_REACH, 1), borderType=cv2.BORDER_REFLECT)
        places[span] = number * (SHADOW_REACH // 2)
    means, is_inside = local[0], places > 0
    deviations = np.sqrt(np.maximum(local[1] - means * means, 0))
    # The strips are moved apart, so that none casts a shadow on the next.
    places += np.arange(width) * is_inside
    apart = np.zeros(places.max() + 1, np.float32)
    apart[places] = deviations
    shadows = SHADOW_SHARE * maxima_around(apart, SHADOW_REACH)[places]
    gains = is_inside / (np.maximum(deviations, shadows) + DEVIATION_FLOOR)
    levels = strips.astype(np.float32)
    levels -= means
    levels *= gains
    return levels
