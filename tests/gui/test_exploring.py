"""Selecting, judging and comparing."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist

from lowdim.engine import embed, save_project, score
from lowdim.engine.data.coerce import as_dataset
from lowdim.gui.commands import running
from lowdim.gui.dialogs.sweep import SweepDialog
from lowdim.gui.drawing.marks import Areas, Texts, Vectors


def rows_of(user):
    return np.flatnonzero(user.session.selection).tolist()


def select(user, rows):
    user.session.select(np.isin(np.arange(len(user.session.data)), rows))
    user.settle()


def test_hover_click_and_lasso(user, iris_csv):
    user.open(iris_csv)
    user.run("pca")
    canvas = user.bench.map.canvas
    page = canvas.page().copy()
    lonely = int(np.sort(cdist(page, page), axis=1)[:, 1].argmax())
    user.hover(canvas, page[lonely])
    assert user.viewing.hover == lonely
    assert user.model.describe(lonely).startswith(f"plant {lonely}\nspecies: ")

    user.drag(canvas, page[lonely])
    assert rows_of(user) == [lonely]
    true = user.viewing.highlights["selection"][0].rows[:, 1]
    distances = cdist(user.session.data.values[[lonely]], user.session.data.values)[0]
    assert_allclose(distances[true], np.sort(distances)[1:11])

    original = user.bench.original.canvas
    (left, top), (right, bottom) = original.page()[:50].min(0) - 4, original.page()[:50].max(0) + 4
    user.choose("View", "Lasso select")
    user.drag(original, (left, top), (right, top), (right, bottom), (left, bottom))
    assert rows_of(user) == list(range(50))
    user.choose("Edit", "Undo selection")
    assert rows_of(user) == [lonely]


def test_table_sorts_searches_and_selects(user, iris_csv):
    user.open(iris_csv)
    view = user.bench.show_tab("Table")
    view.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    view.table.selectRow(0)
    assert rows_of(user) == [user.session.data.values[:, 0].argmax()]
    QTest.keyClicks(view.search, "PLANT 14")
    assert rows_of(user) == [14, *range(140, 150)]


def test_a_selection_is_explained_labelled_and_mapped(user, monkeypatch):
    user.open_sample("iris")
    select(user, range(50))
    grid = user.bench.show_tab("Selection").grid
    user.settle()
    assert grid.item(0, 0).text() == "petal length"

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("small", True))
    user.choose("Edit", "Save the selection as a label")
    assert user.session.data.labels["selections"] == ["small"] * 50 + [""] * 100
    user.choose("Edit", "Undo labelling")
    assert "selections" not in user.session.data.labels

    user.choose("Run", "Map only the selection")
    user.settle()
    assert_array_equal(np.isfinite(user.session.shown.coords[:, 0]), np.arange(150) < 50)


def test_quality_errors_and_shepard_describe_the_map(user):
    user.open_sample("sphere")
    run = user.run("pca")
    user.until(lambda: run.errors is not None)
    shown = float(user.bench.show_tab("Quality").values["trustworthiness"].text())
    assert_allclose(shown, score(user.session.data, run.result)["trustworthiness"], atol=1e-3)
    box = user.bench.data_panel.colour
    box.setCurrentText("Each point's error")
    brightness = user.viewing.colouring.colours.sum(axis=1)
    assert brightness[run.errors.argmax()] > brightness[run.errors.argmin()]

    view = user.bench.show_tab("Shepard")
    user.settle()
    view.brush(QRectF(18, 0, 3, 2))
    first, second = user.viewing.highlights["shepard"][0].rows.T
    points, coords = user.session.data.values, run.result.coords
    assert np.linalg.norm(points[first] - points[second], axis=1).min() >= 18
    assert np.linalg.norm(coords[first] - coords[second], axis=1).max() <= 2


def test_comparing_puts_isomap_above_classical_mds_for_neighbourhoods(user, monkeypatch):
    monkeypatch.setattr(
        running, "suitable_methods", lambda *_: ["classical-mds", "isomap", "sammon"]
    )
    user.open_sample("swiss-roll", 700)
    user.choose("Run", "Compare methods")
    user.settle()
    board = user.bench.tab("Compare")
    scores = {run.method.name: run.scores["rnx_auc"] for run in user.session.runs}
    assert scores["isomap"] > scores["classical-mds"]
    assert "distances: Sammon mapping" in board.advice.text()
    assert "neighbourhoods: Isomap" in board.advice.text()

    board.grid.selectAll()
    select(user, [3, 4, 5])
    first, *others = (canvas.scene for canvas in user.bench.gallery.canvases)
    assert len(others) == 2 and all(scene.selection.sum() == 3 for scene in others)
    misfit = np.square(others[1].coords - first.coords).sum() / np.square(first.coords).sum()
    assert misfit < 1.5 * procrustes(first.coords, others[1].coords)[2]


def test_two_points_show_the_path_along_the_graph(user):
    user.open_sample("swiss-roll", 700)
    user.run("isomap")
    along = np.array(user.session.data.labels["along the roll"])
    select(user, [along.argmin(), along.argmax()])
    path, straight = user.viewing.highlights["selection"]
    steps = np.diff(user.session.data.values[path.rows], axis=1)
    assert np.ptp(along) < np.linalg.norm(steps, axis=2).sum() < 1.25 * np.ptp(along)
    assert straight.rows.shape == (1, 2)


def test_a_sweep_adopts_the_clicked_value(user):
    user.open_sample("s-curve")
    user.pick_method("isomap", k=8)
    user.choose("Run", "Sweep a parameter", user.settings.method.parameters["k"].label)
    user.settle()
    dialog = user.window.findChild(SweepDialog)
    value = dialog.trials[-1].value
    dialog.tiles[-1].click()
    assert value > 8
    assert user.session.current.result.params["k"] == user.settings.params()["k"] == value


def test_a_pinned_point_stays_and_the_rest_make_way(user):
    user.open_sample("iris")
    before = user.run("sammon").result.coords
    canvas, row = user.bench.map.canvas, int(before[:, 0].argmax())
    user.until(lambda: canvas.view().bounds is canvas.scene.bounds)
    goal = np.round(canvas.page()[row] + [-60, -90])
    place = canvas.view().on_map(*goal)
    user.choose("View", "Drag and pin")
    user.drag(canvas, canvas.page()[row], goal + 20, goal)
    (run,) = user.session.runs
    assert_allclose(run.result.coords[row], place, atol=1e-6)
    assert np.abs(np.delete(run.result.coords - before, row, axis=0)).max() > 0.01
    user.choose("Edit", "Undo pinning")
    assert_array_equal(user.session.shown.coords, before)


def test_runs_are_renamed_morphed_and_removed(user):
    user.open_sample("wine")
    first, second = user.run("pca"), user.run("sammon")
    user.bench.runs_panel.tree.topLevelItem(0).setText(0, "Flat")
    user.choose("Run", "This run", "Morph into", "Flat")
    frames = user.session.timeline
    assert procrustes(frames[0].coords, second.result.coords)[2] < 1e-12
    assert_array_equal(frames[-1].coords, first.result.coords)
    user.choose("Run", "This run", "Remove")
    assert user.session.runs == [second]
    user.choose("Edit", "Undo removal")
    assert user.session.runs == [first, second]


def test_layers_are_drawn_and_names_do_not_overlap(user, iris_csv):
    user.open(iris_csv)
    user.run("sammon")
    for layer in (
        ["Row names"],
        ["Group hulls"],
        ["Group ellipses"],
        ["Fit a column as an arrow", "petal length"],
    ):
        user.choose("View", "Show on the map", *layer)
    user.settle()
    canvas = user.bench.map.canvas
    assert {type(mark) for mark in canvas.scene.marks} == {Areas, Texts, Vectors}
    view = canvas.view()
    canvas.view = lambda: view
    canvas.redraw()
    canvas.grab()
    assert len(view.written) > 15
    assert not any(a.intersects(b) for n, a in enumerate(view.written) for b in view.written[:n])


def test_rows_and_maps_are_added_from_files(user, iris_csv, tmp_path):
    user.open(iris_csv)
    before = user.run("sammon").result.coords
    (tmp_path / "new.csv").write_text(
        "petal width,plant,sepal width,petal length,sepal length\n"
        "0.2,twin,3.5,1.4,5.1\n2,big,3,6,7\n"
    )
    user.with_file(tmp_path / "new.csv", "File", "Add rows from a file")
    coords = user.session.shown.coords
    assert user.session.data.names[150:] == ["twin", "big"] and rows_of(user) == [150, 151]
    assert_array_equal(coords[:151], np.vstack([before, before[:1]]))
    assert cdist(coords[151:], before).argmin() >= 100

    user.choose("Edit", "Undo added rows")
    assert_array_equal(user.session.shown.coords, before)
    user.choose("Edit", "Redo added rows")
    user.settle()

    lines = (
        f"{name},{x},{y}\n" for name, (x, y) in zip(user.session.data.names, coords, strict=True)
    )
    (tmp_path / "theirs.csv").write_text("item,u,v\n" + "".join(sorted(lines)))
    user.with_file(tmp_path / "theirs.csv", "File", "Add a map made elsewhere")
    user.until(lambda: user.session.current.scores)
    assert user.session.current.name == "theirs"
    assert user.session.current.scores["sammon_stress"] < 0.005


def test_a_crowd_shows_its_density_and_can_be_lassoed(user):
    points = np.random.default_rng(0).normal(size=(200_000, 2))
    user.window.open_with("", lambda: as_dataset(points))
    user.settle()
    user.run("pca")
    canvas = user.bench.map.canvas
    view, image = canvas.view(), canvas.grab().toImage()
    core, flank, edge = (
        np.mean([image.pixelColor(int(x), int(y) + down).lightness() for down in range(-5, 6)])
        for x, y in view(np.array([[0.1, 0.1], [2.2, 0.1], [3.3, 0.1]]))
    )
    assert core + 15 < flank < edge - 15

    user.choose("View", "Box select")
    user.drag(canvas, *view(np.array([[0.0, 0], [2, 2]])))
    inside = ((canvas.scene.coords > 0) & (canvas.scene.coords < 2)).all(axis=1)
    assert np.mean(user.session.selection != inside) < 0.01


def test_the_window_gives_the_score_that_python_does(user):
    user.open_sample("wine")
    run = user.run("pca", metric="cosine")
    user.until(lambda: run.scores)
    assert run.scores == score(user.session.data, run.result)
    assert run.scores == score(user.session.data, run.result.coords, metric="cosine")


def test_a_saved_selection_leaves_gower_alone(user, iris_csv):
    user.open(iris_csv)
    before = user.run("classical-mds", metric="gower").result
    scores = score(user.session.data, before)
    select(user, range(0, 150, 2))
    user.commands.edits.save_selection("even")
    assert_array_equal(user.run().result.coords, before.coords)
    assert score(user.session.data, before) == scores


def test_a_project_added_as_a_map_is_its_map(user, iris_csv, tmp_path):
    user.open(iris_csv)
    theirs = embed(user.session.data, "fastmap")
    save_project(tmp_path / "theirs.lowdim", user.session.data, [theirs])
    user.with_file(tmp_path / "theirs.lowdim", "File", "Add a map made elsewhere")
    assert_array_equal(user.session.shown.coords, theirs.coords)
