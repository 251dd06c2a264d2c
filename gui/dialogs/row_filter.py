"""Keeping rows by a label or a column: ticks or limits, which write a condition."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
)

from ...engine.data.dataset import Dataset
from ...engine.data.ordering import group_order
from ...engine.data.summaries import ROW_SUMMARIES
from ...engine.errors import LowdimError
from ...engine.preparing.filters import kept_rows
from ...engine.preparing.step_list import checked_step
from ...engine.wording import plain_number
from ..drawing.colours.variables import Variable, values_of
from ..tasks.jobs import Jobs
from ..widgets.builders import (
    add_field,
    button,
    column,
    combo_box,
    configured,
    form_layout,
    holder,
    label,
    row,
)

_MOST_GROUPS, _MOST_COLUMNS = 500, 2_000


class RowFilterDialog(QDialog):
    def __init__(
        self, data: Dataset, jobs: Jobs, condition: str, take: Callable[[str], None]
    ) -> None:
        super().__init__()
        configured(self, windowTitle="Choose rows", minimumWidth=440, modal=True)
        self._data, self._jobs = data, jobs
        self._all_kept = f"All {len(data):,} rows are kept."
        self._variables: list[Variable] = [("label", name) for name in data.labels]
        if data.kind == "table":
            self._variables += [("summary", name) for name in ROW_SUMMARIES]
            self._variables += [("column", name) for name in data.columns[:_MOST_COLUMNS]]
        self.by, self.groups = combo_box(), QListWidget()
        self.by.addItems([name for _, name in self._variables])
        self.low, self.high = QLineEdit(), QLineEdit()
        self._limits = holder(row(label("From"), self.low, label("to"), self.high))
        ticks = [
            button(text, partial(self._tick_all, state), "link")
            for text, state in (("All", Qt.CheckState.Checked), ("None", Qt.CheckState.Unchecked))
        ]
        self._ticks = holder(column((self.groups, 1), row(*ticks, None), spacing=0))
        self.condition, self.count = QLineEdit(), label("", "muted", wrap=True)
        choices = QDialogButtonBox.StandardButton
        self._buttons = QDialogButtonBox(choices.Ok | choices.Cancel)
        self.ok = self._buttons.button(choices.Ok)
        top, bottom = form_layout(), form_layout()
        add_field(top, "Keep rows by", self.by, "A label or a column.")
        add_field(bottom, "Condition", self.condition, "In SQL. Join several with AND and OR.")
        parts = top, (self._ticks, 1), self._limits, bottom, self.count, self._buttons
        self.setLayout(column(*parts, margin=12))
        self._show_choices()
        self.by.currentIndexChanged.connect(self._show_choices)
        self.groups.itemChanged.connect(self._write_groups)
        self.low.textEdited.connect(self._write_limits)
        self.high.textEdited.connect(self._write_limits)
        self.condition.textChanged.connect(self._try)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: take(self.condition.text()))
        self.finished.connect(lambda: jobs.cancel("filter"))
        self.condition.setText(condition)
        self._try()

    def _show_choices(self) -> None:
        variable = self._variables[self.by.currentIndex()] if self._variables else ("", "")
        values = values_of(self._data, variable)
        are_groups = values is not None and isinstance(values[0], str)
        self._ticks.setVisible(are_groups)
        self._limits.setVisible(values is not None and not are_groups)
        self.groups.clear()
        if are_groups:
            sizes = Counter(values)
            names = [name for name, _ in sizes.most_common(_MOST_GROUPS)]
            for name in group_order(names, self._data.orders.get(variable[1], ())):
                item = QListWidgetItem(f"{name or '(blank)'}  ({sizes[name]:,})")
                item.setData(Qt.ItemDataRole.UserRole, name)
                item.setCheckState(Qt.CheckState.Checked)
                self.groups.addItem(item)
        elif values is not None:
            for box, end in ((self.low, np.fmin), (self.high, np.fmax)):
                box.clear()
                box.setPlaceholderText(f"{end.reduce(np.asarray(values, float)):.12g}")
        self.adjustSize()

    def _items(self) -> list[QListWidgetItem]:
        return [self.groups.item(place) for place in range(self.groups.count())]

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.groups.blockSignals(True)
        for item in self._items():
            item.setCheckState(state)
        self.groups.blockSignals(False)
        self._write_groups()

    def _write_groups(self) -> None:
        ticked: dict[bool, list[str]] = {True: [], False: []}
        for item in self._items():
            is_on = item.checkState() is Qt.CheckState.Checked
            ticked[is_on].append(item.data(Qt.ItemDataRole.UserRole))
        self.condition.setText(_among(self.by.currentText(), ticked[True], ticked[False]))
        if not self.condition.text():
            self.count.setText(self._all_kept if ticked[True] else "Tick the groups to keep.")

    def _write_limits(self) -> None:
        name = _quoted(self.by.currentText(), '"')
        limits = (">=", self.low.text().strip()), ("<=", self.high.text().strip())
        parts = (f"{name} {sign} {plain_number(text)}" for sign, text in limits if text)
        self.condition.setText(" AND ".join(parts))

    def _try(self) -> None:
        data, condition = self._data, self.condition.text().strip()
        self.ok.setEnabled(False)
        if not condition:
            self._jobs.cancel("filter")
            self.count.setText(self._all_kept)
            return

        def work() -> int:
            return int(kept_rows(data, (checked_step(f"where={condition}"),)).sum())

        def tell(count: int) -> None:
            self.count.setText(f"{count:,} of {len(data):,} rows are kept.")
            self.ok.setEnabled(True)

        def refuse(error: LowdimError) -> None:
            self.count.setText(str(error))

        self._jobs.start("filter", work, tell, on_error=refuse)


def _among(title: str, kept: list[str], dropped: list[str]) -> str:
    """The shorter way to say it. In SQL a blank is neither in a list nor out of it."""
    name, by_kept = _quoted(title, '"'), len(kept) <= len(dropped)
    if not dropped or not kept:
        return ""
    groups = [_quoted(group, "'") for group in (kept if by_kept else dropped) if group]
    if not groups:
        return f"{name} IS NULL" if by_kept else f"{name} IS NOT NULL"
    if len(groups) == 1:
        test = f"{name} {'=' if by_kept else '!='} {groups[0]}"
    else:
        test = f"{name} {'IN' if by_kept else 'NOT IN'} ({', '.join(groups)})"
    return f"{test} OR {name} IS NULL" if "" in kept else test


def _quoted(text: str, mark: str) -> str:
    return f"{mark}{text.replace(mark, 2 * mark)}{mark}"
