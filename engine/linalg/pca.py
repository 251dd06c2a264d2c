"""Principal components of dense or sparse points."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array, Table, dense, is_sparse, stored
from ..runtime.threads import in_parallel, spans
from .axes import axis_signs, with_dims
from .eigenpairs import leading_eigenpairs

COVARIANCE_COLUMNS = 1_000
_STAGE = "Finding the main axes"
_ROUGH = 1e-4  # from this tolerance on, single precision is enough
_ROUGH_COLUMNS, _BLOCK_ROWS = 3_000, 2_560


@dataclass(frozen=True, eq=False)
class Components:
    mean: Array
    axes: Array  # columns x components; an axis past the data's rank is zero
    variances: Array  # of the weighted rows, dividing by their total weight
    total_variance: float
    scores: Array


def project(points: Table, mean: Array, axes: Array) -> Array:
    """(points - mean) @ axes, without the copy that would make sparse points dense."""
    out, shift = np.empty((points.shape[0], axes.shape[1])), mean @ axes

    def fill(rows: slice) -> None:
        # Even the whole of a sparse table is copied when it is sliced.
        part = points if rows == slice(0, len(out)) else points[rows]
        np.subtract(part @ axes, shift, out=out[rows], order=_loop_order(out))

    in_parallel(fill, spans(len(out), 2**16 if is_sparse(points) else 2**19 // points.shape[1]))
    return out


def _loop_order(coords: Array) -> Literal["C", "F"]:
    """NumPy is slow along short rows."""
    return "F" if coords.shape[1] < 8 else "C"


def principal_components(
    points: Table,
    weights: Array,
    count: int,
    spare: int = 0,
    needed: int | None = None,
    tolerance: float = 1e-9,
) -> Components:
    """The `count` directions of most variance, and the variances of `spare` more.

    Dense points must lie about the origin. Past the first `needed`, or else past `count`, the
    components may be estimates.
    """
    needed = count if needed is None else needed
    columns = points.shape[1]
    share = weights / weights.sum()
    rounding = 1e-14
    if not is_sparse(points) and columns <= COVARIANCE_COLUMNS:
        mean, covariance = mean_and_covariance(points, share)
    else:
        mean, covariance = share @ points, None
        if tolerance >= _ROUGH and _repays_covariance(points, count + spare):
            covariance, rounding = _rough_covariance(points, share, mean), 1e-7
    if covariance is None:
        variances, axes = _from_rows(points, share, mean, count + spare, needed, tolerance)
        squares = (points * points).sum(axis=1) if is_sparse(points) else np.vecdot(points, points)
        total = share @ squares - mean @ mean
    else:
        variances, axes = leading_eigenpairs(
            covariance.__matmul__, columns, count + spare, tolerance, needed
        )
        total = np.trace(covariance)
    real = variances > rounding * variances[0]
    variances, axes = (
        with_dims((variances * real)[None], count + spare)[0],
        with_dims(axes * real, count),
    )
    scores = project(points, mean, axes)
    signs = axis_signs(scores)
    np.multiply(scores, signs, out=scores, order=_loop_order(scores))
    return Components(mean, axes * signs, variances, float(total), scores)


def mean_and_covariance(points: Array, share: Array) -> tuple[Array, Array]:
    """Of dense points about the origin, in one pass. `share` is each row's part of the weight."""
    even, columns = np.ptp(share) == 0, points.shape[1]

    def moments(rows: slice) -> Array:
        sums = np.zeros((columns + 1, columns))
        # The product finds these rows in the cache, where the mean has left them.
        for run in spans(rows.stop - rows.start, max(2**16 // columns, 4 * columns)):
            part, shares = points[rows][run], share[rows][run]
            sums[0] += np.dot(shares, part)  # `@` would hold the interpreter's lock.
            part = part if even else part * np.sqrt(shares[:, None] / share[0])
            sums[1:] += part.T @ part
        return sums

    chunk = max(512, len(points) // 64, 2**18 // columns)
    sums = sum(in_parallel(moments, spans(len(points), chunk), _STAGE), np.zeros(1))
    return sums[0], sums[1:] * share[0] - np.outer(sums[0], sums[0])


def _repays_covariance(points: Table, count: int) -> bool:
    """Whether one dense product is quicker than some twenty thin ones with the stored cells."""
    rows, columns = points.shape
    slowness = 40 if is_sparse(points) else 4  # of a thin product, for each multiplication
    thin = 40 * (count + 4) * stored(points).size * slowness
    return columns <= min(rows, _ROUGH_COLUMNS) and rows * columns**2 < thin


def _rough_covariance(points: Table, share: Array, mean: Array) -> Array:
    """From dense blocks in single precision, which is twice as quick."""
    values = stored(points)
    size = max(float(values.max()), -float(values.min())) or 1.0
    roots = np.sqrt(share / share.max()) / size

    def products(rows: slice) -> Array:
        block = np.empty((rows.stop - rows.start, len(mean)), np.float32)
        for run in spans(len(block), 128):
            own = slice(rows.start + run.start, rows.start + run.stop)
            np.multiply(dense(points[own]) - mean, roots[own, None], out=block[run])
        return block.T @ block

    total = np.zeros((len(mean), len(mean)))
    # A few at a time, as each gives a whole matrix.
    parts = spans(len(share), _BLOCK_ROWS)
    for some in spans(len(parts), 4):
        for part in in_parallel(products, parts[some], _STAGE):
            total += part
    return total * (share.max() * size * size)


def _from_rows(
    points: Table, share: Array, mean: Array, count: int, needed: int, tolerance: float
) -> tuple[Array, Array]:
    """For wide or sparse points: work on products of rows, and never form the covariance."""
    root = np.sqrt(share)[:, None]

    def to_columns(block: Array) -> Array:
        return points.T @ (root * block) - np.outer(mean, (root * block).sum(axis=0))

    if is_sparse(points) or len(points) > COVARIANCE_COLUMNS:

        def times(block: Array) -> Array:
            return root * project(points, mean, to_columns(block))
    else:
        products = points @ points.T
        middle = products @ share
        times = (root * (products - middle - middle[:, None] + middle @ share) * root.T).__matmul__

    variances, vectors = leading_eigenpairs(times, points.shape[0], count, tolerance, needed)
    axes = to_columns(vectors)
    return variances, axes / np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny)
