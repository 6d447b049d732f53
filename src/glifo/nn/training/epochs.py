"""The course of any training run: epochs, early stopping, and recovery from divergence."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from glifo.arrays import Floats
from glifo.errors import TrainingError
from glifo.nn.training.settings import Settings

# Clipped steps and saturated outputs keep a runaway finite; no network that is learning has weights this large.
RUNAWAY_WEIGHT = 1e6


@dataclass(frozen=True)
class Epoch:
    """Losses are means over the examples; errors are the shares whose strongest output was wrong."""

    number: int
    """From 1."""
    loss: float
    error: float
    """NaN for a graph, whose targets only its loss understands."""
    validation_loss: float | None = None
    validation_error: float | None = None


def run_epochs(
    train: Callable[[int], Epoch],
    buffers: Sequence[Floats],
    settings: Settings,
    on_epoch: Callable[[Epoch], object] | None,
) -> list[Epoch]:
    """Call `train` with each epoch's index. With patience, the `buffers` of parameters end as they were at best."""
    history: list[Epoch] = []
    patience, lowest, best_index, best = settings.patience, math.inf, 0, buffers
    for index in range(settings.epochs):
        history.append(epoch := train(index))
        watched = epoch.loss if epoch.validation_loss is None else epoch.validation_loss
        if patience and watched < lowest:
            lowest, best_index, best = watched, index, [buffer.copy() for buffer in buffers]
        if (on_epoch and on_epoch(epoch)) or (patience and index - best_index >= patience):
            break
    _restore(buffers, best)
    return history


def diverged(learning_rate: float) -> TrainingError:
    return TrainingError(f"training diverged at a learning rate of {learning_rate:g}; try a lower one")


@contextmanager
def undoing_divergence(buffers: Sequence[Floats], learning_rate: float) -> Iterator[None]:
    """Put the `buffers` of parameters back if the block finds that training diverged, or leaves them running away."""
    before = [buffer.copy() for buffer in buffers]
    try:
        with np.errstate(all="ignore"):  # overflow is divergence, which is raised instead
            yield
        if not all(np.abs(buffer).max() < RUNAWAY_WEIGHT for buffer in buffers):
            raise diverged(learning_rate)
    except TrainingError:
        _restore(buffers, before)
        raise


def _restore(buffers: Sequence[Floats], copies: Sequence[Floats]) -> None:
    for buffer, values in zip(buffers, copies, strict=True):
        buffer[:] = values
