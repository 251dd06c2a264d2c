"""Opening a file, and watching a run."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.spatial import procrustes

from lowdim.engine import embed
from lowdim.engine.registry import all_methods
from lowdim.gui.dialogs.reading import ReadingDialog
from lowdim.gui.drawing import picture
from lowdim.gui.records import History, Snapshot


def start_slowly(user, method="sammon", **values):
    user.bench.transport.pace.setValue(0)
    user.pick_method(method, **values)
    user.choose("Run", "Run")
    user.until(lambda: user.workspace.current is user.bench.runner.record and user.workspace.shown)


def test_csv_is_opened_watched_selected_and_exported(user, iris_csv, tmp_path):
    user.open(iris_csv)
    assert "flowers.csv" in user.window.windowTitle() and "Lowdim" in user.window.windowTitle()
    seen, beats, heart = set(), [], QTimer(interval=10)
    heart.timeout.connect(lambda: beats.append(user.workspace.shown))
    user.workspace.shown_changed.connect(lambda: seen.add(user.workspace.shown.coords.tobytes()))
    heart.start()
    user.bench.transport.pace.setValue(user.bench.transport.pace.maximum() - 1)

    run = user.run()

    heart.stop()
    assert len(seen) >= 4 and len(set(beats)) >= 4
    assert_array_equal(run.result.coords, embed(user.workspace.data).coords)
    assert_allclose(run.history.frames[-2].coords, run.result.coords, atol=0.02)

    setosa = np.array(user.workspace.data.labels["species"]) == "setosa"
    page = user.bench.map.canvas.page()[setosa]
    user.choose("View", "Box select")
    user.drag(user.bench.map.canvas, page.min(axis=0) - 4, page.max(axis=0) + 4)
    assert_array_equal(user.bench.original.canvas.scene.selection, setosa)
    table = user.bench.show_tab("Table").table
    assert sorted(index.row() for index in table.selectionModel().selectedRows()) == list(range(50))

    user.with_file(tmp_path / "map.csv", "File", "Export coordinates")
    rows = list(csv.DictReader((tmp_path / "map.csv").open()))
    assert (rows[60]["name"], rows[60]["species"]) == ("plant 60", "versicolor")
    assert_allclose([[float(row["dim1"]), float(row["dim2"])] for row in rows], run.result.coords)


def test_a_sample_runs_at_one_click(user):
    QTest.mouseClick(user.window.welcome.cards["wine"], Qt.MouseButton.LeftButton)
    user.settle()
    assert user.workspace.current.result.params["scale"] == "standard"
    QTest.mouseClick(user.bench.notes.keep_units, Qt.MouseButton.LeftButton)
    user.settle()
    assert user.workspace.current.result.params["scale"] == "none"


def test_pause_step_and_stop_act_on_the_optimiser(user):
    user.open_sample("swiss-roll")
    start_slowly(user, optimizer="classic")
    user.choose("Run", "Pause or play")
    user.pause(0.1)
    run = user.workspace.current
    paused_at = run.latest.iteration
    for step in (1, 2):
        user.choose("Run", "Step")
        user.until(lambda step=step: user.workspace.shown.iteration == paused_at + step)
    user.pause(0.1)
    on_screen = user.workspace.shown
    assert run.latest.iteration == paused_at + 2

    user.choose("Run", "Stop")
    user.settle()

    assert run.stopped
    assert_array_equal(run.result.coords, on_screen.coords)
    assert_array_equal(embed(user.workspace.data, **run.request).coords, on_screen.coords)
    user.bench.transport.timeline.setValue(0)
    assert user.workspace.shown.iteration == 0


def test_other_data_during_a_run_gets_no_late_frame(user):
    user.open_sample("swiss-roll")
    start_slowly(user)
    user.open_sample("iris")
    user.pause(0.1)
    assert user.workspace.shown is None and user.bench.map.canvas.scene is None
    assert user.run("pca").result.coords.shape == (150, 2)


def test_closing_during_a_run_ends_it(user):
    user.open_sample("swiss-roll")
    start_slowly(user)
    worker = user.bench.runner.worker
    assert user.window.close()
    assert worker.isFinished()


def test_a_run_can_start_from_the_map_on_screen(user):
    user.open_sample("clusters")
    user.run("sammon", start="map")
    assert "no map to start from" in user.complaint
    before = user.run("pca").result.coords
    run = user.run("sammon", start="map")
    assert procrustes(before, run.history.frames[0].coords)[2] < 1e-6


@pytest.mark.parametrize("opengl", [True, False])
def test_three_dimensions_are_drawn_with_and_without_opengl(user, monkeypatch, opengl):
    if opengl and not picture.opengl_works():
        pytest.skip("this display has no OpenGL")
    monkeypatch.setattr(picture, "opengl_works", lambda: opengl)
    user.open_sample("iris")
    user.run("pca", dims=3)
    for canvas in (user.bench.original.canvas, user.bench.map.canvas):
        before = canvas.page().copy()
        user.drag(canvas, (50, 50), (70, 60), (90, 70))
        assert canvas.uses_opengl == opengl
        assert np.abs(canvas.page() - before).max() > 10
        image = canvas.grab().toImage()
        drawn = [image.pixelColor(*spot.astype(int).tolist()) for spot in canvas.page()[:50]]
        assert all(colour.blue() > colour.red() + 40 for colour in drawn), "setosa is blue"


def test_a_bad_file_is_explained_and_the_open_data_stays(user, iris_csv, tmp_path):
    user.open(iris_csv)
    (tmp_path / "empty.csv").write_text("")
    user.open(tmp_path / "empty.csv")
    assert "empty" in user.complaint and len(user.workspace.data) == 150


def test_a_refused_parameter_is_marked(user):
    user.open_sample("helix", 20)
    user.run("isomap", k=50)
    assert "at most 19" in user.complaint and not user.workspace.runs
    assert user.bench.method_panel.form.controls["k"].editor.property("faulty")


def test_every_method_has_a_panel_with_help(user):
    user.open_sample("iris")
    for name, method in all_methods().items():
        user.pick_method(name)
        controls = user.bench.method_panel.form.controls
        assert set(method.parameters) <= set(controls)
        assert all(control.toolTip() for control in controls.values())
        assert user.bench.method_panel.params() == {}


def test_a_pasted_matrix_disables_methods_that_need_columns(user):
    QApplication.clipboard().setText(
        "\ta\tb\tc\td\na\t0\t3\t4\t5\nb\t3\t0\t5\t4\nc\t4\t5\t0\t3\nd\t5\t4\t3\t0"
    )
    user.choose("File", "Paste a table")
    user.settle()
    box = user.bench.method_panel.box
    item = box.model().item(box.findData("pca"))
    assert not item.isEnabled() and "distance matrix" in item.toolTip()
    assert user.bench.original.canvas.scene.axis_names[0] == "PCo 1"
    assert user.run().result.objective < 1e-9


def test_two_dropped_files_are_data_and_labels(user, iris_csv, tmp_path):
    (beds := tmp_path / "beds.csv").write_text(
        "plant,bed\n" + "".join(f"plant {n},{'AB'[n % 2]}\n" for n in range(149, -1, -1))
    )
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path)) for path in (beds, iris_csv)])
    user.window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            content,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    user.settle()
    assert user.workspace.data.labels["bed"][:3] == ["A", "B", "A"]


def test_the_preview_corrects_a_role(user, iris_csv):
    user.open(iris_csv)
    user.workspace.change_settings(metric="cosine")
    user.choose("File", "Columns and reading options")
    dialog = user.window.findChild(ReadingDialog)
    dialog.table.cellWidget(0, 1).textActivated.emit("Ignored")
    user.settle()
    dialog.accept()
    user.settle()
    assert user.workspace.data.columns == ["sepal width", "petal length", "petal width"]
    assert user.workspace.settings["metric"] == "cosine"


def test_dragging_k_remakes_one_run(user):
    user.open_sample("swiss-roll")
    user.run("isomap", k=8)
    (slider,) = user.bench.method_panel.form.controls["k"].sliders
    for _ in range(4):
        slider.triggerAction(slider.SliderAction.SliderSingleStepAdd)
        user.pause(0.01)
    user.settle()
    assert [run.result.params["k"] for run in user.workspace.runs] == [8, 12]
    assert user.workspace.current is user.workspace.runs[-1]


def test_history_is_bounded_and_covers_the_run():
    history, coords = History(), np.broadcast_to(0.0, (1_000_000, 2))
    for iteration in range(300):
        history.add(Snapshot(iteration, coords, 1.0))
    kept = [frame.iteration for frame in history.frames]
    assert len(kept) * coords.nbytes <= 128 * 2**20
    assert (kept[0], kept[-1]) == (0, 299) and np.diff(kept).max() < 100
