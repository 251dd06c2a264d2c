"""Nearest neighbours, under any metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, Table, is_sparse
from ..errors import LowdimError
from ..runtime.threads import in_parallel, spans
from ..wording import counted
from .approximate_neighbours import likely_neighbours
from .shortlists import Shortlists, sorting_keys
from .space import Space

_EXACT_ROWS = 5_000
_MATRIX_CELLS = 128  # rows that store this many values are slow to measure twice
_TREE_COLUMNS = 6
_TREE_ROWS = 3_000
# A search finds at least this many, as a later run will likely ask for a few more.
_LEAST_SEARCH = 16
_WIDE_SEARCH = 48  # of the searches for this many or more, only the last is kept


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each row, its nearest rows and their distances, nearest first."""

    rows: Array
    distances: Array
    order: Array | None = None  # of the rows, so that like ones are together; if it came free

    def first(self, k: int) -> "Neighbours":
        rows = np.ascontiguousarray(self.rows[:, :k], np.int64)
        return Neighbours(rows, np.ascontiguousarray(self.distances[:, :k], float))


def neighbour_count(k: int | None, automatic: int, space: Space) -> int:
    """The user's K, refused if the data cannot bear it, or else the automatic K, adapted."""
    most = len(space) - 1
    if k is not None and k > most:
        raise LowdimError(
            f"Each row needs {k:,} neighbours, "
            f"but the data has {counted(len(space), 'distinct row')}.",
            remedy=f"Use at most {most:,} neighbours, or leave K on automatic.",
            parameter="k",
        )
    return min(automatic, most) if k is None else k


def neighbours(space: Space, k: int) -> Neighbours:
    """Each row's `k` nearest other rows. Ties go to the earlier row."""
    return known_neighbours(space, k).first(k)


def known_neighbours(space: Space, k: int) -> Neighbours:
    """At least `k` for each row, as they are stored: shared, and perhaps in single precision."""
    k = min(max(k, _LEAST_SEARCH), len(space) - 1)
    if space.points is not None and len(space) > max(_EXACT_ROWS, 40 * k) and not _tree(space):
        # It finds other rows for another K, and a map must not depend on the last one made.
        k = -(-k // _LEAST_SEARCH) * _LEAST_SEARCH
        key = "likely neighbours", min(k, _WIDE_SEARCH)
        return space.remember_last(key, k, lambda: _likely(space, k))
    known = space.cache.get("neighbours")
    if known is None or known.rows.shape[1] < k:
        known = space.cache["neighbours"] = _exact(space, None, k)
    return known


def nearest(space: Space, described: Table, k: int) -> Neighbours:
    """The `k` rows of `space` that are nearest to each described row."""
    return _exact(space, described, min(k, len(space)))


def _likely(space: Space, k: int) -> Neighbours:
    *arrays, share = likely_neighbours(space, k)
    found = Neighbours(*arrays)
    short = np.flatnonzero(np.isinf(found.distances[:, -1]))
    for part in spans(len(short), 2**21 // len(space)):
        rows = short[part]
        found.rows[rows], found.distances[rows] = _from_all(space, space.describe(rows), rows, k)
    space.remarks[:] = [f"Neighbours were found approximately: {share:.0%} of them, in a sample."]
    return found


def _exact(space: Space, described: Table, k: int) -> Neighbours:
    """`described` is None for the space's own rows."""
    own = described is None
    count, tree = len(space) if own else described.shape[0], _tree(space)
    order = tree.indices if own and tree else None
    found = Neighbours(np.empty((count, k), np.int64), np.empty((count, k)), order)
    matrix = space.new_matrix() if own and _repays_matrix(space) else None

    def search(span: slice) -> None:
        rows = np.arange(span.start, span.stop) if order is None else order[span]
        if matrix is not None:
            found.rows[rows], found.distances[rows] = _least(matrix[span], rows, k)
            return
        queries = space.describe(rows) if own else described[span]
        skipped = rows if own else np.full(len(rows), -1)
        find = _from_tree if tree else _from_all
        found.rows[rows], found.distances[rows] = find(space, queries, skipped, k)

    chunk = 1_024 if tree else int(np.clip(2**21 // len(space), 8, 256))
    in_parallel(search, spans(count, chunk), "Finding neighbours")
    return found


def _repays_matrix(space: Space) -> bool:
    """Whether it is quicker to store each distance than to measure it both ways."""
    if space.points is None or len(space) > _EXACT_ROWS:
        return False
    return space.points.size >= _MATRIX_CELLS * len(space)


def _from_all(space: Space, queries: Table, skipped: Array, k: int) -> tuple[Array, Array]:
    return _least(space.reach(queries), skipped, k)


def _least(distances: Array, skipped: Array, k: int) -> tuple[Array, Array]:
    lists = Shortlists(skipped, k)
    lists.offer(np.arange(len(distances)), distances)
    rows = lists.best()[0]
    return rows, np.take_along_axis(distances, rows, axis=1)


def _from_tree(space: Space, queries: Table, skipped: Array, k: int) -> tuple[Array, Array]:
    # The spares let ties at the last place go to the earlier row.
    distances, rows = _tree(space).query(queries, min(k + 8, len(space)))
    distances[rows == skipped[:, None]] = np.inf
    places = sorting_keys(distances, rows).argsort(axis=1)[:, :k]
    return np.take_along_axis(rows, places, axis=1), np.take_along_axis(distances, places, axis=1)


def _tree(space: Space) -> Any:
    if not space.euclidean or len(space) < _TREE_ROWS or is_sparse(space.points):
        return None
    if space.points.shape[1] > _TREE_COLUMNS:
        return None
    from scipy.spatial import KDTree

    return space.remember("tree", lambda: KDTree(space.points, balanced_tree=False))
