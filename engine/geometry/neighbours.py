"""Nearest neighbours, under any metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, Table, is_sparse
from ..errors import LowdimError
from ..runtime.compiling import index, kernel
from ..runtime.threads import in_parallel, spans
from ..wording import counted
from . import approximate_neighbours as approximate
from .space import Space

_TREE_COLUMNS = 6
_TREE_ROWS = 3_000
# A search finds at least this many, as a later run will likely ask for a few more.
_LEAST_SEARCH = 16


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each row, its nearest rows and their distances, nearest first."""

    rows: Array
    distances: Array

    def first(self, k: int) -> "Neighbours":
        return Neighbours(*(np.ascontiguousarray(a[:, :k]) for a in (self.rows, self.distances)))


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
    known = space.cache.get("neighbours")
    if known is None or known.rows.shape[1] < k:
        found = _search(space, None, min(max(k, _LEAST_SEARCH), len(space) - 1))
        known = space.cache["neighbours"] = found
    return known.first(k)


def nearest(space: Space, described: Table, k: int) -> Neighbours:
    """The `k` rows of `space` that are nearest to each described row."""
    return _search(space, described, min(k, len(space)))


def _search(space: Space, described: Table, k: int) -> Neighbours:
    """`described` is None for the space's own rows."""
    own = described is None
    count = len(space) if own else described.shape[0]
    found = Neighbours(np.empty((count, k), np.int64), np.empty((count, k)))
    tree = _tree(space)
    if own and tree is None and approximate.is_worthwhile(space):
        _select(
            found.rows, found.distances, *approximate.likely_neighbours(space, k), np.arange(count)
        )
        space.remarks.append("With so many rows, each one's neighbours were found approximately.")
        return found

    def search(rows: slice) -> None:
        skipped = np.arange(rows.start, rows.stop) if own else np.full(rows.stop - rows.start, -1)
        queries = space.describe(rows) if own else described[rows]
        if tree is None:
            distances, candidates = space.reach(queries), np.empty((0, 0), np.int64)
        else:
            # The spares let ties at the last place go to the earlier row.
            distances, candidates = tree.query(queries, min(k + 8, len(space)))
        _select(found.rows[rows], found.distances[rows], distances, candidates, skipped)

    chunk = int(np.clip(2**21 // len(space), 32, 256)) if tree is None else 1_024
    in_parallel(search, spans(count, chunk), "Finding neighbours")
    return found


def _tree(space: Space) -> Any:
    if not space.euclidean or len(space) < _TREE_ROWS or is_sparse(space.points):
        return None
    if space.points.shape[1] > _TREE_COLUMNS:
        return None
    from scipy.spatial import KDTree

    return space.remember("tree", lambda: KDTree(space.points, balanced_tree=False))


@kernel
def _select(rows: Array, kept: Array, distances: Array, candidates: Array, skipped: Array) -> None:
    """Keep the smallest of each row of `distances`, whose columns are all rows or `candidates`.

    Distances compare in single precision, so that ties stay ties in any units.
    """
    k, width = rows.shape[1], distances.shape[1]
    for i in range(len(rows)):
        kept[i], rows[i] = np.inf, 2**62
        bound = np.inf
        for left in range(0, width, 32):
            first, last = index(left), index(min(left + 32, width))
            near = False
            for j in range(first, last):
                near |= distances[i, j] <= bound
            for j in range(first, last if near else first):
                value = distances[i, j]
                row = candidates[i, j] if len(candidates) else np.int64(j)
                if not value <= bound or row == skipped[i]:
                    continue
                place = k
                while place > 0 and (np.float32(value), row) < (
                    np.float32(kept[i, place - 1]),
                    rows[i, place - 1],
                ):
                    if place < k:
                        kept[i, place], rows[i, place] = kept[i, place - 1], rows[i, place - 1]
                    place -= 1
                if place < k:
                    kept[i, place], rows[i, place] = value, row
                    bound = kept[i, k - 1] * (1 + 1e-6)
