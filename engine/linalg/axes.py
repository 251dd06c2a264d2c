"""Small operations on the axes of a map."""

import numpy as np

from ..arrays import Array


def axis_signs(coords: Array) -> Array:
    """For each axis, the sign that puts its farthest row on the positive side."""
    size = np.abs(coords.T, order="C")
    # Symmetric data has ties, which rounding must not decide.
    farthest = (size >= size.max(axis=1, keepdims=True) * (1 - 1e-6)).argmax(axis=1)
    return np.where(coords[farthest, np.arange(coords.shape[1])] < 0, -1.0, 1.0)


def double_centred(matrices: Array) -> Array:
    """A matrix, or each of a stack, less the means of its columns and then those of its rows."""
    matrices = matrices - matrices.mean(axis=-2, keepdims=True)
    matrices -= matrices.mean(axis=-1, keepdims=True)
    return matrices


def with_dims(coords: Array, dims: int) -> Array:
    """The first `dims` axes, with axes of zeros added if there are too few."""
    return np.pad(coords[:, :dims], ((0, 0), (0, max(0, dims - coords.shape[1]))))
