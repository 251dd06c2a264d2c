"""The window around the map."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from lowdim.engine import LowdimError


def area_of(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def share_of_window(widget):
    return widget.width() * widget.height() / (widget.window().width() * widget.window().height())


@pytest.mark.parametrize("size", [(1280, 720), (1600, 1000)])
def test_a_file_is_mapped_at_once_and_its_map_fills_the_window(user, iris_csv, size):
    user.window.resize(*size)
    user.let_files_map_themselves()
    user.open(iris_csv)
    user.until(lambda: user.session.result)
    user.pause(0.6)
    bench = user.bench
    assert user.window.size().toTuple() == size
    assert share_of_window(bench.map) >= 0.6 and not bench.drawer.body.isVisible()
    inset = area_of(bench.original)
    assert area_of(bench.map).contains(inset) and share_of_window(bench.original) < 0.1
    corner = area_of(bench.map.canvas).topLeft()
    assert not any(inset.contains(corner + QPoint(*at)) for at in bench.map.canvas.page().tolist())


def test_the_first_map_is_no_work_to_save_but_the_next_is(user, iris_csv):
    user.let_files_map_themselves()
    user.open(iris_csv)
    assert user.session.result and not user.model.document.unsaved
    user.run("pca")
    assert user.model.document.unsaved


def test_three_columns_get_half_and_the_views_can_swap(user):
    user.open_sample("swiss-roll")
    bench = user.bench
    assert bench.original.size() == bench.map.size()
    assert not area_of(bench.original).intersects(area_of(bench.map))
    user.choose("View", "The data in 3-D", "Swapped with the map")
    assert area_of(bench.original).contains(area_of(bench.map))
    user.choose("View", "The data in 3-D", "Hidden")
    assert not bench.original.isVisible() and share_of_window(bench.map) >= 0.6


def test_the_drawer_opens_and_closes_by_its_tabs(user):
    user.open_sample("iris")
    bench, height = user.bench, user.bench.map.height()
    QTest.mouseClick(bench.drawer.tabs["Table"], Qt.MouseButton.LeftButton)
    user.settle()
    assert bench.tab("Table").isVisible() and bench.drawer.body.height() > 200
    QTest.mouseClick(bench.drawer.tabs["Table"], Qt.MouseButton.LeftButton)
    user.settle()
    assert not bench.tab("Table").isVisible() and bench.map.height() == height


def test_the_timeline_shows_only_with_frames(user):
    user.open_sample("iris")
    assert not user.bench.transport.isVisible()
    watched = user.run("sammon")
    assert user.bench.transport.isVisible()
    user.run("pca")
    assert not user.bench.transport.isVisible()
    user.session.set_current(watched)
    assert user.bench.transport.isVisible()


def test_space_pauses_though_the_run_button_has_the_focus(user):
    user.open_sample("iris")
    run = user.start_slowly()
    # There may be no window manager to make it the active window.
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    button = user.bench.method_panel.run_button
    button.setFocus()
    QTest.keyClick(button, Qt.Key.Key_Space)
    assert user.runner.worker.paused and user.session.runs == [run]
    QTest.keyClick(button, Qt.Key.Key_Space)
    assert not user.runner.worker.paused


def test_presentation_has_large_text_until_it_ends(user):
    user.open_sample("iris")
    user.run("sammon")
    texts = user.bench.transport.readout, user.bench.map.canvas, user.bench.method_panel.run_button
    before = np.array([one.fontMetrics().height() for one in texts])
    user.choose("View", "Presentation mode")
    user.settle()
    assert ([one.fontMetrics().height() for one in texts] > 1.3 * before).all()
    user.choose("View", "Presentation mode")
    user.settle()
    assert [one.fontMetrics().height() for one in texts] == before.tolist()


def test_a_message_covers_no_table_and_goes_when_the_user_moves_on(user):
    user.open_sample("iris")
    table = user.bench.show_tab("Table")
    user.settle()
    user.bench.services.complain(LowdimError("K is too large."))
    user.settle()
    assert user.complaint and not area_of(user.window.banner).intersects(area_of(table))
    user.pause(0.8)
    user.pick_method("pca")
    assert not user.complaint


def test_ctrl_only_takes_away(user):
    user.open_sample("iris")
    user.select([1, 2, 3])
    user.session.select(np.arange(150) >= 3, Qt.KeyboardModifier.ControlModifier)
    assert user.selected == [1, 2]


def test_the_selection_is_exported_with_its_data(user, iris_csv, tmp_path):
    user.open(iris_csv)
    coords = user.run("pca").result.coords
    user.select([3, 77])
    user.with_file(tmp_path / "some.csv", "File", "Export more", "Export the selection")
    table = pl.read_csv(tmp_path / "some.csv")
    assert table["name"].to_list() == ["plant 3", "plant 77"]
    np.testing.assert_allclose(table[user.session.data.columns], user.session.data.values[[3, 77]])
    np.testing.assert_allclose(table["dim1", "dim2"], coords[[3, 77]])


def test_no_two_commands_share_a_key(user):
    user.open_sample("iris")
    keys = [key.toString() for one in user.window.findChildren(QAction) for key in one.shortcuts()]
    assert len(keys) > 20
    assert [key for key in set(keys) if keys.count(key) > 1] == []


def test_the_legend_lists_all_its_groups_while_there_is_room(user):
    user.open_sample("iris")
    legend = user.bench.looks.legends["colour_by"].groups
    for count in (6, 4, 5):
        user.add_label("plot", [f"plot {n % count}" for n in range(150)])
        user.viewing.change(colour_by=("label", "plot"))
        user.settle()
        user.pause(0.05)
        assert legend.table.rowCount() == count and not legend.verticalScrollBar().maximum()


def test_a_message_is_taken_away_by_the_user_and_not_by_a_run_that_ends(user, monkeypatch):
    monkeypatch.setattr("lowdim.gui.shell.banner._GLANCE", -1)
    user.open_sample("iris")
    user.start_slowly()
    user.bench.transport.hurry.setChecked(False)
    user.bench.transport.hurry.trigger()
    user.window.banner.complain(ValueError("It cannot be done."))
    user.settle()
    assert user.session.result and user.complaint
    user.select([1])
    assert not user.complaint


def test_selecting_all_and_inverting_pass_over_hidden_rows(user):
    user.open_sample("iris")
    user.viewing.change_look(("label", "species"), hidden=["virginica"])
    user.settle()
    user.choose("Edit", "Select all")
    assert user.selected == list(range(100))
    user.select(range(30))
    user.choose("Edit", "Invert the selection")
    assert user.selected == list(range(30, 100))


def test_the_analyses_figures_stay_whole_in_large_text(user):
    user.open_sample("iris")
    user.run("pca")
    tables = []
    for title in ("Groups", "Drivers"):
        tables.append(user.bench.show_tab(title).table)
        user.settle()
    user.choose("View", "Presentation mode")
    user.settle()
    spare = [
        one.columnWidth(side) - one.sizeHintForColumn(side) for one in tables for side in (1, 2)
    ]
    user.choose("View", "Presentation mode")
    assert min(spare) >= 0
