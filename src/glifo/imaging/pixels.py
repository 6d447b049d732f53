"""Pictures of any mode, depth and orientation, as the 8-bit pixels that a viewer would show."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from glifo.arrays import Array, Pixels
from glifo.errors import InputError

MAX_PIXELS = 200_000_000
"""In one page. A3 at 600 dpi has 70 million."""

MIXED = 0.1  # the least share of light and of dark in what shows of outlined type, such as a subtitle
BEHIND_OUTLINES = 64  # nearly hides a dark outline, and still shows plain black type

NEARLY_SQUARE = 1.05  # such pixels, as in a fine fax of 204 × 196 dpi, would lose more by resampling than they gain
MOST_OBLONG = 5  # beyond any fax mode; a file that claims more has lost one of its two resolutions

_ORIENTATION_TAG, _RESOLUTION_TAGS = 0x0112, (0x011A, 0x011B)
_SIDEWAYS = (5, 6, 7, 8)
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def check_size(size: Sequence[int], name: str) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: {width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels a page; "
            "split it or scale it down"
        )
    if min(width, height) < 1:
        raise InputError(f"{name}: has no pixels")


def square_resolution(across: float, down: float) -> tuple[float, float]:
    """The resolution at which to show pixels that were stored at this one."""
    finer = max(across, down)
    return (across, down) if finer < NEARLY_SQUARE * min(across, down) else (finer, finer)


def pixels_of_image(image: Image.Image, name: str) -> Pixels:
    check_size(image.size, name)
    stretch = _stretch(image)
    image.load()  # this already turns a TIFF upright, and drops its tag
    if (turn := _UPRIGHTING.get(image.getexif().get(_ORIENTATION_TAG, 1))) is not None:
        image = image.transpose(turn)
    if image.mode == "LAB":
        image = image.getchannel("L")
    elif not image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these deep greys
        mode = ("L" if _is_grey(image) else "RGB") + ("A" if image.has_transparency_data else "")
        image = image if image.mode == mode else image.convert(mode)
    pixels = pixels_of_array(np.asarray(image), name)
    if stretch == (1, 1):
        return pixels
    size = round(image.width * stretch[0]), round(image.height * stretch[1])
    check_size(size, name)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)


def pixels_of_array(array: Array, name: str) -> Pixels:
    """From row × column, with or without a last axis of grey, grey and alpha, RGB or RGBA, in any range."""
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4)):
        raise InputError(
            f"{name}: {array.dtype} of shape {array.shape} is no picture; pass numbers as row x column (x channel)"
        )
    check_size(array.shape[1::-1], name)
    array = np.atleast_3d(array)
    if array.shape[2] in (1, 3):
        return _to_bytes(array)
    return _flatten(_to_bytes(array[..., :-1]), _to_bytes(array[..., -1:]))


def _is_grey(image: Image.Image) -> bool:
    if image.mode == "P" and (palette := image.getpalette()):
        return palette[0::3] == palette[1::3] == palette[2::3]
    return image.mode in ("1", "L", "LA", "La")


def _stretch(image: Image.Image) -> tuple[float, float]:
    """The factors for the upright picture's width and height that make its pixels square, as a fax's are not."""
    if image.format not in ("TIFF", "PNG", "JPEG"):  # a picture that a program has resized keeps a stale resolution
        return 1, 1
    tags = image.getexif()
    stated = image.info.get("dpi") or image.info.get("aspect") or (1, 1)
    across, down = map(float, [tags.get(tag, 0) for tag in _RESOLUTION_TAGS] if image.format == "TIFF" else stated)
    if not (across > 0 and 1 / MOST_OBLONG < down / across < MOST_OBLONG):
        return 1, 1
    if tags.get(_ORIENTATION_TAG) in _SIDEWAYS:
        across, down = down, across
    shown = square_resolution(across, down)
    return shown[0] / across, shown[1] / down


def _to_bytes(channels: Array) -> Pixels:
    values = channels[..., 0] if channels.shape[2] == 1 else channels
    if values.dtype != np.uint8:
        # Deep pictures seldom fill their type: 12-bit scans, floats up to 1 or up to 255. Their peak is white.
        values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
        low, high = min(float(values.min()), 0), float(values.max())
        if low < 0 or not 2 < high <= 255:
            values -= low
            values *= 255 / (high - low or 1)
        values = np.rint(values, out=values).astype(np.uint8)
    return np.ascontiguousarray(values)


def _flatten(colours: Pixels, alpha: Pixels) -> Pixels:
    """Lay the picture on white, on black if what shows of it is light, and on dark grey if that is both."""
    if alpha.min() == alpha.max():  # opaque, or an unused channel left at zero
        return colours
    grey = colours if colours.ndim == 2 else cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    light = cv2.sumElems(alpha * (grey > 127))[0] / cv2.sumElems(alpha)[0]
    backdrop = 255 if light < MIXED else 0 if light > 1 - MIXED else BEHIND_OUTLINES
    cover = alpha if colours.ndim == 2 else cv2.merge([alpha] * 3)
    shown = cv2.multiply(colours, cover, scale=1 / 255)
    return cv2.addWeighted(shown, 1, cv2.bitwise_not(cover), backdrop / 255, 0)
