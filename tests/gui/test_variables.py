"""Showing any variable by colour, shape, size, paths and panels, and working the legend."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QLineEdit
from scipy import sparse

from lowdim.engine.data.dataset import Dataset
from lowdim.gui.drawing.colours.colouring import Style, colouring_from, colouring_of
from lowdim.gui.drawing.colours.looks import Look
from lowdim.gui.drawing.colours.source import Source
from lowdim.gui.drawing.legends.entries import colouring_sections
from lowdim.gui.drawing.legends.layout import legend_across
from lowdim.gui.drawing.printing.figure import figure_bytes
from lowdim.gui.drawing.printing.settings import FigureSettings
from lowdim.gui.panels.group_cells import parts

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
KINDS = np.repeat(["ant", "bee", "cod"], [10, 20, 30])
DAYS = np.tile(np.arange(10), 6)[::-1]
MASSES = np.arange(60.0)


def table(**labels):
    count = len(next(iter(labels.values())))
    labels = {title: np.asarray(values).tolist() for title, values in labels.items()}
    return Dataset("table", np.zeros((count, 1)), [""] * count, ["x"], labels)


def write_animals(path, kind="kind", rows=range(60)):
    noise = np.random.default_rng(0).normal(size=(60, 2))
    lines = (
        f"r{n},{KINDS[n]},{'fm'[n % 2]},day {DAYS[n]},{MASSES[n]},{noise[n, 0]},{noise[n, 1]}"
        for n in rows
    )
    path.write_text("\n".join([f"name,{kind},sex,day,mass,a,b", *lines]))
    return path


@pytest.fixture
def animals(user, tmp_path):
    user.open(write_animals(tmp_path / "animals.csv"))
    user.run("pca")
    return user


def pick(user, name, text):
    looks = user.bench.looks
    picker = looks.pickers[name]
    QTest.mouseClick(picker if picker.isVisible() else looks.links[name], LEFT)
    QTest.keyClicks(picker, text)
    QTest.keyClick(picker, Qt.Key.Key_Return)
    user.settle()


def groups(user, name="colour_by"):
    return user.bench.looks.legends[name].groups


def spot(listed, place, part="name"):
    cell = listed.visualRect(listed.table.cell(place))
    return cell.topLeft() + QPoint(35, 5) if part == "name" else parts(cell)[part].center()


def click(user, place, part="name", keys=NO_KEYS, name="colour_by"):
    listed = groups(user, name)
    QTest.mouseClick(listed.viewport(), LEFT, keys, spot(listed, place, part))
    user.settle()


def choose(user, menu, text):
    (action,) = (one for one in menu.actions() if one.iconText().split("\t")[0] == text)
    assert action.isEnabled()
    action.trigger()
    user.settle()


def drawn(user):
    return np.isfinite(user.bench.map.canvas.scene.coords[:, 0])


def figure_texts(user):
    (drawing, *_) = user.bench.map.figures().values()
    svg = figure_bytes(drawing, FigureSettings(), ".svg").decode()
    return [text.strip() for text in re.findall(r"<text[^>]*>([^<]*)<", svg)]


def legend_texts(colouring, rows=6):
    metrics = QFontMetricsF(QFont())
    sections = colouring_sections(colouring, metrics, 8, upright=False)
    return legend_across(sections, QFont(), 600, 1.2 * rows * metrics.height()).texts


def test_a_gene_is_found_by_typing_and_shown_corrected_for_depth(user):
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.3 * rng.uniform(0.3, 3, (60, 1)), (60, 4_200)).astype(np.float32)
    genes, cells = [f"G{n}" for n in range(4_200)], [f"c{n}" for n in range(60)]
    data = Dataset("table", sparse.csr_array(counts), cells, genes, treat_as="expression")
    user.window.open_with("", lambda: data)
    user.settle()
    pick(user, "colour_by", "G3999")
    totals, colouring = counts.sum(axis=1), user.viewing.colouring
    levels = np.log1p(counts[:, 3999] / totals * np.median(totals))
    assert colouring.title == "G3999 (log-normalised)"
    np.testing.assert_allclose(colouring.keys[0].shares, levels / levels.max(), atol=1e-5)
    assert colouring.priority[levels > 0].min() > colouring.priority[levels == 0].max()

    choose(user, user.bench.looks.legends["colour_by"].histogram.menu(), "Corrected for depth")
    assert user.viewing.colouring.span == (0, counts[:, 3999].max())
    # The next name replaces the last, with no click between.
    QTest.keyClicks(picker := user.bench.looks.pickers["colour_by"], "g399")
    QTest.keyClick(picker, Qt.Key.Key_Return)
    assert user.viewing.colour_by == ("column", "G399")


def test_three_variables_show_at_once_and_a_figure_lists_what_is_drawn(animals):
    user = animals
    pick(user, "shape_by", "sex")
    pick(user, "size_by", "mass")
    colouring = user.bench.map.canvas.scene.colouring
    assert (
        len({(kind, *colour) for kind, colour in zip(KINDS, colouring.colours, strict=True)}) == 3
    )
    assert colouring.shapes.tolist() == [0, 1] * 30
    np.testing.assert_allclose(np.corrcoef(colouring.sizes**2, MASSES)[0, 1], 1, atol=1e-6)
    assert {"kind", "ant", "sex", "f", "m", "mass"} <= set(figure_texts(user))

    click(user, 0, "eye")
    click(user, 1, "eye", name="shape_by")
    assert (drawn(user) == (KINDS != "ant") & (np.arange(60) % 2 == 0)).all()
    assert [(one.shown, one.count) for one in groups(user).table.groups] == [
        (0, 10),
        (10, 20),
        (15, 30),
    ]
    assert {"ant", "m"}.isdisjoint(figure_texts(user))
    QTest.mouseClick(user.bench.looks.show_all, LEFT)
    user.settle()
    assert drawn(user).all()


def test_groups_are_selected_and_isolated_with_the_mouse_and_the_keys(animals):
    user = animals
    click(user, 0)
    click(user, 2, keys=Qt.KeyboardModifier.ShiftModifier)
    assert (user.session.selection == (KINDS != "bee")).all()
    click(user, 1, "only")
    assert (drawn(user) == (KINDS == "bee")).all()
    click(user, 1, "only")
    assert drawn(user).all()
    QTest.keyClick(groups(user), Qt.Key.Key_Return)
    QTest.keyClick(groups(user), Qt.Key.Key_Down)
    QTest.keyClick(groups(user), Qt.Key.Key_Delete)
    user.settle()
    assert (user.session.selection == (KINDS == "bee")).all()
    assert (drawn(user) == (KINDS != "cod")).all()


def test_a_changed_legend_outlasts_reloading_and_saving(animals, new_user, tmp_path, monkeypatch):
    user, listed = animals, groups(animals)
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))
    colours = [group.colour for group in listed.table.groups]
    click(user, 0, "marker")
    QTest.mouseDClick(listed.viewport(), LEFT, NO_KEYS, spot(listed, 0))
    QTest.keyClicks(editor := listed.findChild(QLineEdit), "<b>Emmet")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.settle()
    user.drag(listed.viewport(), spot(listed, 2).toTuple(), spot(listed, 0).toTuple())
    choose(user, listed.group_menu(2), "Hide")
    wanted = [("cod", colours[2], 0), ("<b>Emmet", (0x12, 0x34, 0x56), 0), ("bee", colours[1], 1)]

    def legend(user):
        return [(one.name, one.colour, one.is_hidden) for one in user.viewing.colouring.groups]

    assert legend(user) == wanted
    assert "&lt;b&gt;Emmet" in figure_texts(user)
    for title, rows in (("beast", range(60)), ("beast", range(3, 60))):
        write_animals(tmp_path / "animals.csv", title, rows)
        user.choose("File", "Reload")
        user.settle()
        assert (len(user.session.data), legend(user)) == (len(rows), wanted)
    user.with_file(tmp_path / "kept.lowdim", "File", "Save project")
    choose(user, listed.group_menu(0), "Reset the order")
    assert user.model.document.unsaved
    (other := new_user()).open(tmp_path / "kept.lowdim")
    assert legend(other) == wanted


def test_edits_in_the_legend_are_undone_one_by_one(animals, tmp_path, monkeypatch):
    user, listed = animals, groups(animals)
    monkeypatch.setattr(QColorDialog, "getColor", lambda *_: QColor("#123456"))

    def legend():
        user.settle()
        return [(one.name, one.colour) for one in user.viewing.colouring.groups]

    def reload_with_another_title():
        write_animals(tmp_path / "animals.csv", "beast")
        user.choose("File", "Reload")

    edits = {
        "renaming a group": lambda: listed.edits.rename(0, "emmet"),
        "recolouring a group": lambda: click(user, 1, "marker"),
        "reordering the groups": lambda: listed.edits.move(2, 0),
        "reloading": reload_with_another_title,
    }
    legends = [legend()]
    for edit in edits.values():
        edit()
        legends.append(legend())
    assert legends[-1][:2] == [legends[0][2], ("emmet", legends[0][0][1])]
    click(user, 0, "eye")
    for action, before in zip(reversed(edits), reversed(legends[:-1]), strict=True):
        user.choose("Edit", f"Undo {action}")
        assert legend() == before
    assert (drawn(user) == (KINDS != "cod")).all()
    user.choose("Edit", "Redo renaming a group")
    assert legend() == legends[1]


def test_a_histogram_filters_by_dragging_and_by_typing(animals):
    user = animals
    pick(user, "colour_by", "mass")
    histogram = user.bench.looks.legends["colour_by"].histogram
    bars = histogram.bars
    user.drag(bars, (bars.x_at(40 / 59), 9), (bars.x_at(0.5), 9), (bars.x_at(10 / 59), 9))
    assert MASSES[drawn(user)].tolist() == list(range(10, 41))
    user.drag(bars, (bars.x_at(40 / 59), 9), (bars.width() + 20, 9))
    assert histogram.limits == (10, None)
    for text in ("many", "25.5", "25,5"):
        histogram.ends[1].selectAll()
        QTest.keyClicks(histogram.ends[1], text + "\r")
        assert histogram.ends[1].property("faulty") == (text == "many")
    user.settle()
    choose(user, histogram.menu(), "Select the rows on show")
    assert user.selected == list(range(10, 26))
    # The filter holds under another colouring, and the panel says so.
    pick(user, "colour_by", "kind")
    assert drawn(user).sum() == 16
    assert user.bench.looks.hidden_note.text() == "44 hidden by mass"


def test_paths_follow_time_unasked_and_panels_split_the_map(animals):
    user, arranging = animals, animals.model.arranging
    pick(user, "path_by", "kind")
    assert user.viewing.state.arrangement.path_order == ("label", "day")
    assert arranging.paths.stops[:10].tolist() == DAYS[:10].tolist()
    pick(user, "split_by", "sex")
    assert arranging.panels.names == ["f", "m"]
    pick(user, "split_by", "nothing")
    assert arranging.panels is None


def test_thousands_of_groups_are_all_listed_and_crowd_out_no_other_key(qapp):
    codes = np.random.default_rng(0).integers(3_000, size=9_000)
    data = table(site=[f"site {code}" for code in codes], sex=["f", "m"] * 4_500)
    colouring = colouring_of(data, ("label", "site"), Style(), shape_by=("label", "sex"))
    numbers, counts = np.unique(codes, return_counts=True)
    assert [one.name for one in colouring.groups] == [f"site {number}" for number in numbers]
    assert [one.count for one in colouring.groups] == counts.tolist()
    *sites, more, _, female, male = legend_texts(colouring)
    assert (more, female, male) == (f"and {len(numbers) - len(sites) + 1:,} more", "f", "m")


def test_hiding_pooled_shapes_hides_the_groups_that_they_pool():
    data = table(kind=np.repeat(list("abcdefgh"), np.arange(8, 0, -1)))
    kind, nothing = ("label", "kind"), ("none", "")
    others = colouring_from(Source(data), Style(), nothing, kind).keys[0].groups[-1]
    looks = {"label:kind": Look(hidden=list(others.values))}
    after = colouring_from(Source(data, looks), Style(), nothing, kind)
    assert (others.name, after.keys[0].groups[-1].is_hidden) == ("3 others", True)
    assert set(np.array(data.labels["kind"])[after.shown]) == set("abcde")


@pytest.mark.parametrize(
    "values",
    [
        [np.nan] * 3,
        [2.0] * 3,
        [1, np.inf, 2],
        [-1e308, 0, 1e308],
        [1e-300, 1, 1e300],
        [0, 0, 0, 1e-9],
    ],
)
def test_awkward_quantities_get_sizes_and_a_legend(qapp, values):
    value = ("label", "value")
    colouring = colouring_of(table(value=np.array(values, float)), value, Style(), size_by=value)
    known = np.isfinite(values)
    assert ((colouring.sizes >= 0.5) & (colouring.sizes <= 2.5)).all()
    assert (np.diff(colouring.sizes[known]) >= 0).all()
    assert ("(blank)" in legend_texts(colouring)) == (not known.all())


def test_rows_that_are_not_on_the_map_stretch_no_ramp_and_are_in_no_legend(qapp):
    data, placed = table(mass=[1.0, 2, 3, 90], kind=list("aabc")), np.arange(4) < 3
    colouring = colouring_of(
        data, ("label", "mass"), Style(), shape_by=("label", "kind"), placed=placed
    )
    assert legend_texts(colouring) == ["mass", "kind", "a", "b"]
    assert colouring.span == (1, 3)


@pytest.mark.parametrize(("values", "least"), [([*range(1, 50), np.nan], 40), ([*"abc", ""], 20)])
def test_a_figure_takes_the_colours_for_white_paper_whatever_the_theme(values, least):
    source, mass = Source(table(mass=values)), ("label", "mass")
    light, dark = (colouring_from(source, Style(), mass, is_dark=one) for one in (False, True))
    assert np.abs(dark.colours.astype(int) - light.colours).max() > least
    assert np.array_equal(dark.for_print().colours, light.colours)
