"""Choose a polynomial kernel's degree on validation data."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from glifo.errors import UsageError
from glifo.kernel.checks import as_labels, as_matrix
from glifo.kernel.perceptron import Perceptron


class DegreeTrial(NamedTuple):
    degree: int
    learning_error: float
    validation_error: float
    support: int


def try_degrees(
    make: Callable[[int], Perceptron],
    degrees: Iterable[int],
    samples: Any,
    labels: Any,
    *,
    epochs: int | None = None,
    seed: int | None = 0,
) -> Iterator[DegreeTrial]:
    """For each degree, let `make(degree)` learn on two thirds of the samples, and validate on the other third."""
    samples = as_matrix(samples)
    labels = as_labels(labels, len(samples))
    if len(samples) < 3:
        raise UsageError("choosing a degree needs at least three samples; name one degree")
    validation, learning = np.split(np.random.default_rng(seed).permutation(len(samples)), [len(samples) // 3])
    for degree in degrees:
        perceptron = make(degree).fit(samples[learning], labels[learning], epochs=epochs)
        wrong = perceptron.predict(samples) != labels
        yield DegreeTrial(
            degree, float(wrong[learning].mean()), float(wrong[validation].mean()), len(perceptron.support)
        )


def best_degree(trials: Iterable[DegreeTrial]) -> int:
    """The degree with the lowest validation error, and the lower one on a tie."""
    return min(trials, key=lambda trial: (trial.validation_error, trial.degree)).degree
