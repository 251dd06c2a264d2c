"""Likely neighbours by PyNNDescent, for rows too many to compare in every pair."""

import numpy as np

from ..arrays import Array, is_sparse
from ..runtime.child import Emit, in_child
from ..runtime.compiling import make_caches_optional
from ..runtime.threads import in_parallel, spans
from .space import PointSpace, Space

# Pairs times the cost of each. The exact search then takes about as long as compiling the library.
_TOO_SLOW = 6e12
_SPARE = 10


def is_worthwhile(space: Space) -> bool:
    if not isinstance(space, PointSpace) or is_sparse(space.points):
        return False
    # Each of these rises with the straight distance between the prepared rows.
    straight = space.metric in ("euclidean", "cosine", "correlation")
    return straight and len(space) ** 2 * (space.points.shape[1] + 100) > _TOO_SLOW


def likely_neighbours(space: Space, k: int) -> tuple[Array, Array]:
    """For each row, the exact distances to some more than `k` candidates, and those candidates."""
    points, count = space.points, min(k + _SPARE, len(space))
    (found,) = in_child(_descend, "Finding neighbours", points=points.astype(np.float32), k=count)
    rows = found["rows"].astype(np.int64)

    def squares(part: slice) -> Array:
        offsets = points[rows[part]] - points[part, None]
        return np.einsum("ijk,ijk->ij", offsets, offsets)

    parts = spans(len(rows), 2**19 // (count * points.shape[1]))
    squared = np.vstack(in_parallel(squares, parts, "Finding neighbours"))
    return np.sqrt(squared) if space.euclidean else squared / 2, rows


def _descend(emit: Emit, points: Array, k: Array) -> None:
    make_caches_optional()
    from pynndescent import NNDescent

    # On one thread, as its result depends on their number.
    emit(rows=NNDescent(points, n_neighbors=int(k), random_state=0, n_jobs=1).neighbor_graph[0])  # type: ignore
