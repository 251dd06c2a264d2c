"""Judging a map."""

import csv

import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QFileDialog
from scipy import stats

from lowdim.engine import score, stability
from lowdim.gui.drawing.colours.variables import BY_ERROR
from lowdim.gui.drawing.scenes.regions import ELLIPSES, MEANS, Ellipses


def test_quality_errors_and_shepard_describe_the_map(user):
    user.open_sample("sphere")
    run = user.run("pca")
    user.until(lambda: run.errors is not None)
    shown = float(user.bench.show_tab("Trust").values["trustworthiness"].text())
    assert_allclose(shown, score(user.session.data, run.result)["trustworthiness"], atol=1e-3)
    user.viewing.change(colour_by=BY_ERROR)
    brightness = user.viewing.colouring.colours.sum(axis=1)
    assert brightness[run.errors.argmax()] > brightness[run.errors.argmin()]

    view = user.bench.show_tab("Shepard")
    user.settle()
    view.brush(QRectF(18, 0, 3, 2))
    first, second = user.viewing.highlights["shepard"][0].rows.T
    points, coords = user.session.data.values, run.result.coords
    assert np.linalg.norm(points[first] - points[second], axis=1).min() >= 18
    assert np.linalg.norm(coords[first] - coords[second], axis=1).max() <= 2


def test_the_window_gives_the_score_that_python_does(user):
    user.open_sample("wine")
    run = user.run("pca", metric="cosine")
    user.until(lambda: run.scores)
    assert run.scores == score(user.session.data, run.result)
    assert run.scores == score(user.session.data, run.result.coords, metric="cosine")


def ellipses(user):
    """The regions on the map, by what the legend calls them."""
    marks = user.bench.map.canvas.scene.marks
    return {mark.stroke.title: mark for mark in marks if isinstance(mark, Ellipses)}


def table_from(user, link, path):
    user.monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
    link.click()
    user.settle()
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_resampling_is_drawn_exported_and_saved(new_user, tmp_path):
    user = new_user()
    user.open_sample("wine")
    run, tab = user.run("pca"), user.bench.show_tab("Trust")
    user.until(tab.resampling.isVisible)
    user.settle()
    tab.resampling.start.click()
    user.settle()
    assert "55% of the variance" in tab.verdict.text()
    assert "beats all 19 shuffles" in tab.chance.text()
    assert "13 columns were drawn again" in tab.resampling.text.text()

    radii = table_from(user, tab.resampling.export, tmp_path / "radii.csv")
    expected = stability(user.session.data, run.result).radii
    assert_allclose([float(line["radius"]) for line in radii], expected, rtol=1e-5)
    stress = table_from(user, tab.measures.export, tmp_path / "measures.csv")[1]
    assert stress["measure"] == "kruskal_stress"
    assert float(stress["map"]) < float(stress["shuffled_least"])
    user.select([3, 100])
    drawn = ellipses(user)["95% of a row's refits (2 drawn)"]
    assert_allclose(drawn.centres, user.model.arranging.coords_of(run)[[3, 100]], atol=1e-5)

    user.with_file(tmp_path / "work.lowdim", "File", "Save project")
    other = new_user()
    other.open(tmp_path / "work.lowdim")
    again = other.bench.show_tab("Trust")
    other.until(again.resampling.isVisible)
    other.settle()
    assert again.resampling.text.text() == tab.resampling.text.text()
    assert again.chance.text() == tab.chance.text()
    assert_allclose(ellipses(other)["95% of a row's refits (2 drawn)"].axes, drawn.axes)


def test_stopping_keeps_the_refits_so_far(user):
    user.open_sample("iris")
    user.run("sammon")
    tab = user.bench.show_tab("Trust")
    user.until(tab.resampling.isVisible)
    user.settle()
    tab.resampling.start.click()
    user.until(lambda: user.session.analyses_of("stability"))
    assert tab.resampling.start.text() == "Stop"
    tab.resampling.start.click()
    user.settle()
    made = len(user.session.analyses_of("stability")[0].results["offsets"])
    assert made < 100 and f"of {made} refit" in tab.resampling.text.text()
    assert tab.resampling.start.text() == "Resample" and ellipses(user)


def test_the_two_regions_of_a_group_are_told_apart(user):
    user.open_sample("iris")
    user.run("pca")
    switches = user.bench.show_tab("Trust").regions.switches
    user.settle()
    for layer in (ELLIPSES, MEANS):
        switches[layer].click()
    user.settle()
    drawn = ellipses(user)
    spread, mean = drawn["Group spread: 95% if normal"], drawn["Group mean: 95% confidence"]
    # For 50 rows, Hotelling's limit is 6.514 and that of chi-square 5.991.
    ratios = np.linalg.det(mean.axes) / np.linalg.det(spread.axes)
    assert_allclose(ratios, [6.514 / 5.991 / 50] * 3, rtol=1e-3)

    sides = ["left" if x < 0 else "right" for x in user.session.result.coords[:, 0]]
    user.session.change_columns(user.session.data.with_label("side", sides, "lassoed"), "labelling")
    user.viewing.change(colour_by=("label", "side"))
    user.settle()
    assert list(ellipses(user)) == ["Group spread: 95% if normal"]
    assert not switches[MEANS].isEnabled()


def test_the_region_of_a_mean_counts_each_subject_once(user, tmp_path):
    rng, mouse = np.random.default_rng(0), np.arange(48) // 3
    values = rng.normal(size=(16, 4))[mouse] + 0.1 * rng.normal(size=(48, 4))
    labels = {"diet": np.where(mouse < 8, "fat", "lean"), "mouse": [f"m{n}" for n in mouse]}
    pl.DataFrame(labels | dict(zip("abcd", values.T, strict=True))).write_csv(tmp_path / "m.csv")
    user.open(tmp_path / "m.csv")
    run = user.run("pca")
    user.viewing.change(colour_by=("label", "diet"))
    user.viewing.set_layer(MEANS, True)
    user.settle()
    fat = ellipses(user)["Group mean: 95% confidence, by mouse"].axes[0]
    mice = user.model.arranging.coords_of(run)[:24].reshape(8, 3, 2).mean(axis=1)
    hotelling = 2 * 7 / 6 * stats.f.ppf(0.95, 2, 6)
    assert_allclose(fat.T @ fat, hotelling * np.cov(mice.T) / 8, rtol=1e-4)
