"""Random choices, as drawing makes them."""

import math
import random
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import cv2
import numpy as np

from glifo.arrays import Floats

T = TypeVar("T")

NOISE_SIDE = 1024


class Random(random.Random):
    """Drawing makes its choices one at a time, which Python's generator does ten times as fast as NumPy's."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def log_uniform(self, low: float, high: float) -> float:
        return low * math.exp(self.random() * math.log(high / low))

    def error(self, deviation: float) -> float:
        """Mostly small and now and then large, as errors of measurement are."""
        return self.gauss(0, deviation) if self.chance(0.85) else self.uniform(-3.5, 3.5) * deviation

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(32))

    def noise(self, shape: tuple[int, ...], grain: float = 1) -> Floats:
        """About standard normal noise whose blotches are `grain` pixels across."""
        height, width = (int(side / max(grain, 1)) + 2 for side in shape)
        top, left = self.randrange(NOISE_SIDE), self.randrange(NOISE_SIDE)
        patch = _noise_bank(max(height, width) // NOISE_SIDE + 2)[top : top + height, left : left + width]
        return patch[: shape[0], : shape[1]] if grain <= 1 else cv2.resize(patch * np.float32(1.4), shape[::-1])


@cache
def _noise_bank(tiles: int) -> Floats:
    """Fresh random numbers would cost more than all the rest of drawing."""
    return np.tile(np.random.default_rng(0).standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32), (tiles, tiles))
