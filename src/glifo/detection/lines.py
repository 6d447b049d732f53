"""A line of text as the detector finds it, and the strip that is cut along it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.detection.pyramid import Pyramid

STRIP_HEIGHT, CAP_HEIGHT, BASELINE = 32, 15, 23
"""Of every strip, in its own pixels."""
MIDDLE = BASELINE - CAP_HEIGHT / 2

SHARP_UP_TO = 1.25  # pixels of the picture for one of a strip; longer steps would skip thin strokes
CONTRAST_ROWS = slice(5, 27)  # those of the line's own ink
CONTRAST_REACH, SHADOW_REACH = 41, 241  # columns over which contrast is evened, and over which strong ink bounds that
# No deviation counts as less than this share of a stronger one, or as fewer levels.
SHADOW_SHARE, DEVIATION_FLOOR = 0.25, 2.0


@dataclass(frozen=True)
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
        lengths = np.hypot(*(self.points[1:] - self.points[:-1]).T)
        steps = (self.cap_heights[1:] + self.cap_heights[:-1]) / (2 * CAP_HEIGHT)
        return np.concatenate([[0], np.cumsum(lengths / steps)])

    @property
    def width(self) -> int:
        return max(int(self.columns[-1]), 1)

    def adjusted(self, drop: float, scale: float) -> "Midline":
        """Moved down by some cap heights, and for text of another size."""
        shift = self.frame(self.columns)[1] * CAP_HEIGHT * drop
        return replace(
            self, points=self.points + np.column_stack([shift.real, shift.imag]), cap_heights=self.cap_heights * scale
        )

    def lengthened(self, reach: float) -> "Midline":
        """Straight on at both ends, by some cap heights."""
        along = self.points[-1] - self.points[0]
        ends = self.points[[0, -1]] + np.outer(self.cap_heights[[0, -1]] * (-reach, reach), along / np.hypot(*along))
        points, heights = np.vstack([ends[0], self.points, ends[1]]), np.pad(self.cap_heights, 1, "edge")
        return replace(self, points=points, cap_heights=heights)

    def frame(self, columns: Floats) -> tuple[Floats, Floats]:
        """At these columns of the strip: the curve's x + iy, and the step in the picture for one row down."""
        xs, ys, heights = (np.interp(columns, self.columns, each) for each in (*self.points.T, self.cap_heights))
        along = complex(*(self.points[-1] - self.points[0]))
        return xs + 1j * ys, heights * (1j * along / abs(along) / CAP_HEIGHT)


def cut_strip(pyramid: Pyramid, line: Midline) -> Pixels:
    """Row × column, with the text lighter than its background. What lies beyond the picture is background."""
    step = float(line.cap_heights[0] + line.cap_heights[-1]) / (2 * CAP_HEIGHT)
    level = max(int(math.log2(step / SHARP_UP_TO)), 0)
    samples = 2 if step / 2**level > SHARP_UP_TO else 1
    shape, top = (STRIP_HEIGHT * samples, line.width * samples), 0.5 / samples - MIDDLE
    start, end = (complex(*point) / 2**level for point in line.points[[0, -1]].tolist())
    across = (end - start) / abs(end - start) * step / 2**level
    if len(line.points) == 2 and line.cap_heights[0] == line.cap_heights[1]:
        sample = partial(pyramid.patch, level, start + across * (0.5 / samples + 1j * top), across / samples, shape)
    else:
        centres, downs = (
            each.astype(np.complex64) / 2**level for each in line.frame((np.arange(shape[1]) + 0.5) / samples)
        )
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


def evened(strip: Pixels) -> Floats:
    """The strip less its local mean, over its local deviation, so that a faint comment is as clear as a keyword."""
    levels = strip.astype(np.float32)
    core = levels[CONTRAST_ROWS]
    moments = np.stack([cv2.reduce(each, 0, cv2.REDUCE_AVG)[0] for each in (core, core * core)])
    mean, square = cv2.blur(moments, (CONTRAST_REACH, 1), borderType=cv2.BORDER_REFLECT)
    deviation = np.sqrt(np.maximum(square - mean * mean, 0))
    strongest = cv2.dilate(deviation[None], np.ones((1, SHADOW_REACH), np.uint8))[0]
    levels -= mean
    levels /= np.maximum(deviation, SHADOW_SHARE * strongest) + DEVIATION_FLOOR
    return levels
