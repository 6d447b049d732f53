"""Kernels: how alike two samples are, for whole blocks of samples at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from glifo.arrays import Array, Floats
from glifo.errors import UsageError
from glifo.storage import State

KernelFunction = Callable[[Any, Any], Any]
"""Takes two batches of samples, and returns the matrix of their kernel values."""

LARGEST_VALUE = 1e25  # sums of a million weighted values still fit a float32
LOWEST_EXPONENT = -60.0  # a little lower come subnormal numbers, which slow every product that meets them
FLOAT32_REACH = 1e4  # of gamma · |x − centre|²; further out, float32 rounds an exponent by more than 0.001
MAX_DEGREE = 100
SAMPLES_FOR_VARIANCE = 2000


class Kernel:
    """A kernel works on *points*: samples in whatever form makes a block of its values cheapest."""

    def fitted(self, samples: Array) -> "Kernel":
        """This kernel, with whatever it leaves to the data settled."""
        return self

    def recentred(self, samples: Array) -> "Kernel":
        """This fitted kernel, with the same values, but computed in the way that suits these samples."""
        return self

    def points(self, samples: Array) -> Array:
        return samples

    def between(self, left: Array, right: Array) -> Floats:
        """Left point × right point, as float32."""
        raise NotImplementedError


@dataclass(frozen=True)
class Polynomial(Kernel):
    """(scale · ⟨x, z⟩ + offset) ^ degree. A scale of None is 1 / (features × variance)."""

    degree: int = 3
    scale: float | None = 1.0
    offset: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.degree, Integral) or not 1 <= self.degree <= MAX_DEGREE:
            raise UsageError(f"the degree must be a whole number from 1 to {MAX_DEGREE}, not {self.degree!r}")
        _require_positive("scale", self.scale)
        if not math.isfinite(self.offset):
            raise UsageError(f"the offset must be a finite number, not {self.offset!r}")

    def fitted(self, samples: Array) -> "Polynomial":
        """Divided by its largest value on the samples, which changes no decision and rules out overflow."""
        scale = self.scale or _inverse_variance(samples)
        largest = scale * squared_radius(samples) + abs(self.offset)
        return Polynomial(int(self.degree), float(scale / largest), float(self.offset / largest))

    def points(self, samples: Array) -> Array:
        return (samples * math.sqrt(self.scale or 1)).astype(np.float32, copy=False)

    def between(self, left: Array, right: Array) -> Floats:
        base: Floats = left @ right.T
        base += self.offset
        limit = LARGEST_VALUE ** (1 / self.degree)
        np.clip(base, -limit, limit, out=base)
        values = base.copy()
        for bit in f"{self.degree:b}"[1:]:  # squaring and multiplying is many times faster than np.power
            values *= values
            if bit == "1":
                values *= base
        return values


@dataclass(frozen=True)
class Linear(Kernel):
    """⟨x, z⟩ + R², R being the length of the longest sample: the dual form of a perceptron with a threshold."""

    def fitted(self, samples: Array) -> Polynomial:
        return Polynomial(1, offset=squared_radius(samples)).fitted(samples)


@dataclass(frozen=True)
class Gaussian(Kernel):
    """exp(−gamma · |x − z|²). A gamma of None is 1 / (features × variance)."""

    gamma: float | None = None
    centre: float | Sequence[float] = field(default=0.0, repr=False)
    """Subtracted from each sample. No distance changes, but float32 would lose those of data far from zero."""
    float64: bool = field(default=False, repr=False)
    """For samples that lie too many of the kernel's widths apart for any one centre."""

    def __post_init__(self) -> None:
        _require_positive("gamma", self.gamma)
        if not np.isfinite(self.centre).all():
            raise UsageError("the centre must be finite")

    def fitted(self, samples: Array) -> "Gaussian":
        gamma, some = float(self.gamma or _inverse_variance(samples)), _some(samples)
        centre = some.mean(axis=0)
        return Gaussian(gamma, tuple(centre.tolist()), gamma * squared_radius(some - centre) > FLOAT32_REACH)

    def recentred(self, samples: Array) -> "Gaussian":
        return self.fitted(samples)

    def points(self, samples: Array) -> Array:
        """Two more columns carry the squared lengths, so that one matrix product gives the whole exponent."""
        points: Floats = np.ones((len(samples), samples.shape[1] + 2), np.float64 if self.float64 else np.float32)
        scaled = points[:, :-2]
        np.subtract(samples, self.centre, out=scaled, dtype=np.result_type(samples, points))
        scaled *= math.sqrt(2 * (self.gamma or 1))
        points[:, -2] = -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        return points

    def between(self, left: Array, right: Array) -> Floats:
        crossed = left.copy()
        crossed[:, -2:] = left[:, :-3:-1]
        values: Floats = crossed @ right.T
        np.clip(values, LOWEST_EXPONENT, 0, out=values)
        np.exp(values, out=values)
        return values.astype(np.float32, copy=False)


@dataclass(frozen=True)
class Precomputed(Kernel):
    """Each sample is given as its row of kernel values with all the training samples."""


@dataclass(frozen=True)
class Custom(Kernel):
    """The user's own function, on samples of any type."""

    function: KernelFunction

    def between(self, left: Array, right: Array) -> Floats:
        shape = (len(left), len(right))
        values = np.asarray(self.function(left, right) if all(shape) else np.empty(shape), np.float32)
        if values.shape != shape:
            raise UsageError("a kernel takes two batches and returns a matrix; wrap one of two samples in `pairwise`")
        if not np.isfinite(values).all():
            raise UsageError("the kernel returned NaN, infinity or a value beyond float32; scale it down")
        return values


def pairwise(function: Callable[[Any, Any], float]) -> KernelFunction:
    """Make a kernel from a function of two samples."""
    return lambda left, right: [[function(one, other) for other in right] for one in left]


_SAVED: dict[str, Any] = {kind.__name__: kind for kind in (Polynomial, Linear, Gaussian, Precomputed)}


def kernel_state(kernel: Kernel) -> State | None:
    """None for the user's own kernel: code is never saved."""
    name = type(kernel).__name__
    return {"name": name, "settings": asdict(kernel)} if name in _SAVED else None  # type: ignore[call-overload]


def kernel_from_state(state: State) -> Kernel:
    kernel: Kernel = _SAVED[state["name"]](**state["settings"])
    return kernel


def squared_radius(samples: Array) -> float:
    return float(np.einsum("ij,ij->i", samples, samples, dtype=np.float64).max()) or 1.0


def _some(samples: Array) -> Floats:
    return samples[:: 1 + len(samples) // SAMPLES_FOR_VARIANCE].astype(np.float64)


def _inverse_variance(samples: Array) -> float:
    return 1 / (samples.shape[1] * float(_some(samples).var()) or 1)


def _require_positive(name: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise UsageError(f"{name} must be a positive number, not {value!r}")
