"""The rows as points on a few dozen axes, whatever the distance: what the search works on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...geometry.space import PointSpace, Space
from ...linalg.classical_scaling import classical_scaling
from ...linalg.pca import principal_components, project
from ...runtime.threads import in_parallel, spans
from .lattice import Lattice

SAMPLE_ROWS = 6_000
_MOST_AXES, _LEAST_AXES = 50, 10
_MOST_HEAPS, _HEAP = 12, 10
_EXACT_ROWS, _LANDMARKS = 1_500, 600


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Array  # of the space; one may come several times
    points: Array
    place: Callable[[Array], Array]  # from any rows of the space to their points
    is_blurred: bool  # The points lie too far from their rows to say which cluster each is in.


def sample_of(space: Space, rng: np.random.Generator) -> Sample:
    rows = np.arange(len(space))
    if len(rows) > SAMPLE_ROWS:
        rows = np.sort(rng.choice(rows, SAMPLE_ROWS, replace=False))
    place = _by_components(space, rows) if space.euclidean else _by_scaling(space, rows, rng)
    points = place(rows)
    axes = _useful_axes(points.var(axis=0))
    points = points[:, :axes]
    if (lattice := Lattice.of(space, rows, points)) is not None:
        chosen = _with_repeats(space.weights[rows], rng) if lattice.is_whole else slice(None)
        rows, points = rows[chosen], points[chosen] + lattice.dither(chosen, rng)
    elif len(rows) <= _MOST_HEAPS and space.weights.min() >= _HEAP:
        # A few rows that each come many times are clusters, if very tight ones.
        rows, points = np.repeat(rows, _HEAP), np.repeat(points, _HEAP, axis=0)
        points = points + rng.normal(0, 1e-4 * points.std(), points.shape)
    is_blurred = bool(lattice and lattice.categories)
    return Sample(rows, points, lambda some: place(some)[:, :axes], is_blurred)


def euclidean_space(points: Array) -> Space:
    return PointSpace(np.ascontiguousarray(points), "euclidean", np.ones(len(points)))


def _useful_axes(variances: Array) -> int:
    """Trailing axes of like variance are noise, which would only blur who is near whom."""
    real = int(np.sum(variances > 1e-12 * variances.max()))
    return max(min(real, _LEAST_AXES), int(np.sum(variances > 1.5 * variances[real - 1])))


def _by_components(space: Space, rows: Array) -> Callable[[Array], Array]:
    table = space.points
    count = min(_MOST_AXES, table.shape[1], len(rows) - 1)
    found = principal_components(table[rows], np.ones(len(rows)), count, needed=1, tolerance=1e-4)
    return _in_batches(lambda some: project(table[some], found.mean, found.axes))


def _by_scaling(space: Space, rows: Array, rng: np.random.Generator) -> Callable[[Array], Array]:
    """Principal coordinates of some landmarks, and Gower's (1968) formula for any row."""
    if len(rows) > _EXACT_ROWS:
        rows = np.sort(rng.choice(rows, _LANDMARKS, replace=False))
    among = _filled(space.block(rows, rows), None) ** 2
    count = min(_MOST_AXES, len(rows) - 1)
    scaling = classical_scaling(among, np.ones(len(rows)), count, needed=1)
    inverse = -0.5 * scaling.coords / np.where(scaling.eigenvalues > 0, scaling.eigenvalues, np.inf)
    middle, known = among.mean(axis=0), np.sqrt(among)
    return _in_batches(
        lambda some: (_filled(space.block(some, rows), known) ** 2 - middle) @ inverse
    )


def _filled(distances: Array, among: Array | None) -> Array:
    """A missing distance is taken from the nearest landmark for which it is known."""
    missing = np.isnan(distances)
    if not missing.any():
        return distances
    source, filled = distances if among is None else among, distances.copy()
    for stand_in in np.argsort(distances, axis=1)[:, :20].T:
        filled = np.where(np.isnan(filled), source[stand_in], filled)
    filled = np.nan_to_num(filled, nan=float(np.nanmean(distances)))
    return (filled + filled.T) / 2 if among is None else filled


def _in_batches(place: Callable[[Array], Array]) -> Callable[[Array], Array]:
    def place_all(rows: Array) -> Array:
        batches = [rows[span] for span in spans(len(rows), 512)]
        return np.vstack(in_parallel(place, batches, "Measuring the rows"))

    return place_all


def _with_repeats(weights: Array, rng: np.random.Generator) -> Array:
    counts = np.round(weights / weights.min()).astype(int)
    repeated = np.repeat(np.arange(len(counts)), counts)
    if len(repeated) <= SAMPLE_ROWS:
        return repeated
    return np.sort(rng.choice(repeated, SAMPLE_ROWS, replace=False))
