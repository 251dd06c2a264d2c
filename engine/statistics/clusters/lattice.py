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
    categories: list[tuple[slice, Array]]  # each one's columns, and its rows of indicators

    @classmethod
    def of(cls, space: Space, rows: Array, points: Array) -> "Lattice | None":
        is_gower = getattr(space, "metric", "") == "gower"
        most = _MOST_COLUMNS if space.euclidean or is_gower else _MOST_SPECIES
        if space.points is None or space.points.shape[1] > most:
            return None
        table = dense(space.points[rows])
        table, categories = table[:, np.ptp(table, axis=0) > 0], []
        if is_gower:
            table, categories = _with_indicators(table)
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
        return cls(cells[:, 0].T, cells[:, 1].T, effects, bool(stepped.all()), categories)

    def dither(self, chosen: Array | slice, rng: np.random.Generator) -> Array:
        moves = rng.uniform(-self.below[chosen], self.above[chosen])
        for columns, indicators in self.categories:
            moves[:, columns] = _within_category(indicators[chosen], rng)
        return moves @ self.effects


def _with_indicators(table: Array) -> tuple[Array, list[tuple[slice, Array]]]:
    """Gower's categories are whole-number codes, and its other columns have a range of 1."""
    is_category = np.ptp(table, axis=0) > 1.5
    blocks, categories = [table[:, ~is_category]], []
    for column in table.T[is_category]:
        indicators = (column[:, None] == np.unique(column)[:_MOST_CATEGORIES]).astype(float)
        start = sum(block.shape[1] for block in blocks)
        categories.append((slice(start, start + indicators.shape[1]), indicators))
        blocks.append(indicators)
    return np.hstack(blocks), categories


def _within_category(indicators: Array, rng: np.random.Generator) -> Array:
    """Moves that turn the groups into the sectors of one round cloud, as in a multinomial probit.

    Boxes about three or more groups would leave a hole in their midst.
    """
    rows, count = np.arange(len(indicators)), indicators.shape[1]
    liking = rng.standard_normal(indicators.shape)
    own, best = indicators.argmax(axis=1), liking.argmax(axis=1)
    liking[rows, own], liking[rows, best] = liking[rows, best], liking[rows, own]
    # At this size each group's mean stays where it was.
    size = (count - 1) / (count * liking.max(axis=1).mean())
    return size * liking - indicators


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
