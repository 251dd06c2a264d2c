"""Turning and flipping maps, which never changes their distances."""

import numpy as np

from ..arrays import Array
from .space import Space


def axis_signs(coords: Array) -> Array:
    """For each axis, the sign that puts its farthest row on the positive side."""
    size = np.abs(coords.T, order="C")
    # Symmetric data has ties, which rounding must not decide.
    farthest = (size >= size.max(axis=1, keepdims=True) * (1 - 1e-6)).argmax(axis=1)
    return np.where(coords[farthest, np.arange(coords.shape[1])] < 0, -1.0, 1.0)


def centred(coords: Array, weights: Array | None = None) -> Array:
    return coords - (coords.mean(axis=0) if weights is None else weights @ coords / weights.sum())


def double_centred(matrices: Array) -> Array:
    """A matrix, or each of a stack, less the means of its columns and then those of its rows."""
    matrices = matrices - matrices.mean(axis=-2, keepdims=True)
    matrices -= matrices.mean(axis=-1, keepdims=True)
    return matrices


def principal_axes(coords: Array, weights: Array | None = None) -> Array:
    """The map centred, with its widest direction first."""
    coords = centred(coords, weights)
    weighted = coords if weights is None else coords * weights[:, None]
    turned = coords @ np.linalg.eigh(weighted.T @ coords)[1][:, ::-1]
    return turned * axis_signs(turned)


def rotation_onto(coords: Array, reference: Array) -> Array:
    """The rotation or reflection that best takes one centred map onto another."""
    left, _, right = np.linalg.svd(coords.T @ reference)
    return left @ right


def turned_onto(coords: Array, reference: Array, weights: Array | None = None) -> Array:
    """The map centred, and turned to look as much like `reference` as it can."""
    coords = centred(coords, weights)
    return coords @ rotation_onto(coords, centred(reference, weights))


def with_dims(coords: Array, dims: int) -> Array:
    """The first `dims` axes, with axes of zeros added if there are too few."""
    return np.pad(coords[:, :dims], ((0, 0), (0, max(0, dims - coords.shape[1]))))


def rough_map(space: Space, dims: int) -> Array:
    """A cheap likeness of the principal coordinates (pivot MDS), to hold moving maps steady."""
    pivots = np.unique(np.linspace(0, len(space) - 1, max(24, dims + 1)).astype(int))
    squared = space.block(pivots).T.astype(float) ** 2
    squared = double_centred(np.nan_to_num(squared, nan=float(np.nanmean(squared))))
    return with_dims(principal_axes(squared), dims)


def aligned(coords: Array, reference: Array) -> Array:
    """The map moved, turned and scaled onto another of the same rows (Procrustes)."""
    reference = with_dims(reference, coords.shape[1])
    both = np.isfinite(coords[:, 0]) & np.isfinite(reference[:, 0])
    if not both.any():
        return coords
    middle = reference[both].mean(axis=0)
    coords, goal = coords - coords[both].mean(axis=0), reference[both] - middle
    # In units of their own size, so that no square overflows.
    own_size, goal_size = np.abs(coords[both]).max() or 1, np.abs(goal).max() or 1
    own, goal = coords[both] / own_size, goal / goal_size
    stretch = np.linalg.norm(goal) / (np.linalg.norm(own) or 1) * goal_size or 1
    return coords / own_size @ rotation_onto(own, goal) * stretch + middle
