"""Correspondence analysis. The reference values are from R's vegan and ade4."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from lowdim.engine import (
    embed,
    load,
    open_project,
    save_project,
)
from lowdim.engine.statistics.species import species_scores


@pytest.mark.parametrize(
    ("scaling", "site", "species"),
    [
        ("rows", [0.608741544, -0.108708714], [1.48132575, 1.36846168]),
        ("columns", [0.816869356, -0.272428355], [1.10390299, 0.546065445]),
        ("both", [0.608741544, -0.108708714], [1.10390299, 0.546065445]),
    ],
)
def test_correspondence_analysis_is_that_of_vegans_cca(meadow, scaling, site, species):
    result = embed(meadow, "correspondence", scaling=scaling)
    signs, scores = np.sign(result.coords[0] * site), species_scores(result)
    assert_allclose(result.details["eigenvalues"][:3], [0.555342197, 0.15922971, 0.11701844])
    assert result.details["eigenvalues"].sum() == pytest.approx(1.31826391)
    assert_allclose(result.coords[0] * signs, site)
    assert_allclose(scores.places[scores.names.index(meadow.columns[0])] * signs, species)
    if scaling != "columns":
        assert_allclose(result.transform([range(1, 15)])[0] * signs, [-0.716926489, 0.408205848])


@pytest.mark.parametrize("kind", ["measurements", "abundances", "reads", "expression"])
def test_correspondence_analysis_takes_the_counts_of_any_kind(kind):
    counts = np.random.default_rng(0).poisson(0.03, (60, 18_000)) * 70.0
    counts[:, 0], counts[5], counts[6] = 3, 2 * counts[4], 0
    counts[5, 0] = 6
    shares = np.delete(counts, 6, axis=0)[:, counts.any(axis=0)] / counts.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    residuals = (shares - expected) / np.sqrt(expected)
    values = np.linalg.eigvalsh(residuals @ residuals.T)[::-1]
    result = embed(sparse.csr_array(counts), "correspondence", treat_as=kind)
    assert_allclose(result.details["eigenvalues"][:5], values[:5])
    assert_allclose(result.coords[6], 0, atol=1e-9)
    again = embed(sparse.csr_array(counts), "correspondence", **result.params)
    assert_allclose(again.coords, result.coords)


def test_table_of_categories_gets_multiple_correspondence_analysis(meadow, tmp_path):
    labels = meadow.labels
    ranks = {"may": "disagree", "july": "neutral", "sept": "agree"}
    for season in (labels["season"], [ranks[one] for one in labels["season"]]):
        frame = pl.DataFrame({"when": season, "soil": labels["soil"], "grazed": labels["grazed"]})
        frame.write_csv(tmp_path / "survey.csv")
        data = load(tmp_path / "survey.csv")
        result = embed(data, "correspondence", metric="gower")
        assert_allclose(result.details["eigenvalues"][:3], [0.39507259, 0.362279455, 0.347018922])
        assert_allclose(abs(result.coords[0]), [0.569916325, 1.12447744])
    save_project(tmp_path / "survey.lowdim", data, [result])
    (reopened,) = open_project(tmp_path / "survey.lowdim").runs
    assert "soil: a" in species_scores(reopened).names
    assert_allclose(reopened.transform(data), result.coords)


def test_categories_beside_one_measurement_are_mapped(meadow):
    data = replace(
        meadow, numbers=meadow.numbers[:, :1], columns=["count"], treat_as="measurements"
    )
    assert {"soil: a", "count: 0"} <= set(species_scores(embed(data, "correspondence")).names)


def test_many_rows_of_measurements_are_doubled():
    points = np.random.default_rng(0).normal(size=(9_000, 4))
    high = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    shares = np.hstack([high, 1 - high]) / high.size
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    values = np.linalg.svdvals((shares - expected) / np.sqrt(expected)) ** 2
    assert_allclose(embed(points, "correspondence").details["eigenvalues"][:4], values[:4])
