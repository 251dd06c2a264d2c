import pytest

from lowdim.engine.errors import LowdimError
from lowdim.engine.reading.load import join_labels, load, load_text

VECTORS = ".1\t.2\n.4\t.3\n.9\t.5\n.2\t.8\n.6\t.6\n"
NAMED = "id,x,y\na,1,2\nb,3,5\nc,4,4\n"


def test_by_name_with_mismatches_told(write):
    path = write("#SampleID\tsite\n#q2:types\tcategorical\nc\tgut\nz\tskin\na\tgut\n")
    data = join_labels(load_text(NAMED), path)
    assert data.labels == {"site": ["gut", "", "gut"]}
    assert '"b"' in data.notes[-2]
    assert '"z"' in data.notes[-1]


@pytest.mark.parametrize("header", ["", "label\n", "animal\n"])
@pytest.mark.parametrize("groups", [list("uvuvv"), list("01011"), ["u u", "v", "u u", "v", "v"]])
def test_a_header_never_shifts_labels(header, groups, write):
    data = join_labels(load_text(VECTORS), write(header + "\n".join(groups)))
    assert list(data.labels.values()) == [groups]


@pytest.mark.parametrize("header", ["", "word\n", "things\n"])
@pytest.mark.parametrize(
    "names", [["a b", "NA", '"', "#c", "d, e"], [f"Site {i}" for i in (4, 2, 9, 7, 1)]]
)
def test_unique_words_become_names(header, names, write):
    assert join_labels(load_text(VECTORS), write(header + "\n".join(names))).names == names


@pytest.mark.parametrize(
    ("content", "count"), [("label\nu\nv\nu\nv\n", 4), ("kind\nu\nv\nu\nv\n", 4), ("u\nv\n" * 3, 6)]
)
def test_a_wrong_count_gives_both(content, count, write):
    with pytest.raises(LowdimError, match=rf"has {count} rows.*has 5"):
        join_labels(load_text(VECTORS), write(content))


def test_other_names_are_not_joined_by_position(write):
    with pytest.raises(LowdimError, match="No name"):
        join_labels(load_text(NAMED), write("id,g\nx,u\ny,v\nz,u\n"))


def test_real_metadata(real_files):
    mite = load(real_files / "mite.txt", labels=real_files / "mite_env.csv")
    assert (mite.labels["Substrate"][1], mite.labels["SubsDens"][0]) == ("Litter", 39.18)
    assert set(mite.labels["Shrub"]) == {"None", "Few", "Many"}
    vectors = load(real_files / "vecs.tsv", labels=real_files / "vecs_meta.tsv")
    assert vectors.names[:2] == ["ALL PURPOSE GIFT CARDS", "ANALGESICS"]


def test_a_spreadsheet_may_have_dropped_the_zeros_of_the_names(write):
    data = load_text("id,a,b\n004,1.5,2\n003,2.5,7\n002,4,1\n001,3,3\n")
    joined = join_labels(data, write("id,site\n1,w\n2,x\n3,y\n4,z\n"))
    assert joined.labels == {"site": ["z", "y", "x", "w"]}


def test_joined_cells_are_read_as_the_data_s_own_are(write):
    data = load_text("id,a,b\nA,1.5,2\nB,2.5,7\nC,4,1\nD,3,3\n")
    lines = ["id,lead,pH,grazing,dose", "A,<0.5,-999,high,10 mg", "B,1.5,7.1,low,2.5 mg"]
    lines += ["C,2,6.5,medium,10 mg", "D,4,7.7,low,2.5 mg"]
    joined = join_labels(data, write("\n".join(lines)))
    assert joined.labels["lead"] == [0.25, 1.5, 2, 4]
    assert joined.labels["pH"] == pytest.approx([float("nan"), 7.1, 6.5, 7.7], nan_ok=True)
    assert joined.orders == {"grazing": ["low", "medium", "high"], "dose": ["2.5 mg", "10 mg"]}
