"""What is drawn on a map, and what is added to it."""

import numpy as np
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from lowdim.engine import embed, save_project
from lowdim.gui.drawing.marks.basic import Areas, Texts, Vectors


def test_two_points_show_the_path_along_the_graph(user):
    user.open_sample("swiss-roll", 700)
    user.run("isomap")
    along = np.array(user.session.data.labels["along the roll"])
    user.select([along.argmin(), along.argmax()])
    path, straight = user.viewing.highlights["selection"]
    steps = np.diff(user.session.data.values[path.rows], axis=1)
    assert np.ptp(along) < np.linalg.norm(steps, axis=2).sum() < 1.25 * np.ptp(along)
    assert straight.rows.shape == (1, 2)


def test_layers_are_drawn_and_names_do_not_overlap(user, iris_csv):
    user.open(iris_csv)
    user.run("sammon")
    for layer in ("Row names", "Group hulls", "Group ellipses"):
        user.choose("View", "Show on the map", layer)
    user.viewing.change(fitted_columns=[("column", "petal length")])
    user.settle()
    canvas = user.bench.map.canvas
    assert {Areas, Texts, Vectors} <= {type(mark) for mark in canvas.scene.marks}
    boxes = user.written_on(canvas)
    assert len(boxes) > 15
    assert not any(a.intersects(b) for n, a in enumerate(boxes) for b in boxes[:n])


def test_rows_and_maps_are_added_from_files(user, iris_csv, tmp_path):
    user.open(iris_csv)
    before = user.run("sammon").result.coords
    (tmp_path / "new.csv").write_text(
        "petal width,plant,sepal width,petal length,sepal length\n"
        "0.2,twin,3.5,1.4,5.1\n2,big,3,6,7\n"
    )
    user.with_file(tmp_path / "new.csv", "File", "Add rows from a file")
    coords = user.session.shown.coords
    assert user.session.data.names[150:] == ["twin", "big"] and user.selected == [150, 151]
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


def test_a_project_added_as_a_map_is_its_map(user, iris_csv, tmp_path):
    user.open(iris_csv)
    theirs = embed(user.session.data, "fastmap")
    save_project(tmp_path / "theirs.lowdim", user.session.data, [theirs])
    user.with_file(tmp_path / "theirs.lowdim", "File", "Add a map made elsewhere")
    assert_array_equal(user.session.shown.coords, theirs.coords)


def test_a_table_with_no_numbers_is_refused_as_a_map(user, tmp_path):
    answers = np.random.default_rng(0).choice(["tea", "milk", "juice"], (150, 4))
    (path := tmp_path / "drinks.csv").write_text("\n".join(["a,b,c,d", *map(",".join, answers)]))
    user.open_sample("iris")
    user.with_file(path, "File", "Add a map made elsewhere")
    assert "is not a map" in user.complaint
