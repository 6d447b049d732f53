"""What the nodes of a graph compute. Arrays are picture x row x column x channel.

Each `backward` takes the gradient at the node's outputs, which it may overwrite, and gives one for each source.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.layers import Convolution, Pair, Shape


@dataclass(frozen=True)
class Add:
    """The sum of two nodes of one shape: a skip connection."""

    kind: ClassVar[str] = "add"

    def resolved(self) -> "Add":
        return self

    def output_shape(self, first: Shape, second: Shape) -> Shape:
        if first != second:
            raise UsageError(f"cannot add {first[:2]} to {second[:2]}; pad the sides to a multiple of the strides")
        return first

    def forward(self, first: Floats, second: Floats) -> Floats:
        return first + second

    def backward(self, gradient: Floats) -> tuple[Floats, ...]:
        return gradient, gradient.copy()


@dataclass(frozen=True)
class Upsample:
    """Repeats each pixel `factor` times down and across."""

    kind: ClassVar[str] = "upsample"
    factor: Pair = 2

    def resolved(self) -> "Upsample":
        return Upsample(self._factors)

    @property
    def _factors(self) -> tuple[int, int]:
        return checks.pair(self.factor, "factor")

    def output_shape(self, shape: Shape) -> Shape:
        (rows, columns, channels), (down, across) = shape, self._factors
        return rows * down, columns * across, channels

    def forward(self, pictures: Floats) -> Floats:
        down, across = self._factors
        return pictures.repeat(across, axis=2).repeat(down, axis=1)

    def backward(self, gradient: Floats) -> tuple[Floats, ...]:
        (count, rows, columns, channels), (down, across) = gradient.shape, self._factors
        return (gradient.reshape(count, rows // down, down, columns // across, across, channels).sum(axis=(2, 4)),)


class Convolved:
    """A convolution's outputs for some pictures, with what its backward step needs."""

    def __init__(self, plan: Convolution, parameters: Floats, pictures: Floats) -> None:
        self._layer = layer = plan.place(pictures.shape[1:])
        layer.attach(parameters)
        self._patches = layer.gather(pictures.reshape(len(pictures), -1))
        # With a row for each position, softmax runs over the channels.
        sums = layer.sums(self._patches).reshape(-1, plan.channels)
        self._rows = np.asarray(layer.activation.function(sums), pictures.dtype)
        self.outputs = self._rows.reshape(-1, *layer.output_shape)

    def backward(self, gradient: Floats, parameter_gradient: Floats, to_source: bool) -> tuple[Floats, ...]:
        """Also fills `parameter_gradient`. The source's costs as much again, so it is given only on request."""
        layer = self._layer
        at_sums = layer.activation.backward(self._rows, gradient.reshape(self._rows.shape))
        layer.parameter_gradient(self._patches, at_sums, *layer.unpack(parameter_gradient))
        return (layer.input_gradient(at_sums).reshape(-1, *layer.input_shape),) if to_source else ()
