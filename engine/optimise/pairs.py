"""Every pair's target distance, laid out so that the loops over them vectorise.

Round r of the table holds the pairs (i, j) with i + j = r or r + n. No row appears twice in a
round, and its pairs are two runs of rows read from opposite ends, so a round needs no gathers
and can move all of its rows in place. Each kernel takes the axes twice, as `near` and `far`:
the compiler then checks at run time that the two ends do not overlap, where it would otherwise
give up.
"""

import numpy as np

from ..arrays import Array
from ..geometry.space import Space
from ..runtime.compiling import fast_kernel, index, kernel
from ..runtime.threads import in_parallel, spans

_SAMPLE = 96
_PANEL = 192
# Below this many rows double precision costs nothing that anyone would notice.
_DOUBLE_ROWS = 400
# Single precision cannot hold detail that is this much smaller than the map.
_DOUBLE_RANGE = 1e-4


class Pairs:
    """A space's distances in units of their mean, for its rows in a shuffled order.

    The error is the sum of m_i m_j w (d - target)^2 over that of m_i m_j w target^2. The m are
    the rows' weights, and w is 1 / target for Sammon's error and otherwise 1.
    """

    def __init__(self, space: Space, sammon: bool, rng: np.random.Generator) -> None:
        count = len(space)
        self.sammon = sammon
        self.order = rng.permutation(count)
        self.dtype: type = np.float64 if count <= _DOUBLE_ROWS else np.float32
        shuffled = space.take(self.order, self.dtype)
        self.unit, self.reach = _scales(shuffled)
        if self.dtype is np.float32 and np.quantile(self.reach, 0.1) < _DOUBLE_RANGE:
            self.dtype = np.float64
            shuffled = space.take(self.order)
        weights = shuffled.weights
        self.masses = (
            None if np.ptp(weights) == 0 else (weights / weights.mean()).astype(self.dtype)
        )
        self._targets = np.empty((count, count // 2), self.dtype)
        # Distinct points are never at distance zero, though single precision may say so.
        floor = 1e-9 if space.points is not None and self.dtype is np.float32 else 0.0

        def pack(rows: slice) -> float:
            panel = shuffled.block(rows, slice(rows.start, count))
            return _pack(self._targets, panel, rows.start, 1 / self.unit, floor)

        self.least = min(in_parallel(pack, spans(count, _PANEL), "Measuring distances"))

    def __len__(self) -> int:
        return len(self.order)

    def to_axes(self, coords: Array) -> Array:
        """From a map of the space to one row for each axis, in this table's order and units."""
        return np.ascontiguousarray(coords[self.order].T / self.unit, self.dtype)

    def to_coords(self, axes: Array) -> Array:
        coords = np.empty(axes.shape[::-1])
        coords[self.order] = axes.T
        return coords * self.unit

    def relax(self, axes: Array, rates: Array, rounds: Array, first: float, last: float) -> None:
        """Move the rows of each pair in `rounds` toward their target, with a falling step."""
        each, fall = tuple(axes), (last / first) ** (1 / len(rounds))
        _relax(each, each, self.masses, rates, self._targets, rounds, first, fall, self.sammon)

    def stress(self, axes: Array, rounds: int | None = None) -> float:
        """The error over all pairs, or over those of the first few rounds."""
        return self._evaluate(axes, None, min(rounds or len(self), len(self)))[0]

    def stress_and_gradient(self, axes: Array) -> tuple[float, Array]:
        gradient = np.zeros(axes.shape, self.dtype)
        stress, total = self._evaluate(axes, tuple(gradient), len(self))
        return stress, gradient * (2 / total)

    def _evaluate(
        self, axes: Array, slopes: tuple[Array, ...] | None, count: int
    ) -> tuple[float, float]:
        each = tuple(axes.astype(self.dtype, copy=False))

        def evaluate(rounds: slice) -> tuple[float, float]:
            known = self.masses, self._targets, rounds.start, rounds.stop, self.sammon
            return _stress(each, each, slopes, slopes, *known)

        parts = spans(count, count if slopes else 2**21 // len(self))
        error, total = np.sum(in_parallel(evaluate, parts), axis=0)
        return error / (total or 1), total


def _scales(space: Space) -> tuple[float, Array]:
    """The mean distance, and in that unit each row's harmonic mean distance to the others."""
    sample = space.block(slice(None), slice(_SAMPLE)).astype(np.float64)
    known = sample > 0
    unit = float(sample.mean(where=known)) if known.any() else 1.0
    sample = np.where(known, sample / unit, 1.0)
    # One near duplicate must not pass for a crowded neighbourhood.
    rank = min(3, sample.shape[1] - 1)
    return unit, 1 / np.mean(1 / np.maximum(sample, np.partition(sample, rank)[:, [rank]]), axis=1)


@kernel
def _pack(targets: Array, panel: Array, start: int, factor: float, floor: float) -> float:
    """Store a panel's pairs, with -1 for a missing one, and return its least positive target."""
    count, (height, width) = len(targets), panel.shape
    least = np.inf
    for diagonal in range(1, height + width - 1):
        total = 2 * start + diagonal
        turn = total if total < count else total - count
        offset = start if total < count else start + (turn + 1) // 2 - turn - 1
        for i in range(max(0, diagonal - width + 1), min(height, (diagonal + 1) // 2)):
            target = panel[index(i), index(diagonal - i)] * factor
            target = max(target, floor) if target >= 0 else -1
            targets[turn, index(offset + i)] = target
            if 0 < target < least:
                least = target
    return float(least)


@fast_kernel
def _relax(
    near: tuple[Array, ...],
    far: tuple[Array, ...],
    masses: Array | None,
    rates: Array,
    targets: Array,
    rounds: Array,
    first_step: float,
    fall: float,
    sammon: bool,
) -> None:
    count, real = len(targets), targets.dtype.type
    slope, base = real(sammon), real(not sammon)
    for turn in rounds:
        step, slot = real(first_step), index(0)
        first_step *= fall
        for total in range(turn, 2 * count - 1, count):
            low = max(0, total - count + 1)
            length = index((total - 2 * low + 1) // 2)
            for t in range(length):
                i, j, target = index(low) + t, index(total - low) - t, targets[turn, slot + t]
                squared = real(1e-30)
                for q in range(len(near)):
                    squared += (near[q][i] - far[q][j]) * (near[q][i] - far[q][j])
                share_i, share_j = rates[i], rates[j]
                if masses is not None:
                    share_i, share_j = share_i * masses[j], share_j * masses[i]
                softness = slope * target + base
                # The cap keeps a pair from overshooting its target.
                pull = step / max(softness, step * (share_i + share_j))
                pull = pull if (target >= 0) & (softness > 0) else real(0)
                pull -= pull * target / np.sqrt(squared)
                for q in range(len(near)):
                    y_i, y_j = near[q][i], far[q][j]
                    near[q][i] = y_i - pull * (y_i - y_j) * share_i
                    far[q][j] = y_j + pull * (y_i - y_j) * share_j
            slot += length


@fast_kernel
def _stress(
    near: tuple[Array, ...],
    far: tuple[Array, ...],
    near_slopes: tuple[Array, ...] | None,
    far_slopes: tuple[Array, ...] | None,
    masses: Array | None,
    targets: Array,
    first: int,
    last: int,
    sammon: bool,
) -> tuple[float, float]:
    """The error's two sums over some rounds. Adds half of the first one's gradient to `slopes`."""
    count, real = len(targets), targets.dtype.type
    slope, base = real(sammon), real(not sammon)
    error = norm = 0.0
    for turn in range(first, last):
        slot = index(0)
        for total in range(turn, 2 * count - 1, count):
            low = max(0, total - count + 1)
            length = index((total - 2 * low + 1) // 2)
            run_error = run_norm = real(0)
            for t in range(length):
                i, j, target = index(low) + t, index(total - low) - t, targets[turn, slot + t]
                squared = real(1e-36)
                for q in range(len(near)):
                    squared += (near[q][i] - far[q][j]) * (near[q][i] - far[q][j])
                distance, softness = np.sqrt(squared), slope * target + base
                weight = real(1) / softness if (target >= 0) & (softness > 0) else real(0)
                if masses is not None:
                    weight *= masses[i] * masses[j]
                run_error += weight * (distance - target) * (distance - target)
                run_norm += weight * target * target
                if near_slopes is not None and far_slopes is not None:
                    pull = weight * (distance - target) / distance
                    for q in range(len(near)):
                        force = pull * (near[q][i] - far[q][j])
                        near_slopes[q][i] += force
                        far_slopes[q][j] -= force
            error, norm, slot = error + run_error, norm + run_norm, slot + length
    return error, norm
