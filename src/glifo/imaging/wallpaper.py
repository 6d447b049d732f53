"""A desktop's wallpaper may be a photograph, whose grain would drown the text of the windows that lie on it."""

import cv2
import numpy as np

from glifo.arrays import Pixels
from glifo.imaging.marks import find_marks, rectangle

TILE = 16  # pixels
FEWEST_TILES = 20  # along a side
SMALLEST_WINDOW, MOSTLY_WINDOWS, RECTANGULAR = 0.05, 0.8, 0.93  # shares of the tiles


def without_wallpaper(grey: Pixels) -> Pixels | None:
    """The exactly flat rectangles, with their own level all around them; None if they are not a part of the picture."""
    height, width = (side // TILE for side in grey.shape)
    if min(height, width) < FEWEST_TILES:
        return None
    tiles = grey[: height * TILE, : width * TILE].reshape(height, TILE, width, TILE)
    # In a window, text leaves some rows of nearly every tile alone.
    flat = ((tiles == tiles[..., :1]).all(axis=3).sum(axis=1) > 1).view(np.uint8)
    flat = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, rectangle(3, 3))
    windows = [
        np.s_[max(top - 1, 0) * TILE : (bottom + 1) * TILE, max(left - 1, 0) * TILE : (right + 1) * TILE]
        for left, top, right, bottom in find_marks(flat).tolist()
        if _is_window(flat[top:bottom, left:right], flat.size)
    ]
    if not windows or flat.mean() > MOSTLY_WINDOWS:
        return None
    plain = np.full_like(grey, np.median(grey[windows[0]]))
    for window in windows:
        own = grey[window] == np.median(grey[window])
        rows, columns = (np.flatnonzero(own.mean(axis=axis) > 1 / 2) for axis in (1, 0))
        if rows.size and columns.size:
            inside = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            plain[window][inside] = grey[window][inside]
    return plain


def _is_window(flat: Pixels, all_tiles: int) -> bool:
    return bool(flat.sum() > max(RECTANGULAR * flat.size, SMALLEST_WINDOW * all_tiles))
