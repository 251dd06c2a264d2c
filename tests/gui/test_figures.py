"""Figures for print, read back from their files."""

import base64
import io
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image
from PySide6.QtCore import QPointF

from lowdim.engine import LowdimError, embed, sample
from lowdim.engine.core.exhibits import Chart
from lowdim.engine.data.coerce import as_dataset
from lowdim.gui.drawing.arrangement import Panels
from lowdim.gui.drawing.camera import Camera
from lowdim.gui.drawing.colours.colouring import Style, colouring_of, plain_colouring
from lowdim.gui.drawing.frames import Snapshot
from lowdim.gui.drawing.graphs import chart_graph
from lowdim.gui.drawing.marks.basic import Vectors
from lowdim.gui.drawing.printing.figure import figure_bytes, print_file, save_figure
from lowdim.gui.drawing.printing.graphs import graph_drawing
from lowdim.gui.drawing.printing.maps import map_drawing, scene_drawing
from lowdim.gui.drawing.printing.settings import PRESETS, FigureSettings
from lowdim.gui.drawing.scenes.layers import map_scene
from lowdim.gui.drawing.scenes.scene import Scene
from lowdim.gui.drawing.scenes.staging import Staging
from lowdim.gui.drawing.shepard import shepard_graph

pytestmark = pytest.mark.usefixtures("qapp")
COLUMN = FigureSettings(**PRESETS["One column"])
PLACES = ["auto", "right", "below", "above", "inside", "none"]


def staged(data, method="pca", colour=None, **shown):
    colouring = (
        colouring_of(data, ("label", colour), Style()) if colour else plain_colouring(len(data))
    )
    return Staging(data, colouring, embed(data, method), **shown)


def svg(drawing, chosen=COLUMN):
    return ElementTree.fromstring(figure_bytes(drawing, chosen, ".svg"))


def texts(root):
    return [text.text for text in root.iterfind(".//{*}text")]


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def towns(count):
    places = np.random.default_rng(3).normal(size=(count, 2))
    return replace(as_dataset(places), names=[f"Town {n}" for n in range(count)])


@pytest.fixture(scope="module")
def meadows():
    data = sample("meadows")
    label = next(title for title, values in data.labels.items() if isinstance(values[0], str))
    fitted = [("column", title) for title in data.columns[:2]]
    layers = {"Group hulls": True, "Species": True, "Row names": True}
    return staged(
        data, "nonmetric-mds", label, layers=layers, fitted_columns=fitted, species_count=8
    )


@pytest.mark.parametrize("legend", ["auto", "inside"])
def test_every_name_is_written_clear_of_the_others_and_of_the_points(meadows, legend):
    printed = print_file(map_drawing(meadows), replace(COLUMN, width=120, legend=legend), ".svg")
    (view,), written = printed.views, texts(ElementTree.fromstring(printed.content))
    assert printed.names_left_out == 0
    assert len(view.names) == len(meadows.data) + 8 + 2
    assert {*meadows.data.names, *(name.text for name in view.names)} <= set(written)
    boxes = [name.box for name in view.names]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    assert all(view.rect.contains(box) for box in boxes)
    points = [QPointF(*at) for at in view(meadows.result.coords).tolist()]
    assert not any(box.contains(point) for box in boxes for point in points)


def test_the_caller_learns_how_many_names_found_no_room(tmp_path):
    data = towns(150)
    drawing = map_drawing(staged(data, layers={"Row names": True, "Loadings": False}))
    left_out = save_figure(tmp_path / "map.svg", drawing, COLUMN)
    written = set(texts(ElementTree.parse(tmp_path / "map.svg")))
    assert left_out == len(set(data.names) - written) > 0


def test_the_legend_says_what_each_mark_is_and_no_more(meadows):
    keys = {"Convex hull", "Fitted variable", f"Species (8 of {len(meadows.data.columns)})"}
    assert keys <= set(texts(svg(map_drawing(meadows))))
    plain = replace(meadows, layers={}, fitted_columns=())
    assert keys.isdisjoint(texts(svg(map_drawing(plain))))


def test_a_group_that_is_out_of_view_is_not_in_the_legend():
    data = replace(as_dataset([[0, 0], [0, 1], [10, 0], [10, 1]]), labels={"end": list("aabb")})
    staging = staged(data, colour="end", layers={"Loadings": False, "Group names": False})
    shown = texts(svg(map_drawing(staging, Camera(zoom=2, pan_x=1))))
    assert len({"a", "b"} & set(shown)) == 1


def test_axes_and_facts_are_those_of_the_method(meadows):
    written = texts(svg(map_drawing(meadows)))
    assert {"NMDS1", "NMDS2", f"Stress = {meadows.result.objective:.3f}"} <= set(written)
    own = replace(COLUMN, facts=["distance"], axis_titles=["Wetness"])
    written = texts(svg(map_drawing(meadows), own))
    assert {"Wetness", "NMDS2", "Bray-Curtis distance"} <= set(written)
    assert not any("Stress" in text for text in written)

    data = as_dataset([[-2, 0], [2, 0], [0, 1], [0, -1]])
    staging = replace(staged(data), result=embed(data, "classical-mds", scale="none"))
    assert {"PCo1 (80.0%)", "PCo2 (20.0%)"} <= set(texts(svg(map_drawing(staging))))


def test_axes_whose_numbers_mean_nothing_have_none():
    drawing = map_drawing(staged(as_dataset(towns(40).numbers), "laplacian-eigenmaps"))
    assert texts(svg(drawing)) == ["Axis 1", "Axis 2"]
    assert len(texts(svg(drawing, replace(COLUMN, axes=True)))) > 5


@settings(max_examples=25)
@given(st.floats(-14, 14) | st.floats(-200, 200), st.floats(0.05, 20), st.floats(60, 250))
def test_numbers_on_the_axes_tell_the_true_scale(power, shape, width):
    coords = np.array([[0, 0], [1, shape]]) * 10**power
    scene = Scene(coords, plain_colouring(2), axis_names=["x", "y"])
    root = svg(scene_drawing(scene, Camera()), FigureSettings(width))
    dots = [[float(dot.get(key)) for key in ("cx", "cy")] for dot in root.iterfind(".//{*}circle")]
    numbers = [one for one in root.iterfind(".//{*}text") if one.text not in "xy"]
    foot = max(float(one.get("y")) for one in numbers)
    up = np.array(
        [(float(one.get("y")), number(one.text)) for one in numbers if float(one.get("y")) < foot]
    )
    assert len(up) >= 2
    per_unit = np.ptp(up[:, 1]) / np.ptp(up[:, 0])
    assert_allclose(np.ptp(dots, axis=0) * per_unit, coords[1], rtol=0.01)


@pytest.mark.parametrize("preset", PRESETS)
def test_text_has_its_size_in_points_on_a_page_of_the_true_width(meadows, preset):
    chosen = FigureSettings(**PRESETS[preset], font="Times New Roman")
    root = svg(map_drawing(meadows), chosen)
    assert root.get("width") == f"{chosen.width:g}mm"
    points_per_unit = chosen.width / 25.4 * 72 / float(root.get("viewBox").split()[2])
    for text in root.iterfind(".//{*}text"):
        assert float(text.get("font-size")) * points_per_unit == pytest.approx(
            chosen.text_size, 1e-3
        )
        assert re.fullmatch("'Times New Roman', .*, serif", text.get("font-family"))
        assert text.get("fill-opacity") == "1"
    hulls = [
        group
        for group in root.iterfind(".//{*}g[@clip-path]")
        if group.find(".//{*}polyline") is not None
    ]
    assert hulls


@settings(max_examples=15)
@given(st.text(st.characters(), min_size=1, max_size=12), st.sampled_from(PLACES))
@example("a\x01<b>&\"']]>\x00\ud800\uffff", "auto")
def test_an_svg_is_valid_whatever_its_labels_hold(text, legend):
    data = replace(towns(4), names=[f"{text}{n}" for n in range(4)], labels={text: [text, "b"] * 2})
    chosen = replace(COLUMN, title=text, axis_titles=[text], font=text, legend=legend)
    root = svg(map_drawing(staged(data, colour=text)), chosen)
    assert len(root.findall(".//{*}circle")) >= 4
    assert root.find(".//{*}b") is None


def test_runs_are_lettered_panels_and_a_split_map_shares_its_axes(meadows):
    plain = replace(meadows, layers={}, fitted_columns=())
    both = map_drawing(
        [plain, replace(plain, result=embed(plain.data, "pca"))], names=["One", "Two"]
    )
    printed = print_file(both, FigureSettings(), ".svg")
    written = texts(ElementTree.fromstring(printed.content))
    assert {"a", "One", "b", "Two", "NMDS1"} <= set(written)
    assert written.count(plain.colouring.title) == 1
    assert not printed.views[0].rect.intersects(printed.views[1].rect)

    codes = np.arange(len(plain.data)) % 2
    split = map_drawing(replace(plain, panels=Panels(codes, ["even", "odd"])))
    printed = print_file(split, FigureSettings(), ".svg")
    assert [view.rows.tolist() for view in printed.views] == [
        np.flatnonzero(codes == n).tolist() for n in (0, 1)
    ]
    assert printed.views[0].scale == pytest.approx(printed.views[1].scale)
    assert texts(ElementTree.fromstring(printed.content)).count("NMDS2") == 1


def test_every_panel_has_the_arrows_and_species_of_the_whole_map(meadows):
    def arrows(scene):
        marks = (mark for mark in scene.marks if isinstance(mark, Vectors))
        return [np.vstack(mark.ends(scene.bounds)) for mark in marks]

    codes, last = np.arange(len(meadows.data)) % 2, Snapshot.of(meadows.result)
    split = replace(meadows, panels=Panels(codes, ["even", "odd"]))
    (whole,), grid = arrows(map_scene(meadows, last)), map_scene(split, last)
    shifts = (grid.coords - meadows.result.coords)[:2]
    assert_allclose(arrows(grid), whole + shifts[:, None], atol=1e-9)

    printed = print_file(map_drawing(split), FigureSettings(), ".svg")
    for view in printed.views:
        kinds = Counter(name.key.partition(":")[0] for name in view.names if name.box)
        assert kinds == {"row": 15, "mark": 8, "arrow": 2}


def test_in_a_cloud_names_stay_at_their_arrows_and_no_group_name_hides_one():
    staging = staged(sample("iris"), colour="species")
    (view,) = print_file(map_drawing(staging), FigureSettings(), ".svg").views
    assert len(view.names) == 4
    for name in view.names:
        assert not name.leader or name.leader.length() < 2.5 * name.box.height()
    boxes = [tag.box.translated(*view(tag.place[None])[0].tolist()) for tag in view.tags]
    origin, shares = view(np.zeros((1, 2))), np.linspace(0, 1, 50)[:, None]
    along = np.vstack([origin + shares * (name.at - origin) for name in view.names])
    assert len(boxes) == 3
    assert not any(box.contains(*at) for box in boxes for at in along.tolist())


def test_the_legend_explains_hollow_points_only_if_some_are_drawn_and_gives_their_cause():
    def legend(values, treat_as):
        data = as_dataset(values)
        result = embed(data, "pca", treat_as=treat_as)
        panels = Panels(np.arange(len(data)) % 2, ["even", "odd"])
        staging = Staging(data, plain_colouring(len(data)), result, panels=panels)
        return " ".join(texts(svg(map_drawing(staging), FigureSettings())))

    values = np.random.default_rng(0).poisson(200, (12, 5)).astype(float)
    values[0] //= 50
    assert "Very few reads" in legend(values, "reads")
    values[0] = np.nan
    assert "Blanks" not in legend(values, "measurements")
    values[1, 1] = np.nan
    assert "Blanks filled in" in legend(values, "measurements")


def crowd():
    coords = np.random.default_rng(0).normal(size=(12_000, 2))
    return scene_drawing(
        Scene(coords, plain_colouring(len(coords)), axis_names=["x", "y"]), Camera()
    )


def darkness(picture):
    return 255 - np.array(
        Image.open(picture).convert("L").resize((60, 45), Image.Resampling.BOX), float
    )


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="poppler is not installed")
@pytest.mark.parametrize("kind", ["map", "shepard", "bars", "crowd"])
def test_a_figure_is_the_same_as_a_pdf_and_at_any_resolution(meadows, tmp_path, kind):
    bars = Chart("", "x", "y", np.arange(3), np.array([3, -1, 2]), True, ("one", "two", "three"))
    drawing = {
        "map": lambda: map_drawing(meadows),
        "shepard": lambda: graph_drawing(shepard_graph(meadows.result)),
        "bars": lambda: graph_drawing(chart_graph(bars)),
        "crowd": crowd,
    }[kind]()
    page = FigureSettings(101.6, 76.2, 300)
    save_figure(pdf := tmp_path / "figure.pdf", drawing, page)
    done = subprocess.run(["pdftoppm", "-png", "-r", "300", pdf], capture_output=True, check=True)
    assert not done.stderr
    printed = darkness(io.BytesIO(done.stdout))
    for dpi in (150, 600):
        pixels = darkness(io.BytesIO(figure_bytes(drawing, replace(page, dpi=dpi), ".png")))
        assert np.corrcoef(pixels.ravel(), printed.ravel())[0, 1] > 0.97
        assert pixels.sum() == pytest.approx(printed.sum(), rel=0.2)
    words = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode()
    assert drawing.axis_titles(page)[0] in words


def test_a_crowd_is_one_image_at_the_chosen_resolution_among_vectors():
    root = svg(crowd(), replace(COLUMN, dpi=300))
    (image,) = root.iterfind(".//{*}image")
    packed = image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2]
    inches = float(image.get("width")) / COLUMN.units_per_mm / 25.4
    assert Image.open(io.BytesIO(base64.b64decode(packed))).width == pytest.approx(
        300 * inches, abs=1
    )
    assert "x" in texts(root) and root.find(".//{*}circle") is None


@pytest.mark.parametrize(
    "changes", [{"width": 20, "text_size": 40}, {"width": float("nan")}, {"dpi": 1e6}]
)
def test_a_figure_that_cannot_be_made_is_refused(meadows, changes):
    with pytest.raises(LowdimError):
        figure_bytes(map_drawing(meadows), replace(COLUMN, **changes), ".png")
