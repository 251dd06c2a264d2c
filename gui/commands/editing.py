"""Undo, editing labels, and what can be done with a selection."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QKeySequence

from ...engine.arrays import Array
from ...engine.data.edits import are_whole_groups, differ, edited, typed_value
from ...engine.statistics.odd_labels import group_labels
from ...engine.wording import counted
from ..drawing.colours.grouping import grouping_of
from ..drawing.colours.looks import look_of
from ..model.model import Model
from ..tasks.tasks import Tasks
from .base import Commands, Do, Shell

SELECTION_LABEL = "selections"


class EditCommands(Commands):
    def __init__(self, model: Model, tasks: Tasks, shell: Shell) -> None:
        super().__init__(model, tasks, shell)
        session = self.session
        self.undo = session.undo.createUndoAction(self)
        self.redo = session.undo.createRedoAction(self)
        self.undo.setShortcuts(QKeySequence.StandardKey.Undo)
        self.redo.setShortcuts(QKeySequence.StandardKey.Redo)
        for action in (self.undo, self.redo):
            action.triggered.disconnect()
        self.undo.triggered.connect(lambda: self._step(undoing=True))
        self.redo.triggered.connect(lambda: self._step(undoing=False))
        self.find = self.action(
            "&Find a row, a group or a column",
            lambda: shell.show_pane("Search").setFocus(),
            "Ctrl+F",
        )
        self.all = self.action(
            "Select &all", lambda: self._select_shown(np.ones(len(session.data), bool)), "Ctrl+A"
        )
        self.clear = self.action(
            "Select &none",
            lambda: session.select(np.zeros(len(session.data), bool)),
            "Esc",
            self.has_selection,
        )
        self.invert = self.action(
            "&Invert the selection", lambda: self._select_shown(~session.selection)
        )
        self.label = self.action(
            "Save the selection as a &label…", self._ask_label, "Ctrl+G", self.has_selection
        )

    def save_selection(self, group: str) -> None:
        """Saved selections are the groups of one label, so that they can be seen together."""
        data, title, chosen = self.session.data, self._title(), self.session.selection.tolist()
        before = data.labels.get(title, [""] * len(data))
        groups = [group if inside else old for inside, old in zip(chosen, before, strict=True)]
        self.session.change_columns(data.with_label(title, groups, "drawn on the map"), "labelling")
        self.model.viewing.change(colour_by=("label", title))

    def choices(self, title: str) -> list[str]:
        data = self.session.data
        if title not in group_labels(data):
            return []
        grouping = grouping_of(data, ("label", title), self.model.viewing.colouring.looks)
        assert grouping
        return list(grouping.names[: len(grouping.names) - grouping.ungrouped])

    def type_label(self, title: str, rows: Sequence[int], text: str, off_map: bool = False) -> None:
        def apply() -> None:
            data = self.session.data
            names = look_of(self.model.viewing.colouring.looks, ("label", title)).names
            group = next((key for key, name in names.items() if name == text), None)
            value = typed_value(data, title, text) if group is None else group
            # A test of groups that were picked out on the map would only find the map again.
            is_drawn = not (off_map or len(rows) == 1 or are_whole_groups(data.labels[title], rows))
            self._edit(
                title, rows, [value] * len(rows), "partly redrawn on the map" if is_drawn else ""
            )

        self.attempt(apply)

    def accept_labels(self, title: str, rows: Sequence[int], groups: Sequence[str]) -> None:
        self._edit(title, rows, groups, "partly changed to suit the neighbours")

    def _edit(self, title: str, rows: Sequence[int], values: Sequence[Any], derived: str) -> None:
        data = self.session.data
        if any(map(differ, map(data.labels[title].__getitem__, rows), values)):
            action = f"relabelling {counted(len(rows), 'row')}"
            self.session.change_columns(edited(data, title, rows, values, derived), action)

    def _step(self, undoing: bool) -> None:
        """Undo or redo. If that changes the rows, the runs that cannot follow are kept first."""
        session, runner, again = self.session, self.tasks.runner, partial(self._step, undoing)
        step = session.undo.undo if undoing else session.undo.redo
        coming = session.contents_after(undoing)
        # A run that is to replace another is not listed until it ends.
        if runner.is_busy and (coming or runner.record not in session.runs):
            runner.settle(again)
        elif coming and self.tasks.keeper.would_lose_runs(coming.runs):
            self.tasks.keeper.keep_a_copy(again, lambda _error: self._ask_to_drop(step))
        else:
            step()

    def _ask_to_drop(self, step: Do) -> None:
        question = "This takes away the runs of these rows, and no draft can be written. Go on?"
        if self.shell.ask("Unsaved work", question, "Cancel", "Yes") == "Yes":
            step()

    def _title(self) -> str:
        data = self.session.data
        holds_groups = isinstance(data.labels.get(SELECTION_LABEL, [""])[0], str)
        return data.annotation_title(SELECTION_LABEL if holds_groups else "saved selections")

    def _select_shown(self, rows: Array) -> None:
        """As with the lasso, so that what is done next is not done to rows that cannot be seen."""
        shown = self.model.viewing.colouring.shown
        self.session.select(rows if shown is None else rows & shown)

    def _ask_label(self) -> None:
        count = len(set(self.session.data.labels.get(self._title(), ())) - {""})
        offered = f"Group {count + 1}"
        if name := self.shell.ask_for_text("Save the selection", "Name for these rows:", offered):
            self.save_selection(name)
