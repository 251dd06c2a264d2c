"""What every view has in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from .drawing.points.sprites import CROWD
from .drawing.printing.drawing import Drawing
from .drawing.screen.canvas import Canvas
from .model.model import Model
from .tasks.jobs import Jobs


class View(QFrame):
    """Observes the model. It refreshes once for many changes, and only while it is seen."""

    point_dragged = Signal(int, object)
    menu_requested = Signal(object)
    # Milliseconds to wait on large data, so that the views do not all hold the window at once.
    lag = 0

    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__()
        self.model, self.session, self.viewing = model, model.session, model.viewing
        self.jobs = jobs
        self._stale: dict[Callable[[], Any], None] = {}
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._catch_up_if_seen)

    def watch(self, refresh: Callable[[], Any], *signals: SignalInstance) -> None:
        watcher = _Watcher(self, refresh)
        for signal in signals:
            signal.connect(watcher.hear)
        watcher.hear()

    def put_off(self, refresh: Callable[[], Any]) -> None:
        self._stale[refresh] = None
        if not self._soon.isActive():
            self._soon.start(self.lag if len(self.session.data) > CROWD else 0)

    def catch_up(self) -> None:
        while self._stale:
            refresh = next(iter(self._stale))
            del self._stale[refresh]
            refresh()

    def compute(self, lane: str, work: Callable[[], Any], then: Callable[[Any], Any]) -> None:
        self.jobs.compute(lane, len(self.session.data), work, then)

    def linked_canvas(self, opengl: bool = True) -> Canvas:
        canvas = _LinkedCanvas(self.model, opengl)
        canvas.dragged.connect(self.point_dragged)
        canvas.menu_requested.connect(self.menu_requested)
        return canvas

    def figures(self) -> dict[str, Drawing]:
        """What this view can put in a figure, by title."""
        return {}

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def _catch_up_if_seen(self) -> None:
        if self.isVisible():
            self.catch_up()


class _Watcher(QObject):
    """It goes with its view, so that a signal which outlives the view no longer reaches it."""

    def __init__(self, view: View, refresh: Callable[[], Any]) -> None:
        super().__init__(view)
        self._view, self._refresh = view, refresh

    def hear(self) -> None:
        self._view.put_off(self._refresh)


class _LinkedCanvas(Canvas):
    """A canvas that shares the model's hover, selection and tool."""

    def __init__(self, model: Model, opengl: bool) -> None:
        super().__init__(model.describe, opengl)
        self._viewing = viewing = model.viewing
        self.hovered.connect(viewing.set_hover)
        self.picked.connect(model.session.select)
        viewing.hover_changed.connect(self._follow)
        viewing.tool_changed.connect(self._follow)
        model.session.rows_changed.connect(self._empty)
        self._follow()

    def _follow(self) -> None:
        self.use_tool(self._viewing.tool)
        self.light(self._viewing.hover)

    def _empty(self) -> None:
        self.show_scene(None)
        self._follow()
