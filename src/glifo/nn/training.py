"""The tuned path: minibatches, an optimizer, a schedule and early stopping."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glifo.arrays import Array, Floats
from glifo.errors import TrainingError, UsageError
from glifo.nn import checks
from glifo.nn.activations import SOFTMAX
from glifo.nn.backpropagation import Backpropagation
from glifo.nn.losses import cross_entropy, find_loss
from glifo.nn.optimizers import OPTIMIZERS
from glifo.nn.settings import Settings

if TYPE_CHECKING:
    from glifo.nn.network import Network

Examples = tuple[ArrayLike, ArrayLike]
"""Inputs, and either a class number or a row of targets for each."""

# Clipped steps and saturated outputs keep a runaway finite; no network that is learning has weights this large.
RUNAWAY_WEIGHT = 1e6
# How far a row of probabilities may sum from 1: enough for float16.
SUM_TOLERANCE = 1e-2
# Targets are built and errors counted for about this many rows at once, which spares small batches the calls.
BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Epoch:
    """Losses are means over the examples; errors are the shares whose strongest output was wrong."""

    number: int
    """From 1."""
    loss: float
    error: float
    validation_loss: float | None = None
    validation_error: float | None = None


def diverged(learning_rate: float) -> TrainingError:
    return TrainingError(f"training diverged at a learning rate of {learning_rate:g}; try a lower one")


class Trainer:
    """Trains a network in place. It keeps the optimizer's state, so training can go on as examples arrive."""

    def __init__(self, network: "Network", settings: Settings) -> None:
        self.network, self.settings = network, settings
        self._loss = find_loss(settings.loss, network.layers[-1].activation)
        self._optimizer = optimizer = OPTIMIZERS[settings.optimizer](network.parameters)
        self._rate = settings.learning_rate or optimizer.learning_rate
        self._momentum = optimizer.momentum if settings.momentum is None else settings.momentum
        self._max_norm = settings.max_gradient_norm or optimizer.max_gradient_norm
        self._random = checks.generator(settings.seed)
        self._epochs_done = 0

    def fit(
        self,
        examples: Examples | Callable[[int], Examples],
        validation: Examples | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> list[Epoch]:
        """Run the whole schedule. See `Network.fit`."""
        epochs, patience, parameters = self.settings.epochs, self.settings.patience, self.network.parameters
        given = examples if callable(examples) else self._checked(*examples)
        held_out = None if validation is None else self._checked(*validation)
        history: list[Epoch] = []
        lowest, best_index, best = math.inf, 0, parameters
        for index in range(epochs):
            inputs, targets = self._checked(*given(index)) if callable(given) else given
            epoch = self._pass(inputs, targets, partial(self.settings.rate_factor, index))
            del inputs, targets  # or two epochs' examples would be in memory at once
            watched = epoch.loss
            if held_out is not None:
                watched, error = self._assess(*held_out)
                epoch = replace(epoch, validation_loss=watched, validation_error=error)
            if patience and watched < lowest:
                lowest, best_index, best = watched, index, parameters.copy()
            history.append(epoch)
            if (on_epoch and on_epoch(epoch)) or (patience and index - best_index >= patience):
                break
        parameters[:] = best
        return history

    def run_epoch(self, inputs: ArrayLike, targets: ArrayLike) -> Epoch:
        """One pass over these examples at the full learning rate, outside any schedule."""
        return self._pass(*self._checked(inputs, targets), lambda done: 1.0)

    def _pass(self, inputs: Array, targets: Array, rate_factor: Callable[[float], float]) -> Epoch:
        network, size, count = self.network, self.settings.batch_size, len(inputs)
        backpropagation = Backpropagation(network.layers, network.parameters)
        before, order = network.parameters.copy(), self._random.permutation(count)
        block_rows = size * max(1, BLOCK_ROWS // size)
        loss, errors = 0.0, 0
        with np.errstate(all="ignore"):  # overflow is divergence, which is raised below
            for first in range(0, count, block_rows):
                block = order[first : first + block_rows]
                wanted = self._target_rows(targets[block])
                outputs = np.empty_like(wanted)
                for start in range(0, len(block), size):
                    part = slice(start, start + size)
                    batch = network.scaled(inputs.take(block[part], axis=0))
                    total, outputs[part] = backpropagation.run(batch, wanted[part], self._loss)
                    progress = (first + start + len(batch) / 2) / count
                    self._step(backpropagation.gradient, len(batch), self._rate * rate_factor(progress))
                    loss += total
                errors += _count_errors(outputs, wanted)
                if not math.isfinite(loss):
                    break
        if not (math.isfinite(loss) and np.abs(network.parameters).max() < RUNAWAY_WEIGHT):
            network.parameters[:] = before
            raise diverged(self._rate)
        self._epochs_done += 1
        return Epoch(self._epochs_done, loss / count, errors / count)

    def _step(self, gradient: Floats, rows: int, rate: float) -> None:
        scale = 1 / rows
        if self._max_norm < math.inf:
            scale = self._max_norm / max(math.sqrt(np.dot(gradient, gradient)), self._max_norm * rows)
        kept = 1 - rate * self.settings.weight_decay
        self._optimizer.step(self.network.parameters, gradient, scale, rate, kept, self._momentum)

    def _assess(self, inputs: Array, targets: Array) -> tuple[float, float]:
        loss, errors = 0.0, 0
        for first in range(0, len(inputs), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            outputs, wanted = self.network.predict(inputs[block]), self._target_rows(targets[block])
            errors += _count_errors(outputs, wanted)
            loss += self._loss(outputs, wanted, self.network.layers[-1].activation)[0]
        return loss / len(inputs), errors / len(inputs)

    def _target_rows(self, targets: Array) -> Floats:
        width, smoothing = self.network.output_size, self.settings.label_smoothing
        if targets.ndim == 1:
            rows = np.zeros((len(targets), width), self.network.parameters.dtype)
            rows[np.arange(len(targets)), targets] = 1
        else:
            rows = targets.astype(self.network.parameters.dtype)
        if smoothing:
            rows *= 1 - smoothing
            rows += smoothing / max(width, 2)
        return rows

    def _checked(self, inputs: ArrayLike, targets: ArrayLike) -> tuple[Array, Array]:
        """Rows of inputs, and class numbers or rows of targets."""
        network, width = self.network, self.network.output_size
        rows = checks.rows(checks.numbers(inputs, "inputs"), network.input_size, "inputs")
        wanted = checks.numbers(targets, "targets")
        if not len(rows):
            raise UsageError("there are no examples to learn from")
        if wanted.shape[:1] != rows.shape[:1]:
            raise UsageError(f"there are {len(rows)} rows of inputs, but the targets have shape {wanted.shape}")
        chooses_one = network.layers[-1].activation == SOFTMAX
        if wanted.ndim == 1 and (width > 1 or chooses_one):
            if wanted.min() < 0 or wanted.max() >= width or (wanted.dtype.kind == "f" and (wanted % 1).any()):
                raise UsageError(f"class numbers must be whole numbers from 0 to {width - 1}")
            return rows, wanted.astype(np.intp)
        wanted = checks.rows(wanted.reshape(len(rows), -1), width, "targets")
        if self._loss is cross_entropy:
            if wanted.min() < 0 or wanted.max() > 1:
                raise UsageError('cross_entropy needs targets from 0 to 1; scale them, or pass loss="squared_error"')
            if chooses_one and np.abs(wanted.sum(axis=1) - 1.0).max() > SUM_TOLERANCE:
                raise UsageError("each row of targets for softmax must sum to 1")
        return rows, wanted


def _count_errors(outputs: Floats, targets: Floats) -> int:
    if outputs.shape[1] == 1:  # a single output answers yes or no
        return int(np.count_nonzero((outputs > 0.5) != (targets > 0.5)))
    return int(np.count_nonzero(outputs.argmax(axis=1) != targets.argmax(axis=1)))
