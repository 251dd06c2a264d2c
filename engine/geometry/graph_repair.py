"""Dropping the edges that cut across a fold of the data."""

import numpy as np

from ..arrays import Array
from ..compiled import index, kernel
from .graph import Graph, spanning
from .graph_survey import Survey, survey
from .neighbours import neighbours
from .space import Space

# The shares of the edges to put on trial, in turn.
_SUSPECTS = (0.03, 0.1, 0.3)
# An edge is a short circuit if the way round is this many times as long.
_DETOUR = 4
# Dropping edges must leave at most this share of the residual variance.
_GAIN = 0.6
# Below this residual variance nothing is folded.
_UNFOLDED = 0.002
_KEPT_SLACK = 0.02
# Counting shared neighbours would take too long in a graph with more edges for each row.
DENSE = 60


def without_short_circuits(whole: Survey) -> tuple[Survey, Array]:
    """The survey of the repaired graph, and a mask of the edges that it kept.

    Suspect edges are taken out, and put back unless the way round them is long. The outcome
    stands only if the map is much the better for it, so data that has no folds is left alone.
    """
    space, graph = whole.space, whole.graph
    best, best_kept = whole, np.ones(len(graph.pairs), bool)
    if whole.residual < _UNFOLDED or len(graph.pairs) > DENSE * graph.count:
        return best, best_kept
    order = np.argsort(_suspicion(space, graph).astype(np.float32), kind="stable")
    backbone = order[spanning(graph.count, graph.pairs[order])[1]]
    limits = _DETOUR * np.maximum(graph.lengths, np.median(graph.lengths))
    for share in _SUSPECTS:
        kept = np.ones(len(order), bool)
        kept[order[int((1 - share) * len(order)) :]] = False
        kept[backbone] = True
        trial = survey(space, graph.only(kept), whole.dims)
        for _ in range(2):
            suspects = np.flatnonzero(~kept)
            cleared = suspects[trial.least_distances(graph.pairs[suspects]) <= limits[suspects]]
            kept[cleared] = True
            if not len(cleared) or kept.all():
                break
            trial = survey(space, graph.only(kept), whole.dims)
        if kept.all() or trial.residual > _GAIN * best.residual:
            continue
        if trial.neighbours_kept > best.neighbours_kept - _KEPT_SLACK and not trial.tears_a_loop:
            best, best_kept = trial, kept
        if best.residual < _UNFOLDED:
            break
    return best, best_kept


def _suspicion(space: Space, graph: Graph) -> Array:
    """High for a long edge from a lonely row, whose ends have few neighbours in common."""
    starts, ends, edges = graph.adjacency
    shared = _shared_neighbours(starts, ends, edges)
    others = np.diff(starts)[graph.pairs].sum(axis=1) - 2 - shared
    loneliness = neighbours(space, min(5, len(space) - 1)).distances.mean(axis=1)
    overlap = shared / np.maximum(others, 1)
    return graph.lengths * loneliness[graph.pairs].max(axis=1) / (overlap + 0.2)


@kernel
def _shared_neighbours(starts: Array, ends: Array, edges: Array) -> Array:
    shared, beside = np.zeros(len(edges) // 2, np.int64), np.full(len(starts), -1)
    for row in range(len(starts) - 1):
        first, last = index(starts[row]), index(starts[row + 1])
        for entry in range(first, last):
            beside[index(ends[entry])] = row
        for entry in range(first, last):
            other, count = ends[entry], 0
            if other > row:
                for far in range(index(starts[other]), index(starts[other + 1])):
                    count += beside[index(ends[far])] == row
                shared[edges[entry]] = count
    return shared
