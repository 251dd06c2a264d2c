"""Axes, flips and turns, paths, panels and names."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist

from lowdim.engine import embed
from lowdim.gui.drawing.colours.looks import Look
from lowdim.gui.drawing.marks.paths import Steps
from lowdim.gui.drawing.naming.group_names import group_cores


def shown(user):
    user.settle()
    return user.bench.map.canvas.scene.coords


def turn(user, name):
    user.choose("View", "Flip and turn", name)


@pytest.fixture
def visits(tmp_path):
    """Six subjects, each seen on four days, in no order."""
    rng = np.random.default_rng(0)
    subject, day = np.divmod(rng.permutation(24), 4)
    table = pl.DataFrame(rng.normal(size=(24, 5)), schema=list("vwxyz")).with_columns(
        subject=pl.Series([f"s{one}" for one in subject]),
        day=pl.Series([f"day {(1, 2, 10, 30)[one]}" for one in day]),
    )
    table.write_csv(tmp_path / "visits.csv")
    return tmp_path / "visits.csv", subject, day


def test_flips_and_turns_reach_the_picture_the_export_and_the_project(user, iris_csv, tmp_path):
    user.open(iris_csv)
    x, y = user.run("pca").result.coords.T
    turn(user, "Flip left and right")
    assert_array_equal(shown(user), np.column_stack([-x, y]))
    turn(user, "Quarter turn clockwise")
    expected = np.column_stack([y, x])
    assert_array_equal(shown(user), expected)
    assert user.bench.map.canvas.scene.axis_names == ["PC2 (5.3%)", "PC1 (92.5%)"]

    user.with_file(tmp_path / "map.csv", "File", "Export coordinates")
    assert_allclose(pl.read_csv(tmp_path / "map.csv")["dim1", "dim2"], expected)
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    user.open(tmp_path / "p.lowdim")
    assert_array_equal(shown(user), expected)
    turn(user, "As the method made it")
    assert_array_equal(shown(user), np.column_stack([x, y]))


def test_a_new_run_is_aligned_to_the_last_and_principal_axes_are_only_flipped(user):
    user.open_sample("wine")
    user.run("sammon")
    user.model.arranging.turn(150)
    last = shown(user)
    own = user.run("metric-mds").result.coords
    assert_allclose(shown(user), own @ orthogonal_procrustes(own, last)[0], atol=1e-6)

    last, own = shown(user), user.run("pca").result.coords
    assert_array_equal(own, embed(user.session.data, "pca").coords)
    assert_array_equal(shown(user), own * np.sign((own * last).sum(axis=0)))


def test_a_point_is_pinned_where_it_is_dropped_on_a_turned_map(user):
    user.open_sample("iris")
    user.run("sammon")
    user.model.arranging.turn(40)
    user.bench.transport.hurry.trigger()
    user.bench.map.point_dragged.emit(5, np.array([1.0, 2.0]))
    user.until(lambda: user.session.current is user.runner.record)
    assert_allclose(shown(user)[5], [1, 2], atol=1e-6)


def test_any_two_or_three_axes_are_shown(user):
    user.open_sample("wine")
    coords = user.run("pca", dims=5).result.coords
    boxes = user.bench.map.axis_boxes
    for box, text, axes in [
        (boxes[0], "Axis 5", [4, 1, 2]),
        (boxes[2], "Flat", [4, 1]),
        (boxes[1], "Axis 5", [1, 4]),
        (boxes[2], "Axis 4", [1, 4, 3]),
    ]:
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        assert_array_equal(shown(user), coords[:, axes])
    assert user.bench.map.canvas.scene.axis_names[1].startswith("PC5 (")


def test_axes_hold_still_while_scrubbing(user):
    user.open_sample("iris")
    user.run("sammon")
    user.viewing.set_layer("Group ellipses", True)
    user.pause(1)
    canvas, corners = user.bench.map.canvas, np.array([[0.0, 0], [1, 1]])
    before = canvas.view()(corners)
    for place in (0, 1, len(user.session.timeline) // 2):
        user.bench.transport.timeline.setValue(place)
        user.pause(0.1)
        assert user.session.shown is user.session.timeline[place]
        assert_allclose(canvas.view()(corners), before, atol=0.01)


def test_paths_follow_each_subject_in_the_order_of_the_days(user, visits):
    path, subject, day = visits
    user.open(path)
    coords = user.run("pca").result.coords
    user.model.arranging.change(path_by=("label", "subject"), path_order=("label", "day"))
    user.settle()
    (steps,) = (mark for mark in user.bench.map.canvas.scene.marks if isinstance(mark, Steps))
    ordered = coords[np.lexsort([day, subject])].reshape(6, 4, 2)
    assert_allclose(steps.starts, ordered[:, :-1].reshape(-1, 2))
    assert_allclose(steps.ends, ordered[:, 1:].reshape(-1, 2))


def test_panels_keep_each_group_whole_and_apart_and_can_be_clicked(user, visits):
    path, _, day = visits
    user.open(path)
    coords = user.run("pca").result.coords
    user.model.arranging.change(split_by=("label", "day"))
    shifts = shown(user) - coords
    cells = np.array([shifts[day == one][0] for one in range(4)])
    assert_allclose(shifts, cells[day], atol=1e-9)
    assert pdist(cells / np.ptp(coords, axis=0), "chebyshev").min() > 1
    assert cells[0, 0] < cells[1, 0]
    canvas = user.bench.map.canvas
    user.drag(canvas, canvas.page()[7])
    assert user.selected == [7]


def test_a_hidden_groups_panel_goes(user, visits):
    user.open(visits[0])
    user.run("pca")
    user.model.arranging.change(split_by=("label", "day"))
    user.viewing.change(looks={"label:day": Look(hidden=["day 2"])})
    user.settle()
    assert user.bench.map.canvas.scene.marks[0].names == ["day 1", "day 10", "day 30"]


@pytest.mark.parametrize(("sample", "key"), [("words", "row:owl"), ("iris", "group:setosa")])
def test_a_dragged_name_stays_where_it_is_dropped(user, tmp_path, sample, key):
    user.open_sample(sample)
    user.run("sammon")
    canvas = user.bench.map.canvas

    def middle():
        user.pause(0.4)
        names = [canvas.name_at(box.center()) for box in user.written_on(canvas)]
        return next(np.array(one.box.center().toTuple()) for one in names if one and one.key == key)

    start, before = middle(), canvas.page()
    goal = np.array([canvas.width() / 3, canvas.height() / 2])
    user.drag(canvas, start, (start + goal) / 2, goal)
    assert_allclose(middle(), goal, atol=2)
    assert_array_equal(canvas.page(), before)
    user.with_file(tmp_path / "p.lowdim", "File", "Save project")
    user.open(tmp_path / "p.lowdim")
    assert_allclose(middle(), goal, atol=30)
    user.choose("View", "Show on the map", "Put every name back")
    assert_allclose(middle(), start, atol=30)


def test_a_group_is_named_where_it_is_and_a_scattered_one_is_not():
    rng = np.random.default_rng(0)
    centres = np.array([[100, 100], [400, 120], [250, 400]])
    codes = np.arange(3_000) % 3
    page = centres[codes] + 35 * rng.normal(size=(3_000, 2))
    codes[rng.random(3_000) < 0.1] = 3
    found = {code: page[near].mean(axis=0) for code, near in group_cores(page, codes, 4)}
    assert sorted(found) == [0, 1, 2]
    assert_allclose([found[code] for code in range(3)], centres, atol=25)


def test_row_names_appear_when_there_is_room(user, iris_csv):
    user.open(iris_csv)
    user.run("sammon")
    user.viewing.set_layer("Group names", False)

    def written():
        user.settle()
        user.bench.map.canvas.grab()
        return sum(bool(name.box) for name in user.bench.map.canvas.view().names)

    assert written() == 0
    user.select([4, 90])
    assert written() == 2
    user.select([])
    canvas = user.bench.map.canvas
    canvas.zoom(6, QPointF(*canvas.page()[90].tolist()))
    assert written() > 5
