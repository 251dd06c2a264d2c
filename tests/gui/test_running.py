"""Opening a file, and watching a run."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from scipy.spatial import procrustes

from lowdim.engine import embed
from lowdim.engine.core.registry import all_methods
from lowdim.engine.runtime import faults
from lowdim.gui.dialogs.help import HelpDialog
from lowdim.gui.drawing.frames import Snapshot
from lowdim.gui.model.runs import History


def test_csv_is_opened_watched_selected_and_exported(user, iris_csv, tmp_path):
    user.open(iris_csv)
    assert "flowers.csv" in user.window.windowTitle() and "Lowdim" in user.window.windowTitle()
    seen, beats, heart = set(), [], QTimer(interval=10)
    heart.timeout.connect(lambda: beats.append(user.session.shown))
    user.session.shown_changed.connect(lambda: seen.add(user.session.shown.coords.tobytes()))
    heart.start()
    user.bench.transport.pace.setValue(user.bench.transport.pace.maximum() - 1)

    run = user.run()

    heart.stop()
    assert len(seen) >= 4 and len(set(beats)) >= 4
    assert_array_equal(run.result.coords, embed(user.session.data).coords)
    assert_allclose(run.history.frames[-2].coords, run.result.coords, atol=0.02)

    setosa = np.array(user.session.data.labels["species"]) == "setosa"
    page = user.bench.map.canvas.page()[setosa]
    user.choose("View", "Box select")
    user.drag(user.bench.map.canvas, page.min(axis=0) - 4, page.max(axis=0) + 4)
    assert_array_equal(user.bench.original.canvas.scene.selection, setosa)
    table = user.bench.show_tab("Table").table
    assert sorted(index.row() for index in table.selectionModel().selectedRows()) == list(range(50))

    user.with_file(tmp_path / "map.csv", "File", "Export coordinates")
    rows = list(csv.DictReader((tmp_path / "map.csv").read_text("utf-8").splitlines()))
    assert (rows[60]["name"], rows[60]["species"]) == ("plant 60", "versicolor")
    assert_allclose([[float(row["dim1"]), float(row["dim2"])] for row in rows], run.result.coords)


def test_a_sample_runs_at_one_click(user):
    user.let_files_map_themselves()
    QTest.mouseClick(user.window.welcome.cards["wine"], Qt.MouseButton.LeftButton)
    user.settle()
    assert user.session.current.result.params["scale"] == "standard"
    QTest.mouseClick(user.bench.show_tab("Notes").keep_units, Qt.MouseButton.LeftButton)
    user.settle()
    assert user.session.current.result.params["scale"] == "none"


def test_pause_step_and_stop_act_on_the_optimiser(user):
    user.open_sample("swiss-roll")
    user.start_slowly(optimizer="classic")
    user.choose("Run", "Pause or play")
    user.pause(0.1)
    run = user.session.current
    paused_at = run.latest.iteration
    for step in (1, 2):
        user.choose("Run", "Step")
        user.until(lambda step=step: user.session.shown.iteration == paused_at + step)
    user.pause(0.1)
    on_screen = user.session.shown
    assert run.latest.iteration == paused_at + 2

    user.choose("Run", "Stop")
    user.settle()

    assert run.stopped
    assert_array_equal(run.result.coords, on_screen.coords)
    assert_array_equal(embed(user.session.data, **run.request).coords, on_screen.coords)
    user.bench.transport.timeline.setValue(0)
    assert user.session.shown.iteration == 0


def test_other_data_during_a_run_gets_no_late_frame(user):
    user.open_sample("swiss-roll")
    user.start_slowly()
    user.open_sample("iris")
    user.pause(0.1)
    assert user.session.shown is None and user.bench.map.canvas.scene is None
    assert user.run("pca").result.coords.shape == (150, 2)


def test_closing_during_a_run_ends_it(user):
    user.open_sample("swiss-roll")
    user.start_slowly()
    worker = user.runner.worker
    assert user.window.close()
    assert worker.isFinished()


def test_a_run_can_start_from_the_map_on_screen(user):
    user.open_sample("clusters")
    user.run("sammon", start="map")
    assert "no map to start from" in user.complaint
    before = user.run("pca").result.coords
    run = user.run("sammon", start="map")
    assert procrustes(before, run.history.frames[0].coords)[2] < 1e-6


def test_a_bad_file_is_explained_and_the_open_data_stays(user, iris_csv, tmp_path):
    user.open(iris_csv)
    (tmp_path / "empty.csv").write_text("")
    user.open(tmp_path / "empty.csv")
    assert "empty" in user.complaint and len(user.session.data) == 150


@pytest.mark.skipif(sys.platform == "win32", reason="there such a file is merely not found")
def test_a_path_that_the_system_refuses_is_explained(user, tmp_path):
    user.open(tmp_path / f"{'long' * 100}.csv")
    assert "longlong" in user.complaint and "inside Lowdim" not in user.complaint


def test_a_refused_parameter_is_marked(user):
    user.open_sample("helix", 20)
    user.run("isomap", k=50)
    assert "at most 19" in user.complaint and not user.session.runs
    assert user.bench.method_panel.form.controls["k"].editor.property("faulty")


def test_every_method_has_a_panel_with_help(user):
    user.open_sample("iris")
    for name, method in all_methods().items():
        user.pick_method(name)
        controls = user.bench.method_panel.form.controls
        assert set(method.parameters) <= set(controls)
        assert all(control.toolTip() for control in controls.values())
        assert user.settings.params() == {}


def test_a_pasted_matrix_disables_methods_that_need_columns(user):
    QApplication.clipboard().setText(
        "\ta\tb\tc\td\na\t0\t3\t4\t5\nb\t3\t0\t5\t4\nc\t4\t5\t0\t3\nd\t5\t4\t3\t0"
    )
    user.choose("File", "Paste a table")
    user.settle()
    box = user.bench.method_panel.box
    item = box.model().item(box.findData("pca"))
    assert not item.isEnabled() and "distance matrix" in item.toolTip()
    assert any("PCo 1" in one.text() for one in user.bench.original.findChildren(QLabel))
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
    assert user.session.data.labels["bed"][:3] == ["A", "B", "A"]


def test_dragging_k_remakes_one_run(user):
    user.open_sample("swiss-roll")
    user.run("isomap", k=8)
    (slider,) = user.bench.method_panel.form.controls["k"].sliders
    for _ in range(4):
        slider.triggerAction(slider.SliderAction.SliderSingleStepAdd)
        user.pause(0.01)
    user.settle()
    assert [run.result.params["k"] for run in user.session.runs] == [8, 12]
    assert user.session.current is user.session.runs[-1]


def test_history_is_bounded_and_covers_the_run():
    history, coords = History(), np.broadcast_to(0.0, (1_000_000, 2))
    for iteration in range(300):
        history.add(Snapshot(iteration, coords, 1.0))
    kept = [frame.iteration for frame in history.frames]
    assert len(kept) * coords.nbytes <= 128 * 2**20
    assert (kept[0], kept[-1]) == (0, 299) and np.diff(kept).max() < 100


def type_into(user, name, text):
    box = user.bench.method_panel.form.controls[name].box
    box.selectAll()
    QTest.keyClicks(box, text)
    return box


@pytest.mark.parametrize(
    ("method", "name", "text", "others"),
    [
        ("sammon", "magic_factor", "1e-4", {"optimizer": "classic", "iterations": 2}),
        ("lle", "regularisation", "0.00001234567", {}),
        ("isomap", "epsilon", "3.14159", {}),
        ("pca", "seed", "4294967295", {}),
    ],
)
def test_a_control_holds_exactly_what_it_is_given(user, method, name, text, others):
    user.open_sample("iris")
    user.pick_method(method, **others)
    assert type_into(user, name, text).text() == text
    assert user.run().result.params[name] == float(text)

    user.pick_method("fastmap")
    user.choose("Run", "This run", "Use its settings")

    assert float(user.bench.method_panel.form.controls[name].box.text()) == float(text)
    assert user.run().result.params[name] == float(text)


def test_many_weights_and_many_axes_survive_the_panel(user):
    user.open_sample("wine")
    weights = tuple(np.random.default_rng(0).uniform(-0.5, 0.5, 15).tolist())
    user.pick_method("hypermap", dims=5, weights=weights)
    control = user.bench.method_panel.form.controls["weights"]
    assert tuple(map(float, control.box.text().split(","))) == weights
    assert control.sliders[14].accessibleName() == "Axis 5, pivot 3"
    result = user.run().result
    assert (result.params["weights"], result.coords.shape[1]) == (weights, 5)

    control.sliders[14].setValue(0)
    user.settle()

    moved = user.session.result.params["weights"]
    assert moved[:14] == weights[:14] and moved[14] != weights[14]


def test_a_mistyped_value_is_refused_and_not_replaced(user):
    user.open_sample("iris")
    type_into(user, "iterations", "-5")
    complaint = user.bench.method_panel.form.controls["iterations"].complaint
    assert complaint.isVisible() and "from 1 up to 100,000" in complaint.text()
    user.run()
    assert "iterations cannot be -5" in user.complaint and not user.session.runs


def test_our_own_fault_is_told_and_logged_where_help_finds_it(user, monkeypatch, log_file, caplog):
    faults.start_logging()
    user.window.open_with("", lambda: 1 / 0)
    user.settle()
    assert "inside Lowdim (ZeroDivisionError" in user.complaint
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    user.choose("Help", "Open the log")
    assert [Path(url.toLocalFile()) for url in opened] == [log_file]
    assert "1 / 0" in log_file.read_text("utf-8")
    caplog.clear()


def test_workers_have_a_stack_that_llvm_cannot_overrun(user):
    assert user.window.jobs.start("any", lambda: None).stackSize() >= 8 * 2**20


def test_the_panel_offers_just_the_dimensions_that_a_method_allows(user):
    user.open_sample("wine")
    panel = user.bench.method_panel
    panel.box.setCurrentIndex(panel.box.findData("pca"))
    panel.dims.setCurrentText("7-D")
    assert user.run().result.coords.shape[1] == 7
    panel.box.setCurrentIndex(panel.box.findData("tsne"))
    assert [panel.dims.itemData(place) for place in range(panel.dims.count())] == [1, 2, 3]
    assert user.settings.params() == {"dims": 3}


def test_help_and_the_panel_list_every_method_in_one_order(user):
    user.open_sample("iris")
    box, dialog = user.bench.method_panel.box, HelpDialog("UMAP")
    offered = [box.itemText(place) for place in range(box.count()) if box.itemData(place)]
    topics = [dialog.topics.item(place).text() for place in range(dialog.topics.count())]
    assert offered[:2] == ["Sammon mapping", "PCA"] and len(offered) == len(all_methods())
    assert [topic for topic in topics if topic in offered] == offered
    assert dialog.text.toPlainText().startswith("UMAP")
