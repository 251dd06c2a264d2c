import threading
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from lowdim.engine import fit_variables, group_test, load
from lowdim.engine.runtime.progress import report
from lowdim.engine.statistics import groups
from lowdim.gui.drawing.marks.basic import Texts, Vectors

TREATMENT = "<b>diet</b> & co"


@pytest.fixture
def study(user, tmp_path):
    """Twelve mice, each counted at three visits. The diet matters, and the cage's side does not."""
    rng, mouse = np.random.default_rng(0), np.arange(36) // 3
    level = rng.normal(size=(12, 14))[mouse] / 3 + np.outer(mouse < 6, [1, -1] * 7)
    counts = rng.poisson(np.exp(level)) * (rng.random(level.shape) < 0.8)
    labels = {
        TREATMENT: np.where(mouse < 6, "fat", "lean"),
        "mouse": [f"m{n}" for n in mouse],
        "visit": ["first", "second", "third"] * 12,
        "side": rng.choice(["left", "right"], 36),
    }
    species = {f"Microbe {letter}": counts[:, n] for n, letter in enumerate("abcdefghijklmn")}
    pl.DataFrame(labels | species).write_csv(tmp_path / "mice.csv")
    user.window.open_with("", lambda: replace(load(tmp_path / "mice.csv"), treat_as="abundances"))
    user.settle()
    user.run("classical-mds")
    return user


def opened(user, title):
    view = user.bench.show_tab(title)
    user.settle()
    return view


def click_label(user, view, name):
    (item,) = view.labels.findItems(name, Qt.MatchFlag.MatchExactly)
    at = view.labels.visualItemRect(item).center()
    QTest.mouseClick(view.labels.viewport(), Qt.MouseButton.LeftButton, pos=at)
    user.settle()


def pick(user, box, text):
    box.setCurrentIndex(place := box.findText(text))
    assert place >= 0
    box.activated.emit(place)
    user.settle()


def exported(user, link, path):
    user.monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
    link.click()
    user.settle()
    return pl.read_csv(path)


def crosses(user):
    marks = user.bench.map.canvas.scene.marks
    found = (mark for mark in marks if isinstance(mark, Texts) and mark.crossed)
    return {name: at for mark in found for name, at in zip(mark.texts, mark.places, strict=True)}


def test_a_click_on_a_label_tests_it_under_its_design(study, tmp_path):
    view = opened(study, "Groups")
    assert view.inquiry.answer["design"] == "nested"
    assert "&lt;b&gt;diet" in view.sentence.text()
    click_label(study, view, "visit")
    view.copy.click()
    expected = group_test(study.session.result, "visit")
    assert QApplication.clipboard().text() == expected["sentence"]
    assert "within each mouse" in expected["sentence"]
    assert study.viewing.colour_by == ("label", "visit") and view.table.rowCount() == 6
    table = exported(study, view.export, tmp_path / "test.csv")
    assert table["p_holm"].to_list()[3:] == pytest.approx(
        [one["p_holm"] for one in expected["pairs"]]
    )

    pick(study, view.shuffling.scheme, "freely")
    assert view.inquiry.answer["design"] == "free"
    click_label(study, view, TREATMENT)
    pick(study, view.after, "mouse")
    assert "follows from" in view.sentence.text() and not view.table.rowCount()
    assert not study.complaint


def test_a_test_is_saved_and_follows_the_labels(study, new_user, tmp_path, monkeypatch):
    view = opened(study, "Groups")
    click_label(study, view, "side")
    pick(study, view.after, "visit")
    sentence = view.sentence.text()
    study.with_file(tmp_path / "mice.lowdim", "File", "Save project")

    other = new_user()
    with monkeypatch.context() as patch:
        patch.delattr(groups.GroupTest, "in_stages")
        other.open(tmp_path / "mice.lowdim")
        view = opened(other, "Groups")
    assert view.sentence.text() == sentence and view.after.currentText() == "visit"

    data = other.session.data
    sides = np.where(other.session.result.coords[:, 0] > 0, "left", "right").tolist()
    other.session.change_columns(data.with_label("side", sides, "drawn on the map"), "labelling")
    other.settle()
    assert "no p-value" in view.sentence.text() and "drawn on the map" in view.sentence.text()
    other.session.undo.undo()
    other.settle()
    assert view.sentence.text() == sentence


def test_a_stopped_test_keeps_its_sentence_and_can_go_on(study, monkeypatch):
    anosim, may_end = groups.anosim, threading.Event()

    def slow(*given):
        while not may_end.wait(0.002):
            report("Shuffling")
        return anosim(*given)

    monkeypatch.setattr(groups, "anosim", slow)
    view = study.bench.show_tab("Groups")
    study.until(lambda: view.inquiry.answer)
    view.stop.click()
    study.settle()
    assert "PERMANOVA" in view.sentence.text() and view.stop.text() == "Go on"
    may_end.set()
    view.stop.click()
    study.settle()
    assert view.inquiry.answer["anosim_r"] > 0 and not view.stop.isVisible()


def test_ticked_variables_are_drawn_and_the_switch_keeps_the_significant(study, tmp_path):
    view, fits = opened(study, "Drivers"), fit_variables(study.session.result)
    assert fits[TREATMENT]["p"] < 0.05 < min(fits["side"]["p"], fits["visit"]["p"])
    view.untick.click()
    view.search.setText("microbe c")
    box = view.table.visualRect(view.table.lines.index(0, 0))
    at = QPoint(box.left() + 9, box.center().y())
    QTest.mouseClick(view.table.viewport(), Qt.MouseButton.LeftButton, pos=at)
    view.tick_labels.click()
    study.settle()
    (arrows,) = (one for one in study.bench.map.canvas.scene.marks if isinstance(one, Vectors))
    fit = fits["Microbe c"]
    assert_allclose(arrows.vectors, [np.sqrt(fit["r2"]) * np.array(fit["direction"])])
    assert_allclose(crosses(study)["side: left"], fits["side"]["centroids"]["left"])

    view.significant.click()
    study.bench.drawer.close()
    study.run("sammon")
    assert f"{TREATMENT}: fat" in crosses(study) and "side: left" not in crosses(study)
    table = exported(study, opened(study, "Drivers").export, tmp_path / "fits.csv")
    assert table.filter(source="column")["p"].null_count() == 14


def test_species_are_drawn_for_any_method_and_as_many_as_asked(study, tmp_path):
    view = opened(study, "Drivers")
    view.untick.click()
    view.species_count.setValue(4)
    study.settle()
    counts, coords = study.session.data.numbers, study.session.result.coords
    assert len(crosses(study)) == 4
    for name, place in crosses(study).items():
        weights = counts[:, study.session.data.columns.index(name)]
        assert_allclose(place, np.average(coords, axis=0, weights=weights))
    study.run("correspondence")
    assert len(crosses(study)) == 4
    assert exported(study, view.export_species, tmp_path / "species.csv").shape == (14, 4)


def test_one_click_tests_a_column_of_codes_as_groups(user, tmp_path):
    rng, diet = np.random.default_rng(1), np.arange(40) % 4 + 1
    sizes = {name: rng.normal(diet, 1).round(2) for name in ("weight", "length", "girth")}
    pl.DataFrame(sizes | {"Feed": diet}).write_csv(tmp_path / "chicks.csv")
    user.open(tmp_path / "chicks.csv")
    user.run("pca")
    view = opened(user, "Groups")
    assert "Feed" in user.session.data.columns and ">Feed<" in view.codes.text()
    view.codes.linkActivated.emit("0")
    user.until(lambda: view.inquiry.answer and not view.inquiry.is_busy)
    expected = group_test(load(tmp_path / "chicks.csv", roles={"Feed": "group"}), "Feed")
    assert view.inquiry.answer["sentence"] == expected["sentence"] and expected["p"] < 0.05
    assert view.codes.isHidden() and user.viewing.colour_by == ("label", "Feed")


def test_the_tabs_follow_the_legend(study, tmp_path):
    view, visit = opened(study, "Groups"), ("label", "visit")
    click_label(study, view, "visit")
    study.viewing.change_look(visit, names={"first": "baseline"}, hidden=["third"])
    study.select([0, 1])
    study.pause(0.05)
    assert view.table.item(3, 0).text() == "baseline and second"
    assert exported(study, view.export, tmp_path / "test.csv")["of"][3] == "baseline and second"
    assert "includes 12 hidden rows" in view.notes.text()
    # Even beside the inspector.
    assert view.table.columnWidth(0) > view.fontMetrics().horizontalAdvance("PERMANOVA")

    study.viewing.change(fitted_columns=[visit])
    drivers = opened(study, "Drivers")
    assert set(crosses(study)) == {"baseline", "second"} and "hidden" in drivers.message.text()
    study.viewing.change(colour_by=("label", "side"))
    study.settle()
    assert set(crosses(study)) == {"visit: baseline", "visit: second"}
    study.model.arranging.change(split_by=("label", "side"))
    study.settle()
    assert set(crosses(study)) == {"visit: baseline", "visit: second"}


def test_an_answer_does_not_outlive_its_rows(study):
    view = opened(study, "Groups")
    study.bench.drawer.close()
    study.viewing.set_layer("Group hulls", True)
    study.open_sample("iris")
    assert view.inquiry.answer is None
    study.run("pca")
    assert "species" in opened(study, "Groups").sentence.text()


def test_the_arrows_of_a_biplot_are_not_drawn_twice(user):
    user.open_sample("iris")
    user.run("pca")
    opened(user, "Drivers")
    assert user.viewing.state.fitted_columns == [("label", "species")]
