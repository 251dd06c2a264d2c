"""Each measure against a slow formula of its own."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import isotonic_regression, minimize_scalar
from scipy.sparse import random_array
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

from lowdim.engine import LowdimError, embed, score
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.preparing.prepare import prepare
from lowdim.engine.quality.assess import assess, point_errors
from lowdim.engine.quality.measures import MEASURES
from lowdim.engine.quality.shepard import shepard, true_and_false_neighbours
from made_data import gaussian

RANKED = ["trustworthiness", "continuity", "rnx_auc", "topology_qm"]


def ranks(distances):
    matrix = squareform(distances) - np.eye(len(squareform(distances)))
    return matrix.argsort(axis=1, kind="stable").argsort(axis=1)


def best_scale(given, drawn):
    given, drawn = given[given > 0], drawn[given > 0]
    return minimize_scalar(lambda s: np.sum((given - s * drawn) ** 2 / given) / given.sum())


def slow_scores(given, coords, k):
    (count, dims), drawn = coords.shape, pdist(coords)
    in_data, on_map, ordered = ranks(given), ranks(drawn), drawn[np.lexsort((drawn, given))]
    worst = count * k * (2 * count - 3 * k - 1) / 2
    sizes = np.arange(1, count - 1)
    kept = np.array([(np.sum((in_data <= s) & (on_map <= s)) - count) / (count * s) for s in sizes])
    credits = np.select([on_map == in_data, on_map <= 4, on_map <= 10], [3, 2, 1])
    radius = math.sqrt((dims + 2) / dims * np.square(coords - coords.mean(0)).sum(1).mean())
    uniform = math.gamma(1 + 1 / dims) * radius * count ** (-1 / dims)
    misfit = ordered - isotonic_regression(ordered).x
    return {
        "sammon_stress": best_scale(given, drawn).fun,
        "kruskal_stress": np.linalg.norm(misfit) / np.linalg.norm(drawn),
        "residual_variance": 1 - np.corrcoef(given, drawn)[0, 1] ** 2,
        "trustworthiness": 1 - np.maximum(in_data - k, 0)[on_map <= k].sum() / worst,
        "continuity": 1 - np.maximum(on_map - k, 0)[in_data <= k].sum() / worst,
        "rnx_auc": np.average(
            ((count - 1) * kept - sizes) / (count - 1 - sizes), weights=1 / sizes
        ),
        "topology_qm": credits[(in_data > 0) & (in_data <= 4)].mean() / 3,
        "spread": squareform(drawn)[on_map == 1].mean() / uniform,
    }


@given(
    st.integers(11, 90), st.integers(1, 3), st.integers(1, 40), st.booleans(), st.integers(0, 99)
)
def test_measures_follow_their_formulas(rows, dims, k, tied, seed):
    points = gaussian(rows, 4, seed)
    coords, k = points[:, :dims] + 0.3 * gaussian(rows, dims, seed + 1), min(k, (rows - 1) // 2)
    if tied:
        points, coords = np.round(points), np.round(2 * coords)
    expected = slow_scores(pdist(points), coords, k)
    assert score(points, coords, k=k) == pytest.approx(expected, abs=1e-7)
    for key in MEASURES:
        assert score(points, coords, k=k, measures=[key]) == {key: pytest.approx(expected[key])}


@pytest.mark.parametrize(("columns", "metric"), [(5, "euclidean"), (150, "cosine")])
def test_trustworthiness_is_scikit_learns(columns, metric):
    points = gaussian(700, columns)
    found = score(points, points[:, :2], k=7, metric=metric, measures=["trustworthiness"])
    expected = trustworthiness(points, points[:, :2], n_neighbors=7, metric=metric)
    assert found["trustworthiness"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("factor", [1e-140, 3.7, 1e140])
def test_turned_copy_of_a_grid_with_twins_is_perfect(factor):
    grid = np.indices((9, 8)).reshape(2, -1).T[np.r_[:72, 5, 5, 40]]
    found = score(grid, grid @ np.array([[0.6, 0.8], [-0.8, 0.6]]) * factor)
    assert [found[key] for key in RANKED] == pytest.approx([1] * 4)
    assert max(found[key] for key in MEASURES if not MEASURES[key].higher_is_better) < 1e-9


def test_unrelated_and_collapsed_maps_score_as_chance():
    points = gaussian(400, 5)
    for coords in (gaussian(400, 2, seed=1), np.zeros((400, 2))):
        found = score(points, coords)
        assert found["rnx_auc"] == pytest.approx(0, abs=0.02)
        assert found["trustworthiness"] == pytest.approx(0.5, abs=0.08)
        assert all(MEASURES[key].meaning(value).endswith(".") for key, value in found.items())
    assert "Undefined" in MEASURES["kruskal_stress"].meaning(found["kruskal_stress"])


def test_embedding_is_scored_against_the_distances_it_was_made_from():
    counts = np.random.default_rng(0).poisson(3, (40, 8))
    result = embed(counts, "nonmetric-mds", metric="braycurtis")
    found = score(counts, result)
    assert found == pytest.approx(slow_scores(pdist(counts, "braycurtis"), result.coords, 10))
    assert found["kruskal_stress"] == pytest.approx(result.objective)
    assert score(counts, result, metric="euclidean") == score(counts, result.coords)
    matrix = squareform(pdist(counts, "braycurtis"))
    scaled = embed(matrix, "classical-mds", metric="precomputed")
    assert score(matrix, scaled) == pytest.approx(score(counts, scaled.coords, metric="braycurtis"))


def test_sparse_table_scores_as_the_dense_one():
    table = random_array((60, 20_000), density=0.01, rng=0).tocsr()[np.r_[:60, 3]]
    assert score(table, gaussian(61, 2)) == pytest.approx(score(table.toarray(), gaussian(61, 2)))


def test_rows_without_a_place_and_missing_pairs_are_left_out():
    points, coords = gaussian(50, 4), gaussian(50, 4)[:, :2]
    coords[:5] = np.nan
    assert score(points, coords) == pytest.approx(score(points[5:], coords[5:]))
    given, drawn = pdist(points), pdist(points[:, :2])
    given[::7] = np.nan
    found = score(squareform(given), points[:, :2], metric="precomputed")
    known = given > 0
    assert found["sammon_stress"] == pytest.approx(best_scale(given, drawn).fun)
    correlation = np.corrcoef(given[known], drawn[known])[0, 1]
    assert found["residual_variance"] == pytest.approx(1 - correlation**2)
    whole = score(points, points[:, :2])
    assert found["trustworthiness"] == pytest.approx(whole["trustworthiness"], abs=0.03)


@pytest.mark.parametrize("rows", [2, 3, 4, 12])
def test_few_rows_lower_the_usual_k(rows):
    found = score(gaussian(rows, 2), gaussian(rows, 2))
    assert found["sammon_stress"] < 1e-12
    assert found["continuity"] == 1 or rows == 2


@pytest.mark.parametrize(
    ("coords", "settings", "cause"),
    [
        (gaussian(29, 2), {}, "29 rows, but the data has 30"),
        (np.full((30, 2), np.inf), {}, "infinite"),
        (np.full((30, 2), np.nan), {}, "places 0 rows"),
        (gaussian(30, 2), {"k": 15}, "at most 14"),
        (gaussian(30, 2), {"k": 0}, "k cannot be 0"),
        (gaussian(30, 2), {"measures": ["beauty"]}, "no measure"),
        (gaussian(30, 2), {"metric": "crow"}, "metric cannot be"),
    ],
)
def test_refusals(coords, settings, cause):
    with pytest.raises(LowdimError, match=cause):
        score(gaussian(30, 3), coords, **settings)


def test_large_data_is_sampled_and_every_row_still_has_an_error():
    points = gaussian(20_000, 2)
    prepared, coords = prepare(as_dataset(points)), 5 * points
    coords[12_345] += 30
    found = assess(prepared, coords, measures=["sammon_stress"])
    assert any("sample of 5,000 of 20,000" in note for note in found.notes)
    assert point_errors(prepared, coords).argmax() == 12_345
    diagram = shepard(prepared, coords)
    assert len(diagram.first) <= 2_000_000
    assert "sample" in diagram.notes[0]


def test_point_errors_are_each_rows_own_stress():
    points = gaussian(30, 4)[np.r_[:30, 2]]
    coords = 7 * points[:, :2]
    coords[-2] = np.nan
    errors, kept = point_errors(prepare(as_dataset(points)), coords), np.r_[:29, 30]
    given, drawn = pdist(points[kept]), pdist(coords[kept])
    misfits = (given - best_scale(given, drawn).x * drawn) ** 2 / np.where(given, given, 1)
    assert_allclose(errors[kept], squareform(misfits).sum(1) / squareform(given).sum(1), rtol=1e-6)
    assert np.isnan(errors[29])


def test_shepard_diagram_lists_each_pair_in_users_units():
    points = 100 * gaussian(60, 3)[np.r_[:60, 0]]
    coords = points[:, :2] / 7
    coords[4] = np.nan
    diagram = shepard(prepare(as_dataset(points)), coords)
    first, second = diagram.first, diagram.second
    assert len({*zip(first, second, strict=True)}) == 60 * 59 // 2
    assert_allclose(diagram.in_data, np.linalg.norm(points[first] - points[second], axis=1), 1e-6)
    assert_allclose(diagram.on_map, np.linalg.norm(coords[first] - coords[second], axis=1))
    fitted = isotonic_regression(diagram.on_map).x
    assert_allclose(np.interp(diagram.in_data, *diagram.fit.T), fitted, atol=0.011 * fitted.max())


def test_false_neighbours_are_those_from_another_layer():
    points = np.array([[x, layer] for layer in (0, 100) for x in range(10)], float)
    prepared, folded = prepare(as_dataset(points)), points * [1, 0.001]
    true, false = true_and_false_neighbours(prepared, folded, 4, 3)
    assert_array_equal(true, [3, 5, 2])
    assert_array_equal(false, [14])
    folded[4] = np.nan
    assert not len(true_and_false_neighbours(prepared, folded, 4, 3).true)


@pytest.mark.parametrize("kind", ["twins", "whole numbers", "far groups", "one large column"])
def test_trustworthiness_alone_of_a_wide_table_loses_no_precision(kind):
    points = gaussian(600, 120)
    points = {
        "twins": points[np.r_[:580, :20]],
        "whole numbers": np.round(12 * points),
        "far groups": points + 1e3 * (np.arange(600) % 7 == 0)[:, None],
        "one large column": points * np.r_[1e4, np.ones(119)],
    }[kind]
    alone = score(points, points[:, :2], measures=["trustworthiness"])
    assert alone.items() <= score(points, points[:, :2], measures=RANKED).items()


def test_a_map_is_scored_against_the_condensed_distances_that_made_it():
    distances = pdist(gaussian(40, 4))
    result = embed(distances, "classical-mds", metric="precomputed")
    assert score(distances, result) == score(squareform(distances), result)
