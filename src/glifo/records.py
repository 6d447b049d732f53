"""Dataclasses for the values that pass between the stages of reading."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

Value = TypeVar("Value")


@dataclass_transform(eq_default=False, frozen_default=True)
def record(cls: type[Value]) -> type[Value]:
    """Frozen for the type checker alone, and without `==` or `repr`, which arrays have no use for.

    Python compiles each method of a dataclass as it imports it. For all of these that would be a tenth of a cold read.
    """
    return dataclass(eq=False, repr=False)(cls)
