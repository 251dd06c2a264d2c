"""Putting further rows on a non-metric map."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Table
from ...geometry.space import Space
from ...optimise.monotone_ranking import Ranking
from ...placement.stress import place_by_stress
from ...records import record
from ...runtime.compiling import fast_kernel, index

# The table has 512 steps to each doubling of distance, and is indexed by a float's leading bits.
_DROPPED_BITS = 14
_OCTAVES = 24
_WIDE_TIE = 0.02
_TIE_ROUNDS = 4


@record("by-rank")
@dataclass(frozen=True, eq=False)
class ByRank:
    """Each distance is turned into the map's by the monotone fit, and the row placed by stress.

    A distance that many pairs share may take any length from `lowest` to `highest`.
    """

    first_step: int
    lowest: Array
    highest: Array
    stretch: float  # stress-1 is least where the lengths are this much longer than their fits

    @staticmethod
    def of(ranking: Ranking, coords: Array) -> "ByRank":
        lengths = ranking.lengths(coords)
        fitted, starts, sizes = (
            ranking.disparities(lengths),
            ranking.edges[:-1],
            np.diff(ranking.edges),
        )
        knots = np.add.reduceat(ranking.distances, starts, dtype=float) / sizes
        levels = np.add.reduceat(fitted, starts) / sizes
        top = max(float(knots[-1]), 1e-30)
        first, last = _steps(np.array([top / 2**_OCTAVES, top * 2**8]))
        steps = np.arange(first, last + 1, dtype=np.int32) << _DROPPED_BITS
        distances = (steps + 2 ** (_DROPPED_BITS - 1)).view(np.float32)
        # Outside the fitted range, lengths grow in proportion.
        lowest = np.interp(
            distances, np.r_[0, knots, top * 2**9], np.r_[0, levels, levels[-1] * 2**9]
        )
        highest = lowest.copy()
        for tie in np.flatnonzero((sizes > max(1, _WIDE_TIE * len(ranking))) & ~ranking.pooled):
            own, step = fitted[starts[tie] :][: sizes[tie]], max(0, _steps(knots[[tie]])[0] - first)
            lowest[step], highest[step] = own.min(), own.max()
        stretch = np.vdot(lengths, lengths) / max(np.vdot(lengths, fitted), 1e-300)
        return ByRank(int(first), lowest, highest, float(stretch))

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        distances = fitted.reach(rows).astype(np.float32)
        spots, targets = coords[distances.argmin(axis=1)], np.empty(distances.shape)
        axes, table = np.ascontiguousarray(coords.T), (self.first_step, self.lowest, self.highest)
        for _ in range(1 if np.array_equal(self.lowest, self.highest) else _TIE_ROUNDS):
            _look_up(targets, distances.view(np.int32), *table, self.stretch, spots, axes)
            spots = place_by_stress(targets, coords, fitted.weights, sammon=False)
        return spots


def _steps(distances: Array) -> Array:
    return distances.astype(np.float32).view(np.int32) >> _DROPPED_BITS


@fast_kernel
def _look_up(
    targets: Array,
    bits: Array,
    first: int,
    lowest: Array,
    highest: Array,
    stretch: float,
    spots: Array,
    axes: Array,
) -> None:
    for i in range(len(bits)):
        for j in range(index(bits.shape[1])):
            step = index(min(max((bits[i, j] >> _DROPPED_BITS) - first, 0), len(lowest) - 1))
            target = lowest[step]
            if highest[step] > target:
                squared = 0.0
                for q in range(len(axes)):
                    squared += (spots[i, q] - axes[q, j]) * (spots[i, q] - axes[q, j])
                target = min(max(np.sqrt(squared), target), highest[step])
            targets[i, j] = stretch * target
