"""Factor analysis, ICA and projection pursuit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine
from sklearn.decomposition import FactorAnalysis

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.core.exhibits import Arrows
from lowdim.engine.methods.projection_pursuit.indices import INDICES


def best_correlations(truth, coords):
    return np.abs(np.corrcoef(truth.T, coords.T)[: truth.shape[1], truth.shape[1] :]).max(axis=1)


def two_factors(rows=3_000):
    rng = np.random.default_rng(0)
    loadings = np.kron(np.eye(2), [[0.9], [0.8], [0.7], [0.6]])
    noise = 1 - np.square(loadings).sum(axis=1)
    factors = rng.normal(size=(rows, 2))
    return factors @ loadings.T + rng.normal(size=(rows, 8)) * np.sqrt(noise), loadings, noise


def test_factor_analysis_recovers_loadings_and_noise():
    points, loadings, noise = two_factors()
    details = embed(points, "factor-analysis").details
    found = np.abs(details["loadings"])
    assert_allclose(found[:, np.argsort(-found[0])], loadings, atol=0.05)
    assert_allclose(details["uniqueness"], noise, atol=0.05)


def test_factor_scores_match_scikit_learn():
    wine = load_wine().data
    theirs = FactorAnalysis(2, tol=1e-7, svd_method="lapack").fit_transform(wine / wine.std(axis=0))
    assert procrustes(theirs, embed(wine, "factor-analysis").coords)[2] < 1e-6


@given(st.lists(st.floats(1e-3, 1e3), min_size=8, max_size=8))
def test_factor_analysis_ignores_each_columns_unit(scales):
    points = two_factors(200)[0]
    plain, scaled = (embed(rows, "factor-analysis").coords for rows in (points, points * scales))
    assert_allclose(scaled, plain, atol=1e-6)


def test_factors_of_sparse_rows_are_those_of_dense_rows():
    rng = np.random.default_rng(1)
    points = rng.poisson(rng.gamma(0.5, size=(2_000, 2)) @ rng.uniform(0, 0.2, (2, 600))) * 1.0
    from_sparse = embed(sparse.csr_array(points), "factor-analysis").coords
    assert procrustes(embed(points, "factor-analysis").coords, from_sparse)[2] < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_are_constant_among_the_landmarks_do_not_bear_on_the_factors(seed):
    points = two_factors(400)[0]
    # Each of these is set in one row, so most are zero in every landmark.
    with_rare = np.hstack([points, np.eye(400, 12) / 100])
    result = embed(with_rare, "factor-analysis", landmarks=19, seed=seed)
    is_constant = ~with_rare[result.fit.rows.sources].any(axis=0)
    assert is_constant.any()
    assert not result.details["loadings"][is_constant].any()
    assert np.isfinite(result.coords).all()


def signals():
    time = np.linspace(0, 60, 2_000)
    spikes = np.random.default_rng(0).laplace(size=2_000)
    return np.column_stack([np.sin(2 * time), np.sign(np.sin(3.1 * time)), spikes])


@given(st.integers(0, 1_000))
def test_ica_unmixes_known_sources(seed):
    mixed = signals() @ np.random.default_rng(seed).normal(size=(3, 6))
    assert best_correlations(signals(), embed(mixed, "ica", dims=3, seed=seed).coords).min() > 0.99


def test_ica_shows_the_least_gaussian_of_more_sources():
    rng = np.random.default_rng(2)
    sources = np.column_stack([signals()[:, :2], 5 * rng.normal(size=2_000)])
    coords = embed(sources @ rng.normal(size=(3, 3)), "ica", sources=3).coords
    assert best_correlations(sources[:, :2], coords).min() > 0.99
    with pytest.raises(LowdimError, match="at most 3"):
        embed(sources, "ica", sources=4)


@pytest.mark.parametrize("dims", [1, 2, 3])
@pytest.mark.parametrize("name", INDICES)
def test_index_gradient_matches_finite_differences(name, dims):
    rng = np.random.default_rng(3)
    view, nudge = rng.normal(size=(dims, 80)), 1e-6 * rng.normal(size=(dims, 80))
    shares, index = rng.dirichlet(np.full(80, 5)), INDICES[name]
    change = index(view + nudge, shares)[0] - index(view - nudge, shares)[0]
    assert change == pytest.approx(2 * np.vdot(index(view, shares)[1], nudge), rel=1e-5)


def test_indices_have_their_known_values():
    view, shares = np.random.default_rng(4).normal(size=(2, 50_000)), np.full(50_000, 2e-5)
    assert INDICES["holes"](view, shares)[0] == pytest.approx(0.791, abs=0.005)
    assert INDICES["legendre"](view, shares)[0] < 2e-4
    assert INDICES["hermite"](view, shares)[0] < 2e-4
    slack = np.maximum((2.29 * 200**-0.2) ** 2 - pdist(view[:, :200].T) ** 2, 0)
    crowding = INDICES["friedman-tukey"](view[:, :200], np.full(200, 1 / 200))[0]
    assert crowding == pytest.approx(np.sum(slack**3) / 200**2)


@pytest.mark.parametrize("index", INDICES)
def test_pursuit_finds_the_bimodal_direction_that_pca_misses(index):
    rng = np.random.default_rng(5)
    hidden = rng.choice([-1, 1], (600, 1)) + rng.normal(scale=0.25, size=(600, 1))
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    points = np.hstack([hidden, 3 * rng.normal(size=(600, 5))]) @ turn
    frames = list(iterate(points, "projection-pursuit", index=index))
    unexplained = np.linalg.lstsq(frames[-1].coords, hidden - hidden.mean())[1][0]
    assert unexplained < 0.03 * np.sum(hidden**2)
    assert (np.diff([frame.objective for frame in frames]) > 0).all()
    assert_allclose(np.cov(frames[-1].coords.T, bias=True), np.eye(2), atol=1e-9)


@pytest.mark.parametrize("name", ["ica", "projection-pursuit"])
def test_loadings_give_the_map_and_arrows_name_the_columns(name):
    points = two_factors(300)[0]
    result = embed(points, name)
    projected = (points - points.mean(axis=0)) @ result.details["loadings"]
    assert_allclose(projected, result.coords, atol=1e-9)
    (arrows,) = result.exhibits
    assert isinstance(arrows, Arrows)
    assert arrows.vectors.shape == (len(arrows.names), 2) == (8, 2)
