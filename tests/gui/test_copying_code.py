"""Code that is copied from the window remakes its map and its figure."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtWidgets import QApplication

from lowdim.engine import load
from lowdim.gui import cli
from lowdim.gui.drawing.printing.figure import figure_bytes
from lowdim.gui.widgets.theme import theme

PROGRAM = "import sys; from lowdim.gui.cli import main; sys.exit(main())"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copied(user, what):
    QApplication.clipboard().clear()
    user.choose("Edit", f"Copy as {what}")
    user.settle()
    return QApplication.clipboard().text()


def exported(user):
    user.settle()
    return figure_bytes(user.bench.map.figures()["Map"], user.viewing.state.figure, ".png")


def taken(name):
    content = Path(name).read_bytes()
    Path(name).unlink()
    return content


def set_page(user, **changes):
    user.viewing.change(figure=replace(user.viewing.state.figure, dpi=90.0, **changes))


@pytest.mark.parametrize("source", ["file", "sample", "project"])
def test_copied_code_remakes_the_map(user, iris_csv, tmp_path, source, shell_words):
    if source == "sample":
        user.open_sample("s-curve", 90)
    else:
        user.window.open_file(iris_csv, roles={"sepal width": "ignored"})
        user.settle()
    values = {"magic_factor": 0.3, "back_off": False, "seed": 4, "metric": "cityblock"}
    user.run("sammon", optimizer="classic", iterations=20, **values)
    if source == "project":
        user.commands.runs.pin(3, np.array([1.0, 2.0]))
        user.settle()
        user.with_file(tmp_path / "work.lowdim", "File", "Save project")
    user.select([5])
    set_page(user)
    coords, names, figure = user.session.shown.coords, {}, exported(user)

    exec(copied(user, "Python"), names)
    assert_array_equal(names["result"].coords, coords)
    assert taken("map.png") == figure

    assert cli.main(shell_words(copied(user, "command"))[1:]) == 0
    assert_array_equal(load("map.csv").values, coords)
    assert taken("map.png") == figure


def test_a_worked_figure_is_remade_byte_for_byte_with_no_display(user, shell_words):
    user.open_sample("meadows")
    user.run("nonmetric-mds", starts=2)
    labels, viewing, arranging = user.session.data.labels, user.viewing, user.model.arranging
    groups = [("label", name) for name, one in labels.items() if isinstance(one[0], str)]
    numbers = [("label", name) for name, one in labels.items() if not isinstance(one[0], str)]
    first, second, third, *_ = sorted(set(labels[groups[0][1]]))
    viewing.change(colour_by=groups[0], size_by=numbers[0], fitted_columns=numbers, species_count=5)
    names = {third: 'a "b" & 50% c, 5%'}
    viewing.change_look(groups[0], hidden=[first], colours={second: "#aa00aa"}, names=names)
    for layer in ("Group hulls", "Species", "Row names", "Fitted labels and columns"):
        viewing.set_layer(layer, True)
    arranging.turn(25)
    arranging.flip(0)
    arranging.move_name(f"row:{user.session.data.names[-1]}", [3.0, -2.5])
    arranging.drop_name(f"row:{user.session.data.names[-2]}")
    user.bench.show_tab("Groups", False)
    user.settle()
    set_page(user, width=150.0, title="-Meadows", axis_titles=["", "Up"], facts=["test", "stress"])
    figure, words = exported(user), shell_words(copied(user, "command"))
    assert {"--test", "--fit", "--show", "--size", "--view"} <= set(words)

    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([sys.executable, "-c", PROGRAM, *words[1:]], env=blind, check=True)
    assert taken("map.png") == figure
    exec(copied(user, "Python"), {})
    assert taken("map.png") == figure


def test_the_dark_theme_changes_nothing_in_a_figure(user, shell_words):
    user.open_sample("s-curve", 200)
    user.run("pca")
    user.viewing.change(style=replace(user.viewing.state.style, palette="Greys"))
    set_page(user)
    before = theme.choice
    theme.choose("Dark")
    try:
        assert cli.main(shell_words(copied(user, "command"))[1:]) == 0
        assert taken("map.png") == exported(user)
    finally:
        theme.choose(before)


@pytest.mark.parametrize("cause", ["label", "selection"])
def test_what_no_option_can_carry_goes_by_the_project(user, tmp_path, shell_words, cause):
    user.open_sample("clusters", 60 if cause == "label" else 3_000)
    user.run("pca", dims=3)
    user.viewing.state.cameras.map.orbit(40, 10)
    if cause == "label":
        user.add_label("mine", ["a", "b", "c"] * 20)
        user.viewing.change(colour_by=("label", "mine"))
    else:
        user.select(range(2_500))
    set_page(user)

    assert not copied(user, "command") and "only a project" in user.complaint
    user.monkeypatch.setattr(
        "PySide6.QtWidgets.QFileDialog.getSaveFileName", lambda *_: (str(tmp_path / "w.lowdim"), "")
    )
    user.window.banner.offer.click()
    user.settle()

    assert cli.main(shell_words(QApplication.clipboard().text())[1:]) == 0
    assert taken("map.png") == exported(user)
