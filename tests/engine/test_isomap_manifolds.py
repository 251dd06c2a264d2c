"""With no option touched, Isomap recovers shapes whose flat form is known."""

import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import embed
from lowdim.engine.data.samples import sample

METHODS = ["isomap", "similarity-isomap"]


def roll(seed, rows=1_200, noise=0.0, without=lambda along, across: along < 0):
    """The points, and their places on the sheet."""
    drawn = sample("swiss-roll", 3 * rows, seed=seed)
    truth = np.column_stack([drawn.labels["along the roll"], drawn.numbers[:, 1]])
    kept = np.flatnonzero(~without(*truth.T))[:rows]
    jitter = np.random.default_rng(seed + 1).normal(scale=noise, size=(rows, 3))
    return drawn.numbers[kept] + jitter, truth[kept]


def hole(along, across):
    return (abs(along - 45) < 14) & (abs(across - 10.5) < 6)


def notch(along, across):
    return (abs(along - 40) < 10) & (across > 8)


def gap(width):
    return lambda along, across: abs(along - 40) < width / 2


def disparity(truth, coords):
    return procrustes(truth, coords[: len(truth)])[2]


def dropped_any(result):
    return any("short circuit" in note for note in result.notes)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("flaw", "limit"),
    [
        ({}, 0.001),
        ({"rows": 400}, 0.005),
        ({"without": hole}, 0.002),
        ({"without": notch}, 0.002),
        ({"without": gap(3.5)}, 0.002),
        ({"without": gap(4.5)}, 0.002),
        ({"without": lambda along, across: across > 21 * (1 - along / 120)}, 0.002),
        ({"noise": 0.6}, 0.01),
        ({"noise": 0.4, "without": hole}, 0.01),
    ],
)
def test_flawed_rolls_unroll(name, flaw, limit):
    points, truth = roll(21, **flaw)
    assert disparity(truth, embed(points, name).coords) < limit


@pytest.mark.parametrize("name", METHODS)
def test_choices_do_not_depend_on_units(name):
    points = roll(22, 800, noise=0.6)[0]
    plain = embed(points, name).coords
    for factor in (1e-100, 0.1, 10):
        assert disparity(plain, embed(points * factor, name).coords / factor) < 1e-8


def test_shortest_paths_inflate_a_notch_and_transport_does_not():
    points, truth = roll(23, without=notch)
    result = embed(points, "isomap", k=10)
    textbook = embed(points, "isomap", k=10, geodesics="shortest-path")
    assert result.params["geodesics"] == "parallel-transport"
    assert disparity(truth, result.coords) < 0.001 < 0.01 < disparity(truth, textbook.coords)


def test_further_bridges_straighten_shortest_paths_over_a_gap():
    points, truth = roll(24, without=gap(4.5))
    settings = {"k": 8, "geodesics": "shortest-path"}
    hinged, spanned = (embed(points, "isomap", repair=on, **settings) for on in (False, True))
    assert disparity(truth, spanned.coords) < 0.01 < disparity(truth, hinged.coords)


def test_gap_wider_than_the_space_between_layers_is_bridged_along_the_sheet():
    points, truth = roll(25, without=gap(6.5))
    assert disparity(truth, embed(points, "isomap").coords) < 0.005


@pytest.mark.parametrize("share", [0.01, 0.05])
def test_stray_rows_are_placed_and_do_not_fold_the_sheet(share):
    points, truth = roll(26)
    size = (int(share * len(points)), 3)
    strays = np.random.default_rng(0).uniform(points.min(0) - 2, points.max(0) + 2, size)
    result = embed(np.vstack([points, strays]), "isomap")
    assert np.isfinite(result.coords).all()
    assert disparity(truth, result.coords) < 0.005


@pytest.mark.parametrize("columns", [50, 200])
def test_sheet_in_many_dimensions_unrolls(columns):
    points, truth = roll(27, 900, without=notch)
    rng = np.random.default_rng(0)
    points = points @ np.linalg.qr(rng.normal(size=(columns, 3)))[0].T
    points += rng.normal(scale=0.02, size=points.shape)
    assert disparity(truth, embed(points, "isomap").coords) < 0.005


def test_sheet_known_only_by_its_distances_unrolls_and_takes_new_rows():
    points, truth = roll(28, without=notch)
    distances = squareform(pdist(points))
    result = embed(distances[:900, :900], "isomap", metric="precomputed")
    coords = np.vstack([result.coords, result.transform(distances[900:, :900])])
    assert disparity(truth, coords) < 0.002


@pytest.mark.parametrize("noise", [0, 0.6])
def test_landmarks_unroll_every_row(noise):
    points, truth = roll(29, 12_000, noise)
    assert disparity(truth, embed(points, "isomap").coords) < 0.001 + noise / 60


def test_a_third_axis_does_not_let_the_roll_stay_rolled():
    points, truth = roll(30)
    assert disparity(truth, embed(points, "isomap", dims=3).coords[:, :2]) < 0.001


def test_transport_is_exact_on_a_flat_l_shape():
    square = np.random.default_rng(0).uniform(0, 3, (900, 2))
    shape = square[square.min(axis=1) < 1]
    coords = embed(shape, "isomap", k=8, geodesics="parallel-transport").coords
    assert np.abs(pdist(coords) - pdist(shape)).max() < 1e-4


def test_s_curve_unrolls():
    curve = sample("s-curve", 800)
    truth = np.column_stack([curve.labels["along the curve"], curve.numbers[:, 1]])
    assert disparity(truth, embed(curve, "isomap").coords) < 0.001


@pytest.mark.parametrize("noise", [0, 0.5])
def test_helix_becomes_a_line(noise):
    helix = sample("helix", 600, noise)
    truth = np.column_stack([helix.labels["turns"], np.zeros(600)])
    assert disparity(truth, embed(helix, "isomap").coords) < 0.005


@pytest.mark.parametrize("noise", [0, 0.03])
def test_ring_stays_closed(noise):
    rng = np.random.default_rng(1)
    angles = rng.uniform(0, 2 * np.pi, 600)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.column_stack([ring, 0.3 * np.sin(2 * angles)]) + rng.normal(0, noise, (600, 3))
    assert disparity(ring, embed(points, "isomap").coords) < 0.01


def test_half_sphere_opens_about_its_pole():
    points = sample("sphere", 800).numbers / 10
    from_pole = np.arccos(np.abs(points[:, 2:]))
    truth = from_pole * points[:, :2] / np.sin(from_pole)
    points[:, 2] = np.abs(points[:, 2])
    assert disparity(truth, embed(points, "isomap").coords) < 0.005


@pytest.mark.parametrize("noise", [0, 0.5])
def test_closed_sphere_is_not_torn(noise):
    points = sample("sphere", 800, noise).numbers
    result = embed(points, "isomap", dims=3)
    assert not dropped_any(result)
    assert disparity(points, result.coords) < 0.02
