"""Classical scaling: coordinates from the eigenpairs of B = -1/2 J D^2 J."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Array
from .axes import axis_signs, with_dims
from .eigenpairs import Operator, leading_eigenpairs
from .symmetric_product import symmetric_product

# Up to this many rows a plain product is quick, and spares compiling a kernel.
_SMALL = 1_000


@dataclass(frozen=True, eq=False)
class Scaling:
    coords: Array
    eigenvalues: Array  # descending; an axis whose eigenvalue is not positive is zero


def multiplier(matrix: Array, square: float = 0.0, linear: float = 1.0) -> Operator:
    """Multiplication by a matrix of distances, each entry m taken as square m^2 + linear m."""
    if len(matrix) > _SMALL and matrix.flags.c_contiguous:
        return partial(symmetric_product, matrix, square=square, linear=linear)
    return (matrix * (square * matrix.astype(float) + linear)).__matmul__


def gram_operator(times: Operator, weights: Array) -> Operator:
    """From multiplication by M to that by -1/2 J M J. A row of weight w counts as w equal rows."""
    root = np.sqrt(weights)[:, None]
    return lambda block: without_mean(-0.5 * root * times(root * without_mean(block, root)), root)


def without_mean(block: Array, root: Array) -> Array:
    """J @ block, given the square roots of the weights as a column."""
    return block - root * (root.T @ block / np.vdot(root, root))


def classical_scaling(
    squared: Array, weights: Array, dims: int, needed: int | None = None
) -> Scaling:
    """The best `dims` axes for a matrix of squared distances, in float32 or float64."""
    rounding = 20 * float(np.finfo(squared.dtype).eps)
    times = gram_operator(multiplier(squared), weights)
    values, vectors = leading_eigenpairs(times, len(squared), dims, max(1e-9, rounding), needed)
    values = without_rounding(values, rounding)
    coords = vectors * np.sqrt(np.maximum(values, 0) / weights[:, None])
    return Scaling(with_dims(coords * axis_signs(coords), dims), with_dims(values[None], dims)[0])


def without_rounding(values: Array, share: float) -> Array:
    """Descending eigenvalues, with those under this share of the first made zero."""
    return np.where(np.abs(values) > share * values[0], values, 0.0)
