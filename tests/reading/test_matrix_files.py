import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lowdim.engine.data.matrices import checked_distances
from lowdim.engine.errors import LowdimError
from lowdim.engine.reading.load import SIMILARITY_RULES, load_text


def distances(count, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, 2))
    return np.linalg.norm(points[:, None] - points, axis=2).round(4)


def as_csv(matrix):
    return "\n".join(",".join(map(str, row)) for row in matrix)


MATRIX, NAMES = distances(6), ["Oslo", "Rome", "Bern", "Riga", "Kyiv", "Graz"]
PARTS = {
    "square": lambda i, j: True,
    "lower": lambda i, j: j <= i,
    "strictly lower": lambda i, j: j < i,
    "upper": lambda i, j: j >= i,
    "strictly upper": lambda i, j: j > i,
    "no diagonal": lambda i, j: j != i,
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("has_names", [True, False])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_any_shape_of_matrix(part, padded, has_header, has_names, separator):
    padded |= part == "no diagonal"
    rows = [[""] * has_names + NAMES] * has_header
    for i, name in enumerate(NAMES):
        cells = [str(MATRIX[i, j]) if PARTS[part](i, j) else "" for j in range(6)]
        rows.append([name] * has_names + [cell for cell in cells if cell or padded])
    data = load_text("\n".join(map(separator.join, rows)))
    assert_array_equal(data.distances, MATRIX)
    assert data.names == (NAMES if has_names or has_header else list("123456"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("3\nA 0 1.5 2.5\nB 1.5 0 3.5\nC 2.5 3.5 0\n", "A B C"),
        (
            "  3\nA         0.0 1.5\n  2.5\nB         1.5 0.0\n  3.5\nC         2.5 3.5\n  0.0",
            "A B C",
        ),
        ("3\nSquir Monk\nJpn_Macaq11.5\nCow 2     2.5 3.5\n", "Squir Monk Jpn_Macaq1 Cow 2"),
        ("3\nA 0.0 1.5\n2.5\nB 1.5 0.0\n3.5\nC 2.5 3.5\n0.0\n", "A B C"),
        ("3\n0\n1\t1.5\n2\t2.5\t3.5\n", "0 1 2"),
        ("3\n11 0 1.5 2.5\n12 1.5 0 3.5\n13 2.5 3.5 0\n", "11 12 13"),
        ("3\tlabelled\nA a\t0\nB b\t1.5\t0\nC\t2.5\t3.5\t0\n", "A a B b C"),
        ("3\n0\n1.5\t0\n2.5\t3.5\t0\n", "1 2 3"),
        (",A,B\nB,1.5,\nC,2.5,3.5\n", "A B C"),
        ('"","1","2","3"\n"1",0,1.5,2.5\n"2",1.5,0,3.5\n"3",2.5,3.5,0\n', "1 2 3"),
        (",C,A,B\nA,2.5,0,1.5\nB,3.5,1.5,0\nC,0,2.5,3.5\n", "A B C"),
        (",A,B,C\nA,-,1.5,2.5\nB,1.5,-,3.5\nC,2.5,3.5,-\n", "A B C"),
        ("A B 1.5\nA C 2.5\nB C 3.5\n", "A B C"),
    ],
)
def test_matrix_dialects(text, names):
    data = load_text(text)
    assert_array_equal(data.distances, [[0, 1.5, 2.5], [1.5, 0, 3.5], [2.5, 3.5, 0]])
    assert " ".join(data.names) == names


@pytest.mark.parametrize("names", ["ABCD", "1234"])
def test_distances_as_r_prints_them(names):
    data = load_text("  {0} {1} {2}\n{1} 1.5\n{2} 2.5 3.5\n{3} 2.0 3.1 1.0\n".format(*names))
    assert_array_equal(data.distances[0], [0, 1.5, 2.5, 2])
    assert data.names == list(names)


@pytest.mark.parametrize(
    "matrix",
    [
        distances(30) ** 3,
        [[0, 0, 2, 3], [0, 0, 1, 4], [2, 1, 0, 2], [3, 4, 2, 0]],
        np.abs(np.arange(8)[:, None] - np.arange(8)),
    ],
)
def test_odd_distances_stay_distances(matrix):
    assert_allclose(load_text(as_csv(matrix)).distances, matrix)


def test_a_square_table_stays_a_table():
    assert load_text(as_csv(np.random.default_rng(0).random((6, 6)))).kind == "table"


@pytest.mark.parametrize("diagonal", [0, 1])
def test_similarities_are_recognised(diagonal):
    alike = np.exp(-distances(14))
    np.fill_diagonal(alike, diagonal)
    assert_allclose(load_text(as_csv(alike)).distances, (1 - alike) * (1 - np.eye(14)))


@pytest.mark.parametrize("rule", SIMILARITY_RULES)
def test_similarity_rules(rule):
    expected = {"euclidean": 1.5**0.5, "reciprocal": 4, "negative-log": np.log(4)}.get(rule, 0.75)
    data = load_text("1,.25,.5\n.25,1,.4\n.5,.4,1", similarity=rule)
    assert data.distances[0, 1] == pytest.approx(expected)
    assert data.reading.similarity == rule


def test_repairs_leave_the_input_alone():
    truth = distances(300)
    matrix = truth.copy()
    matrix[0, 299] += 2
    matrix[280, 3] = matrix[1, 2] = matrix[2, 1] = np.nan
    matrix.flags.writeable = False
    result, notes = checked_distances(matrix, [f"n{i}" for i in range(300)])
    truth[[0, 299], [299, 0]] += 1
    truth[[1, 2], [2, 1]] = np.nan
    assert_allclose(result, truth)
    assert len(notes) == 3
    assert '"n0" and "n299"' in notes[0]
    assert checked_distances(MATRIX + np.tri(6, k=-1) * 1e-4, NAMES)[1] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",A,B,C\nA,0,1,-2\nB,1,0,3\nC,-2,3,0", '"A" and "C" is negative'),
        (",A,B,C\nA,0,1,inf\nB,1,0,3\nC,inf,3,0", '"A" and "C" is infinite'),
        ("4\nA 0 1 2 3\nB 1 0 4 5\nC 2 4 0 6\n", "4 objects"),
        ("3\nA 0 1 2\nB 1 0 4\nC 2 4\n", "Line 4"),
        (",A,B,C,D,E\nA,0,1,2,3,4\nB,1,0,5,6,7\nC,2,5,0,8,9\n", "cut short"),
    ],
)
def test_bad_matrices_are_refused(text, cause):
    with pytest.raises(LowdimError, match=cause):
        load_text(text)
