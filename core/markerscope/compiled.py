"""How inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk.

    Kernels release the GIL and run on threads: numba's own `parallel=True` can abort the process
    when two visitors call it at once.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that allocates nothing and may add up in any order.

    Reordering lets its sums use SIMD. Without reference counts, a call costs next to nothing.
    """
    compiler = numba.njit(**_OPTIONS, fastmath={"reassoc", "contract"}, _nrt=False)
    return cast(Function, compiler(function))
