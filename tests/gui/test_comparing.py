"""Many runs."""

import numpy as np
from numpy.testing import assert_array_equal
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from scipy.spatial import procrustes

from lowdim.engine import embed, sample, save_project
from lowdim.engine.saving.project import Project, write_project
from lowdim.gui.commands import running
from lowdim.gui.dialogs.sweep import SweepDialog
from lowdim.gui.drawing.screen.thumbnail import thumbnail
from lowdim.gui.views import gallery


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
    user.select([3, 4, 5])
    user.until(lambda: all(canvas.scene for canvas in user.bench.gallery.canvases))
    first, *others = (canvas.scene for canvas in user.bench.gallery.canvases)
    assert len(others) == 2 and all(scene.selection.sum() == 3 for scene in others)
    misfit = np.square(others[1].coords - first.coords).sum() / np.square(first.coords).sum()
    assert misfit < 1.5 * procrustes(first.coords, others[1].coords)[2]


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


def names(user):
    return [run.name for run in user.session.runs]


def click_run(user, place):
    tree = user.bench.runs_panel.tree
    tree.scrollToItem(item := tree.topLevelItem(place))
    QTest.mouseClick(
        tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(item).center()
    )
    user.settle()


def test_a_run_is_named_by_what_differs_and_choosing_it_shows_its_settings(user):
    user.open_sample("iris")
    asked = {
        "Sammon, classic, magic 1.0, 5 iterations": (
            "sammon",
            {"optimizer": "classic", "magic_factor": 1.0, "iterations": 5},
        ),
        "Isomap, K 12, 4-D": ("isomap", {"k": 12, "dims": 4}),
        "PCA, square root, unscaled": ("pca", {"steps": ["sqrt", "euclidean"]}),
        "PCA": ("pca", {}),
        "PCA (2)": ("pca", {}),
    }
    for method, params in asked.values():
        user.run(method, **params)
    assert names(user) == list(asked)
    panel = user.bench.method_panel
    for place, (method, params) in enumerate(asked.values()):
        click_run(user, place)
        assert (panel.box.currentData(), user.settings.params()) == (method, params)
        assert panel.dims.currentText() == f"{params.get('dims', 2)}-D"


def test_a_script_s_project_opens_with_its_run_s_settings(user, tmp_path):
    data = sample("wine")
    runs = [embed(data, "pca"), embed(data, "isomap", k=9, dims=3, metric="cityblock")]
    save_project(tmp_path / "made.lowdim", data, runs)
    user.open(tmp_path / "made.lowdim")
    assert names(user) == ["PCA", "Isomap, K 9, 3-D, Manhattan"]
    assert_array_equal(user.run().result.coords, runs[1].coords)
    click_run(user, 0)
    assert (user.settings.method.name, user.settings.params()) == ("pca", {})


def test_side_by_side_keeps_the_recommended_runs_when_there_is_no_room_for_all(user, monkeypatch):
    monkeypatch.setattr(gallery, "_MOST", 4)
    user.open_sample("swiss-roll")
    for method in ("fastmap", "pca", "hypermap", "visor", "ica", "sammon", "tsne"):
        user.run(method)
    user.until(lambda: all(run.scores for run in user.session.runs))
    click_run(user, 0)
    user.choose("Run", "This run", "Show all side by side")
    user.settle()
    tiles = user.bench.gallery.tiles
    assert [run.method.name for run in tiles] == ["fastmap", "pca", "sammon", "tsne"]
    QTest.mouseClick(list(tiles.values())[-1].title, Qt.MouseButton.LeftButton)
    assert user.session.current.method.name == "tsne" and not user.viewing.gallery


def test_curves_of_one_measure_are_overlaid_and_others_can_be_ticked(user):
    user.open_sample("iris")
    other, fast = user.run("metric-mds"), user.run("sammon")
    classic = user.run("sammon", optimizer="classic", iterations=30)
    view = user.bench.show_tab("Progress")

    def last_errors():
        return [line.yData[-1] for line in view.curve.item.listDataItems()[:-1]]

    assert last_errors() == [fast.result.objective, classic.result.objective]
    view.legend.item(0).setCheckState(Qt.CheckState.Checked)
    view.legend.item(1).setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert last_errors() == [other.result.objective, classic.result.objective]


def test_a_thumbnail_lies_the_way_round_that_its_map_does(user):
    user.open_sample("iris")
    run = user.run("pca")
    setosa = user.viewing.colouring.colours[0]

    def side_of_setosa():
        image = thumbnail(run.latest, user.model.staging(run), QSize(60, 40), 1).toImage()
        pixels = np.reshape(image.constBits(), (40, 60, 4))[..., 2::-1].astype(int)
        return np.sign(np.median(np.nonzero(np.abs(pixels - setosa).sum(axis=2) < 90)[1]) - 30)

    assert side_of_setosa() == np.sign(run.result.coords[0, 0])
    user.model.arranging.flip(0)
    assert side_of_setosa() == -np.sign(run.result.coords[0, 0])


def test_a_dragged_slider_renames_its_run_and_keeps_the_zoom(user):
    user.open_sample("s-curve")
    user.run("isomap", k=8)
    (slider,) = user.bench.method_panel.form.controls["k"].sliders
    for k in (9, 10):
        user.bench.map.canvas.camera.zoom = 2
        slider.triggerAction(slider.SliderAction.SliderSingleStepAdd)
        user.settle()
        assert names(user) == ["Isomap, K 8", f"Isomap, K {k}"]
    assert user.bench.map.canvas.camera.zoom == 2


def test_an_earlier_release_s_project_opens_with_the_settings_of_the_run_on_show(user, tmp_path):
    data = sample("wine")
    runs = [embed(data, "isomap", k=9), embed(data, "pca", dims=3)]
    last = {"method": "pca", "values": {"dims": 3}, "preparation": {}}
    window = {"current": runs[0].id, "settings": last}
    write_project(tmp_path / "old.lowdim", Project(data, runs, window, []), over=None)
    user.open(tmp_path / "old.lowdim")
    assert (user.settings.method.name, user.settings.params()) == ("isomap", {"k": 9})
