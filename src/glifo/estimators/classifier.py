"""What the two estimators share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from glifo.arrays import Array, Floats
from glifo.kernel.checks import as_counts


class BaseClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._takes_any_objects()
        return tags

    def _takes_any_objects(self) -> bool:
        return False

    def _samples(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, accept_sparse="csr", skip_check_array=self._takes_any_objects())

    def _examples(self, X: Any, y: Any, sample_weight: Any, *, afresh: bool) -> tuple[Any, Array, Floats]:
        if self._takes_any_objects():
            check_consistent_length(X, y)
            y = validate_data(self, y=y)
            X = validate_data(self, X, reset=afresh, skip_check_array=True)
        else:
            X, y = validate_data(self, X, y, reset=afresh, accept_sparse="csr")
        check_classification_targets(y)
        return X, y, as_counts(sample_weight, len(y))

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))
