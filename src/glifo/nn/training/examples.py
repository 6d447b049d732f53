"""The inputs, targets and weights that a network learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from glifo.arrays import Array, Floats, Ints
from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.activations import SOFTMAX
from glifo.nn.layers import Layer
from glifo.nn.training.objectives import Objective, cross_entropy

Examples = tuple[ArrayLike, ArrayLike] | tuple[ArrayLike, ArrayLike, ArrayLike | None]
"""Inputs, either a class number or a row of targets for each, and optionally a weight for each."""

# How far a row of probabilities may sum from 1: enough for float16.
SUM_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Dataset:
    """Checked examples. Inputs and targets stay in the types that they came in, which may be far smaller."""

    inputs: Array
    targets: Array
    weights: Floats | None
    """A column."""
    last: Layer

    @classmethod
    def checked(cls, examples: Examples, layers: Sequence[Layer], objective: Objective) -> "Dataset":
        inputs = checks.rows(checks.numbers(examples[0], "inputs"), layers[0].input_shape, "inputs")
        if not len(inputs):
            raise UsageError("there are no examples to learn from")
        targets = _targets(examples[1], len(inputs), layers[-1], objective)
        weights = None if len(examples) == 2 or examples[2] is None else _weights(examples[2], len(inputs))
        return cls(inputs, targets, weights, layers[-1])

    @property
    def counted(self) -> Ints:
        """The indices of the rows whose weight is not zero."""
        return np.arange(len(self.inputs)) if self.weights is None else np.flatnonzero(self.weights)

    def weights_of(self, chosen: Ints | slice) -> Floats | None:
        return None if self.weights is None else self.weights[chosen]

    def target_rows(self, chosen: Ints | slice, smoothing: float = 0) -> Floats:
        targets, width, dtype = self.targets[chosen], self.last.output_size, self.last.parameters.dtype
        if targets.ndim == 1:
            rows = np.zeros((len(targets), width), dtype)
            rows[np.arange(len(targets)), targets] = 1
        else:
            rows = targets.astype(dtype)
        if smoothing:
            rows *= 1 - smoothing
            rows += smoothing / max(width, 2)
        return rows


def _targets(targets: ArrayLike, count: int, last: Layer, objective: Objective) -> Array:
    """Class numbers or rows."""
    wanted, width, chooses_one = checks.numbers(targets, "targets"), last.output_size, last.activation == SOFTMAX
    if wanted.shape[:1] != (count,):
        raise UsageError(f"there are {count} rows of inputs, but the targets have shape {wanted.shape}")
    if wanted.ndim == 1 and (width > 1 or chooses_one):
        if wanted.min() < 0 or wanted.max() >= width or (wanted.dtype.kind == "f" and (wanted % 1).any()):
            raise UsageError(f"class numbers must be whole numbers from 0 to {width - 1}")
        return wanted.astype(np.intp)
    wanted = checks.rows(wanted[:, np.newaxis] if wanted.ndim == 1 else wanted, last.output_shape, "targets")
    if objective is cross_entropy:
        if wanted.min() < 0 or wanted.max() > 1:
            raise UsageError('cross_entropy needs targets from 0 to 1; scale them, or pass loss="squared_error"')
        if chooses_one and np.abs(wanted.sum(axis=1) - 1.0).max() > SUM_TOLERANCE:
            raise UsageError("each row of targets for softmax must sum to 1")
    return wanted


def _weights(sample_weight: ArrayLike, count: int) -> Floats:
    weights = checks.numbers(sample_weight, "sample weights")
    if weights.shape != (count,):
        raise UsageError(f"there are {count} rows of inputs, but sample_weight has shape {weights.shape}")
    if weights.min() < 0 or not weights.any():
        raise UsageError("sample_weight must not be negative, nor all zero")
    return weights.astype(np.float64)[:, np.newaxis]
