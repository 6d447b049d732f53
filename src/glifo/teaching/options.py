"""What a user may say about training. Whatever is left as None, the recipe chooses."""

import math
from dataclasses import dataclass

from glifo.errors import UsageError

CLASSIFIERS = ("network", "kernel")
KERNELS = ("poly", "gaussian", "linear")
MAX_TAUGHT_DEGREE = 20
MAX_LAYERS = 16
MAX_LAYER_SIZE = 8192


@dataclass(frozen=True)
class TrainingOptions:
    epochs: int | None = None
    """Exactly this many passes over the examples."""
    learning_rate: float | None = None
    """Gradient descent's η."""
    seed: int = 0
    plain: bool = False
    """The textbook method, with nothing added."""
    classifier: str | None = None
    layers: tuple[int, ...] | None = None
    """The hidden sizes of a new network."""
    activations: tuple[str, ...] | None = None
    """One for each hidden layer, and one for the output."""
    kernel: str | None = None
    degrees: tuple[int, ...] | None = None
    """The polynomial kernel's degree, or several to choose from by validation."""
    charset: str | None = None
    """The characters to learn: themselves, ranges or a name."""

    def __post_init__(self) -> None:
        if problem := self._out_of_range() or self._contradiction():
            raise UsageError(problem)

    @property
    def wanted_classifier(self) -> str | None:
        """The classifier that the options name, or that only they make sense for."""
        if self.kernel or self.degrees:
            return "kernel"
        return "network" if self._shapes_network else self.classifier

    @property
    def wants_glyph_classifier(self) -> bool:
        """For print, in place of the line network."""
        return self.wanted_classifier == "kernel" or (self.layers, self.activations) != (None, None)

    @property
    def _shapes_network(self) -> bool:
        return (self.layers, self.activations, self.learning_rate) != (None, None, None)

    def _out_of_range(self) -> str | None:
        if self.epochs is not None and self.epochs < 1:
            return f"--epochs must be 1 or more, not {self.epochs}"
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            return f"--learning-rate must be above 0, not {self.learning_rate}; try 0.1"
        if self.seed < 0:
            return f"--seed must be 0 or more, not {self.seed}"
        if self.classifier not in (None, *CLASSIFIERS):
            return f"--classifier must be one of {', '.join(CLASSIFIERS)}, not {self.classifier!r}"
        if self.kernel not in (None, *KERNELS):
            return f"--kernel must be one of {', '.join(KERNELS)}, not {self.kernel!r}"
        if self.layers and (len(self.layers) > MAX_LAYERS or not all(0 < n <= MAX_LAYER_SIZE for n in self.layers)):
            return f"--layers takes up to {MAX_LAYERS} sizes from 1 to {MAX_LAYER_SIZE}, as in 128,64"
        if self.degrees is not None and not (self.degrees and all(0 < n <= MAX_TAUGHT_DEGREE for n in self.degrees)):
            return f"--degree takes a degree or a range from 1 to {MAX_TAUGHT_DEGREE}, as in 4 or 1-7"
        return None

    def _contradiction(self) -> str | None:
        if self.wanted_classifier == "kernel" or self.classifier == "kernel":
            if self._shapes_network:
                return "--layers, --activations and --learning-rate are for a network, not a kernel perceptron"
            if self.classifier == "network":
                return "--kernel and --degree are for --classifier kernel, not for a network"
        if self.degrees and self.kernel not in (None, "poly"):
            return f"--degree is for --kernel poly, not {self.kernel}"
        if self.layers is not None and self.activations is not None and len(self.activations) != len(self.layers) + 1:
            return f"--activations needs {len(self.layers) + 1} names: one for each hidden layer, and the output's"
        return None
