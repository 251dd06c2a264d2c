"""Placing rows on a map that has tears, where a blend of neighbours could land in a gap."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Table
from ..geometry.neighbours import nearest
from ..geometry.space import Space
from ..records import record


@record("by-consensus")
@dataclass(frozen=True, eq=False)
class ByConsensus:
    """Each row goes among those of its nearest fitted rows that lie together on the map."""

    k: int = 8

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        near = nearest(fitted, rows, self.k)
        distances, places = np.maximum(near.distances, 1e-150), coords[near.rows]
        votes = (distances[:, :1] / distances) ** 4
        gaps = np.sqrt(
            sum((axis[:, None] - axis[..., None]) ** 2 for axis in coords.T[:, near.rows])
        )
        medoids = np.einsum("ijk,ik->ij", gaps, votes).argmin(axis=1)
        from_medoid = gaps[np.arange(len(gaps)), medoids]
        reach = np.maximum(np.sort(from_medoid, axis=1)[:, [(near.rows.shape[1] - 1) // 2]], 1e-12)
        votes /= (1 + (from_medoid / reach) ** 2) ** 2
        return np.einsum("ik,ikq->iq", votes / votes.sum(axis=1, keepdims=True), places)
