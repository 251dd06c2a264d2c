"""The numbers along a chart's axes."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QPainter, QPicture

from lowdim.engine.core.exhibits import Chart
from lowdim.gui.drawing.graphs import chart_graph
from lowdim.gui.drawing.screen.plots import Plot


def labels(chart, width, height, is_log):
    plot = Plot()
    plot.resize(width, height)
    plot.show()
    plot.fill(chart_graph(chart, log_x=is_log))
    for _ in range(2):
        plot.grab()
    found = {}
    with QPainter(_picture := QPicture()) as painter:
        for side in ("left", "bottom"):
            found[side] = plot.item.getAxis(side).generateDrawSpecs(painter)[2]
    plot.close()
    for texts in found.values():
        assert not any(one[0].intersects(other[0]) for one, other in combinations(texts, 2))
    return found


@settings(max_examples=30)
@given(st.floats(-4, 6), st.floats(0.05, 5), st.integers(260, 900), st.booleans())
@example(0, 3.3, 260, True)
def test_numbers_neither_overprint_nor_have_exponents(qapp, first, decades, width, is_log):
    x = np.logspace(first, first + decades, 50)
    for texts in labels(Chart("", "x", "y", x, x), width, 200, is_log).values():
        numbers = [text for _, _, text in texts]
        assert numbers and len(set(numbers)) == len(numbers) and "e" not in "".join(numbers)


def test_a_number_stands_where_its_value_is(qapp):
    x = np.array([1.0, 1_000])
    texts = labels(Chart("", "x", "y", x, x), 600, 200, is_log=True)["bottom"]
    places = [rect.center().x() for rect, _, _ in texts]
    values = np.log10([float(text.replace(",", "")) for _, _, text in texts])
    assert len(texts) > 3 and np.corrcoef(places, values)[0, 1] == pytest.approx(1)


def test_crowded_names_are_thinned(qapp):
    x = np.arange(40.0)
    chart = Chart("", "x", "y", x, x, bars=True, names=[f"column {n}" for n in range(40)])
    assert 2 < len(labels(chart, 400, 200, is_log=False)["bottom"]) < 10
