"""Neighbourhoods that reach across a fold of the data, and would sew its layers together.

These are judged by local searches before there is any map, and it is rows that are set aside.
Isomap's `short_circuits` drops edges instead, and judges by the map of geodesics that results.
Neither can stand in for the other: that one leaves in strays that fold Hessian LLE, and this one
misses the short circuits of a noisy or thinly sampled sheet.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...geometry.graph import Graph
from ...geometry.neighbours import Neighbours, neighbours
from ...geometry.space import Space
from ...runtime.compiling import kernel
from ...runtime.progress import report
from ...runtime.threads import in_parallel, spans

_LONELY = 1.8  # times as far from its nearest rows as its neighbours are from theirs
_TRUSTED = 5  # links to so few nearest rows keep to one layer, and so do mutual ones
_FEW = 0.002  # this share of rows may be left out sooner than lower K
_SURVEYED = 12  # with fewer neighbours, cracks within a layer would pass for folds
_DETOUR = 12  # a neighbour that takes more of those links to reach is on another layer
_STEEP = 0.8  # the cosine of the least angle between a layer and a link that leaves it
_MOST_VISITS = 600  # data that fans out faster than this has no thin layers


@dataclass(frozen=True, eq=False)
class Folds:
    strays: Array  # a mask of the rows that reach across, with all lonely ones if any is among them
    safe_k: int  # the most neighbours that keep all but a few rows to their own layers


def folds(space: Space, k: int) -> Folds:
    """What is wrong with the `k`-nearest neighbourhoods."""
    return space.remember(("folds", k), lambda: _survey(space, k))


def _survey(space: Space, used: int) -> Folds:
    k = min(max(used, _SURVEYED), len(space) - 1)
    near, own = neighbours(space, k), np.arange(len(space))
    gaps = near.distances[:, :3].mean(axis=1)
    lonely = gaps > _LONELY * (1 + 1e-9) * np.sort(gaps[near.rows], axis=1)[:, k // 2]
    # A lonely row is represented by its nearest row that is not.
    proxies = np.where(lonely, near.rows[own, lonely[near.rows].argmin(axis=1)], own)
    pairs = np.column_stack([np.repeat(own, k), near.rows.ravel()])
    mutual = near.distances <= near.distances[:, -1][near.rows] * (1 + 1e-9)
    # Each mutual link once, and every link to one of the very nearest.
    pairs = pairs[(mutual & (own[:, None] < near.rows) | (np.arange(k) < _TRUSTED)).ravel()]
    pairs = pairs[~(lonely[pairs[:, 0]] | lonely[pairs[:, 1]])]
    trusted = Graph(len(space), pairs, np.ones(len(pairs)), np.zeros(len(pairs), bool))
    (starts, links, _), pieces, goals = trusted.adjacency, trusted.pieces, proxies[near.rows]
    # The only link between two parts is no short cut.
    across = (pieces[goals] == pieces[proxies, None]) & (np.arange(k) < used)

    def search(rows: slice) -> None:
        _clear_reached(across[rows], proxies[rows], goals[rows], starts, links, max(_DETOUR, k))

    in_parallel(search, spans(len(space), 2_048), "Looking for folds")
    for row in np.flatnonzero(across.any(axis=1)).tolist():
        report("Looking for folds")
        across[row, across[row]] = _steep(space, near, lonely, row, goals[row, across[row]])
    astray = lonely[near.rows] | lonely[:, None]
    reaching = np.logical_or.accumulate(across & ~astray, axis=1)
    strays = reaching[:, -1] | (lonely & (across & astray).any())
    few = np.sum(~strays) > max(4 * k, 0.85 * len(space))
    return Folds(strays & few, int(np.sum(reaching[:, :used].mean(axis=0) <= _FEW)))


def _steep(space: Space, near: Neighbours, lonely: Array, row: int, goals: Array) -> Array:
    """Which links from `row` come down on a layer, and do not just span a crack within one."""
    around, sides = near.rows[goals], near.distances[goals]
    corners = np.column_stack([goals, around])
    reach = space.block(slice(row, row + 1), corners.ravel()).reshape(corners.shape)
    links, opposite = reach[:, :1], reach[:, 1:]
    square = np.abs(links**2 + sides**2 - opposite**2) < 2 * _STEEP * links * sides
    return (square | lonely[around] | (around == row)).all(axis=1)


@kernel
def _clear_reached(
    across: Array, sources: Array, goals: Array, starts: Array, ends: Array, most_hops: int
) -> None:
    """Search breadth first from each source, and unmark the goals that are within reach."""
    seen, queue = np.full(len(starts), -1), np.empty(len(starts), np.int64)
    for i in range(len(sources)):
        queue[0], seen[sources[i]], head, tail = sources[i], i, 0, 1
        for _ in range(most_hops):
            for row in queue[head:tail]:
                head += 1
                for entry in range(starts[row], starts[row + 1]):
                    if seen[ends[entry]] != i:
                        seen[ends[entry]], queue[tail] = i, ends[entry]
                        tail += 1
            waiting = False
            for goal in range(goals.shape[1]):
                across[i, goal] &= seen[goals[i, goal]] != i and tail < _MOST_VISITS
                waiting |= across[i, goal]
            if not waiting:
                break
