import csv
import zipfile
from dataclasses import replace

import fastexcel
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from lowdim.engine import LowdimError, load
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.saving.files import replacing
from lowdim.engine.saving.tables import save_map

TEXTS = ["a<b&c", 'q"r,s', "Ünï 水", "=1+1", "two\nlines", "-1", "@x", "http://x", "{=A1}"]
COORDS = np.random.default_rng(0).normal(size=(len(TEXTS), 2))
DATA = replace(as_dataset(COORDS), labels={"=kind": TEXTS, "dim1": [-2.5] * len(TEXTS)})


def test_csv_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    save_map(tmp_path / "map.csv", DATA, COORDS)
    header, *rows = csv.reader((tmp_path / "map.csv").open(encoding="utf-8-sig", newline=""))
    assert header == ["name", "'=kind", "dim1 (2)", "dim1", "dim2"]
    assert [row[1] for row in rows] == [f"'{text}" if text[0] in "=@" else text for text in TEXTS]
    assert [[float(cell) for cell in row[2:]] for row in rows] == [
        [-2.5, *xy] for xy in COORDS.tolist()
    ]


def test_a_workbook_has_no_formula(tmp_path):
    save_map(tmp_path / "map.xlsx", DATA, COORDS)
    assert b"<f" not in zipfile.ZipFile(tmp_path / "map.xlsx").read("xl/worksheets/sheet1.xml")
    assert (
        fastexcel.read_excel(tmp_path / "map.xlsx").load_sheet(0).to_polars()["=kind"].to_list()
        == TEXTS
    )


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".npy"])
def test_a_map_opens_again_with_its_unplaced_rows(tmp_path, suffix):
    coords = np.where(np.arange(len(COORDS))[:, None] == 2, np.nan, COORDS)
    save_map(tmp_path / f"map{suffix}", DATA, coords, errors=np.abs(COORDS[:, 0]))
    assert_allclose(load(tmp_path / f"map{suffix}").values, coords)


def test_only_the_selection_is_written(tmp_path):
    save_map(tmp_path / "map.parquet", DATA, COORDS, rows=np.arange(len(COORDS)) % 4 == 0)
    assert pl.read_parquet(tmp_path / "map.parquet")["name"].to_list() == ["1", "5", "9"]


def test_a_full_disk_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "map.csv").write_text("earlier")
    with pytest.raises(LowdimError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_selection_can_take_its_data_along(tmp_path):
    rows = np.arange(len(COORDS)) > 6
    for name in ("rows.npy", "rows.csv"):
        save_map(tmp_path / name, DATA, 2 * COORDS, rows=rows, with_data=True)
    assert_allclose(np.load(tmp_path / "rows.npy"), COORDS[rows])
    assert_allclose(
        pl.read_csv(tmp_path / "rows.csv")[:, -4:], np.hstack([2 * COORDS, COORDS])[rows]
    )


def test_a_long_text_costs_a_workbook_no_coordinates(tmp_path):
    texts = ["word " * 8_000, "short", "other"]
    coords = np.arange(6.0).reshape(3, 2) + 0.5
    save_map(tmp_path / "map.xlsx", replace(as_dataset(np.eye(3)), labels={"text": texts}), coords)
    written = pl.read_excel(tmp_path / "map.xlsx")
    assert np.array_equal(written["dim1", "dim2"].to_numpy(), coords)
    assert written["text"][0] == texts[0][:32_766] + "…"
