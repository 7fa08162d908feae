"""Allocators and the compiler keep memory that they are done with. A small host cannot spare it."""

import ctypes
import gc
import platform
from contextlib import suppress

import pyarrow

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def share_one_heap() -> None:
    """Keep Arrow, and each thread, from having a heap of its own."""
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 1 << 21)  # larger blocks go back as they are freed


def free_spent_optimisers() -> None:
    """Have llvmlite free what it made to optimise each loop: 50 MB, once all are compiled.

    It has the method for this, but up to 0.50 at least, a base class's empty one hides it.
    """
    with suppress(ImportError, AttributeError):
        from llvmlite.binding import newpassmanagers as managers

        for manager in (managers.FunctionPassManager, managers.ModulePassManager):
            manager._dispose = managers.NewPassManager._dispose


def return_free_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def collect_garbage() -> None:
    """Python's own collector may not come round for long, and a workbook leaves 60 MB for it."""
    gc.collect()
    return_free_memory()
