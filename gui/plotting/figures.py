"""`plot`: a figure of finished maps, as the window would export it."""

import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from ...engine.core.embedding import Embedding
from ...engine.core.exhibits import Chart
from ...engine.core.registry import Method, method_of
from ...engine.errors import LowdimError
from ...engine.runtime.progress_bar import progress_bar
from ...engine.saving.files import REPORT_FORMATS, replacing, require_format, require_no_input
from ...engine.saving.project import Project
from ...engine.statistics.species import species_title
from ...engine.wording import counted, listed
from ..drawing.animation.settings import FILM_FORMATS
from ..drawing.frames import Snapshot
from ..drawing.graphs import chart_graph, error_graph
from ..drawing.printing.drawing import Drawing
from ..drawing.printing.figure import FIGURE_FORMATS, names_note, print_file
from ..drawing.printing.graphs import graph_drawing
from ..drawing.printing.maps import map_drawing, scene_drawing
from ..drawing.printing.settings import MM_PER_INCH
from ..drawing.scenes.data_axes import axes_beside
from ..drawing.scenes.layers import layer_states, original_scene
from ..drawing.scenes.regions import objection_to_means
from ..drawing.scenes.staging import Staging
from ..drawing.shepard import shepard_graph
from ..model.model import contents_of
from ..model.runs import History, RunRecord
from ..model.view_state import MAP_FIGURE, restored
from ..tasks.filming import Studio
from .checking import check_data, check_map, check_page
from .choosing import TITLES, Subject, applied, words_of
from .description import Description, described
from .options import DIAGRAMS
from .stagings import for_report, stagings_of, with_turns
from .values import choice_of

FORMATS = FIGURE_FORMATS | FILM_FORMATS
FILE_FORMATS = FORMATS | REPORT_FORMATS
# The window's names for them, under which a project keeps their titles.
_VIEWS = {
    "map": MAP_FIGURE,
    "data": "Original data",
    "shepard": "Shepard diagram",
    "curve": "Error curve",
}
_CSS_DPI, _NOTEBOOK_DPI = 96, 192
_log = logging.getLogger(__name__)


@progress_bar()
def plot(
    maps: Embedding | Sequence[Embedding] | Project,
    file: str | Path | None = None,
    *,
    project: Project | None = None,
    **options: Any,
) -> "Figure":
    """A figure of a map, or of several as lettered panels. It needs no display.

    `file` may end with .png, .svg or .pdf, for an animation with .gif, .webp or .apng, and for a
    report with .html. The options are the command line's, with `_` for `-`; docs/plotting.md lists
    them. A project stands for the run that it had on show, and its saved look is then the default,
    as it is for those of its runs that are given with `project`.

    >>> result = embed(sample("iris"), "pca")
    >>> figure = plot(result, size="8.5x8", colour="species", show="hulls")
    >>> figure.to_bytes(".svg").startswith(b"<?xml")
    True
    """
    if isinstance(maps, Project):
        if not maps.shown:
            raise LowdimError("The project holds no map.", remedy="Give one with a run in it.")
        project, maps = maps, maps.shown
    results = list(maps) if isinstance(maps, list | tuple) else [maps]
    if not results or not all(isinstance(one, Embedding) for one in results):
        raise LowdimError("plot takes a finished map.", remedy="Pass what embed returned.")
    is_film = file is not None and require_format(file, FILE_FORMATS) in FILM_FORMATS
    figure = Figure(results, project, options, is_film)  # type: ignore
    if file is not None:
        figure.save(file)
        for note in figure.notes:
            _log.warning(note)
    return figure


def description_for(
    subject: Subject,
    project: Project | None,
    options: Mapping[str, Any],
    maps: Sequence[tuple[Method, int]],
) -> Description:
    """The look that is saved or given, as the options change it. `maps` are methods and axes."""
    if "view" in options:
        found = described(options["view"])
    elif project:
        chosen = contents_of(project).selection
        selection = [] if chosen is None else np.flatnonzero(chosen).tolist()
        found = replace(restored(Description(), project.window.get("view")), selection=selection)
    else:
        found = Description()
    diagram = choice_of("draw", options.get("draw", "map"), DIAGRAMS)
    view = _VIEWS.get(diagram, "") if len(maps) == 1 else "Side by side"
    found = replace(found, figure=found.figure_for(view))
    has_turns = bool(project and project.window.get("view"))
    found = applied(with_turns(found, subject.results, not has_turns), options, subject)
    if (diagram != "map" or subject.is_film) and len(maps) > 1:
        raise LowdimError("Only a still figure of maps can hold several runs.", remedy="Give one.")
    if diagram != "map" and subject.is_film:
        raise LowdimError(
            "An animation is of the map.", remedy='Add to it with show: "data" or "curve".'
        )
    check_page(found, options, subject.is_film)
    check_data(found, options, subject.data)
    for method, dims in maps:
        check_map(found, options, method, dims, subject.is_film)
    return found


class Figure:
    """It draws itself in a notebook. `notes` tell what its last picture could not show."""

    def __init__(
        self,
        results: Sequence[Embedding],
        project: Project | None,
        options: Mapping[str, Any],
        is_film: bool = False,
        history: History | None = None,
    ) -> None:
        self._results, self._project, self._history = results, project, history
        self._options = {name: value for name, value in options.items() if value is not None}
        self._data = project.data if project else results[0].data
        for number, result in enumerate(results, start=1):
            if result.data.names != self._data.names:
                raise LowdimError(
                    f"Map {number} was made from other rows.", remedy="Plot it by itself."
                )
        self.notes: list[str] = []
        self.names_left_out = 0
        start_qt()
        self.description = self._described(is_film)

    def save(self, file: str | Path) -> None:
        suffix = require_format(file, FILE_FORMATS)
        require_no_input(file, self._data.inputs)
        if suffix in REPORT_FORMATS:
            self._report(file)
            return
        with replacing(file) as draft:
            draft.write_bytes(self.to_bytes(suffix))

    def to_bytes(self, suffix: str = ".png") -> bytes:
        suffix = require_format(f"figure.{suffix.lstrip('.')}", FORMATS)
        found = self._described(suffix in FILM_FORMATS)
        if suffix in FILM_FORMATS:
            from ..drawing.animation.writing import film_bytes

            content = film_bytes(self._studio(found).film(found.film), suffix)
        else:
            printed = print_file(self._drawing, found.figure, suffix)
            content, self.names_left_out = printed.content, printed.names_left_out
        self.notes = list(self._remarks())
        return content

    @cached_property
    def stagings(self) -> list[Staging]:
        kept = self._project.analyses if self._project else ()
        return stagings_of(self.description, self._data, self._results, kept)

    def _report(self, file: str | Path) -> None:
        from ..drawing.report import write_report

        if len(self._results) > 1 or self._options.get("draw", "map") != "map":
            raise LowdimError("A report is on one map.", remedy="Give one run, and no draw.")
        found, kept = self.description, self._project.analyses if self._project else ()
        staging = for_report(self.stagings[0], found, kept)
        write_report(file, staging, found.cameras.map, found.figure)
        self.notes = list(self._remarks(is_selection_marked=False))

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        page = replace(self.description.figure, dpi=_NOTEBOOK_DPI)
        width = round(page.width / MM_PER_INCH * _CSS_DPI)
        return print_file(self._drawing, page, ".png").content, {"width": width}

    def _described(self, is_film: bool) -> Description:
        maps = [(method_of(one.method), one.coords.shape[1]) for one in self._results]
        subject = Subject(self._data, self._results, is_film)
        return description_for(subject, self._project, self._options, maps)

    @cached_property
    def _runs(self) -> list[RunRecord]:
        stored = contents_of(self._project).runs if self._project else []
        by_id = {run.result.id: run for run in stored if run.result}
        return [by_id.get(result.id) or RunRecord.of(result) for result in self._results]

    def _studio(self, found: Description) -> Studio:
        run = self._runs[0]
        return Studio(self.stagings[0], found, run.name, self._history or run.history)

    @cached_property
    def _drawing(self) -> Drawing:
        found, result, staging = self.description, self._results[0], self.stagings[0]
        match diagram := choice_of("draw", self._options.get("draw", "map"), DIAGRAMS):
            case "map" if len(self._results) > 1:
                return map_drawing(self.stagings, names=[run.name for run in self._runs])
            case "map":
                return map_drawing(staging, found.cameras.map)
            case "data":
                axes = axes_beside(result, found.original_columns)
                exhibits = Snapshot.of(result).exhibits
                scene = original_scene(
                    staging, exhibits, axes.coords, axes.bounds, axes.names, axes.place
                )
                return scene_drawing(scene, found.cameras.original)
            case "shepard":
                return graph_drawing(shepard_graph(result))
            case "curve":
                measure = method_of(result.method).objective
                return graph_drawing(error_graph(measure, self._studio(found).curve))
        charts = [one for one in result.exhibits if isinstance(one, Chart)]
        if (number := int(diagram.removeprefix("chart") or 1)) > len(charts):
            count = counted(len(charts), "chart") if charts else "no chart"
            raise LowdimError(
                f"{method_of(result.method).title} has {count} here.",
                remedy=f"They are {listed([one.title for one in charts])}." if charts else "",
                parameter="draw",
            )
        return graph_drawing(chart_graph(charts[number - 1]))

    def _remarks(self, is_selection_marked: bool = True) -> Iterator[str]:
        found, stagings = self.description, self.stagings
        if self.names_left_out:
            yield f"{names_note(self.names_left_out)} Try a larger size or a smaller text size."
        layers = set()
        for staging, result in zip(stagings, self._results, strict=True):
            layers |= layer_states(staging, Snapshot.of(result).exhibits).keys()
        words = words_of("show", self._options)
        if "species" in (*words, *self._options) and not any(map(species_title, self._results)):
            yield "There are no species to draw: they need a table of counts."
        for word in words:
            if word in TITLES.keys() - {"species", "significant"} and TITLES[word] not in layers:
                reason = objection_to_means(stagings[0]) if word == "means" else None
                yield f'This map has no "{word}" to show. {reason or ""}'.strip()
        if "font" in self._options and not QFontDatabase.hasFamily(found.figure.font):
            yield f'The font "{found.figure.font}" is not installed, so another stands in for it.'
        if is_selection_marked and found.selection and "view" not in self._options:
            yield f"The project's selection of {counted(len(found.selection), 'row')} is marked."


@cache
def start_qt() -> QCoreApplication:
    """Fonts need an application. The offscreen platform has them only on Linux."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QApplication.instance() or QApplication(["lowdim", *platform])
