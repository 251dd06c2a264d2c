import base64
import json
import subprocess
import sys
import zipfile
from datetime import date, time

import h5py
import numpy as np
import polars as pl
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
from numpy.testing import assert_array_equal

from lowdim.engine.arrays import dense
from lowdim.engine.errors import LowdimError
from lowdim.engine.reading.load import load

X = np.random.default_rng(0).normal(size=(8, 3)).round(12)
GROUPS, NAMES = np.array([0, 1] * 4), [f"n{i}" for i in range(8)]
FRAME = pl.DataFrame({"who": NAMES, "a": X[:, 0], "b": X[:, 1], "c": X[:, 2]})


def workbook(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("About").write_column(0, 0, ["Notes", 2024])
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "A title")
        for line, row in enumerate([FRAME.columns, *FRAME.rows()], 2):
            sheet.write_row(line, 1, row)


def plain_hdf5(path):
    with h5py.File(path, "w") as file:
        file["run/points"], file["run/who"] = X, np.array(NAMES, "S")


def matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["X"] = X.T
        file["X"].attrs["MATLAB_class"] = np.bytes_("double")
        file["who"] = np.array([[ord(letter) for letter in name] for name in NAMES], "u2").T
        file["who"].attrs["MATLAB_class"] = np.bytes_("char")


def anndata_file(path):
    matrix = scipy.sparse.csc_array(X)
    with h5py.File(path, "w") as file:
        for part in ("data", "indices", "indptr"):
            file[f"X/{part}"] = getattr(matrix, part)
        file["X"].attrs.update({"encoding-type": "csc_matrix", "shape": X.shape})
        file["obs/_index"], file["var/_index"] = NAMES, list("abc")
        file["obs/kind/codes"], file["obs/kind/categories"] = GROUPS - 1, ["T"]
        file["obs"].attrs["column-order"] = ["kind"]


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/table.csv", FRAME.write_csv())
        archive.writestr("folder/README.txt", "Some words about the table. " * 100)


def as_json(document):
    return lambda path: path.write_text(json.dumps(document))


ROWS = list(zip(NAMES, X.tolist(), strict=True))
WRITERS = {
    "a.xlsx": workbook,
    "a.parquet": FRAME.write_parquet,
    "vectors.parquet": pl.DataFrame({"who": NAMES, "v": X}).write_parquet,
    "a.feather": FRAME.write_ipc,
    "a.json": FRAME.write_json,
    "a.jsonl": FRAME.write_ndjson,
    "nested.json": as_json({"n": 8, "items": [{"who": n, "at": {"v": v}} for n, v in ROWS]}),
    "columns.json": as_json(FRAME.to_dict(as_series=False)),
    "split.json": as_json({"columns": list("abc"), "index": NAMES, "data": X.tolist()}),
    "keyed.json": as_json({c: dict(zip(NAMES, FRAME[c], strict=True)) for c in "abc"}),
    "vectors.json": as_json(dict(ROWS)),
    "a.npz": lambda path: np.savez_compressed(path, X=X, y=GROUPS, who=NAMES),
    "records.npy": lambda path: np.save(
        path, np.array(ROWS, dtype=[("who", "U4"), ("v", float, 3)])
    ),
    "a.mat": lambda path: scipy.io.savemat(path, {"s": {"X": X, "who": np.array(NAMES, object)}}),
    "new.mat": matlab_73,
    "a.h5": plain_hdf5,
    "a.h5ad": anndata_file,
    "a.zip": zipped,
}


@pytest.mark.parametrize("name", WRITERS)
def test_one_table_in_every_format(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    data = load(path)
    assert_array_equal(dense(data.values), X)
    assert data.names == NAMES
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 3])
    with pytest.raises(LowdimError):
        load(path)


def test_sheets_arrays_and_their_labels(tmp_path):
    workbook(path := tmp_path / "a.xlsx")
    reading = load(path).reading
    assert (reading.sheets, reading.sheet, reading.header) == (["About", "Data"], "Data", 3)
    np.savez(path := tmp_path / "a.npz", X=X, other=X[:, :2], y=GROUPS)
    data = load(path, sheet="other")
    assert (data.values.shape, data.labels) == ((8, 2), {"y": ["0", "1"] * 4})
    anndata_file(path := tmp_path / "a.h5ad")
    assert load(path).labels == {"kind": ["", "T"] * 4}


def test_a_sheet_s_dates_and_times_of_day(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "hour", "a", "b", "c"])
        for row, values in enumerate(X, 1):
            sheet.write(row, 0, date(2020, 1, 2), book.add_format({"num_format": "yyyy-mm-dd"}))
            sheet.write(row, 1, time(9, 30), book.add_format({"num_format": "hh:mm"}))
            sheet.write_row(row, 2, values)
    assert load(path).labels == {"day": ["2020-01-02"] * 8, "hour": ["09:30:00"] * 8}


def test_an_empty_category_in_feather_is_not_called_damage(write):
    # What pyarrow writes for pandas' Categorical(["a", None]), gzipped.
    content = base64.b64decode(
        "H4sIAAAAAAACA3WPzQ3CMAyFX1L3RyiHHirUA6NwYACW4MQqHBmDIdjNPCdpk0bClevGfi/+qqr6BjDD4oSAAT0m"
        "fjGcQFi+1Fh1zCVqVyoGjFTP7CSv6212Y16YghTmeTInPta1d4jnwBzj2WRpKruPK/WT9yF6lkwWoh9eMkuKRJzu"
        "3/5lpVLy5J77DiU6/I+pqbXPNee6/6j4Xwf+85G/E/IV/pb3mme+ut83u2q+duYb3c6rhc/qDzlu+CkAAgAA"
    )
    with pytest.raises(LowdimError, match="as Parquet"):
        load(write(content))


def test_sparse_stays_sparse(tmp_path, write):
    matrix = scipy.sparse.csc_array([[0, 2.5, 0], [1, 0, 0], [0, 0, 0], [0, 0, 4]])
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix)
    scipy.io.savemat(tmp_path / "a.mat", {"A": matrix})
    with (tmp_path / "a.mtx").open("wb") as file:
        scipy.io.mmwrite(file, matrix)
    header = "@relation r\n" + "".join(f"@attribute {a} real\n" for a in "abc")
    write(header + "@attribute k {u,v}\n@data\n{1 2.5}\n{0 1,3 v}\n{}\n{2 4}\n", "a.arff")
    write("1 2:2.5\n0 1:1\n1\n0 3:4\n", "a.svm")
    for path in tmp_path.iterdir():
        values = load(path).values
        assert values.format == "csr"
        assert_array_equal(values.toarray(), matrix.toarray())


def test_pickles_and_huge_arrays_are_refused(tmp_path):
    np.save(path := tmp_path / "a.npy", np.array([{}, {}]))
    with pytest.raises(LowdimError, match="run code"):
        load(path)
    with h5py.File(path, "w") as file:
        file.create_dataset("X", (10**9, 10**4), "f8", chunks=(10, 10))
    with pytest.raises(LowdimError, match="GB of memory"):
        load(path)


def test_importing_loads_no_reader_library():
    code = "import sys, lowdim.engine.reading.load; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"polars", "h5py", "scipy", "fastexcel", "numba"} & set(modules)
