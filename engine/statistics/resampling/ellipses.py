"""Regions as ellipsoids, on any number of axes.

A region is given by its semi-axes A, one in each row: it holds the offsets u @ A with |u| <= 1.
"""

import numpy as np

from ...arrays import Array

LEVEL = 0.95  # of confidence
# An axis this much shorter than the longest, in variance, is flat.
_FLAT = 1e-10


def bound(values: Array) -> Array:
    """For each column, the value that a further draw stays within `LEVEL` of the time.

    NaN is no draw. Of fewer than twenty draws it is the largest.
    """
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    ranks = np.minimum(np.ceil(LEVEL * (counts + 1) - 1e-9).astype(int), counts)
    return np.take_along_axis(np.sort(values, axis=0), ranks[None] - 1, axis=0)[0]


def refit_regions(offsets: Array) -> Array:
    """From refits x rows x axes to each row's region about its own place.

    The refits' scatter gives the shape, and their count the size, as they are seldom normal.
    """
    known = ~np.isnan(offsets[..., 0])
    offsets = np.nan_to_num(offsets).astype(float)
    variances, axes = np.linalg.eigh(np.einsum("tri,trj->rij", offsets, offsets))
    variances = np.maximum(variances, _FLAT * variances[:, -1:] + 1e-300)
    along = np.einsum("tri,rij->trj", offsets, axes)
    reach = np.where(known, (along**2 / variances).sum(axis=2), np.nan)
    return np.sqrt(variances * bound(reach)[:, None])[..., None] * axes.transpose(0, 2, 1)


def spread_region(points: Array) -> Array:
    """What would hold `LEVEL` of a normal group with these points' covariance."""
    from scipy.special import chdtri

    axes, rank = _standard_axes(points)
    return axes * np.sqrt(chdtri(max(rank, 1), 1 - LEVEL))


def mean_region(points: Array) -> Array | None:
    """Hotelling's confidence region of the mean; None if the points are too few to have one."""
    from scipy.special import fdtri

    (axes, rank), count = _standard_axes(points), len(points)
    # So few points lie flat whatever they were drawn from.
    if not rank or (rank == count - 1 and rank < points.shape[1]):
        return None
    limit = rank * (count - 1) / (count - rank) * fdtri(rank, count - rank, LEVEL)
    return axes * np.sqrt(limit / count)


def subject_means(points: Array, subjects: Array) -> Array:
    """One point for each subject, as the rows of one subject are not independent."""
    codes = np.unique(subjects, return_inverse=True)[1]
    sums = np.column_stack([np.bincount(codes, axis) for axis in points.T])
    return sums / np.bincount(codes)[:, None]


def _standard_axes(points: Array) -> tuple[Array, int]:
    """The semi-axes of one standard deviation, and how many are not flat."""
    offsets = points - points[0]
    size = np.abs(offsets).max() or 1
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(offsets.T / size)))
    rank = int(np.count_nonzero(variances > _FLAT * variances[-1]))
    return size * np.sqrt(np.maximum(variances, 0))[:, None] * axes.T, rank
