"""Examples for the line network: strips cut from a scene, with the errors that the detector makes."""

from collections.abc import Iterator

import numpy as np

from glifo.arrays import Array, Ints, Pixels
from glifo.detection.lines import BASELINE, CAP_HEIGHT, MIDDLE, Midline, cut_strip
from glifo.detection.pyramid import Pyramid
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import Trait
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Labels, Scene

SMALLEST_STRIP_CAPS = 4.8  # pixels
# Standard deviations of the detector's errors, in cap heights. A few glyphs tell it less than a whole line.
MIDDLE_ERROR, SIZE_ERROR, FEW_GLYPHS, ERROR_OF_FEW = 0.035, 0.045, 4, 1.8
WRONG_POLARITY, UPSIDE_DOWN, WRONG_SCALE = 0.03, 0.025, 0.03  # shares of the strips
MISTAKEN_CASE = 0.04  # of the strips: their small letters are taken for capitals, or their capitals for small letters
# A glyph belongs to a strip if its middle is this near, in cap heights. Out to the second bound, either answer will do.
OWN_REACH, UNSURE_REACH = 0.33, 0.6
OWN_SIZES, UNSURE_SIZES = (0.58, 1.6), (0.46, 2.1)


def cut_examples(scene: Scene, rng: Random) -> Iterator[Strip]:
    labels, pyramid = scene.labels, Pyramid(scene.grey)
    if not len(labels):
        return
    cells, boxes = sides(scene, "cell"), sides(scene, "box")
    for run in runs(labels, widest_gap=rng.uniform(1.5, 5)):
        cap_height = float(np.median(abs(cells[run, 3] - cells[run, 1])))
        if cap_height < SMALLEST_STRIP_CAPS:
            continue
        slack = ERROR_OF_FEW if len(run) < FEW_GLYPHS else 1
        start, end = cells[run[0], 0], cells[run[-1], 2]
        along = (end - start) / abs(end - start) * cap_height
        drop, tilt = rng.error(MIDDLE_ERROR * slack), rng.gauss(0, MIDDLE_ERROR / 2) * min(len(run) / 8, 1)
        start += along * complex(-_margin(rng), drop - tilt)
        end += along * complex(_margin(rng), drop + tilt)
        if is_upside_down := rng.chance(UPSIDE_DOWN):
            start, end = end, start
        cap_height *= np.exp(rng.error(SIZE_ERROR * slack))
        if rng.chance(MISTAKEN_CASE):
            growth = rng.uniform(0.68, 0.82) ** rng.choice([1, 1, -1])
            start, end, cap_height = *(each + 0.5j * along * (1 - growth) for each in (start, end)), cap_height * growth
        elif rng.chance(WRONG_SCALE):
            cap_height *= rng.log_uniform(2.2, 7) if cap_height < 20 or rng.chance(0.5) else rng.uniform(0.25, 0.45)
            start, end = (
                start - cap_height * along / abs(along),
                start + along / abs(along) * cap_height * rng.uniform(2, 8),
            )
        light = (labels["light"][run].mean() > 0.5) != rng.chance(WRONG_POLARITY)
        line = Midline(np.array([[start.real, start.imag], [end.real, end.imag]]), np.full(2, cap_height), light)
        scale = abs(end - start) / (end - start) * CAP_HEIGHT / cap_height
        strip_cells, strip_boxes = ((each - start) * scale + 1j * MIDDLE for each in (cells, boxes))
        yield _labelled(cut_strip(pyramid, line), labels, strip_cells, strip_boxes, is_upside_down)


def sides(scene: Scene, part: str) -> Array:
    """Glyph × (left, top, right, bottom): the middle of each side of its cell or box, as x + iy in the picture."""
    left, top, right, bottom = scene.labels[part].T
    x, y = (left + right) / 2, (top + bottom) / 2
    points = scene.to_picture(np.stack([left, y, x, top, right, y, x, bottom], axis=1).reshape(-1, 2))
    return np.asarray(points[:, 0] + 1j * points[:, 1]).reshape(-1, 4)


def runs(labels: Labels, widest_gap: float) -> list[Ints]:
    """The glyphs that follow each other on one baseline, with no gap of more than so many cap heights."""
    left, top, right, bottom = labels["cell"].T
    heights, gaps = (bottom - top)[1:], left[1:] - right[:-1]
    breaks = (abs(np.diff(bottom)) > heights / 5) | (gaps > widest_gap * heights) | (gaps < -heights)
    return np.split(np.arange(len(labels)), np.flatnonzero(breaks) + 1)


def _margin(rng: Random) -> float:
    return rng.uniform(0.4, 1.6) if rng.chance(0.85) else rng.uniform(1.6, 6)


def _labelled(pixels: Pixels, labels: Labels, cells: Array, boxes: Array, is_upside_down: bool) -> Strip:
    centres = (cells[:, 0] + cells[:, 2]) / 2
    distances = abs(centres.imag - MIDDLE) / CAP_HEIGHT
    near = (distances < UNSURE_REACH) & (centres.real > 0) & (centres.real < pixels.shape[1]) & (labels["text"] != "")
    sizes = abs(cells[:, 3] - cells[:, 1]) / CAP_HEIGHT
    near &= (sizes > UNSURE_SIZES[0]) & (sizes < UNSURE_SIZES[1])
    labels, cells, boxes, xs = labels[near], cells[near], boxes[near], centres.real[near]
    sizes = sizes[near]
    traits = np.zeros((len(labels), len(Trait)), np.float32)
    traits[:, Trait.SPACED], traits[:, Trait.FIXED_PITCH] = labels["spaced"], labels["fixed_pitch"]
    traits[:, Trait.UPSIDE_DOWN] = is_upside_down
    traits[:, [Trait.LEFT, Trait.RIGHT]] = (boxes[:, ::2].real - xs[:, None]) / CAP_HEIGHT
    traits[:, [Trait.TOP, Trait.BOTTOM]] = (boxes[:, 1::2].imag - MIDDLE) / CAP_HEIGHT
    traits[:, Trait.ADVANCE] = abs(cells[:, 2] - cells[:, 0]) / CAP_HEIGHT
    traits[:, Trait.DROP] = (cells[:, 3].imag - BASELINE) / CAP_HEIGHT
    traits[:, Trait.SIZE] = np.log(sizes)
    is_cut = abs(traits[:, Trait.ADVANCE]) * CAP_HEIGHT / 3 > np.minimum(xs, pixels.shape[1] - xs)
    unsure = (distances[near] > OWN_REACH) | (sizes < OWN_SIZES[0]) | (sizes > OWN_SIZES[1]) | is_cut
    return Strip(pixels, labels["text"], xs.astype(np.float32), traits, unsure)
