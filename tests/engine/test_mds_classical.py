"""Classical MDS against R's values and against dense linear algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist, squareform

from lowdim.engine import LowdimError, embed, load
from lowdim.engine.linalg import eigenpairs as eigen
from lowdim.engine.runtime.threads import serial_blas
from made_data import gaussian


def manhattan(points):
    return squareform(pdist(points, "cityblock"))


def centred(matrix):
    return -0.5 * (matrix - matrix.mean(0) - matrix.mean(1)[:, None] + matrix.mean())


def by_the_book(matrix, dims=2):
    values, vectors = np.linalg.eigh(centred(matrix**2))
    return values[::-1], vectors[:, ::-1][:, :dims] * np.sqrt(values[::-1][:dims])


def scaled(matrix, **params):
    return embed(np.array(matrix, float), "classical-mds", metric="precomputed", **params)


def test_four_cities():
    matrix = [[0, 93, 82, 133], [93, 0, 52, 60], [82, 52, 0, 111], [133, 60, 111, 0]]
    assert_allclose(scaled(matrix).details["eigenvalues"][:2], [9724.168, 3160.986], atol=1e-3)


@pytest.mark.parametrize(
    ("file", "metric", "expected"),
    [
        ("eurodist.txt", "euclidean", [19538377, 11856555]),
        ("varespec.csv", "braycurtis", [1.755217, 1.133446]),
        ("mite.txt", "braycurtis", [5.881485, 1.933616]),
    ],
)
def test_eigenvalues_are_those_of_r(samples, file, metric, expected):
    result = embed(load(samples / file), "classical-mds", metric=metric)
    assert_allclose(result.details["eigenvalues"][:2], expected, rtol=1e-6)
    assert_allclose(np.square(result.coords).sum(axis=0), expected, rtol=1e-6)


def test_negative_eigenvalue_is_reported_and_its_axis_is_zero():
    result = scaled([[0, 1, 1, 1], [1, 0, 2, 2], [1, 2, 0, 2], [1, 2, 2, 0]], dims=3)
    assert_allclose(result.details["eigenvalues"], [2, 2, 0, -0.25], atol=1e-12)
    assert_allclose(result.details["explained"], [0.5, 0.5, 0])
    assert not result.coords[:, 2].any()
    assert any("1 negative eigenvalue" in note for note in result.notes)


@pytest.mark.parametrize(("correction", "constant"), [("lingoes", 5 / 6), ("cailliez", 1)])
def test_corrections_of_a_broken_triangle(correction, constant):
    result = scaled([[0, 1, 1], [1, 0, 3], [1, 3, 0]], correction=correction)
    assert result.details["correction_constant"] == pytest.approx(constant)
    assert result.details["eigenvalues"].min() == 0


@pytest.mark.parametrize("rows", [12, 230])
def test_corrections_follow_their_formulas(rows):
    matrix = manhattan(gaussian(rows, 3)) ** 1.5
    plain, off = centred(matrix**2), 1 - np.eye(rows)
    companion = np.block([[0 * plain, 2 * plain], [-np.eye(rows), -4 * centred(matrix)]])
    corrected = {
        "lingoes": np.sqrt(matrix**2 - 2 * np.linalg.eigvalsh(plain)[0] * off),
        "cailliez": matrix + np.linalg.eigvals(companion).real.max() * off,
    }
    for correction, distances in corrected.items():
        result, (values, coords) = scaled(matrix, correction=correction), by_the_book(distances)
        assert_allclose(result.details["eigenvalues"], values, atol=1e-7 * values[0])
        assert_allclose(pdist(result.coords), pdist(coords), rtol=1e-5)
        assert_allclose(result.transform(matrix + 1e-8), result.coords, atol=1e-5)


@given(st.integers(4, 25), st.integers(0, 5), st.integers(0, 100))
def test_duplicates_count_as_often_as_they_occur(rows, repeats, seed):
    points = gaussian(rows, 3, seed)[np.r_[:rows, [0] * repeats].astype(int)]
    for metric in ("euclidean", "cityblock"):
        values, coords = by_the_book(squareform(pdist(points, metric)))
        result = embed(points, "classical-mds", metric=metric)
        assert_allclose(result.details["eigenvalues"][:2], values[:2])
        assert_allclose(pdist(result.coords), pdist(coords), atol=1e-8)


def test_large_matrix_is_scaled_in_place_to_the_same_answer():
    matrix = manhattan(gaussian(1_101, 4) * [3, 2, 1, 1])
    matrix.flags.writeable = False
    values, coords = by_the_book(matrix)
    result = embed(matrix, "classical-mds", metric="precomputed")
    assert_allclose(result.details["eigenvalues"], values[:2])
    assert_allclose(np.abs(result.coords), np.abs(coords), atol=1e-4)
    assert values[-1] <= result.details["lowest_eigenvalue"] < 0.9 * values[-1]
    assert any("negative" in note for note in result.notes)


def test_one_fault_in_a_large_matrix_is_found():
    def with_entry(value, mirrored=True):
        matrix = squareform(pdist(gaussian(1_030, 2)))
        matrix[700, 1_029] = value
        matrix[1_029, 700] = value if mirrored else matrix[1_029, 700]
        return scaled(matrix)

    assert any("not symmetric" in note for note in with_entry(9, mirrored=False).notes)
    for value, cause in [(-1, "negative"), (np.inf, "infinite"), (np.nan, "missing")]:
        with pytest.raises(LowdimError, match=cause):
            with_entry(value)


def test_new_rows_of_flat_data_keep_their_distances():
    points, new = gaussian(40, 2), gaussian(5, 2, seed=1)
    result = scaled(squareform(pdist(points)))
    placed = result.transform(cdist(new, points))
    assert_allclose(cdist(placed, result.coords), cdist(new, points))


def crowded(size):
    """Eigenvalues from 1 down that lie closest together at the top."""
    return 1 - np.linspace(0, 0.99, size) ** 3


def test_main_axes_are_right_where_their_variances_crowd():
    scores = np.linalg.qr(gaussian(400, 210) - gaussian(400, 210).mean(0))[0] * crowded(210) ** 0.5
    coords = embed(scores @ np.linalg.qr(gaussian(210, 210))[0], "pca").coords
    assert_allclose(np.abs(coords), np.abs(scores[:, :2]), atol=1e-7)


@serial_blas()
def test_eigenpairs_too_many_for_a_dense_solve_converge_by_restarts():
    values = 1 - np.linspace(0, 1, 2_100) ** 1.5
    found, vectors = eigen.leading_eigenpairs(lambda block: values[:, None] * block, 2_100, 1)
    assert_allclose(found, values[:1], rtol=1e-8)
    assert_allclose(np.abs(vectors), np.eye(2_100, 1), atol=0.01)


def test_only_axes_that_are_needed_are_refused_for_not_converging(monkeypatch):
    for name, value in [("_USUAL_ROUNDS", 12), ("_DENSE_RESCUE", 0), ("_RESTARTS", 0)]:
        monkeypatch.setattr(eigen, name, value)
    axes = np.linalg.qr(gaussian(300, 210) - gaussian(300, 210).mean(0))[0]
    flat = axes * crowded(210) ** 0.5
    with pytest.raises(LowdimError, match=r"equally well.*landmarks"):
        embed(flat, "pca")
    assert np.isfinite(embed(flat, start="pca", iterations=1).coords).all()
    peaked = flat * np.r_[3, 2, np.ones(208)] @ np.linalg.qr(gaussian(210, 210))[0]
    assert_allclose(np.abs(embed(peaked, "pca").coords / [3, 2]), np.abs(flat[:, :2]), atol=1e-5)
