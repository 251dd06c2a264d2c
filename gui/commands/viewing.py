"""Tools, layers and help."""

from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from ..dialogs.appearance import AppearanceDialog
from ..dialogs.help import HelpDialog
from ..drawing.scenes.layers import layer_states
from ..drawing.screen.tools import Tool
from ..model.model import Model
from ..tasks.tasks import Tasks
from ..widgets.builders import Action, add_action, caption
from .base import Commands, Shell

_TOOLS = {
    Tool.NAVIGATE: (
        "&Navigate",
        "Ctrl+1",
        "cursor-default-outline",
        "Drag to orbit or pan, and click to select. Shift-drag is a lasso",
    ),
    Tool.BOX: (
        "&Box select",
        "Ctrl+2",
        "selection-drag",
        "Drag a box to select. Shift adds and Ctrl takes away",
    ),
    Tool.LASSO: (
        "&Lasso select",
        "Ctrl+3",
        "lasso",
        "Draw around points to select. Shift adds and Ctrl takes away",
    ),
    Tool.PIN: (
        "Drag and &pin",
        "Ctrl+4",
        "pin-outline",
        "Drag a point, and Sammon or metric MDS carries on around it",
    ),
}


class ViewCommands(Commands):
    def __init__(self, model: Model, tasks: Tasks, shell: Shell) -> None:
        super().__init__(model, tasks, shell)
        self._viewing = viewing = model.viewing
        self.tools: dict[Tool, Action] = {}
        group = QActionGroup(self)
        for tool, (text, keys, picture, tip) in _TOOLS.items():
            usable = self._can_pin if tool == Tool.PIN else lambda: True
            choose = partial(viewing.set_tool, tool)
            action = self.action(text, choose, keys, usable, picture=picture, tip=tip)
            action.setCheckable(True)
            group.addAction(action).setChecked(tool == viewing.tool)
            self.tools[tool] = action
        self.appearance = self.action(
            "&Appearance of points…", lambda: shell.show_dialog(AppearanceDialog(viewing))
        )
        self.gallery = self.action(
            "All runs side by s&ide",
            lambda: viewing.show_gallery([] if viewing.gallery else self.session.runs),
            "Ctrl+B",
            lambda: len(self.session.runs) > 1,
        )
        self.presenting = self.action(
            "Presentation &mode", lambda: shell.present(self.presenting.isChecked()), "F5"
        )
        self.presenting.setCheckable(True)
        self.help = Action(self, "Lowdim &help", lambda: shell.show_dialog(HelpDialog()), "F1")
        self.explain = Action(
            self,
            "About this &method",
            lambda: shell.show_dialog(HelpDialog(model.settings.method.title)),
        )
        # On macOS, Qt would take it by its text for the application's own About.
        self.explain.setMenuRole(Action.MenuRole.NoRole)

    def update_actions(self) -> None:
        super().update_actions()
        if self._viewing.tool == Tool.PIN and not self._can_pin():
            self.tools[Tool.NAVIGATE].trigger()

    def list_layers(self, menu: QMenu) -> None:
        viewing, frame = self._viewing, self.session.shown
        states = layer_states(self.model.staging(), frame.exhibits if frame else ())
        for title, shown in states.items():
            toggle = partial(viewing.set_layer, title, not shown)
            add_action(menu, caption(title), toggle, checked=shown).setEnabled(bool(frame))
        if viewing.state.arrangement.moved_names or viewing.state.arrangement.dropped_names:
            add_action(menu, "&Put every name back", self.model.arranging.restore_names)
        add_action(menu, "&Fitted labels and columns…", partial(self.shell.show_pane, "Drivers"))
        menu.addSeparator()
        menu.addAction(self.appearance)

    def _can_pin(self) -> bool:
        return bool(self.session.current and self.session.current.method.pins)
