"""A picture at full size, half size, and so on."""

from typing import Any

import cv2
import numpy as np

from glifo.arrays import Array, Pixels

LONGEST_SIDE = 32_000  # of what OpenCV samples, and of what it gives


class Pyramid(dict[int, Pixels]):
    """Level `n` has a pixel for 2ⁿ × 2ⁿ of the picture's. Each is made when it is first needed."""

    def __init__(self, grey: Pixels) -> None:
        super().__init__({0: grey})

    def __missing__(self, level: int) -> Pixels:
        finer = self[level - 1]
        if len(finer) % 2 or finer.shape[1] % 2:  # or the scale would not be exactly a half
            finer = cv2.copyMakeBorder(finer, 0, len(finer) % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
        self[level] = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return self[level]

    def sample(self, level: int, places: Array, beyond: int | None = None) -> Pixels:
        """The grey at rows of complex64 places, x + iy in the level's pixels. Its edges go on, or `beyond` follows."""
        grey, points = self[level], (places - np.complex64(0.5 + 0.5j)).view(np.float32).reshape(*places.shape, 2)
        if max(grey.shape) > LONGEST_SIDE:
            left, top = points.min(axis=(0, 1)).clip(0, np.subtract(grey.shape[::-1], 1)).astype(int)
            right, bottom = points.max(axis=(0, 1)).clip(0).astype(int) + 2
            grey, points = grey[top:bottom, left:right], points - np.array([left, top], np.float32)
        if max(*grey.shape, *places.shape) > LONGEST_SIDE:
            axis = int(np.argmax(places.shape))
            return np.concatenate([self.sample(level, half, beyond) for half in np.array_split(places, 2, axis)], axis)
        return cv2.remap(grey, points, None, cv2.INTER_LINEAR, **_border(beyond))

    def patch(self, level: int, first: complex, step: complex, shape: tuple[int, int], beyond: int | None) -> Pixels:
        """The same, several times as fast, for a square lattice of places whose rows run along `step`."""
        if max(*self[level].shape, *shape) > LONGEST_SIDE:
            places = first + step * (np.arange(shape[1]) + 1j * np.arange(shape[0])[:, None])
            return self.sample(level, places.astype(np.complex64), beyond)
        matrix = np.array([(step.real, -step.imag, first.real - 0.5), (step.imag, step.real, first.imag - 0.5)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self[level], matrix, shape[::-1], flags=flags, **_border(beyond))


def _border(beyond: int | None) -> dict[str, Any]:
    return {"borderMode": cv2.BORDER_REPLICATE} if beyond is None else {"borderValue": (beyond,)}
