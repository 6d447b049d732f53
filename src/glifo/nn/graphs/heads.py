"""One loss over several named outputs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.losses import Loss

GraphLoss = Callable[[dict[str, Floats], Any], tuple[float, Mapping[str, Floats]]] | Mapping[str, Loss]
"""A function from the outputs and the targets to a total and gradients by name, or a loss for each output by name."""


def evaluate(loss: GraphLoss, outputs: dict[str, Floats], targets: Any) -> tuple[float, dict[str, Floats]]:
    """The total and the gradients by name, from either form of loss."""
    if callable(loss):
        total, gradients = checks.loss_result(loss(outputs, targets))
        if not isinstance(gradients, Mapping):
            raise UsageError("a graph's loss must return its gradients in a dict, by the outputs' names")
        return total, dict(gradients)
    if not (isinstance(loss, Mapping) and isinstance(targets, Mapping) and loss.keys() <= targets.keys()):
        raise UsageError("the loss must be a function, or a dict of losses with a dict of targets by the same names")
    check_names(loss, outputs)
    results = {name: checks.loss_result(loss[name](outputs[name], targets[name])) for name in loss}
    return sum(total for total, _ in results.values()), {name: gradient for name, (_, gradient) in results.items()}


def check_names(names: Iterable[str], outputs: Mapping[str, Floats]) -> None:
    for name in names:
        if name not in outputs:
            raise UsageError(f"{name!r} is not an output; choose from {', '.join(outputs)}")
