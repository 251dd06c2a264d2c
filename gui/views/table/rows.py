"""The cells of the table, and their order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from ....engine.arrays import Array, dense
from ....engine.data.edits import differ
from ....engine.data.ordering import natural_key
from ...model.model import Model
from ...widgets.builders import Index, cell_text, tooltip
from ...widgets.theme import theme

_ROOT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_NATURAL_ROWS = 50_000


class RowModel(QAbstractTableModel):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.session, self._arranging = model.session, model.arranging
        self.order = np.empty(0, int)  # the data's rows, as they stand in the table
        self._titles: list[str] = []
        self._extras: list[Any] = []  # the columns before the measurements
        self._numbers: Any = None
        self._data = self.session.data

    def reload(self) -> None:
        data, run = self.session.data, self.session.current
        extras = [("Name", data.names), *data.labels.items()]
        if run and run.result:
            axes = self._arranging.coords_of(run).T
            extras += [(f"Axis {n + 1}", axis) for n, axis in enumerate(axes)]
            extras += [] if run.errors is None else [("Error", run.errors)]
        titles = [title for title, _ in extras] + data.columns
        # A reset would lose the user's place, which an edit must keep.
        if is_other := titles != self._titles:
            self.beginResetModel()
        self._titles, self._data = titles, data
        self._extras, self._numbers = [values for _, values in extras], data.numbers
        if is_other:
            self.endResetModel()

    def label_at(self, place: int) -> str | None:
        return self._titles[place] if 0 < place <= len(self._data.labels) else None

    def set_rows(self, rows: Array) -> None:
        if np.array_equal(rows, self.order):
            return
        self.beginResetModel()
        self.order = rows
        self.endResetModel()

    def values_source(self, place: int) -> Callable[[], Any]:
        extras, numbers = self._extras, self._numbers
        if place < len(extras):
            return lambda: extras[place]
        return lambda: dense(numbers[:, [place - len(extras)]])[:, 0]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._titles[section]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            text = section < len(self._extras) and isinstance(self._extras[section][0], str)
            return _LEFT if text else _RIGHT
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return cell_text(self._value(index))
        if role == Qt.ItemDataRole.BackgroundRole:
            lit = self.session.selection[self.order[index.row()]]
            return QColor(theme.colours.wash) if lit else None
        if role == Qt.ItemDataRole.TextAlignmentRole and not isinstance(self._value(index), str):
            return _RIGHT
        if role == Qt.ItemDataRole.ForegroundRole and self._was(index) is not None:
            return QColor(theme.colours.accent)
        if role == Qt.ItemDataRole.ToolTipRole:
            if (before := self._was(index)) is not None:
                return tooltip(f"Edited. It was {cell_text(before) or 'blank'}.")
            text = cell_text(self._value(index))
            return tooltip(text[:1_500]) if len(text) > 14 else None
        return None

    def _was(self, index: Index) -> Any:
        """What an edited cell held before."""
        before = self._data.unedited.get(self.label_at(index.column()) or "")
        value = before[self.order[index.row()]] if before else None
        return value if before and differ(value, self._value(index)) else None

    def _value(self, index: Index) -> Any:
        row, place = self.order[index.row()], index.column()
        extra = place < len(self._extras)
        return self._extras[place][row] if extra else self._numbers[row, place - len(self._extras)]


def sorted_rows(values: Any, descending: bool) -> Array:
    """Blank numbers go last, either way."""
    if not isinstance(values[0], str):
        return np.argsort(np.asarray(values, float) * (-1 if descending else 1), kind="stable")
    if len(values) <= _NATURAL_ROWS:
        keys = [natural_key(value) for value in values]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=descending))
    from ....engine.runtime.polars import pl

    texts = pl.concat([pl.Series(values[at : at + 50_000]) for at in range(0, len(values), 50_000)])
    numbers = texts.cast(pl.Float64, strict=False)
    keys = texts.str.to_lowercase() if numbers.null_count() else numbers
    return keys.arg_sort(descending=descending).to_numpy().astype(np.intp)
