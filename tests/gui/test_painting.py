"""What reaches the pixels: in the plot, on the graphics card and in a figure."""

import numpy as np
import pyqtgraph as pg
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from scipy import ndimage

from lowdim.gui.drawing.camera import Bounds, Camera
from lowdim.gui.drawing.colours.colouring import Colouring, Style
from lowdim.gui.drawing.printing.figure import print_image
from lowdim.gui.drawing.printing.maps import scene_drawing
from lowdim.gui.drawing.printing.painter import pillow_image
from lowdim.gui.drawing.printing.settings import FigureSettings
from lowdim.gui.drawing.scenes.scene import Scene
from lowdim.gui.drawing.screen import picture
from lowdim.gui.drawing.screen.opengl_support import opengl_works
from lowdim.gui.drawing.screen.picture import Picture
from lowdim.gui.widgets.theme import DARK, LIGHT, rgb, theme

ORANGE, BLUE = (255, 169, 14), (0, 60, 255)
WAYS = ["plot", "projected", "opengl", "figure"]


def pixels_of(image):
    return np.array(pillow_image(image.convertToFormat(QImage.Format.Format_RGB32)), float)


def has(pixels, colour):
    """Where the colour is, at half its strength on white or more."""
    own, seen = 255 - np.array(colour), 255 - pixels
    strength = seen @ own / (own @ own)
    return (strength > 0.5) & (np.linalg.norm(seen - strength[..., None] * own, axis=-1) < 40)


@pytest.fixture
def show(qtbot, monkeypatch):
    monkeypatch.setattr(picture, "_OPENGL_DELAY", 0)
    monkeypatch.setattr(theme, "colours", LIGHT)

    def shown(way, coords, colours, selection=None, **looks):
        """The pixels, and the widget. A 3-D scene has the map upright."""
        if way == "opengl" and not opengl_works():
            pytest.skip("There is no OpenGL here.")
        if way in ("projected", "opengl"):
            coords = np.insert(coords, 1, 0, axis=1)
        colours = np.broadcast_to(np.uint8(colours), (len(coords), 3))
        looks.setdefault("shapes", np.zeros(len(coords), np.uint8))
        extent = Bounds(np.zeros(coords.shape[1]), np.full(coords.shape[1], 1.2))
        colouring = Colouring("", colours, **looks)
        scene = Scene(coords, colouring, Style(opacity=1), selection, bare=True, extent=extent)
        if way == "figure":
            page = FigureSettings(101.6, 101.6, 300, legend="none")
            return pixels_of(print_image(scene_drawing(scene, Camera()), page).content), None
        qtbot.addWidget(widget := Picture(opengl=way == "opengl"))
        widget.resize(400, 400)
        widget.show_scene(scene)
        widget.show()
        if way == "opengl":
            qtbot.waitUntil(lambda: widget.uses_opengl, timeout=60_000)
            qtbot.waitUntil(lambda: widget.surface.cloud.is_whole, timeout=60_000)
        return pixels_of(widget.grab().toImage()), widget

    return shown


@pytest.mark.parametrize("way", WAYS)
def test_sizes_shapes_and_hidden_rows(show, way):
    coords = np.array([[-1.0, 0], [-0.3, 0], [np.nan, np.nan], [0.3, 0], [1, 0]])
    sizes, shapes = np.float32([1, 2, 2, 2, 2]), np.uint8([0, 0, 0, 1, 2])
    blobs, count = ndimage.label(
        has(show(way, coords, ORANGE, sizes=sizes, shapes=shapes)[0], ORANGE)
    )
    assert count == 4
    boxes = sorted(ndimage.find_objects(blobs), key=lambda box: box[1].start)
    small, circle, triangle, square = (blobs[box] > 0 for box in boxes)
    assert circle.sum() / small.sum() == pytest.approx(4, rel=0.25)
    assert_allclose([one.mean() for one in (triangle, circle, square)], [0.55, 0.79, 1], atol=0.1)


@pytest.mark.parametrize("count", [3_000, 50_000])
@pytest.mark.parametrize("way", WAYS)
def test_rows_of_higher_priority_are_not_buried(show, way, count):
    coords = np.random.default_rng(0).uniform(-0.3, 0.3, (count, 2))
    is_rare = np.arange(count) < 30
    coords[:30] = (np.indices((5, 6)).reshape(2, -1).T - 2.5) / 10
    colours = np.where(is_rare[:, None], ORANGE, BLUE)
    pixels, _ = show(way, coords, colours, priority=is_rare.astype(float))
    assert ndimage.label(pixels[..., 0] > pixels[..., 2] + 50)[1] == 30


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize(("count", "chosen"), [(20, 1), (20, 10), (90_000, 1), (90_000, 45_000)])
@pytest.mark.parametrize("way", WAYS[:3])
def test_a_selection_stands_out(show, monkeypatch, way, count, chosen, colours):
    monkeypatch.setattr(theme, "colours", colours)
    selection = np.arange(count) < chosen
    coords = np.random.default_rng(0).uniform([0.3, -1], 1, (count, 2))
    coords[selection, 0] *= -1
    pixels, _ = show(way, coords, np.where(selection[:, None], ORANGE, BLUE), selection)
    vividness = np.linalg.norm(pixels - rgb(colours.paper), axis=-1)
    assert vividness[:, :200].max() > 1.5 * vividness[:, 200:].max() > 40


@pytest.mark.parametrize("way", WAYS[:3])
def test_points_are_drawn_where_the_pointer_finds_them(show, way):
    coords = np.array([[-0.5, -0.4], [0.1, 0.5], [0.6, -0.1]])
    _, widget = show(way, coords, ORANGE)
    widget.orbit(40, 20)
    before = widget.view()(widget.scene.coords)
    widget.zoom(1.5, QPointF(*before[1].tolist()))
    widget.pan(12, -7)
    page = widget.view()(widget.scene.coords)
    assert_allclose(page, before[1] + 1.5 * (before - before[1]) + [12, -7], atol=0.05)
    seen = has(pixels_of(widget.grab().toImage()), ORANGE)
    middles = np.fliplr(ndimage.center_of_mass(seen, ndimage.label(seen)[0], [1, 2, 3])) + 0.5
    assert_allclose(middles, page[page[:, 1].argsort()], atol=1)


def test_the_plots_own_axes_agree_with_the_points(qtbot):
    coords = np.array([[100.0, -3], [140, 12], [125, 5]])
    qtbot.addWidget(widget := Picture())
    widget.resize(500, 300)
    colouring = Colouring("", np.zeros((3, 3), np.uint8), np.zeros(3, np.uint8))
    widget.show_scene(Scene(coords, colouring, axis_names=["a", "b"]))
    widget.show()
    widget.zoom(1.3, QPointF(100, 100))
    widget.grab()
    box = widget.findChild(pg.PlotWidget).getViewBox()
    placed = [box.mapViewToScene(QPointF(*at)).toTuple() for at in coords.tolist()]
    assert_allclose(placed, widget.view()(coords), atol=1.5)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize(
    ("unit", "middle"), [(1e-200, 0), (1e-7, 0), (1, 1e12), (1e25, 0), (1e200, 0)]
)
def test_a_map_looks_the_same_in_any_unit(qtbot, monkeypatch, dims, unit, middle):
    monkeypatch.setattr(theme, "colours", LIGHT)
    coords = np.array([[0.0, 0, 0], [4, 1, 2], [1, 3, 4]])[:, :dims]
    colouring = Colouring("", np.uint8([BLUE] * 3), np.zeros(3, np.uint8))
    qtbot.addWidget(widget := Picture(opengl=False))
    widget.resize(500, 300)
    widget.show_scene(Scene(coords * unit + middle, colouring))
    widget.show()
    widget.zoom(0.9, QPointF(100, 100))
    page = widget.view()(widget.scene.coords)
    seen = pixels_of(widget.grab().toImage())
    assert all(seen[int(y), int(x), 0] < 150 for x, y in page)
    assert np.ptp(page, axis=0).min() > 100
