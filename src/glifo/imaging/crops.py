"""A crop often holds a little of its surroundings: the edge of a button or a box, or a sliver of the next panel."""

import cv2
import numpy as np

from glifo.arrays import Pixels

HIGHEST_CROP = 140  # pixels; a larger picture has room for panels to be found as such
TOLERANCE = 8  # grey levels
LOWEST_TEXT = 0.22  # of the crop's height
MOST_EDGES = 8  # in one row of the surroundings; with more, they may hold text themselves
SMALLEST_LABEL = 0.3  # of the crop


def without_surroundings(grey: Pixels) -> Pixels:
    """Where one convex, even area encloses the text, extend its level over all that lies outside it."""
    height, width = grey.shape
    if height > HIGHEST_CROP:
        return grey
    middle = np.s_[height // 6 : height - height // 6, width // 6 : width - width // 6]
    level = int(np.bincount(grey[middle].ravel()).argmax())
    even = cv2.inRange(grey, (level - TOLERANCE,), (level + TOLERANCE,))
    labels = cv2.connectedComponents(even, connectivity=4)[1]
    own = (labels == 1 + np.bincount(labels[middle].ravel(), minlength=2)[1:].argmax()).view(np.uint8)
    outline = max(cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
    label = cv2.drawContours(np.zeros_like(grey), [outline], 0, (1,), cv2.FILLED)
    hull = cv2.drawContours(np.zeros_like(grey), [cv2.convexHull(outline)], 0, (1,), cv2.FILLED)
    bitten = cv2.erode(cv2.subtract(hull, label), np.ones((2, 2), np.uint8)).any()  # by a glyph that reaches the edge
    encloses_text = cv2.boundingRect(cv2.subtract(label, own))[3] >= LOWEST_TEXT * height
    if bitten or not encloses_text or cv2.countNonZero(label) < SMALLEST_LABEL * grey.size:
        return grey
    edges = (cv2.absdiff(grey[:, 1:], grey[:, :-1]) > TOLERANCE) & (label[:, 1:] == 0) & (label[:, :-1] == 0)
    beginnings = np.count_nonzero(edges[:, 1:] & ~edges[:, :-1], axis=1)
    return grey if beginnings.max(initial=0) > MOST_EDGES else np.where(label > 0, grey, np.uint8(level))
