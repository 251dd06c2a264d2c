"""Tools, layers, themes and help."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QMessageBox

from ...engine.quality.explain import ColumnFit, fit_column
from ..dialogs.appearance import AppearanceDialog
from ..dialogs.help import HelpDialog
from ..drawing.canvas import Canvas, Tool
from ..layers import ELLIPSES, HULLS, layer_states
from ..theme import CHOICES, theme
from ..widgets import Action, add_action, caption, lazy_menu
from .base import Commands

if TYPE_CHECKING:
    from ..workbench import Workbench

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
_MOST_LISTED = 40


class ViewCommands(Commands):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        menu, workspace, group = self.window.menus["View"], self.workspace, QActionGroup(self)
        self.tools: dict[Tool, Action] = {}
        for tool, (text, keys, picture, tip) in _TOOLS.items():
            usable = self._can_pin if tool == Tool.PIN else lambda: True
            action = self.tools[tool] = self.add(
                menu,
                text,
                partial(workspace.set_tool, tool),
                keys,
                usable,
                picture=picture,
                tip=tip,
            )
            action.setCheckable(True)
            group.addAction(action).setChecked(tool == workspace.tool)
        self.reset = self.add(
            menu, "&Reset the views", self._reset, "Ctrl+0", picture="fit-to-screen-outline"
        )
        menu.addSeparator()
        self.layers = lazy_menu("&Show on the map", menu, self._list_layers)
        menu.addMenu(self.layers)
        self.add(menu, "&Appearance of points…", self._style)
        self.add(
            menu,
            "All runs side by s&ide",
            self._toggle_gallery,
            "Ctrl+B",
            lambda: len(workspace.runs) > 1,
        )
        menu.addSeparator()
        add_action(menu, "&Original data", bench.toggle_original, checked=bench.shows_original)
        menu.addMenu(lazy_menu("&Theme", menu, self._list_themes))
        self.add(
            menu, "&Welcome page", lambda: self.window.show_welcome(bench.isVisible()), "Ctrl+W"
        )
        help_menu = self.window.menus["Help"]
        add_action(help_menu, "Lowdim &help", lambda: HelpDialog(self.window).show(), "F1")
        self.explain = add_action(
            help_menu,
            "About this &method",
            lambda: HelpDialog(self.window, bench.method_panel.method.title).show(),
        )
        about = f"Lowdim {version('lowdim')} turns a table or a distance matrix into a map."
        add_action(
            help_menu,
            "&About Lowdim",
            lambda: QMessageBox.about(self.window, "About Lowdim", about),
        )
        workspace.menu_requested.connect(self._pop_up)

    def update_actions(self) -> None:
        super().update_actions()
        if self.workspace.tool == Tool.PIN and not self._can_pin():
            self.tools[Tool.NAVIGATE].trigger()

    def toggle_fit(self, key: tuple[str, str]) -> None:
        workspace, result = self.workspace, self.result
        if key in workspace.fitted_columns:
            workspace.fitted_columns.remove(key)
            workspace.look_changed.emit()
            return
        assert result

        def adopt(found: ColumnFit) -> None:
            workspace.fitted_columns.append(key)
            workspace.look_changed.emit()
            self.window.banner.tell(
                f"{key[1]}: r² = {found.r_squared:.3f}, p = {found.p_value:.3g}."
            )

        workspace.jobs.start(
            f"fit {key}", lambda: fit_column(workspace.values_of(key), result.coords[:, :3]), adopt
        )

    def _can_pin(self) -> bool:
        return bool(self.workspace.current and self.workspace.current.method.pins)

    def _reset(self) -> None:
        for canvas in self.bench.findChildren(Canvas):
            canvas.reset_view()

    def _style(self) -> None:
        AppearanceDialog(self.window, self.workspace).show()

    def _toggle_gallery(self) -> None:
        self.workspace.show_gallery([] if self.workspace.gallery else self.workspace.runs)

    def _list_themes(self, menu: QMenu) -> None:
        for choice in CHOICES:
            add_action(
                menu, f"&{choice}", partial(theme.choose, choice), checked=choice == theme.choice
            )

    def _list_layers(self, menu: QMenu) -> None:
        workspace = self.workspace
        for title, shown in layer_states(
            workspace, workspace.shown.exhibits if workspace.shown else ()
        ).items():
            action = add_action(
                menu, caption(title), partial(workspace.set_layer, title, not shown), checked=shown
            )
            action.setEnabled(
                workspace.shown is not None
                and (title not in (HULLS, ELLIPSES) or bool(workspace.colouring.groups))
            )
        data, fits = workspace.data, menu.addMenu("&Fit a column as an arrow")
        keys = [
            ("label", name)
            for name, values in data.labels.items()
            if not isinstance(values[0], str)
        ]
        keys += [("column", name) for name in data.columns[:_MOST_LISTED] if data.kind == "table"]
        # A wide table's other columns are reached by colouring by them.
        keys += [workspace.colour_by] * (
            workspace.colour_by[0] == "column"
        ) + workspace.fitted_columns
        for key in dict.fromkeys(keys):
            add_action(
                fits,
                caption(key[1]),
                partial(self.toggle_fit, key),
                checked=key in workspace.fitted_columns,
            )
        fits.setEnabled(bool(keys) and self.has_map())
        menu.addSeparator()
        add_action(menu, "&Appearance of points…", self._style)

    def _pop_up(self, point: QPoint) -> None:
        bench, menu = self.bench, QMenu(self.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        offers = (
            bench.edits.label,
            bench.runs.on_selection,
            bench.exports.selected,
            bench.edits.clear,
            bench.runs.unpin,
        )
        menu.addActions([action for action in offers if action.isEnabled()])
        menu.addSeparator()
        self._list_layers(menu)
        menu.addActions([self.reset, bench.exports.figure])
        menu.popup(point)
