"""Rosenblatt's perceptron in primal form."""

from typing import Any, Self

import numpy as np

from glifo.arrays import Array, Floats
from glifo.errors import UsageError
from glifo.kernel.checks import as_labels, as_matrix
from glifo.kernel.kernels import squared_radius

LOOK_AHEAD = 64  # samples that are tested at once in the search for the next mistake


class LinearPerceptron:
    """For each class against the rest, weights w and a threshold θ. The highest ⟨w, x⟩ − θ wins."""

    def __init__(self, *, seed: int | None = 0) -> None:
        self.seed = seed
        self.classes: Array = np.empty(0)
        self.weights: Floats = np.empty((0, 0))
        """Feature × class."""
        self.thresholds: Floats = np.empty(0)
        self.converged = False
        """Whether the last epoch made no mistake, which only linearly separable classes allow."""

    def fit(self, samples: Any, labels: Any, *, epochs: int = 100) -> Self:
        """On a mistake on x, with y = ±1, add y·x to w and take y·R² from θ; R is the length of the longest sample."""
        matrix = as_matrix(samples).astype(np.float64)
        self.classes, places = np.unique(as_labels(labels, len(matrix)), return_inverse=True)
        signs = np.where(places[:, None] == np.arange(len(self.classes)), 1.0, -1.0)
        self.weights, self.thresholds = np.zeros((matrix.shape[1], len(self.classes))), np.zeros(len(self.classes))
        random, threshold_step = np.random.default_rng(self.seed), squared_radius(matrix)
        for _ in range(epochs):
            order, self.converged = random.permutation(len(matrix)), True
            while len(ahead := order[:LOOK_AHEAD]):
                wrong = signs[ahead] * self.activations(matrix[ahead]) <= 0
                first = wrong.any(axis=1).argmax() if wrong.any() else len(ahead) - 1
                steps = signs[ahead[first]] * wrong[first]
                self.weights += np.outer(matrix[ahead[first]], steps)
                self.thresholds -= threshold_step * steps
                order, self.converged = order[first + 1 :], self.converged and not steps.any()
            if self.converged:
                break
        return self

    def activations(self, samples: Any) -> Floats:
        """Sample × class."""
        if not len(self.classes):
            raise UsageError("this perceptron has learnt nothing yet; call fit first")
        activations: Floats = as_matrix(samples, len(self.weights)) @ self.weights - self.thresholds
        return activations

    def predict(self, samples: Any) -> Array:
        predicted: Array = self.classes[self.activations(samples).argmax(axis=1)]
        return predicted
