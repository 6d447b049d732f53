"""What shapes a run of training."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.losses import Loss
from glifo.nn.training.optimizers import OPTIMIZERS

SCHEDULES: dict[str, Callable[[float], float]] = {
    "constant": lambda progress: 1.0,
    "linear": lambda progress: 1 - progress,
    "cosine": lambda progress: (1 + math.cos(math.pi * progress)) / 2,
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `Network.fit`, and the settings of a trainer.

    Those left as None take the default of the optimizer or the output layer.
    """

    epochs: int = 20
    batch_size: int = 32
    optimizer: str = "adam"
    learning_rate: float | None = None
    momentum: float | None = None
    max_gradient_norm: float | None = None
    weight_decay: float = 0.0
    """Each step shrinks every parameter by this share of the learning rate, as in AdamW."""
    schedule: str | Callable[[float], float] = "cosine"
    """A name, or a function from the share of the run that is done to a factor on the learning rate."""
    warmup: float = 0.02
    """The share of the run over which the learning rate rises from zero."""
    loss: str | Loss | None = None
    label_smoothing: float = 0.0
    patience: int | None = None
    """Stop after this many epochs without a lower loss, and go back to the best weights."""
    seed: int | None = None

    def __post_init__(self) -> None:
        checks.whole(self.epochs, "epochs")
        checks.whole(self.batch_size, "batch_size")
        checks.fraction(self.warmup, "warmup")
        checks.fraction(self.label_smoothing, "label_smoothing")
        if self.optimizer not in OPTIMIZERS:
            raise UsageError(f"unknown optimizer {self.optimizer!r}; choose from {', '.join(OPTIMIZERS)}")
        if not callable(self.schedule) and self.schedule not in SCHEDULES:
            raise UsageError(f"unknown schedule {self.schedule!r}; choose from {', '.join(SCHEDULES)}")
        if self.learning_rate is not None:
            checks.positive(self.learning_rate, "learning_rate")
        if self.momentum is not None:
            checks.fraction(self.momentum, "momentum")
        if self.max_gradient_norm not in (None, math.inf):
            checks.positive(self.max_gradient_norm, "max_gradient_norm")
        if self.weight_decay != 0:
            checks.positive(self.weight_decay, "weight_decay")
        if self.patience is not None:
            checks.whole(self.patience, "patience")

    def rate_factor(self, epoch_index: int, done: float) -> float:
        """The share of the learning rate to use when this share of this epoch is done."""
        return self.rate_factor_at((epoch_index + done) / self.epochs)

    def rate_factor_at(self, progress: float) -> float:
        """The share of the learning rate to use when this share of the run is done."""
        if progress < self.warmup:
            return progress / self.warmup
        schedule = self.schedule if callable(self.schedule) else SCHEDULES[self.schedule]
        return schedule((progress - self.warmup) / (1 - self.warmup))
