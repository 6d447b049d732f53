"""Run the detector network over a picture, or over parts of it."""

import math
from functools import cache

import cv2
import numpy as np

from glifo import storage
from glifo.arrays import Floats, Mask, Pixels
from glifo.detection.maps import COARSEST_STRIDE, COLUMN_STEP, ROW_STEP, Maps, Plane, contrast
from glifo.detection.regions import Region, regions_around
from glifo.nn import Graph
from glifo.nn.runtime import Session
from glifo.threads import map_on_threads

DETECTOR_FILE = storage.BUILT_IN_FOLDER / "detector.bin"
NOTHING_THERE = -100.0  # log odds


@cache
def built_in_detector() -> Session:
    return Session(Graph.load(DETECTOR_FILE))


def detect(grey: Pixels, detector: Session, hints: Mask | None = None) -> Maps:
    """Everywhere, or around the squares that `hints` marks."""
    rows, columns = (math.ceil(side / COARSEST_STRIDE) for side in grey.shape)
    regions = [Region(range(rows), range(columns))] if hints is None else regions_around(hints[:rows, :columns])
    shape = *(math.ceil(side / COLUMN_STEP) for side in grey.shape), COLUMN_STEP // ROW_STEP, len(Plane)
    outputs = np.full(shape, NOTHING_THERE, np.float32)

    def search(band: tuple[range, Region]) -> None:
        own, shown = band
        found = _predict(grey[_span(shown.rows, 1), _span(shown.columns, 1)], detector)
        target = outputs[_span(own, COLUMN_STEP), _span(shown.columns, COLUMN_STEP)]
        top = (own.start - shown.rows.start) * COARSEST_STRIDE // COLUMN_STEP
        target[:] = found[top : top + len(target), : target.shape[1]].reshape(target.shape)

    map_on_threads(search, [band for region in regions for band in region.bands()])
    return Maps(outputs)


def _span(squares: range, step: int) -> slice:
    """In units of so many pixels."""
    return slice(squares.start * COARSEST_STRIDE // step, squares.stop * COARSEST_STRIDE // step)


def _predict(grey: Pixels, detector: Session) -> Floats:
    below, beside = (-side % COARSEST_STRIDE for side in grey.shape)
    levels = cv2.copyMakeBorder(contrast(grey), 0, below, 0, beside, cv2.BORDER_CONSTANT)
    return np.asarray(detector.predict(levels[None, ..., None])["maps"][0])
