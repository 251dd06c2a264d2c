"""Further bridges, for where the fewest that connect a graph hold it too loosely."""

from itertools import combinations

import numpy as np

from ...arrays import Array
from ...runtime.progress import report
from ..geodesics import Paths
from ..graph import Graph, spanning
from ..landmarks import fixed_sample
from ..neighbours import nearest, neighbours
from ..space import Space
from .short_circuits import by_trust
from .survey import Survey, survey
from .tangent_planes import Planes, Sheet, sparse_graph, tangent_planes

_LEAST_DEGREE = 5  # a row with fewer edges is lonely
_LEAST_PIECE = 0.03  # the share of the rows that makes a piece large
_MOST_GAPS = 8
_TRUSTED = 0.9  # the share of the edges that define the pieces
_SHORE_ROWS = 400  # sampled from each piece, as the possible ends of a bridge
_BESIDE = 20  # the rows near a bridge's end that it is compared with
_STEEP = 0.6  # the sine of the least angle at which a link leaves its layer
# How much longer than the first bridge the ones beside it may be, tried in turn.
_STRETCHES = (1.25, 1.5)
_STRAIGHT = 1.3  # a path is straight up to this many times the direct distance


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


def continuations(space: Space, sheet: Sheet) -> Graph:
    """Bridges among a sheet's large pieces that run on along it.

    The closest pair can lie across a fold instead, if the gap is wide or stray rows are about.
    """
    return space.remember(
        "continuations", lambda: _continuations(space, tangent_planes(space, sheet))
    )


def _continuations(space: Space, planes: Planes) -> Graph:
    graph = sparse_graph(space)
    trusted = by_trust(space, graph, planes)[: int(_TRUSTED * len(graph.pairs))]
    pieces = graph.only(trusted[~graph.bridges[trusted]]).pieces
    members = [np.flatnonzero(pieces == piece) for piece in np.flatnonzero(_is_large(pieces))]
    shores = [rows[fixed_sample(len(rows), _SHORE_ROWS)] for rows in members]
    # A curve falls into so many pieces that a bridge among the large ones would skip some.
    if planes.frames.shape[1] == 1 or not 2 <= len(shores) <= _MOST_GAPS:
        return graph.only(np.zeros(len(graph.pairs), bool))
    found, beside = [], [_level_neighbours(space, planes, rows) for rows in shores]
    for (left, by_left), (right, by_right) in combinations(zip(shores, beside, strict=True), 2):
        report("Joining pieces")
        pairs = np.column_stack([np.repeat(left, len(right)), np.tile(right, len(left))])
        across = space.block(left, right)
        # A link that only slants over to another layer gets shorter if one end moves a little.
        rough = across.astype(np.float32)
        facing = rough <= np.minimum(rough[by_left].min(axis=1), rough.T[by_right].min(axis=1).T)
        pairs, lengths = pairs[facing.ravel()], across[facing]
        level = 1 - (planes.rises(pairs).max(axis=1) / np.maximum(lengths, 1e-150)) ** 2
        costs = (lengths / np.maximum(level, 1e-3)).astype(np.float32)
        found.append((costs.min(), pairs[costs.argmin()].tolist(), lengths[costs.argmin()]))
    _, pairs, lengths = map(np.array, zip(*sorted(found), strict=True))
    joins = spanning(graph.count, pieces[pairs])[1]
    return Graph.of(graph.count, pairs[joins], lengths[joins])


def _level_neighbours(space: Space, planes: Planes, rows: Array) -> Array:
    """Each of `rows`' nearest among them, with itself in place of any on another layer."""
    among, own = space.block(rows, rows), np.arange(len(rows))[:, None]
    near = np.argsort(among.astype(np.float32), kind="stable")[:, :_BESIDE]
    pairs = np.column_stack([np.repeat(rows, near.shape[1]), rows[near.ravel()]])
    rises = planes.rises(pairs)[:, 0].reshape(near.shape)
    return np.where(rises < _STEEP * among[own, near], near, own)


def _is_large(pieces: Array) -> Array:
    return np.bincount(pieces) >= max(10, _LEAST_PIECE * len(pieces))


def with_gaps_spanned(hinged: Survey) -> Survey:
    """One bridge over a gap is a hinge that bends every path. Lay more beside it if that helps."""
    space, graph, best = hinged.space, hinged.graph, hinged
    pieces = graph.only(~graph.bridges).pieces
    sides = pieces[graph.pairs]
    large = _is_large(pieces)[sides].all(axis=1)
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
