"""Activation functions, each beside its derivative."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError

# Probabilities stop at e^-40 of the strongest: smaller ones breed denormal numbers, which are many times slower.
LOWEST_LOGIT = -40.0
# From this many values on, `clip` beats `maximum`, which starts sooner but is not vectorised against a constant.
CLIP_FROM = 4096
# On a single row, converting a Python number costs NumPy as much as the operation.
_ZERO, _ONE, _FLOOR = (np.array(value, np.float32) for value in (0, 1, LOWEST_LOGIT))


@dataclass(frozen=True)
class Activation:
    """A function of a layer's sums, which it may overwrite, and its slope as a function of its *output*."""

    name: str
    function: Callable[[Floats], Floats]
    derivative: Callable[[Floats], Floats]

    def backward(self, outputs: Floats, gradient: Floats) -> Floats:
        """Turn a gradient at the outputs, which is overwritten, into the gradient at the sums."""
        gradient *= self.derivative(outputs)
        return gradient

    def log_shares(self, sums: Floats) -> Floats:
        """The logarithm of each output's share of its row. Outputs at or below zero get next to none."""
        outputs = np.maximum(self.function(sums), math.exp(LOWEST_LOGIT))
        outputs /= outputs.sum(axis=1, keepdims=True)
        return np.log(outputs, out=outputs)


class _Softmax(Activation):
    def log_shares(self, sums: Floats) -> Floats:
        sums -= sums.max(axis=1, keepdims=True)
        sums -= np.log(np.exp(sums.clip(_FLOOR, _ZERO)).sum(axis=1, keepdims=True))
        return sums

    def backward(self, outputs: Floats, gradient: Floats) -> Floats:
        # Each output depends on every sum of its row.
        gradient -= (gradient * outputs).sum(axis=1, keepdims=True)
        return super().backward(outputs, gradient)


def _at_least(sums: Floats, floor: Floats) -> Floats:
    return np.maximum(sums, floor, out=sums) if sums.size < CLIP_FROM else sums.clip(floor, math.inf, out=sums)


def _identity(sums: Floats) -> Floats:
    return sums


def _identity_slope(outputs: Floats) -> Floats:
    return np.ones_like(outputs)


def _sigmoid(sums: Floats) -> Floats:
    np.exp(np.negative(_at_least(sums, _FLOOR), out=sums), out=sums)
    sums += _ONE
    return np.reciprocal(sums, out=sums)


def _sigmoid_slope(outputs: Floats) -> Floats:
    return outputs * (_ONE - outputs)


def _relu(sums: Floats) -> Floats:
    return _at_least(sums, _ZERO)


def _relu_slope(outputs: Floats) -> Floats:
    return outputs > _ZERO


def _tanh(sums: Floats) -> Floats:
    return np.tanh(sums, out=sums)


def _tanh_slope(outputs: Floats) -> Floats:
    slopes: Floats = _ONE - outputs * outputs
    return slopes


def _softmax(sums: Floats) -> Floats:
    sums -= sums.max(axis=1, keepdims=True)
    np.exp(_at_least(sums, _FLOOR), out=sums)
    sums /= sums.sum(axis=1, keepdims=True)
    return sums


SIGMOID = Activation("sigmoid", _sigmoid, _sigmoid_slope)
SOFTMAX = _Softmax("softmax", _softmax, _identity)

ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation("identity", _identity, _identity_slope),
        Activation("relu", _relu, _relu_slope),
        Activation("tanh", _tanh, _tanh_slope),
        SIGMOID,
        SOFTMAX,
    )
}


def find_activation(activation: str | Activation) -> Activation:
    if isinstance(activation, Activation):
        return activation
    if not isinstance(activation, str) or activation not in ACTIVATIONS:
        raise UsageError(f"unknown activation {activation!r}; choose from {', '.join(ACTIVATIONS)}")
    return ACTIVATIONS[activation]
