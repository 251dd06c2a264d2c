"""Data of the same size, with nothing left of how its values go together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array, Table, is_sparse
from ...data.dataset import Dataset
from ...runtime.threads import serial_blas

_ORDERS = 64  # random orders of the rows, which the columns of a sparse table share
_HELD = 0.99  # of a matrix's variance; the rest may be only rounding
# A matrix that needs hardly more axes than its map has is itself a sign of structure.
_SPARE_AXES = 3


def shuffler(data: Dataset, dims: int) -> tuple[Callable[[np.random.Generator], Dataset], str]:
    """What makes each shuffle for a map of `dims` axes, and what it does in words."""
    if data.kind != "distances":
        return partial(_shuffled_table, data), "Each column's values were shuffled among the rows"
    points = _principal_coordinates(data.numbers, dims + _SPARE_AXES)
    words = (
        f"The matrix's {points.shape[1]} principal coordinates were mixed at random and "
        "shuffled among the rows"
    )
    return partial(_shuffled_matrix, data, points), words


@serial_blas()
def _principal_coordinates(matrix: Array, least: int) -> Array:
    squared = np.square(matrix / np.nanmax(matrix), dtype=float)
    squared[np.isnan(squared)] = np.nanmean(squared)
    squared -= squared.mean(axis=0)
    values, vectors = np.linalg.eigh((squared - squared.mean(axis=1, keepdims=True)) / -2)
    # An axis that is outdone by a negative one is no more than the matrix's own error (Sibson).
    real = np.count_nonzero(values > -values[0])
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    held = int(np.searchsorted(np.cumsum(values), _HELD * values.sum())) + 1
    count = max(min(real, held), least)
    return vectors[:, :count] * np.sqrt(values[:count])


def _shuffled_matrix(data: Dataset, points: Array, rng: np.random.Generator) -> Dataset:
    """Distances that were only dealt out anew would obey no geometry, so even noise would win.

    Principal coordinates are uncorrelated already, and so are mixed before they are shuffled.
    """
    from scipy.spatial.distance import pdist, squareform

    count = points.shape[1]
    mixing = rng.normal(size=(count, count))
    with serial_blas():
        mixed = points @ np.linalg.qr(mixing)[0]
    matrix = squareform(pdist(rng.permuted(mixed, axis=0)))
    return replace(data, numbers=np.where(np.isnan(data.numbers), np.nan, matrix))


def _shuffled_table(data: Dataset, rng: np.random.Generator) -> Dataset:
    labels = {
        name: [data.labels[name][row] for row in rng.permutation(len(data)).tolist()]
        for name in data.own_labels or ()
    }
    return replace(data, numbers=_shuffled_columns(data.numbers, rng), labels=data.labels | labels)


def _shuffled_columns(table: Table, rng: np.random.Generator) -> Table:
    if not is_sparse(table):
        return rng.permuted(table, axis=0)
    from scipy.sparse import csr_array

    # An order for each column would be as large as the dense table. A few, each turned, will do.
    (count, width), cells = table.shape, table.tocoo()
    orders = rng.permuted(np.tile(np.arange(count), (_ORDERS, 1)), axis=1)
    chosen, turns = rng.permutation(width) % _ORDERS, rng.integers(count, size=width)
    rows = (orders[chosen[cells.col], cells.row] + turns[cells.col]) % count
    return csr_array((cells.data, (rows.astype(cells.col.dtype), cells.col)), table.shape)
