"""The list of steps, against the same sums done by hand."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from lowdim.engine import LowdimError, embed, load, open_project, sample, save_project, score
from lowdim.engine.data.dataset import Dataset
from lowdim.engine.preparing.prepare import prepare
from lowdim.engine.saving.report import methods_paragraph
from lowdim.engine.saving.snippets import Remaking, command_line
from lowdim.gui.cli import main


def rng(seed=0):
    return np.random.default_rng(seed)


def counts(rows=24, columns=30, depth=1.0):
    means = np.exp(rng(1).normal(1, 1.5, columns) + rng(2).normal(0, 0.7, (rows, columns)))
    return rng(3).poisson(means * depth).astype(float)


def table(values, treat_as="measurements", **labels):
    names, columns = (
        [f"{stem}{n}" for n in range(size)] for stem, size in zip("sc", values.shape, strict=True)
    )
    return Dataset("table", values, names, columns, labels, treat_as=treat_as)


def distances(data, **given):
    space = prepare(data, **given).space
    return squareform(space.matrix() * space.unit, checks=False)


def shares(values):
    return values / values.sum(axis=1, keepdims=True)


def test_each_kind_gets_its_fields_steps():
    values = counts()
    small = np.minimum(values, 50)
    logs = np.log1p(shares(values) * np.median(values.sum(axis=1)))
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    for kind, rows, truth in [
        ("abundances", values, pdist(np.sqrt(values), "braycurtis")),
        ("abundances", small, pdist(small, "braycurtis")),
        ("reads", values, pdist(np.sqrt(shares(values)), "braycurtis")),
        ("expression", values, pdist(logs)),
        ("expression", values * 1e5, pdist(np.log1p(shares(values) * 1e6))),
        ("expression", shares(values) * 1e6, pdist(np.log1p(shares(values) * 1e6))),
        ("expression", logs, pdist(logs)),
        ("embeddings", values, pdist(values / lengths)),
    ]:
        assert_allclose(distances(table(rows, kind)), truth, rtol=1e-5, err_msg=kind)


@pytest.mark.parametrize("kind", ["abundances", "reads"])
def test_pca_takes_hellinger_in_place_of_bray_curtis_which_still_judges_it(kind):
    data = table(values := counts(), kind)
    result = embed(data, "pca")
    assert_allclose(pdist(result.coords), pdist(PCA(2).fit_transform(np.sqrt(shares(values)))))
    assert score(data, result) == pytest.approx(score(data, result.coords))


@pytest.mark.parametrize("code", [9, -9, -1])
def test_a_missing_call_is_its_columns_mean(code):
    calls = rng().integers(0, 3, (20, 30)).astype(float)
    calls[rng(1).random(calls.shape) < 0.1] = np.nan
    truth = pdist(np.where(np.isnan(calls), np.nanmean(calls, axis=0), calls))
    assert_allclose(distances(table(np.nan_to_num(calls, nan=code), "genotypes")), truth, rtol=1e-5)


@pytest.mark.parametrize("undetected", [0, np.nan])
@pytest.mark.parametrize("difference", ["level", "presence"])
def test_undetected_proteins_do_not_hide_the_groups(undetected, difference):
    groups, noise = np.arange(12) % 3, rng(1).normal(0, 0.35, (12, 1_500))
    shifts = rng(2).normal(size=(3, 1_500)) if difference == "level" else np.full((3, 1_500), -30)
    changed = rng(3).random(shifts.shape) < (0.15 if difference == "level" else 0.02)
    logs = rng().normal(26, 2.2, 1_500) + (shifts * changed)[groups] + noise
    limits = rng(4).normal(25.5, 0.7, (12, 1))
    data = table(np.where(logs > limits, np.round(2**logs, -2), undetected), "expression")
    assert silhouette_score(embed(data, "pca").coords, groups) > 0.7
    jaccard = distances(data, treat_as="expression", metric="jaccard")
    assert_allclose(jaccard, pdist(logs > limits, "jaccard"), rtol=1e-5)


def test_a_zero_becomes_its_columns_least_value_but_at_most_the_median():
    values = np.array([[0, 900, 0, 70], [60, 0, 0, 80], [90, 800, 0, 100.0]])
    truth = [[60, 900, 0, 70], [60, 90, 0, 80], [90, 800, 0, 100]]
    assert_allclose(distances(table(values), steps=["detection-limit"]), pdist(truth), rtol=1e-5)


def test_a_skipped_rating_is_no_zero_but_an_unticked_box_is():
    opinion = rng().uniform(1, 5, 90)
    ratings = (opinion[:, None] + rng(1).normal(0, 0.4, (90, 15))).round().clip(1, 5)
    skipped = rng(2).random(ratings.shape) < 0.45
    coords = embed(table(np.where(skipped, np.nan, ratings), "answers"), "pca").coords
    assert abs(np.corrcoef(coords[:, 0], opinion)[0, 1]) > 0.97
    ticks = table(np.where(skipped, np.nan, 1.0), "answers")
    assert_allclose(distances(ticks), pdist(~skipped), rtol=1e-5)


def test_what_is_given_turns_the_defaults_off_or_replaces_its_own_step():
    data = table(counts(), "reads")
    for asked, steps in [
        ({"metric": "cityblock"}, ["cityblock"]),
        ({"transform": "log"}, ["log", "euclidean"]),
        ({"treat_as": "reads", "metric": "cityblock"}, ["total", "sqrt", "cityblock"]),
        ({"treat_as": "reads", "transform": "fourth-root"}, ["total", "fourth-root", "braycurtis"]),
        ({"treat_as": "reads", "transform": "none"}, ["total", "braycurtis"]),
        ({"steps": ["presence"]}, ["presence", "euclidean"]),
        ({"steps": []}, ["euclidean"]),
        ({"where": "name != 's1'"}, ["where=name != 's1'", "total", "sqrt", "braycurtis"]),
    ]:
        assert embed(data, "classical-mds", **asked).params["steps"] == steps


@pytest.mark.parametrize(
    "top, transform", [(9, "none"), (10, "wisconsin"), (50, "wisconsin"), (51, "sqrt-wisconsin")]
)
def test_metamds_has_vegans_thresholds(top, transform):
    result = embed(np.minimum(counts(), top), "nonmetric-mds", preset="metaMDS", starts=1)
    assert (result.params["transform"], result.params["metric"]) == (transform, "braycurtis")


def test_steps_are_taken_in_their_order():
    values = counts(40, 60, 0.3)
    common = values[:, (values > 0).mean(axis=0) >= 0.5]
    roots = shares(common) ** 0.25
    varied = roots[:, np.argsort(-roots.var(axis=0))[:12]]
    truth = PCA(4).fit_transform((varied - varied.mean(axis=0)) / varied.std(axis=0, ddof=1))
    steps = [
        "min-prevalence=50%",
        "total",
        "fourth-root",
        "most-variable=12",
        "standardise",
        "components=4",
    ]
    assert_allclose(distances(table(values), steps=steps), pdist(truth), rtol=1e-5)


def test_sparse_counts_give_the_dense_result_and_are_never_made_dense(monkeypatch):
    types = np.arange(600) % 4
    values = rng().poisson(np.exp(rng(1).normal(-2, 1.5, (4, 2_400))[types])).astype(float)
    logs = np.log1p(shares(values) * np.median(values.sum(axis=1)))
    truth = PCA(2).fit_transform(logs[:, np.argsort(-logs.var(axis=0))[:2_000]])
    to_dense = sparse.csr_array.toarray

    def never_whole(self, *given, **named):
        assert self.shape != values.shape
        return to_dense(self, *given, **named)

    monkeypatch.setattr(sparse.csr_array, "toarray", never_whole)
    result = embed(table(sparse.csr_array(values), "expression"), "classical-mds")
    assert result.params["steps"][2:4] == ["most-variable=2000", "components=30"]
    assert_allclose(pdist(result.coords), pdist(truth), atol=0.01 * pdist(truth).max())


SOME_STEPS = [
    "where=diet != 'none'", "min-total=60", "without=s3", "missing=1", "fill=mean",
    "min-prevalence=3", "detection-limit",
    "total", "equal-totals", "log", "fourth-root", "wisconsin", "metamds",
    "unit-length", "most-variable=9", "auto-scale", "components=5", "cityblock",
]  # fmt: skip


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    chosen=st.lists(st.sampled_from(SOME_STEPS), unique=True),
    method=st.sampled_from(["pca", "classical-mds"]),
)
def test_any_steps_remake_their_map_and_place_their_rows_after_saving(
    chosen, method, tmp_path_factory
):
    data = table(counts(), diet=["none", "hay", "grass"] * 8)
    result = embed(data, method, steps=sorted(chosen, key=SOME_STEPS.index))
    again = embed(data, method, **json.loads(json.dumps(result.params)))
    assert_allclose(again.coords, result.coords, atol=1e-9)
    save_project(path := tmp_path_factory.mktemp("steps") / "a.lowdim", data, [result])
    (run,) = open_project(path).runs
    assert run.fit.seen.steps == result.fit.seen.steps and list(run.findings) == list(
        result.findings
    )
    assert_allclose(embed(data, method, **run.request).coords, result.coords, atol=1e-9)
    others = np.arange(24) != 3
    assert_allclose(run.transform(data)[others], result.coords[others], atol=1e-6)


def test_where_maps_those_rows_as_if_they_were_alone():
    values, years = counts(), ["1999", "2005", "", "2010"] * 6
    data = table(values, year=years, **{"body mass": list(np.arange(24.0))})
    for condition, kept in {
        "year > 2000": np.isin(years, ["2005", "2010"]),
        "year = '1999' OR year IS NULL": np.isin(years, ["1999", ""]),
        '"body mass" >= 9 AND c0 > 1': (np.arange(24) >= 9) & (values[:, 0] > 1),
        '"row total" < 300': values.sum(axis=1) < 300,
    }.items():
        coords = embed(data, "pca", where=condition, scale="none").coords
        assert np.isnan(coords[~kept]).all()
        assert_allclose(pdist(coords[kept]), pdist(PCA(2).fit_transform(values[kept])))


def test_a_condition_on_a_column_holds_for_new_rows_in_an_array():
    values = counts()
    placed = embed(table(values), "pca", where="c0 > 4").transform(values)
    assert_array_equal(np.isfinite(placed[:, 0]), values[:, 0] > 4)


def test_leaving_out_a_name_that_no_row_has_is_noted():
    assert 'No row is called "S3"' in " ".join(embed(table(counts()), steps="without=S3").notes)


def test_where_chooses_among_a_matrixs_rows():
    points, names = rng().normal(size=(8, 2)), list("abcdefgh")
    data = Dataset("distances", cdist(points, points), names, names, {"side": ["l", "r"] * 4})
    result = embed(data, "classical-mds", where="side = 'r'")
    assert_allclose(pdist(result.coords[1::2]), pdist(points[1::2]), atol=1e-6)
    assert_array_equal(embed(data, "classical-mds", **result.params).coords, result.coords)


@pytest.mark.parametrize(
    "given, words",
    [
        ({"where": "diet = hay"}, "single quotes"),
        ({"where": "diet ="}, "cannot be used"),
        ({"where": "1 < c0 <= 5"}, "AND"),
        ({"where": '1 < "c0" < 5'}, "AND"),
        ({"rows": [True] * 10}, "10 values for 24 rows"),
        ({"where": "c0 + 1"}, "true or false"),
        ({"where": "diet = 'oats'"}, "leaves 0 rows"),
        ({"where": "c0 IN (SELECT a FROM read_csv('a.csv'))"}, "query"),
        ({"steps": ["cube-root"]}, "no step"),
        ({"steps": [3]}, "no step"),
        ({"steps": ["components=0"]}, "whole number"),
        ({"steps": ["cosine", "jaccard"]}, "more than one distance"),
        ({"steps": ["clr", "braycurtis"]}, "negative"),
        ({"steps": ["min-prevalence=999"]}, "leaves no column"),
        ({"treat_as": "cells"}, "one of measurements"),
    ],
)
def test_wrong_steps_are_refused_with_their_cause(given, words):
    with pytest.raises(LowdimError, match=words):
        embed(table(counts(), diet=["hay", "grass"] * 12), **given)


def test_the_columns_can_be_mapped_and_transpose_is_relative_to_the_source(tmp_path):
    values = counts()
    result = embed(values, "pca", steps=["transpose", "log"])
    assert_allclose(pdist(result.coords), pdist(PCA(2).fit_transform(np.log1p(values.T))))
    for source in (values, result.data):
        assert_allclose(embed(source, "pca", **result.params).coords, result.coords)
    assert score(values, result) == score(result.data, result)
    save_project(tmp_path / "a.lowdim", values, [result])
    assert len(open_project(tmp_path / "a.lowdim").data) == 30


def test_the_command_line_and_the_report_have_the_steps(tmp_path, monkeypatch, shell_words):
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame(counts(), schema=[f"OTU{n}" for n in range(30)])
    frame.with_columns(diet=pl.Series(["none", "hay", "grass"] * 8)).write_csv("a.csv")
    data = load("a.csv")
    result = embed(data, where="diet != 'none'", steps=["min-prevalence=10%", "hellinger"])
    words = shell_words(command_line(Remaking(result, {})))
    assert main([*words[1 : words.index("--out") + 1], "map.npy"]) == 0
    assert_array_equal(np.load("map.npy"), result.coords)
    paragraph = methods_paragraph(result)
    assert all(
        part in paragraph for part in ("16 were mapped", "diet != 'none'", "10%", "Hellinger")
    )


def test_rows_with_few_values_lie_among_their_own_group():
    groups = np.arange(300) % 6
    whole = (
        4 * rng().normal(size=(6, 12))[groups] + rng(1).normal(size=(300, 12)) / 4
    ) * np.geomspace(1, 50, 12)
    values = whole.copy()
    values[:30] = np.where(rng(2).random((30, 12)).argsort(axis=1) < 3, whole[:30], np.nan)
    for result in (embed(table(values), "pca", dims=5), embed(table(whole[30:]), "pca", dims=5)):
        coords = result.transform(values)
        nearest = 30 + cdist(coords[:30], coords[30:]).argmin(axis=1)
        assert_array_equal(groups[nearest], groups[:30])


def test_categories_alone_are_mapped_by_the_share_that_differ():
    answers = rng().choice(["p", "q", "r"], (15, 12))
    data = table(
        np.empty((15, 0)), "answers", **{f"q{n}": list(c) for n, c in enumerate(answers.T.tolist())}
    )
    differing = (answers[:, None] != answers).mean(axis=2)
    assert_allclose(distances(data), squareform(differing), rtol=1e-5)
    assert_allclose(pdist(embed(data, "pca", dims=14).coords) ** 2, 24 * squareform(differing))
    with pytest.raises(LowdimError, match="answers"):
        embed(data, treat_as="measurements")


def spoiled():
    plain = rng().normal(size=(40, 10))
    gappy = plain + 9
    gappy[:15, 2:] = np.nan
    depths = np.geomspace(1, 30, 24)[:, None]
    return {
        "Row totals": (table(counts(depth=20 * depths)), ["euclidean"]),
        'One column, "c4"': (table(plain * np.where(np.arange(10) == 4, 30, 1)), ["euclidean"]),
        'One outlier, "s7"': (table(plain + 60 * (np.arange(40) == 7)[:, None]), ["euclidean"]),
        "The number of empty cells": (table(gappy), ["fill=zero"]),
    }


@pytest.mark.parametrize("driver", spoiled())
def test_what_drives_the_map_is_said_first_and_its_cure_works(driver):
    data, steps = spoiled()[driver]
    result = embed(data, steps=steps)
    assert result.notes[0].startswith(driver) and result.findings[0].step in result.notes[0]
    assert not embed(data, steps=[*steps, result.findings[0].step]).findings


@pytest.mark.parametrize("name", ["iris", "wine", "digits", "swiss-roll", "clusters"])
def test_a_sound_map_has_no_finding(name):
    assert not embed(sample(name), "pca").findings


def test_shallow_samples_are_marked_and_can_be_left_out():
    values = counts(depth=50)
    values[[2, 5]] = rng().poisson(values[[2, 5]] / 100)
    data = table(values, "reads")
    result = embed(data)
    assert_array_equal(np.flatnonzero(result.fit.seen.hollow), [2, 5])
    assert '"s2" and "s5"' in result.findings[-1].text
    cured = embed(data, steps=[*result.params["steps"], result.findings[-1].step])
    assert_array_equal(np.flatnonzero(np.isnan(cured.coords[:, 0])), [2, 5])
    assert np.isnan(cured.transform(values[[1, 2]])[:, 0]).tolist() == [False, True]
    assert not embed(replace(data, treat_as="abundances")).fit.seen.hollow.any()


def test_a_frames_few_new_rows_take_the_roles_of_the_map():
    frame = pl.DataFrame(rng().normal(size=(40, 3)), schema=["a", "b", "c"]).with_columns(
        n=pl.Series(rng().integers(1, 99, 40)), side=pl.Series(["l", "r"] * 20)
    )
    result = embed(frame, "pca")
    assert_allclose(
        result.transform(frame[5:6].select(reversed(frame.columns))), result.coords[5:6]
    )


def test_one_row_of_a_pandas_frame_is_matched_by_its_names():
    frame = pd.DataFrame(rng().normal(size=(40, 3)), columns=list("abc"))
    frame["side"] = ["l", "r"] * 20
    result = embed(frame, "pca")
    assert_allclose(result.transform(frame.iloc[5, ::-1]), result.coords[5:6])


def test_pca_of_many_cells_has_genes_for_loadings():
    result = embed(table(counts(600, 60), "expression"), "pca")
    assert result.exhibits[0].names[0] == "c0" and result.fit.prepared.columns[0] == "PC 1"


def test_a_distance_that_makes_the_rows_identical_is_named_as_the_cause():
    with pytest.raises(LowdimError, match="the distance make all 40 rows identical"):
        embed(np.arange(1.0, 121).reshape(40, 3), metric="jaccard")
