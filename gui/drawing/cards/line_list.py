"""Lists of lines or of tiles, which answer the mouse and the keyboard."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from ...widgets.builders import configured, tooltip
from ...widgets.theme import theme
from .likeness import paint_likeness
from .lines import Line, paint_line

Index = QModelIndex | QPersistentModelIndex


def keep_room_for_scroll_bar(area: QAbstractScrollArea) -> None:
    """Where heights follow the width, a bar that came and went could do so for ever."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setProperty("role", "slim")
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda low, high: bar.setEnabled(high > low))


class PaintedList(QListView):
    """Equal cells, in as many columns as fit. A subclass sizes and paints them."""

    pointed = Signal(int)  # a place in the list, or -1

    def __init__(self, name: str) -> None:
        super().__init__()
        self._places, self._under_pointer = _Places(self), -1
        configured(self, model=self._places, itemDelegate=_Painter(self), accessibleName=name)
        configured(self, uniformItemSizes=True, mouseTracking=True, frameShape=self.Shape.NoFrame)
        configured(
            self, flow=self.Flow.LeftToRight, wrapping=True, resizeMode=self.ResizeMode.Adjust
        )
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)

    def cell_size(self) -> QSize:
        raise NotImplementedError

    def paint_cell(self, painter: QPainter, place: int, box: QRectF) -> None:
        raise NotImplementedError

    def words_of(self, place: int) -> str:
        raise NotImplementedError

    def tip_of(self, place: int) -> str:
        return self.words_of(place)

    def set_count(self, count: int) -> None:
        self._point_at(-1)
        self._places.resize(count)
        self.lay_out()

    def go_to(self, place: int) -> None:
        if count := self._places.count:
            self.setCurrentIndex(self._places.index(min(max(place, 0), count - 1)))

    def lay_out(self) -> None:
        self.setGridSize(self.cell_size())

    def is_lit(self, place: int, is_selected: bool) -> bool:
        return is_selected

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.lay_out()
        super().changeEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.indexAt(event.position().toPoint()).row())
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would ask for the words of every cell."""

    def _point_at(self, place: int) -> None:
        if place != self._under_pointer:
            self._under_pointer = place
            self.viewport().update()
            self.pointed.emit(place)


class LineList(PaintedList):
    """As tall as its lines. With `tiles` above 0, it shows their likenesses in so many columns."""

    chosen = Signal(object)  # a line's key

    def __init__(self, name: str) -> None:
        self.lines: Sequence[Line] = ()
        self.tiles = 0
        super().__init__(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda index: self.choose(index.row()))

    def show_lines(self, lines: Sequence[Line], tiles: int = 0) -> None:
        self.lines, self.tiles = lines, tiles
        self.set_count(len(lines))

    def choose(self, place: int) -> None:
        if 0 <= place < len(self.lines):
            self.chosen.emit(self.lines[place].key)

    def cell_size(self) -> QSize:
        width, line = self.viewport().width() - 1, self.fontMetrics().height()
        if self.tiles:
            return QSize(width // self.tiles, width // self.tiles + 3)
        has_likeness = any(one.likeness is not None for one in self.lines)
        return QSize(width, round(2.4 * line) if has_likeness else line + 5)

    def lay_out(self) -> None:
        super().lay_out()
        rows = math.ceil(len(self.lines) / (self.tiles or 1))
        self.setFixedHeight(rows * self.gridSize().height() + 2 * self.frameWidth())

    def paint_cell(self, painter: QPainter, place: int, box: QRectF) -> None:
        line = self.lines[place]
        if not self.tiles or line.likeness is None:
            paint_line(painter, line, box.adjusted(3, 0, -3, 0))
            return
        paint_likeness(painter, line.likeness, box.adjusted(1, 1, -1, -4))
        if line.dot:
            painter.fillRect(QRectF(box.left() + 1, box.bottom() - 4, box.width() - 2, 3), line.dot)

    def words_of(self, place: int) -> str:
        return self.lines[place].words[:1_000]

    def tip_of(self, place: int) -> str:
        return self.lines[place].tip or self.words_of(place)

    def is_lit(self, place: int, is_selected: bool) -> bool:
        is_steered = self.hasFocus() or self.focusPolicy() == Qt.FocusPolicy.NoFocus
        return place == self._under_pointer or (is_selected and is_steered)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self.choose(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Places(QAbstractListModel):
    def __init__(self, view: PaintedList) -> None:
        super().__init__(view)
        self._view, self.count = view, 0

    def resize(self, count: int) -> None:
        self.beginResetModel()
        self.count = count
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._view.words_of(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._view.tip_of(index.row()))
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: PaintedList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if self._view.is_lit(index.row(), bool(option.state & QStyle.StateFlag.State_Selected)):
            painter.fillRect(option.rect, QColor(theme.colours.wash))
        self._view.paint_cell(painter, index.row(), QRectF(option.rect))
        painter.restore()
