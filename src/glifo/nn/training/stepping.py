"""An optimizer tuned by the settings."""

import math

import numpy as np

from glifo.arrays import Floats
from glifo.nn.training.optimizers import OPTIMIZERS
from glifo.nn.training.settings import Settings


class Stepper:
    """Updates one buffer of parameters in place, with clipping and weight decay."""

    def __init__(self, parameters: Floats, settings: Settings) -> None:
        self._optimizer = optimizer = OPTIMIZERS[settings.optimizer](parameters)
        self.parameters, self.rate = parameters, settings.learning_rate or optimizer.learning_rate
        self._momentum = optimizer.momentum if settings.momentum is None else settings.momentum
        self._max_norm = settings.max_gradient_norm or optimizer.max_gradient_norm
        self._decay = settings.weight_decay

    def step(self, gradient: Floats, count: int, rate_factor: float) -> None:
        """Step against a gradient that is summed over `count` examples."""
        scale, rate = 1 / count, self.rate * rate_factor
        if self._max_norm < math.inf:
            scale = self._max_norm / max(math.sqrt(np.dot(gradient, gradient)), self._max_norm * count)
        self._optimizer.step(self.parameters, gradient, scale, rate, 1 - rate * self._decay, self._momentum)
