"""A desktop's wallpaper may be a photograph, whose grain would drown the text of the windows that lie on it."""

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.imaging.marks import block, find_marks

TILE = 16  # pixels
FEWEST_TILES = 20  # along a side
SMALLEST_WINDOW, MOSTLY_WINDOWS, RECTANGULAR = 0.05, 0.8, 0.93  # shares of the tiles


def without_wallpaper(grey: Pixels) -> Pixels | None:
    """The exactly flat rectangles, with their own level all around them; None if they are not a part of the picture."""
    height, width = (side // TILE for side in grey.shape)
    if min(height, width) < FEWEST_TILES:
        return None
    rows = grey[: height * TILE, : width * TILE].reshape(height, TILE, width, TILE)
    # In a window, text leaves some rows of nearly every tile alone.
    flat = ((rows == rows[..., :1]).all(axis=3).sum(axis=1) > 1).view(np.uint8)
    flat = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, block(3, 3))
    windows = np.zeros_like(flat)
    for left, top, right, bottom in find_marks(flat).tolist():
        tiles = flat[top:bottom, left:right]
        windows[top:bottom, left:right] |= tiles.mean() > RECTANGULAR and tiles.size > SMALLEST_WINDOW * flat.size
    if not SMALLEST_WINDOW < windows.mean() < MOSTLY_WINDOWS:
        return None
    inside = cv2.resize(windows, (width * TILE, height * TILE), interpolation=cv2.INTER_NEAREST) > 0
    plain = np.full_like(grey, np.median(rows[:, 0, :, 0][windows > 0]))
    np.copyto(plain[: height * TILE, : width * TILE], grey[: height * TILE, : width * TILE], where=inside)
    return plain
