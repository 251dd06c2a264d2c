"""A table of text that costs nothing for the cells that are out of sight."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from .builders import Index, configured, tooltip

# A cell's text and its colour, or "" for the usual one, from its row and column.
Cell = Callable[[int, int], tuple[str, str]]
_ROOT = QModelIndex()


class TextGrid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        configured(self, model=self._model, wordWrap=False, accessibleName=name)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        configured(
            self.horizontalHeader(),
            defaultAlignment=Qt.AlignmentFlag.AlignLeft,
            textElideMode=Qt.TextElideMode.ElideMiddle,
            highlightSections=False,
        )

    def fill(self, titles: list[str], count: int, cell: Cell) -> None:
        """With the same titles and count, the selection and the scrolling stay."""
        model = self._model
        if (titles, count) == (model.titles, model.count):
            model.cell = cell
            self.viewport().update()
            return
        model.beginResetModel()
        model.titles, model.count, model.cell = titles, count, cell
        model.endResetModel()


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.titles: list[str] = []
        self.count = 0
        self.cell: Cell = lambda row, column: ("", "")

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.titles[section] if is_title and section < len(self.titles) else None

    def data(self, index: Index, role: int = 0) -> Any:
        text, colour = self.cell(index.row(), index.column())
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(text)
        return QColor(colour) if colour and role == Qt.ItemDataRole.ForegroundRole else None
