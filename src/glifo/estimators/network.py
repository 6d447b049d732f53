"""The network as a scikit-learn classifier."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, Self

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.utils.multiclass import unique_labels

from glifo.arrays import Array, Floats, Ints
from glifo.estimators.classifier import BaseClassifier
from glifo.estimators.samples import dense, in_dense_blocks, merged, rows_at_once
from glifo.nn import Activation, Network, Settings, Trainer
from glifo.nn.training.examples import Examples


class NetworkClassifier(BaseClassifier):
    """`glifo.nn.Network`, with the parameters of `MLPClassifier`. The fitted one is `network_`.

    `activation` is one for all hidden layers, or a list with one for each, and optionally one more in place of the
    output's softmax. `alpha` is decoupled weight decay, and `learning_rate` a schedule of `glifo.nn.Settings`.
    """

    network_: Network
    _trainer: Trainer

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str | Activation | Sequence[str | Activation] = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate: str = "cosine",
        learning_rate_init: float | None = None,
        max_iter: int = 200,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 10,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, counts = self._counted(X, y, sample_weight, afresh=True)
        # One batch is the same sum however its rows are ordered or repeated. Merged, it is rounded the same too.
        if len(y) <= self._settings().batch_size and not self.early_stopping:
            X, y, counts = merged(X, y, counts)
        self._start(np.unique(y))
        labels, validation = np.searchsorted(self.classes_, y), None
        if self.early_stopping:
            share, seed = self.validation_fraction, self._seed()
            parts = train_test_split(X, labels, counts, test_size=share, stratify=labels, random_state=seed)
            (X, labels, counts), validation = parts[::2], (dense(parts[1]), parts[3], parts[5])
        self.loss_curve_ += self._train(X, labels, counts, validation)
        self.n_iter_ = len(self.loss_curve_)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One more epoch. Any call may bring new classes; `classes` announces some ahead of their samples."""
        afresh = not hasattr(self, "network_")
        X, y, counts = self._counted(X, y, sample_weight, afresh=afresh)
        named = unique_labels(y, y if classes is None else classes, y if afresh else self.classes_)
        if afresh:
            self._start(named)
        elif len(named) > len(self.classes_):
            places = {label: place for place, label in enumerate(self.classes_)}
            self._adopt(self.network_.with_outputs([places.get(label) for label in named], seed=self._seed()), named)
        blocks = self._blocks(X, np.searchsorted(self.classes_, y), counts)
        losses = [self._trainer.run_epoch(rows, labels, sample_weight=own).loss for rows, labels, own in blocks]
        self.loss_curve_.append(fmean(losses))
        self.n_iter_ = len(self.loss_curve_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        samples = self._samples(X)
        probabilities: Floats = np.exp(in_dense_blocks(self.network_.log_probabilities, samples))
        return probabilities

    def _counted(self, X: Any, y: Any, sample_weight: Any, *, afresh: bool) -> tuple[Any, Array, Floats]:
        """The examples whose weight is not zero."""
        X, y, counts = self._examples(X, y, sample_weight, afresh=afresh)
        return (X, y, counts) if counts.all() else (X[counts > 0], y[counts > 0], counts[counts > 0])

    def _train(self, X: Any, labels: Ints, counts: Floats, validation: Examples | None) -> list[float]:
        """Each epoch's loss. To the trainer, every block is an epoch, which keeps the schedule as it is."""
        size, settings = _block_count(X), self._trainer.settings
        settings = replace(
            settings, epochs=size * settings.epochs, patience=settings.patience and size * settings.patience
        )
        self._trainer = Trainer(self.network_, settings)
        blocks = (block for _ in itertools.count() for block in self._blocks(X, labels, counts))
        examples = next(blocks) if size == 1 else lambda _: next(blocks)  # a function's are checked in every epoch
        losses = [epoch.loss for epoch in self._trainer.fit(examples, validation)]
        return [fmean(losses[first : first + size]) for first in range(0, len(losses), size)]

    def _blocks(self, X: Any, labels: Ints, counts: Floats) -> Iterator[tuple[Array, Ints, Floats]]:
        """One epoch's examples. The network needs dense rows, so a large sparse matrix comes in random blocks."""
        if (size := _block_count(X)) == 1:
            yield dense(X), labels, counts
            return
        for rows in np.array_split(self._random.permutation(len(labels)), size):
            yield dense(X[rows]), labels[rows], counts[rows]

    def _start(self, classes: Array) -> None:
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        given = [self.activation] * len(hidden) if isinstance(self.activation, str | Activation) else self.activation
        activations = ["sigmoid" if name == "logistic" else name for name in given]
        if len(activations) == len(hidden):
            activations.append("softmax")
        self._adopt(Network([self.n_features_in_, *hidden, len(classes)], activations, seed=self._seed()), classes)
        self.loss_curve_: list[float] = []

    def _adopt(self, network: Network, classes: Array) -> None:
        settings = replace(self._settings(), seed=self._seed())
        self._trainer, self.network_, self.classes_ = Trainer(network, settings), network, classes
        self._random = np.random.default_rng(settings.seed)

    def _settings(self) -> Settings:
        return Settings(
            epochs=self.max_iter,
            batch_size=Settings.batch_size if self.batch_size == "auto" else self.batch_size,  # type: ignore[arg-type]
            optimizer=self.solver,
            learning_rate=self.learning_rate_init,
            weight_decay=self.alpha,
            schedule=self.learning_rate,
            patience=self.n_iter_no_change if self.early_stopping else None,
        )


def _block_count(X: Any) -> int:
    return math.ceil(int(X.shape[0]) / rows_at_once(X))
