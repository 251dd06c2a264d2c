"""Turning and flipping maps, which never changes their distances."""

import numpy as np

from ..arrays import Array
from ..linalg.axes import axis_signs, with_dims


def centred(coords: Array, weights: Array | None = None) -> Array:
    return coords - (coords.mean(axis=0) if weights is None else weights @ coords / weights.sum())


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
