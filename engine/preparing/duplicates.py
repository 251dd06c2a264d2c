"""Finding rows that are equal, to rounding."""

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from ..data.row_map import RowMap
from ..linalg.pca import project
from ..runtime.threads import serial_blas, spans

# Prepared rows are of about size 1.
_TOLERANCE = 1e-12
_SCREENED, _TRIED = 4, 1_000


def fingerprints(rows: Table) -> Array:
    """One number for each row, close for equal rows and otherwise almost never."""
    direction = np.random.default_rng(0).uniform(0.5, 1, (rows.shape[1], 1)) / rows.shape[1]
    # BLAS's own threads would spin on, and hold up the work that follows.
    with serial_blas():
        return project(rows, np.zeros(rows.shape[1]), direction)[:, 0]


def _equal(a: Table, first: Array, b: Table, second: Array, tolerance: float) -> Array:
    cells = 2**20 if is_sparse(a) else 2**16  # Dense ones then stay in the cache.
    gaps = [
        dense(abs(a[first[part]] - b[second[part]]).max(axis=1))
        for part in spans(len(first), cells // a.shape[1])
    ]
    return np.concatenate([np.empty(0), *gaps]) <= tolerance


def distinct_rows(rows: Table, size: float = 1.0, prints: Array | None = None) -> RowMap:
    """One row for each set of equal ones."""
    count, tolerance = rows.shape[0], _TOLERANCE * size
    order = _suspects(rows, tolerance) if prints is None else _crowded(prints, tolerance)
    same = _equal(rows, order[:-1], rows, order[1:], tolerance)
    if not same.any():
        return RowMap.keeping(np.arange(count), count)
    starts, leader = np.r_[True, ~same], np.arange(count)
    leader[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    return RowMap.grouping(leader)


def _suspects(rows: Table, tolerance: float) -> Array:
    """The rows that may equal another, side by side. A few columns often clear nearly all."""
    if not is_sparse(rows) and rows.shape[1] > 4 * _SCREENED and len(rows) > 8 * _TRIED:
        few = rows[:, :_SCREENED]
        if not len(_crowded(fingerprints(few[:: len(few) // _TRIED]), tolerance)):
            left = _crowded(fingerprints(few), tolerance)
            if len(left) < len(rows) / 8:
                return left[_crowded(fingerprints(rows[left]), tolerance)]
    return _crowded(fingerprints(rows), tolerance)


def _crowded(prints: Array, tolerance: float) -> Array:
    """The rows whose fingerprint is close to another's, and a few more, in fingerprint order.

    Sorting numbers is several times as quick as sorting rows by them, and most rows are distinct.
    """
    rising = np.sort(prints)
    close = np.flatnonzero(np.diff(rising) <= tolerance)
    if not len(close):
        return close
    marked = np.zeros(2**16, bool)
    marked[_last_bits(np.concatenate([rising[close], rising[close + 1]]))] = True
    rows = np.flatnonzero(marked.take(_last_bits(prints)))
    return rows[np.argsort(prints[rows])]


def _last_bits(numbers: Array) -> Array:
    return numbers.view(np.uint64).astype(np.uint16)


class DuplicateFinder:
    """Looks new rows up among known ones."""

    def __init__(self, known: Table) -> None:
        prints = fingerprints(known)
        self._known, self._order = known, np.argsort(prints)
        self._prints = prints[self._order]
        self._midpoints = (self._prints[1:] + self._prints[:-1]) / 2

    def __call__(self, rows: Table) -> Array:
        """For each row, the known row that equals it, or -1."""
        prints = fingerprints(rows)
        # In order, each search begins where the last ended, and stays in the cache.
        order, places = np.argsort(prints), np.empty(len(prints), np.int64)
        places[order] = np.searchsorted(self._midpoints, prints[order])
        gaps = np.abs(self._prints[places] - prints)
        suspects = np.flatnonzero(gaps <= 10 * _TOLERANCE * (1 + np.abs(prints)))
        closest = self._order[places[suspects]]
        same = _equal(rows, suspects, self._known, closest, _TOLERANCE)
        equals = np.full(len(prints), -1)
        equals[suspects[same]] = closest[same]
        return equals
