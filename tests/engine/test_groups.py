"""Tests of groups, fitted variables and correspondence analysis.

The reference values are from R's vegan and ade4 on `meadow`, with 19,999 permutations.
"""

import json
import math
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import (
    LowdimError,
    embed,
    fit_variables,
    group_test,
    load,
    open_project,
    save_project,
)
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.runtime.progress import Stopped, listening
from lowdim.engine.statistics import shuffles
from lowdim.engine.statistics.designs import Design
from lowdim.engine.statistics.species import species_scores
from lowdim.engine.statistics.terms import Term
from lowdim.gui.cli import main


def texts(values):
    return [f"g{value}" for value in values]


def labelled(values, **labels):
    return replace(as_dataset(values), labels=labels, own_labels=None)


def gaussian(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def meadow():
    row, species = np.arange(36)[:, None], np.arange(14)
    wet = np.sin(1.7 * row) + 0.35 * (row % 3) + 0.3 * (row >= 21)
    noise = np.sin(row * row * 0.37 + species * (row + 1.3))
    counts, rows = np.floor(7 * np.exp(-((wet - species / 4 + 1) ** 2) + noise)), row[:, 0]
    data = labelled(
        counts,
        plot=texts(rows // 3),
        season=[("may", "july", "sept")[n % 3] for n in rows],
        grazed=["yes" if n >= 21 else "no" for n in rows],
        soil=["abcde"[n * n % 11 % 5] for n in rows],
        depth=(wet[:, 0] + 2 * np.cos(5.1 * rows)).round(2).tolist(),
    )
    return replace(data, treat_as="abundances")


def plain_f(points, groups):
    groups = np.asarray(groups)
    within = sum(points[groups == g].var(axis=0).sum() * np.sum(groups == g) for g in set(groups))
    between, count = points.var(axis=0).sum() * len(points) - within, len(set(groups))
    return (between / (count - 1)) / (within / (len(points) - count))


@pytest.mark.parametrize(
    ("label", "after", "within", "f", "r2", "p"),
    [
        ("soil", None, False, 0.975114463, 0.0837599034, 0.440),
        ("season", None, False, 1.47532887, 0.0820752087, 0.161),
        ("depth", None, False, 4.40031208, 0.114590529, 0.007),
        ("soil", "season", False, 0.911428395, 0.076673987, 0.509),
        ("soil", "depth", False, 1.60675477, 0.119147856, 0.102),
        ("depth", "soil", False, 6.06755295, 0.149978481, 0.001),
        ("season", None, None, 1.47532887, 0.0820752087, 0.233),
        ("grazed", None, None, 0.783264721, 0.022518436, 0.437),
    ],
)
def test_permanova_is_that_of_adonis2(label, after, within, f, r2, p):
    found = group_test(meadow(), label, after=after, within=within, permutations=4999)
    assert (found["f"], found["r2"]) == pytest.approx((f, r2), rel=1e-7)
    assert found["p"] == pytest.approx(p, abs=0.002 + 0.06 * math.sqrt(p * (1 - p)))


def test_dispersion_anosim_and_pairs_are_those_of_vegan():
    found = group_test(meadow(), "soil", within=False, permutations=4999)
    assert found["dispersion_f"] == pytest.approx(1.81480046)
    assert_allclose(
        list(found["spreads"].values()), [0.3522375, 0.4593255, 0.3786022, 0.4108066], 1e-6
    )
    assert found["anosim_r"] == pytest.approx(0.0188679245)
    chances = found["dispersion_p"], found["dispersion_p_adjusted"], found["anosim_p"]
    assert chances == pytest.approx((0.164, 0.132, 0.313), abs=0.025)
    first = found["pairs"][0]
    assert (first["first"], first["second"], len(found["pairs"])) == ("a", "b", 6)
    assert (first["f"], first["r2"]) == pytest.approx((1.50035, 0.09092817), rel=1e-5)
    assert first["p"] == pytest.approx(0.182, abs=0.025)


def test_pairs_come_in_the_order_that_people_expect():
    days = ["14", "3", "0"] * 12
    assert [(one["first"], one["second"]) for one in group_test(meadow(), days)["pairs"]] == [
        ("0", "3"),
        ("0", "14"),
        ("3", "14"),
    ]


def test_holm_steps_down_and_skips_what_was_not_tested():
    adjusted = shuffles.holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.6])


def test_few_arrangements_are_all_tried_and_ties_count():
    points = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [1, 1], [2, 1], [2, 2.0]])
    groups = np.arange(7) < 3
    every = [plain_f(points, np.isin(range(7), some)) for some in combinations(range(7), 3)]
    found = group_test(points, groups)
    assert (found["exact"], found["permutations"]) == (True, 35)
    assert found["p"] == np.mean(np.array(every) >= plain_f(points, groups) - 1e-9)


def test_pairs_are_all_flipped():
    points, visit = gaussian(14, 3) + 5 * gaussian(7, 3, 1).repeat(2, axis=0), np.arange(14) % 2
    found = group_test(labelled(points, who=texts(np.arange(14) // 2), visit=texts(visit)), "visit")
    every = [plain_f(points, visit ^ np.repeat(flips, 2)) for flips in product((0, 1), repeat=7)]
    assert found["p"] == np.mean(np.array(every) >= every[0] - 1e-12)
    assert "all 128 permutations, in which visit was shuffled within each who" in found["sentence"]


def test_three_against_three_says_that_it_can_show_nothing():
    found = group_test(gaussian(6, 2) + np.repeat([0, 50], 3)[:, None], list("aaabbb"))
    assert found["p"] == 0.1
    assert "cannot show" in found["sentence"] and "no p under 0.1" in found["sentence"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 3)), min_size=2, max_size=14))
def test_a_shuffle_keeps_units_whole_and_in_their_blocks(units):
    blocks, sizes = np.array(units).T
    unit = np.repeat(np.arange(len(units)), sizes)
    design = Design(Term.of("unit", texts(unit)), Term.of("block", texts(blocks[unit])))

    def check(orders):
        assert (blocks[unit][orders] == blocks[unit]).all()
        taken = unit[orders][:, np.cumsum(sizes) - 1]
        assert (taken[:, unit] == unit[orders]).all()
        assert (np.sort(taken) == np.arange(len(units))).all()
        return np.zeros(len(orders))

    assert shuffles.Shuffler(design, 20, 0).test(check, unit).p == 1


def null_case(name, rng):
    """Data in which the label has no effect, and what else the test is told."""
    sizes = (
        rng.integers(2, 6, 14)
        if "unbalanced" in name
        else np.full(14, 2 if "paired" in name else 3)
    )
    who = np.repeat(np.arange(14), sizes)
    points, labels = rng.normal(size=(len(who), 4)), {}
    if "free" in name:
        label = rng.permutation(len(who)) % 5 > (0 if "unbalanced" in name else 1)
    else:
        points += 2 * rng.normal(size=(14, 4))[who]
        if "drifting" in name:  # Each visit starts from the last.
            points += np.vstack([rng.normal(size=(size, 4)).cumsum(axis=0) for size in sizes])
        labels["who"] = texts(who)
        label = who < 5 if "nested" in name else np.concatenate([np.arange(n) for n in sizes])
    if "after" in name:
        first = label + (
            rng.normal(size=14)[who] if "nested" in name else rng.normal(size=len(who))
        )
        points += 2 * first[:, None]
        labels["first"] = first.tolist()
    return labelled(points, label=texts(label), **labels), "first" if "after" in name else None


@pytest.mark.parametrize(
    "name",
    [
        "free",
        "free unbalanced after",
        "paired",
        "paired after",
        "repeated unbalanced",
        "nested",
        "nested unbalanced drifting",
        "nested unbalanced after",
    ],
)
def test_false_alarms_are_near_five_percent(name):
    rng, chances = np.random.default_rng(0), []
    for seed in range(300):
        data, after = null_case(name, rng)
        found = group_test(data, "label", after=after, permutations=99, seed=seed)
        assert found["design"] == name.split()[0]
        chances.append(found["p"])
    assert 0.02 <= np.mean(np.array(chances) <= 0.05) <= 0.085
    assert 0.45 < np.mean(chances) < 0.56


def test_shuffling_a_nested_design_freely_would_raise_false_alarms():
    rng = np.random.default_rng(0)
    cases = (null_case("nested", rng)[0] for _ in range(30))
    assert np.mean([group_test(one, "label", within=False)["p"] <= 0.05 for one in cases]) > 0.3


def test_only_many_small_groups_are_taken_as_subjects():
    rows = np.arange(240)

    def found(label, other, name="other"):
        return group_test(labelled(gaussian(240, 2), x=label, **{name: other}), "x", permutations=9)

    halves, turns = texts(rows // 120), texts(rows % 2)
    assert found(halves, texts(rows // 4))["design"] == "nested"
    assert found(turns, (rows // 4).astype(float).tolist())["design"] == "repeated"
    ages = np.random.default_rng(0).integers(20, 60, 240).astype(float)
    assert found(texts(ages > 40), ages.tolist(), "age")["design"] == "free"
    assert found(texts(ages > 40), ages.tolist(), "PatientID")["design"] == "nested"
    assert found(halves, texts(rows // 40), "mouse")["design"] == "nested"
    assert found(turns, texts(rows // 40), "mouse")["design"] == "repeated"
    assert found(halves, texts(rows // 4), "treatment")["design"] == "free"
    for other in (rows // 60, rows // 40, np.minimum(rows, 120) // 2):
        result = found(halves, texts(other))
        assert (result["design"], result["offers"]) == ("free", {"other": "whole"})
        assert "name it as the subject" in result["notes"][0]
    assert found(texts(rows // 6 % 2), texts(rows // 4))["design"] == "free"
    assert found(texts(rows // 4), texts(rows // 4 + 7))["design"] == "free"


def test_scores_are_not_taken_for_subjects():
    def design(numbers):
        other = [str(number) for number in numbers]
        data = labelled(gaussian(72, 2), x=texts(np.arange(72) % 5), other=other)
        return group_test(data, "x", permutations=9)["design"]

    unequal = np.repeat(np.arange(1, 9), [7, 9, 12, 8, 10, 11, 6, 9])
    assert design(np.random.default_rng(0).permutation(unequal)) == "free"
    assert design(unequal) == design(np.arange(72) % 8) == "repeated"


def test_subjects_are_found_among_the_names_and_when_they_drop_out():
    who = np.repeat(np.arange(12), 2 + 3 * np.arange(12))
    data = replace(labelled(gaussian(len(who), 2), arm=texts(who % 2)), names=texts(who))
    for within in (None, "name"):
        found = group_test(data, "arm", within=within)
        assert found["scheme"] == "arm was shuffled with each name kept whole"


def test_the_sentence_gives_the_distances_as_a_paper_would():
    found = group_test(meadow(), "soil", treat_as="reads")
    steps = "conversion to proportions and square-root transformation"
    assert f"on Bray-Curtis distances after {steps}, n = 36" in found["sentence"]


def test_plots_are_shuffled_whole_within_their_blocks():
    rows = np.arange(72)
    labels = {"block": texts(rows // 12), "plot": texts(rows // 3), "fed": texts(rows // 3 % 2)}
    found = group_test(labelled(gaussian(72, 3), **labels), "fed")
    assert found["scheme"] == "fed was shuffled within each block with each plot kept whole"


@pytest.mark.parametrize(
    ("label", "options", "words"),
    [
        ("colour", {}, "no label"),
        (["a"] * 36, {}, "1 value"),
        (texts(range(36)), {}, "too few"),
        (["a", "b"], {}, "36 rows"),
        ("grazed", {"after": "plot"}, "follows from"),
        ("grazed", {"within": "grazed"}, "cannot be tested"),
        ("soil", {"within": texts(range(36))}, "No two rows"),
        ("soil", {"permutations": 0}, "from 1"),
        ("soil", {"dims": 3}, "no option"),
    ],
)
def test_what_cannot_be_tested_is_refused(label, options, words):
    with pytest.raises(LowdimError, match=words):
        group_test(meadow(), label, **options)


def test_label_that_comes_from_the_data_gets_no_p():
    data = meadow().with_label("lasso", texts(meadow().numbers[:, 3] > 2), "drawn on the map")
    for found in (
        group_test(data, "lasso"),
        group_test(data, "soil", after="lasso"),
        group_test(data, data.columns[0]),
        group_test(data, "soil", metric="gower"),
    ):
        chances = [found[key] for key in ("p", "dispersion_p", "anosim_p")]
        assert np.isnan([*chances, *(pair["p"] for pair in found["pairs"])]).all()
        assert found["r2"] > 0 and "no p-value" in found["sentence"]
    assert "drawn on the map" in group_test(data, "lasso")["reason"]
    assert group_test(data, "soil", metric="gower", categories=["season"])["p"] > 0


def test_blanks_duplicates_single_rows_and_filtered_rows():
    points = np.vstack([gaussian(30, 3), gaussian(8, 3)])
    groups, kept = np.array([*texts(np.arange(37) % 4), "alone"]), np.arange(38) % 9 > 0
    groups[[3, 11]] = ""
    result = embed(labelled(points, x=groups.tolist()), "pca", rows=kept)
    found, used = group_test(result, "x"), kept & (groups != "")
    assert found["f"] == pytest.approx(plain_f(points[used], groups[used]))
    assert found["rows"] == used.sum() and len(found["notes"]) == 2
    assert found["spreads"]["alone"] == 0 and len(found["pairs"]) == 10


def test_rows_with_missing_distances_are_left_out():
    points, groups = gaussian(20, 3), np.arange(20) % 2
    matrix = squareform(pdist(points))
    matrix[4, [7, 9]] = matrix[[7, 9], 4] = np.nan
    found = group_test(matrix, groups, metric="precomputed")
    assert found["f"] == pytest.approx(plain_f(np.delete(points, 4, 0), np.delete(groups, 4)))
    assert "missing distances" in found["notes"][0]


def test_groups_that_differ_only_in_spread_are_said_to():
    groups = np.arange(60) < 12
    found = group_test(gaussian(60, 30) * np.where(groups, 4, 1)[:, None], groups)
    assert found["p"] < 0.05 and "differ in spread" in found["sentence"]
    assert "perhaps not in place" in found["sentence"]


@pytest.mark.parametrize("count", [3, 150])
def test_many_rows_agree_with_analysis_of_variance(count):
    values, groups = gaussian(1_500, 1), np.arange(1_500) % count
    f, p = stats.f_oneway(*(values[groups == g, 0] for g in range(count)))
    found, ranks = group_test(values, texts(groups)), stats.rankdata(pdist(values))
    same = pdist(groups[:, None]) == 0
    assert (found["f"], found["p"]) == (pytest.approx(f, rel=1e-5), pytest.approx(p, abs=0.05))
    r = (ranks[~same].mean() - ranks[same].mean()) / (len(ranks) / 2)
    assert found["anosim_r"] == pytest.approx(r, abs=1e-6)


def test_a_sample_is_stated_and_keeps_pairs_whole_and_rare_groups(monkeypatch):
    monkeypatch.setattr(shuffles, "MOST_ROWS", 400)
    rows = np.arange(4_000)
    data = labelled(
        gaussian(4_000, 2), who=texts(rows // 2), visit=texts(rows % 2), rare=texts(rows < 5)
    )
    found = group_test(data, "visit")
    assert found["groups"] == {"g0": 200, "g1": 200}
    assert "a random sample of 400 of 4,000 rows" in found["sentence"]
    assert group_test(data, "rare")["groups"]["gTrue"] == 5


def test_tests_can_be_stopped():
    def stop(stage, _fraction):
        if stage == "Shuffling":
            raise Stopped

    with listening(stop), pytest.raises(Stopped):
        group_test(meadow(), "soil")


def meadow_map():
    result = embed(meadow(), "classical-mds")
    return replace(result, coords=result.coords * np.sign(result.coords[0]))


def test_variables_are_fitted_as_by_envfit():
    fits = fit_variables(meadow_map(), within=False, permutations=4999)
    depth, soil, column = fits["depth"], fits["soil"], fits[meadow().columns[2]]
    assert_allclose(depth["direction"], [-0.985908056, 0.167288091], 1e-6)
    assert_allclose(soil["centroids"]["a"], [0.136480868, 0.0296227163], 1e-6)
    assert_allclose(
        [depth["r2"], soil["r2"], column["r2"]], [0.2085306, 0.0706824, 0.6720869], 1e-6
    )
    assert_allclose([depth["p"], soil["p"]], [0.0218, 0.521], atol=0.025)
    assert depth["p_holm"] >= 4 * depth["p"] and math.isnan(column["p"])
    assert "within each plot" in fit_variables(meadow_map())["season"]["note"]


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


def test_fits_to_correspondence_analysis_weigh_the_rows():
    result = embed(meadow(), "correspondence", scaling="columns")
    fits, totals = fit_variables(result), meadow().numbers.sum(axis=1)
    roots, depth = np.sqrt(totals), np.array(meadow().labels["depth"])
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


def test_column_that_is_made_a_label_after_the_run_gets_no_p():
    result, name = embed(meadow(), "classical-mds"), meadow().columns[0]
    data = labelled(meadow().numbers[:, 1:], **{name: meadow().numbers[:, 0].tolist()})
    assert math.isnan(fit_variables(data, result)[name]["p"])


def test_label_that_made_the_map_is_fitted_without_a_p():
    fits = fit_variables(embed(meadow(), metric="gower", categories=["soil"]))
    assert math.isnan(fits["soil"]["p"]) and fits["season"]["p"] > 0
    supervised = embed(meadow(), "genetic-features", target="grazed", population=6, generations=2)
    assert math.isnan(fit_variables(supervised)["grazed"]["p"])


def test_species_lie_at_their_weighted_averages():
    scores, columns = species_scores(meadow_map()), meadow().columns
    places = [scores.places[scores.names.index(name)] for name in columns[:2]]
    assert_allclose(places, [[0.325193569, -0.0641853017], [0.338176302, -0.0747763096]], 1e-6)
    with pytest.raises(LowdimError, match="counts"):
        species_scores(embed(gaussian(20, 3), "pca"))


@pytest.mark.parametrize(
    ("scaling", "site", "species"),
    [
        ("rows", [0.608741544, -0.108708714], [1.48132575, 1.36846168]),
        ("columns", [0.816869356, -0.272428355], [1.10390299, 0.546065445]),
        ("both", [0.608741544, -0.108708714], [1.10390299, 0.546065445]),
    ],
)
def test_correspondence_analysis_is_that_of_vegans_cca(scaling, site, species):
    result = embed(meadow(), "correspondence", scaling=scaling)
    signs, scores = np.sign(result.coords[0] * site), species_scores(result)
    assert_allclose(result.details["eigenvalues"][:3], [0.555342197, 0.15922971, 0.11701844])
    assert result.details["eigenvalues"].sum() == pytest.approx(1.31826391)
    assert_allclose(result.coords[0] * signs, site)
    assert_allclose(scores.places[scores.names.index(meadow().columns[0])] * signs, species)
    if scaling != "columns":
        assert_allclose(result.transform([range(1, 15)])[0] * signs, [-0.716926489, 0.408205848])


@pytest.mark.parametrize("kind", ["measurements", "abundances", "reads", "expression"])
def test_correspondence_analysis_takes_the_counts_of_any_kind(kind, tmp_path):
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


def test_table_of_categories_gets_multiple_correspondence_analysis(tmp_path):
    labels = meadow().labels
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


def test_many_rows_of_measurements_are_doubled():
    points = np.random.default_rng(0).normal(size=(9_000, 4))
    high = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    shares = np.hstack([high, 1 - high]) / high.size
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    values = np.linalg.svdvals((shares - expected) / np.sqrt(expected)) ** 2
    assert_allclose(embed(points, "correspondence").details["eigenvalues"][:4], values[:4])


def test_categories_beside_one_measurement_are_mapped():
    data = replace(
        meadow(), numbers=meadow().numbers[:, :1], columns=["count"], treat_as="measurements"
    )
    assert {"soil: a", "count: 0"} <= set(species_scores(embed(data, "correspondence")).names)


def test_command_line_tests_fits_and_exports(tmp_path, capsys):
    project, out = str(tmp_path / "meadow.lowdim"), tmp_path / "out.csv"
    save_project(project, meadow(), [embed(meadow(), "classical-mds")])
    assert main(["test", project, "season", "--json", "--out", str(out)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["f"], found["subject"]) == (pytest.approx(1.47532887), "plot")
    assert pl.read_csv(out)["test"].to_list() == [
        "PERMANOVA",
        "Dispersion",
        "ANOSIM",
        *["Pair"] * 3,
    ]
    assert main(["test", project, "season", "--free"]) == 0
    assert "shuffled freely" in capsys.readouterr().out
    assert main(["drivers", project, "--out", str(out)]) == 0
    assert pl.read_csv(out).filter(variable="depth")["r2"][0] == pytest.approx(0.208530627)
    assert main(["drivers", project, "--species", "3", "--out", str(out)]) == 0
    assert pl.read_csv(out).shape == (3, 4)
    assert main(["test", project, "nothing"]) == 2
