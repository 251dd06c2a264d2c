"""Drawing borders where no gap shows them: by k-means, and then by the clusters' common shape."""

import numpy as np

from ...arrays import Array
from ...runtime.progress import report
from .graph import STAGE, means_of
from .merging import Partition

_STARTS = 8
_WIDE = 0.3  # the least neck whose border is redrawn
_SHRINKAGE = 0.3  # how far the common shape is drawn towards a ball, as few rows tell it badly


def split_up_to(points: Array, labels: Array, count: int, rng: np.random.Generator) -> Array:
    """Give one more part at a time to the cluster whose spread that lowers most."""
    members = [np.flatnonzero(labels == one) for one in range(labels.max() + 1)]
    if len(members) == 1:
        return _k_means(points, count, rng)[0]
    parts = [_k_means(points[rows], 1, rng) for rows in members]
    finer = [_k_means(points[rows], 2, rng) for rows in members]
    for _ in range(count - len(members)):
        best = int(np.argmax([now[1] - then[1] for now, then in zip(parts, finer, strict=True)]))
        parts[best] = finer[best]
        finer[best] = _k_means(points[members[best]], parts[best][0].max() + 2, rng)
    labels, used = labels.copy(), 0
    for rows, (own, _) in zip(members, parts, strict=True):
        labels[rows] = used + own
        used += own.max() + 1
    return labels


def _k_means(points: Array, count: int, rng: np.random.Generator) -> tuple[Array, float]:
    """The labels and the sum of squares of the best of several starts."""
    from scipy.cluster.vq import kmeans, vq

    if count > len(points):
        return np.arange(len(points)), np.inf
    if count == 1:
        return np.zeros(len(points), int), float(len(points) * points.var(axis=0).sum())
    tries = []
    for _ in range(_STARTS):
        report(STAGE)
        centres = kmeans(points, _far_apart(points, count, rng), thresh=1e-4 * points.std())[0]
        labels, distances = vq(points, centres)
        labels = np.unique(labels, return_inverse=True)[1]
        while labels.max() + 1 < count:
            # A centre was lost, so the row that is served worst takes its place.
            worst = np.where(np.bincount(labels)[labels] > 1, distances, -1).argmax()
            labels[worst] = labels.max() + 1
        tries.append((labels, float(distances @ distances)))
    return min(tries, key=lambda one: one[1])


def _far_apart(points: Array, count: int, rng: np.random.Generator) -> Array:
    """The start of k-means++."""
    chosen, squared = [], np.full(len(points), 1e100)
    for _ in range(count):
        chosen.append(rng.choice(len(points), p=squared / squared.sum()))
        squared = np.minimum(squared, np.sum((points - points[chosen[-1]]) ** 2, axis=1) + 1e-100)
    return points[chosen]


def settled(found: Partition) -> Array:
    """The labels, with rows on a wide border moved by EM for normal groups of one shape."""
    from scipy.special import softmax

    labels, points = found.numbered, found.points
    wide = (found.necks() > _WIDE) & ~np.eye(found.count, dtype=bool)
    involved = wide[labels].any(axis=1)
    if not involved.any():
        return labels
    shares = np.eye(found.count)[labels]
    is_linked = found.pull()[:, found.present] > 0
    allowed = (shares > 0) | (is_linked & wide[labels])
    means, axes = means_of(points, labels), points.shape[1]
    for _ in range(10):
        report(STAGE)
        residuals = (points - shares @ means)[involved]
        shape = residuals.T @ residuals / len(residuals)
        ball = np.eye(axes) * (np.trace(shape) / axes + 1e-12)
        slopes = np.linalg.solve((1 - _SHRINKAGE) * shape + _SHRINKAGE * ball, means.T)
        sizes = shares.sum(axis=0) + 1e-9
        odds = points @ slopes - np.sum(means.T * slopes, axis=0) / 2 + np.log(sizes)
        shares = softmax(np.where(allowed, odds, -np.inf), axis=1)
        means = shares.T @ points / (shares.sum(axis=0)[:, None] + 1e-9)
    moved = shares.argmax(axis=1)
    return moved if len(np.unique(moved)) == found.count else labels
