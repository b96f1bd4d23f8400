"""numba's compiler, with the settings that all of the simulator shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar('Function', bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk."""
    return cast(Function, numba.njit(cache=True, error_model='numpy')(function))


def inlined(function: Function) -> Function:
    """As `compiled`, for the small functions of inner loops."""
    return cast(Function, numba.njit(cache=True, error_model='numpy', forceinline=True)(function))
