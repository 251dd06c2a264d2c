"""The options that every Numba kernel shares.

Numba's cache does not notice a change in another file, so a kernel calls only kernels of its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Unsigned indices spare the test for negative ones, which would keep a loop from vectorising.
index: Any = numba.uint64


def _compiler(fastmath: set[str]) -> Callable[[F], F]:
    return numba.njit(nogil=True, cache=True, error_model="numpy", fastmath=fastmath)  # type: ignore


def kernel(function: F) -> F:
    """Compile with IEEE arithmetic, for code that may meet NaN or infinity."""
    return _compiler(set())(function)


def fast_kernel(function: F) -> F:
    """Compile for finite numbers only, and let sums be reordered so that they vectorise."""
    return _compiler({"contract", "nnan", "ninf", "nsz", "reassoc"})(function)
