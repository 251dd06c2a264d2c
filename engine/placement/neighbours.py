"""Placing a row among its nearest fitted rows."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Table, is_sparse
from ..geometry.neighbours import Neighbours, nearest
from ..geometry.space import Space
from ..records import record


@record("by-neighbours")
@dataclass(frozen=True, eq=False)
class ByNeighbours:
    """Each row is rebuilt from its nearest fitted rows, and goes to the same blend of theirs."""

    k: int = 10
    folded: bool = False  # the map unrolls the data at its true size, so near rows may lie apart

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        near = nearest(fitted, rows, self.k)
        scale = np.maximum(near.distances[:, -1:], 1e-150)
        closeness = 1 / np.maximum(near.distances / scale, 1e-9) ** 2
        if self.folded:
            closeness[parted_on_map(near, coords)] = 1e-12
        if fitted.euclidean and not is_sparse(rows):
            offsets = (fitted.points[near.rows] - rows[:, None]) / scale[:, None]
            # The penalty on far neighbours keeps a row from being flung outside them.
            gram = offsets @ offsets.mT + 0.1 * np.eye(closeness.shape[1]) / closeness[:, None]
            closeness = np.linalg.solve(gram, np.ones((*closeness.shape, 1)))[..., 0]
        return np.einsum(
            "ik,ikq->iq", closeness / closeness.sum(1, keepdims=True), coords[near.rows]
        )


def parted_on_map(near: Neighbours, coords: Array) -> Array:
    """A mask of the neighbours that an unrolled map puts far from the nearest one."""
    apart = np.linalg.norm(coords[near.rows] - coords[near.rows[:, :1]], axis=2)
    return apart > 3 * (near.distances + near.distances[:, :1])
