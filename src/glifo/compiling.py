"""Numba, set up once for both learning libraries. It is slow to import, so only training imports this."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Freedom to reorder and fuse arithmetic lets loops vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later runs."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return cast(Function, numba.njit(**_OPTIONS)(function))
