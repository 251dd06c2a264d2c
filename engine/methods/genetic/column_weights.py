"""Evolving a weight for each column, so that nearest neighbours share a class."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Array
from ...runtime.threads import in_parallel
from .nearest_vote import nearest_codes, winners

VOTERS = (1, 3, 5, 7, 9)
_ELITES = 2
_PATIENCE = 20
_CROSSOVER = 0.8
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Weighting:
    weights: Array  # zero for a column that is off
    k: int

    def apply(self, columns: Array) -> Array:
        """Weigh rows that are given as columns x rows, leaving out the columns that are off."""
        on = np.flatnonzero(self.weights)
        return columns[on] * self.weights[on, None].astype(columns.dtype)

    def cost(self, columns: Array, codes: Array) -> float:
        """Leave-one-out error, with penalties for columns used, narrow votes and unfairness."""
        votes = nearest_codes(self.apply(columns), codes, None, self.k)
        right = winners(votes) == codes
        recall = np.bincount(codes, right) / np.bincount(codes)
        used, dissent = np.mean(self.weights > 0), np.mean(votes != codes[:, None])
        return float(1 - right.mean() + 0.05 * used + 0.1 * dissent + 0.25 * np.ptp(recall))


def evolve_weights(
    columns: Array,
    codes: Array,
    used: tuple[int, int],
    population: int,
    generations: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Weighting, float]]:
    """Each generation's best weighting and its cost. `used` bounds how many columns are on."""
    size = len(columns)
    weights, on = rng.uniform(_LEAST_WEIGHT, 1, (population, size)), rng.random((population, size))
    # Members differ in how many columns they use, as the right number is not known.
    on, k = on < rng.uniform(0.1, 0.9, (population, 1)), rng.choice(VOTERS, population)
    weights[0], on[0] = 1, True
    cost = partial(Weighting.cost, columns=columns, codes=codes)
    known: dict[bytes, float] = {}  # the last generation's costs
    lowest, waited = np.inf, 0
    for _ in range(generations + 1):
        on = _within_bounds(weights, on, *used)
        members = [Weighting(*genes) for genes in zip(weights * on, k.tolist(), strict=True)]
        keys = [member.weights.tobytes() + bytes([member.k]) for member in members]
        fresh = {key: member for key, member in zip(keys, members, strict=True) if key not in known}
        rated = in_parallel(cost, list(fresh.values()), "Rating weights")
        known.update(zip(fresh, rated, strict=True))
        known = {key: known[key] for key in keys}
        costs = np.array([known[key] for key in keys])
        ranking = np.argsort(costs, kind="stable")
        best = float(costs[ranking[0]])
        yield members[ranking[0]], best
        waited = 0 if best < lowest else waited + 1
        lowest = min(lowest, best)
        if waited == _PATIENCE:
            return
        elites = ranking[:_ELITES]
        children = _bred(weights, on, k, costs, rng)
        for child, parent in zip(children, (weights, on, k), strict=True):
            child[:_ELITES] = parent[elites]
        weights, on, k = children


def _within_bounds(weights: Array, on: Array, fewest: int, most: int) -> Array:
    """Turn the heaviest columns on, or the lightest off, until their number is allowed."""
    ranks = np.argsort(np.argsort(-(weights + on), kind="stable"))
    return ranks < np.clip(on.sum(axis=1, keepdims=True), fewest, most)


def _bred(
    weights: Array, on: Array, k: Array, costs: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Binary tournaments, uniform crossover and mutation."""
    population, size = weights.shape
    first, second = rng.integers(population, size=(2, 2, population, 1))
    mothers, fathers = np.where(costs[first] <= costs[second], first, second)
    crossed = rng.random((population, 1)) < _CROSSOVER
    donors = np.where(crossed & (rng.random((population, size + 1)) < 0.5), fathers, mothers)
    genes = donors[:, :size], np.arange(size)
    nudged, flipped, redrawn = rng.random((3, population, size)) < 1 / max(size, 4)
    return (
        np.clip(weights[genes] + nudged * rng.normal(0, 0.1, nudged.shape), _LEAST_WEIGHT, 1),
        on[genes] ^ flipped,
        np.where(redrawn[:, 0], rng.choice(VOTERS, population), k[donors[:, size]]),
    )
