"""Maximum-likelihood factor analysis, from products with the columns' correlation matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Table, is_sparse
from ...geometry.sphering import polar
from ...linalg.pca import COVARIANCE_COLUMNS, mean_and_covariance, project
from ...runtime.progress import report

LEAST_UNIQUENESS = 0.005  # without a floor, one column can become a factor and swamp the rest
_SPARE_DIRECTIONS = 8


@dataclass(frozen=True, eq=False)
class Factors:
    """The model correlation = loadings @ loadings.T + diag(uniqueness)."""

    mean: Array
    deviation: Array
    loadings: Array
    uniqueness: Array
    settled: bool


def common_factors(points: Table, weights: Array, count: int) -> Factors:
    """Alternate the best loadings for the uniquenesses with the uniquenesses that they leave."""
    mean, deviation, times, matrix = _correlations(points, weights / weights.sum())
    size = len(mean)
    count = min(count, size)
    uniqueness = np.full(size, 0.5)
    if matrix is not None and size <= 300:
        # Jöreskog's start: what the other columns cannot predict of each.
        unexplained = 1 / np.linalg.inv(matrix + 1e-6 * np.eye(size)).diagonal()
        uniqueness = np.maximum((1 - 0.5 * count / size) * unexplained, LEAST_UNIQUENESS)
    width = min(size, count + _SPARE_DIRECTIONS)
    image = times(np.random.default_rng(0).standard_normal((size, width)))
    for _ in range(3):
        image = times(np.linalg.qr(image / uniqueness[:, None])[0])
    most, change, loadings = 100 if matrix is None else 2_000, np.inf, image
    for step in range(most):
        report("Fitting factors", step / most)
        # The eigenvectors move little from step to step, so one power step keeps up with them.
        root = np.sqrt(uniqueness)[:, None]
        basis = np.linalg.qr(image / root)[0] / root
        image = times(basis)
        values, mix = np.linalg.eigh(basis.T @ image)
        values = np.maximum(values[::-1][:count], 1)
        loadings = image @ mix[:, ::-1][:, :count] * (np.sqrt(values - 1) / values)
        left = np.maximum(1 - np.vecdot(loadings, loadings), LEAST_UNIQUENESS)
        change, uniqueness = np.abs(left - uniqueness).max(), left
        if change < 1e-5:
            break
    return Factors(mean, deviation, loadings, uniqueness, bool(change < 1e-3))


def _correlations(
    points: Table, share: Array
) -> tuple[Array, Array, Callable[[Array], Array], Array | None]:
    """Means, deviations, multiplication by the correlations, and their matrix if it is small."""
    if not is_sparse(points) and points.shape[1] <= COVARIANCE_COLUMNS:
        mean, covariance = mean_and_covariance(points, share)
        deviation = _deviations(covariance.diagonal(), mean)
        matrix = covariance / deviation / deviation[:, None]
        return mean, deviation, matrix.__matmul__, matrix
    mean = share @ points
    deviation = _deviations(share @ (points * points) - mean**2, mean)

    def times(block: Array) -> Array:
        scores = project(points, mean, block / deviation[:, None]) * share[:, None]
        return (scores.T @ points).T / deviation[:, None]

    return mean, deviation, times, None


def _deviations(variances: Array, mean: Array) -> Array:
    """A column may be constant among the landmarks. Dividing it by infinity leaves it out."""
    varies = variances > 1e-13 * mean**2 + 1e-300
    return np.sqrt(np.where(varies, variances, np.inf))


def varimax(loadings: Array) -> Array:
    """Turn the factors so that each column bears on as few as it can (Kaiser 1958)."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    unit, turn = loadings / np.maximum(lengths, 1e-9), np.eye(loadings.shape[1])
    for _ in range(200):
        report("Turning the factors")
        turned = unit @ turn
        squares = turned * turned
        # Adding the present turn damps a step that can swing between two answers.
        gradient = unit.T @ (turned * (squares - squares.mean(axis=0))) / len(unit)
        before, turn = turn, polar(gradient + 0.1 * np.abs(gradient).max() * turn + 1e-12 * turn)
        if np.abs(turn - before).max() < 1e-7:
            break
    turned = loadings @ turn
    return turned[:, np.argsort(-np.square(turned).sum(axis=0).round(9), kind="stable")]
