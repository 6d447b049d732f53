"""Activation functions, each beside its derivative."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError

# Probabilities stop at e^-40 of the strongest: smaller ones breed denormal numbers, which are many times slower.
LOWEST_LOGIT = -40.0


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
        return np.log(outputs / outputs.sum(axis=1, keepdims=True))


class _Softmax(Activation):
    def log_shares(self, sums: Floats) -> Floats:
        sums -= sums.max(axis=1, keepdims=True)
        sums -= np.log(np.exp(np.maximum(sums, LOWEST_LOGIT)).sum(axis=1, keepdims=True))
        return sums

    def backward(self, outputs: Floats, gradient: Floats) -> Floats:
        # Each output depends on every sum of its row.
        gradient -= (gradient * outputs).sum(axis=1, keepdims=True)
        return super().backward(outputs, gradient)


def _identity(sums: Floats) -> Floats:
    return sums


def _identity_slope(outputs: Floats) -> Floats:
    return np.ones_like(outputs)


def _sigmoid(sums: Floats) -> Floats:
    np.maximum(sums, LOWEST_LOGIT, out=sums)
    np.exp(np.negative(sums, out=sums), out=sums)
    sums += 1
    return np.reciprocal(sums, out=sums)


def _sigmoid_slope(outputs: Floats) -> Floats:
    return outputs * (1 - outputs)


def _relu(sums: Floats) -> Floats:
    return sums.clip(0, math.inf, out=sums)  # vectorised, which np.maximum with a scalar is not


def _relu_slope(outputs: Floats) -> Floats:
    return outputs > 0


def _tanh(sums: Floats) -> Floats:
    return np.tanh(sums, out=sums)


def _tanh_slope(outputs: Floats) -> Floats:
    return 1 - outputs * outputs


def _softmax(sums: Floats) -> Floats:
    sums -= sums.max(axis=1, keepdims=True)
    np.exp(np.maximum(sums, LOWEST_LOGIT, out=sums), out=sums)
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
