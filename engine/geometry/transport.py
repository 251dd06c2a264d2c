"""Parallel transport unfolding (Budninskiy et al. 2019).

A shortest path zigzags, and bends round holes. Rolled out flat through the tangent planes along
it, its ends are as far apart as they are on the sheet, whatever way it took.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, is_sparse
from ..compiled import fast_kernel, index, kernel
from ..threads import in_parallel, spans
from .geodesics import Paths
from .graph import Graph, connected_neighbour_graph
from .graph_repair import without_short_circuits
from .graph_survey import some_rows, survey
from .scaling import principal_coordinates
from .space import Space

_PATCH_SIZES = (12, 24, 48)
_SAMPLED_PATCHES = 48
_MOST_DIMS = 6
# A patch is flat if its variance off the plane is under this share of the least within it.
_FLAT = 0.25
_UNBENT = 0.03
_MOST_COLUMNS = 48
# A patch crosses a bridge only if its own piece is too small to fill it.
_BRIDGE_TOLL = 10


@dataclass(frozen=True)
class Sheet:
    """What the data is like at close range."""

    dims: int
    patch: int = _PATCH_SIZES[1]  # how many rows show a tangent plane best
    unbent: bool = False  # the whole of the data has no more dimensions than a patch


def find_sheet(space: Space) -> Sheet | None:
    """The fewest dimensions that small patches of the data lie in, if they are few."""
    sizes = [size for size in _PATCH_SIZES if 3 * size <= len(space)]
    if not sizes:
        return None
    centres = some_rows(len(space), _SAMPLED_PATCHES)
    patches = _patches_around(_sparse_graph(space), centres, sizes[-1])
    distances = np.array([space.block(patch, patch) for patch in patches])
    drops = [np.median(_drops(distances[:, :size, :size]), axis=0) for size in sizes]
    flat = np.flatnonzero(np.min(drops, axis=0) < _FLAT)
    if not len(flat):
        return None
    overall = _drops(space.block(centres, centres)[None])[0, flat[0]]
    return Sheet(int(flat[0]) + 1, sizes[np.argmin(drops, axis=0)[flat[0]]], overall < _UNBENT)


def _sparse_graph(space: Space) -> Graph:
    return connected_neighbour_graph(space, min(6, len(space) - 1))


def _drops(distances: Array) -> Array:
    """For each patch, the variance along each principal axis over that along the one before."""
    products = distances**2 - np.mean(distances**2, axis=1, keepdims=True)
    products -= products.mean(axis=2, keepdims=True)
    variances = np.linalg.eigvalsh(-products)[:, ::-1][:, : _MOST_DIMS + 1]
    # The floor lets the smallest patch win where all are perfectly flat.
    variances = np.maximum(variances, 1e-4 * distances.shape[1] * variances[:, :1] + 1e-300)
    return variances[:, 1:] / variances[:, :-1]


class Transport:
    """A `Measure` of geodesics: the straight distance between the ends of each unrolled path."""

    def __init__(self, space: Space, graph: Graph, sheet: Sheet) -> None:
        points = space.remember("tangent coordinates", lambda: _coordinates(space))
        frames = space.remember(sheet, lambda: _tangent_frames(space, points, sheet))
        self._paths = Paths(graph)
        starts, self._ends, edges = graph.adjacency
        dims = frames.shape[1]
        moves = np.empty((len(graph.pairs), 2, dims, dims + 1), self._paths.dtype)

        def connect(part: slice) -> None:
            _connect(moves[part], points, frames, graph.pairs[part], graph.lengths[part])

        in_parallel(connect, spans(len(moves), 4_096), "Aligning tangent planes")
        rows = np.repeat(np.arange(graph.count), np.diff(starts))
        self._moves = moves[edges, (rows > self._ends).astype(int)]

    def __call__(self, sources: Array, order: Array) -> Array:
        steps = self._paths.steps(sources, order)
        # A tuple's length is known when compiling, which unrolls the small loops.
        shape = (0,) * self._moves.shape[1]
        return _unroll(steps, self._ends, self._moves, sources, order, shape)


def _coordinates(space: Space) -> Array:
    """Planes need coordinates. Leading axes serve, as each edge gets its true length back."""
    points = space.points
    if space.euclidean and not is_sparse(points) and points.shape[1] <= 2 * _MOST_COLUMNS:
        return np.ascontiguousarray(points, float)
    return np.ascontiguousarray(principal_coordinates(space, min(_MOST_COLUMNS, len(space) - 1)))


def _patches_around(graph: Graph, rows: Array, size: int) -> Array:
    starts, ends, edges = graph.adjacency
    lengths = np.where(graph.bridges, _BRIDGE_TOLL, 1) * graph.lengths
    # In single precision, so that ties stay ties in any units.
    return _nearest_along(starts, ends, lengths.astype(np.float32)[edges], rows, size)


def _tangent_frames(space: Space, points: Array, sheet: Sheet) -> Array:
    """For each row, its patch's leading directions, as rows x dims x columns.

    Patches grow along a sparse graph of their own, so the planes serve every K.
    """
    count, dims = len(space), sheet.dims
    graph = without_short_circuits(survey(space, _sparse_graph(space), max(2, dims)))[0].graph

    def leading(part: slice) -> Array:
        offsets = points[_patches_around(graph, np.arange(count)[part], min(sheet.patch, count))]
        offsets -= offsets.mean(axis=1, keepdims=True)
        if offsets.shape[2] <= offsets.shape[1]:
            return np.linalg.eigh(offsets.mT @ offsets)[1].mT[:, ::-1][:, :dims]
        mixes = np.linalg.eigh(offsets @ offsets.mT)[1][:, :, ::-1][:, :, :dims]
        return np.linalg.qr(offsets.mT @ mixes)[0].mT

    parts = in_parallel(leading, spans(count, 256), "Finding tangent planes")
    return np.ascontiguousarray(np.concatenate(parts))


@kernel
def _nearest_along(starts: Array, ends: Array, lengths: Array, rows: Array, size: int) -> Array:
    """The first `size` rows that Dijkstra's search reaches from each of `rows`."""
    patches, reach = np.empty((len(rows), size), np.int64), np.empty(size, np.float32)
    for turn in range(len(rows)):
        patch, held = patches[turn], 1
        patch[0], reach[0] = rows[turn], 0
        for done in range(size - 1):
            for entry in range(starts[patch[done]], starts[patch[done] + 1]):
                other, far = ends[entry], reach[done] + lengths[entry]
                if held == size and far >= reach[size - 1]:
                    continue
                place = 0
                while place < held and patch[place] != other:
                    place += 1
                if place < held and far >= reach[place]:
                    continue
                held, place = min(size, max(held, place + 1)), min(place, size - 1)
                while reach[place - 1] > far:
                    patch[place], reach[place] = patch[place - 1], reach[place - 1]
                    place -= 1
                patch[place], reach[place] = other, far
    return patches


@fast_kernel
def _connect(moves: Array, points: Array, frames: Array, pairs: Array, lengths: Array) -> None:
    """For each end of each edge, [rotation | step] from the other end's plane into its own."""
    dims, columns = frames.shape[1:]
    turn, gram, better = np.empty((dims, dims)), np.empty((dims, dims)), np.empty((dims, dims))
    seen, step = np.empty((2, dims)), np.empty(dims)
    for edge in range(len(pairs)):
        a, b = pairs[edge, 0], pairs[edge, 1]
        for p in range(dims):
            from_a = from_b = 0.0
            for f in range(columns):
                from_a += frames[a, p, f] * (points[b, f] - points[a, f])
                from_b += frames[b, p, f] * (points[b, f] - points[a, f])
            seen[0, p], seen[1, p] = from_a, from_b
            for q in range(dims):
                total = 0.0
                for f in range(columns):
                    total += frames[a, p, f] * frames[b, q, f]
                turn[p, q] = total
        # Newton-Schulz steps take the overlap of the two planes to its nearest rotation.
        for _ in range(40):
            error = 0.0
            for p in range(dims):
                for q in range(dims):
                    total = -1.0 if p == q else 0.0
                    for r in range(dims):
                        total += turn[r, p] * turn[r, q]
                    gram[p, q], error = total, error + total * total
            if error < 1e-16:
                break
            for p in range(dims):
                for q in range(dims):
                    total = turn[p, q]
                    for r in range(dims):
                        total -= 0.5 * turn[p, r] * gram[r, q]
                    better[p, q] = total
            turn, better = better, turn
        size = 1e-300
        for p in range(dims):
            step[p] = seen[0, p]
            for q in range(dims):
                step[p] += turn[p, q] * seen[1, q]
            size += step[p] * step[p]
        stretch = lengths[edge] / np.sqrt(size)
        for p in range(dims):
            back = 0.0
            for q in range(dims):
                moves[edge, 0, p, q], moves[edge, 1, p, q] = turn[p, q], turn[q, p]
                back -= turn[q, p] * step[q]
            moves[edge, 0, p, dims], moves[edge, 1, p, dims] = stretch * step[p], stretch * back


@fast_kernel
def _unroll(
    steps: Array, ends: Array, moves: Array, sources: Array, order: Array, shape: tuple[int, ...]
) -> Array:
    """Each row learns where a source lies in its own plane from the next row on the way there."""
    dims, lanes = len(shape), len(sources)
    places = np.zeros((len(steps), lanes, dims), moves.dtype)
    out, waiting = np.full((len(steps), lanes), -1, moves.dtype), np.empty(len(steps), np.int64)
    for lane in range(lanes):
        out[sources[lane], lane] = 0
    for first in order:
        for lane in range(index(lanes)):
            row, depth = index(first), 0
            while out[index(first), lane] < 0:
                entry = index(steps[row, lane])
                ahead = index(ends[entry])
                if out[ahead, lane] < 0:
                    waiting[index(depth)], row, depth = row, ahead, depth + 1
                    continue
                squared = moves.dtype.type(0)
                for p in range(dims):
                    place = moves[entry, p, dims]
                    for q in range(dims):
                        place += moves[entry, p, q] * places[ahead, lane, q]
                    places[row, lane, p] = place
                    squared += place * place
                out[row, lane], depth = np.sqrt(squared), max(0, depth - 1)
                row = index(waiting[index(depth)])
    return out
