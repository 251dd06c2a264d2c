"""Making a Dataset of whatever a program passes in."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Table, dense, is_sparse
from ..errors import LowdimError
from ..wording import counted, listed
from .dataset import Dataset, numbered
from .matrices import checked_distances, is_plainly_distances

_RECOGNISED = 'The array was read as a matrix of distances. For a table, give metric="euclidean".'

# Programs map one array many times, and naming its rows takes as long as a PCA of them.
_last_numbered = lru_cache(1)(numbered)


def as_dataset(data: Any, precomputed: bool | None = False) -> Dataset:
    """A Dataset as it is; any array-like as a table, or as a distance matrix if `precomputed`.

    With None, an array is a distance matrix if it plainly is one.
    """
    if isinstance(data, Dataset):
        if data.kind == "distances" or not precomputed:
            return data
        matrix, notes = checked_distances(dense(data.numbers), data.names)
        changes = {"kind": "distances", "numbers": matrix, "columns": data.names, "notes": notes}
        return replace(data, reading=None, sample=None, bare=False, **changes)
    numbers = as_numbers(_uncondensed(data) if precomputed else data)
    names = _last_numbered(numbers.shape[0]).copy()
    if precomputed or (precomputed is None and is_plainly_distances(numbers)):
        matrix, notes = checked_distances(dense(numbers), names)
        if not precomputed:
            notes.insert(0, _RECOGNISED)
        return Dataset("distances", matrix, names, names, notes=notes, bare=True)
    given = getattr(data, "columns", None)
    unnamed = (f"column {number + 1}" for number in range(numbers.shape[1]))
    return Dataset(
        "table", numbers, names, list(map(str, unnamed if given is None else given)), bare=True
    )


def _uncondensed(data: Any) -> Any:
    """The square form of one triangle in a flat array, as SciPy's `pdist` gives it."""
    if not isinstance(data, np.ndarray) or data.ndim != 1 or data.dtype.kind not in "iuf":
        return data
    from scipy.spatial.distance import is_valid_y, squareform

    return squareform(data) if is_valid_y(data) else data


def as_numbers(data: Any) -> Table:
    """An array-like as a 2-D array of floats, sparse if it was."""
    if is_sparse(data) and data.ndim == 2:
        from scipy.sparse import csr_array

        return csr_array(data, dtype=np.float64)
    try:
        array = np.asanyarray(dense(data) if is_sparse(data) else data)
        if np.iscomplexobj(array):
            raise TypeError("some are complex")
        single = array.dtype.kind == "f" and array.dtype.itemsize == 4
        array = array.astype(np.float32 if single else np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise LowdimError(
            f"The data is not a table of real numbers: {error}.",
            remedy="Pass rows of equal length that hold only numbers, or open a file with load().",
        ) from None
    if array.ndim != 2 or not array.size:
        raise LowdimError(
            f"The data has shape {array.shape}, and a table needs rows and columns.",
            remedy="Pass a 2-D array with one row for each item.",
        )
    return np.asarray(np.ma.filled(array, np.nan))


def matched_columns(new_rows: Any, data: Dataset) -> Dataset:
    """New rows with the columns of `data`: by name if both have names, or else by position."""
    named = isinstance(new_rows, Dataset) or hasattr(new_rows, "columns")
    if not named and not is_sparse(new_rows):
        new_rows = np.atleast_2d(np.asanyarray(new_rows, getattr(new_rows, "dtype", object)))
    rows, wanted = as_dataset(new_rows), data.columns if data.kind == "table" else data.names
    if not named or rows.columns == wanted or (data.bare and not set(wanted) & set(rows.columns)):
        if len(rows.columns) != len(wanted):
            raise LowdimError(
                f"The new rows have {counted(len(rows.columns), 'column')}, "
                f"but the map was made from {len(wanted):,}.",
                remedy="Give them the same columns, in the same order.",
            )
        return replace(rows, columns=wanted)
    position = {name: column for column, name in enumerate(rows.columns)}
    if missing := [name for name in wanted if name not in position]:
        raise LowdimError(
            f"The new rows lack {counted(len(missing), 'column')}: {listed(missing)}.",
            remedy="Give them the columns that the map was made from, under the same names.",
        )
    numbers = rows.numbers[:, [position[name] for name in wanted]]
    return replace(rows, kind="table", numbers=numbers, columns=wanted)
