"""Group glyphs whose ink is the same, across pages."""

import cv2
import numpy as np

from glifo.arrays import Array, Floats, Ints, Mask, Pixels
from glifo.proofreading.proofs import Reading
from glifo.proofreading.shapes.windows import WINDOW, PageWindows

OUTLINE_BLUR = 0.9  # window pixels: hides sub-pixel phase and toner, and keeps a serif or a dot
OUTLINE_STEP = 1.5  # window pixels between the samples of a blurred window
# The most that two copies of a shape differ at any one sample, as a share of full ink; a mean would miss an accent.
# Both come from trial, and err low: a shape split in two costs a keystroke, but a false merger hides an error.
READ_ALIKE = 0.17
READ_APART = 0.09
HEIGHT_TOLERANCE = 1.5  # window pixels: the same ink further up or down is another shape, as ' is to ,
MOST_CANDIDATES = 4096  # noisy scans make shapes without end, so only the commonest are compared
IDENTIFIED_AT_ONCE = 512


class Shapes:
    """A growing catalogue. A shape is the first window that showed it, and all later ones that are close to that."""

    def __init__(self) -> None:
        self.specimens: list[Pixels] = []
        self.outlines: list[Floats] = []
        """Each shape as a vector, for measuring likeness."""
        self._readings: list[str] = []
        self._sightings = np.zeros(0, np.intp)

    def reading_of(self, sighting: PageWindows) -> Reading:
        """Give each glyph its shape. Windows that are like none so far become new shapes."""
        shapes = np.empty(len(sighting.windows), np.intp)
        for start in range(0, len(shapes), IDENTIFIED_AT_ONCE):
            part = slice(start, start + IDENTIFIED_AT_ONCE)
            shapes[part] = self._identify(sighting.windows[part], np.array(sighting.readings[part]))
        return Reading(sighting.page, shapes[sighting.shown_by])

    def sighting_of(self, reading: Reading) -> PageWindows:
        """With one window for each shape: all that another catalogue needs to take the reading in."""
        shapes, shown_by = np.unique(reading.shapes, return_inverse=True)
        windows = np.array([self.specimens[shape] for shape in shapes], np.uint8).reshape(-1, *WINDOW)
        return PageWindows(reading.page, windows, shown_by, [self._readings[shape] for shape in shapes])

    def _identify(self, windows: Pixels, readings: Array) -> Ints:
        outlines, shapes = _outlines(windows.astype(np.float32)), np.full(len(windows), -1)
        if self.outlines:
            candidates = np.argsort(self._sightings, kind="stable")[-MOST_CANDIDATES:]
            known = np.stack([self.outlines[shape] for shape in candidates.tolist()])
            nearest = (outlines @ known.T - (known**2).sum(axis=1) / 2).argmax(axis=1)
            agree = readings == [self._readings[shape] for shape in candidates[nearest].tolist()]
            shapes = np.where(_alike(outlines, known[nearest], agree), candidates[nearest], -1)
        while (new := np.flatnonzero(shapes < 0)).size:
            first = new[0]
            shapes[new[_alike(outlines[new], outlines[first], readings[new] == readings[first])]] = len(self.outlines)
            self.outlines.append(outlines[first].copy())
            self.specimens.append(windows[first].copy())
            self._readings.append(str(readings[first]))
        counts = np.bincount(shapes, minlength=len(self.outlines))
        counts[: len(self._sightings)] += self._sightings
        self._sightings = counts
        return shapes


def _alike(these: Floats, those: Floats, read_alike: Mask) -> Mask:
    alike: Mask = np.abs(these - those).max(axis=1) <= np.where(read_alike, READ_ALIKE, READ_APART)
    return alike


def _outlines(cores: Floats) -> Floats:
    """Blurred samples round each core's centre of ink, and the height of that centre."""
    count, height, width = cores.shape
    mass = cores.sum(axis=(1, 2)) + 1
    ys, xs = cores.sum(axis=2) @ np.arange(height) / mass, cores.sum(axis=1) @ np.arange(width) / mass
    margin = height // 2 + 1  # keeps each window's samples clear of the next window
    column = np.pad(cores / 255, [(0, 0), (margin, 0), (0, 0)]).reshape(-1, width)
    blurred = cv2.GaussianBlur(column, (0, 0), OUTLINE_BLUR, borderType=cv2.BORDER_CONSTANT)
    down, across = np.meshgrid(_steps(height), _steps(width * 2 // 3), indexing="ij")
    y_map = (ys + margin + np.arange(count) * (height + margin))[:, None] + down.ravel()
    x_map = xs[:, None] + across.ravel()
    samples = cv2.remap(blurred, x_map.astype(np.float32), y_map.astype(np.float32), cv2.INTER_LINEAR)
    return np.column_stack([samples, ys * READ_ALIKE / HEIGHT_TOLERANCE]).astype(np.float32)


def _steps(span: int) -> Floats:
    reach = int(span / 2 / OUTLINE_STEP)
    return OUTLINE_STEP * np.arange(-reach, reach + 1)
