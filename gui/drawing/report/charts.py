"""The graphs by which a report's reader can judge its map, each with a caption."""

from collections.abc import Iterator

import numpy as np

from ....engine.core.embedding import Embedding
from ....engine.core.exhibits import Chart
from ....engine.core.registry import Aim, method_of
from ....engine.quality.shepard import shepard
from ....engine.statistics.group_wording import distances_in_words
from ....engine.wording import counted
from ..graphs import Graph, chart_graph, error_graph
from ..shepard import FEW_PAIRS, has_same_units, shepard_graph

Captioned = tuple[str, Graph, str]  # after its title
_MOST_STEPS = 1_000
_READINGS: dict[Aim, str] = {
    "geodesics": "This method keeps distances along paths, and not these straight ones.",
    "neighbourhoods": "This method aims at near pairs, so wide scatter is usual.",
    "view": "",
}


def quality_graphs(result: Embedding) -> Iterator[Captioned]:
    yield from _shepard_diagram(result)
    for chart in (one for one in result.exhibits if isinstance(one, Chart)):
        marked = "" if chart.marked is None else " The dashed line marks the value in use."
        yield chart.title, chart_graph(chart), f"{_on_chart(chart)}{marked}"
    if result.curve is not None and len(result.curve) > 2:
        steps = np.unique(np.linspace(0, len(result.curve) - 1, _MOST_STEPS).round().astype(int))
        measure = method_of(result.method).objective or "Error"
        graph = error_graph(measure, np.asarray(result.curve)[steps])
        scale = ", on a logarithmic scale" if graph.log_y else ""
        yield "Error curve", graph, f"{measure} in the course of the run that gave the map{scale}."


def _on_chart(chart: Chart) -> str:
    if not chart.bars:
        return f"{chart.title}."
    what = "share of the variance" if chart.y_label == "Share" else chart.y_label.lower()
    return f"{chart.title}: the {what} of each {chart.x_label.lower() or 'variable'} shown."


def _shepard_diagram(result: Embedding) -> Iterator[Captioned]:
    pairs = shepard(result.fit.prepared, result.coords)
    if not (count := len(pairs.in_data)):
        return
    sentences = [
        f"Shepard diagram: for {counted(count, 'pair')} of rows, the distance on the map against "
        f"that in the data ({distances_in_words(result.fit.prepared)}).",
        *(note.replace("The pairs", "These are the pairs") for note in pairs.notes),
        "Darker shades are more pairs." if count > FEW_PAIRS else "",
        "The solid line is the best fit that never falls.",
        "On the dashed line the two distances are equal." if has_same_units(result) else "",
        _READINGS.get(
            method_of(result.method).aim,
            "The closer the pairs keep to the solid line, the better their order is kept.",
        ),
    ]
    yield "Shepard diagram", shepard_graph(result, pairs), " ".join(filter(None, sentences))
