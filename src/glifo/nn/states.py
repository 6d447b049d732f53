"""Plans and parameters as the plain data that files hold, and back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from glifo.arrays import Floats
from glifo.errors import UsageError
from glifo.nn import checks
from glifo.nn.activations import ACTIVATIONS, Activation
from glifo.storage import State


def describe(plan: Any) -> State:
    """The kind and the fields of a resolved plan. An activation is kept by name only."""
    fields = {"kind": plan.kind, **vars(plan)}
    if activation := fields.get("activation"):
        if ACTIVATIONS.get(activation.name, activation) != activation:
            raise UsageError(f"your own activation needs a name other than {activation.name!r} to be saved")
        fields["activation"] = activation.name
    return fields


def plans(descriptions: Iterable[State], kinds: Iterable[Any], activations: Iterable[Activation]) -> list[Any]:
    """The inverse of `describe`, for plans of these classes and with the user's own activations."""
    classes = {kind.kind: kind for kind in kinds}
    own = {activation.name: activation for activation in activations}
    found = []
    for fields in map(dict, descriptions):
        if fields.get("activation") in own:
            fields["activation"] = own[fields["activation"]]
        found.append(classes[fields.pop("kind")](**fields))
    return found


def stored(parameters: Floats, half: bool) -> Floats:
    dtype = np.dtype(np.float16) if half else parameters.dtype
    if not np.abs(parameters).max() <= np.finfo(dtype).max:
        raise UsageError(f"the weights are not all finite as {dtype}, so they could not be loaded again")
    return parameters.astype(dtype)


def restored(values: Floats) -> Floats:
    return checks.numbers(values.astype(np.promote_types(values.dtype, np.float32)), "the weights")
