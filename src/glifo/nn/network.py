"""A chain of layers whose parameters lie in one flat buffer."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from glifo import storage
from glifo.arrays import Array, Floats
from glifo.errors import UsageError
from glifo.files import StrPath
from glifo.nn import checks, states
from glifo.nn.activations import SOFTMAX, Activation
from glifo.nn.layers import Convolution, Dense, Layer, Plan, Shape
from glifo.nn.losses import Loss
from glifo.nn.memory import reuse_freed_blocks
from glifo.nn.parameters import MAX_PARAMETERS, randomize
from glifo.nn.training.backpropagation import Backpropagation, stretches
from glifo.nn.training.epochs import Epoch, diverged
from glifo.nn.training.examples import Dataset, Examples
from glifo.nn.training.objectives import find_objective, squared_error
from glifo.nn.training.settings import Settings
from glifo.nn.training.trainer import Trainer
from glifo.storage import State

FILE_KIND = "network"
MAX_VALUES_A_ROW = 50_000_000  # in any one layer's patches or outputs
# Prediction takes as many rows at once as keep the widest layer's values near the processor's cache.
CHUNK_VALUES = 1 << 20


class Gradients(NamedTuple):
    """A loss summed over the rows, with its gradients."""

    loss: float
    parameters: Floats
    inputs: Floats
    """A flat row for each row of inputs."""


class Network:
    """A multilayer network. Any number of threads may predict with it, while none trains it.

    `Network([3, 10, 5], ["relu", "sigmoid"])` has 3 inputs, 10 hidden units and 5 outputs.
    Inputs are multiplied by `input_scale` as they are used, so that pictures can stay in bytes.
    """

    layers: tuple[Layer, ...]
    parameters: Floats
    input_scale: float

    def __init__(
        self,
        sizes: Sequence[int],
        activations: Sequence[str | Activation],
        *,
        seed: int | None = None,
        input_scale: float = 1.0,
    ) -> None:
        if len(sizes) < 2:
            raise UsageError("a network needs at least two sizes: that of its input and that of its output")
        if isinstance(activations, str) or len(activations) != len(sizes) - 1:
            raise UsageError(f"{len(sizes)} sizes need a list of {len(sizes) - 1} activations, not {activations!r}")
        self._build((sizes[0],), map(Dense, sizes[1:], activations), input_scale)
        self._randomize(seed)

    @classmethod
    def from_layers(
        cls, input_shape: int | Shape, layers: Iterable[Plan], *, seed: int | None = None, input_scale: float = 1.0
    ) -> Self:
        """A network of `Convolution` and `Dense` layers. The shape of a picture is (rows, columns, channels)."""
        network = cls._assemble(tuple(np.atleast_1d(input_shape).tolist()), layers, input_scale)
        network._randomize(seed)
        return network

    @classmethod
    def _assemble(cls, shape: Shape, plans: Iterable[Plan], scale: float, parameters: Floats | None = None) -> Self:
        network = cls.__new__(cls)
        network._build(shape, plans, scale, parameters)
        return network

    def _build(self, shape: Shape, plans: Iterable[Plan], scale: float, parameters: Floats | None = None) -> None:
        self.input_scale = checks.positive(scale, "input_scale")
        self.input_shape = shape = tuple(checks.whole(size, "the input's size") for size in shape)
        layers = []
        for plan in plans:
            layers.append(plan.place(shape))
            shape = layers[-1].output_shape
            if isinstance(plan, Convolution) and layers[-1].activation == SOFTMAX:
                raise UsageError("softmax needs a dense layer; for one at each position, use a Graph")
        if not layers:
            raise UsageError("a network needs at least one layer")
        self.layers = tuple(layers)
        self.input_size, self.output_size = math.prod(self.input_shape), math.prod(shape)
        count, widest = sum(layer.parameter_count for layer in layers), max(map(_values_a_row, layers))
        if count > MAX_PARAMETERS or widest > MAX_VALUES_A_ROW:
            raise UsageError(f"the limits are {MAX_PARAMETERS:,} parameters and {MAX_VALUES_A_ROW:,} values a layer")
        if parameters is not None and parameters.shape != (count,):
            raise UsageError(f"these layers have {count} parameters, not {parameters.size}")
        self._chunk_rows = max(1, CHUNK_VALUES // widest)
        self.parameters = np.zeros(count, np.float32) if parameters is None else parameters
        for layer, stretch in zip(layers, stretches(self.parameters, layers), strict=True):
            layer.attach(stretch)

    def _randomize(self, seed: int | None) -> None:
        randomize((layer.weights for layer in self.layers), seed)

    @property
    def sizes(self) -> list[int]:
        """The number of inputs, then each layer's number of outputs."""
        return [self.input_size, *(layer.output_size for layer in self.layers)]

    @property
    def activations(self) -> list[str]:
        return [layer.activation.name for layer in self.layers]

    def __repr__(self) -> str:
        shapes = [self.input_shape, *(layer.output_shape for layer in self.layers)]
        return f"<Network {'-'.join('x'.join(map(str, shape)) for shape in shapes)} {','.join(self.activations)}>"

    # Predicting

    def predict(self, inputs: ArrayLike) -> Floats:
        """A row of outputs for each row of inputs; a vector for a vector."""
        return self._forward(inputs, self.layers[-1].activation.function)

    def logits(self, inputs: ArrayLike) -> Floats:
        """The last layer's sums, before its activation."""
        return self._forward(inputs, lambda sums: sums)

    def log_probabilities(self, inputs: ArrayLike) -> Floats:
        """Each output's share of its row, as a logarithm, for reading the outputs as classes."""
        return self._forward(inputs, self.layers[-1].activation.log_shares)

    def scaled(self, rows: Array) -> Floats:
        """Inputs as the first layer sees them."""
        if self.input_scale == 1:
            return rows.astype(self.parameters.dtype, copy=False)
        return np.multiply(rows, self.input_scale, dtype=self.parameters.dtype)

    def _forward(self, inputs: ArrayLike, finish: Callable[[Floats], Floats]) -> Floats:
        given = checks.numbers(inputs, "inputs")
        rows = checks.rows(given, self.input_shape, "inputs")
        if len(rows) == 1:
            outputs = finish(self._last_sums(rows))
            return outputs if given.ndim > 1 else outputs[0]
        reuse_freed_blocks()
        outputs = np.empty((len(rows), self.output_size), self.parameters.dtype)
        for start in range(0, len(rows), self._chunk_rows):
            chunk = slice(start, start + self._chunk_rows)
            outputs[chunk] = finish(self._last_sums(rows[chunk]))
        return outputs

    def _last_sums(self, rows: Array) -> Floats:
        values, last = self.scaled(rows), self.layers[-1]
        for layer in self.layers[:-1]:
            values = layer.activation.function(layer.sums(layer.gather(values)))
        return last.sums(last.gather(values))

    # Learning

    def train_step(self, inputs: ArrayLike, target: ArrayLike, learning_rate: float = 0.1) -> float:
        """One step of plain backpropagation on ½·Σ(target − output)². Returns that loss as it was before the step."""
        rate = checks.positive(learning_rate, "learning_rate")
        with np.errstate(all="ignore"):  # overflow is divergence, which is raised below
            loss, _, _ = self._backpropagation.run(*self._pair(inputs, target), squared_error, factor=rate)
            step = self._backpropagation.gradient
            if not math.isfinite(loss + step.dot(step)):
                raise diverged(rate)
        self.parameters -= step
        return loss

    def fit(
        self,
        inputs: ArrayLike | Callable[[int], Examples],
        targets: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        validation: Examples | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
        **settings: Any,
    ) -> list[Epoch]:
        """Train in minibatches, from the present weights. `settings` are the fields of `Settings`.

        `targets` holds a class number or a row of targets for each input, and `sample_weight` how much each counts.
        In place of the arrays, pass a function from the epoch's index to fresh (inputs, targets) or
        (inputs, targets, weights). Training stops when `on_epoch` returns true.
        After an interrupt the weights are those of the last step; after divergence, those of the last good epoch.
        """
        trainer = Trainer(self, Settings(**settings))
        if callable(inputs) and targets is None and sample_weight is None:
            return trainer.fit(inputs, validation, on_epoch)
        if callable(inputs) or targets is None:
            raise UsageError("fit needs inputs and targets, or one function that gives both and any weights")
        return trainer.fit((inputs, targets, sample_weight), validation, on_epoch)

    def gradient(self, inputs: ArrayLike, targets: ArrayLike, loss: str | Loss | None = None) -> tuple[float, Floats]:
        """The loss summed over the rows, and its gradient, laid out like `parameters`."""
        backpropagation = Backpropagation(self.layers, self.parameters)
        objective = find_objective(loss, self.layers[-1].activation)
        return backpropagation.run(*self._pair(inputs, targets), objective)[0], backpropagation.gradient

    def backpropagate(
        self,
        inputs: ArrayLike,
        targets: ArrayLike,
        loss: str | Loss | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Gradients:
        """`gradient`, carried on to the inputs, for a network inside a larger loss. Targets are as in `fit`."""
        objective = find_objective(loss, self.layers[-1].activation)
        rows = Dataset.checked((inputs, targets, sample_weight), self.layers, objective)
        backpropagation, wanted = Backpropagation(self.layers, self.parameters), rows.target_rows(slice(None))
        total, _, at_sums = backpropagation.run(self.scaled(rows.inputs), wanted, objective, rows.weights)
        return Gradients(total, backpropagation.gradient, self.layers[0].input_gradient(at_sums) * self.input_scale)

    @cached_property
    def _backpropagation(self) -> Backpropagation:
        return Backpropagation(self.layers, self.parameters)

    def _pair(self, inputs: ArrayLike, targets: ArrayLike) -> tuple[Floats, Floats]:
        rows = checks.rows(checks.numbers(inputs, "inputs"), self.input_shape, "inputs")
        wanted = checks.rows(checks.numbers(targets, "targets"), self.layers[-1].output_shape, "targets")
        if not len(rows) == len(wanted) > 0:
            raise UsageError(f"each row of inputs needs one of targets, but there are {len(rows)} and {len(wanted)}")
        return self.scaled(rows), wanted.astype(self.parameters.dtype, copy=False)

    # Taking apart and putting together. Every result has its own copy of the weights.

    def __getitem__(self, part: slice) -> Self:
        """Some consecutive layers as a network: `net[:-1]` is all but the output layer."""
        if not isinstance(part, slice) or part.step not in (None, 1) or not self.layers[part]:
            raise UsageError(f"take a run of the {len(self.layers)} layers, such as net[:-1] or net[-1:]")
        layers = self.layers[part]
        return self._chain(layers, self.input_scale if layers[0] is self.layers[0] else 1.0)

    def then(self, following: "Network") -> Self:
        """The network that feeds this one's outputs to `following`."""
        if following.input_size != self.output_size or following.input_scale != 1:
            raise UsageError(f"{following!r} must take the {self.output_size} outputs of {self!r}, with no input_scale")
        return self._chain(self.layers + following.layers, self.input_scale)

    def with_outputs(self, sources: Sequence[int | None], *, seed: int | None = None) -> Self:
        """A network whose output i is this one's output `sources[i]`, or a new, untrained one for None."""
        last = self.layers[-1]
        kept = {new: old for new, old in enumerate(sources) if old is not None}
        if not isinstance(last.plan, Dense) or not all(0 <= old < self.output_size for old in kept.values()):
            raise UsageError(f"outputs are chosen from a dense last layer, by numbers from 0 to {self.output_size - 1}")
        head = Network.from_layers(last.input_shape, [replace(last.plan, units=len(sources))], seed=seed).layers[0]
        head.weights[:, list(kept)] = last.weights[:, list(kept.values())]
        head.bias[list(kept)] = last.bias[list(kept.values())]
        return self._chain((*self.layers[:-1], head), self.input_scale)

    def copy(self, dtype: DTypeLike | None = None) -> Self:
        """An independent copy, optionally computing in float64."""
        parameters = self.parameters.astype(np.promote_types(dtype or self.parameters.dtype, np.float32))
        return self._assemble(self.input_shape, self._plans, self.input_scale, parameters)

    @property
    def _plans(self) -> list[Plan]:
        return [layer.plan for layer in self.layers]

    def _chain(self, layers: Sequence[Layer], scale: float) -> Self:
        parameters = np.concatenate([layer.parameters for layer in layers])
        return self._assemble(layers[0].input_shape, [layer.plan for layer in layers], scale, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        # Copied one by one, the layers' weights would cease to be views of the buffer.
        return self._assemble, (self.input_shape, self._plans, self.input_scale, self.parameters)

    # Keeping

    def state(self, *, half: bool = False) -> State:
        """Everything that defines the network. `half` rounds the weights to float16, for half the size."""
        return {
            "input_shape": list(self.input_shape),
            "input_scale": self.input_scale,
            "layers": [states.describe(plan) for plan in self._plans],
            "parameters": states.stored(self.parameters, half),
        }

    @classmethod
    def from_state(cls, state: State, activations: Iterable[Activation] = ()) -> Self:
        """The inverse of `state`. Activations of your own are stored by name only, so pass them again."""
        plans: list[Plan] = states.plans(state["layers"], (Dense, Convolution), activations)
        parameters = states.restored(state["parameters"])
        return cls._assemble(tuple(state["input_shape"]), plans, state["input_scale"], parameters)

    def save(self, target: StrPath | BinaryIO, *, half: bool = False) -> None:
        storage.save(target, FILE_KIND, self.state(half=half))

    @classmethod
    def load(cls, source: StrPath | BinaryIO, activations: Iterable[Activation] = ()) -> Self:
        return storage.load(source, FILE_KIND, lambda state: cls.from_state(state, activations))


def _values_a_row(layer: Layer) -> int:
    *places, outputs = layer.output_shape
    return max(math.prod(layer.input_shape), math.prod(places) * max(layer.patch_size, outputs))
