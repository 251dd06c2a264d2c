"""The sparse matrices of the spectral methods, each built from rows' neighbourhoods."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array, Table, is_sparse
from ...geometry.graph import Graph
from ...geometry.neighbours import neighbours
from ...geometry.space import Space
from ...linalg.axes import double_centred
from ...runtime.threads import in_parallel, spans

_WIDTH_RANK = 7
_DEPARTURE = 0.3


def reconstruction_cost(space: Space, k: int, regularisation: float) -> Table:
    """LLE's (I - W)'(I - W), where W rebuilds each row from its neighbours."""

    def residual(gram: Array) -> Array:
        if not space.euclidean:
            # Other distances may fit no flat patch, so take the nearest one that exists.
            values, vectors = np.linalg.eigh(gram)
            gram = vectors * np.maximum(values, 0)[:, None] @ vectors.mT
        ridge = regularisation * np.trace(gram, axis1=1, axis2=2) + 1e-200
        ones = np.ones((len(gram), k, 1))
        weights = np.linalg.solve(gram[:, 1:, 1:] / ridge[:, None, None] + np.eye(k), ones)
        return np.concatenate([ones[:, :1], -weights / weights.sum(axis=1, keepdims=True)], 1)

    return _sum_of_squares(space, k, residual)


def curvature_cost(space: Space, k: int, dims: int) -> Table:
    """Hessian LLE's sum of squared second derivatives, each taken on a local tangent plane."""
    first, second = np.triu_indices(dims)

    def hessian(gram: Array) -> Array:
        tangent = np.linalg.eigh(double_centred(gram))[1][..., -dims:]
        terms = [
            np.ones((len(gram), k + 1, 1)),
            tangent,
            tangent[..., first] * tangent[..., second],
        ]
        basis = np.linalg.qr(np.concatenate(terms, axis=2))[0]
        # Rows of a tight clump share one patch, whose curvature alone cannot hold them all. So a
        # little is charged for the row's own departure from a linear fit, which flat maps escape.
        linear = basis[..., : dims + 1]
        departure = np.eye(k + 1, 1) - linear @ linear[:, :1].mT
        return np.concatenate([basis[..., dims + 1 :], _DEPARTURE * departure], axis=2)

    return _sum_of_squares(space, k, hessian)


def _sum_of_squares(space: Space, k: int, local: Callable[[Array], Array]) -> Table:
    """The sum of H H' over patches, where `local` makes each H from a patch's Gram matrix.

    A patch is a row and then its neighbours, so that every row is in one."""
    from scipy.sparse import csr_array

    count = len(space)
    patches = np.column_stack([np.arange(count), neighbours(space, k).rows])
    direct = space.euclidean and not is_sparse(space.points)
    chunk = min(256, 2**19 // ((k + 1) * max(k, space.points.shape[1]))) if direct else 128 // k

    def part(rows: slice) -> Array:
        gram = (_from_points if direct else _from_distances)(space, patches[rows])
        return local(gram).mT

    terms = np.concatenate(in_parallel(part, spans(count, chunk), "Fitting neighbourhoods"))
    columns = np.broadcast_to(patches[:, None], terms.shape).ravel().astype(np.int32)
    starts = np.arange(0, terms.size + 1, k + 1, dtype=np.int32)
    # A product drops exact zeros, which could leave the matrix in pieces.
    values = np.where(terms == 0, 1e-100, terms).ravel()
    operator = csr_array((values, columns, starts), (len(starts) - 1, count))
    return operator.T.tocsr() @ operator


def _from_points(space: Space, patches: Array) -> Array:
    offsets = space.points[patches]
    offsets -= offsets[:, :1].copy()
    return offsets @ offsets.mT


def _from_distances(space: Space, patches: Array) -> Array:
    rows, at = np.unique(patches, return_inverse=True)
    squared = space.block(rows, rows)[at[:, :, None], at[:, None]] ** 2
    return (squared[:, :1] + squared[:, :, :1] - squared) / 2


def heat_weights(space: Space, graph: Graph, k: int, width: float | None) -> Array:
    """A Gaussian of each edge's length, of a fixed width or one tuned to each row's neighbours."""
    if width is not None:
        return np.maximum(np.exp(-(np.minimum(graph.lengths * space.unit / width, 10) ** 2)), 1e-3)
    widths = np.maximum(neighbours(space, min(k, _WIDTH_RANK)).distances[:, -1], 1e-100)
    # Without a floor a stray row is all but cut off, and takes an axis for itself.
    return np.maximum(np.exp(-(graph.lengths**2) / widths[graph.pairs].prod(axis=1)), 0.03)


def walk_laplacian(graph: Graph, weights: Array, stay: float, alpha: float) -> tuple[Table, Array]:
    """I - S for a random walk on the graph, and the roots of its stationary distribution.

    `stay` is each row's weight to itself, and `alpha` the power of density that is divided out."""
    from scipy.sparse import diags_array

    def totals(weights: Array) -> Array:
        return np.bincount(graph.pairs.ravel(), np.repeat(weights, 2), graph.count)

    discount = (totals(weights) + stay) ** -alpha
    weights = weights * discount[graph.pairs].prod(axis=1)
    leaving = totals(weights)
    degrees = leaving + stay * discount**2
    steps = graph.csr(weights / np.sqrt(degrees[graph.pairs].prod(axis=1)))
    return (diags_array(leaving / degrees) - steps).tocsr(), np.sqrt(degrees / degrees.sum())
