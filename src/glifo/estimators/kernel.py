"""The kernel perceptron as a scikit-learn classifier."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.metaestimators import available_if

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.estimators.classifier import BaseClassifier
from glifo.estimators.samples import dense, in_dense_blocks, merged, sparse_rows, stacked
from glifo.estimators.sparse_kernel import SparseKernel
from glifo.files import MEGABYTE
from glifo.kernel import Gaussian, Linear, Perceptron, Polynomial, Precomputed
from glifo.kernel.perceptron import Rule


class KernelPerceptron(BaseClassifier):
    """`glifo.kernel.Perceptron`, with the parameters of `SVC`. The fitted one is `perceptron_`.

    `kernel` is "rbf" (or "gaussian"), "poly", "linear", "precomputed", or a function from two batches of samples, which
    need not be numbers, to their matrix. `max_iter` fixes the number of epochs, unless it is None or -1.
    `cache_size` is in megabytes.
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._learn(X, y, None, sample_weight, afresh=True)

    @available_if(lambda self: self.kernel != "precomputed")  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Go on learning. Any call may bring new classes; `classes` announces some ahead of their samples."""
        return self._learn(X, y, classes, sample_weight, afresh=not hasattr(self, "perceptron_"))

    def decision_function(self, X: Any) -> Floats:
        """Sample × class; for two classes, the lead of the second over the first."""
        activations = self._applied(Perceptron.activations, X)
        return activations[:, 1] - activations[:, 0] if len(self.classes_) == 2 else activations

    def predict_proba(self, X: Any) -> Floats:
        return self._applied(Perceptron.probabilities, X).astype(np.float32)  # the precision of its sums

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def _takes_any_objects(self) -> bool:
        return callable(self.kernel)

    def _applied(self, method: Callable[[Perceptron, Any], Floats], X: Any) -> Floats:
        samples = self._samples(X)
        if self._is_sparse:
            return method(self.perceptron_, sparse_rows(samples))
        return in_dense_blocks(partial(method, self.perceptron_), samples)

    def _learn(self, X: Any, y: Any, classes: Any, sample_weight: Any, *, afresh: bool) -> Self:
        X, y, counts = self._examples(X, y, sample_weight, afresh=afresh)
        if not callable(self.kernel) and self.kernel != "precomputed":
            X, y, counts = merged(X, y, counts)
        perceptron, epochs = self._untaught(X) if afresh else self.perceptron_, list[object]()
        perceptron.rule, perceptron.hardness, perceptron.budget = self.rule, self.C, self.budget
        perceptron.memory = int(self.cache_size * MEGABYTE)
        perceptron.partial_fit(
            sparse_rows(X) if self._is_sparse else X if callable(self.kernel) else dense(X),
            y,
            sample_weight=counts,
            classes=() if classes is None else classes,
            epochs=None if self.max_iter == -1 else self.max_iter,
            on_epoch=epochs.append,
        )
        self.perceptron_: Perceptron = perceptron
        self.classes_, self.n_iter_, support = perceptron.classes, len(epochs), perceptron.support
        self.support_vectors_ = stacked(support, self.n_features_in_) if self._is_sparse else support
        return self

    def _untaught(self, X: Any) -> Perceptron:
        """The first samples decide whether the support vectors are kept sparse."""
        kernel = self.kernel if callable(self.kernel) else self._named_kernel()
        if issparse(X) and isinstance(kernel, Gaussian | Polynomial | Linear):
            kernel = SparseKernel.fitted(kernel, X)
        self._is_sparse: bool = isinstance(kernel, SparseKernel)
        return Perceptron(kernel, seed=self._seed())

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
