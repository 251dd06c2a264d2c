"""Isomap as published, against scikit-learn and SciPy, and what it hands to the window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import Isomap, trustworthiness
from sklearn.neighbors import kneighbors_graph

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.core.exhibits import Chart, Links
from lowdim.engine.data.samples import sample
from lowdim.engine.geometry.geodesics import shortest_path
from made_data import gaussian

TEXTBOOK = {"geodesics": "shortest-path"}


def roll(size=700, noise=0.0, seed=0):
    return sample("swiss-roll", size, noise, seed).numbers


def links(result):
    return {each.style: each for each in result.exhibits if isinstance(each, Links)}


def assert_same_map(ours, theirs, tolerance=1e-4):
    signs = np.sign(np.sum(ours * theirs, axis=0))
    assert_allclose(ours * signs, theirs, atol=tolerance * np.abs(theirs).max())


@pytest.mark.parametrize(
    ("points", "k", "metric"),
    [(roll(), 9, "euclidean"), (roll(600), 15, "euclidean"), (gaussian(200, 20), 5, "cityblock")],
)
def test_given_k_and_shortest_paths_it_is_scikit_learns(points, k, metric):
    peer = Isomap(n_neighbors=k, n_components=3, metric=metric).fit(points)
    result = embed(points, "isomap", k=k, dims=3, metric=metric, **TEXTBOOK)

    geodesics = squareform(peer.dist_matrix_, checks=False)
    residual = 1 - np.corrcoef(geodesics, pdist(result.coords))[0, 1] ** 2
    assert_same_map(result.coords, peer.embedding_)
    assert result.objective == result.details["residual_variance"] == pytest.approx(residual, 1e-3)
    assert not result.notes


def test_given_epsilon_and_shortest_paths_it_is_scikit_learns():
    points = 10 * roll()
    peer = Isomap(n_neighbors=None, radius=45).fit_transform(points)
    assert_same_map(embed(points, "isomap", epsilon=45, **TEXTBOOK).coords, peer)


def test_pairs_at_exactly_epsilon_are_joined():
    grid = np.mgrid[:7, :9].reshape(2, -1).T
    result = embed(grid, "isomap", epsilon=1, **TEXTBOOK)
    assert list(links(result)) == ["plain"]
    assert len(links(result)["plain"].pairs) == 6 * 9 + 7 * 8


def test_new_rows_land_where_scikit_learn_puts_them():
    fitted, new = np.split(gaussian(200, 5), [150])
    peer = Isomap(n_neighbors=8).fit(fitted)
    result = embed(fitted, "isomap", k=8, **TEXTBOOK)
    assert procrustes(result.transform(new), peer.transform(new))[2] < 1e-6


def test_duplicates_weigh_on_the_map_but_are_not_neighbours():
    points = gaussian(50, 3)
    rows = np.concatenate([np.arange(50), np.repeat(np.arange(3), 4)])
    geodesics = dijkstra(kneighbors_graph(points, 6, mode="distance"), directed=False)
    centring = np.eye(len(rows)) - 1 / len(rows)
    values, vectors = np.linalg.eigh(-centring @ geodesics[np.ix_(rows, rows)] ** 2 @ centring / 2)
    expected = (vectors * np.sqrt(np.abs(values)))[:, :-3:-1]
    assert_same_map(embed(points[rows], "isomap", k=6, **TEXTBOOK).coords, expected)


def test_given_a_divisor_it_is_the_published_method():
    points = roll()
    average = np.mean(1 / (1 + pdist(points)))
    limit = average + (1 - average) / 8
    peer = Isomap(n_neighbors=None, radius=1 / limit - 1).fit_transform(points)
    assert_same_map(embed(points, "similarity-isomap", divisor=8).coords, peer)


def test_published_divisors_leave_pieces_or_short_circuit():
    assert any("pieces" in note for note in embed(roll(), "similarity-isomap", divisor=4).notes)
    assert embed(roll(), "similarity-isomap", divisor=16).objective > 0.1


@pytest.mark.parametrize(("name", "chosen"), [("isomap", "k"), ("similarity-isomap", "divisor")])
def test_automatic_choice_is_noted_charted_and_remakes_the_map(name, chosen):
    points = roll(noise=0.5)
    result = embed(points, name)
    by_size, by_dims = (each for each in result.exhibits if isinstance(each, Chart))

    assert any(note.startswith("Chose") for note in result.notes)
    assert by_size.marked == result.params[chosen] in by_size.x
    assert by_dims.y[0] > 3 * by_dims.y[1], "a sheet needs two dimensions"
    assert_same_map(embed(points, name, **result.params).coords, result.coords)


def test_links_name_input_rows_in_the_datas_units():
    points = 7 * roll(600)[[0, *range(600)]]
    along = np.hypot(points[:, 0], points[:, 2]) / 7
    found = links(embed(points, "isomap", k=15))
    plain, dropped = found["plain"], found["dropped"]

    assert_allclose(plain.lengths, np.linalg.norm(np.subtract(*points[plain.pairs.T]), axis=1))
    assert np.ptp(along[plain.pairs], axis=1).max() < 3
    assert np.ptp(along[dropped.pairs], axis=1).min() > 3
    inner, outer = 1 + along[1:].argmin(), along.argmax()
    assert 85 < shortest_path(plain.pairs, plain.lengths, inner, outer)[1] / 7 < 100


def test_two_far_groups_are_bridged_and_stay_apart():
    result = embed(np.vstack([gaussian(20, 3), gaussian(20, 3) + 100]), "isomap", k=5)
    first, second = np.split(result.coords, 2)
    assert np.linalg.norm(first.mean(0) - second.mean(0)) > 10 * first.std(0).max()
    assert any("1 bridge" in note for note in result.notes)
    assert links(result)["added"].lengths == pytest.approx([170], abs=4)


def test_impossible_graphs_are_refused():
    assert embed(gaussian(6, 4), "isomap", k=5).coords.shape == (6, 2)
    for k in (6, 50):
        with pytest.raises(LowdimError, match="at most 5"):
            embed(gaussian(6, 4), "isomap", k=k)
    with pytest.raises(LowdimError, match="both were given"):
        embed(gaussian(6, 4), "isomap", k=3, epsilon=1)


def test_a_distance_of_zero_is_an_edge():
    matrix = np.array([[0, 0, 2, 3], [0, 0, 1, 4], [2, 1, 0, 2], [3, 4, 2, 0]])
    coords = embed(matrix, "isomap", k=1, metric="precomputed").coords
    assert_allclose(pdist(coords), [0, 1, 3, 1, 3, 2], atol=1e-3)
    with pytest.raises(LowdimError, match="zero"):
        embed(np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0]]), "isomap", metric="precomputed")


@pytest.mark.parametrize(
    ("name", "graph"), [("isomap", {"k": 8}), ("similarity-isomap", {"divisor": 8})]
)
def test_sammon_mapping_of_geodesics_is_live_and_fits_them_better(name, graph):
    points = roll(750)
    classical = embed(points, name, **graph, **TEXTBOOK)
    plain = links(classical)["plain"]
    along = dijkstra(csr_array((plain.lengths, plain.pairs.T), (750, 750)), directed=False)
    along = squareform(along, checks=False)

    frames = list(iterate(points, name, layout="sammon", **graph, **TEXTBOOK))

    before, after = (
        np.sum((along - pdist(x.coords)) ** 2 / along) for x in (classical, frames[-1])
    )
    assert len(frames) > 10
    assert after < before


def test_sparse_rows_give_the_dense_map():
    points = roll(500)
    assert (
        procrustes(embed(csr_array(points), "isomap").coords, embed(points, "isomap").coords)[2]
        < 1e-5
    )


def test_on_digits_the_automatic_map_is_near_the_textbooks_best():
    points = sample("digits").numbers[:900]
    maps = [embed(points, "isomap", k=k, **TEXTBOOK).coords for k in (5, 10, 30)]
    result = embed(points, "isomap")
    best = max(trustworthiness(points, coords, n_neighbors=10) for coords in maps)
    assert trustworthiness(points, result.coords, n_neighbors=10) > best - 0.02
    assert result.params["geodesics"] == "shortest-path"
    assert "dropped" not in links(result)


def test_sixty_thousand_rows_go_by_landmarks():
    result = embed(gaussian(60_000, 3), "isomap")
    assert_array_equal(np.isfinite(result.coords), np.ones((60_000, 2), bool))
    assert any("landmark" in note for note in result.notes)
