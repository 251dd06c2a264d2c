"""Finding rows that are equal, to rounding."""

import numpy as np

from ..arrays import Array, Table, dense
from ..data.row_map import RowMap
from ..linalg.pca import project
from ..runtime.threads import spans

# Prepared rows are of about size 1.
_TOLERANCE = 1e-12


def fingerprints(rows: Table) -> Array:
    """One number for each row, close for equal rows and otherwise almost never."""
    direction = np.random.default_rng(0).uniform(0.5, 1, (rows.shape[1], 1)) / rows.shape[1]
    return project(rows, np.zeros(rows.shape[1]), direction)[:, 0]


def _equal(a: Table, first: Array, b: Table, second: Array, tolerance: float) -> Array:
    gaps = [
        dense(abs(a[first[part]] - b[second[part]]).max(axis=1))
        for part in spans(len(first), 2**20 // a.shape[1])
    ]
    return np.concatenate([np.empty(0), *gaps]) <= tolerance


def distinct_rows(rows: Table, size: float = 1.0, prints: Array | None = None) -> RowMap:
    """One row for each set of equal ones."""
    prints = fingerprints(rows) if prints is None else prints
    order = np.argsort(prints)
    suspects = np.flatnonzero(np.diff(prints[order]) <= _TOLERANCE * size)
    same = _equal(rows, order[suspects], rows, order[suspects + 1], _TOLERANCE * size)
    if not same.any():
        return RowMap.keeping(np.arange(len(order)), len(order))
    starts = np.ones(len(order), bool)
    starts[suspects[same] + 1] = False
    leader = np.empty_like(order)
    leader[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    return RowMap.grouping(leader)


class DuplicateFinder:
    """Looks new rows up among known ones."""

    def __init__(self, known: Table) -> None:
        prints = fingerprints(known)
        self._known, self._order = known, np.argsort(prints)
        self._midpoints = (prints[self._order[1:]] + prints[self._order[:-1]]) / 2

    def __call__(self, rows: Table) -> Array:
        """For each row, the known row that equals it, or -1."""
        closest = self._order[np.searchsorted(self._midpoints, fingerprints(rows))]
        same = _equal(rows, np.arange(len(closest)), self._known, closest, _TOLERANCE)
        return np.where(same, closest, -1)
