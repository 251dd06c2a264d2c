"""Small files that claim a great size, and wide files whose work must grow with their width."""

import io
import random
import re
import struct
import sys
import tracemalloc
import zipfile
from contextlib import suppress

import fastexcel
import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
from numpy.testing import assert_array_equal

from lowdim.engine.errors import LowdimError
from lowdim.engine.reading.load import load

X = np.random.default_rng(0).normal(size=(9, 3)).round(6)
TABLE = {place: float(value) for place, value in np.ndenumerate(X)}


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx(*sheets, edit=lambda xml: xml):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for cells in sheets:
            sheet = book.add_worksheet()
            for place, value in cells.items():
                sheet.write(*place, value)
    with zipfile.ZipFile(content) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped({name: edit(xml) if "/sheet" in name else xml for name, xml in members.items()})


def stating(dimension):
    return lambda *sheets: xlsx(*sheets, edit=lambda x: re.sub(rb"<dimension.*?>", dimension, x))


def ods(*sheets, repeats=(1, 1)):
    """The last cell of each sheet is repeated over so many rows and columns."""
    xml = ""
    for number, cells in enumerate(sheets, 1):
        xml, below = xml + f'<table:table table:name="Sheet{number}">', 0
        for row in sorted({row for row, _ in cells}):
            if row > below:
                xml += f'<table:table-row table:number-rows-repeated="{row - below}">'
                xml += "<table:table-cell/></table:table-row>"
            down, across = repeats if row == max(cells)[0] else (1, 1)
            xml, right = xml + f'<table:table-row table:number-rows-repeated="{down}">', 0
            for column in sorted(column for its, column in cells if its == row):
                if column > right:
                    xml += f'<table:table-cell table:number-columns-repeated="{column - right}"/>'
                xml += f'<table:table-cell table:number-columns-repeated="{across}" '
                xml += f'office:value-type="float" office:value="{cells[row, column]}"/>'
                right = column + 1
            xml, below = xml + "</table:table-row>", row + 1
        xml += "</table:table>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{xml}</office:document-content>",
        }
    )


def xlsb(*sheets):
    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    members, book, links = {}, b"", ""
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    for n, cells in enumerate(sheets, 1):
        book += record(156, struct.pack("<II", 0, n) + text(f"rId{n}") + text(f"Sheet{n}"))
        links += f'<Relationship Id="rId{n}" Type="{kinds}/worksheet" Target="worksheets/{n}.bin"/>'
        part = record(129) + record(148, bytes(16)) + record(145)
        for (row, column), value in sorted(cells.items()):
            part += record(0, struct.pack("<I13x", row))
            part += record(5, struct.pack("<IId", column, 0, value))
        members[f"xl/worksheets/{n}.bin"] = part + record(146)
    members["xl/workbook.bin"] = book + record(144) + record(157) + record(132)
    members["xl/_rels/workbook.bin.rels"] = f"<Relationships>{links}</Relationships>"
    root = f'<Relationship Id="rId1" Type="{kinds}/officeDocument" Target="xl/workbook.bin"/>'
    return zipped(members | {"_rels/.rels": f"<Relationships>{root}</Relationships>"})


def xls(*sheets, dimension=(9, 3)):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def entry(name, kind, start, size):
        title = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3i36xiQ",
            title,
            len(title),
            kind,
            1,
            -1,
            -1,
            1 if kind == 5 else -1,
            start,
            size,
        )

    stream, parts = record(0x809, struct.pack("<HH12x", 0x600, 5)), b""
    for n, cells in enumerate(sheets, 1):
        start = 24 + 18 * len(sheets) + len(parts)
        stream += record(0x85, struct.pack("<I2xBx6s", start, 6, b"Sheet%d" % n))
        parts += record(0x809, struct.pack("<HH12x", 0x600, 16))
        parts += record(0x200, struct.pack("<4xI2xH2x", *dimension))
        for place, value in sorted(cells.items()):
            parts += record(0x203, struct.pack("<HH2xd", *place, value))
        parts += record(0xA)
    stream = (stream + record(0xA) + parts).ljust(4096, b"\0")
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    # The stream's eight sectors are stored last to first, so that their chain must be followed.
    links = struct.pack("<10i", -3, -2, -2, *range(2, 9))
    directory = entry("Root Entry", 5, -2, 0) + entry("Workbook", 2, 9, 4096)
    return b"".join(
        [
            (header + bytes(4)).ljust(512, b"\xff"),
            links.ljust(512, b"\xff"),
            directory.ljust(512, b"\0"),
        ]
        + [stream[start : start + 512] for start in range(3584, -1, -512)]
    )


@pytest.fixture(autouse=True)
def only_small_sheets(monkeypatch):
    """Python cannot trace what the library allocates, but can see each rectangle that it made."""
    load_sheet = fastexcel.ExcelReader.load_sheet

    def checked(*args, **options):
        sheet = load_sheet(*args, **options)
        if sheet.height * sheet.width > 100_000:
            pytest.fail("The library laid out a vast sheet.")
        return sheet

    monkeypatch.setattr(fastexcel.ExcelReader, "load_sheet", checked)


FAR = {"XFD1048576": (1048575, 16383), "B1048576": (1048575, 1), "XFD9": (8, 16383)}
BOOKS = [xlsx, stating(b""), stating(b'<dimension ref="A1:C9"/>'), ods, xlsb]
STRAYS = [(book, *stray) for book in BOOKS for stray in FAR.items()]
STRAYS += [(xls, "IV65536", (65535, 255)), (xls, "A65536", (65535, 0))]


@pytest.mark.parametrize(("book", "address", "place"), STRAYS)
def test_a_stray_cell_is_left_out_and_named(book, address, place, write):
    data = load(write(book({(0, 0): 1}, TABLE | {place: 7})))
    assert_array_equal(data.values, X)
    assert f'Left out 1 stray cell far from the table: "{address}".' in data.notes

    data = load(write(book({(0, 0): 1, place: 7}, TABLE, TABLE | {place: 7})))
    assert_array_equal(data.values, X)
    assert not any("stray" in note for note in data.notes)


def test_cells_that_do_not_state_their_place(write):
    def edit(xml):
        stray = b'<row r="900000">' + b"<c/>" * 999 + b"<c><v>7</v></c></row></sheetData>"
        return re.sub(rb' r="\w+"', b"", xml).replace(b"</sheetData>", stray)

    data = load(write(xlsx(TABLE, edit=edit)))
    assert_array_equal(data.values, X)
    assert "ALL900000" in data.notes[-1]


def test_a_false_dimension_costs_nothing(write):
    assert_array_equal(load(write(stating(b'<dimension ref="A1:XFD1048576"/>')(TABLE))).values, X)
    assert_array_equal(load(write(xls(TABLE, dimension=(2**32 - 1, 256)))).values, X)


@pytest.mark.parametrize("book", [xlsx, ods, xlsb, xls])
def test_corrupted_workbooks_are_read_or_refused(book, write):
    def corrupted(content):
        at = chance.randrange(len(content))
        return content[:at] + bytes([chance.choice(content)]) + content[at + 1 :]

    whole, chance = book(TABLE), random.Random(0)
    for _ in range(40):
        if book is xls:
            content = corrupted(whole)
        else:  # Within a member, as the archive's checksums would catch anything else.
            with zipfile.ZipFile(io.BytesIO(whole)) as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
            name = chance.choice(list(members))
            content = zipped(members | {name: corrupted(members[name])})
        with suppress(LowdimError):
            load(write(content))


def test_rows_below_a_gap_are_kept(write):
    lower = {(row + 2000, column): value for (row, column), value in TABLE.items()}
    assert_array_equal(load(write(xlsx(TABLE | lower))).values, np.vstack([X, X]))


def test_a_vast_sheet_is_refused_with_its_farthest_cell(write):
    scattered = {(5000 * step, 80 * step): 1 for step in range(1, 201)}
    with pytest.raises(LowdimError, match="cell WQK1000001"):
        load(write(xlsx(TABLE | scattered)))
    with pytest.raises(LowdimError, match="cell CV900009"):
        load(write(ods(TABLE | {(9, 0): 1}, repeats=(900_000, 100))))


HUGE = 50_000_000


def sparse_npz(path, shape):
    scipy.sparse.save_npz(path, scipy.sparse.coo_array(([1.0, 2], ([0, 1], [0, 1])), shape))


def unwritten(path, shape):
    with h5py.File(path, "w") as file:
        file.create_dataset("X", shape, "i1", chunks=True)


def sparse_hdf5(path):
    with h5py.File(path, "w") as file:
        file["X/data"], file["X/indices"], file["X/indptr"] = [1.0, 2], [0, 1], [0, 1, 2]
        file["X"].attrs.update({"encoding-type": "csr_matrix", "shape": (2, HUGE)})


def npy(path, kind):
    with path.open("wb") as file:
        header = {"descr": kind, "fortran_order": False, "shape": (HUGE, 1)}
        np.lib.format.write_array_header_1_0(file, header)


def cell_array(path):
    scipy.io.savemat(path, {"c": np.array([["a", "b", "c"]], object)})
    path.write_bytes(
        path.read_bytes().replace(struct.pack("=4I", 5, 8, 1, 3), struct.pack("=4I", 5, 8, 1, HUGE))
    )


MARKET = "%%MatrixMarket matrix"
CLAIMS = {
    "index.svm": f"1 1:0.5 {HUGE}:1\n0 2:1.5\n1 1:2.5\n",
    "rows.mtx": f"{MARKET} coordinate real general\n{HUGE} 3 1\n1 1 2\n",
    "columns.mtx": f"{MARKET} coordinate real general\n3 {HUGE} 1\n1 1 2\n",
    "entries.mtx": f"{MARKET} coordinate real general\n3 3 {HUGE}\n1 1 2\n",
    "dense.mtx": f"{MARKET} array real general\n{HUGE} 2\n1\n",
    "index.arff": f"@relation r\n@attribute a real\n@data\n{{0 1}}\n{{{HUGE} 1}}\n",
    "rows.vec": f"{HUGE} 2\ncat 1.5 2\ndog 3 4.5\n",
    "count.phy": f"{HUGE}\ncat 0 1.5\ndog 1.5 0\n",
    "rows.npz": lambda path: sparse_npz(path, (HUGE, 2)),
    "columns.npz": lambda path: sparse_npz(path, (2, HUGE)),
    "rows.mat": lambda path: scipy.io.savemat(path, {"X": scipy.sparse.eye_array(HUGE, 2)}),
    "rows.h5": lambda path: unwritten(path, (HUGE, 2)),
    "square.h5": lambda path: unwritten(path, (10_000, 10_000)),
    "cells.mat": cell_array,
    "sparse.h5": sparse_hdf5,
    "numbers.npy": lambda path: npy(path, "<f8"),
    "text.npy": lambda path: npy(path, "<U0"),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_size_that_is_only_claimed_takes_no_memory(name, tmp_path):
    import sklearn.datasets  # noqa: F401  Its import is no part of the reading.

    claim, path = CLAIMS[name], tmp_path / name
    if callable(claim):
        claim(path)
    else:
        path.write_text(claim)
    tracemalloc.start()
    try:
        with pytest.raises(LowdimError):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()


def test_hashed_features_are_read(write):
    values = load(write(f"1 1:0.5 {2**18}:1\n0 2:1.5\n1 1:2.5\n")).values
    assert (values.shape, values[0, 2**18 - 1]) == ((3, 2**18), 1)


def lines_run(path):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        assert np.isnan(load(path).values).sum(axis=0).min() == 1
    finally:
        sys.settrace(before)
    return count


def test_work_is_linear_in_the_columns_that_hold_a_word(write):
    def table(width):
        cells = np.random.default_rng(0).normal(size=(8, width)).round(3).astype(str)
        cells[0], cells[2 + np.arange(width) % 6, np.arange(width)] = "x", "oops"
        return write("\n".join(map(",".join, cells)))

    load(table(10))
    assert lines_run(table(4000)) < 2.2 * lines_run(table(2000))
