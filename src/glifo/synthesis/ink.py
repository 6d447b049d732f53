"""What screens, ribbons, pins and toner make of the glyphs' coverage. `size` is the cap height in its pixels.

Every probability and range here was set by eye, beside real screenshots and scans.
"""

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.synthesis.randomness import Random

LUMINANCE = np.array([0.299, 0.587, 0.114])
LCD_FILTERS = ([8, 77, 86, 77, 8], [0, 85, 86, 85, 0], [28, 57, 86, 57, 28])  # FreeType's default and light; Skia's


def displayed(ink: Pixels, across: int, rng: Random) -> Pixels:
    """Thirds of pixels are averaged, or lit as an LCD's stripes. Renderers then differ in their gamma."""
    if across > 1:
        kernel = np.ones(3) if rng.chance(0.55) else np.convolve(rng.choice(LCD_FILTERS), LUMINANCE)
        ink = np.ascontiguousarray(cv2.filter2D(ink, -1, kernel[None] / kernel.sum())[:, 1::3])
    return gamma(ink, np.exp(rng.gauss(-0.05, 0.28))) if rng.chance(0.75) else ink


def printed(ink: Pixels, size: float, rng: Random) -> Pixels:
    if rng.chance(0.2):  # an office printer
        return ink
    if rng.chance(0.3):
        ink = _wobbled(ink, size, rng)
    if rng.chance(0.5):
        ink = _ragged(ink, size, rng)
    if rng.chance(0.18):
        ink = _soaked(ink, size, rng)
    if rng.chance(0.35):
        fading = rng.noise(ink.shape, rng.log_uniform(0.06, 2) * size) * rng.uniform(0.06, 0.22)
        ink = cv2.multiply(ink, np.clip(0.8 + fading, 0.2, 1), dtype=cv2.CV_8U)
    if rng.chance(0.12):  # a thermal head's dead elements, or a pin that misfires
        is_upright = rng.chance(0.7)
        lost = rng.noise((1, ink.shape[1]) if is_upright else (len(ink), 1), size / 14) > rng.uniform(1.2, 2.2)
        ink = (ink * (1 - lost * np.float32(rng.uniform(0.5, 1)))).astype(np.uint8)
    if rng.chance(0.17):  # the other side of the sheet, or the next sheet, shows through
        behind = np.roll(ink[:, :: rng.choice([-1, 1])], (round(size * rng.uniform(0.5, 9)), round(9 * size)), (0, 1))
        behind = blurred(behind, rng.uniform(0.01, 0.1) * size)
        ink = cv2.max(ink, cv2.convertScaleAbs(behind, alpha=rng.uniform(0.05, 0.28)))
    return _dusty(ink, size, rng) if rng.chance(0.4) else ink


def dotted(ink: Pixels, across: int, step: int, rng: Random) -> Pixels:
    """Each row's strokes as dots, `step` pixels apart: round or square, from clearly separate to run together."""
    edges = np.diff(ink > 0.42 * _peak(ink), axis=1, prepend=False, append=False)
    rows, columns = np.nonzero(edges)
    starts, lengths = columns[::2] / across, np.diff(columns)[::2] / across
    counts = np.maximum(np.rint(lengths), 1).astype(int)
    stroke = np.repeat(np.arange(len(counts)), counts)
    xs = starts[stroke] + (np.arange(len(stroke)) - np.searchsorted(stroke, stroke) + 0.5) * (lengths / counts)[stroke]
    ribbon = abs(rng.arrays().normal(0, rng.choice([1, 40, 80]), len(xs)))
    pins = abs(rng.arrays().normal(0, rng.choice([1, 1, 60]), len(ink)))[rows[::2][stroke]]
    strikes = np.maximum(255 - ribbon - pins, 0)
    points = np.zeros((len(ink) * step, ink.shape[1] // across * step), np.uint8)
    points[rows[::2][stroke] * step + step // 2, np.rint(xs * step - 0.5).astype(int)] = strikes
    offsets = np.abs(np.arange(-step + 1, step))
    sideways, down = offsets[None] / rng.triangular(0.9, 2, 1), offsets[:, None]
    distance = np.hypot(sideways, down) if across > 1 or rng.chance(0.65) else np.maximum(sideways, down)
    return cv2.filter2D(points, -1, np.clip(rng.triangular(0.15, 0.7, 0.33) * step - distance + 0.5, 0, 1))


def gamma(levels: Pixels, power: float) -> Pixels:
    return cv2.LUT(levels, np.rint(255 * np.linspace(0, 1, 256) ** power).astype(np.uint8))


def blurred(levels: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(levels, (0, 0), sigma)


def _wobbled(ink: Pixels, size: float, rng: Random) -> Pixels:
    """Bend strokes a little, which also makes new typefaces of known ones."""
    reach, strength = rng.uniform(0.35, 0.8) * size, rng.uniform(0.008, 0.028) * size
    xs = rng.noise(ink.shape, reach) * strength + np.arange(ink.shape[1], dtype=np.float32)
    ys = rng.noise(ink.shape, reach) * strength + np.arange(len(ink), dtype=np.float32)[:, None]
    return cv2.remap(ink, xs, ys, cv2.INTER_LINEAR)


def _ragged(ink: Pixels, size: float, rng: Random) -> Pixels:
    """Ink spreads or starves."""
    spread = blurred(ink, rng.uniform(0.02, 0.055) * size)
    grain = rng.noise(ink.shape, rng.uniform(0.04, 0.12) * size) * rng.uniform(0, 0.1)
    level, gain = rng.uniform(0.27, 0.53), 255 / rng.uniform(0.15, 0.5)
    return cv2.addWeighted(spread, gain / _peak(spread), grain, gain, 128 - level * gain, dtype=cv2.CV_8U)


def _soaked(ink: Pixels, size: float, rng: Random) -> Pixels:
    """A wet ribbon or a carbon copy: a halo that half fills counters, and the gap under the dot of an i."""
    halo = blurred(ink, rng.uniform(0.05, 0.085) * size)
    pressure = np.maximum(1 + 0.25 * rng.noise(ink.shape, 0.4 * size), 0.3) * np.float32(rng.uniform(0.5, 1.1))
    return cv2.addWeighted(ink, 0.45, halo * pressure, 255 / _peak(halo) * 0.75, 0, dtype=cv2.CV_8U)


def _dusty(ink: Pixels, size: float, rng: Random) -> Pixels:
    """Specks, smaller than any full stop."""
    count, arrays = int(ink.size / size**2 * rng.uniform(0.02, 0.5) ** 2 * 2), rng.arrays()
    specks = np.zeros_like(ink)
    specks.flat[arrays.integers(ink.size, size=count)] = arrays.integers(60, 256, count)
    side = max(round(rng.uniform(0.04, 0.11) * size), 1)
    return cv2.max(ink, cv2.dilate(specks, np.ones((side, side), np.uint8)))


def _peak(ink: Pixels) -> float:
    """The level in the middle of ordinary strokes."""
    sample = ink[::3, ::5].ravel()
    strokes = np.sort(sample[sample > max(sample.max() // 5, 20)], kind="stable")
    return float(strokes[int(0.85 * len(strokes))]) if len(strokes) else 255.0
