"""Compare each glyph of a page with the others, which needs no model that can read the typeface."""

import cv2
import numpy as np
from numpy.random import Generator

from glifo.arrays import Floats, Ints, Pixels
from glifo.numerics import unit_rows
from glifo.recognition.model import Model
from glifo.recognition.windows import Geometry
from glifo.recognition.windows.features import FEATURES
from glifo.teaching.lessons import ranks

PEERS_A_CLASS = 40
NEAREST_PEERS = 3  # one slip, or the same one twice, cannot vouch for itself
PEER_BLUR = 0.8  # window pixels
COMPARED_AT_ONCE = 2048


def appearance(windows: Pixels, hidden: Floats | None, model: Model) -> Floats:
    """Unit vectors that are close for one character: half the ink of its core, half what a network makes of it."""
    if hidden is None or not isinstance(model.geometry, Geometry):
        return unit_rows(FEATURES[model.features](windows))
    (count, height, _), focus = windows.shape, model.geometry.core()
    cores = (windows * focus)[:, :, focus > 0].transpose(1, 0, 2).reshape(height, -1)
    ink = unit_rows(
        cv2.GaussianBlur(cores, (0, 0), PEER_BLUR).reshape(height, count, -1).transpose(1, 0, 2).reshape(count, -1)
    )
    return unit_rows(np.hstack([ink, unit_rows(hidden)]))


def class_distances(looks: Floats, labels: Ints, classes: int, rng: Generator) -> Floats:
    """Glyph × class: the mean distance to the nearest other glyphs with that label, and infinity if there are none."""
    peers = np.flatnonzero((labels >= 0) & (ranks(labels, rng) < PEERS_A_CLASS))
    members = {label: np.flatnonzero(labels[peers] == label) for label in np.unique(labels[peers])}
    distances = np.full((len(looks), classes), np.inf, np.float32)
    for start in range(0, len(looks), COMPARED_AT_ONCE):
        part = np.arange(start, min(start + COMPARED_AT_ONCE, len(looks)))
        apart = np.sqrt(np.maximum(2 - 2 * looks[part] @ looks[peers].T, 0))
        apart[part[:, None] == peers] = np.inf
        for label, columns in members.items():
            nearest = np.sort(apart[:, columns], axis=1)[:, :NEAREST_PEERS]
            found = np.isfinite(nearest)
            total = np.where(found, nearest, 0).sum(axis=1)
            distances[part, label] = np.where(found[:, 0], total / np.maximum(found.sum(axis=1), 1), np.inf)
    return distances
