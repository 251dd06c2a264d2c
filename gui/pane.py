"""What every view has in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from .drawing.canvas import Canvas
from .drawing.figure import Drawing
from .drawing.points import CROWD
from .workspace import Workspace


class View(QFrame):
    """Observes the workspace. It refreshes once for many changes, and only while it is seen."""

    # Milliseconds to wait on large data, so that the views do not all hold the window at once.
    lag = 0

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._stale: dict[Callable[[], Any], None] = {}
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._catch_up_if_seen)

    def watch(self, refresh: Callable[[], Any], *signals: SignalInstance) -> None:
        def mark() -> None:
            self.put_off(refresh)

        for signal in signals:
            signal.connect(mark)
        mark()

    def put_off(self, refresh: Callable[[], Any]) -> None:
        self._stale[refresh] = None
        if not self._soon.isActive():
            self._soon.start(self.lag * (len(self.workspace.data) > CROWD))

    def catch_up(self) -> None:
        while self._stale:
            refresh = next(iter(self._stale))
            del self._stale[refresh]
            refresh()

    def figures(self) -> dict[str, Drawing]:
        """What this view can put in a figure, by title."""
        return {}

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def _catch_up_if_seen(self) -> None:
        if self.isVisible():
            self.catch_up()


class LinkedCanvas(Canvas):
    """A canvas that shares the workspace's hover, selection and tool."""

    def __init__(self, workspace: Workspace, opengl: bool = True) -> None:
        super().__init__(workspace.describe, opengl)
        self._workspace = workspace
        self.hovered.connect(workspace.set_hover)
        self.picked.connect(workspace.select)
        self.dragged.connect(workspace.drag_requested)
        self.menu_requested.connect(workspace.menu_requested)
        workspace.hover_changed.connect(self._follow)
        workspace.tool_changed.connect(self._follow)
        workspace.data_changed.connect(self._empty)
        self._follow()

    def _follow(self) -> None:
        self.use_tool(self._workspace.tool)
        self.light(self._workspace.hover)

    def _empty(self) -> None:
        self.show_scene(None)
