"""Seeing what rows are."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from lowdim.engine import sample, score
from lowdim.gui.widgets.label_edit import LabelEdit


def click(user, view, place, column=0):
    middle = view.visualRect(view.model().index(place, column)).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    user.settle()


def give(user, view, text, key=Qt.Key.Key_Return):
    (box,) = (one for one in view.findChildren(LabelEdit) if one.isVisible())
    QTest.keyClicks(box, text)
    QTest.keyClick(box.popup if box.popup.isVisible() else box, key)
    user.settle()


def find(user, text):
    search = user.bench.search
    search.box.clear()
    QTest.keyClicks(search.box, text)
    user.settle()
    return [line.text for line in search.list.lines]


def enter(user):
    QTest.keyClick(user.bench.search.box, Qt.Key.Key_Return)
    user.settle()


def test_table_sorts_and_selects(user, iris_csv):
    user.open(iris_csv)
    view = user.bench.show_tab("Table")
    view.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
    view.table.selectRow(0)
    assert user.selected == [user.session.data.values[:, 0].argmax()]


def test_a_selection_is_explained_labelled_and_mapped(user, monkeypatch):
    user.open_sample("iris")
    user.select(range(50))
    assert user.bench.inspector.apart.list.lines[0].text == "petal length"

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("small", True))
    user.choose("Edit", "Save the selection as a label")
    assert user.session.data.labels["selections"] == ["small"] * 50 + [""] * 100
    user.choose("Edit", "Undo labelling")
    assert "selections" not in user.session.data.labels

    user.choose("Run", "Map only the selection")
    user.settle()
    assert_array_equal(np.isfinite(user.session.shown.coords[:, 0]), np.arange(150) < 50)


def test_a_saved_selection_leaves_gower_alone(user, iris_csv):
    user.open(iris_csv)
    before = user.run("classical-mds", metric="gower").result
    scores = score(user.session.data, before)
    user.select(range(0, 150, 2))
    user.commands.edits.save_selection("even")
    assert_array_equal(user.run().result.coords, before.coords)
    assert score(user.session.data, before) == scores


def test_a_mislabelled_digit_is_found_corrected_exported_and_kept(new_user, tmp_path):
    user, digits = new_user(), sample("digits")
    images, true = digits.numbers[:400], next(iter(digits.labels.values()))[:400]
    labels = ["7" if row in (0, 6) else group for row, group in enumerate(true)]
    table = pl.DataFrame(images, schema=[f"pixel{n}" for n in range(64)])
    table.with_columns(label=pl.Series(labels)).write_csv(tmp_path / "digits.csv")
    user.open(tmp_path / "digits.csv")
    user.run("pca")
    tab, inspector = user.bench.show_tab("Odd labels"), user.bench.inspector
    user.settle()
    first, second = tab.tiles.ranking.odd.rows[:2].tolist()
    assert {first, second} == {0, 6}

    click(user, tab.tiles, 0)
    assert user.selected == [first]
    picture = inspector.portrait.likeness.shown[""]
    assert_array_equal(picture, np.round(images[first].reshape(8, 8) / 16 * 255))
    gaps = np.linalg.norm(images - images[first], axis=1)
    assert inspector.nearest.list.lines[0].key == gaps.argsort()[1]
    assert inspector.nearest.list.lines[0].value == f"{np.sort(gaps)[1]:.3g}"
    for _ in range(2):
        QTest.keyClick(tab.tiles, Qt.Key.Key_Return)
        user.settle()
    assert user.session.data.labels["label"] == true
    user.choose("Edit", "Undo relabelling 1 row")
    user.settle()
    assert (user.session.data.labels["label"][second], user.selected) == ("7", [second])
    tab.other.click()
    give(user, tab.tiles, true[second])

    user.with_file(tmp_path / "labels.csv", "File", "Export more", "Labels")
    exported = pl.read_csv(tmp_path / "labels.csv", infer_schema=False)
    assert exported["label"].to_list() == true
    assert exported["label before editing"].to_list() == labels
    user.with_file(tmp_path / "kept.lowdim", "File", "Save project")
    later = new_user()
    later.open(tmp_path / "kept.lowdim")
    assert later.session.data.labels["label"] == true
    assert f"label: {true[0]} was 7" in later.model.describe(0).text


def test_labels_are_edited_in_the_inspector_and_the_table_and_outlast_a_reload(user, iris_csv):
    user.open(iris_csv)
    wanted, labels = list(user.session.data.labels["species"]), user.bench.inspector.labels
    user.select(range(47, 52))
    assert [line.words for line in labels.groups.lines] == ["setosa 3", "versicolor 2"]
    click(user, labels.groups, 1)
    assert user.selected == [50, 51]
    click(user, labels.list, 0)
    give(user, labels.list, "oops", Qt.Key.Key_Escape)
    assert (user.session.data.labels["species"], user.selected) == (wanted, [50, 51])
    click(user, labels.list, 0)
    give(user, labels.list, "vir")
    wanted[50:52] = ["virginica"] * 2
    assert user.session.data.labels["species"] == wanted
    assert "species" in user.session.data.derived

    view = user.bench.show_tab("Table")
    user.select([1, 2])
    view.edit(view.rows.index(2, 1))
    give(user, view.table, "osa")
    wanted[1:3] = ["osa"] * 2
    assert view.rows.index(1, 1).data() == "osa"
    iris_csv.write_text(iris_csv.read_text().replace("plant 9,", "plant nine,"))
    user.answer("Yes")
    user.commands.files.reload.trigger()
    user.settle()
    assert user.session.data.names[9] == "plant nine"
    assert user.session.data.labels["species"] == wanted


def test_search_puts_exact_matches_first_and_brings_rows_into_view(user, iris_csv):
    user.open(iris_csv)
    user.run("pca")
    canvas = user.bench.map.canvas
    canvas.camera.zoom = 20
    canvas.redraw()
    found = find(user, "PLANT 14")
    assert found[:2] == ["plant 14", "plant 140"]
    assert found[-1] == "All 12 rows that match"
    enter(user)
    assert user.selected == [14]
    assert (canvas.view().visible(canvas.page())[14], canvas.camera.zoom) == (True, 20)

    assert find(user, "virgin") == ["virginica"]
    enter(user)
    assert user.selected == list(range(100, 150))
    assert canvas.view().visible(canvas.page())[100:].all()
    find(user, "petal w")
    enter(user)
    assert user.viewing.colour_by == ("column", "petal width")
    find(user, "no such thing")
    enter(user)
    assert len(user.selected) == 50


def test_texts_stay_text_and_image_files_are_painted(user, tmp_path):
    texts = [f"<b>Report {row}</b> & what was seen that day: " + "rain " * 40 for row in range(12)]
    for row in range(12):
        Image.new("RGB", (40, 30), (250, 3, 20 * row)).save(tmp_path / f"{row}.png")
    table = pl.DataFrame(np.random.default_rng(0).normal(size=(12, 4)))
    files = pl.Series([f"{row}.png" for row in range(12)])
    table.with_columns(file=files, notes=pl.Series(texts)).write_parquet(tmp_path / "days.parquet")
    user.open(tmp_path / "days.parquet")
    assert find(user, "report 7<")[0].startswith("<b>Report 7")
    enter(user)
    portrait = user.bench.inspector.portrait
    assert portrait.prose.toPlainText() == texts[7].strip()

    def middle():
        image = portrait.likeness.grab().toImage()
        return image.pixelColor(image.rect().center()).getRgb()[:3]

    user.until(lambda: middle() == (250, 3, 140))


def test_the_inspector_keeps_its_width_whether_or_not_it_scrolls(user):
    user.open_sample("digits")
    user.select([3])
    widths = set()
    for height in (600, 1_400):
        user.window.resize(1280, height)
        user.settle()
        widths.add(user.bench.inspector.width() - user.bench.inspector.portrait.width())
    assert len(widths) == 1


@pytest.mark.parametrize(
    ("typed", "number"),
    [("12,347", 12_347), ("-1,234.5", -1_234.5), ("0,125", 0.125), ("2,5", 2.5), ("1 000", 1_000)],
)
def test_a_number_is_typed_as_the_table_shows_it_or_with_a_decimal_comma(user, typed, number):
    user.open_sample("helix")
    view = user.bench.show_tab("Table")
    view.edit(view.rows.index(2, 1))
    give(user, view.table, typed)
    assert user.session.data.labels["turns"][2] == number


def test_the_table_has_the_coordinates_the_way_round_that_the_map_has(user):
    user.open_sample("iris")
    user.run("pca")
    rows = user.bench.show_tab("Table").rows
    user.until(lambda: user.session.current.errors is not None)
    user.settle()
    user.choose("View", "Flip and turn", "Quarter turn clockwise")
    user.settle()
    assert rows.headerData(2, Qt.Orientation.Horizontal) == "Axis 1"
    listed = [float(rows.index(0, place).data()) for place in (2, 3)]
    assert listed == pytest.approx(user.bench.map.canvas.scene.coords[0], abs=1e-5)
