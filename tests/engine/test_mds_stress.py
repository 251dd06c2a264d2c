"""Metric and non-metric MDS, with each stress recomputed from the coordinates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import isotonic_regression
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import embed, iterate, load
from lowdim.engine.geometry.space import MatrixSpace
from lowdim.engine.optimise.monotone_ranking import Ranking
from made_data import gaussian


def kruskal(distances, coords):
    lengths = pdist(coords)
    lengths = lengths[np.lexsort((lengths, distances))]
    return np.linalg.norm(lengths - isotonic_regression(lengths).x) / np.linalg.norm(lengths)


def nonmetric(distances, **params):
    return embed(squareform(distances), "nonmetric-mds", metric="precomputed", **params)


def community(sites, seed=0):
    """Counts of species along two gradients, long enough for many sites to share nothing."""
    rng = np.random.default_rng(seed)
    places, optima = rng.uniform(size=(sites, 2)), rng.uniform(size=(90, 2))
    return rng.poisson(20 * np.exp(-np.square(places[:, None] - optima).sum(2) / 0.02)), places


def test_metric_stress_is_that_of_the_map_and_below_the_classical_one():
    points = gaussian(80, 5)
    distances, result = pdist(points), embed(points, "metric-mds")

    def stress(coords):
        return np.sum((pdist(coords) - distances) ** 2) / np.sum(distances**2)

    assert result.objective == pytest.approx(stress(result.coords))
    assert result.objective < 0.7 * stress(embed(points, "classical-mds").coords)


@pytest.mark.parametrize("method", ["metric-mds", "nonmetric-mds"])
def test_flat_data_is_recovered_with_a_third_of_its_pairs_missing(method):
    points = gaussian(40, 2)
    distances = pdist(points)
    distances[np.random.default_rng(1).random(len(distances)) < 1 / 3] = np.nan
    result = embed(squareform(distances), method, metric="precomputed")
    assert procrustes(points, result.coords)[2] < 1e-3


@given(st.integers(3, 30), st.sampled_from([0.5, 3, 20, 1e4]), st.integers(0, 100))
def test_stress_and_gradient_under_ties_and_weights(rows, levels, seed):
    matrix = np.ceil(squareform(pdist(gaussian(rows, 3, seed))) * levels)
    weights, coords = np.random.default_rng(seed).integers(1, 4, rows), gaussian(rows, 2, seed + 1)
    ranking = Ranking.of(MatrixSpace(matrix, weights), weights.astype(float))
    each = np.repeat(np.arange(rows), weights)

    def squared(coords):
        return kruskal(squareform(matrix[np.ix_(each, each)]), coords[each]) ** 2

    value, gradient = ranking.slope(coords, ranking.scratch())
    nudge = 1e-6 * gaussian(rows, 2, seed + 2)
    assert ranking.stress(coords) ** 2 == pytest.approx(squared(coords), abs=1e-12)
    assert value == pytest.approx(squared(coords), abs=1e-4)
    change = (squared(coords + nudge) - squared(coords - nudge)) / 2
    assert np.vdot(gradient, nudge) == pytest.approx(change, rel=0.02, abs=5e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("file", "settings", "most"),
    [
        ("eurodist.txt", {}, 0.07506),
        ("varespec.csv", {"metric": "braycurtis"}, 0.10003),
        ("varespec.csv", {"preset": "metaMDS"}, 0.18257),
        ("mite.txt", {"metric": "braycurtis"}, 0.14945),
    ],
)
def test_stress_is_as_low_as_in_r(samples, file, settings, most, seed):
    result = embed(load(samples / file), "nonmetric-mds", seed=seed, **settings)
    distances = squareform(result.fit.space.matrix(), checks=False).astype(np.float32)
    assert result.objective == pytest.approx(kruskal(distances, result.coords))
    assert result.objective <= most


def test_only_the_order_of_the_distances_matters():
    distances = pdist(gaussian(30, 2))
    plain, cubed = nonmetric(distances), nonmetric(distances**3)
    assert_array_equal(plain.coords, cubed.coords)
    assert cubed.objective == pytest.approx(kruskal(distances, cubed.coords))
    assert cubed.objective < 1e-4
    assert not any("degenerate" in note for note in cubed.notes)


@pytest.mark.parametrize("params", [{}, {"starts": 1}, {"start": "pca"}, {"dims": 3}])
def test_map_ends_on_its_principal_axes_without_a_jump(params):
    *_, before, last = iterate(gaussian(60, 6), "nonmetric-mds", **params)
    moments = last.coords.T @ last.coords / 60
    assert_allclose(moments, np.diag(np.sort(moments.diagonal())[::-1]), atol=1e-9)
    assert moments.trace() == pytest.approx(1)
    assert np.linalg.norm(last.coords - before.coords) < 0.05 * np.linalg.norm(last.coords)


def test_stress_falls_with_each_added_axis():
    points = gaussian(40, 10)
    stresses = [embed(points, "nonmetric-mds", dims=dims).objective for dims in range(1, 5)]
    assert np.all(np.diff(stresses) < 0)


@pytest.mark.parametrize(
    "points",
    [
        np.vstack([gaussian(20, 3), gaussian(20, 3, 1) + 1_000]),
        np.vstack([gaussian(40, 5), [[100] * 5]]),
        gaussian(5, 4),
    ],
)
def test_degenerate_map_is_noted(points):
    notes = embed(points, "nonmetric-mds").notes
    assert any("degenerate" in note and "metric MDS" in note for note in notes)


def test_long_gradients_are_recovered_through_landmarks():
    counts, places = community(400)
    result = embed(counts, "nonmetric-mds", metric="braycurtis", landmarks=150)
    whole = embed(counts, "nonmetric-mds", metric="braycurtis", starts=1)
    distances = pdist(counts, "braycurtis")
    assert whole.objective == pytest.approx(kruskal(distances, whole.coords), rel=1e-4)
    assert kruskal(distances, result.coords) < 1.1 * whole.objective
    assert procrustes(places, result.coords)[2] < 0.05


def test_pinned_row_stays():
    points = gaussian(30, 4)
    start = embed(points, "nonmetric-mds").coords
    start[3] = 2
    assert_array_equal(embed(points, "nonmetric-mds", start=start, pinned=[3]).coords[3], [2, 2])


@pytest.mark.parametrize("seed", range(2))
def test_long_strip_is_not_twisted(seed):
    counts, places = community(600, seed)
    strip = places[:, 1] < 0.3
    result = embed(counts[strip], "nonmetric-mds", metric="braycurtis", seed=seed)
    from_truth = embed(counts[strip], "nonmetric-mds", metric="braycurtis", start=places[strip])
    assert result.objective <= 1.001 * from_truth.objective


def test_large_data_is_mapped_from_one_start():
    points = gaussian(1_250, 2) * [3, 1]
    result = embed(points, "nonmetric-mds", metric="cityblock")
    assert result.params["starts"] == 1
    assert result.objective <= kruskal(pdist(points, "cityblock"), points)
