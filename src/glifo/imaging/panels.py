"""Panels: the flat backgrounds of a screen, to the pixel. Status bars, selections, buttons and reverse video."""

import cv2
import numpy as np

from glifo.arrays import Ints, Pixels
from glifo.imaging.marks import find_marks, heights, rectangle, widths

MOST_COLOURS = 12
TOLERANCE = 4  # grey levels; JPEG and resizing leave a flat area nearly flat
# In sizes of type.
FLAT_RUN = 1.6  # longer than any glyph is wide
LOWEST = 1.15
WIDEST_HOLE = 1.5
LARGE_SIDE = 6  # anything smaller must be wider than high, or it may be a letter of a heading
WIDE = 1.4
OUTLINE_WIDTH, OUTLINE_LENGTH = 0.14, 4
EDGE = 12  # grey levels
LEAST_FILL = 0.56  # frames and shades cover less of the area that they span


def paint_panels(grey: Pixels, paper: Pixels, size: float) -> None:
    """Correct `paper`, in place, wherever an area of one colour surrounds text. Smaller panels lie on larger ones."""
    commonest, *others = _flat_colours(grey, size) or [0]
    panels = [panel for colour in others for panel in _panels(grey, colour, size)]
    if panels:  # else the commonest colour is all the paper there is, and has been found already
        for colour, area, filled in sorted(panels + _panels(grey, commonest, size), key=lambda panel: -panel[2].size):
            paper[area][filled > 0] = colour


def outlines(grey: Pixels, paper: Pixels, size: float) -> Pixels:
    """255 on the hairlines and bevels where two backgrounds meet, which are part of the background."""
    found = np.zeros_like(grey)
    if int(paper.max()) - int(paper.min()) <= EDGE:
        return found
    reach, length = 2 * max(1, round(OUTLINE_WIDTH * size)) + 1, OUTLINE_LENGTH * size
    for across, along in ((rectangle(reach, 1), rectangle(1, length)), (rectangle(1, reach), rectangle(length, 1))):
        edges = cv2.inRange(cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, across), (EDGE + 1,), (255,))
        even = cv2.inRange(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, along), (0,), (2 * TOLERANCE,))
        found = cv2.max(found, cv2.min(edges, cv2.dilate(even, along)))
    return found


def _panels(grey: Pixels, colour: int, size: float) -> list[tuple[int, tuple[slice, slice], Pixels]]:
    """For each panel of one colour: that colour, the rows and columns around the panel, and its shape."""
    same = cv2.inRange(grey, (colour - TOLERANCE,), (colour + TOLERANCE,))
    boxes = find_marks(same)
    large = np.minimum(widths(boxes), heights(boxes)) > LARGE_SIDE * size
    shaped = (heights(boxes) > LOWEST * size) & (large | (widths(boxes) > WIDE * heights(boxes)))
    panels = []
    for left, top, right, bottom in boxes[shaped].tolist():
        area = np.s_[top:bottom, left:right]
        own = _largest_piece(same[area])  # text of the same colour may lie within the box
        filled = _filled(own, size)
        if cv2.countNonZero(filled & same[area]) > LEAST_FILL * cv2.countNonZero(filled):
            panels.append((colour, area, filled))
    return panels


def _flat_colours(grey: Pixels, size: float) -> list[int]:
    """The levels of long even runs, the commonest first."""
    rows = np.ascontiguousarray(grey[::2])
    if rows.shape[1] <= FLAT_RUN * size:
        return []
    even = cv2.erode(cv2.compare(rows[:, 1:], rows[:, :-1], cv2.CMP_EQ), rectangle(FLAT_RUN * size, 1))
    counts: Ints = np.bincount(rows[:, 1::3][even[:, ::3] > 0], minlength=256)
    colours: list[int] = []
    while len(colours) < MOST_COLOURS and counts.max() >= size / 3:
        colours.append(int(counts.argmax()))
        counts[max(colours[-1] - TOLERANCE, 0) : colours[-1] + TOLERANCE + 1] = 0
    return colours


def _largest_piece(mask: Pixels) -> Pixels:
    labels = cv2.connectedComponents(mask)[1]
    largest = 1 + np.bincount(labels[::2, ::2].ravel(), minlength=2)[1:].argmax()
    return cv2.inRange(labels, (int(largest),), (int(largest),))


def _filled(same: Pixels, size: float) -> Pixels:
    """The area with its text filled in, and without the strokes of its colour that lead away from it."""
    margin = int(WIDEST_HOLE * size)
    padded = cv2.copyMakeBorder(same, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, rectangle(margin, margin))
    solid = cv2.morphologyEx(closed, cv2.MORPH_OPEN, rectangle(LOWEST * size, LOWEST * size))
    return solid[margin:-margin, margin:-margin]
