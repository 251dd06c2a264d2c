import base64
import hashlib
import json
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lowdim.engine import sample
from lowdim.gui.cli import main

AWKWARD = "</script><!--<img src=x onerror=\"f('&amp;')\">"


class Report(HTMLParser):
    """A report as a browser would take it apart."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(path.read_text(encoding="utf-8"))
        data, self.script = self.texts["script"]
        self.map = json.loads(data, object_hook=unpacked)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag != "b":
            self.texts.setdefault(tag, []).append("")
            self._open = tag

    def handle_data(self, data):
        if self.tags and data.strip():
            self.texts[self._open][-1] += data

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]

    @property
    def places(self):
        found = self.map
        return found["places"].reshape(len(found["rows"]), -1) * found["unit"] + found["centre"]


def unpacked(value):
    if "base64" not in value:
        return value
    return np.frombuffer(base64.b64decode(value["base64"]), f"<{value['kind']}")


@pytest.fixture
def report(user, tmp_path):
    def write():
        user.with_file(tmp_path / "report.html", "File", "Export more", "Report")
        assert not user.complaint
        return Report(tmp_path / "report.html")

    return write


def test_the_live_map_is_the_windows_and_the_caption_says_what_is_drawn(user, report):
    user.open_sample("iris")
    result = user.run("pca").result
    user.model.arranging.flip(0)
    user.viewing.set_layer("Group hulls", True)
    user.viewing.change_look(("label", "species"), hidden=["setosa"], names={"virginica": "tall"})
    user.select([60])
    page = report()

    rows = page.map["rows"]
    assert sorted(rows) == list(range(50, 150))
    assert_allclose(page.places, result.coords[rows] * [-1, 1], atol=1e-5)
    drawn = [page.map["palette"][code] for code in page.map["colours"]]
    assert drawn == [f"#{bytes(one).hex()}" for one in user.viewing.colouring.colours[rows]]
    (label,) = page.map["labels"]
    assert [label["texts"][code] for code in label["codes"]] == [
        "tall" if row >= 100 else "versicolor" for row in rows
    ]
    assert sorted(mark["kind"] for mark in page.map["marks"]) == ["area"] * 2 + ["arrow"] * 4

    of_map, of_shepard, *_ = page.texts["figcaption"]
    for part in ("150 rows", "50 are hidden", "Colour shows species", "convex hulls", "loadings"):
        assert part in of_map
    assert "ellipse" not in of_map and of_shepard.startswith("Figure 2. Shepard diagram")


def test_users_text_stays_text_and_nothing_is_fetched(user, report):
    iris, kinds = sample("iris"), [AWKWARD, "bell\a\u202e", "plain"]
    names = [f"{AWKWARD} {row}" for row in range(150)]
    labels = {AWKWARD: np.repeat(kinds, 50).tolist()}
    data = replace(iris, names=names, labels=labels, own_labels=None, title=AWKWARD)
    user.window.open_with("", lambda: data)
    user.settle()
    user.run("pca", dims=3)
    user.commands.reports.shell.show_pane("Groups")
    user.settle()
    page = report()

    assert page.texts["h1"][0].endswith(AWKWARD) and {AWKWARD, "bell␇"} <= {*page.texts["td"]}
    assert page.map["names"] == [names[row] for row in page.map["rows"]]
    assert page.places.shape == (150, 3)
    assert not page.values("onerror")
    for source in page.values("src"):
        kind, content = source.split(",")
        assert kind == "data:image/svg+xml;base64"
        assert ElementTree.fromstring(base64.b64decode(content)).tag.endswith("svg")
    assert all(link.startswith(("https://doi.org/10.", "data:")) for link in page.values("href"))
    # A browser runs the script only if the policy has its very hash.
    digest = base64.b64encode(hashlib.sha256(page.script.encode()).digest()).decode()
    assert page.values("content")[0].startswith("default-src 'none'")
    assert f"'sha256-{digest}'" in page.values("content")[0]


def test_the_command_line_writes_one_with_the_analyses_that_it_is_asked_for(
    qapp, iris_csv, tmp_path, capsys
):
    words = ["embed", str(iris_csv), "--method", "pca", "--test", "species", "--show", "arrows"]
    outputs = ["--report", str(tmp_path / "report.html"), "--plot", str(tmp_path / "map.svg")]
    assert main([*words, *outputs]) == 0
    assert "virginica" in (tmp_path / "map.svg").read_text(encoding="utf-8")
    page = Report(tmp_path / "report.html")

    assert {"Group tests", "Fitted variables"} <= set(page.texts["h2"])
    assert page.texts["td"].count("virginica") == 3  # among the groups, and in two pairs
    assert sorted(page.map["names"]) == sorted(f"plant {row}" for row in range(150))
    assert main([*words, "--report", str(tmp_path / "report.pdf")]) == 2
    assert ".html" in capsys.readouterr().err
