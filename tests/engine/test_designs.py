"""Finding paired, repeated and nested designs, and shuffling as they allow."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowdim.engine import group_test
from lowdim.engine.statistics import shuffles
from lowdim.engine.statistics.designs import Design
from lowdim.engine.statistics.terms import Term
from made_data import gaussian, labelled, texts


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


def test_plots_are_shuffled_whole_within_their_blocks():
    rows = np.arange(72)
    labels = {"block": texts(rows // 12), "plot": texts(rows // 3), "fed": texts(rows // 3 % 2)}
    found = group_test(labelled(gaussian(72, 3), **labels), "fed")
    assert found["scheme"] == "fed was shuffled within each block with each plot kept whole"
