"""What every method promises. Registering a method tests it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.progress import Stopped, listening
from lowdim.engine.registry import all_methods

METHODS = all_methods()
pytestmark = pytest.mark.parametrize("name", METHODS)


def gaussian(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def labelled(points):
    """Bare rows, with the two classes that a supervised method needs."""
    halves = ["first" if row < len(points) / 2 else "second" for row in range(len(points))]
    return replace(as_dataset(points), labels={"half": halves})


def bent_sheet(rows=120):
    """Rows in order along a bent sheet, so that rows near in number are near in space."""
    rng = np.random.default_rng(1)
    along, across = np.sort(rng.uniform(0, 2.4, rows)), rng.uniform(0, 1.2, rows)
    noise = rng.normal(scale=0.02, size=rows)
    return np.column_stack([np.cos(along), np.sin(along), across, 0.3 * across**2 + noise])


@pytest.mark.parametrize("dims", [2, 3])
def test_map_is_finite_and_repeatable_and_leaves_the_input_alone(name, dims):
    points = bent_sheet()
    points.flags.writeable = False
    if dims > METHODS[name].dims[1]:
        with pytest.raises(LowdimError, match="2-D"):
            embed(labelled(points), name, dims=dims)
        return

    frames = list(iterate(labelled(points), name, dims=dims, seed=3))
    result = embed(labelled(points), name, dims=dims, seed=3)

    assert all(frame.coords.shape == (len(points), dims) for frame in frames)
    assert np.isfinite(result.coords).all()
    assert np.ptp(result.coords[:, 0]) > 0
    assert_array_equal(result.coords, frames[-1].coords)
    assert result.objective == frames[-1].objective
    assert_array_equal(points, bent_sheet())


def test_rows_keep_their_order(name):
    points = bent_sheet()
    coords = embed(labelled(points), name).coords
    in_data = squareform(pdist(points)) + np.diag(np.full(len(points), np.inf))
    to_nearest = np.linalg.norm(coords - coords[in_data.argmin(axis=1)], axis=1)
    assert np.median(to_nearest) < 0.4 * np.median(pdist(coords))


@pytest.mark.parametrize(("factor", "shift"), [(1e-140, 0), (3.7e140, 0), (1, 1e8)])
def test_shape_does_not_depend_on_units(name, factor, shift):
    # On a grid that the shift does not round, so that chaotic methods can be compared too.
    points = np.round(bent_sheet() * 2**20) / 2**20
    plain = embed(labelled(points), name).coords
    changed = embed(labelled(points * factor + shift), name).coords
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
    try:
        coords = embed(labelled(gaussian(*shape)), name, dims=dims).coords
    except LowdimError as error:
        assert "at least" in str(error) or error.parameter == "dims"
    else:
        assert coords.shape == (shape[0], dims)
        assert np.isfinite(coords).all()


def test_two_far_groups_are_all_mapped_without_collapse(name):
    coords = embed(labelled(np.vstack([gaussian(20, 3), gaussian(20, 3) + 100])), name).coords
    assert np.isfinite(coords).all()
    assert len(np.unique(np.round(coords / np.ptp(coords), 6), axis=0)) >= 20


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
    points = bent_sheet()
    result = embed(labelled(points), name)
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


def test_run_can_be_stopped_and_the_next_one_works(name):
    def stop(_stage, _fraction):
        raise Stopped

    data = labelled(bent_sheet(200))
    with listening(stop), pytest.raises(Stopped):
        embed(data, name)
    assert np.isfinite(embed(labelled(bent_sheet(40)), name).coords).all()
