"""Reloading a corrected file, and opening the maps that a file holds."""

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from lowdim.engine import open_project
from lowdim.gui.model import drafts

X = np.random.default_rng(0).normal(size=(30, 4)).round(3)


def write(path, rows, titles="name,a,b,c,d", values=X):
    lines = [",".join([f"s{row}", *map(str, values[row % 30] + row // 30)]) for row in rows]
    path.write_text("\n".join([titles, *lines]))
    return path


@pytest.fixture
def busy_user(user, tmp_path):
    """One who has joined labels, made one, changed a role and the look, and made a map."""
    labels = tmp_path / "sites.csv"
    labels.write_text("name,site\n" + "".join(f"s{row},{'NS'[row % 2]}\n" for row in range(40)))
    user.open(write(tmp_path / "data.csv", range(30)))
    user.with_file(labels, "File", "Add labels from a file")
    user.set_role(4, "Label")
    user.add_label("picked", ["yes" if row < 3 else "" for row in range(30)])
    user.viewing.change(colour_by=("label", "d"))
    user.run("pca", dims=3, scale="standard")
    return user


def reload(user):
    user.choose("File", "Reload")
    user.settle()
    user.settle()
    assert not user.complaint
    return user.session.data


def test_corrected_values_keep_the_earlier_runs(busy_user, tmp_path):
    user, values, first = busy_user, X.copy(), busy_user.session.current
    values[4, 0] = 7
    write(tmp_path / "data.csv", range(30), "name,a,b,c,depth", values)
    data = reload(user)
    assert data.values[4, 0] == 7 and data.columns == ["a", "b", "c"]
    assert set(data.labels) == {"depth", "site", "picked"}
    assert user.viewing.colour_by == ("label", "depth")
    assert user.session.runs[0] is first and user.session.result.data is data
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    runs = open_project(tmp_path / "p.lowdim").runs
    assert [run.data.values[4, 0] for run in runs] == [X[4, 0], 7]


def test_other_rows_keep_their_labels_and_the_settings(busy_user, tmp_path):
    user, rows = busy_user, [35, *range(29, 0, -1)]
    user.session.select(np.arange(30) == 2)
    write(tmp_path / "data.csv", rows)
    data = reload(user)
    assert data.labels["site"] == ["NS"[row % 2] for row in rows]
    assert data.labels["picked"] == ["yes" if row < 3 else "" for row in rows]
    assert np.flatnonzero(user.session.selection).tolist() == [rows.index(2)]
    assert user.viewing.colour_by == ("label", "d")
    [run] = user.session.runs
    assert (run.method.name, run.result.coords.shape) == ("pca", (30, 3))
    assert run.result.params["scale"] == "standard"
    news = user.window.banner.text.text()
    assert '"s35"' in news and '"s0"' in news and "Open recent" in news
    [earlier] = drafts.drafts()
    assert open_project(earlier.path).runs[0].data.names[0] == "s0"


def test_a_saved_project_is_not_written_over(busy_user, tmp_path):
    user = busy_user
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    write(tmp_path / "data.csv", range(20))
    (tmp_path / "sites.csv").unlink()
    assert reload(user).labels["site"] == ["N", "S"] * 10
    assert user.model.document.file is None and "p.lowdim" in user.window.banner.text.text()


def test_a_file_that_is_broken_or_gone_changes_nothing(busy_user, tmp_path):
    user, data = busy_user, busy_user.session.data
    (tmp_path / "data.csv").unlink()
    user.choose("File", "Reload")
    user.settle()
    assert "data.csv" in user.complaint and user.session.data is data


def test_stored_maps_open_as_runs_once(user, tmp_path):
    with h5py.File(path := tmp_path / "cells.h5ad", "w") as file:
        file["X"] = np.random.default_rng(0).poisson(2, (30, 60))
        file["obs/_index"], file["var/_index"] = ([f"n{k}" for k in range(n)] for n in (30, 60))
        file["obsm/spatial"], file["obsm/X_umap"], file["obsm/X_pca"] = X[:, 1:], X[:, :2], X
    user.open(path)
    assert [run.name for run in user.session.runs] == ["X_umap", "spatial"]
    assert np.array_equal(user.session.result.coords, X[:, :2])
    assert not user.model.document.unsaved
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    user.open(tmp_path / "p.lowdim")
    assert len(user.session.runs) == 2


def test_a_10x_folder_is_dropped_on_the_window(user, tmp_path):
    (folder := tmp_path / "sample").mkdir()
    counts = np.random.default_rng(0).poisson(2, (60, 30))
    with (folder / "matrix.mtx").open("wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(counts))
    for name, count in (("barcodes", 30), ("genes", 60)):
        (folder / f"{name}.tsv").write_text("".join(f"{name}{k}\n" for k in range(count)))
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(folder)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *keys))
    user.settle()
    assert user.session.data.values.shape == (30, 60)
    assert reload(user).names[0] == "barcodes0"


def test_of_two_dropped_files_the_species_are_the_data_though_they_take_fewer_bytes(user, tmp_path):
    rng, names = np.random.default_rng(0), [f"Carex sp{letter}" for letter in "abcdefghijklmn"]
    counts = rng.poisson(rng.gamma(1, 6, (30, 14))) * (rng.random((30, 14)) < 0.4)
    species = write(tmp_path / "a.csv", range(30), ",".join(["site", *names]), counts)
    sites = write(tmp_path / "b.csv", range(30), "site,pH,depth,slope,clay", rng.random((30, 4)))
    assert sites.stat().st_size > species.stat().st_size
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in (sites, species)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *keys))
    user.settle()
    assert user.session.data.columns == names and "pH" in user.session.data.labels
