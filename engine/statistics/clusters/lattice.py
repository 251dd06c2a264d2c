"""Ratings, counts and categories, whose steps must not be taken for gaps."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, dense
from ...geometry.space import Space

# With more columns, no one column's steps can show.
_MOST_COLUMNS, _MOST_SPECIES = 200, 12
_MOST_CATEGORIES = 50


@dataclass(frozen=True, eq=False)
class Lattice:
    """Ratings, counts and categories leave an empty space between each value and the next.

    That is no gap between clusters, so each row is moved at random within its own cell.
    """

    below: Array  # rows x columns: how far a value's cell reaches
    above: Array
    effects: Array  # columns x axes: how a change in a column moves a point
    is_whole: bool  # every column has steps, so that equal rows are to be expected

    @classmethod
    def of(cls, space: Space, rows: Array, points: Array) -> "Lattice | None":
        is_gower = getattr(space, "metric", "") == "gower"
        most = _MOST_COLUMNS if space.euclidean or is_gower else _MOST_SPECIES
        if space.points is None or space.points.shape[1] > most:
            return None
        table = dense(space.points[rows])
        if is_gower:
            table = np.column_stack([_as_indicators(column) for column in table.T])
        table = table[:, np.ptp(table, axis=0) > 0]
        if table.shape[1] > 1 and all(len(np.unique(column)) == len(rows) for column in table.T):
            return None  # Whole rows may repeat, but no two others share a value.
        cells = np.array([_cells(column, space.weights[rows]) for column in table.T])
        stepped = cells.any(axis=(1, 2))
        if not stepped.any():
            return None
        loadings = np.linalg.lstsq(points - points.mean(axis=0), table - table.mean(axis=0))[0]
        effects = np.linalg.pinv(loadings, rcond=0.2)
        # Where many columns share each axis, their steps fill one another's spaces.
        leverage = np.einsum("ca,ac->c", effects, loadings)
        effects *= np.minimum(1, 1.5 * leverage)[:, None]
        return cls(cells[:, 0].T, cells[:, 1].T, effects, bool(stepped.all()))

    def dither(self, chosen: Array | slice, rng: np.random.Generator) -> Array:
        return rng.uniform(-self.below[chosen], self.above[chosen]) @ self.effects


def _as_indicators(column: Array) -> Array:
    """Gower's categories are whole-number codes, and its other columns have a range of 1."""
    if np.ptp(column) <= 1.5:
        return column
    return (column[:, None] == np.unique(column)[:_MOST_CATEGORIES]).astype(float)


def _cells(column: Array, weights: Array) -> Array:
    """How far below and above each value its cell reaches; zero if few values are tied."""
    values, places = np.unique(column, return_inverse=True)
    if len(values) > weights.sum() / weights.min() / 2:
        return np.zeros((2, len(column)))
    steps = np.diff(values)
    if np.median(steps) < 0.1 * column.std() and np.bincount(places).max() < 0.1 * len(column):
        return np.zeros((2, len(column)))  # only rounding
    # A step far wider than those beside it is a true gap.
    beside = np.pad(steps, 1, mode="reflect") if len(steps) > 1 else np.repeat(steps, 3)
    steps = np.minimum(steps, 2 * np.minimum(beside[:-2], beside[2:]))
    halves = np.pad(steps / 2, 1, mode="edge")
    return np.array([halves[:-1][places], halves[1:][places]])
