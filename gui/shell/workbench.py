"""The page on which data is mapped: it puts the model, commands, panels and views together."""

import gc
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QByteArray, QPoint, QSettings, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QMenuBar, QSplitter, QWidget

from ...engine.core.registry import all_methods
from ..commands.all_commands import AllCommands
from ..drawing.points.sprites import CROWD, compile_kernels
from ..drawing.printing.drawing import Drawing
from ..drawing.screen.canvas import Canvas
from ..model.model import Model
from ..panels.data import DataPanel
from ..panels.findings import FindingsBar
from ..panels.looks import LooksPanel
from ..panels.method import MethodPanel
from ..panels.notes import NotesLine
from ..panels.runs import RunsPanel
from ..panels.search import SearchBox
from ..panels.transport import Transport
from ..tasks.jobs import Jobs
from ..tasks.tasks import Tasks
from ..views.gallery import GalleryView
from ..views.inspector import InspectorView
from ..views.map import MapView
from ..views.original import OriginalView
from ..widgets.builders import column, holder, menu_button, row, tool_button
from ..widgets.theme import theme
from .banner import Banner
from .drawer import Drawer
from .keys import SpaceBar
from .map_area import MapArea
from .menus import fill_map_menu, fill_menus
from .services import Services
from .sidebar import Sidebar
from .tabs import QUESTIONS, make_view


def get_ready_for(rows: int) -> None:
    """Load the methods, and the kernels that draw so many rows."""
    _load_once()
    compile_kernels(crowded=rows > CROWD)


@cache
def _load_once() -> None:
    all_methods()
    compile_kernels(crowded=False)
    # What is loaded by now stays, and a full collection over it would take a fifth of a second.
    gc.freeze()


class Workbench(QWidget):
    welcome_toggled = Signal()

    def __init__(
        self, window: QWidget, banner: Banner, jobs: Jobs, menus: dict[str, QMenu]
    ) -> None:
        super().__init__()
        self.model = model = Model(self)
        self.tasks = tasks = Tasks(model, jobs)
        self.services = Services(window, banner, self, model.settings)
        self.commands = commands = AllCommands(model, tasks, self.services)
        self.drawer = Drawer(self, QUESTIONS, partial(make_view, model, jobs, commands))
        self.transport = transport = Transport(
            model.session, tasks.runner, partial(self.drawer.toggle, "Progress")
        )
        self.findings = FindingsBar(
            model, commands.steps.cure, commands.files.transpose.trigger, commands.runs.show_groups
        )
        self.notes = NotesLine(model, partial(self.drawer.toggle, "Notes"))
        self.search = SearchBox(model, jobs)
        action = commands.views.action
        self._reset = action(
            "&Reset the views", self._reset_views, "Ctrl+0", picture="fit-to-screen-outline"
        )
        self.area = self._map_area()
        showing = [
            self._reset,
            action("&Close the drawer", self.drawer.close, "Ctrl+D"),
            action("&Welcome page", self.welcome_toggled.emit, "Ctrl+W"),
        ]
        fill_menus(menus, commands, self.services, transport, showing, lambda: self.area.data_place)
        self._body = QSplitter(childrenCollapsible=False, handleWidth=6)
        self._strip = strip = holder(row(self.drawer.bar, (self.notes, 1), spacing=12))
        theme.changed.connect(self._suit_audience)
        self._body.addWidget(self._sidebar())
        self._body.addWidget(holder(column((self.area, 1), strip, spacing=1)))
        self._body.setStretchFactor(1, 1)
        self._body.restoreState(QSettings().value("layout/sides", QByteArray(), QByteArray))  # type: ignore
        self.setLayout(column(self._body))
        self.layout().setContentsMargins(8, 4, 6, 3)  # type: ignore
        SpaceBar(self, transport.play, tasks.runner.started)
        jobs.failed.connect(model.settings.mark)
        tasks.runner.started.connect(lambda: model.viewing.show_gallery([]))
        commands.runs.morph_ready.connect(transport.replay)
        self.drawer.opened.connect(self.area.make_room_for_drawer)

    def rehearse(self) -> None:
        """Pay for the first layout while nobody is waiting."""
        if not (self.model.document.is_open or self.tasks.jobs.busy("open")):
            self.grab()

    def place_search(self, bar: QMenuBar) -> None:
        self.search.setFixedWidth(21 * self.fontMetrics().height())
        if bar.isNativeMenuBar():
            # The system's own bar, as on macOS, shows no widgets.
            self._strip.layout().addWidget(self.search)  # type: ignore
        else:
            bar.setCornerWidget(self.search)

    def make_first_map(self) -> None:
        self.commands.runs.run_default()
        self.model.document.note_first_map(self.tasks.runner.record)

    def tab(self, title: str) -> Any:
        return self.drawer.view(title)

    def show_tab(self, title: str, roomy: bool = False) -> Any:
        return self.search if title == "Search" else self.drawer.open(title, roomy)

    def figures(self, most_new: int | None = None) -> dict[str, Drawing]:
        """Tabs are slow to make, so a caller may ask for them a few at a time."""
        titles = ("Progress", "Shepard", "Trust", "Dimension")
        later = [title for title in titles if not self.drawer.has_made(title)]
        later = [] if most_new is None else later[most_new:]
        tabs = (self.tab(title) for title in titles if title not in later)
        views = [self.gallery, self.map, self.original, *tabs]
        for view in views:
            view.catch_up()
        return {title: drawing for view in views for title, drawing in view.figures().items()}

    def shut_down(self) -> None:
        self.tasks.keeper.release(keep=False)
        if self.model.document.is_open:
            QSettings().setValue("layout/sides", self._body.saveState())

    def _sidebar(self) -> Sidebar:
        model, commands = self.model, self.commands
        self.data_panel = DataPanel(model, commands.files.reading, commands.steps)
        self.method_panel = MethodPanel(model, commands.views.explain)
        self.method_panel.dragged.connect(commands.runs.follow_slider)
        self.method_panel.run_wanted.connect(commands.runs.run)
        self.looks = LooksPanel(model, self.tasks.jobs)
        self.runs_panel = RunsPanel(model, commands.runs.fill_menu)
        commands.runs.renaming.connect(self.runs_panel.rename)
        remove = QShortcut(QKeySequence.StandardKey.Delete, self.runs_panel.tree)
        remove.setContext(Qt.ShortcutContext.WidgetShortcut)
        remove.activated.connect(lambda: commands.runs.remove(self.runs_panel.chosen()))
        return Sidebar(self.data_panel, self.method_panel, self.looks, self.runs_panel)

    def _map_area(self) -> MapArea:
        commands, known = self.commands, (self.model, self.tasks.jobs)
        self.map = MapView(*known, partial(self.drawer.toggle, "Trust"))
        self.original, self.gallery = OriginalView(*known), GalleryView(*known)
        self.map.pinned.connect(commands.runs.pin)
        for view in (self.original, self.map, self.gallery):
            view.menu_requested.connect(self._pop_up)
        for tool in (
            *map(tool_button, (*commands.views.tools.values(), self._reset)),
            menu_button("Flip and turn", "flip-horizontal", commands.turns.fill_menu),
            menu_button("Show on the map", "layers-outline", commands.views.list_layers),
            tool_button(commands.exports.figure),
        ):
            self.map.tools.addWidget(tool)
        uses = commands.edits.label, commands.runs.on_selection, commands.exports.selected
        self.inspector = InspectorView(*known, uses, commands.edits)
        pictures = self.map, self.original, self.gallery
        beneath = holder(column(self.transport, self.findings, spacing=0))
        return MapArea(self.model, pictures, beneath, self.drawer.body, self.inspector)

    def _suit_audience(self) -> None:
        """An audience needs the method and the legend, and large text needs the room."""
        for part in (self.data_panel, self._strip):
            part.setVisible(not theme.is_large)

    def _reset_views(self) -> None:
        for canvas in self.findChildren(Canvas):
            canvas.reset_view()

    def _pop_up(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        canvas = self.map.canvas
        name = (
            canvas.name_at(canvas.mapFromGlobal(point).toPointF()) if canvas.isVisible() else None
        )
        fill_map_menu(menu, self.commands, self._reset, name)
        menu.popup(point)
