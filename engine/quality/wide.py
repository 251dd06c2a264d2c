"""Trustworthiness of wide tables, where nearly all the time goes to the matrix of distances.

Single precision halves that time. The few ranks that it leaves in doubt are settled in double.
"""

import numpy as np

from ..arrays import Array, is_sparse
from ..geometry.space import Space
from ..runtime.compiling import fast_kernel, index
from ..runtime.threads import in_parallel, spans
from .neighbourhoods import TIED, Tally, nearest_in
from .pairing import NO_PAIR, Pairing

# More than single precision loses in two products, relative to the rows' squared lengths.
_DOUBT = 8e-6
_PROBED_ROWS = 16
_MOST_TIED = 0.2


def suits_single_precision(data: Space) -> bool:
    """Not where many distances are too close to tell apart, as each would be worked out again."""
    if not data.euclidean or is_sparse(data.points):
        return False
    squares = np.sort(np.square(data.block(slice(_PROBED_ROWS))), axis=1)
    sizes = np.vecdot(data.points[:_PROBED_ROWS], data.points[:_PROBED_ROWS])[:, None]
    return bool(np.mean(np.diff(squares) < _DOUBT * (sizes + squares[:, 1:])) < _MOST_TIED)


def intrusions(pairing: Pairing, k: int, stage: str) -> list[Tally]:
    count, points = len(pairing), np.ascontiguousarray(pairing.data.points)
    rough = pairing.data.take(np.arange(count), np.float32).new_matrix()

    def measure(rows: slice) -> Tally:
        on_map = pairing.map.block(rows)
        np.fill_diagonal(on_map[:, rows], NO_PAIR)
        beyond = _ranks_beyond(rough, points, rows.start, nearest_in(on_map, k), TIED)
        return Tally(len(on_map), len(on_map) * (count - 1), beyond)

    return in_parallel(measure, spans(count, 2**17 // count), stage)


@fast_kernel
def _ranks_beyond(rough: Array, points: Array, start: int, chosen: Array, tied: float) -> int:
    total, count, k = 0, len(points), chosen.shape[1]
    for i in range(start, start + len(chosen)):
        size = 0.0
        for f in range(index(points.shape[1])):
            size += points[i, f] * points[i, f]
        for turn in range(k):
            own: int = np.int64(chosen[i - start, turn])  # type: ignore
            squared = np.float64(rough[i, own]) ** 2
            doubt = _DOUBT * (size + squared)
            low = np.float32(np.sqrt(max(squared - doubt, 0.0)))
            high = np.float32(np.sqrt(squared + doubt))
            rank, exact = int(rough[i, i] >= low), -1.0
            for left in range(0, count, 128):
                first, last = index(left), index(min(left + 128, count))
                below = within = np.int32(0)
                for j in range(first, last):
                    below = np.int32(below + np.int32(rough[i, j] < low))
                    within = np.int32(within + np.int32(rough[i, j] <= high))
                rank += int(below)
                if within - below == (left <= own < left + 128):
                    continue
                exact = _distance(points, i, own) if exact < 0 else exact
                for j in range(left, min(left + 128, count)):
                    if low <= rough[i, j] <= high and j != own and j != i:
                        gap = _distance(points, i, j) - exact
                        rank += j < own if abs(gap) <= tied * exact else gap < 0
            total += max(0, rank - k)
    return total


@fast_kernel
def _distance(points: Array, i: int, j: int) -> float:
    squared = 0.0
    for f in range(index(points.shape[1])):
        squared += (points[i, f] - points[j, f]) * (points[i, f] - points[j, f])
    return np.sqrt(squared)
