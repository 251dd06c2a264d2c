import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lowdim.engine.errors import LowdimError
from lowdim.engine.reading.formats import source
from lowdim.engine.reading.load import load, load_text
from lowdim.engine.runtime.progress import Stopped, listening

VALUES = [[1.5, 20], [2.25, 1300], [-3, 45], [4.5, 7]]
BODY = "ann,1.5,20\nbob,2.25,1300\ncy,-3,45\ndee,4.5,7\n"
PLAIN = "who,a,b\n" + BODY

SPELLINGS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", "   "),
    "bars": PLAIN.replace(",", "|"),
    "padded": PLAIN.replace(",", " , "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ",").replace("1300", "1.300"),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "thousands": PLAIN.replace("1300", '"1,300"'),
    "money": PLAIN.replace("1300", "$1 300").replace("-3", "−3").replace("45", "45%"),
    "accounts": PLAIN.replace("-3", "(3)"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "Windows": "\ufeff" + PLAIN.replace("\n", "\r\n") + "\x1a",
    "title": "Survey of 2020\n\n" + PLAIN,
    "padded title": "Survey,,\nRows:,4,\n,,\n" + PLAIN,
    "details": "Exported,2024-01-01\nRows,4\n\n" + PLAIN,
    "comments": "# made by x, y, z\n" + PLAIN.replace("cy", "# a break\ncy"),
    "units": "who,a,b\n,mm,kg\n" + BODY,
    "groups": ",size,\n" + PLAIN,
    "total": PLAIN + "Total,5.25,1372\n",
    "bare total": PLAIN + ",5.25,1372\n",
    "mean": PLAIN + "Mean,1.31,343\n",
    "statistics": PLAIN + "N,4,4\nMean,1.31,343\nSD,3.14,638\nSEM,1.57,319\n",
    "total on top": "who,a,b\nTotal,5.25,1372\n" + BODY,
    "stars and errors": PLAIN.replace("2.25", "2.25**").replace("45", "45 ± 3"),
    "single quotes": "'who','a','b'\n" + BODY,
    "footnote": PLAIN + "\nSource: the office\n",
    "padded footnote": PLAIN + ",,\nSource: the office,,\n",
    "header again": PLAIN.replace("cy", "who,a,b\ncy"),
    "R": "a,b\n" + BODY,
    "R with spaces": '"a" "b"\n"ann" 1.5 20\n"bob" 2.25 1300\n"cy" -3 45\n"dee" 4.5 7\n',
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "Excel's hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "Markdown": "| who | a | b |\n|---|--:|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.split()),
    "header behind a comment sign": "# who a b\n" + BODY.replace(",", " "),
    "Orange": "who\ta\tb\nstring\tc\tc\nmeta\t\t\n" + BODY.replace(",", "\t"),
    "Orange with prefixes": "mS#who,C#a,C#b\n" + BODY,
    "ARFF": "% x\n@relation r\n@attribute who string\n@attribute 'a' real\n"
    "@ATTRIBUTE b NUMERIC\n@data\n" + BODY.replace("ann", "'ann'"),
    "lrn": "% 4\n% 3\n% 9\t1\t1\n% who\ta\tb\n" + BODY.replace(",", "\t"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_one_table_in_many_spellings(name, write):
    data = load(write(SPELLINGS[name]))
    assert_array_equal(data.values, VALUES)
    assert (data.names, data.columns, data.labels) == (["ann", "bob", "cy", "dee"], ["a", "b"], {})


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "Ünï 水 👨‍💻"),
        ("utf-8", "34 ℃, № 5"),
        ("utf-8", "柳聋汾倒"),
        ("utf-16", "Ünï 水"),
        ("utf-16-le", "ann"),
        ("cp1252", "Gabès"),
        ("cp1252", "Müller"),
        ("cp1252", "µg at 4 °C"),
        ("cp1251", "Это самый большой город в нашей стране"),
    ],
)
def test_encodings(encoding, word, write):
    text = PLAIN.replace(",", "\t").replace("ann", word)
    assert load(write(gzip.compress(text.encode(encoding)))).names[0] == word


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("0,1,2\n.5,.1,.7\n.2,.9,.4\n.3,.3,.1\n.6,.1,.2\n", ["0", "1", "2"]),
        (",0,1\n0,.5,.1\n1,.2,.9\n2,.3,.3\n", ["0", "1"]),
        ("land,2000,2005,2010\nA,1,5,2\nB,7,3,4\nC,2,2,9\nD,1,1,3\n", ["2000", "2005", "2010"]),
        ("sample,400,410\ns1,.1,.2\ns2,.4,.3\ns3,.2,.2\n", ["400", "410"]),
        ("1,2,3\n4,7,5\n9,1,1\n2,8,3\n", ["column 1", "column 2", "column 3"]),
        ("1,2\n3,4\n5,6\n", ["column 1", "column 2"]),
        ("3 4\n1.5 2 3 1\n4 5 6 2\n7 8 9.5 1\n", [f"column {j}" for j in (1, 2, 3, 4)]),
        ("1.5\t2\n4\t\t5.5\n7\t8\n", ["column 1", "column 2"]),
        ("My data\n1,2\n4,5\n2,2\n", ["column 1", "column 2"]),
        ("#1.2\n2\t2\nName\tDescription\tu\tv\ng1\tna\t1.5\t2\ng2\tna\t3\t4\n", ["u", "v"]),
        ("5\n7\n2\n9\n", ["column 1"]),
        ("x\n1.5\n2.5\n", ["x"]),
        ("id,a,b\n#1,1.5,2\n#2,2.5,7\n#3,4,1\n", ["a", "b"]),
        ("a,a,b\n1,2,3\n4,5,7\n", ["a", "a (2)", "b"]),
        (",L,,R,\nid,m,s,m,s\nu,1,2,3,4\nv,5,6,7,9\n", ["L m", "L s", "R m", "R s"]),
        (
            "label\tGroup\tnumOtus\tOtu1\tOtu2\n0.03\tA\t2\t5\t0\n0.03\tB\t2\t1\t9\n",
            ["Otu1", "Otu2"],
        ),
        ("side,L,L,R\nstat,m,s,m\nsite,,,\nu,1,2,3\nv,5,7,6\n", ["L m", "s", "R m"]),
        ("a,b\nsky,1.5,2\nsky,2.5,7\nsea,4,1\n", ["a", "b"]),
        ("3,2,u\n1.5,2,1\n2.5,7,3\n4,1,2\n", ["column 1", "column 2", "column 3"]),
        ("S.No.,a,b\n11,1.5,2\n12,2.5,7\n14,4,1\n", ["a", "b"]),
        ("\nn\ta\tb\tk\ns\td\td\td\nm\t\t\tclass\nu\t1\t0\t1\nv\t0\t4\t2\n", ["a", "b"]),
        ('n\ta\tb\n"u' + "\nmore" * 12 + '"\t1.5\t2\n' + "v\t3\t5\n" * 40, ["a", "b"]),
        ("id,zip,n,w\n7,02134,3,.5\n9,10001,0,.25\n8,02134,5,.75\n", ["n", "w"]),
        ("a,b,class\n" + "1.5,2,0\n2.5,4,1\n" * 3, ["a", "b"]),
        ("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(1, 30)), ["x", "y"]),
        ("u,v\nyes,no\nno,no\nyes,yes\n", ["u", "v"]),
        ("    a b\nNew York 1 2\nRome 3 5\nRio de Janeiro 4 4\n", ["a", "b"]),
        ("3 2\n, .1 .2\n# .3 .5\ntotal .4 .7\n", ["column 2", "column 3"]),
        ("2\n1.5 x one\n2.5 3\n4 5 two\n", ["column 1", "column 2"]),
    ],
)
def test_which_columns_are_measured(text, columns):
    assert load_text(text).columns == columns


def test_class_codes_are_labels_and_pixels_are_not():
    rng = np.random.default_rng(0)
    pixels = rng.integers(1, 17, (300, 30)) * (rng.random((300, 30)) < 0.4)
    digits = rng.integers(0, 10, (300, 1))
    for table in (pixels, np.hstack([pixels, digits]), np.hstack([digits, pixels])):
        text = "\n".join(",".join(map(str, row)) for row in table)
        assert_array_equal(load_text(text).values, pixels)


def test_odd_cells_are_empty_and_named():
    data = load_text("a,b\n1,\nNA,2\n3,inf\noops,4\n5,6\n7,8\nNA,NA\n")
    assert len(data) == 7
    assert np.isnan(data.values).sum() == 6
    assert any('"oops" in row 4 (line 5), column "a"' in note for note in data.notes)
    assert any('row 3 (line 4), column "b"' in note for note in data.notes)


def test_a_spreadsheet_error_is_no_comment():
    assert_array_equal(load_text("a,b\n#N/A,1\n2,3\n#DIV/0!,5\n7,4\n").values[:, 1], [1, 3, 5, 4])


def test_an_open_thousands_mark_is_told_and_can_be_set():
    text = "a;b\n1,234;2,500\n3,125;4,750\n5,500;6,250\n"
    assert load_text(text).values[0, 0] == 1.234
    assert any("thousands" in note for note in load_text(text).notes)
    assert load_text(text, decimal=".").values[0, 0] == 1234


def test_an_exported_map_reopens_as_its_axes():
    text = '\ufeffname,age,kind,dim1,dim2\n1,30.5,\'=1+1,-1,2\n2,41,"x\ny",3,4\nTotal,7,,,\n'
    data = load_text(text)
    assert_array_equal(data.values, [[-1, 2], [3, 4], [np.nan, np.nan]])
    assert data.labels == {"age": [30.5, 41, 7], "kind": ["=1+1", "x\ny", ""]}


def test_options_override_inference():
    data = load_text(PLAIN, roles={"who": "label", "b": "name"})
    assert (data.columns, data.names[1], list(data.labels)) == (["a"], "1300", ["who"])
    truths = load_text("a,b\n1.5,yes\n2.5,no\n4,no\n", roles={"b": "measurement"})
    assert_array_equal(truths.values[:, 1], [1, 0, 0])
    assert load_text("1,2\n3,4\n5,7\n", header=1).columns == ["1", "2"]
    turned = load_text("gene,s1,s2,s3\nstate,ill,well,ill\ng1,1,2,3\ng2,4,5,7\n", transpose=True)
    assert_array_equal(turned.values, [[1, 4], [2, 5], [3, 7]])
    assert (turned.names, turned.labels) == (["s1", "s2", "s3"], {"state": ["ill", "well", "ill"]})
    assert load_text("# biom\n#OTU ID\tA\tB\n11\t1\t0\n25\t4\t2\n31\t0\t9\n").names == ["A", "B"]


@pytest.mark.parametrize(
    "option",
    [
        {"kind": "x"},
        {"kind": "distances"},
        {"header": -1},
        {"header": 99},
        {"roles": {"a": "x"}},
        {"roles": {"x": "label"}},
        {"roles": {"who": "measurement"}},
        {"similarity": "x"},
        {"separator": "ab"},
        {"decimal": "x"},
        {"encoding": "x"},
        {"sheet": "x"},
        {"labels": "absent.csv"},
    ],
)
def test_a_wrong_option_is_named(option, write):
    with pytest.raises(LowdimError) as refusal:
        load(write(PLAIN), **option)
    assert refusal.value.parameter in option


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "no data"),
        (b"a,b\n", "no rows"),
        (np.random.default_rng(0).bytes(3000), "binary"),
        (b"a,b\nx,u\ny,v\n", "No column holds"),
        (PLAIN + "eve,1", "Line 6 has 2 cells"),
        (PLAIN + "eve,1,2,3\n", "Line 6 has 4 cells"),
        (PLAIN + 'eve,1,"2\nfay,3,4\n', "line 6"),
        (gzip.compress(PLAIN.encode())[:-12], "cut short"),
        (b"\x80\x04\x95", "pickle"),
        (b"PK\x03\x04abc", "cut short"),
        (b'[{"a": 1},\n{"a": ', "line 2"),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_with_its_cause(content, cause, write):
    with pytest.raises(LowdimError, match=cause):
        load(write(content))


def test_too_large_a_file_is_refused_while_unpacking(write, monkeypatch):
    monkeypatch.setattr(source, "available_bytes", lambda: 4000)
    with pytest.raises(LowdimError, match="free memory"):
        load(write(gzip.compress(b"1,2\n" * 1000)))


@pytest.mark.parametrize(
    ("separator", "decimal"), [(",", "."), (";", ","), (" ", "."), ("  ", ".")]
)
def test_later_chunks_are_read_like_the_first(separator, decimal, write, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 2**15)
    values = np.random.default_rng(0).normal(size=(8000, 3))
    rows = [[f"r{i}", *map(repr, row)] for i, row in enumerate(values.tolist())]
    rows[5500][1], rows[6500][3], rows[7000][0] = "NA", "oops", '"r 7000"'
    values[5500, 0] = values[6500, 2] = np.nan
    lines = [separator.join(row).replace(".", decimal) for row in [list("nabc"), *rows]]
    path = write("\n".join([*lines[:7500], "", *lines[7500:]]))
    data = load(path)
    assert_array_equal(data.values, values)
    assert data.names[7000] == "r 7000"
    assert any("line 6,502" in note for note in data.notes)

    def stop(stage, fraction):
        if stage == "Reading rows" and fraction > 0.5:
            raise Stopped

    with pytest.raises(Stopped), listening(stop):
        load(path)
    lines[6000] = lines[6000].rpartition(separator)[0]
    with pytest.raises(LowdimError, match="Line 6,001"):
        load(write("\n".join(lines)))


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.integers(3, 25), st.integers(2, 8)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    has_header=st.booleans(),
    name=st.none() | st.text('ab ,;"é水#', max_size=6),
)
def test_round_trip(seed, shape, marks, ending, has_header, name):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-6, 7, shape[1])
    rows = [[repr(value).replace(".", marks[1]) for value in row] for row in values.tolist()]
    titles = [f"m{j}" for j in range(shape[1])]
    names = [str(i + 1) if name is None else f"n{name}{i}" for i in range(shape[0])]
    if name is not None:
        titles, rows = ["who", *titles], [[n, *row] for n, row in zip(names, rows, strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=marks[0], lineterminator=ending)
    writer.writerows([titles] * has_header + rows)
    data = load_text(text.getvalue())
    assert_allclose(data.values, values, rtol=1e-15)
    assert data.names == names


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'012,,;\t  \n\n\n"#.ab[{', "NA", "1.5", "inf"]), max_size=40))
def test_any_text_opens_or_is_refused(parts):
    try:
        data = load_text("".join(parts))
    except LowdimError:
        return
    assert data.numbers.shape == (len(data.names), len(data.columns))
