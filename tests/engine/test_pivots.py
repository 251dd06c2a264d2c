"""VISOR, FastMap, HyperMap and triangulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist, squareform

from lowdim.engine import LowdimError, embed, iterate

seeds = st.integers(0, 10_000)


def cloud(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


@pytest.mark.parametrize("name", ["visor", "fastmap", "triangulation"])
@given(seed=seeds)
def test_planar_data_is_recovered(name, seed):
    points = cloud(150, 2, seed) @ cloud(2, 5, seed + 1)
    result = embed(points[:140], name)
    coords = np.vstack([result.coords, result.transform(points[140:])])
    assert_allclose(pdist(coords), pdist(points), atol=1e-4)


@pytest.mark.parametrize("name", ["visor", "fastmap"])
@given(seed=seeds, dims=st.integers(2, 3))
def test_no_distance_grows(name, seed, dims):
    points = cloud(40, 6, seed)
    assert (pdist(embed(points, name, dims=dims).coords) <= pdist(points) + 1e-9).all()


def test_visor_draws_its_pivots_true_to_size():
    points = cloud(200, 7)
    first = np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()
    second = cdist(points, points[[first]]).argmax()
    pivots = [first, second, cdist(points, points[[first, second]]).sum(axis=1).argmax()]
    result = embed(points, "visor")
    assert_array_equal(result.details["pivots"], pivots)
    assert_allclose(pdist(result.coords[pivots]), pdist(points[pivots]))


def test_hypermap_with_two_pivots_is_fastmap():
    points = cloud(100, 6)
    steered = embed(points, "hypermap", pivots=2, weights=(1, 0))
    assert_allclose(steered.coords, embed(points, "fastmap").coords, atol=1e-9)


def test_hypermap_weighs_distances_within_the_pivots_plane():
    points, weights = cloud(100, 6), np.array([0.2, -1, 0.4])
    result = embed(points, "hypermap", weights=(*weights, 1, 0, 0))
    pivots = points[result.details["pivots"][:3]]
    plane = np.linalg.qr((pivots[1:] - pivots[0]).T)[0]
    assert_allclose(result.coords[:, 0], cdist(points @ plane, pivots @ plane) @ weights / 1.6)


def test_hypermap_adapts_to_few_dimensions_and_refuses_what_cannot_be():
    assert embed(cloud(50, 6), "hypermap").params["weights"] == (0.5, -0.5, 0) * 2
    flat = embed(cloud(50, 2), "hypermap")
    assert flat.params["pivots"] == 2
    assert np.ptp(flat.coords, axis=0).all()
    with pytest.raises(LowdimError, match="at most 2"):
        embed(cloud(50, 2), "hypermap", pivots=3)
    with pytest.raises(LowdimError, match="Give 6"):
        embed(cloud(50, 6), "hypermap", weights=(1, 0))


@pytest.mark.parametrize("variant", ["second-nearest", "reference-point"])
@given(seed=seeds, power=st.sampled_from([1, 3]))
def test_triangulation_keeps_every_tree_edge(variant, seed, power):
    matrix = squareform(pdist(cloud(60, 5, seed))) ** power
    coords = embed(matrix, "triangulation", metric="precomputed", variant=variant).coords
    tree = minimum_spanning_tree(matrix).tocoo()
    assert_allclose(np.linalg.norm(coords[tree.row] - coords[tree.col], axis=1), tree.data)


def test_triangulation_keeps_two_distances_for_each_row():
    points = cloud(80, 5)
    kept = np.isclose(pdist(embed(points, "triangulation").coords), pdist(points), rtol=1e-8)
    assert kept.sum() >= 2 * 80 - 3


def test_reference_variant_keeps_every_distance_to_the_chosen_row():
    points = cloud(80, 5)[[0, *range(80)]]
    coords = embed(points, "triangulation", variant="reference-point", root=18).coords
    assert_allclose(np.linalg.norm(coords, axis=1), cdist(points[[17]], points)[0], atol=1e-9)
    with pytest.raises(LowdimError, match="1 to 81"):
        embed(points, "triangulation", root=82)


def test_triangulation_is_seen_to_grow():
    frames = [frame.coords for frame in iterate(cloud(50, 4), "triangulation")]
    assert np.isfinite(frames).all()
    assert [len(np.unique(coords, axis=0)) for coords in frames] == list(range(1, 51))
