"""Tables, figures, reports and code, through the window."""

import csv
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from PySide6.QtWidgets import QApplication, QFileDialog
from scipy import ndimage

from lowdim.engine import load, sample
from lowdim.engine.data.coerce import as_dataset
from lowdim.gui.dialogs.figure import FigureDialog
from lowdim.gui.drawing.printing.figure import save_figure
from lowdim.gui.drawing.printing.settings import FigureSettings

AWKWARD = ["a<b&c", "<b>x</b>", 'q"r,s', "Ünï 水", "=1+1", "two\nlines"]


def rendered(path):
    """A figure as pixels, four to each of the page's units."""
    if path.suffix == ".pdf":
        if not shutil.which("pdftoppm"):
            pytest.skip("poppler is not installed")
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", "384", path, path], check=True)
        path = path.with_name(f"{path.name}.png")
    elif path.suffix == ".svg":
        from PySide6.QtGui import QImage, QPainter
        from PySide6.QtSvg import QSvgRenderer

        renderer = QSvgRenderer(str(path))
        image = QImage(
            (renderer.viewBoxF().size() * 384 / 108).toSize(), QImage.Format.Format_RGB32
        )
        with QPainter(image) as painter:
            renderer.render(painter)
        image.save(str(path := path.with_suffix(".png")))
    return np.array(Image.open(path).convert("RGB"), int)


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_square_is_four_markers_on_a_page_of_the_right_size(user, tmp_path, suffix):
    user.window.open_with("", lambda: as_dataset([[0, 0], [0, 1], [1, 0], [1, 1]]))
    user.settle()
    coords = user.run("sammon").result.coords
    save_figure(
        path := tmp_path / f"square{suffix}",
        user.bench.figures()["Map"],
        FigureSettings(101.6, 76.2, 384),
    )
    assert suffix == ".png" or (
        b"/Image" not in path.read_bytes().replace(b"/ImageB", b"").replace(b"/ImageC", b"")
        and b"<image" not in path.read_bytes()
    )

    pixels = rendered(path)

    assert pixels.shape[:2] == (3 * 384, 4 * 384)
    blobs, count = ndimage.label(pixels[..., 2] - pixels[..., 0] > 80)
    assert count == 4
    down, across = np.array(ndimage.center_of_mass(blobs > 0, blobs, range(1, 5))).T
    found = np.column_stack([across - across.mean(), down.mean() - down])
    found *= np.linalg.norm(coords) / np.linalg.norm(found)
    assert np.linalg.norm(found[:, None] - coords, axis=2).min(axis=0).max() < 0.01


def test_users_text_stays_text(user, tmp_path):
    data = replace(sample("clusters", 60), labels={"<i>kind": AWKWARD * 10}, title="a&<b>.csv")
    user.window.open_with("", lambda: data)
    user.settle()
    user.run("sammon")
    flat = {" ".join(text.split()) for text in AWKWARD}

    save_figure(tmp_path / "map.svg", user.bench.figures()["Map"], FigureSettings(title="<u>&"))
    spans = ElementTree.parse(tmp_path / "map.svg").iterfind(".//{*}text")
    written = "".join(span.text for span in spans)
    assert all(text in written for text in flat | {"<u>&"})


def test_every_view_makes_a_figure(user, tmp_path, monkeypatch):
    user.open_sample("iris")
    user.run("pca")
    user.run("sammon")
    user.choose("View", "All runs side by side")
    user.choose("File", "Export a figure")
    user.until(lambda: len(user.bench.figures()) == 7)
    for title, drawing in user.bench.figures().items():
        save_figure(tmp_path / "view.svg", drawing, FigureSettings(101.6, 76.2))
        assert np.ptp(rendered(tmp_path / "view.svg"), axis=2).max() > 100, f"{title} has no colour"

    dialog = user.window.findChild(FigureDialog)
    dialog.page.width_box.setValue(50.8)
    dialog.page.dpi.setValue(300)
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "fig"), "PNG image (*.png)")
    )
    dialog.save.click()
    user.settle()
    assert Image.open(tmp_path / "fig.png").width == 600
    user.choose("Edit", "Copy picture")
    user.settle()
    assert not QApplication.clipboard().image().isNull()


def test_tables_are_exported(user, tmp_path):
    user.open_sample("helix", 40)
    run = user.run("sammon", iterations=6)
    user.session.select(np.arange(40) < 7)
    for name, file in [
        ("Error curve", "e.csv"),
        ("Scoreboard", "s.csv"),
        ("Distance matrix", "d.csv"),
        ("Export the selection", "p.npy"),
    ]:
        user.with_file(tmp_path / file, "File", "Export more", name)
    assert_allclose(
        np.loadtxt(tmp_path / "e.csv", delimiter=",", skiprows=1)[-1], [6, run.result.objective]
    )
    assert next(csv.DictReader((tmp_path / "s.csv").open()))["method"] == "sammon"
    points = user.session.data.values
    assert_allclose(
        load(tmp_path / "d.csv").distances[0], np.linalg.norm(points - points[0], axis=1)
    )
    assert_array_equal(np.load(tmp_path / "p.npy"), points[:7])
