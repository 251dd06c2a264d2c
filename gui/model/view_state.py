"""How the data is looked at: plain state that is saved whole, and its owner."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ...engine.core.embedding import Embedding
from ...engine.data.dataset import Dataset
from ...engine.records import conforms, hints_of
from ..drawing.animation.settings import FilmSettings
from ..drawing.arrangement import Arrangement
from ..drawing.camera import Camera
from ..drawing.colours.colouring import Colouring, Style, plain_colouring
from ..drawing.colours.looks import Look, look_key, look_of, variable_of
from ..drawing.colours.variables import (
    BY_ERROR,
    BY_NOTHING,
    Variable,
    has_variable,
    usual_variable,
    values_of,
)
from ..drawing.printing.settings import FigureSettings
from ..drawing.scenes.staging import Highlight, Staging
from ..drawing.screen.tools import Tool
from .runs import RunRecord
from .session import Session

Plain = TypeVar("Plain")
MAP_FIGURE = "Map"


@dataclass(frozen=True)
class Cameras:
    map: Camera = field(default_factory=Camera)
    original: Camera = field(default_factory=Camera)


@dataclass(frozen=True)
class ViewState:
    """A field that is added here is saved and restored with no more said."""

    colour_by: Variable | None = None  # None for one that suits the data
    shape_by: Variable | None = None
    size_by: Variable | None = None
    looks: dict[str, Look] = field(default_factory=dict)  # by `look_key`
    style: Style = field(default_factory=Style)
    arrangement: Arrangement = field(default_factory=Arrangement)
    layers: dict[str, bool] = field(default_factory=dict)  # those that were turned on or off
    fitted_columns: list[Variable] = field(default_factory=list)
    species_count: int = 20  # how many species scores are drawn
    cameras: Cameras = field(default_factory=Cameras)
    figure: FigureSettings = field(default_factory=FigureSettings)  # with the map's titles
    # By the name of any other view, its figure's title and then those of its axes.
    figure_titles: dict[str, list[str]] = field(default_factory=dict)
    film: FilmSettings = field(default_factory=FilmSettings)
    original_columns: list[str] | None = None
    side_by_side: list[str] = field(default_factory=list)  # the ids of runs
    curves: dict[str, bool] = field(default_factory=dict)  # by a run's id, those (un)ticked

    def figure_for(self, view: str) -> FigureSettings:
        if view == MAP_FIGURE:
            return self.figure
        title, *axis_titles = self.figure_titles.get(view) or [""]
        return replace(self.figure, title=title, axis_titles=axis_titles)

    def for_other_data(self) -> "ViewState":
        """Only what is a matter of taste."""
        return ViewState(style=self.style, figure=replace(self.figure, title="", axis_titles=[]))

    @property
    def uses_errors(self) -> bool:
        chosen = self.colour_by, self.shape_by, self.size_by
        return BY_ERROR in chosen or look_key(BY_ERROR) in self.looks

    def colour_for(self, data: Dataset) -> Variable:
        """The one that was chosen, or the usual one while the data lacks that."""
        chosen = self.colour_by
        return chosen if chosen and has_variable(data, chosen) else usual_variable(data)

    def staging(self, data: Dataset, colouring: Colouring, result: Embedding | None) -> Staging:
        """With all that the state itself decides."""
        return Staging(
            data,
            colouring,
            result,
            style=self.style,
            layers=self.layers,
            fitted_columns=self.fitted_columns,
            arrangement=self.arrangement,
            species_count=self.species_count,
        )


def renamed(state: ViewState, titles: Mapping[str, str]) -> ViewState:
    """For data in which some labels or columns have other titles."""

    def of(variable: Any) -> Any:
        return variable and (variable[0], titles.get(variable[1], variable[1]))

    laid, shown = state.arrangement, state.original_columns
    return replace(
        state,
        colour_by=of(state.colour_by),
        shape_by=of(state.shape_by),
        size_by=of(state.size_by),
        looks={look_key(of(variable_of(key))): look for key, look in state.looks.items()},
        arrangement=replace(
            laid,
            path_by=of(laid.path_by),
            path_order=of(laid.path_order),
            split_by=of(laid.split_by),
        ),
        fitted_columns=list(map(of, state.fitted_columns)),
        original_columns=shown and [titles.get(title, title) for title in shown],
    )


def restored(default: Plain, stored: Any) -> Plain:
    """A dataclass with each stored value that suits its field. A lost look costs no project."""
    plain: Any = default
    found = {}
    for one in fields(plain):
        if isinstance(stored, Mapping) and one.name in stored:
            value, usual = stored[one.name], getattr(plain, one.name)
            if is_dataclass(usual):
                found[one.name] = restored(usual, value)
            elif one.name == "looks" and conforms(value, dict[str, dict]):
                found[one.name] = {key: restored(Look(), look) for key, look in value.items()}
            elif conforms(value, hints_of(type(plain))[one.name]):
                found[one.name] = value
    return replace(plain, **found)


class Viewing(QObject):
    """Owns the view state, the colours that follow from it, and what is shown only in passing."""

    look_changed = Signal()  # colours, style, layers or highlights
    colours_outdated = Signal()
    edited = Signal()  # there are names, colours, orders or titles that it would be a pity to lose
    gallery_changed = Signal()
    figure_changed = Signal()
    hover_changed = Signal()
    tool_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.state, self.tool = ViewState(), Tool.NAVIGATE
        self.colour_by: Variable = BY_NOTHING  # the state's, or another while the data lacks that
        self.gallery: list[RunRecord] = []
        self._follow_rows()
        session.rows_changed.connect(self._follow_rows)
        session.columns_changed.connect(self._follow_columns)
        session.runs_changed.connect(self._follow_runs)

    def values_of(self, variable: Variable) -> Any:
        run = self._session.current
        return values_of(self._session.data, variable, run.errors if run else None)

    def expect(self, state: ViewState) -> None:
        """Take the state for data that is about to be opened, which will announce it."""
        self.state = state

    def change(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        if changes.keys() & {"colour_by", "shape_by", "size_by", "looks", "style"}:
            self._follow_columns()
        elif "side_by_side" in changes:
            self._follow_runs()
        else:
            self.look_changed.emit()

    def change_figure(self, view: str, **changes: Any) -> None:
        """Each view's figure has its own titles, and they share all else."""
        state = self.state
        figure, titles = replace(state.figure_for(view), **changes), state.figure_titles
        if view != MAP_FIGURE:
            titles = titles | {view: [figure.title, *figure.axis_titles]}
            figure = replace(figure, title=state.figure.title, axis_titles=state.figure.axis_titles)
        self.state = replace(state, figure=figure, figure_titles=titles)
        self.figure_changed.emit()
        if changes.keys() & {"title", "axis_titles"}:
            self.edited.emit()

    def look_of(self, variable: Variable) -> Look:
        return look_of(self.state.looks, variable)

    def change_look(self, variable: Variable, **changes: Any) -> None:
        looks = self.state.looks | {look_key(variable): replace(self.look_of(variable), **changes)}
        if looks[look_key(variable)] != self.look_of(variable):
            self.change(looks={key: look for key, look in looks.items() if look != Look()})

    def edit_look(self, variable: Variable, action: str, **changes: Any) -> None:
        """Change a legend's names, colours or order, which is work to be saved or undone."""

        def apply(values: dict[str, Any]) -> None:
            self.change_look(variable, **values)
            self.edited.emit()

        before = {name: getattr(self.look_of(variable), name) for name in changes}
        if changes != before:
            self._session.change_undoably(action, apply, before, changes)

    def follow_titles(self, titles: Mapping[str, str]) -> None:
        """Take the new titles of labels and columns, in a way that can be undone."""

        def apply(new: Mapping[str, str]) -> None:
            self.change(**vars(renamed(self.state, new)))

        earlier = {new: old for old, new in titles.items()}
        self._session.change_undoably("change of titles", apply, earlier, titles)

    def show_all_rows(self) -> None:
        self.change(looks={key: look.showing_all() for key, look in self.state.looks.items()})

    def set_layer(self, title: str, shown: bool) -> None:
        self.change(layers=self.state.layers | {title: shown})

    def show_gallery(self, runs: list[RunRecord]) -> None:
        self.change(side_by_side=[run.result.id for run in runs if run.result])

    def set_colouring(self, colouring: Colouring) -> None:
        self.colouring = colouring
        self.look_changed.emit()

    def highlight(self, owner: str, highlights: list[Highlight]) -> None:
        if highlights or self.highlights.get(owner):
            self.highlights[owner] = highlights
            self.look_changed.emit()

    def set_hover(self, row: int) -> None:
        if row != self.hover:
            self.hover = row
            self.hover_changed.emit()

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def _follow_rows(self) -> None:
        self.colouring, self.hover = plain_colouring(len(self._session.data)), -1
        self.highlights: dict[str, list[Highlight]] = {}

    def _follow_columns(self) -> None:
        self.colour_by = self.state.colour_for(self._session.data)
        self.colours_outdated.emit()

    def _follow_runs(self) -> None:
        by_id = {run.result.id: run for run in self._session.runs if run.result}
        gallery = [by_id[one] for one in self.state.side_by_side if one in by_id]
        if gallery != self.gallery:
            self.gallery = gallery
            self.gallery_changed.emit()
