"""The table of fitted variables, which may have tens of thousands of lines."""

import math
from collections.abc import Collection
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView

from ....engine.statistics.fitting import VariableFit
from ....engine.statistics.group_wording import p_text
from ....engine.statistics.shuffles import LEVEL
from ...drawing.colours.variables import Variable
from ...widgets.builders import configured, tooltip
from ...widgets.matching import ranked_matches
from ...widgets.theme import theme

Index = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
# Each column's key in a fit, title, width in characters and meaning.
_COLUMNS = (
    ("name", "Label or column", 24, "Tick one to draw it: an arrow, or its groups' centroids."),
    ("r2", "r²", 7, "How much of a quantity the map explains, or of the map the groups do."),
    ("p", "p", 9, "How often a shuffle of the label fitted as well."),
    ("p_holm", "Holm's p", 12, "The p, corrected for testing all of the labels."),
    ("kind", "Drawn as", 15, ""),
    ("note", "How it was tested", 20, ""),
)
_NUMBERS = ("r2", "p", "p_holm")


def variable_of(fit: VariableFit) -> Variable:
    return fit["source"], fit["name"]


def can_be_drawn(fit: VariableFit) -> bool:
    return bool(fit["direction"] or fit["centroids"])


class FitTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.lines = Lines(self)
        configured(self, model=self.lines, showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self.setAccessibleName("Fitted labels and columns")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.verticalHeader().hide()
        header = configured(self.horizontalHeader(), stretchLastSection=True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.fit_to_text()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.fit_to_text()

    def fit_to_text(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        for side, (_, _, width, _) in enumerate(_COLUMNS):
            self.setColumnWidth(side, width * self.fontMetrics().averageCharWidth())


class Lines(QAbstractTableModel):
    ticked = Signal(object, bool)  # by the user

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self._fits: list[VariableFit] = []
        self.shown: list[VariableFit] = []
        self._drawn: Collection[Variable] = ()
        self._search, self._order = "", (-1, False)

    def fill(self, fits: list[VariableFit]) -> None:
        self._fits = fits
        self._arrange()

    def narrow(self, text: str) -> None:
        self._search = text
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def show_ticks(self, drawn: Collection[Variable]) -> None:
        self._drawn = drawn
        if self.shown:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.shown) - 1, 0))

    def _arrange(self) -> None:
        self.beginResetModel()
        places = ranked_matches(self._search, [fit["name"] for fit in self._fits])
        self.shown, (side, falling) = [self._fits[place] for place in places], self._order
        if side >= 0 and (key := _COLUMNS[side][0]) in _NUMBERS:
            sign = -1 if falling else 1
            self.shown.sort(key=lambda fit: math.inf if math.isnan(fit[key]) else sign * fit[key])
        elif side >= 0:
            self.shown.sort(key=lambda fit: _text(fit, side).casefold(), reverse=falling)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        key, title, _, meaning = _COLUMNS[section]
        found = {_ROLE.DisplayRole: title, _ROLE.ToolTipRole: tooltip(meaning)}
        return (found | {_ROLE.TextAlignmentRole: _alignment(key)}).get(role)  # type: ignore

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() == 0 and can_be_drawn(self.shown[index.row()]):
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable
        return Qt.ItemFlag.ItemIsEnabled

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        fit, key = self.shown[index.row()], _COLUMNS[index.column()][0]
        if role == _ROLE.DisplayRole:
            return _text(fit, index.column())
        if role == _ROLE.ToolTipRole and key in ("name", "note"):
            return tooltip(fit[key])
        if role == _ROLE.TextAlignmentRole:
            return _alignment(key)
        if role == _ROLE.ForegroundRole and key in ("kind", "note"):
            return QColor(theme.colours.muted)
        if role == _ROLE.FontRole and key in ("p", "p_holm") and fit[key] <= LEVEL:
            bold = QFont()
            bold.setBold(True)
            return bold
        if role == _ROLE.CheckStateRole and key == "name" and can_be_drawn(fit):
            is_drawn = variable_of(fit) in self._drawn
            return Qt.CheckState.Checked if is_drawn else Qt.CheckState.Unchecked
        return None

    def setData(self, index: Index, value: Any, role: int = _ROLE.CheckStateRole) -> bool:
        is_wanted = Qt.CheckState(value) == Qt.CheckState.Checked
        self.ticked.emit(variable_of(self.shown[index.row()]), is_wanted)
        return True


def _alignment(key: str) -> Qt.AlignmentFlag:
    if key == "kind":
        return Qt.AlignmentFlag.AlignCenter
    side = Qt.AlignmentFlag.AlignRight if key in _NUMBERS else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


def _text(fit: VariableFit, side: int) -> str:
    match key := _COLUMNS[side][0]:
        case "r2":
            return "" if math.isnan(fit[key]) else f"{fit[key]:.3f}"
        case "p" | "p_holm":
            return p_text(fit[key])
        case "kind":
            return "arrow" if fit["direction"] else "centroids" if fit["centroids"] else ""
    return " ".join(fit[key].split())
