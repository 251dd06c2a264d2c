"""Turning and flipping maps, which never changes their distances."""

import numpy as np

from ..arrays import Array
from ..linalg.axes import axis_signs, with_dims

_HOLD = 0.12  # how much a held turn counts, where two identical maps count 1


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


def turn_toward(
    coords: Array, reference: Array, flips_only: bool = False, held: Array | None = None
) -> Array:
    """The orthogonal matrix that makes a map look most like another of the same rows.

    A turn that is `held` is left only as far as the two maps are alike, so that the turns of a map
    that is still forming change smoothly.
    """
    dims = coords.shape[1]
    reference = with_dims(reference, dims)
    both = np.isfinite(coords[:, 0]) & np.isfinite(reference[:, 0])
    # The small term decides for the axes that the reference lacks.
    likeness = 1e-12 * np.eye(dims) if held is None else _HOLD * held
    if both.any():
        own, goal = (_of_length_one(centred(one[both])) for one in (coords, reference))
        likeness = likeness + own.T @ goal
    if flips_only:
        return np.diag(np.where(np.diag(likeness) < 0, -1.0, 1.0))
    return rotation_onto(np.eye(dims), likeness)


def _of_length_one(coords: Array) -> Array:
    # In two steps, so that no square overflows.
    coords = coords / (np.abs(coords).max() or 1)
    return coords / (np.linalg.norm(coords) or 1)
