"""How the innermost loops are compiled."""

from typing import cast

import numba

from markerscope.compiled import Function


def inner_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing and may add up in any order.

    Reordering lets its sums use SIMD. Without reference counts, a call costs next to nothing.
    """
    compile_it = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}, _nrt=False
    )
    return cast(Function, compile_it(function))
