"""Classical scaling: coordinates from the eigenpairs of B = -1/2 J D^2 J."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..threads import in_parallel, spans
from .align import axis_signs, with_dims
from .components import principal_components
from .eigen import leading_eigenpairs
from .space import Space


@dataclass(frozen=True, eq=False)
class Scaling:
    coords: Array
    eigenvalues: Array  # descending; an axis whose eigenvalue is not positive is zero


def double_centred(matrix: Array, weights: Array) -> Callable[[Array], Array]:
    """Multiplication by -1/2 J M J, where a row of weight w counts as w equal rows."""
    root = np.sqrt(weights)[:, None]
    mean_direction = root / np.linalg.norm(root)
    parts = spans(len(matrix), max(64, 2**20 // len(matrix)))

    def times(block: Array) -> Array:
        block = root * (block - mean_direction * (mean_direction.T @ block))
        block = block.astype(matrix.dtype, copy=False)
        block = -0.5 * root * np.vstack(in_parallel(lambda rows: matrix[rows] @ block, parts))
        return block - mean_direction * (mean_direction.T @ block)

    return times


def classical_scaling(squared: Array, weights: Array, dims: int) -> Scaling:
    """The best `dims` axes for a matrix of squared distances, in float32 or float64."""
    precision = float(np.finfo(squared.dtype).eps)
    values, vectors = leading_eigenpairs(
        double_centred(squared, weights), len(squared), dims, max(1e-9, 20 * precision)
    )
    values = np.where(np.abs(values) > 20 * precision * values[0], values, 0.0)
    coords = vectors * np.sqrt(np.maximum(values, 0) / weights[:, None])
    return Scaling(with_dims(coords * axis_signs(coords), dims), with_dims(values[None], dims)[0])


def principal_coordinates(space: Space, dims: int) -> Array:
    """Classical scaling of any space. Missing pairs are taken at the mean distance."""
    if space.euclidean:
        return principal_components(space.points, space.weights, dims).scores
    squared = space.new_matrix()
    if space.has_gaps:
        np.nan_to_num(squared, copy=False, nan=np.nanmean(squared))
    return classical_scaling(np.square(squared, out=squared), space.weights, dims).coords
