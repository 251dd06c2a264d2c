"""Tests of groups. The reference values are from R's vegan, with 19,999 permutations."""

import json
import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import (
    LowdimError,
    embed,
    group_test,
    save_project,
)
from lowdim.engine.runtime.progress import Stopped, listening
from lowdim.engine.statistics import shuffles
from lowdim.gui.cli import main
from made_data import gaussian, labelled, texts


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
def test_permanova_is_that_of_adonis2(meadow, label, after, within, f, r2, p):
    found = group_test(meadow, label, after=after, within=within, permutations=4999)
    assert (found["f"], found["r2"]) == pytest.approx((f, r2), rel=1e-7)
    assert found["p"] == pytest.approx(p, abs=0.002 + 0.06 * math.sqrt(p * (1 - p)))


def test_dispersion_anosim_and_pairs_are_those_of_vegan(meadow):
    found = group_test(meadow, "soil", within=False, permutations=4999)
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


def test_pairs_come_in_the_order_that_people_expect(meadow):
    days = ["14", "3", "0"] * 12
    assert [(one["first"], one["second"]) for one in group_test(meadow, days)["pairs"]] == [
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


def test_the_sentence_gives_the_distances_as_a_paper_would(meadow):
    found = group_test(meadow, "soil", treat_as="reads")
    steps = "conversion to proportions and square-root transformation"
    assert f"on Bray-Curtis distances after {steps}, n = 36" in found["sentence"]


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
def test_what_cannot_be_tested_is_refused(meadow, label, options, words):
    with pytest.raises(LowdimError, match=words):
        group_test(meadow, label, **options)


def test_label_that_comes_from_the_data_gets_no_p(meadow):
    data = meadow.with_label("lasso", texts(meadow.numbers[:, 3] > 2), "drawn on the map")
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


CODES = [None, *[1, 2, 7] * 6]


@pytest.mark.parametrize(
    "label",
    [
        CODES,
        [math.nan, *map(str, CODES[1:])],
        pl.Series(CODES),
        pd.Series(CODES, dtype="Int64"),
        pd.Series(CODES, dtype="category"),
    ],
)
def test_a_blank_among_given_values_is_no_group_and_leaves_codes_as_groups(label):
    points = gaussian(19, 3)
    found = group_test(points, label)
    assert found["groups"] == {"1": 6, "2": 6, "7": 6}
    assert found["f"] == pytest.approx(plain_f(points[1:], CODES[1:]))


def test_a_blank_among_given_measurements_leaves_them_a_quantity():
    values, doses = gaussian(19, 1), gaussian(18, 1, seed=1)[:, 0]
    found = group_test(values, [None, *doses])
    assert found["r2"] == pytest.approx(stats.pearsonr(values[1:, 0], doses).statistic ** 2)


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


def test_triplicates_are_never_said_for_sure_to_differ_in_spread():
    tests = [group_test(gaussian(15, 30, seed), np.arange(15) // 3) for seed in range(20)]
    alarms = [one["sentence"] for one in tests if one["dispersion_p"] <= 0.05]
    assert alarms and all("may differ in spread" in one and "unreliable" in one for one in alarms)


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


def test_tests_can_be_stopped(meadow):
    def stop(stage, _fraction):
        if stage == "Shuffling":
            raise Stopped

    with listening(stop), pytest.raises(Stopped):
        group_test(meadow, "soil")


def test_command_line_tests_fits_and_exports(meadow, tmp_path, capsys):
    project, out = str(tmp_path / "meadow.lowdim"), tmp_path / "out.csv"
    save_project(project, meadow, [embed(meadow, "classical-mds")])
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
