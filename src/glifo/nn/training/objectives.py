"""A network's loss joined to its last activation, so that the gradient comes at the last layer's sums."""

from collections.abc import Callable
from functools import partial

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn import checks, losses
from glifo.nn.activations import SIGMOID, SOFTMAX, Activation
from glifo.nn.losses import Loss, weighted

Objective = Callable[[Floats, Floats, Activation, Floats | None], tuple[float, Floats]]
"""Takes rows of outputs and of targets, the last activation, and perhaps a column of weights."""

# A sigmoid rounds to exactly 1 this close to it, where the logarithm of the rest would be infinite.
SIGMOID_RESOLUTION = 1e-8


def squared_error(
    outputs: Floats, targets: Floats, activation: Activation, weights: Floats | None
) -> tuple[float, Floats]:
    total, gradient = losses.squared_error(outputs, targets, weights)
    return total, activation.backward(outputs, gradient)


def cross_entropy(
    outputs: Floats, targets: Floats, activation: Activation, weights: Floats | None
) -> tuple[float, Floats]:
    """One choice a row after softmax; a yes or no for each output after a sigmoid."""
    total = np.vdot(weighted(targets, weights), np.log(outputs))
    if activation.name == SIGMOID.name:
        total += np.vdot(weighted(1 - targets, weights), np.log(np.maximum(1 - outputs, SIGMOID_RESOLUTION)))
    return -float(total), weighted(outputs - targets, weights)


def _own(
    loss: Loss, outputs: Floats, targets: Floats, activation: Activation, weights: Floats | None
) -> tuple[float, Floats]:
    keywords = {} if weights is None else {"weights": weights}
    total, gradient = checks.loss_result(loss(checks.read_only(outputs), checks.read_only(targets), **keywords))
    return total, activation.backward(outputs, checks.gradient(gradient, outputs, "the outputs"))


OBJECTIVES: dict[str, Objective] = {"cross_entropy": cross_entropy, "squared_error": squared_error}


def find_objective(loss: str | Loss | None, activation: Activation) -> Objective:
    """That of a function or a name, or the one that suits the output layer's activation."""
    gives_probabilities = activation in (SOFTMAX, SIGMOID)
    if loss is None:
        return cross_entropy if gives_probabilities else squared_error
    if callable(loss):
        return partial(_own, loss)
    if loss not in OBJECTIVES:
        raise UsageError(f"unknown loss {loss!r}; pass a function or choose from {', '.join(OBJECTIVES)}")
    if OBJECTIVES[loss] is cross_entropy and not gives_probabilities:
        raise UsageError(f"cross_entropy needs a softmax or sigmoid output, not {activation.name}")
    return OBJECTIVES[loss]
