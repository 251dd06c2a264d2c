"""What every group of commands has."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from ...engine.embedding import Embedding
from ..widgets import Action

if TYPE_CHECKING:
    from ..workbench import Workbench


class Commands(QObject):
    """Each action has a condition, and is enabled while that holds."""

    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        self.bench, self.workspace, self.window = bench, bench.workspace, bench.main_window
        self._conditions: dict[Action, Callable[[], Any]] = {}
        workspace = self.workspace
        for signal in (
            workspace.current_changed,
            workspace.runs_changed,
            workspace.selection_changed,
        ):
            signal.connect(self.update_actions)

    @property
    def result(self) -> Embedding | None:
        return self.workspace.current.result if self.workspace.current else None

    def has_map(self) -> bool:
        return self.result is not None

    def has_selection(self) -> bool:
        return bool(self.workspace.selection.any())

    def add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[[], Any],
        keys: Any = "",
        when: Callable[[], Any] = lambda: True,
        **look: str,
    ) -> Action:
        action = Action(self, text, do, keys, **look)
        action.setEnabled(False)
        self._conditions[action] = when
        menu.insertAction(self.window.file_menu_end, action) if menu is self.window.menus[
            "File"
        ] else menu.addAction(action)
        return action

    def update_actions(self) -> None:
        for action, holds in self._conditions.items():
            action.setEnabled(self.bench.document.is_open and bool(holds()))
