"""The one way in which inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk.

    Kernels release the GIL and run on threads: numba's own `parallel=True` can abort the process
    when two visitors call it at once.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
