"""Genetic mapping and genetic feature weighting."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist, pdist

from lowdim.engine import LowdimError, embed, iterate
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.methods.genetic.nearest_vote import nearest_codes, winners


def sammon_stress(points, coords):
    distances = pdist(points)
    return np.sum((distances - pdist(coords)) ** 2 / distances) / distances.sum()


@pytest.mark.parametrize("rows", [80, 500])
def test_genetic_mapping_never_gets_worse_and_nears_sammon(rows):
    points = np.random.default_rng(0).normal(size=(rows, 4)) * [4, 2, 1, 0.5]
    frames = list(iterate(points, "genetic-mapping"))
    errors = [sammon_stress(points, frame.coords) for frame in frames]
    assert (np.diff(errors) <= 1e-12).all()
    assert frames[-1].objective == pytest.approx(errors[-1], rel=1e-4)
    assert errors[-1] < 1.1 * sammon_stress(points, embed(points, "sammon").coords)


def with_labels(points, **labels):
    return replace(as_dataset(points), labels={name: list(x) for name, x in labels.items()})


def planted(rows=300, columns=10):
    """Columns 2 and 7 tell the classes apart together, and neither does alone."""
    points = np.random.default_rng(1).uniform(-1, 1, (rows, columns))
    return points, np.where(points[:, 2] * points[:, 7] > 0, "like", "unlike").tolist()


@pytest.mark.parametrize("columns_as_axes", [False, True])
def test_genetic_features_finds_planted_columns(columns_as_axes):
    points, classes = planted()
    data = with_labels(points, kind=classes)
    result = embed(data, "genetic-features", columns_as_axes=columns_as_axes)
    assert_array_equal(np.flatnonzero(result.details["weights"]), [2, 7])
    assert result.details["accuracy"] > max(0.85, result.details["plain_accuracy"] + 0.1)
    assert result.params["target"] == "kind"
    assert any("supervised" in note for note in result.notes)
    if columns_as_axes:
        assert np.corrcoef(result.coords[:, 1], points[:, 7])[0, 1] == pytest.approx(1)


def test_shuffled_labels_give_chance_accuracy():
    points, classes = planted(400)
    data = with_labels(points, kind=np.random.default_rng(2).permutation(classes).tolist())
    assert abs(embed(data, "genetic-features", generations=20).details["accuracy"] - 0.5) < 0.13


def test_telling_column_is_found_among_many():
    points = np.random.default_rng(3).normal(size=(200, 500))
    data = with_labels(points, size=points[:, 321].tolist())
    result = embed(data, "genetic-features", generations=20)
    assert result.details["weights"].argmax() == 321
    assert any("quartiles" in note for note in result.notes)


def test_labels_that_cannot_serve_are_passed_over_or_refused():
    points, classes = planted(60)
    data = with_labels(points, one="a" * 60, rare="a" * 58 + "bb", kind=["", *classes[1:]])
    result = embed(data, "genetic-features", generations=1)
    assert result.params["target"] == "kind"
    assert np.isfinite(result.coords).all()
    for target, cause in [("one", "1 class"), ("rare", "at least 4"), ("none", "no label column")]:
        with pytest.raises(LowdimError, match=cause):
            embed(data, "genetic-features", target=target)
    with pytest.raises(LowdimError, match="needs a label column"):
        embed(points, "genetic-features")


@given(st.integers(2, 60), st.integers(1, 9), st.integers(1, 9))
def test_voters_are_the_nearest_other_rows(rows, columns, k):
    points = np.random.default_rng(rows).integers(4, size=(rows, columns)).astype(np.float32)
    gaps = cdist(points, points) + np.diag(np.full(rows, np.inf))
    truth = np.argsort(gaps, axis=1, kind="stable")[:, : min(k, rows - 1)]
    assert_array_equal(nearest_codes(points.T.copy(), np.arange(rows), None, k), truth)


def test_nearest_voter_breaks_a_tie():
    assert_array_equal(winners(np.array([[2, 1, 0, 0, 1], [2, 0, 0, 1, 3]])), [1, 0])
