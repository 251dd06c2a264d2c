"""Fitted variables and species scores. The reference values are from R's vegan."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from lowdim.engine import (
    LowdimError,
    embed,
    fit_variables,
    group_test,
)
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.statistics.species import species_scores
from made_data import gaussian, labelled


@pytest.fixture
def meadow_map(meadow):
    result = embed(meadow, "classical-mds")
    return replace(result, coords=result.coords * np.sign(result.coords[0]))


def test_variables_are_fitted_as_by_envfit(meadow, meadow_map):
    fits = fit_variables(meadow_map, within=False, permutations=4999)
    depth, soil, column = fits["depth"], fits["soil"], fits[meadow.columns[2]]
    assert_allclose(depth["direction"], [-0.985908056, 0.167288091], 1e-6)
    assert_allclose(soil["centroids"]["a"], [0.136480868, 0.0296227163], 1e-6)
    assert_allclose(
        [depth["r2"], soil["r2"], column["r2"]], [0.2085306, 0.0706824, 0.6720869], 1e-6
    )
    assert_allclose([depth["p"], soil["p"]], [0.0218, 0.521], atol=0.025)
    assert depth["p_holm"] >= 4 * depth["p"] and math.isnan(column["p"])
    assert "within each plot" in fit_variables(meadow_map)["season"]["note"]


def test_fits_of_sparse_and_gappy_columns_are_regressions():
    table, coords = np.maximum(gaussian(50, 4), 0), gaussian(50, 3, 1)
    table[:, 3], table[5, 1], coords[9] = 7, np.nan, np.nan
    for data in map(as_dataset, (table, sparse.csr_array(table))):
        fits = fit_variables(data, coords)
        assert set(fits) == set(data.columns[:3])
        for name, values in zip(data.columns[:3], table.T, strict=False):
            known = np.isfinite(values + coords[:, 0])
            slopes = np.linalg.lstsq(np.c_[coords, np.ones(50)][known], values[known])[0][:3]
            assert_allclose(fits[name]["direction"], slopes / np.linalg.norm(slopes))
            r = np.corrcoef(coords[known] @ slopes, values[known])[0, 1]
            assert fits[name]["r2"] == pytest.approx(r * r)


def test_fits_to_correspondence_analysis_weigh_the_rows(meadow):
    result = embed(meadow, "correspondence", scaling="columns")
    fits, totals = fit_variables(result), meadow.numbers.sum(axis=1)
    roots, depth = np.sqrt(totals), np.array(meadow.labels["depth"])
    slopes, (left,), *_ = np.linalg.lstsq(
        np.c_[result.coords, np.ones(36)] * roots[:, None], depth * roots
    )
    assert_allclose(fits["depth"]["direction"], slopes[:2] / np.linalg.norm(slopes[:2]))
    assert fits["depth"]["r2"] == pytest.approx(
        1 - left / np.cov(depth, aweights=totals, ddof=0) / totals.sum()
    )
    grazed = np.average(result.coords[21:], axis=0, weights=totals[21:])
    assert_allclose(fits["grazed"]["centroids"]["yes"], grazed)
    assert group_test(result, "soil")["distances"] == "Chi-square distances"


def test_column_that_is_made_a_label_after_the_run_gets_no_p(meadow):
    result, name = embed(meadow, "classical-mds"), meadow.columns[0]
    data = labelled(meadow.numbers[:, 1:], **{name: meadow.numbers[:, 0].tolist()})
    assert math.isnan(fit_variables(data, result)[name]["p"])


def test_label_that_made_the_map_is_fitted_without_a_p(meadow):
    fits = fit_variables(embed(meadow, metric="gower", categories=["soil"]))
    assert math.isnan(fits["soil"]["p"]) and fits["season"]["p"] > 0
    supervised = embed(meadow, "genetic-features", target="grazed", population=6, generations=2)
    assert math.isnan(fit_variables(supervised)["grazed"]["p"])


def test_species_lie_at_their_weighted_averages(meadow, meadow_map):
    scores, columns = species_scores(meadow_map), meadow.columns
    places = [scores.places[scores.names.index(name)] for name in columns[:2]]
    assert_allclose(places, [[0.325193569, -0.0641853017], [0.338176302, -0.0747763096]], 1e-6)
    with pytest.raises(LowdimError, match="counts"):
        species_scores(embed(gaussian(20, 3), "pca"))
