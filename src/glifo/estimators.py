"""scikit-learn's faces for glifo's two learning libraries, under scikit-learn's parameter names."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from glifo.arrays import Array, Floats
from glifo.errors import MissingExtraError, UsageError
from glifo.files import MEGABYTE
from glifo.kernel import Gaussian, Linear, Perceptron, Polynomial, Precomputed
from glifo.kernel.perceptron import Rule
from glifo.nn import Activation, Network, Settings, Trainer

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.model_selection import train_test_split
    from sklearn.utils import check_consistent_length, check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets, unique_labels
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as cause:
    raise MissingExtraError.of("glifo.estimators", "sklearn") from cause

__all__ = ["KernelPerceptron", "NetworkClassifier"]


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Validation, and every prediction that follows from `predict_proba`."""

    classes_: Array
    random_state: Any

    def predict_proba(self, X: Any) -> Floats:
        """Sample × class, in the order of `classes_`."""
        raise NotImplementedError

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms

    def predict(self, X: Any) -> Array:
        strongest = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[strongest]
        return labels

    def _takes_any_objects(self) -> bool:
        return False

    def _samples(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, skip_check_array=self._takes_any_objects())

    def _examples(self, X: Any, y: Any, *, afresh: bool) -> tuple[Any, Array]:
        if self._takes_any_objects():
            check_consistent_length(X, y)
            y = validate_data(self, y=y)
            X = validate_data(self, X, reset=afresh, skip_check_array=True)
        else:
            X, y = validate_data(self, X, y, reset=afresh)
        check_classification_targets(y)
        return X, y

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))


class KernelPerceptron(_Classifier):
    """`glifo.kernel.Perceptron`, with the parameters of `SVC`. The fitted one is `perceptron_`.

    `kernel` is "rbf" (or "gaussian"), "poly", "linear", "precomputed", or a function from two batches of samples, which
    need not be numbers, to their matrix. `max_iter` fixes the number of epochs, and `cache_size` is in megabytes.
    """

    def __init__(
        self,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        *,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        C: float = 10.0,
        rule: Rule = "margin",
        budget: int | None = None,
        max_iter: int | None = None,
        cache_size: float = 1024,
        random_state: Any = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.C = C
        self.rule = rule
        self.budget = budget
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        return self._learn(X, y, None, afresh=True)

    @available_if(lambda self: self.kernel != "precomputed")  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Go on learning. Any call may bring new classes; `classes` announces some ahead of their samples."""
        return self._learn(X, y, classes, afresh=not hasattr(self, "perceptron_"))

    def decision_function(self, X: Any) -> Floats:
        """Sample × class; for two classes, the lead of the second over the first."""
        samples = self._samples(X)
        activations = self.perceptron_.activations(samples)
        return activations[:, 1] - activations[:, 0] if len(self.classes_) == 2 else activations

    def predict_proba(self, X: Any) -> Floats:
        samples = self._samples(X)
        return self.perceptron_.probabilities(samples).astype(np.float32)  # the precision of its sums

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _takes_any_objects(self) -> bool:
        return callable(self.kernel)

    def _learn(self, X: Any, y: Any, classes: Any, *, afresh: bool) -> Self:
        X, y = self._examples(X, y, afresh=afresh)
        perceptron, epochs = self._untaught() if afresh else self.perceptron_, list[object]()
        announced = () if classes is None else classes
        perceptron.partial_fit(X, y, classes=announced, epochs=self.max_iter, on_epoch=epochs.append)
        self.perceptron_: Perceptron = perceptron
        self.classes_, self.support_vectors_, self.n_iter_ = perceptron.classes, perceptron.support, len(epochs)
        return self

    def _untaught(self) -> Perceptron:
        memory = int(self.cache_size * MEGABYTE)
        kernel = self.kernel if callable(self.kernel) else self._named_kernel()
        return Perceptron(kernel, rule=self.rule, hardness=self.C, budget=self.budget, memory=memory, seed=self._seed())

    def _named_kernel(self) -> Gaussian | Polynomial | Linear | Precomputed:
        named = {"scale": None, "auto": 1 / self.n_features_in_}
        if isinstance(self.gamma, str) and self.gamma not in named:
            raise UsageError(f"gamma must be 'scale', 'auto' or a number, not {self.gamma!r}")
        gamma = named[self.gamma] if isinstance(self.gamma, str) else float(self.gamma)
        match self.kernel:
            case "rbf" | "gaussian":
                return Gaussian(gamma)
            case "poly":
                return Polynomial(self.degree, gamma, self.coef0)
            case "linear":
                return Linear()
            case "precomputed":
                return Precomputed()
        raise UsageError(f"kernel must be 'rbf', 'poly', 'linear', 'precomputed' or a function, not {self.kernel!r}")


class NetworkClassifier(_Classifier):
    """`glifo.nn.Network`, with the parameters of `MLPClassifier`. The fitted one is `network_`.

    `activation` is one for all hidden layers, or a list with one for each, and optionally one more in place of the
    output's softmax. `alpha` is decoupled weight decay, and `learning_rate` a schedule of `glifo.nn.Settings`.
    """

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

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._examples(X, y, afresh=True)
        self._start(np.unique(y))
        labels, validation = np.searchsorted(self.classes_, y), None
        if self.early_stopping:
            share, seed = self.validation_fraction, self._seed()
            X, held, labels, truth = train_test_split(X, labels, test_size=share, stratify=labels, random_state=seed)
            validation = held, truth
        self.loss_curve_ += [epoch.loss for epoch in self._trainer.fit((X, labels), validation)]
        self.n_iter_ = len(self.loss_curve_)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One more epoch. Any call may bring new classes; `classes` announces some ahead of their samples."""
        afresh = not hasattr(self, "network_")
        X, y = self._examples(X, y, afresh=afresh)
        named = unique_labels(y, y if classes is None else classes, y if afresh else self.classes_)
        if afresh:
            self._start(named)
        elif len(named) > len(self.classes_):
            places = {label: place for place, label in enumerate(self.classes_)}
            self._adopt(self.network_.with_outputs([places.get(label) for label in named], seed=self._seed()), named)
        self.loss_curve_.append(self._trainer.run_epoch(X, np.searchsorted(self.classes_, y)).loss)
        self.n_iter_ = len(self.loss_curve_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        samples = self._samples(X)
        probabilities: Floats = np.exp(self.network_.log_probabilities(samples))
        return probabilities

    def _start(self, classes: Array) -> None:
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        given = [self.activation] * len(hidden) if isinstance(self.activation, str | Activation) else self.activation
        activations = ["sigmoid" if name == "logistic" else name for name in given]
        if len(activations) == len(hidden):
            activations.append("softmax")
        self._adopt(Network([self.n_features_in_, *hidden, len(classes)], activations, seed=self._seed()), classes)
        self.loss_curve_: list[float] = []

    def _adopt(self, network: Network, classes: Array) -> None:
        settings = Settings(
            epochs=self.max_iter,
            batch_size=Settings.batch_size if self.batch_size == "auto" else self.batch_size,  # type: ignore[arg-type]
            optimizer=self.solver,
            learning_rate=self.learning_rate_init,
            weight_decay=self.alpha,
            schedule=self.learning_rate,
            patience=self.n_iter_no_change if self.early_stopping else None,
            seed=self._seed(),
        )
        self._trainer, self.network_, self.classes_ = Trainer(network, settings), network, classes
