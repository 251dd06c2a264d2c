import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from lowdim.engine import embed, load
from lowdim.gui.dialogs.row_filter import RowFilterDialog

DIETS = ["none", "hay", "farmer's mix", ""] * 6


@pytest.fixture
def reads(tmp_path):
    random = np.random.default_rng(0)
    means = np.exp(random.normal(3, 2, 30) + random.normal(0, 0.5, (24, 30)))
    depths = np.r_[0.002, np.geomspace(1, 8, 23)][:, None]
    frame = pl.DataFrame(random.poisson(means * depths), schema=[f"ASV{n}" for n in range(30)])
    frame.with_columns(diet=pl.Series(DIETS)).write_csv(path := tmp_path / "gut.csv")
    return path


def shown(user):
    return [row.text for row in user.bench.data_panel.steps.rows]


def click(user, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    user.settle()


def pick(user, menu, *names):
    for name in names:
        menu.aboutToShow.emit()
        (action,) = (one for one in menu.actions() if one.text().replace("&", "") == name)
        menu = action.menu()
    action.trigger()
    user.settle()


def treat_as(user, title):
    box = user.bench.data_panel.steps.kind
    box.setCurrentText(title)
    box.activated.emit(box.currentIndex())
    user.settle()


def test_steps_are_shown_edited_and_saved(user, new_user, reads, tmp_path):
    user.open(reads)
    panel = user.bench.data_panel.steps
    assert panel.kind.currentText() == "Microbial reads"
    assert shown(user) == ["Shares of the row", "Square root", "Bray-Curtis distance"]
    pick(user, panel.rows[1].menu, "Fourth root")
    user.monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("20", True))
    pick(user, panel.adder.menu(), "Choose columns", "The … most variable columns")
    pick(user, panel.rows[2].menu, "Move up")
    click(user, panel.rows[0].remove)
    steps = ["most-variable=20", "fourth-root", "braycurtis"]
    assert_allclose(user.run().result.coords, embed(load(reads), steps=steps).coords)
    user.with_file(tmp_path / "work.lowdim", "File", "Save project")
    (other := new_user()).open(tmp_path / "work.lowdim")
    assert shown(other) == shown(user) and len(shown(user)) == 3
    click(user, panel.reset)
    assert shown(user)[0] == "Shares of the row" and not panel.reset.isVisible()


def test_a_filter_outlasts_runs_methods_and_kinds(user, reads):
    user.open(reads)
    pick(user, user.bench.data_panel.steps.adder.menu(), "Choose rows", "Rows where …")
    dialog = user.window.findChild(RowFilterDialog)
    (item,) = dialog.groups.findItems("farmer's mix", Qt.MatchFlag.MatchStartsWith)
    item.setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert dialog.count.text() == "18 of 24 rows are kept."
    click(user, dialog.ok)
    user.settings.choose_method("pca")
    treat_as(user, "Gene or protein levels")
    assert shown(user)[1:3] == ["Equal totals", "Log(1 + x)"]
    for _ in range(2):
        assert_array_equal(np.isnan(user.run().result.coords[:, 0]), np.array(DIETS) == DIETS[2])


def test_a_finding_is_cured_by_one_click(user, reads):
    user.open(reads)
    user.run()
    click(user, user.bench.findings.cures[-1])
    assert np.flatnonzero(np.isnan(user.session.result.coords[:, 0])).tolist() == [0]
    treat_as(user, "Measurements")
    user.settings.set("scale", "none")
    assert user.run().result.notes[0].startswith("Row totals explain")
    click(user, user.bench.findings.cures[0])
    assert "Equal totals" in shown(user) and len(user.session.runs) == 4


def test_the_step_just_chosen_wins_over_a_distance_that_refuses_it(user, reads):
    user.open(reads)
    pick(user, user.bench.data_panel.steps.rows[1].menu, "Centred log-ratio")
    assert shown(user)[1:] == ["Centred log-ratio", "Euclidean distance"]


def test_row_totals_colour_the_map(user, reads):
    user.open(reads)
    user.viewing.change(colour_by=("summary", "row total"))
    user.settle()
    totals = load(reads).values.sum(axis=1)
    assert user.viewing.colouring.span == (totals.min(), totals.max())
    assert f"row total: {totals[3]:g}" in user.model.describe(3).text


def test_rows_and_columns_swap_and_swap_back(user, reads):
    user.open(reads)
    pick(user, user.bench.data_panel.steps.adder.menu(), "Swap rows and columns")
    assert user.session.data.names[0] == "ASV0" and len(user.run().result.coords) == 30
    click(user, user.bench.data_panel.steps.rows[0].remove)
    assert user.session.data.labels["diet"] == DIETS
    user.open_sample("wine")
    pick(user, user.bench.data_panel.steps.adder.menu(), "Swap rows and columns")
    assert len(user.run().result.coords) == 13


def test_one_more_sample_is_added_to_a_table_of_genes(user, tmp_path):
    counts = np.random.default_rng(0).poisson(np.geomspace(2, 900, 60)[:, None], (60, 7))
    frame = pl.DataFrame(counts, schema=list("abcdefg"))
    frame = frame.insert_column(0, pl.Series("gene", [f"ENSG{n:011}" for n in range(60)]))
    frame.drop("g").write_csv(tmp_path / "first.csv")
    frame.select("gene", "g").write_csv(tmp_path / "more.csv")
    user.open(tmp_path / "first.csv")
    expected = user.run().result.transform(counts[:, 6])
    user.with_file(tmp_path / "more.csv", "File", "Add rows from a file")
    assert_allclose(user.session.result.coords[6:], expected)


def test_a_survey_with_no_numbers_shows_in_every_tab(user, tmp_path):
    answers = np.random.default_rng(0).choice(["tea", "milk", "juice"], (40, 6))
    pl.DataFrame(answers, schema=list("abcdef")).write_csv(tmp_path / "drinks.csv")
    user.open(tmp_path / "drinks.csv")
    assert shown(user) == ["Gower distance"]
    assert np.isfinite(user.run().result.coords).all()
    user.session.select(np.arange(40) < 9)
    for tab in ("Shepard", "Trust", "Dimension", "Table"):
        user.bench.show_tab(tab)
        user.settle()
    user.with_file(tmp_path / "drinks.lowdim", "File", "Save project")
    user.open(tmp_path / "drinks.lowdim")
    assert not user.complaint and len(user.session.runs) == 1


def test_a_filter_takes_thousands_with_a_comma_and_asks_for_a_tick(user, reads):
    user.open(reads)
    user.commands.steps.choose_step("where")
    dialog = user.window.findChild(RowFilterDialog)
    for item in dialog.groups.findItems("", Qt.MatchFlag.MatchContains):
        item.setCheckState(Qt.CheckState.Unchecked)
    user.settle()
    assert dialog.count.text() == "Tick the groups to keep." and not dialog.ok.isEnabled()

    dialog.by.setCurrentText("row total")
    QTest.keyClicks(dialog.low, "10,000")
    user.settle()
    deep = np.count_nonzero(load(reads).values.sum(axis=1) >= 10_000)
    assert 0 < deep < 23 and dialog.count.text() == f"{deep} of 24 rows are kept."
