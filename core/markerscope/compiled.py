"""How inner loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
from numba.extending import register_jitable

_fingerprints: dict[str, str] = {}  # of each module that holds kernels


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, and cache on disk where some folder can be written.

    Kernels release the GIL and run on threads: numba's own `parallel=True` can abort the process
    when two visitors call it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(_marked(function))
    with suppress(AttributeError, RuntimeError):  # compiling is off, or nowhere is writable
        compiled.enable_caching()
    return cast(Function, compiled)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile into the kernels that call it. A way in from Python would cost time and memory."""
    return cast(Function, register_jitable(error_model="numpy")(_marked(function)))


def summing_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine that allocates nothing and may add up in any order.

    Reordering lets its sums use SIMD. Without reference counts, a call costs next to nothing.
    """
    options = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}, "_nrt": False}
    return cast(Function, register_jitable(**options)(_marked(function)))


def _marked[Function: Callable[..., Any]](function: Function) -> Function:
    """numba names its cache files after the function, and notices a change in its file alone."""
    if function.__module__ not in _fingerprints:
        _fingerprints[function.__module__] = _fingerprint(function)
    function.__qualname__ += f"_{_fingerprints[function.__module__]}"
    return function


def _fingerprint(function: Callable[..., Any]) -> str:
    """Changes with the kernel's file, and with the kernels and numbers that the file imports."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    digest.update(Path(inspect.getfile(function)).read_bytes())
    for value in function.__globals__.values():
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")
        number = repr(value) if isinstance(value, int | float) else ""
        digest.update(_fingerprints.get(home, number).encode())
    return digest.hexdigest()[:12]
