"""Rows with unit variance in every direction, and the flat views of them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..linalg.pca import principal_components
from .space import Space


@dataclass(frozen=True, eq=False)
class Sphered:
    rows: Array  # one column for each principal component that was kept
    shares: Array  # each row's share of the total weight
    mean: Array
    sphering: Array  # from the centred columns to `rows`
    mixing: Array  # each column's covariance with each of `rows`' columns


def sphered(space: Space, most: int) -> Sphered:
    """The leading principal components, at most `most` and none that is only rounding."""
    found = principal_components(space.points, space.weights, min(most, space.points.shape[1]))
    kept = found.variances > 1e-10 * found.variances[0]
    spread, axes = np.sqrt(found.variances[kept]), found.axes[:, kept]
    shares = space.weights / space.weights.sum()
    return Sphered(found.scores[:, kept] / spread, shares, found.mean, axes / spread, axes * spread)


def polar(matrix: Array) -> Array:
    """The nearest matrix whose columns are orthonormal."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right
