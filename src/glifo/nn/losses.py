"""Losses. Each gives its total over the rows, and its gradient at the last layer's sums."""

from collections.abc import Callable

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn.activations import SIGMOID, SOFTMAX, Activation

Loss = Callable[[Floats, Floats, Activation], tuple[float, Floats]]

# A sigmoid rounds to exactly 1 this close to it, where the logarithm of the rest would be infinite.
SIGMOID_RESOLUTION = 1e-8


def squared_error(outputs: Floats, targets: Floats, activation: Activation) -> tuple[float, Floats]:
    """½·Σ(target − output)²."""
    difference = outputs - targets
    return 0.5 * float(np.vdot(difference, difference)), activation.backward(outputs, difference)


def cross_entropy(outputs: Floats, targets: Floats, activation: Activation) -> tuple[float, Floats]:
    """One choice a row after softmax; a yes or no for each output after a sigmoid."""
    total = np.vdot(targets, np.log(outputs))
    if activation.name == SIGMOID.name:
        total += np.vdot(1 - targets, np.log(np.maximum(1 - outputs, SIGMOID_RESOLUTION)))
    return -float(total), outputs - targets


LOSSES: dict[str, Loss] = {"cross_entropy": cross_entropy, "squared_error": squared_error}


def find_loss(name: str | None, activation: Activation) -> Loss:
    """The loss of this name, or the one that suits the output layer's activation."""
    gives_probabilities = activation in (SOFTMAX, SIGMOID)
    if name is None:
        return cross_entropy if gives_probabilities else squared_error
    if name not in LOSSES:
        raise UsageError(f"unknown loss {name!r}; choose from {', '.join(LOSSES)}")
    if LOSSES[name] is cross_entropy and not gives_probabilities:
        raise UsageError(f"cross_entropy needs a softmax or sigmoid output, not {activation.name}")
    return LOSSES[name]
