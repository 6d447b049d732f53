"""Kernel values that were computed once and are looked up from then on."""

import math

import numpy as np

from glifo.arrays import Array, Floats, Ints
from glifo.kernel.kernels import Kernel

VALUES_AT_ONCE = 1 << 22  # 16 MB: large enough for BLAS, and still in the processor's last cache
FEWEST_SLOTS = 8


def activations_of(kernel: Kernel, samples: Array, support_points: Array, weights: Floats) -> Floats:
    """Sample × class: the weighted sums of kernel values with the support vectors."""
    sums = np.empty((len(samples), weights.shape[1]), np.float32)
    step = 1 + VALUES_AT_ONCE // (1 + len(weights))
    for start in range(0, len(samples), step):
        points = kernel.points(samples[start : start + step])
        sums[start : start + step] = kernel.between(points, support_points) @ weights
    return sums


class Cache:
    """The kernel matrix of the samples that learning is busy with, and their activations under `weights`.

    Each *member* has a *slot*, which is its row and column. Given the memory, no sample needs to leave, and this
    is the whole matrix. A support vector that must leave keeps its weight, and is *retired* until it is met again.
    """

    def __init__(self, kernel: Kernel, samples: Array, weights: Floats, memory: int) -> None:
        self.kernel, self.samples, self.weights = kernel, samples, weights
        self.capacity = min(len(samples), max(math.isqrt(memory // 4), FEWEST_SLOTS))
        self.members: Ints = np.empty(0, np.intp)
        self.slot_of = np.full(len(samples), -1)
        self.gram = np.empty((0, 0), np.float32)
        self.activations = np.zeros((weights.shape[1], self.capacity), np.float32)
        point = kernel.points(samples[:1])
        self._points = np.empty((self.capacity, *point.shape[1:]), point.dtype)
        self._retire(np.flatnonzero(weights.any(axis=1)))

    def support(self) -> Ints:
        return np.concatenate([self.members[self.weights[self.members].any(axis=1)], self._retired])

    def meet(self, outsiders: Ints) -> tuple[Floats, Floats]:
        """For samples that are no members: their kernel values (sample × slot) and activations (sample × class)."""
        samples = self.samples[outsiders]
        rows = self.kernel.between(self.kernel.points(samples), self._points[: len(self.members)])
        activations = rows @ self.weights[self.members]
        if len(self._retired):
            activations += activations_of(self.kernel, samples, self._retired_points, self.weights[self._retired])
        return rows, activations

    def admit(self, outsiders: Ints, rows: Floats, activations: Floats, *, spare: Ints, thrifty: bool) -> None:
        """Give slots to samples, with what `meet` found for them. The samples in `spare` keep theirs.

        `thrifty` takes the slots of members without weight even while there is room, which keeps the matrix small.
        """
        before = len(self.members)
        weight = np.abs(self.weights[self.members]).sum(axis=1)
        weight[self.slot_of[spare]] = np.inf
        idle = min(np.count_nonzero(weight == 0), len(outsiders)) if thrifty else 0
        reused = np.sort(np.argsort(weight, kind="stable")[: max(idle, before + len(outsiders) - self.capacity)])
        size = before + len(outsiders) - len(reused)
        slots = np.concatenate([reused, np.arange(before, size)])

        leaving = self.members[reused]
        retiring = leaving[weight[reused] > 0]
        if len(retiring) or self.weights[outsiders].any():
            self._retire(np.concatenate([np.setdiff1d(self._retired, outsiders), retiring]))
        self.members = np.resize(self.members, size)
        self.slot_of[leaving], self.slot_of[outsiders], self.members[slots] = -1, slots, outsiders
        self._points[slots] = points = self.kernel.points(self.samples[outsiders])
        self.activations[:, slots] = activations.T

        self._make_room(before, size)
        self.gram[slots, :before] = rows
        self.gram[:before, slots] = rows.T
        self.gram[np.ix_(slots, slots)] = self.kernel.between(points, points)

    def _retire(self, samples: Ints) -> None:
        self._retired, self._retired_points = samples, self.kernel.points(self.samples[samples])

    def _make_room(self, before: int, size: int) -> None:
        if size > len(self.gram):
            side = min(4 * size, self.capacity)
            old, self.gram = self.gram, np.empty((side, side), np.float32)
            self.gram[:before, :before] = old[:before, :before]
