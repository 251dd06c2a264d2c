import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from lowdim.engine import LowdimError, cluster, embed, group_test, open_project, sample
from lowdim.engine.cli.main import run_command
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.runtime.progress import Stopped, listening
from lowdim.engine.statistics.clusters import Clusters, coordinates


def blobs(sizes, columns=5, apart=9, seed=0):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(groups), columns))
    return noise + apart / np.sqrt(2) * np.eye(columns)[groups], groups


def agreement(found, truth):
    return adjusted_rand_score(truth, found.labels)


def species(counts):
    return replace(as_dataset(counts.astype(float)), treat_as="abundances")


def gradient(rng, rows):
    along, optima = rng.uniform(size=(rows, 1)), np.linspace(-0.1, 1.1, 30)
    return species(rng.poisson(20 * np.exp(-((along - optima) ** 2) / 0.02)))


ONE_GROUP = {
    "normal": lambda rng, rows: rng.normal(size=(rows, 10)),
    "wide": lambda rng, rows: rng.normal(size=(rows, 300)),
    "uniform": lambda rng, rows: rng.uniform(size=(rows, 2)),
    "skewed": lambda rng, rows: rng.lognormal(size=(rows, 4)),
    "correlated": lambda rng, rows: rng.normal(size=(rows, 8)) @ rng.normal(size=(8, 8)),
    "counts": lambda rng, rows: rng.poisson(1.5, (rows, 3)).astype(float),
    "yes or no": lambda rng, rows: (rng.uniform(size=(rows, 6)) < 0.4).astype(float),
    "gradient": gradient,
}


@pytest.mark.parametrize(("count", "tries", "most"), [(None, 5, 5), (3, 2, 2)])
def test_one_group_seldom_has_a_real_gap(count, tries, most):
    rng = np.random.default_rng(0)
    alarms = {
        name: sum(cluster(make(rng, 50), count).is_real.any() for _ in range(tries))
        for name, make in ONE_GROUP.items()
    }
    # At a true rate of 5%, more would happen less than once in 20 times.
    assert sum(alarms.values()) <= most, alarms
    assert max(alarms.values()) <= 2, alarms


@pytest.mark.parametrize("name", ["normal", "gradient"])
def test_many_rows_of_one_group_have_no_clusters(name):
    found = cluster(ONE_GROUP[name](np.random.default_rng(1), 300))
    assert set(found.labels) == {-1}
    assert found.summary.startswith("No clusters")


def test_known_classes_are_found():
    wine, kinds = datasets.load_wine(return_X_y=True)
    assert agreement(cluster(wine / wine.std(axis=0)), kinds) > 0.8
    digits, kinds = datasets.load_digits(return_X_y=True)
    found = cluster(digits)
    assert agreement(found, kinds) > 0.72
    assert all("around row" in name for name in found.names), "a pixel's name says nothing"


def test_bent_and_rare_clusters_are_found():
    rings, truth = datasets.make_circles(400, noise=0.04, factor=0.5, random_state=0)
    assert agreement(cluster(rings), truth) > 0.99
    points, truth = blobs([400, 60, 15])
    assert cluster(points).sizes.tolist() == [400, 60, 15]


def test_communities_are_named_by_the_species_that_they_have():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [20, 15, 12])
    means = np.where(np.arange(30) // 6 == truth[:, None], 15, 1.5)
    data = species(rng.poisson(means * rng.gamma(3, 1 / 3, means.shape)))
    found = cluster(replace(data, columns=[f"{'abcde'[n // 6]}{n}" for n in range(30)]))
    assert found.labels.tolist() == truth.tolist()
    for name, start in zip(found.names, ("1: high a", "2: high b", "3: high c"), strict=True):
        assert name.startswith(start)


def test_cells_are_named_by_their_markers_whatever_their_depth():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], [350, 160])
    levels = np.where(np.arange(200) // 15 == truth[:, None], 4, 0.7)
    data = as_dataset(rng.poisson(levels * rng.lognormal(0, 0.5, (510, 1))).astype(float))
    genes = [f"{'ABZ'[min(n // 15, 2)]}{n}" for n in range(200)]
    found = cluster(replace(data, columns=genes, treat_as="expression"))
    assert agreement(found, truth) > 0.98
    assert [name[:9] for name in found.names] == ["1: high A", "2: high B"]


def test_a_survey_of_nothing_but_categories_has_its_classes_found():
    rng, truth = np.random.default_rng(0), np.arange(150) % 3
    usual = (truth[:, None] + np.arange(8)) % 4
    answers = np.where(rng.random(usual.shape) < 0.85, usual, rng.integers(4, size=usual.shape))
    frame = pl.DataFrame(np.array(["bus", "car", "train", "bicycle"])[answers])
    assert agreement(cluster(frame), truth) > 0.95


def test_random_answers_to_a_few_questions_have_no_clusters():
    rng, ways = np.random.default_rng(0), ["bus", "car", "train"]
    for _ in range(6):
        answers = rng.choice(ways, (400, 4), p=[0.5, 0.3, 0.2])
        assert set(cluster(pl.DataFrame(answers)).labels) == {-1}


def test_a_count_keeps_the_real_gaps_and_says_which_are_not():
    points, truth = blobs([120, 30], columns=2)
    points[truth == 0, 0] += np.linspace(0, 15, 120)
    found = cluster(points, 4)
    small = found.labels[-1]
    assert found.count == 4
    assert np.array_equal(found.labels == small, truth == 1)
    # The two ends of the long group are far apart, but its middle joins them.
    expected = np.logical_xor.outer(np.arange(4) == small, np.arange(4) == small)
    assert np.array_equal(found.is_real, expected)
    fewer = cluster(blobs([40, 40, 40])[0], 2)
    assert fewer.sizes.tolist() == [80, 40]
    assert fewer.is_real[0, 1]
    assert cluster(blobs([40, 40], columns=2, apart=15)[0][:, :1], 3).is_real.sum() == 4


def test_a_distance_matrix_with_missing_pairs():
    points, truth = blobs([30, 25, 20])
    distances = pdist(points, "cityblock")
    distances[np.random.default_rng(0).random(len(distances)) < 0.05] = np.nan
    assert cluster(
        squareform(distances, checks=False), metric="precomputed"
    ).labels.tolist() == list(truth)


def test_a_map_gives_its_distances_and_its_rows_but_not_its_picture():
    points, truth = blobs([60, 50], columns=2)
    points = np.column_stack([points, np.random.default_rng(1).normal(0, [40, 30], (110, 2))])
    result = embed(points, "pca", rows=np.arange(100), scale="standardise")
    assert cluster(result).labels.tolist() == [*truth[:100], *[-1] * 10]


def test_rows_outside_the_sample_join_a_cluster_unless_they_are_far_from_all(monkeypatch):
    monkeypatch.setattr(coordinates, "SAMPLE_ROWS", 200)
    points, truth = blobs([1200, 800], apart=12)
    points[:3] += 100 * np.eye(5)[2:]
    assert cluster(points).labels.tolist() == [-1] * 3 + truth[3:].tolist()


def test_equal_rows_share_a_cluster():
    points = np.repeat(np.random.default_rng(0).normal(size=(3, 4)), [30, 20, 10], axis=0)
    for count in (None, 3):
        assert cluster(points, count).labels.tolist() == [0] * 30 + [1] * 20 + [2] * 10


@pytest.mark.parametrize("shape", [(2, 3), (3, 1), (3, 50), (7, 2)])
def test_very_few_rows(shape):
    points = np.random.default_rng(0).normal(size=shape)
    assert cluster(points).count == 0
    for count in (1, 2, shape[0]):
        assert set(cluster(points, count).labels) == set(range(count))
    assert cluster(points, 1).summary == "1 cluster, as asked."
    with pytest.raises(LowdimError, match="cannot make"):
        cluster(points, shape[0] + 1)


def test_a_seed_repeats_and_the_search_can_be_stopped():
    points = blobs([40, 40], apart=3)[0]
    assert np.array_equal(cluster(points, 3, seed=5).labels, cluster(points, 3, seed=5).labels)

    def stop(stage, _):
        if stage == "Finding clusters":
            raise Stopped

    with listening(stop), pytest.raises(Stopped):
        cluster(points)


def test_the_label_cannot_be_tested_on_the_data_that_made_it():
    iris = sample("iris")
    found = cluster(iris)
    assert (found.like, found.mostly[1]) == ("species", "setosa (100%)")
    assert "low petal" in found.names[1]
    assert np.isnan(group_test(found.added_to(iris), "cluster")["p"])


def test_the_command_writes_tables_and_a_project(tmp_path, capsys):
    rows, gaps, project = (str(tmp_path / name) for name in ("r.csv", "g.csv", "p.lowdim"))
    words = ["cluster", "sample:iris", "--out"]
    assert run_command([*words, rows, "--gaps-out", gaps], None) == 0
    assert capsys.readouterr().out.startswith("2 clusters, with a real gap")
    assert pl.read_csv(rows)["cluster"].to_list() == [2] * 50 + [1] * 100
    assert pl.read_csv(gaps)["real gap"].to_list() == ["yes"]
    assert run_command([*words, project, "--count", "3", "--json"], None) == 0
    record, stored = json.loads(capsys.readouterr().out), open_project(project)
    assert Clusters.from_analysis(stored.analyses[0]).labels.tolist() == record["labels"]
    assert set(stored.data.labels["cluster"]) == set(record["names"])
    assert run_command([*words, rows, "--count", "0"], None) == 2
