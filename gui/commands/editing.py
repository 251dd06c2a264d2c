"""Undo, and what can be done with a selection."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog

from .base import Commands

if TYPE_CHECKING:
    from ..workbench import Workbench

SELECTION_LABEL = "selections"


class EditCommands(Commands):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        menu, workspace = self.window.menus["Edit"], self.workspace
        self.undo, self.redo = (
            workspace.undo.createUndoAction(self),
            workspace.undo.createRedoAction(self),
        )
        self.undo.setShortcuts(QKeySequence.StandardKey.Undo)
        self.redo.setShortcuts(QKeySequence.StandardKey.Redo)
        menu.addActions([self.undo, self.redo])
        menu.addSeparator()
        self.add(menu, "&Find rows by name", bench.find_rows, "Ctrl+F")
        self.add(
            menu,
            "Select &all",
            lambda: workspace.select(np.ones_like(workspace.selection)),
            "Ctrl+A",
        )
        self.clear = self.add(
            menu,
            "Select &none",
            lambda: workspace.select(np.zeros_like(workspace.selection)),
            "Esc",
            self.has_selection,
        )
        self.add(menu, "&Invert the selection", lambda: workspace.select(~workspace.selection))
        self.label = self.add(
            menu, "Save the selection as a &label…", self._ask_label, "Ctrl+G", self.has_selection
        )

    def save_selection(self, group: str) -> None:
        """Saved selections are the groups of one label, so that they can be seen together."""
        data, chosen = self.workspace.data, self.workspace.selection.tolist()
        known = data.labels.get(SELECTION_LABEL, [""])
        title = SELECTION_LABEL if isinstance(known[0], str) else f"saved {SELECTION_LABEL}"
        before = data.labels.get(title, [""] * len(data))
        groups = [group if inside else old for inside, old in zip(chosen, before, strict=True)]
        self.workspace.relabel(replace(data, labels=data.labels | {title: groups}), "labelling")

    def _ask_label(self) -> None:
        count = len(set(self.workspace.data.labels.get(SELECTION_LABEL, ())) - {""})
        name, given = QInputDialog.getText(
            self.window, "Save the selection", "Name for these rows:", text=f"Group {count + 1}"
        )
        if given and name.strip():
            self.save_selection(name.strip())
