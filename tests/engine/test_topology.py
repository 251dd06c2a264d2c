"""The self-organising map, TOPAS and q_m."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import make_blobs

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.geometry.ranks import topology_qm
from lowdim.engine.geometry.space import PointSpace
from lowdim.engine.methods.som.kohonen import Lattice, batch_step


def ranked(points):
    return np.argsort(squareform(pdist(points)), axis=1)[:, 1:]


@given(st.integers(1, 6), st.integers(2, 6), st.booleans(), st.floats(0.3, 4))
def test_batch_step_is_kohonens_weighted_mean(rows, columns, hexagonal, width):
    rng, grid = np.random.default_rng(0), Lattice(rows, columns, hexagonal)
    points, weights = rng.normal(size=(50, 3)), rng.integers(1, 4, 50) * 1.0
    best, space = rng.integers(len(grid), size=50), PointSpace(points, "euclidean", weights)
    pull = np.exp(-cdist(grid.places, grid.places[best], "sqeuclidean") / (2 * width**2)) * weights
    stepped = batch_step(grid, np.zeros((len(grid), 3)), space, best, width)
    assert_allclose(stepped, pull @ points / pull.sum(axis=1, keepdims=True), atol=1e-12)


def test_batch_step_with_no_radius_is_a_k_means_step():
    points, best = np.random.default_rng(1).normal(size=(30, 2)), np.arange(30) % 3
    space = PointSpace(points, "euclidean", np.ones(30))
    stepped = batch_step(Lattice(2, 2, True), np.full((4, 2), 7.0), space, best, 0.001)
    assert_allclose(stepped, [*(points[best == unit].mean(axis=0) for unit in range(3)), [7, 7]])


@pytest.mark.parametrize("lattice", ["hexagonal", "rectangular"])
def test_som_orders_a_square_and_reports_its_true_errors(lattice):
    points = 10 * np.random.default_rng(2).uniform(size=(800, 2))
    result = embed(points, "som", grid=(7, 9), lattice=lattice)
    net, _, hits = result.exhibits
    space = result.fit.prepared.space
    gaps = cdist(space.points, net.nodes) * space.unit
    best, second = np.argsort(gaps, axis=1)[:, :2].T
    torn = np.mean(np.linalg.norm(hits.places[best] - hits.places[second], axis=1) > 1.5)
    assert result.objective == pytest.approx(gaps.min(axis=1).mean())
    assert result.details["topographic_error"] == pytest.approx(torn)
    assert torn < 0.1
    assert_allclose(hits.values, np.bincount(best, minlength=63))
    assert np.linalg.norm(result.coords - hits.places[best], axis=1).max() < 1
    assert len(np.unique(result.coords, axis=0)) == 800


def test_u_matrix_has_a_ridge_between_far_groups():
    points = make_blobs(400, centers=[[0, 0, 0], [20, 0, 0]], random_state=0)[0]
    heights = embed(points, "som", grid=(5, 12)).details["u_matrix"].mean(axis=0)
    assert heights[5:7].min() > 3 * heights[[0, -1]].max()


def test_som_takes_a_chain_and_shows_its_net_on_every_frame():
    points = np.random.default_rng(3).normal(size=(100, 3))
    frames = list(iterate(points, "som", grid=(1, 10), epochs=4))
    assert [frame.exhibits[0].pairs.shape for frame in frames] == [(9, 2)] * 5
    with pytest.raises(LowdimError, match="at least 2 units"):
        embed(points, "som", grid=(1, 1))


def test_qm_has_its_known_values():
    order = ranked(np.random.default_rng(4).normal(size=(30, 3)))
    assert topology_qm(order, order) == 1
    assert topology_qm(order, order[:, [1, 0, *range(2, 29)]]) == pytest.approx(10 / 12)
    assert topology_qm(order, np.roll(order, 4, axis=1)) == pytest.approx(1 / 3)


def test_topas_leaves_planar_data_in_place():
    points = np.random.default_rng(5).normal(size=(60, 2))
    result = embed(points, "topas")
    assert result.objective == 0
    assert_allclose(pdist(result.coords), pdist(points), atol=1e-6)


def test_topas_raises_qm_without_shrinking_groups_to_spots():
    points, groups = make_blobs(200, 5, centers=4, random_state=1)
    result, start = embed(points, "topas"), embed(points, "pca").coords
    order = topology_qm(ranked(points), ranked(result.coords))
    assert result.objective == pytest.approx(1 - order)
    assert order > topology_qm(ranked(points), ranked(start)) + 0.1
    assert pdist(result.coords[groups == 0]).mean() > 0.5 * pdist(start[groups == 0]).mean()
