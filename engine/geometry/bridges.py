"""Further bridges, for where the fewest that connect a graph hold it too loosely."""

import numpy as np

from ..arrays import Array
from .geodesics import Paths
from .graph import Graph
from .graph_survey import Survey, survey
from .neighbours import nearest, neighbours
from .space import Space

_LEAST_DEGREE = 5
_LEAST_PIECE = 0.03
_MOST_GAPS = 8
# How much longer than the first bridge the ones beside it may be, tried in turn.
_STRETCHES = (1.25, 1.5)
_STRAIGHT = 1.3


def with_lonely_rows_tied(space: Space, graph: Graph) -> Graph:
    """Bridge each row that has few edges to its nearest rows, as sparse parts fall to threads."""
    count, near = len(space), neighbours(space, min(_LEAST_DEGREE, len(space) - 1))
    degrees = np.bincount(graph.pairs.ravel(), minlength=count)
    rows, ranks = np.nonzero(np.arange(near.rows.shape[1]) >= degrees[:, None])
    ties = Graph.of(
        count, np.column_stack([rows, near.rows[rows, ranks]]), near.distances[rows, ranks]
    )
    ties = ties.only(ties.lengths > graph.lengths.max(initial=-1))
    return graph.with_bridges(ties.pairs, ties.lengths)


def with_gaps_spanned(hinged: Survey) -> Survey:
    """One bridge over a gap is a hinge that bends every path. Lay more beside it if that helps."""
    space, graph, best = hinged.space, hinged.graph, hinged
    pieces = graph.only(~graph.bridges).pieces
    sides = pieces[graph.pairs]
    large = (np.bincount(pieces)[sides] >= max(10, _LEAST_PIECE * graph.count)).all(axis=1)
    for edge in np.flatnonzero(large & (sides[:, 0] != sides[:, 1]))[:_MOST_GAPS]:
        pairs, lengths = _beside(space, graph, pieces, graph.pairs[edge])
        before = best.graph
        fresh = ~np.isin(np.sort(pairs) @ [graph.count, 1], before.pairs @ [graph.count, 1])
        for stretch in _STRETCHES:
            if (near := fresh & (lengths <= stretch * graph.lengths[edge])).any():
                trial = survey(space, before.with_bridges(pairs[near], lengths[near]), best.dims)
                best = trial if trial.residual < 0.8 * best.residual else best
    return best


def _beside(space: Space, graph: Graph, pieces: Array, bridge: Array) -> tuple[Array, Array]:
    """Mutually nearest pairs that face each other along the two shores that `bridge` joins."""
    left, right = (np.flatnonzero(pieces == pieces[end]) for end in bridge)
    across = nearest(space.take(right), space.describe(left), 1)
    back = nearest(space.take(left), space.describe(right), 1).rows[:, 0]
    mutual = back[across.rows[:, 0]] == np.arange(len(left))
    pairs = np.column_stack([left, right[across.rows[:, 0]]])[mutual]
    lengths = across.distances[mutual, 0]
    along = Paths(graph).distances(bridge)[pairs, [0, 1]]
    direct = space.block(slice(None), bridge)[pairs, [0, 1]]
    # Without these tests a bridge could jump to another layer of a fold.
    straight = (along <= _STRAIGHT * direct + lengths[:, None] / 4).all(axis=1)
    level = np.ptp(along, axis=1) <= 0.2 * along.max(axis=1) + lengths / 2
    return pairs[straight & level], lengths[straight & level]
