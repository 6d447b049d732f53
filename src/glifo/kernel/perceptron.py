"""The kernel perceptron in dual form, for any number of classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, BinaryIO, Literal, NamedTuple, Self, get_args

import numpy as np

from glifo import storage
from glifo.arrays import Array, Floats, Ints
from glifo.calibration import fit_temperature
from glifo.errors import TrainingError, UsageError
from glifo.files import MEGABYTE, StrPath
from glifo.kernel.budget import within_budget
from glifo.kernel.cache import Cache, activations_of
from glifo.kernel.checks import as_counts, as_labels, as_matrix, as_objects
from glifo.kernel.kernels import Custom, Gaussian, Kernel, KernelFunction, Precomputed, kernel_from_state, kernel_state
from glifo.numerics import log_softmax
from glifo.storage import State

Rule = Literal["margin", "textbook"]

MOST_EPOCHS = 40
ENOUGH_VISITS = 5000  # the margin rule rehearses as it goes, so only small sets gain from a second epoch
FEWEST_COPIES = 500
FEWEST_TRIALS = 100  # fewer held-out samples than this do not replace an earlier calibration
FILE_KIND = "kernel perceptron"


class Epoch(NamedTuple):
    number: int
    """From 1."""
    error: float
    """The share of samples that were wrong when they were met."""
    support: int
    """The number of support vectors."""


@dataclass(frozen=True, eq=False)
class Learnt:
    """All that prediction needs. Learning replaces it whole, so threads may predict meanwhile."""

    kernel: Kernel
    classes: Array
    support: Array
    """The support vectors; under a precomputed kernel, their places among the training samples."""
    labels: Ints
    """The class of each, as a place in `classes`."""
    counts: Floats
    """The sample weight of each, which bounds its weights when learning goes on."""
    weights: Floats
    """Support vector × class."""
    width: int | None
    sharpness: float
    settled: int
    """How many of the first support vectors carry others' weight under a budget. Learning leaves them alone."""

    @cached_property
    def points(self) -> Array:
        return self.kernel.points(self.support)

    def activations(self, samples: Any) -> Floats:
        given = _checked(self.kernel, samples, self.width)
        if isinstance(self.kernel, Precomputed):
            return np.asarray(given[:, self.support] @ self.weights, np.float32)
        return activations_of(self.kernel, given, self.points, self.weights)


class Perceptron:
    """A kernel perceptron. The class with the highest activation wins.

    - `kernel`: one of this package's, or a function from two batches of samples to their matrix of kernel values.
    - `rule`: "margin" (margin updates and averaging), or "textbook" (on a mistake, add the sample).
    - `hardness`: the most weight that the margin rule gives one sample, like C in an SVM. Lower it for noisy labels.
    - `budget`: the most support vectors to keep. The others are projected onto these.
    - `memory`: bytes for kernel values while learning.

    All but the kernel may be changed between calls of `partial_fit`.
    """

    def __init__(
        self,
        kernel: Kernel | KernelFunction | None = None,
        *,
        rule: Rule = "margin",
        hardness: float = 10.0,
        budget: int | None = None,
        memory: int = 1024 * MEGABYTE,
        seed: int | None = 0,
    ) -> None:
        if not (kernel is None or isinstance(kernel, Kernel) or callable(kernel)):
            raise UsageError(f"the kernel must be a glifo.kernel.Kernel or a function, not {kernel!r}")
        self.kernel = Custom(kernel) if callable(kernel) else kernel or Gaussian()
        self.rule, self.hardness, self.budget, self.memory, self.seed = rule, hardness, budget, memory, seed
        self._learnt: Learnt | None = None
        self._check_settings()

    @property
    def has_learnt(self) -> bool:
        return self._learnt is not None

    @property
    def learnt(self) -> Learnt:
        if self._learnt is None:
            raise UsageError("this perceptron has learnt nothing yet; call fit first")
        return self._learnt

    @property
    def classes(self) -> Array:
        """The labels in sorted order, which is the order of the columns of activations and probabilities."""
        return self.learnt.classes

    @property
    def support(self) -> Array:
        return self.learnt.support

    def most_epochs(self, samples: int) -> int:
        return MOST_EPOCHS if self.rule == "textbook" else min(math.ceil(ENOUGH_VISITS / samples), MOST_EPOCHS)

    def fit(
        self,
        samples: Any,
        labels: Any,
        *,
        sample_weight: Any = None,
        epochs: int | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> Self:
        """Learn afresh: for exactly `epochs`, or else until an epoch changes nothing, within `most_epochs`."""
        self._learnt = None
        return self.partial_fit(samples, labels, sample_weight=sample_weight, epochs=epochs, on_epoch=on_epoch)

    def partial_fit(
        self,
        samples: Any,
        labels: Any,
        *,
        sample_weight: Any = None,
        classes: Any = (),
        epochs: int | None = None,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> Self:
        """Go on learning, from these samples and the support vectors. Labels may be new; `classes` announces more.

        A sample's weight multiplies `hardness` for it, or its step under the textbook rule.
        After a KeyboardInterrupt the perceptron keeps what it had learnt until then.
        """
        from glifo.kernel.learning import MarginLearning, TextbookLearning  # Numba is slow to import

        self._check_settings()
        if epochs is not None and epochs < 1:
            raise UsageError(f"epochs must be at least 1, not {epochs}")
        given = _checked(self.kernel, samples, self._learnt.width if self._learnt else None)
        start = self._joined(
            given, as_labels(labels, len(given)), as_counts(sample_weight, len(given)), np.asarray(classes)
        )
        precomputed = isinstance(start.kernel, Precomputed)
        kernel = Custom(lambda left, right: given[np.ix_(left, right)]) if precomputed else start.kernel
        cache = Cache(kernel, start.support, start.weights, self.memory)
        shared = cache, start.labels, start.counts, start.settled, np.random.default_rng(self.seed)
        learning = MarginLearning(*shared, self.hardness) if self.rule == "margin" else TextbookLearning(*shared)
        try:
            for number in range(1, 1 + (epochs or self.most_epochs(len(given)))):
                error = learning.epoch()
                if on_epoch:
                    on_epoch(Epoch(number, error, len(cache.support())))
                if not (epochs or learning.updates):
                    break
        except KeyboardInterrupt:
            self._keep(start, kernel, cache.weights, learning.trials)
            raise
        self._keep(start, kernel, learning.final_weights(), learning.trials)
        return self

    def activations(self, samples: Any) -> Floats:
        """Sample × class."""
        return self.learnt.activations(samples)

    def logits(self, samples: Any) -> Floats:
        """Sample × class: the activations, scaled so that their softmax is calibrated."""
        learnt = self.learnt
        return learnt.sharpness * learnt.activations(samples)

    def predict(self, samples: Any) -> Array:
        learnt = self.learnt
        predicted: Array = learnt.classes[learnt.activations(samples).argmax(axis=1)]
        return predicted

    def log_probabilities(self, samples: Any) -> Floats:
        """Sample × class: natural logarithms, calibrated on samples as they were met before being learnt."""
        learnt = self.learnt
        return log_softmax(learnt.sharpness * learnt.activations(samples).astype(np.float64))

    def probabilities(self, samples: Any) -> Floats:
        probabilities: Floats = np.exp(self.log_probabilities(samples))
        return probabilities

    def calibrate(self, samples: Any, labels: Any) -> Self:
        """Fit the probabilities to held-out samples instead. No prediction changes."""
        activations = self.activations(samples)
        labels = as_labels(labels, len(activations))
        if not np.isin(labels, self.classes).all():
            raise UsageError("calibration needs labels that the perceptron has learnt")
        self._learnt = replace(
            self.learnt, sharpness=1 / fit_temperature(activations, np.searchsorted(self.classes, labels))
        )
        return self

    def state(self) -> State:
        learnt = self.learnt
        return {
            "kernel": kernel_state(learnt.kernel),
            "rule": self.rule,
            "hardness": float(self.hardness),
            "budget": self.budget and int(self.budget),
            "classes": learnt.classes.tolist(),
            "support": _storable(learnt.support),
            "labels": learnt.labels.astype(np.int32),
            "counts": learnt.counts,
            "weights": learnt.weights,
            "width": learnt.width,
            "sharpness": learnt.sharpness,
            "settled": learnt.settled,
        }

    @classmethod
    def from_state(cls, state: State, kernel: Kernel | KernelFunction | None = None) -> Self:
        """A perceptron that was saved with the user's own `kernel` needs it again."""
        if state["kernel"] is None and kernel is None:
            raise UsageError("it was learnt with a kernel function, which must be passed as `kernel`")
        chosen = kernel_from_state(state["kernel"]) if state["kernel"] else kernel
        perceptron = cls(chosen, rule=state["rule"], hardness=float(state["hardness"]), budget=state["budget"])
        classes, labels, weights = np.array(state["classes"]), state["labels"], state["weights"]
        width, sharpness, settled = state["width"], float(state["sharpness"]), int(state["settled"])
        counts = np.asarray(state.get("counts", np.ones(len(labels))), np.float32)  # 0.1.0 stored none
        if isinstance(chosen, Precomputed):
            support = np.arange(width)[state["support"]]
        else:
            support = _checked(perceptron.kernel, state["support"], width)
        if not (
            np.array_equal(classes, np.unique(classes))
            and weights.shape == (len(support), len(classes))
            and labels.shape == counts.shape == (len(support),)
            and np.isin(labels, np.arange(len(classes))).all()
            and np.isfinite(weights).all()
            and 0 < sharpness < math.inf
            and 0 <= settled <= len(support)
        ):
            raise UsageError("the perceptron's classes, support vectors and weights do not agree")
        perceptron._learnt = Learnt(
            perceptron.kernel, classes, support, labels, counts, weights, width, sharpness, settled
        )
        return perceptron

    def save(self, target: StrPath | BinaryIO) -> None:
        storage.save(target, FILE_KIND, self.state())

    @classmethod
    def load(cls, source: StrPath | BinaryIO, kernel: Kernel | KernelFunction | None = None) -> Self:
        return storage.load(source, FILE_KIND, lambda state: cls.from_state(state, kernel))

    def _check_settings(self) -> None:
        if self.rule not in get_args(Rule):
            raise UsageError(f"the rule must be 'margin' or 'textbook', not {self.rule!r}")
        for name, value in {"hardness": self.hardness, "budget": self.budget, "memory": self.memory}.items():
            if value is not None and not 0 < value < math.inf:
                raise UsageError(f"{name} must be a positive number, not {value!r}")

    def _joined(self, samples: Array, labels: Array, counts: Floats, announced: Array) -> Learnt:
        """Where learning starts: the support vectors so far, and the new samples without weight."""
        old, width = self._learnt, None if isinstance(self.kernel, Custom) else samples.shape[1]
        if isinstance(self.kernel, Precomputed):
            if old or len(samples) != width:
                raise UsageError("a precomputed kernel is learnt once, from a square matrix of all training samples")
            samples = np.arange(len(samples))
        classes = np.unique(np.concatenate([labels, announced]) if len(announced) else labels)
        if old is None:
            weights, places = np.zeros((len(samples), len(classes)), np.float32), np.searchsorted(classes, labels)
            return Learnt(self.kernel.fitted(samples), classes, samples, places, counts, weights, width, 0.0, 0)
        if isinstance(old.classes[0], str) != isinstance(classes[0], str):
            raise UsageError("labels must be all text or all numbers, as they were when learning began")
        # A new class needs samples to be told from, so some settled vectors are then met again, as copies.
        is_new = not np.isin(labels, old.classes[old.labels]).all()
        again = slice(0, old.settled * is_new, 1 + old.settled // max(len(labels), FEWEST_COPIES))
        classes = np.union1d(classes, old.classes)
        samples = np.concatenate([old.support, old.support[again], samples])
        known = old.classes[old.labels]
        places = np.searchsorted(classes, np.concatenate([known, known[again], labels]))
        weights = np.zeros((len(samples), len(classes)), np.float32)
        weights[: len(old.support), np.searchsorted(classes, old.classes)] = old.weights
        kernel, counts = old.kernel.recentred(samples), np.concatenate([old.counts, old.counts[again], counts])
        return replace(
            old, kernel=kernel, classes=classes, support=samples, labels=places, counts=counts, weights=weights
        )

    def _keep(self, start: Learnt, kernel: Kernel, weights: Floats, trials: list[tuple[Floats, Ints, Floats]]) -> None:
        if not np.isfinite(weights).all():
            raise TrainingError("the perceptron's weights overflowed; scale the samples or the kernel down")
        # A single class needs no weights, but its samples are all there is to set against the next one.
        kept = np.flatnonzero(weights.any(axis=1) | (len(start.classes) == 1))
        weights, settled, sharpness = weights[kept], int(np.searchsorted(kept, start.settled)), start.sharpness or 1.0
        if self.budget and len(kept) > self.budget:
            random = np.random.default_rng(self.seed)
            chosen, weights = within_budget(kernel, start.support[kept], weights, int(self.budget), random)
            kept, settled = kept[chosen], len(chosen)
        if sum(len(labels) for _, labels, _ in trials) >= (FEWEST_TRIALS if start.sharpness else 1):
            sharpness = 1 / fit_temperature(*map(np.concatenate, zip(*trials, strict=True)))
        support, labels, counts = start.support[kept], start.labels[kept], start.counts[kept]
        self._learnt = replace(
            start, support=support, labels=labels, counts=counts, weights=weights, sharpness=sharpness, settled=settled
        )


def _checked(kernel: Kernel, samples: Any, width: int | None) -> Array:
    return as_objects(samples) if isinstance(kernel, Custom) else as_matrix(samples, width)


def _storable(support: Array) -> Array | list[str]:
    if support.dtype != object:
        return support
    if not all(isinstance(sample, str) for sample in support):
        raise UsageError("only samples that are numeric arrays or strings can be saved")
    return [str(sample) for sample in support]
