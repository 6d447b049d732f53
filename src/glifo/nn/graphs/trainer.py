"""The tuned path for a graph. The caller makes the batches, since pictures differ in size."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.graphs.graph import Graph
from glifo.nn.graphs.heads import GraphLoss, evaluate
from glifo.nn.network import Network
from glifo.nn.training.epochs import Epoch, diverged, run_epochs, undoing_divergence
from glifo.nn.training.settings import Settings
from glifo.nn.training.stepping import Stepper

Minibatch = tuple[ArrayLike, Any]
"""Pictures of one size, and whatever the loss takes as their targets."""


class GraphTrainer:
    """Trains a graph in place, from node `train_from` on. See `Graph.gradient` for the loss.

    `networks` are networks that the loss runs on the graph's outputs. They learn too: under each one's name,
    the loss returns the gradient of its parameters.
    """

    def __init__(
        self,
        graph: Graph,
        loss: GraphLoss,
        settings: Settings,
        *,
        train_from: str | None = None,
        networks: Mapping[str, Network] | None = None,
    ) -> None:
        if settings.loss is not None or settings.label_smoothing:
            raise UsageError("a graph's loss is an argument of its own, and does any label smoothing itself")
        self.graph, self.settings = graph, settings
        self._loss, self._train_from = loss, train_from
        self._learning = graph.stretch_from(train_from)
        self._stepper = Stepper(graph.parameters[self._learning], settings)
        self._others = {name: Stepper(network.parameters, settings) for name, network in (networks or {}).items()}
        if self._others.keys() & graph.nodes:
            raise UsageError("networks need names other than those of the graph's nodes")
        self._buffers = [stepper.parameters for stepper in (self._stepper, *self._others.values())]
        self._random = checks.generator(settings.seed)

    def fit(
        self,
        batches: Sequence[Minibatch] | Callable[[int], Sequence[Minibatch]],
        validation: Sequence[Minibatch] | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> list[Epoch]:
        """Run the whole schedule over these batches, shuffled, or over those that a function gives for each epoch."""

        def train(index: int) -> Epoch:
            epoch = self._pass(batches(index) if callable(batches) else batches, index)
            return epoch if validation is None else replace(epoch, validation_loss=self._assess(validation))

        return run_epochs(train, self._buffers, self.settings, on_epoch)

    def step(self, pictures: ArrayLike, targets: Any, progress: float | None = None) -> float:
        """Learn from one batch, and return its loss per picture as it was before.

        `progress`, from 0 to 1, is the place in the schedule. Without it the step takes the full learning rate.
        """
        factor = 1.0 if progress is None else self.settings.rate_factor_at(min(max(progress, 0), 1))
        with undoing_divergence(self._buffers, self._stepper.rate):
            total, count = self._learn((pictures, targets), factor)
        return total / count

    def _pass(self, batches: Sequence[Minibatch], index: int) -> Epoch:
        order = self._random.permutation(len(_checked(batches))).tolist()
        with undoing_divergence(self._buffers, self._stepper.rate):
            results = [
                self._learn(batches[chosen], self.settings.rate_factor(index, (done + 0.5) / len(order)))
                for done, chosen in enumerate(order)
            ]
        return Epoch(index + 1, _mean(results), math.nan)

    def _learn(self, batch: Minibatch, rate_factor: float) -> tuple[float, int]:
        """The summed loss, and the number of pictures."""
        pictures, targets = batch
        outputs, backward = self.graph.forward(pictures, self._train_from)
        total, gradients = evaluate(self._loss, outputs, targets)
        steps = [
            (stepper, checks.gradient(gradients.pop(name), stepper.parameters, f"the parameters of {name!r}"))
            for name, stepper in self._others.items()
            if name in gradients
        ]
        steps.append((self._stepper, backward(gradients)[self._learning]))
        # Checked before any step, so that a bad batch does not stay in the optimizers' running means.
        if not (math.isfinite(total) and all(np.isfinite(gradient).all() for _, gradient in steps)):
            raise diverged(self._stepper.rate)
        count = _count(outputs)
        for stepper, gradient in steps:
            stepper.step(gradient, count, rate_factor)
        return total, count

    def _assess(self, batches: Sequence[Minibatch]) -> float:
        predictions = ((self.graph.predict(pictures), targets) for pictures, targets in _checked(batches))
        return _mean([(evaluate(self._loss, outputs, targets)[0], _count(outputs)) for outputs, targets in predictions])


def _checked(batches: Sequence[Minibatch]) -> Sequence[Minibatch]:
    if not isinstance(batches, Sequence) or not batches or not isinstance(batches[0], tuple | list):
        raise UsageError("batches must be a list of one or more (pictures, targets)")
    return batches


def _count(outputs: Mapping[str, Floats]) -> int:
    return len(next(iter(outputs.values())))


def _mean(results: Sequence[tuple[float, int]]) -> float:
    return sum(total for total, _ in results) / sum(count for _, count in results)
