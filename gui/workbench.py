"""The page on which data is mapped: it puts the panels, views and commands together."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QToolButton,
    QWidget,
)

from ..engine.errors import LowdimError
from ..engine.registry import all_methods
from .analysis import Analysis
from .commands.editing import EditCommands
from .commands.exports import ExportCommands
from .commands.files import FileCommands
from .commands.running import RunCommands
from .commands.viewing import ViewCommands
from .document import Document
from .drawing.colouring import plain_colouring
from .drawing.figure import Drawing
from .drawing.points import CROWD, compile_kernels
from .drawing.scene import Scene
from .pane import View
from .panels.data import DataPanel
from .panels.method import MethodPanel
from .panels.notes import NotesBar
from .panels.runs import RunsPanel
from .panels.transport import Transport
from .runner import Runner
from .views.dimension import DimensionView
from .views.gallery import GalleryView
from .views.key import KeyView
from .views.map import MapView
from .views.original import OriginalView
from .views.progress import ProgressView
from .views.quality import QualityView
from .views.scoreboard import ScoreboardView
from .views.selection import SelectionView
from .views.shepard import ShepardView
from .views.table import TableView
from .widgets import Action, button, column, configured, holder, tool_button
from .workspace import Workspace

if TYPE_CHECKING:
    from .window import MainWindow


@cache
def import_ahead() -> None:
    """Import on another thread what the GUI thread would otherwise stall on."""
    all_methods()
    for module in ("superqt", "qtawesome", ".drawing.opengl"):
        with suppress(ImportError, AttributeError):
            import_module(module, __package__)
    compile_kernels(crowded=False)
    # What is loaded by now stays, and a full collection over it would take a fifth of a second.
    gc.freeze()


def get_ready_for(rows: int) -> None:
    compile_kernels(crowded=rows > CROWD)


class Workbench(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.main_window = window
        self.workspace = workspace = Workspace(window.jobs, self)
        self.document, self.runner = Document(window, workspace), Runner(workspace)
        self.analysis, self.transport = Analysis(workspace), Transport(workspace, self.runner)
        self.shows_original = bool(QSettings().value("original", True, bool))
        self.files, self.edits = FileCommands(self), EditCommands(self)
        self.exports, self.runs, self.views = (
            ExportCommands(self),
            RunCommands(self),
            ViewCommands(self),
        )
        self.notes = NotesBar(workspace, self.runs.keep_units, self.files.transpose)
        self._splitters: dict[str, QSplitter] = {}
        body = self._split(
            "body", Qt.Orientation.Horizontal, {self._sidebar(): 300, self._stage(): 1_050}
        )
        body.setStretchFactor(1, 1)
        # Room that a tab took for itself is not remembered, unless the user then adjusts it.
        self._chosen_split: QByteArray | None = None
        self._splitters["stage"].splitterMoved.connect(lambda: setattr(self, "_chosen_split", None))
        self.setLayout(column((body, 1), self.notes, margin=8, spacing=2))
        workspace.gallery_changed.connect(self._choose_stage)
        self.runner.started.connect(self._clear_the_way)

    def rehearse(self) -> None:
        """Pay for the first layout and for OpenGL's first picture while nobody is waiting."""
        if not (self.document.is_open or self.workspace.jobs.busy("open")):
            self.original.canvas.show_scene(Scene(np.eye(3), plain_colouring(3)))
            self.grab()
            self.original.canvas.show_scene(None)

    def attempt(self, do: Callable[[], Any]) -> None:
        """Do something on the GUI thread, and show a refusal as any job's is shown."""
        try:
            do()
        except LowdimError as error:
            self.workspace.jobs.failed.emit(error)

    def tab(self, title: str) -> Any:
        """A tab's view is made when it is first wanted."""
        if title not in self._tab_views:
            self._tab_views[title] = self._tab_makers[title]()
            self._tab_slots[title].addWidget(self._tab_views[title])
        return self._tab_views[title]

    def show_tab(self, title: str, roomy: bool = False) -> Any:
        self.tabs.setCurrentIndex(list(self._tab_makers).index(title))
        above, below = self._splitters["stage"].sizes()
        least = round((above + below) * (0.45 if roomy else 0.25))
        if below < least:
            self._chosen_split = self._chosen_split or self._splitters["stage"].saveState()
            self._splitters["stage"].setSizes([above + below - least, least])
        view = self.tab(title)
        view.catch_up()
        return view

    def find_rows(self) -> None:
        self.show_tab("Table").search.setFocus()

    def figures(self) -> dict[str, Drawing]:
        views = [
            self.gallery,
            self.map,
            self.original,
            *map(self.tab, ("Progress", "Shepard", "Quality", "Dimension")),
        ]
        for view in views:
            view.catch_up()
        return {title: drawing for view in views for title, drawing in view.figures().items()}

    def toggle_original(self) -> None:
        self.shows_original = not self.shows_original
        self.original.setVisible(self.shows_original)

    def shut_down(self) -> None:
        self.document.close()
        QSettings().setValue("original", self.shows_original)
        for name, splitter in self._splitters.items() if self.document.is_open else ():
            enlarged = self._chosen_split if name == "stage" else None
            QSettings().setValue(f"layout/{name}", enlarged or splitter.saveState())

    def _sidebar(self) -> QWidget:
        workspace = self.workspace
        self.data_panel = DataPanel(workspace, self.files.reading)
        self.method_panel = MethodPanel(workspace, self.views.explain)
        self.method_panel.dragged.connect(self.runs.follow_slider)
        self.method_panel.run_wanted.connect(self.runs.run)
        self.runs_panel = RunsPanel(workspace, self.runs.fill_menu)
        remove = QShortcut(QKeySequence.StandardKey.Delete, self.runs_panel.tree)
        remove.setContext(Qt.ShortcutContext.WidgetShortcut)
        remove.activated.connect(lambda: self.runs.remove(self.runs_panel.chosen()))
        self.run_button = button("Run", self.runs.run, "primary", "Make the map (Ctrl+R).")
        panels = column(self.data_panel, self.method_panel, None, spacing=12)
        panels.setContentsMargins(0, 0, 4, 0)
        scroller = configured(
            QScrollArea(),
            widgetResizable=True,
            minimumWidth=250,
            focusPolicy=Qt.FocusPolicy.NoFocus,
        )
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(holder(panels))
        top = holder(column((scroller, 1), self.run_button))
        return self._split("sidebar", Qt.Orientation.Vertical, {top: 5_600, self.runs_panel: 1_500})

    def _stage(self) -> QWidget:
        workspace = self.workspace
        self.original, self.map, self.gallery = (
            OriginalView(workspace),
            MapView(workspace),
            GalleryView(workspace),
        )
        layers = tool_button(
            Action(self, "Show on the map", lambda: None, picture="layers-outline")
        )
        layers.setMenu(self.views.layers)
        layers.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        for tool in (
            *map(tool_button, (*self.views.tools.values(), self.views.reset)),
            layers,
            tool_button(self.exports.figure),
        ):
            self.map.header.addWidget(tool)
        self._pictures = QStackedWidget()
        self._pictures.addWidget(
            self._split(
                "pictures", Qt.Orientation.Horizontal, {self.original: 4_400, self.map: 5_600}
            )
        )
        self._pictures.addWidget(self.gallery)
        self.original.setVisible(self.shows_original)
        self.key = KeyView(workspace)
        self._tab_views: dict[str, View] = {}
        self._tab_makers: dict[str, Callable[[], View]] = {
            "Progress": partial(ProgressView, workspace),
            "Shepard": partial(ShepardView, workspace),
            "Quality": partial(QualityView, workspace),
            "Dimension": partial(DimensionView, workspace, partial(self.runs.sweep, "dims")),
            "Compare": partial(ScoreboardView, workspace, self.runs.compare),
            "Selection": partial(
                SelectionView,
                workspace,
                (self.edits.label, self.runs.on_selection, self.exports.selected),
            ),
            "Table": partial(TableView, workspace),
        }
        self.tabs = configured(QTabWidget(), minimumHeight=130)
        self._tab_slots = {title: column() for title in self._tab_makers}
        for title, slot in self._tab_slots.items():
            self.tabs.addTab(holder(slot), title)
        self.tabs.currentChanged.connect(lambda place: self.tab(self.tabs.tabText(place)))
        self.tab("Progress")
        top = holder(column((self._pictures, 1), self.key, self.transport, spacing=2))
        return self._split("stage", Qt.Orientation.Vertical, {top: 6_900, self.tabs: 3_100})

    def _split(self, name: str, direction: Qt.Orientation, parts: dict[QWidget, int]) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(
            direction, childrenCollapsible=False, handleWidth=6
        )
        for part in parts:
            splitter.addWidget(part)
        splitter.setSizes(list(parts.values()))
        splitter.restoreState(QSettings().value(f"layout/{name}", QByteArray(), QByteArray))  # type: ignore
        return splitter

    def _choose_stage(self) -> None:
        self._pictures.setCurrentIndex(int(bool(self.workspace.gallery)))

    def _clear_the_way(self) -> None:
        self.main_window.banner.clear_error()
        self.main_window.show_welcome(False)
        if self.workspace.gallery:
            self.workspace.show_gallery([])
