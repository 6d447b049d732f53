"""The backward pass of a chain of layers, behind both the textbook step and tuned training."""

from collections.abc import Sequence

import numpy as np

from glifo.arrays import Floats
from glifo.nn.layers import Layer
from glifo.nn.memory import reuse_freed_blocks
from glifo.nn.training.objectives import Objective


def stretches(buffer: Floats, layers: Sequence[Layer]) -> list[Floats]:
    """Each layer's view of a flat buffer that is laid out like the network's parameters."""
    return np.split(buffer, np.cumsum([layer.parameter_count for layer in layers[:-1]], dtype=int))


class Backpropagation:
    """Owns a flat `gradient`, laid out like the parameters, which each run overwrites."""

    def __init__(self, layers: Sequence[Layer], parameters: Floats) -> None:
        reuse_freed_blocks()
        self.gradient = np.zeros_like(parameters)
        self._layers = layers
        self._slots = [layer.unpack(part) for layer, part in zip(layers, stretches(self.gradient, layers), strict=True)]

    def run(
        self, inputs: Floats, targets: Floats, objective: Objective, weights: Floats | None = None, factor: float = 1
    ) -> tuple[float, Floats, Floats]:
        """The loss summed over the rows, the outputs, and the gradient at the first layer's sums.

        Gradients come multiplied by `factor`.
        """
        layers, patches, outputs = self._layers, [], [inputs]
        for layer in layers:
            patches.append(layer.gather(outputs[-1]))
            # A user's activation may answer in another precision.
            outputs.append(np.asarray(layer.activation.function(layer.sums(patches[-1])), inputs.dtype))
        total, gradient = objective(outputs[-1], targets, layers[-1].activation, weights)
        gradient *= factor
        for index in reversed(range(len(layers))):
            layers[index].parameter_gradient(patches[index], gradient, *self._slots[index])
            if index:
                gradient = layers[index - 1].activation.backward(outputs[index], layers[index].input_gradient(gradient))
        return total, outputs[-1], gradient
