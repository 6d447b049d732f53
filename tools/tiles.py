"""Examples for the detector: what it sees of a scene, and the maps that it should give."""

from dataclasses import replace

import cv2
import numpy as np

from glifo.arrays import Floats
from glifo.detection.maps import COARSEST_STRIDE, COLUMN_STEP, ROW_STEP, USUAL_CAP_HEIGHT, Plane, contrast
from glifo.synthesis.capture import resized
from glifo.synthesis.examples.strips import sides
from glifo.synthesis.randomness import Random
from glifo.synthesis.scene import Scene

PLANES = TEXT, OFFSET, SIZE, LIGHT, SIDEWAYS, COUNTED, MEASURED = (*Plane, len(Plane), len(Plane) + 1)
"""The five maps, then where the first counts, and where the next three do."""

CAP_HEIGHTS = (2.0, 60)  # pixels: other text is left to another level of the pyramid
BAND, MEASURED_BAND, THINNEST_BAND = 0.22, 0.36, 1.25  # from the middle: in cap heights, and the least in pixels
BRIDGED_GAP, OPEN_GAP = 1.15, 2.3  # in cap heights; between them, either answer will do
LARGEST_SIDE = 900


def example(scene: Scene, rng: Random) -> tuple[Floats, Floats]:
    """The network's input, padded as in reading, and row × column × PLANES."""
    scene = _rescaled(scene, rng)
    turns = rng.weighted({0: 0.94, 1: 0.02, 2: 0.02, 3: 0.02})
    for _ in range(turns):
        turn = np.array([[0, 1, 0], [-1, 0, scene.grey.shape[1]], [0, 0, 1]])
        scene = Scene(np.ascontiguousarray(np.rot90(scene.grey)), scene.labels, turn @ scene.warp)
    levels = np.pad(contrast(scene.grey), [(0, -side % COARSEST_STRIDE) for side in scene.grey.shape])
    maps = np.zeros((len(levels) // ROW_STEP, levels.shape[1] // COLUMN_STEP, len(PLANES)), np.float32)
    maps[..., COUNTED] = 1
    scene = replace(scene, labels=scene.labels[scene.labels["text"] != ""])
    if len(scene.labels):
        (_mark_sideways if turns % 2 else _mark_lines)(maps, scene)
    return levels, maps


def _rescaled(scene: Scene, rng: Random) -> Scene:
    """Reading shows the detector each picture at several sizes."""
    scale = rng.log_uniform(
        *rng.weighted(
            {(1, 1): 0.5, (0.5, 0.5): 0.15, (0.25, 0.8): 0.07, (0.04, 0.25): 0.1, (1.2, 2.5): 0.11, (2.5, 7): 0.04}
        )
    )
    side = round(LARGEST_SIDE / scale / (1 + (scale > 1)))
    scene = replace(scene, grey=scene.grey[:side, : 2 * side])
    scene = scene if scale == 1 else resized(scene, scale, scale, cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    if scene.cap_height < CAP_HEIGHTS[0] and rng.chance(0.7):  # a whole page of text that is too small
        return Scene(
            np.tile(scene.grey, [rng.randint(90, 200) // side + 1 for side in scene.grey.shape]), scene.labels[:0]
        )
    return scene


def _mark_sideways(maps: Floats, scene: Scene) -> None:
    cells = sides(scene, "cell")
    xs, ys = cells.real / COLUMN_STEP, cells.imag / ROW_STEP
    for left, top, right, bottom in np.rint([xs.min(1), ys.min(1), xs.max(1), ys.max(1)]).T.clip(0).astype(int):
        maps[top:bottom, left:right, SIDEWAYS] = 1


def _mark_lines(maps: Floats, scene: Scene) -> None:
    labels, cells = scene.labels, sides(scene, "cell")
    starts, ends, heights = cells[:, 0], cells[:, 2], abs(cells[:, 3] - cells[:, 1])
    # A row of frames looks like any panel's border. Only a grid can tell them apart.
    is_open = (labels["text"] >= "─") & (labels["text"] <= "▟")
    gaps = abs(starts[1:] - ends[:-1]) / heights[1:]
    follows = np.flatnonzero((gaps < OPEN_GAP) & (abs(np.diff(labels["cell"][:, 3])) < 0.5))
    is_open = np.append(is_open, is_open[follows] | is_open[follows + 1] | (gaps[follows] > BRIDGED_GAP))
    starts, ends = np.append(starts, ends[follows]), np.append(ends, starts[follows + 1])
    heights, light = np.append(heights, heights[follows]), np.append(labels["light"], labels["light"][follows])

    lefts, rights = np.sort([starts.real, ends.real], axis=0) / COLUMN_STEP
    firsts = np.floor(lefts + 0.3).astype(int)
    counts = (
        np.maximum(np.ceil(rights - 0.3).astype(int) - firsts, 0)
        * (heights > CAP_HEIGHTS[0])
        * (heights < CAP_HEIGHTS[1])
    )
    span = np.repeat(np.arange(len(counts)), counts)
    columns = firsts[span] + np.arange(len(span)) - np.searchsorted(span, span)
    slopes = (ends.imag - starts.imag) / np.where(abs(ends.real - starts.real) < 1, np.inf, ends.real - starts.real)
    middles = starts.imag[span] + slopes[span] * ((columns + 0.5) * COLUMN_STEP - starts.real[span])
    reach = int(MEASURED_BAND * heights[span].max(initial=0) / ROW_STEP) + 1
    rows = (middles // ROW_STEP).astype(int)[:, None] + np.arange(-reach, reach + 1)
    offsets = middles[:, None] - (rows + 0.5) * ROW_STEP
    inside = (rows >= 0) & (rows < len(maps)) & ((columns >= 0) & (columns < maps.shape[1]))[:, None]
    place, row = np.nonzero(inside & (abs(offsets) < np.maximum(MEASURED_BAND * heights[span], THINNEST_BAND)[:, None]))
    offsets, span = offsets[place, row], span[place]
    marks = np.zeros((len(span), len(PLANES)), np.float32)
    marks[:, TEXT] = abs(offsets) < np.maximum(BAND * heights[span], THINNEST_BAND)
    marks[:, OFFSET], marks[:, SIZE] = 2 * offsets / heights[span], np.log(heights[span] / USUAL_CAP_HEIGHT)
    marks[:, LIGHT], marks[:, COUNTED], marks[:, MEASURED] = light[span], ~is_open[span], ~is_open[span]
    order = np.argsort(~is_open[span], kind="stable")  # where they overlap, what is certain is written last
    maps[rows[place, row][order], columns[place][order]] = marks[order]
