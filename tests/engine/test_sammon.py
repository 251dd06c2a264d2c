import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits, load_iris, make_blobs

from lowdim.engine import LowdimError, embed, iterate, load
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.methods.sammon.steepest_descent import SammonError
from lowdim.engine.preparing.prepare import prepare
from made_data import gaussian

OPTIMIZERS = pytest.mark.parametrize("optimizer", ["fast", "classic"])


def stress(distances, coords):
    counted = distances > 0
    given, drawn = distances[counted], pdist(coords)[counted]
    return np.sum((given - drawn) ** 2 / given) / given.sum()


@pytest.mark.parametrize("seed", range(8))
def test_iris_is_no_worse_than_the_known_answer(seed):
    points = np.unique(load_iris().data, axis=0)
    assert stress(pdist(points), embed(points, seed=seed).coords) <= 0.003965


def test_digits_is_no_worse_than_the_known_answer():
    points = load_digits().data
    result = embed(points)
    assert stress(pdist(points), result.coords) == pytest.approx(result.objective, rel=1e-5)
    assert result.objective <= 0.11675


@pytest.mark.parametrize(
    ("file", "metric", "bound"),
    [
        ("eurodist.txt", None, 0.009399),
        ("varespec.csv", "braycurtis", 0.038446),
        ("mite.txt", "braycurtis", 0.062045),
    ],
)
def test_real_data_is_no_worse_than_in_r(samples, file, metric, bound):
    data = load(samples / file)
    distances = pdist(data.values, metric) if metric else squareform(data.distances)
    for seed in range(6):
        coords = embed(data, seed=seed, metric=metric or "precomputed").coords
        assert stress(distances, coords) <= bound


@OPTIMIZERS
def test_four_equidistant_rows_make_a_square(optimizer):
    best = min(embed(np.eye(4), optimizer=optimizer, seed=seed).objective for seed in range(3))
    assert best == pytest.approx(1 - (4 + 2 * np.sqrt(2)) ** 2 / 48, rel=1e-4)


@given(
    st.integers(2, 40), st.integers(0, 5), st.sampled_from(["fast", "classic"]), st.integers(0, 99)
)
def test_objective_is_the_stress_of_the_map_with_duplicates_counted(rows, twins, optimizer, seed):
    points = gaussian(rows, 4, seed)
    points = np.vstack([points, points[[0] * twins]])
    result = embed(points, optimizer=optimizer, iterations=15, starts=1)
    assert result.objective == pytest.approx(stress(pdist(points), result.coords), abs=1e-10)


@pytest.mark.parametrize("rows", [30, 1001])
def test_flat_data_is_recovered_in_its_own_units(rows):
    points = 50 * gaussian(rows, 2) @ np.linalg.qr(gaussian(5, 2))[0].T
    assert_allclose(pdist(embed(points).coords), pdist(points), atol=2e-3)


@pytest.mark.parametrize("gap", [1e-4, 1e-9, 1e-15])
def test_near_twins_do_not_spoil_the_map(gap):
    points = gaussian(450, 4)
    points = np.vstack([points, points + gap * gaussian(450, 4, seed=1)])
    assert stress(pdist(points), embed(points).coords) < 1.02 * embed(points[:450]).objective


def test_tight_clusters_find_the_same_order_from_any_seed():
    points = make_blobs(1_500, 30, centers=7, cluster_std=0.3, random_state=7)[0]
    stresses = [embed(points, seed=seed).objective for seed in range(6)]
    assert max(stresses) < 1.002 * min(stresses)


def test_one_far_outlier_leaves_the_rest_resolved():
    points = np.vstack([gaussian(800, 2), [[1e8, 0]]])
    assert procrustes(points[:800], embed(points).coords[:800])[2] < 1e-3


def test_a_zero_in_a_matrix_is_a_real_distance():
    matrix = np.array([[0, 0, 2, 3], [0, 0, 1, 4], [2, 1, 0, 2], [3, 4, 2, 0]], float)
    result = embed(matrix, metric="precomputed")
    assert result.objective == pytest.approx(stress(squareform(matrix), result.coords))


@OPTIMIZERS
def test_missing_pairs_are_left_out(optimizer):
    points = gaussian(40, 2)
    distances = np.where(gaussian(780, 1, seed=2)[:, 0] > 0.5, np.nan, pdist(points))
    result = embed(squareform(distances), metric="precomputed", optimizer=optimizer, start="pca")
    assert procrustes(points, result.coords)[2] < 1e-3


def test_classic_derivatives_match_finite_differences():
    space = prepare(as_dataset(gaussian(9, 4)[[0, 0, *range(9)]])).space
    evaluate, coords, step = SammonError(space), 0.3 * gaussian(9, 2, seed=1), 1e-5
    error, first, second = evaluate(coords)
    for place in np.ndindex(coords.shape):
        nudge = np.zeros_like(coords)
        nudge[place] = step
        above, below = evaluate(coords + nudge)[0], evaluate(coords - nudge)[0]
        assert first[place] == pytest.approx((above - below) / (2 * step), abs=1e-7)
        assert second[place] == pytest.approx((above - 2 * error + below) / step**2, abs=1e-4)


def test_only_a_large_magic_factor_overshoots_and_its_map_stays_in_sight():
    def errors(**params):
        frames = iterate(gaussian(40, 5), optimizer="classic", iterations=40, **params)
        return np.array([frame.objective for frame in frames])

    assert (np.diff(errors()) < 0).all()
    assert (np.diff(errors(magic_factor=1, back_off=True)) < 0).all()
    large = errors(magic_factor=1)
    assert (large[1:] > 1.2 * large[:-1]).sum() >= 3 and large.max() <= max(large[0], 1)
    assert 1 < errors(magic_factor=1, back_off=False).max() < np.inf
    assert "overshoots" in embed(gaussian(40, 5), optimizer="classic", magic_factor=1).notes[-1]


@OPTIMIZERS
def test_each_start_is_the_first_frame(optimizer):
    points, own = gaussian(50, 5), gaussian(50, 2, seed=3)
    flat = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    for start, expected in (("pca", flat.U[:, :2] * flat.S[:2]), (own, own)):
        frames = list(iterate(points, optimizer=optimizer, start=start, iterations=9))
        assert procrustes(expected, frames[0].coords)[2] < 1e-8
        assert [frame.iteration for frame in frames] == list(range(10))


def test_a_stopped_run_can_be_made_again():
    frames = list(iterate(gaussian(30, 4)))
    assert_array_equal(embed(gaussian(30, 4), stop_at=5).coords, frames[5].coords)


@pytest.mark.parametrize(
    "params",
    [
        {"magic_factor": 0},
        {"magic_factor": 1.5},
        {"iterations": 2.5},
        {"optimizer": "slow"},
        {"dims": 51},
        {"seed": -1},
        {"start": "map"},
        {"metric": "nearness"},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(LowdimError) as refusal:
        embed(gaussian(9, 3), **params)
    assert refusal.value.parameter in params
