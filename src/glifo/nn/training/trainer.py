"""The tuned path for a chain of layers: shuffled minibatches of rows."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from glifo.arrays import Array, Floats
from glifo.blas import one_blas_thread
from glifo.nn import checks
from glifo.nn.layers import Layer
from glifo.nn.training.backpropagation import Backpropagation
from glifo.nn.training.epochs import Epoch, diverged, run_epochs, undoing_divergence
from glifo.nn.training.examples import Dataset, Examples
from glifo.nn.training.objectives import find_objective
from glifo.nn.training.settings import Settings
from glifo.nn.training.stepping import Stepper

# Targets are built and errors counted for about this many rows at once, which spares small batches the calls.
BLOCK_ROWS = 1024
# With fewer multiplications in a batch, passing the weights between cores costs more than a second core saves.
WORTH_THREADS = 8_000_000


class Trainable(Protocol):
    """What a trainer needs of a `Network`."""

    layers: tuple[Layer, ...]
    parameters: Floats

    def scaled(self, rows: Array) -> Floats: ...
    def predict(self, inputs: ArrayLike) -> Floats: ...


class Trainer:
    """Trains a network in place. It keeps the optimizer's state, so training can go on as examples arrive."""

    def __init__(self, network: Trainable, settings: Settings) -> None:
        self.network, self.settings = network, settings
        self._objective = find_objective(settings.loss, network.layers[-1].activation)
        self._stepper = Stepper(network.parameters, settings)
        self._random = checks.generator(settings.seed)
        self._epochs_done = 0

    def fit(
        self,
        examples: Examples | Callable[[int], Examples],
        validation: Examples | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> list[Epoch]:
        """Run the whole schedule. See `Network.fit`."""
        given = examples if callable(examples) else self._checked(examples)
        held_out = None if validation is None else self._checked(validation)

        def train(index: int) -> Epoch:
            rows = self._checked(given(index)) if callable(given) else given
            epoch = self._pass(rows, partial(self.settings.rate_factor, index))
            return epoch if held_out is None else self._assessed(epoch, held_out)

        return run_epochs(train, [self.network.parameters], self.settings, on_epoch)

    def run_epoch(self, inputs: ArrayLike, targets: ArrayLike, *, sample_weight: ArrayLike | None = None) -> Epoch:
        """One pass over these examples at the full learning rate, outside any schedule."""
        return self._pass(self._checked((inputs, targets, sample_weight)), lambda done: 1.0)

    def _checked(self, examples: Examples) -> Dataset:
        """The examples, with the weights above zero scaled to a mean of 1, so that they leave the rate alone."""
        rows = Dataset.checked(examples, self.network.layers, self._objective)
        if rows.weights is None:
            return rows
        if (rows.weights == rows.weights[0]).all():
            return replace(rows, weights=None)
        weights = rows.weights / rows.weights[rows.weights > 0].mean()
        return replace(rows, weights=weights.astype(self.network.parameters.dtype))

    def _pass(self, rows: Dataset, rate_factor: Callable[[float], float]) -> Epoch:
        network, size = self.network, self.settings.batch_size
        backpropagation = Backpropagation(network.layers, network.parameters)
        order = self._random.permutation(rows.counted)
        count, block_rows = len(order), size * max(1, BLOCK_ROWS // size)
        loss = errors = 0.0
        is_small = size * sum(layer.patch_size * layer.output_size for layer in network.layers) < WORTH_THREADS
        with (
            undoing_divergence([network.parameters], self._stepper.rate),
            one_blas_thread() if is_small else nullcontext(),
        ):
            for first in range(0, count, block_rows):
                block = order[first : first + block_rows]
                wanted = rows.target_rows(block, self.settings.label_smoothing)
                outputs = np.empty_like(wanted)
                for start in range(0, len(block), size):
                    part = slice(start, start + size)
                    batch, weights = network.scaled(rows.inputs.take(block[part], axis=0)), rows.weights_of(block[part])
                    total, outputs[part], _ = backpropagation.run(batch, wanted[part], self._objective, weights)
                    progress = (first + start + len(batch) / 2) / count
                    self._stepper.step(backpropagation.gradient, len(batch), rate_factor(progress))
                    loss += total
                errors += _count_errors(outputs, wanted, rows.weights_of(block))
                if not math.isfinite(loss):
                    raise diverged(self._stepper.rate)
        self._epochs_done += 1
        return Epoch(self._epochs_done, loss / count, errors / count)

    def _assessed(self, epoch: Epoch, rows: Dataset) -> Epoch:
        loss = errors = 0.0
        for first in range(0, len(rows.inputs), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            outputs, weights = self.network.predict(rows.inputs[block]), rows.weights_of(block)
            wanted = rows.target_rows(block, self.settings.label_smoothing)
            errors += _count_errors(outputs, wanted, weights)
            loss += self._objective(outputs, wanted, self.network.layers[-1].activation, weights)[0]
        count = len(rows.counted)
        return replace(epoch, validation_loss=loss / count, validation_error=errors / count)


def _count_errors(outputs: Floats, targets: Floats, weights: Floats | None) -> float:
    if outputs.shape[1] == 1:  # a single output answers yes or no
        wrong = (outputs[:, 0] > 0.5) != (targets[:, 0] > 0.5)
    else:
        wrong = outputs.argmax(axis=1) != targets.argmax(axis=1)
    return float(np.count_nonzero(wrong) if weights is None else weights[wrong].sum())
