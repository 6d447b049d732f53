"""Tell the sheet from the desk that it lies on."""

import cv2
import numpy as np

from glifo.arrays import Floats, Ints, Pixels
from glifo.imaging.marks import rectangle

EDGE_WIDTH = 5  # pixels
LEAK = 15  # the widest gap in an edge that still parts two patches
EDGE_STEP = 0.1  # of the brighter side; a shadow's edge is mostly softer
FAINTEST_EDGE = 10  # grey levels
DEEPEST_SHADOW = 0.35
WRITTEN_ON = 0.1  # of the writing on the fullest patch
SMALLEST_SHEET = 0.04  # of the picture
WHOLE = 0.85  # a sheet that covers this much is the whole picture, whose rim may hold writing too


def find_sheet(paper: Pixels, xs: Ints, ys: Ints, weights: Floats) -> Pixels:
    """255 within the outline of the even patches of `paper` that bear writing, which has these places and weights."""
    paper = cv2.blur(paper, (3, 3))
    brighter, dimmer = (extreme(paper, rectangle(EDGE_WIDTH, EDGE_WIDTH)) for extreme in (cv2.dilate, cv2.erode))
    steps = np.maximum(EDGE_STEP * np.arange(256), FAINTEST_EDGE).astype(np.uint8)
    even = cv2.compare(brighter - dimmer, cv2.LUT(brighter, steps), cv2.CMP_LT)
    even = cv2.morphologyEx(even, cv2.MORPH_OPEN, rectangle(LEAK, LEAK))
    count, patches, sizes, _ = cv2.connectedComponentsWithStats(even, connectivity=4)
    writing = np.bincount(patches[ys, xs], weights, count) * (sizes[:, cv2.CC_STAT_AREA] > SMALLEST_SHEET * paper.size)
    writing[0] = 0
    shades = 1 + np.bincount(patches.ravel(), paper.ravel(), count) / sizes[:, cv2.CC_STAT_AREA].clip(1)
    writing *= abs(np.log(shades / shades[writing.argmax()])) < -np.log(DEEPEST_SHADOW)
    sheet = np.zeros_like(paper)
    if writing.any():
        written_on = (writing > WRITTEN_ON * writing.max()).astype(np.uint8)[patches]
        outlines, _ = cv2.findContours(written_on, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.fillConvexPoly(sheet, cv2.convexHull(np.concatenate(outlines)), 255)
    if writing.sum() < weights.sum() / 3 or sheet.mean() > 255 * WHOLE:
        return np.full_like(paper, 255)
    return cv2.erode(sheet, rectangle(EDGE_WIDTH, EDGE_WIDTH))
