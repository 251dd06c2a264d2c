"""The figures of a report: the map, still and live, and the graphs that judge it."""

from dataclasses import replace
from pathlib import Path

from ....engine.core.registry import method_of
from ....engine.quality.assess import Assessment
from ....engine.runtime.progress import report
from ....engine.saving.report import Figures, save_report
from ....engine.saving.report.findings import Findings
from ....engine.saving.report.markup import Figure
from ..camera import Camera
from ..frames import Snapshot
from ..printing.figure import figure_bytes, print_file
from ..printing.graphs import graph_drawing
from ..printing.maps import map_drawing
from ..printing.settings import FigureSettings
from ..scenes.layers import map_scene
from ..scenes.staging import Staging
from .captions import map_caption
from .charts import quality_graphs
from .explorer import explorer_html

_PAGE = {"width": 180.0, "height": None, "text_size": 9.0, "dpi": 300.0, "title": ""}
_GRAPH = FigureSettings(width=130, height=80, dpi=200)


def write_report(
    path: str | Path,
    staging: Staging,
    camera: Camera,
    settings: FigureSettings,
    assessment: Assessment | None = None,
) -> None:
    """It shows the whole map, and nothing that is selected or pointed at."""
    result = staging.result
    assert result
    found = Findings.of(result, staging.data, staging.analyses, assessment)
    report("Drawing the map")
    camera, last = Camera(camera.azimuth, camera.elevation), staging.last or Snapshot.of(result)
    colouring = staging.colouring.for_print()
    staging = replace(
        staging, colouring=colouring, selection=None, highlights=(), for_screen=False, last=last
    )
    printed = print_file(map_drawing(staging, camera), replace(settings, **_PAGE), ".svg")
    scene = map_scene(staging, last)
    titles = settings.titles_for(scene.axis_names)
    scene = replace(scene, axis_names=titles)
    has_numbers = scene.has_units if settings.axes is None else settings.axes
    caption = map_caption(staging, scene, printed.names_left_out)
    live = explorer_html(staging, scene, camera, has_numbers)
    graphs = []
    for title, graph, words in quality_graphs(result):
        report("Drawing the graphs")
        svg = figure_bytes(graph_drawing(graph), replace(_GRAPH, font=settings.font), ".svg")
        graphs.append(Figure(title, words, svg))
    directions = staging.pose(result.coords.shape[1]).turn.T
    axes = [(title, way) for title, way in zip(titles, directions, strict=True) if way.any()]
    heading = (
        settings.title or f"{result.name or method_of(result.method).title}: {result.data.title}"
    )
    figures = Figures(Figure("The map", caption, printed.content, live), axes, graphs)
    save_report(path, heading, found, figures)
