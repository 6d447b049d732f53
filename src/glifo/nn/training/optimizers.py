"""Rules that turn a gradient into a step. Each updates all parameters in one compiled pass."""

import math

import numpy as np

from glifo.arrays import Floats

ADAM_SQUARE_DECAY = 0.999
ADAM_EPSILON = 1e-8


class Descent:
    """Stochastic gradient descent."""

    learning_rate = 0.1
    momentum = 0.0
    max_gradient_norm = 1.0  # keeps every textbook rate, up to 0.5, stable

    def __init__(self, parameters: Floats) -> None:
        self._velocity = np.zeros_like(parameters)

    def step(self, parameters: Floats, gradient: Floats, scale: float, rate: float, kept: float, beta: float) -> None:
        """Step by `rate` against `scale * gradient` with momentum `beta`, from `kept * parameters`."""
        from glifo.nn.loops import descend  # only training pays for importing Numba

        descend(parameters, gradient, self._velocity, np.array([scale, rate, kept, beta], parameters.dtype))


class Adam:
    """Kingma and Ba's Adam, with both bias corrections folded into the rate."""

    learning_rate = 0.001
    momentum = 0.9
    max_gradient_norm = math.inf

    def __init__(self, parameters: Floats) -> None:
        self._means, self._squares = np.zeros_like(parameters), np.zeros_like(parameters)
        self._steps = 0

    def step(self, parameters: Floats, gradient: Floats, scale: float, rate: float, kept: float, beta: float) -> None:
        from glifo.nn.loops import adam

        self._steps += 1
        rate *= math.sqrt(1 - ADAM_SQUARE_DECAY**self._steps) / (1 - beta**self._steps)
        factors = np.array([scale, rate, kept, beta, ADAM_SQUARE_DECAY, ADAM_EPSILON], parameters.dtype)
        adam(parameters, gradient, self._means, self._squares, factors)


OPTIMIZERS: dict[str, type[Adam] | type[Descent]] = {"adam": Adam, "sgd": Descent}
