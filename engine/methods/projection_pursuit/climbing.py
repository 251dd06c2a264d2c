"""Climbing a projection index over orthonormal frames."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from ...geometry.sphering import Sphered, polar
from ...runtime.progress import report
from .indices import Index, holes

_LONGEST_STEP, _SHORTEST_STEP = 0.5, 1e-6


def pursue(
    data: Sphered,
    index: Index,
    dims: int,
    starts: int,
    iterations: int,
    trial_rows: int,
    rng: np.random.Generator,
) -> list[Array]:
    """The frames along the best of several climbs, the first from the leading components.

    Starts are compared on at most `trial_rows` rows, and the winner climbs on with all of them.
    """
    count, size = data.rows.shape
    if size <= dims:
        return [np.eye(size)]
    sample = np.sort(rng.permutation(count)[:trial_rows])
    rows, shares = data.rows[sample].T.copy(), data.shares[sample] / data.shares[sample].sum()
    best, highest = [], -np.inf
    for attempt in range(starts):
        first = polar(rng.standard_normal((size, dims))) if attempt else np.eye(size, dims)
        if attempt % 2 and index is not holes:
            # The other indices are rough, and a climb of the smooth one gets past their foothills.
            *_, (first, _) = _climb(rows, shares, holes, first, iterations, attempt / starts)
        climb = list(_climb(rows, shares, index, first, iterations, attempt / starts))
        # Climbs to one summit differ by a turn of the map, which rounding must not choose.
        if climb[-1][1] > highest + 1e-6 * abs(climb[-1][1]):
            best, highest = climb, climb[-1][1]
    if len(sample) < count:
        best = _climb(data.rows.T.copy(), data.shares, index, best[-1][0], iterations, None)
    return [frame for frame, _ in best]


def _climb(
    rows: Array, shares: Array, index: Index, frame: Array, iterations: int, done: float | None
) -> Iterator[tuple[Array, float]]:
    """Conjugate gradients along the frames' surface, halving a step until the index rises."""
    value, gradient = index(frame.T @ rows, shares)
    yield frame, value
    step, slow = _LONGEST_STEP, 0
    direction = slope = np.zeros_like(frame)
    for _ in range(iterations):
        earlier, slope = slope, _tangent(frame, rows @ gradient.T)
        carried = max(0, np.vdot(slope, slope - earlier) / (np.vdot(earlier, earlier) or np.inf))
        direction = slope + carried * _tangent(frame, direction)
        if np.vdot(direction, slope) < 0.1 * np.linalg.norm(direction) * np.linalg.norm(slope):
            direction = slope
        length = np.linalg.norm(direction)
        while True:
            report("Searching for the best view", done)
            if step < _SHORTEST_STEP or length < 1e-14:
                return
            trial = polar(frame + step / length * direction)
            higher, gradient = index(trial.T @ rows, shares)
            if higher - value > 0.3 * step / length * np.vdot(direction, slope):
                break
            step /= 2
        slow = slow + 1 if higher - value < 1e-7 * abs(value) else 0
        frame, value, step = trial, higher, min(2 * step, _LONGEST_STEP)
        yield frame, value
        if slow == 3:
            return


def _tangent(frame: Array, direction: Array) -> Array:
    overlap = frame.T @ direction
    return direction - frame @ (overlap + overlap.T) / 2
