"""Cut the windows that a classifier sees. Reading and teaching both cut theirs here.

Positions are continuous, with pixel edges at whole numbers. A *baseline* is the lower edge of flat letters, and
the *cap height* is the height of capitals, digits and ascenders above it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.detection.lines import SHARP_UP_TO
from glifo.detection.pyramid import Pyramid
from glifo.numerics import distinct

NATURAL_PITCH = 0.85
"""Pitch over cap height in a typical fixed-pitch face. It sets the horizontal scale where there is no grid."""

BLUR_PER_STEP = 0.4  # the Gaussian that is closest to averaging over the shrunken pixel
FAINTEST_CORE = 0.3  # a core is never stretched as if it were fainter than this share of its surroundings
REVERSED_SKEW = 0.7  # a window whose levels lean this far to one side shows by itself which is the paper
MOST_CORRECTED = 0.2  # cap heights; a measure that differs more from the network's is of something else
FINEST_STEP = 0.85  # a level of the pyramid is sampled at this many pixels a step, or up to twice as many
REGION_SIDE = 8192  # OpenCV samples no picture with a side past 32,767
WINDOWS_AT_ONCE = 128  # keeps the sampling maps in the processor's cache

Cutter = Callable[[Ints], Pixels]
"""Gives the windows of some glyphs, by their places."""


@dataclass(frozen=True)
class Geometry:
    """Where the type sits in a window, in the window's own pixels. The glyph's cell is centred across it."""

    width: int
    height: int
    pitch: float
    baseline: float
    cap_height: float

    @property
    def cell(self) -> slice:
        """The columns of the glyph's own cell."""
        margin = int(self.width - self.pitch) // 2
        return slice(margin, self.width - margin)

    def core(self, widths: Floats | None = None) -> Floats:
        """(Glyph ×) column: 1 within the glyph's width, which is that of its cell unless given, fading to 0."""
        from_centre = abs(np.arange(self.width) + 0.5 - self.width / 2)
        halves = self.pitch / 2 if widths is None else widths[:, None] / 2
        return np.asarray(np.clip(halves - from_centre, 0, 1), np.float32)


@dataclass(frozen=True)
class Isolated:
    """The window of a model that sees one glyph by itself, centred and scaled to fit, as in sets of digits."""

    width: int
    height: int


PRINT = Geometry(width=24, height=28, pitch=12, baseline=21.5, cap_height=15.5)
"""Half of each neighbour shows, which is also room for a proportional W, and so do accents and descenders."""


def cut_windows(
    ink: Pixels,
    centres: Floats,
    baselines: Floats,
    pitch: Floats | float,
    cap_height: Floats | float,
    geometry: Geometry,
) -> Pixels:
    """One window (glyph × row × column) for each centre and baseline, with the ink of its core stretched to 255.

    `ink` is 0 on paper. `pitch` and `cap_height` are in its pixels: one for all windows, or a similar one for each.
    """
    windows = np.empty((len(centres), geometry.height, geometry.width), np.uint8)
    places = np.stack(np.broadcast_arrays(centres, baselines, pitch / geometry.pitch, cap_height / geometry.cap_height))
    regions = (abs(places[1]) // REGION_SIDE) * REGION_SIDE + abs(places[0]) // REGION_SIDE
    order = np.argsort(regions, kind="stable")
    for region in np.split(order, 1 + np.flatnonzero(np.diff(regions[order]))):
        for start in range(0, len(region), WINDOWS_AT_ONCE):
            part = region[start : start + WINDOWS_AT_ONCE]
            windows[part] = _stretch(_sample(ink, places[:, part, None], geometry), geometry)
    return windows


def windows_at(
    pyramid: Pyramid, feet: Array, pitches: Array, cap_heights: Array, light: Mask, geometry: Geometry
) -> Pixels:
    """Windows of ink from a grey picture, in which each glyph's foot and its steps across and down are x + iy."""
    windows = np.empty((len(feet), geometry.height, geometry.width), np.uint8)
    levels = (
        np.log2(np.maximum(abs(cap_heights) / geometry.cap_height, abs(pitches) / geometry.pitch) / FINEST_STEP)
        .clip(0)
        .astype(int)
    )
    frames = np.column_stack([feet, pitches, cap_heights]) * 0.5 ** levels[:, None]
    # The x and the y of each of the three, as one row, since a product of complex matrices is slow.
    frames = frames.astype(np.complex64).view(np.float32)
    for level in distinct(levels).tolist():
        chosen = (levels == level).nonzero()[0]
        for start in range(0, len(chosen), WINDOWS_AT_ONCE):
            part = chosen[start : start + WINDOWS_AT_ONCE]
            greys = pyramid.sample(level, (frames[part] @ _steps(geometry)).view(np.complex64))
            windows[part] = _stretch(_ink(greys, light[part]).reshape(len(part), *windows.shape[1:]), geometry)
    return windows


@lru_cache(maxsize=8)
def _steps(geometry: Geometry) -> Floats:
    """(Foot, pitch, cap height) × pixel, each for x and for y: what each adds to the pixel's place."""
    xs = (np.arange(geometry.width) + 0.5 - geometry.width / 2) / geometry.pitch
    ys = (np.arange(geometry.height) + 0.5 - geometry.baseline) / geometry.cap_height
    return np.kron(np.reshape(np.broadcast_arrays(1, xs, ys[:, None]), (3, -1)), np.eye(2)).astype(np.float32)


def measure_capitals(windows: Pixels, geometry: Geometry) -> tuple[float, float]:
    """How far the ink of capitals ends below the windows' baseline, and how high it is, in their cap heights."""
    middle = int(geometry.baseline - geometry.cap_height / 2)
    profile = np.median(windows[:, :, geometry.cell].max(axis=2), axis=0)
    # Only ink that goes on from the middle counts, since the next line may be near.
    shares = np.minimum(profile / max(np.median(profile[middle - 3 : middle + 4]), 1), 1)
    above, below = (np.minimum.accumulate(half).sum() for half in (shares[:middle][::-1], shares[middle:]))
    drop, size = (middle + below - geometry.baseline) / geometry.cap_height, (above + below) / geometry.cap_height
    return (drop, size) if abs(drop) < MOST_CORRECTED and abs(size - 1) < MOST_CORRECTED else (0, 1)


def _ink(greys: Pixels, light: Mask) -> Pixels:
    """Rows of grey levels as rows of ink. Under a selection or a cursor, the paper is what is ink elsewhere."""
    levels = np.sort(greys[:, ::7].astype(np.int32), axis=1)  # NumPy sorts this type fastest
    least, low, median, high, most = levels[:, (np.array([0.03, 0.3, 0.5, 0.7, 0.97]) * levels.shape[1]).astype(int)].T
    skews = (most + least - 2 * median) / np.maximum(most - least, 1)
    light = np.where(abs(skews) > REVERSED_SKEW, skews > 0, light)
    greys = greys ^ (~light * np.uint8(255))[:, None]
    paper = np.where(light, low, 255 - high).astype(np.uint8)[:, None]
    return np.asarray(np.maximum(greys, paper) - paper)


def _sample(ink: Pixels, places: Floats, geometry: Geometry) -> Pixels:
    centres, baselines, x_steps, y_steps = places
    xs = centres + x_steps * (np.arange(geometry.width) + 0.5 - geometry.width / 2) - 0.5
    ys = baselines + y_steps * (np.arange(geometry.height) + 0.5 - geometry.baseline) - 0.5
    shape = (len(xs), geometry.height, geometry.width)
    left, top = max(int(xs.min()) - 2, 0), max(int(ys.min()) - 2, 0)
    patch = ink[top : max(int(ys.max()) + 4, 0), left : max(int(xs.max()) + 4, 0)]
    if not patch.size:
        return np.zeros(shape, np.uint8)
    steps = float(x_steps.mean()), float(y_steps.mean())
    if max(steps) > SHARP_UP_TO:
        across, down = (BLUR_PER_STEP * max(step**2 - 1, 0.01) ** 0.5 for step in steps)
        patch = cv2.GaussianBlur(patch, (0, 0), sigmaX=across, sigmaY=down)
    x_map = np.tile((xs - left).astype(np.float32), geometry.height)
    y_map = np.repeat((ys - top).astype(np.float32), geometry.width, axis=1)
    return cv2.remap(patch, x_map, y_map, cv2.INTER_LINEAR).reshape(shape)


def _stretch(windows: Pixels, geometry: Geometry) -> Pixels:
    """Give a faint comment the same ink as a bright keyword beside it."""
    pixels = windows.reshape(len(windows), -1)
    core = (pixels * _in_cell(geometry)).max(axis=1)
    peaks = np.maximum(np.maximum(core, FAINTEST_CORE * pixels.max(axis=1)), 1).astype(np.float32)
    stretched = pixels.astype(np.float32)
    stretched *= (255 / peaks)[:, None]
    return np.asarray(cv2.convertScaleAbs(stretched).reshape(windows.shape))


@lru_cache(maxsize=8)
def _in_cell(geometry: Geometry) -> Pixels:
    """1 for the pixels of the glyph's own cell, row by row."""
    marks = np.zeros((geometry.height, geometry.width), np.uint8)
    marks[:, geometry.cell] = 1
    return marks.ravel()
