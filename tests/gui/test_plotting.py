"""Figures from the command line and from Python."""

import re
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from lowdim.engine import LowdimError, embed, group_test, open_project, sample, save_project
from lowdim.engine.cli import mapping
from lowdim.engine.core.exhibits import Arrows, Cells, Links, Net
from lowdim.gui import plot
from lowdim.gui.cli import main
from lowdim.gui.drawing.animation.settings import Motion
from lowdim.gui.drawing.colours.palettes import PALETTES
from lowdim.gui.drawing.printing.figure import print_file
from lowdim.gui.drawing.printing.maps import map_drawing
from lowdim.gui.drawing.printing.settings import PRESETS, Fact, LegendPlace
from lowdim.gui.plotting.options import EXHIBITS, OPTIONS, word_for

MANUAL = Path(__file__).parents[2] / "docs" / "plotting.md"
IRIS = "embed sample:iris --method pca"


@pytest.fixture(autouse=True)
def in_own_folder(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words_in(svg):
    tree = ElementTree.fromstring(svg if isinstance(svg, bytes) else Path(svg).read_bytes())
    return " ".join(" ".join(one.itertext()) for one in tree.iterfind(".//{*}text")).replace(
        "\xa0", " "
    )


@pytest.mark.parametrize(
    ("flags", "pixels"),
    [
        ("--size 8.5x8 --dpi 127", (425, 400)),
        ("--size 4x3in --dpi 100", (400, 300)),
        ("--size 800x500px --dpi 150", (800, 500)),
        ("--size 801x600px", (801, 600)),
        ("--size 85mmx80 --dpi 127", (425, 400)),
        ("--size slide --dpi 50", (500, 281)),
    ],
)
def test_a_figure_has_the_size_that_was_asked(flags, pixels):
    assert main(f"{IRIS} --plot m.png {flags}".split()) == 0
    with Image.open("m.png") as image:
        assert image.size == pixels


@pytest.mark.parametrize("size", ["400x300px", "800x600px", "3000x2000px"])
def test_a_size_in_pixels_leaves_the_map_most_of_the_page(size):
    figure = plot(embed(sample("iris"), "pca"), size=size)
    printed = print_file(map_drawing(figure.stagings), page := figure.description.figure, ".svg")
    assert printed.views[0].rect.width() > 0.6 * page.width * page.units_per_mm


def test_the_options_reach_the_page():
    flags = "--title Flowers --y-title Upward --show hulls,ellipses --hide loadings --test species"
    assert main([*f"{IRIS} --plot m.svg {flags}".split(), "--fit", "petal width"]) == 0
    text, f = words_in("m.svg"), group_test(sample("iris"), "species")["f"]
    for part in ("Flowers", "Upward", "hull", "spread", "petal width", f"F = {f:.0f}", "setosa"):
        assert part in text
    assert "sepal length" not in text


def test_axes_flips_and_turns_move_the_points():
    result = embed(sample("iris"), "pca", dims=3)
    (staging,) = (figure := plot(result, axes="1,3", flip="x", turn=90)).stagings
    (view,) = print_file(map_drawing(staging), figure.description.figure, ".svg").views
    x, _, z = result.coords.T
    # Mirrored, x points left. A quarter turn clockwise takes left to up, and up to right.
    assert_allclose(staging.pose(3).places(result.coords), np.column_stack([z, x]))
    assert_allclose(view.bounds.half, [np.ptp(z) / 2, np.ptp(x) / 2], rtol=0.3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--colour species", "--plot"),
        ("--plot m.doc", ".svg"),
        ("--plot nowhere/m.png", "no folder"),
        ("--plot m.png --colour Specis", 'Did you mean "species"'),
        ("--plot m.png --show hull", "hulls"),
        ("--plot m.png --show hulls --colour none", "groups"),
        ("--plot m.png --show hulls --dims 3", "flat"),
        ("--plot m.png --size 850x800", "centimetres"),
        ("--plot m.png --size 85mmx8cm", "centimetres"),
        ("--plot m.png --size big", "one-column"),
        ("--plot m.png --size 100x100 --dpi 4000", "pixels"),
        ("--plot m.png --dpi nan", "dpi"),
        ("--plot m.png --axes 1,3", "2 axes"),
        ("--plot m.png --legend left", "below"),
        ("--plot m.png --test kind", "kind"),
        ("--plot m.png --panels error", "colour, shape or size"),
        ("--plot m.png --draw curve", "no error curve"),
        ("--plot m.png --seconds 3", ".gif"),
        ("--plot m.gif --motion forming", "unrolling"),
        ("--plot m.gif --size 3000x200px", "1,920"),
        ("--plot m.png --view {", "JSON"),
        ('--plot m.png --view {"figure":{"dpi":"x"}}', "dpi"),
        ('--plot m.png --view {"selection":[150]}', "rows"),
        ('--plot m.png --view {"cameras":{"map":{"zoom":0}}}', "zoom"),
        ('--plot m.png --view {"style":{"size":1e999}}', "JSON"),
        ('--plot m.png --view {"test":{"label":"kind"}}', "kind"),
        ("--plot m.png --run 1,2", "no run 1"),
    ],
)
def test_a_refusal_comes_before_the_map_is_made(monkeypatch, capsys, flags, cause):
    monkeypatch.setattr(mapping, "embed_watched", None)
    assert main(f"{IRIS} {flags}".split()) == 2
    err = capsys.readouterr().err
    assert err.count("\n") == 1 and cause in err


def test_names_with_no_room_are_counted(capsys):
    assert main(f"{IRIS} --plot m.svg --size 6x6 --show names,species --hide loadings".split()) == 0
    err = capsys.readouterr().err
    missing = int(re.search(r"no room for (\d+) names", err)[1])
    texts = ElementTree.parse("m.svg").iterfind(".//{*}text")
    drawn = {one.text for one in texts} & set(sample("iris").names)
    # A number on an axis may also be a row's name.
    assert 0 <= len(drawn) + missing - 150 <= 3 and "no species" in err


def test_a_project_gives_its_own_map_and_look():
    data = sample("iris")
    runs = [embed(data, method) for method in ("pca", "classical-mds", "fastmap")]
    view = {"figure": {"title": "Saved"}, "looks": {"label:species": {"hidden": ["setosa"]}}}
    save_project("p.lowdim", data, runs, {"view": view, "current": runs[1].id})

    assert main(["embed", "p.lowdim", "--plot", "m.svg"]) == 0
    text = words_in("m.svg")
    assert "Saved" in text and "PCo1" in text and "setosa" not in text
    assert Path("m.svg").read_bytes() == plot(open_project("p.lowdim")).to_bytes("svg")
    assert main(["embed", "p.lowdim", "--plot", "m.svg", "--run", "1,2", "--title", "Both"]) == 0
    assert all(part in words_in("m.svg") for part in ("Both", "PC1", "PCo1"))
    assert main(["embed", "p.lowdim", "--plot", "m.svg", "--view", "{}"]) == 0
    assert "setosa" in words_in("m.svg")


@pytest.mark.parametrize(
    ("method", "diagram", "text"),
    [
        ("sammon", "shepard", "Distance in the data"),
        ("sammon", "curve", "Iteration"),
        ("pca", "chart", "Share"),
        ("pca", "data", "PC 3"),
    ],
)
def test_other_diagrams_are_drawn(method, diagram, text):
    assert text in words_in(plot(embed(sample("iris"), method), draw=diagram).to_bytes(".svg"))


def test_the_manuals_example_runs():
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)[1], {})
    assert "setosa" in words_in("map.svg") and Path("both.pdf").exists()


def test_python_is_told_of_a_wrong_call():
    result = embed(sample("iris"), "pca")
    other = embed(sample("wine"), "pca")
    for maps, options, cause in [
        (result, {"color": "species"}, '"colour"'),
        (result, {"colour": [1, 2]}, "name of a label"),
        (result.coords, {}, "finished map"),
        ([result, other], {}, "other rows"),
    ]:
        with pytest.raises(LowdimError, match=cause):
            plot(maps, **options)


def test_the_help_and_the_manual_name_every_choice():
    choices = {"legend": LegendPlace, "facts": Fact, "motion": Motion}
    choices = {name: get_args(kind) for name, kind in choices.items()}
    for name, words in (choices | {"palette": PALETTES, "size": PRESETS}).items():
        assert all(word_for(word) in OPTIONS[name][1] for word in words)
    manual = MANUAL.read_text(encoding="utf-8")
    assert [name for name in OPTIONS if f"--{name.replace('_', '-')}" not in manual] == []
    roll = sample("swiss-roll", 60)
    for method in ("pca", "isomap", "som", "triangulation"):
        for exhibit in embed(roll, method).exhibits:
            assert exhibit.title in EXHIBITS or not isinstance(
                exhibit, Arrows | Cells | Links | Net
            )
