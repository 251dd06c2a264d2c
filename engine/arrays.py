"""Names for the kinds of array that pass through the engine."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A dense array or a SciPy CSR array. Left open, as SciPy's sparse types are not annotated.
Table: TypeAlias = Any


def is_sparse(table: Table) -> bool:
    return hasattr(table, "toarray")


def dense(table: Table) -> Array:
    return table.toarray() if is_sparse(table) else np.asarray(table)
