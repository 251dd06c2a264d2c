"""Measures of a map"""

from collections.abc import Iterator
from functools import partial

from sklearn.manifold import trustworthiness

from lowdim.engine import embed, score
from lowdim.engine.arrays import Array
from lowdim.engine.quality.assess import assess, point_errors
from lowdim.engine.quality.dimension import intrinsic_dimension
from lowdim.engine.quality.explain import distinctive_columns, fit_column
from lowdim.engine.quality.shepard import shepard, true_and_false_neighbours

from ..inputs import fashion, mixture, swiss_roll
from ..timing import Row, timed


def _trustworthiness(title: str, points: Array) -> Row:
    coords = embed(points, "pca").coords
    seconds, found = timed(partial(score, points, coords, measures=["trustworthiness"]), 3)
    peer_seconds, value = timed(partial(trustworthiness, points, coords, n_neighbors=10), 3)
    gap = abs(found["trustworthiness"] - value)
    job = f"trustworthiness, {title} {len(points):,} x {points.shape[1]}"
    remark = f"{value:.6f}, differing by {gap:.1g}"
    return Row(job, seconds, "scikit-learn", peer_seconds, 3, remark=remark, sound=gap < 1e-6)


def _the_rest(points: Array) -> Iterator[Row]:
    result = embed(points, "pca")
    prepared, coords = result.fit.prepared, result.coords
    jobs = {
        "all eight measures": partial(assess, prepared, coords),
        "each row's error": partial(point_errors, prepared, coords),
        "Shepard diagram": partial(shepard, prepared, coords),
        "one row's neighbours": partial(true_and_false_neighbours, prepared, coords, 7),
        "intrinsic dimension": partial(intrinsic_dimension, prepared),
        "distinctive columns": partial(distinctive_columns, prepared.data, coords[:, 0] > 0),
        "fitting a column": partial(fit_column, points[:, 0], coords),
    }
    for title, job in jobs.items():
        yield Row(f"{title}, {len(points):,} x {points.shape[1]}", timed(job, 2)[0])


def rows() -> Iterator[Row]:
    yield _trustworthiness("Swiss roll", swiss_roll(5_000))
    yield _trustworthiness("mixture", mixture(5_000, 50))
    yield _trustworthiness("fashion", fashion(5_000))
    yield from _the_rest(mixture(2_000, 50))
    yield from _the_rest(mixture(1_000_000, 50))
