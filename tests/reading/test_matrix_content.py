"""Matrices with two kinds of triangle, and lists of pairs."""

from itertools import combinations, permutations, product

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from lowdim.engine import embed
from lowdim.engine.reading.load import load_text
from lowdim.engine.reading.objects import dataset_of

SIZE = 9
RANDOM = np.random.default_rng(0)
FST = (squareform(pdist(RANDOM.normal(size=(SIZE, 2)))) / 40).round(4)
NAMES = [f"pop{i}" for i in range(SIZE)]
NOISE = RANDOM.uniform(0.7, 1.3, FST.shape)
SAMPLES = RANDOM.integers(15, 60, SIZE)
BELOW = np.tri(SIZE, k=-1, dtype=bool)
OTHER = {
    "p-values": np.maximum(0.001, np.exp(-150 * FST * NOISE)).round(3),
    "tiny p-values": np.exp(-600 * FST * NOISE),
    "limits": np.where(FST > 0.03, "<0.001", np.exp(-150 * FST).round(3).astype(str)),
    "levels": np.select([NOISE > 1.1, NOISE > 0.9], [0.001, 0.01], 0.05),
    "errors": (np.sqrt(FST) * NOISE / 40).round(4),
    "migrants": ((1 - FST) / (4 * FST + 1e-9)).round(2),
    "sample sizes": SAMPLES[:, None] + SAMPLES,
    "stars": np.select([FST > 0.05, FST > 0.03, FST > 0.02], ["***", "**", "*"], "ns"),
    "limits and marks": np.where(FST > 0.03, "<0.001", "NS"),
    "signs": np.where(FST > 0.03, "+", "-"),
    "kilometres": (FST * NOISE * 4000).round(1),
    "identities": (1 - FST).round(4),
}


def text(rows, header=None):
    return "\n".join("\t".join(map(str, row)) for row in [header, *rows] if row)


def square(lower, upper, diagonal="0", names=True):
    cells = np.where(BELOW, lower.astype(str), upper.astype(str)).astype(object)
    np.fill_diagonal(cells, diagonal)
    if not names:
        return text(cells.tolist())
    return text([[name, *row] for name, row in zip(NAMES, cells, strict=True)], ["", *NAMES])


@pytest.mark.parametrize("other", OTHER)
@pytest.mark.parametrize("diagonal", ["0", "-", ""])
@pytest.mark.parametrize("is_below", [True, False])
def test_the_triangle_of_distances_is_used(other, diagonal, is_below):
    sides = (FST, OTHER[other]) if is_below else (OTHER[other], FST)
    assert_allclose(load_text(square(*sides, diagonal)).distances, FST)


@pytest.mark.parametrize(
    "tests",
    [
        "NS <0.001 <0.001 NS NS <0.001",
        "NS 0.031 0.012 ns 0.044 0.02",
        "0.6 0.002 0.01 0.3 0.04 0.9",
    ],
)
@pytest.mark.parametrize("is_below", [True, False])
def test_four_objects_beside_their_tests(tests, is_below):
    distances = squareform([0.021, 0.058, 0.049, 0.039, 0.043, 0.014])
    cells, upper = distances.astype(str), np.triu_indices(4, 1)
    cells[upper] = tests.split()
    rows = [[name, *row] for name, row in zip("ABCD", cells if is_below else cells.T, strict=True)]
    assert_allclose(load_text(text(rows, ["", *"ABCD"])).distances, distances)


def test_squared_distances_below_their_identities():
    squares = squareform(pdist([[0], [1], [3], [7]], "sqeuclidean")) / 250
    both = np.where(np.tri(4, dtype=bool), squares, np.exp(-squares).round(4))
    rows = [[name, *row] for name, row in zip("ABCD", both, strict=True)]
    assert_allclose(load_text(text(rows, ["", *"ABCD"])).distances, squares)


def test_two_kinds_of_triangle_without_names():
    assert_allclose(load_text(square(FST, OTHER["p-values"], names=False)).distances, FST)


def test_the_other_triangle_can_be_chosen():
    kilometres = OTHER["kilometres"]
    both = square(FST, kilometres)
    assert any("lower one was used" in note for note in load_text(both).notes)
    chosen = load_text(both, kind="distances", transpose=True)
    assert_allclose(chosen.distances[~BELOW], np.triu(kilometres)[~BELOW])


@pytest.mark.parametrize("diagonal", ["1", ""])
def test_correlations_beside_their_p_values(diagonal):
    alike = np.corrcoef(RANDOM.normal(size=(SIZE, 8))).round(3)
    data = load_text(square(np.exp(-8 * alike**2).round(3), alike, diagonal))
    assert_allclose(data.distances, np.sqrt(2 - 2 * alike), atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_unequal_triangles_are_averaged(seed):
    uneven = (FST * np.random.default_rng(seed).lognormal(0, 0.4, FST.shape)).round(4)
    assert_allclose(load_text(square(uneven, uneven)).distances, (uneven + uneven.T) / 2)


def test_fst_around_zero_is_no_correlation():
    low = (FST / 5 - 0.008).round(4)
    assert_allclose(load_text(square(low, low)).distances, low.clip(0))


@pytest.mark.parametrize("diagonal", [0, 1])
def test_columns_in_another_order_than_unnamed_rows(diagonal):
    order, matrix = RANDOM.permutation(SIZE), abs(diagonal - FST).round(4)
    data = load_text(text(matrix[:, order].tolist(), [NAMES[j] for j in order]))
    assert data.names == NAMES
    assert_allclose(data.distances, FST, atol=1e-9)


ONE_WAY = list(combinations(range(SIZE), 2))
ALL = list(product(range(SIZE), repeat=2))
PLINK = "FID1 IID1 FID2 IID2 RT EZ Z0 Z1 Z2 PI_HAT PHE DST PPC RATIO"


def plink(i, j):
    ends = [f"fam{i // 3}", NAMES[i], f"fam{j // 3}", NAMES[j]]
    return [*ends, "UN", "NA", 0.9, 0.1, 0, NOISE[i, j] / 9, -1, 1 - FST[i, j], 0.5, NOISE[j, i]]


def identity(i, j):
    return [NAMES[i], NAMES[j], 100 - 100 * FST[i, j], 1500 - i - j, 1500 + i]


LISTS = {
    "mash": (text([NAMES[i], NAMES[j], FST[i, j], 0, f"{i + j}/1000"] for i, j in ALL), 1),
    "fastANI": (text(identity(i, j) for i, j in ALL), 100),
    "fastANI, one way": (text(identity(i, j) for i, j in ONE_WAY), 100),
    "BLAST, with further hits": (
        text([*(identity(i, j) for i, j in ALL), *([*NAMES[:2], 71.5, 40, 3] for _ in range(5))]),
        100,
    ),
    "PLINK": (text((plink(i, j) for i, j in ONE_WAY), PLINK.split()), 1),
    "titled": (
        text(
            ([NAMES[i], NAMES[j], NOISE[i, j], FST[i, j]] for i, j in permutations(range(SIZE), 2)),
            ["a", "b", "p_value", "Fst"],
        ),
        1,
    ),
    "numbers for names": (text([101 + j, 101 + i, FST[i, j]] for i, j in ONE_WAY), 1),
    "numbers, both ways": (text(([i, j, FST[i, j]] for i, j in ALL), ["i", "j", "d"]), 1),
}


@pytest.mark.parametrize("name", LISTS)
def test_lists_of_pairs(name):
    content, scale = LISTS[name]
    assert_allclose(load_text(content).distances, scale * FST, atol=1e-9)


def test_the_column_of_a_list_can_be_chosen():
    content = LISTS["titled"][0]
    for roles in ({"p_value": "measurement"}, {"Fst": "ignored"}):
        found = load_text(content, roles=roles, kind="distances").distances
        assert_allclose(found[BELOW], (NOISE + NOISE.T)[BELOW] / 2)


def test_pairs_past_a_cutoff_are_missing():
    data = load_text(text([NAMES[i], NAMES[j], FST[i, j]] for i, j in ONE_WAY if FST[i, j] < 0.06))
    order = [NAMES.index(name) for name in data.names]
    assert_allclose(data.distances, np.where(FST < 0.06, FST, np.nan)[np.ix_(order, order)])


def test_groups_with_no_pair_between_them_are_far():
    data = load_text(text([NAMES[i], NAMES[j], FST[i, j]] for i, j in ONE_WAY if i % 2 == j % 2))
    assert data.distances[0, 1] == data.distances.max()
    assert np.isfinite(embed(data).coords).all()


def whole(count=1):
    return RANDOM.integers(0, 6, count).tolist()


TABLES = {
    "sites and species": ([[f"site{i}", f"sp{j}", *whole()] for i, j in ALL], "site species n"),
    "numbered sites and species": ([[i, j, *whole()] for i, j in ALL], "site species n"),
    "a grid": ([[i, j, NOISE[i, j]] for i, j in ALL], "x y z"),
    "a product": ([[i, j, i * j] for i, j in ALL], "x y z"),
    "a season": (
        [[NAMES[i], NAMES[j], *whole(4)] for i, j in permutations(range(SIZE), 2)],
        "home away goals against shots fouls",
    ),
    "a tournament": ([[NAMES[i], NAMES[j], *whole(2)] for i, j in ONE_WAY], "a b goals against"),
    "flights": (
        [[NAMES[i], NAMES[j], 9000 * FST[i, j], *whole(2)] for i, j in 2 * ONE_WAY],
        "origin dest distance delay stops",
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_other_lists_are_tables(name):
    rows, header = TABLES[name]
    assert load_text(text(rows, header.split())).kind == "table"


def test_a_frame_of_pairs_keeps_its_rows_unless_asked():
    frame = pl.DataFrame([[NAMES[i], NAMES[j], FST[i, j]] for i, j in ONE_WAY], orient="row")
    assert len(dataset_of(frame)) == len(ONE_WAY)
    assert_allclose(dataset_of(frame, True).distances, FST)


def test_a_numbered_triangle_below_a_title():
    rows = [[i + 1, *FST[i, : i + 1]] for i in range(SIZE)]
    lines = text(rows, list(range(1, SIZE + 1))).replace("\t", "   ")
    assert_allclose(load_text(f"Distance method: Pairwise difference\n{lines}").distances, FST)
