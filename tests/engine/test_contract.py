"""What every method promises. Registering a method tests it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from lowdim import engine
from lowdim.engine import LowdimError, open_project, save_project
from lowdim.engine.core.registry import all_methods
from lowdim.engine.core.request import make_request
from lowdim.engine.core.run import start_run
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.preparing.cache import PreparedCache
from lowdim.engine.runtime.progress import Stopped, listening
from made_data import gaussian

METHODS = all_methods()
pytestmark = pytest.mark.parametrize("name", METHODS)
# The promises do not depend on how long a search goes on.
BRIEF = {
    "anchored-tsne": {"iterations": 30},
    "genetic-features": {"population": 10, "generations": 5},
    "genetic-mapping": {"sweeps": 10, "starts": 1},
    "projection-pursuit": {"starts": 3},
    "som": {"epochs": 10},
    "topas": {"iterations": 20},
    "tsne": {"iterations": 30},
    "umap": {"epochs": 50},
}


def embed(data, name, **params):
    return engine.embed(data, name, **BRIEF.get(name, {}), **params)


def iterate(data, name, **params):
    return engine.iterate(data, name, **BRIEF.get(name, {}), **params)


def mapped_unless_too_small(data, name, **params):
    """The map, or None after a refusal that states a minimum or names the dimensions."""
    try:
        return embed(data, name, **params)
    except LowdimError as error:
        assert "at least" in str(error) or error.parameter == "dims"
        return None


def labelled(points):
    """Bare rows, with the two classes that a supervised method needs."""
    count = points.shape[0]
    halves = ["first" if row < count / 2 else "second" for row in range(count)]
    return replace(as_dataset(points), labels={"half": halves})


def bent_sheet(rows=120):
    """Rows in order along a bent sheet, so that rows near in number are near in space."""
    rng = np.random.default_rng(1)
    along, across = np.sort(rng.uniform(0, 2.4, rows)), rng.uniform(0, 1.2, rows)
    noise = rng.normal(scale=0.02, size=rows)
    return np.column_stack([np.cos(along), np.sin(along), across, 0.3 * across**2 + noise])


def on_a_grid(points):
    """Values that a large shift does not round, so that chaotic methods can be compared too."""
    return np.round(points * 2**20) / 2**20


@cache
def sheet_map(name):
    return embed(labelled(on_a_grid(bent_sheet())), name)


@pytest.mark.parametrize("dims", [2, 3])
def test_map_is_finite_and_repeatable_and_leaves_the_input_alone(name, dims):
    points = bent_sheet()
    points.flags.writeable = False
    if dims > METHODS[name].dims[1]:
        with pytest.raises(LowdimError, match="2-D"):
            embed(labelled(points), name, dims=dims)
        pytest.skip(f"it makes no {dims}-D map, and says so")

    frames = list(iterate(labelled(points), name, dims=dims, seed=3))
    result = embed(labelled(points), name, dims=dims, seed=3)

    assert all(frame.coords.shape == (len(points), dims) for frame in frames)
    assert np.isfinite(result.coords).all()
    assert np.ptp(result.coords[:, 0]) > 0
    assert_array_equal(result.coords, frames[-1].coords)
    assert result.objective == frames[-1].objective
    assert_array_equal(points, bent_sheet())


def test_rows_keep_their_order(name):
    points, coords = bent_sheet(), sheet_map(name).coords
    in_data = squareform(pdist(points)) + np.diag(np.full(len(points), np.inf))
    to_nearest = np.linalg.norm(coords - coords[in_data.argmin(axis=1)], axis=1)
    assert np.median(to_nearest) < 0.4 * np.median(pdist(coords))


@pytest.mark.parametrize(("factor", "shift"), [(1e-140, 0), (3.7e140, 0), (1, 1e8), (1, 1e9)])
def test_shape_does_not_depend_on_units(name, factor, shift):
    plain = sheet_map(name).coords
    changed = embed(labelled(on_a_grid(bent_sheet()) * factor + shift), name).coords
    assert procrustes(plain, changed / np.abs(changed).max())[2] < 1e-4


def test_twins_share_a_spot(name):
    points = gaussian(30, 3)
    result = embed(labelled(np.vstack([points, points[:1]])), name)
    assert np.isfinite(result.coords).all()
    assert_array_equal(result.coords[0], result.coords[30])
    assert any("duplicate" in note for note in result.notes)


def test_identical_rows_are_refused(name):
    with pytest.raises(LowdimError, match="identical"):
        embed(labelled(np.ones((40, 3))), name)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("shape", [(1, 3), (2, 3), (3, 3), (20, 1)])
def test_tiny_data_is_mapped_or_refused(name, shape, dims):
    if result := mapped_unless_too_small(labelled(gaussian(*shape)), name, dims=dims):
        assert result.coords.shape == (shape[0], dims)
        assert np.isfinite(result.coords).all()


def test_two_far_groups_are_all_mapped_without_collapse(name):
    points, method = np.vstack([gaussian(20, 3), gaussian(20, 3) + 100]), METHODS[name]
    few = {"k": 6 if name == "hessian-lle" else 5} if "k" in method.parameters else {}
    result = embed(labelled(points), name, **few)
    coords = result.coords
    assert np.isfinite(coords).all()
    assert len(np.unique(np.round(coords / np.ptp(coords), 6), axis=0)) >= 20
    gaps = squareform(pdist(coords))
    assert gaps[:20, 20:].mean() > max(gaps[:20, :20].mean(), gaps[20:, 20:].mean())
    if method.family in ("Manifold", "Spectral"):
        assert any("bridge" in note for note in result.notes)


def test_more_neighbours_than_rows_are_refused_with_the_most(name):
    if "k" not in METHODS[name].parameters:
        pytest.skip("it has no K")
    rows = 8 if name == "hessian-lle" else 6
    assert np.isfinite(embed(gaussian(rows, 4), name, k=rows - 1).coords).all()
    for k in (rows, 50):
        with pytest.raises(LowdimError, match=f"at most {rows - 1}"):
            embed(gaussian(rows, 4), name, k=k)


@pytest.mark.parametrize(
    "matrix",
    [
        [[0, 0, 2, 3], [0, 0, 1, 4], [2, 1, 0, 2], [3, 4, 2, 0]],
        [[0, 1, 1, 1], [1, 0, 2, 2], [1, 2, 0, 2], [1, 2, 2, 0]],
        squareform(pdist(gaussian(30, 2))) ** 3,
        1 - np.eye(20),
    ],
    ids=["a zero between distinct rows", "a star", "cubed distances", "all equal"],
)
def test_matrix_that_no_map_can_keep_is_still_mapped(name, matrix):
    if METHODS[name].needs_columns:
        pytest.skip("it needs columns, so it maps no matrix")
    if result := mapped_unless_too_small(matrix, name, metric="precomputed"):
        assert result.coords.shape == (len(matrix), 2)
        assert np.isfinite(result.coords).all()


def test_empty_samples_are_mapped_under_bray_curtis(name):
    counts = np.vstack([np.zeros((2, 5)), np.random.default_rng(0).poisson(2, (28, 5))])
    result = embed(labelled(counts), name, metric="braycurtis")
    assert np.isfinite(result.coords).all()
    assert_array_equal(result.coords[0], result.coords[1])


def test_empty_cell_is_filled_and_empty_row_is_not_placed(name):
    points = bent_sheet(40)
    points[3, 1] = points[7] = np.nan
    coords = embed(labelled(points), name).coords
    assert np.isnan(coords[7]).all()
    assert np.isfinite(np.delete(coords, 7, axis=0)).all()


def test_far_outlier_and_near_twins_are_mapped(name):
    points = np.vstack([gaussian(30, 4), gaussian(5, 4) + 1e-10, np.full((1, 4), 1e7)])
    assert np.isfinite(embed(labelled(points), name).coords).all()


def test_sparse_rows_are_mapped_and_placed(name):
    # Just large enough to be kept sparse.
    points = sparse.random_array((60, 18_000), density=0.002, rng=0, format="csr")
    result = embed(labelled(points), name)
    assert np.isfinite(result.coords).all()
    assert np.isfinite(result.transform(1.01 * points[:3])).all()


def test_matrix_is_mapped_or_refused_for_want_of_columns(name):
    matrix = squareform(pdist(bent_sheet()))
    if METHODS[name].needs_columns:
        with pytest.raises(LowdimError, match="table of measurements"):
            embed(matrix, name, metric="precomputed")
    else:
        result = embed(matrix, name, metric="precomputed")
        assert np.isfinite(result.coords).all()
        assert_array_equal(result.transform(matrix[:5]), result.coords[:5])
        assert np.isfinite(result.transform(matrix[:5] + 0.01)).all()


def test_new_rows_land_near_their_like_whatever_the_batch(name):
    points, result = on_a_grid(bent_sheet()), sheet_map(name)
    before, nudged = result.coords.copy(), points + 0.002 * gaussian(*points.shape)

    placed = result.transform(nudged)

    assert_array_equal(result.transform(points), before)
    assert_allclose(result.transform(nudged[7:9]), placed[7:9], atol=1e-5 * np.ptp(before))
    assert np.median(np.linalg.norm(placed - before, axis=1)) < 0.05 * np.median(pdist(before))
    assert_array_equal(result.coords, before)


def test_landmarks_place_every_row(name):
    result = embed(labelled(bent_sheet(300)), name, landmarks=100)
    assert np.isfinite(result.coords).all()
    assert any("landmark" in note for note in result.notes)


def test_first_frame_can_be_the_result(name):
    points, request = bent_sheet(60), make_request(name, BRIEF.get(name, {}))
    run = start_run(PreparedCache(labelled(points)), request)
    next(iter(run))
    assert np.isfinite(run.result().transform(points[:5] + 0.01)).all()


def test_saved_map_places_new_rows_as_before(name, tmp_path):
    result, new = sheet_map(name), bent_sheet(10)
    save_project(tmp_path / "sheet.lowdim", result.fit.prepared.data, [result])
    (reopened,) = open_project(tmp_path / "sheet.lowdim").runs
    assert_allclose(reopened.transform(new), result.transform(new), atol=1e-9)


def test_run_can_be_stopped_and_the_next_one_works(name):
    def stop(_stage, _fraction):
        raise Stopped

    data = labelled(bent_sheet(200))
    with listening(stop), pytest.raises(Stopped):
        embed(data, name)
    assert np.isfinite(embed(labelled(bent_sheet(40)), name).coords).all()
