"""The kind of data, and its steps as a list that can be edited."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from ...engine.core.request import PREPARATION, PREPARING
from ...engine.core.run import usable_plan
from ...engine.preparing import step_list
from ...engine.preparing.plan import KINDS
from ...engine.preparing.step_list import FILLS, STEP_TYPES, Stage, fixed_place, type_of
from ..model.model import Model
from ..widgets.builders import (
    add_action,
    button,
    caption,
    clear_layout,
    column,
    combo_box,
    holder,
    label,
    lazy_menu,
    restyle,
    row,
    tooltip,
)

_SECTIONS = {
    "Choose &rows": (Stage.ROWS,),
    "Choose &columns": (Stage.COLUMNS, Stage.VARIABLE, Stage.COMPONENTS),
    "&Empty cells and groups": (Stage.BLANKS,),
    "&Transform": (Stage.TOTALS, Stage.VALUES),
    "&Scale the columns": (Stage.SCALE,),
    "&Distance": (Stage.DISTANCE,),
}


class StepEditor(Protocol):
    turn: QAction

    def choose_step(self, name: str, replacing: int | None = None) -> None: ...


class StepRow(QWidget):
    """One step. A click on its text opens its menu."""

    def __init__(self, text: str, tip: str, menu: QMenu | None, remove: QPushButton | None) -> None:
        super().__init__()
        self.text, self.menu, self.remove = text, menu, remove
        self.opener = QPushButton(autoDefault=False)
        self.opener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.opener.setProperty("role", "step")
        self.opener.setAccessibleName(text)
        self.opener.setToolTip(tooltip(f"{text}\n{tip}"))
        if menu:
            menu.setParent(self, menu.windowFlags())
            self.opener.clicked.connect(
                lambda: menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
            )
        self.setLayout(row((self.opener, 1), *filter(None, [remove]), spacing=0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.opener.width() - 2 * self.fontMetrics().height()
        shown = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, room)
        self.opener.setText(caption(shown))


class StepsPanel(QWidget):
    def __init__(self, model: Model, editor: StepEditor) -> None:
        super().__init__()
        self._session, self._settings, self._editor = model.session, model.settings, editor
        self.kind = combo_box(PREPARATION["treat_as"].info.help)
        self.kind.setAccessibleName("Treat as")
        for name, title in KINDS.items():
            self.kind.addItem(title, name)
        self.kind.activated.connect(lambda: self._settings.treat_as(self.kind.currentData()))
        self._kind_row = holder(row(label("Treat as"), (self.kind, 1), spacing=8))
        self._list = column(spacing=2)
        self.rows: list[StepRow] = []
        self.adder = button("+ Add a step", lambda: None, "link", "Filter, transform or scale.")
        self.adder.setMenu(lazy_menu("", self, self._offer_steps))
        self.reset = button("Reset", self._settings.reset_steps, "link", "Take the default steps.")
        self._remark = label("", "muted", wrap=True)
        footer = row(self.adder, None, self.reset)
        self.setLayout(column(self._kind_row, self._list, self._remark, footer, spacing=2))
        self._shown: object = None
        self._session.columns_changed.connect(self._refresh)
        self._settings.values_changed.connect(self._refresh)

    def _refresh(self) -> None:
        data, settings = self._session.data, self._settings
        plan, is_turned = settings.plan, bool(data.reading and data.reading.transposed)
        self._kind_row.setVisible(data.kind == "table")
        self.kind.setCurrentIndex(self.kind.findData(plan.treat_as))
        self.reset.setVisible(bool(settings.preparation))
        usable = usable_plan(settings.method, plan, data)
        steps = step_list.in_words(usable.steps[:-1]) or "no step"
        self._remark.setText(f"{settings.method.title} works on the columns, with: {steps}.")
        self._remark.setVisible(usable != plan)
        if self._shown != (plan.steps, is_turned):
            self._shown = plan.steps, is_turned
            clear_layout(self._list)
            self.rows = [self._row(place) for place in range(len(plan.steps))]
            if is_turned:
                remove = _cross(self._editor.turn.trigger, "Map the file's rows instead.")
                tip = "The file's columns are what is mapped."
                self.rows.insert(0, StepRow("Samples from the columns", tip, None, remove))
            for each in self.rows:
                self._list.addWidget(each)
        if bool(self.adder.property("faulty")) != (faulty := settings.faulty in PREPARING):
            restyle(self.adder, "faulty", faulty)

    def _row(self, place: int) -> StepRow:
        step = self._settings.plan.steps[place]
        menu = lazy_menu("", self, partial(self._offer_changes, place))
        remove = _cross(partial(self._settings.remove_step, place), "Remove this step.")
        # Without a distance, the Euclidean is taken.
        remove.setEnabled(step != "euclidean")
        return StepRow(step_list.caption(step), type_of(step).help, menu, remove)

    def _offer_steps(self, menu: QMenu) -> None:
        is_table = self._session.data.kind == "table"
        for title, stages in _SECTIONS.items():
            if is_table:
                self._offer(menu.addMenu(title), stages)
        if is_table:
            menu.addAction(self._editor.turn)
        else:
            self._offer(menu, (Stage.ROWS,))

    def _offer_changes(self, place: int, menu: QMenu) -> None:
        steps = self._settings.plan.steps
        kind, name = type_of(steps[place]), step_list.name_of(steps[place])
        if kind.takes == "fill":
            self._offer_fills(menu, place)
        elif kind.takes:
            add_action(menu, "&Change…", partial(self._editor.choose_step, name, place))
        elif kind.stage is not Stage.BLANKS:
            stages = next(stages for stages in _SECTIONS.values() if kind.stage in stages)
            self._offer(menu, stages, place)
        menu.addSeparator()
        for title, other in (("Move &up", place - 1), ("Move &down", place + 1)):
            may = 0 <= other < len(steps) and fixed_place(steps[other]) == Stage.COLUMNS
            if may and fixed_place(steps[place]) == Stage.COLUMNS:
                add_action(menu, title, partial(self._settings.swap_steps, place, other))

    def _offer(self, menu: QMenu, stages: tuple[Stage, ...], replacing: int | None = None) -> None:
        menu.setToolTipsVisible(True)
        is_table, steps = self._session.data.kind == "table", self._settings.plan.steps
        for name, kind in STEP_TYPES.items():
            if kind.stage not in stages or not (is_table or kind.takes == "text"):
                continue
            if kind.takes == "fill":
                self._offer_fills(menu, replacing)
                continue
            choose = partial(self._editor.choose_step, name, replacing)
            checked = True if name in steps else None
            action = add_action(menu, kind.caption.format("…"), choose, checked=checked)
            action.setToolTip(tooltip(kind.help))

    def _offer_fills(self, menu: QMenu, replacing: int | None) -> None:
        for step in (f"fill={fill}" for fill in FILLS):
            put = partial(self._settings.put_step, step, replacing)
            add_action(menu, step_list.caption(step), put)


def _cross(do: Callable[[], Any], tip: str) -> QPushButton:
    made = button("×", do, "cross", tip)
    made.setAccessibleName(tip)
    return made
