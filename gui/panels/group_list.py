"""A legend's groups as a list, in which they are selected, hidden, renamed and moved."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTableView, QToolTip

from ..drawing.colours.keys import GroupKey
from ..model.model import Model
from ..widgets.builders import configured, tooltip
from ..widgets.theme import theme
from .group_cells import GroupPainter, GroupTable, Part, count_text, needed_width, part_at
from .group_edits import GroupEdits

_FEWEST_ABREAST = 7
_LEAST_ROWS = 3
_TIPS: dict[Part, str] = {
    "marker": "Change its colour",
    "eye": "Hide or show it",
    "only": "Show only this group, or all again",
    "name": "Click to select, double-click to rename, drag to move. Right-click for more.",
}
_OWN_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete, Qt.Key.Key_F2)


class GroupList(QTableView):
    """A table, as Qt's list would visit every row to lay them out."""

    edits: GroupEdits

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.table = model, GroupTable(self)
        self.table.rename = lambda place, name: self.edits.rename(place, name)
        self._cells = GroupPainter(self, self.table)
        self._pressed: tuple[int, Part, QPoint] | None = None
        self._target: int | None = None  # where the group that is being dragged would go
        self._needed = self._side = 0
        configured(self, model=self.table, itemDelegate=self._cells, showGrid=False)
        configured(self, mouseTracking=True, tabKeyNavigation=False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setEditTriggers(QTableView.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self._scrolling = QTimer(self, interval=80)
        self._scrolling.timeout.connect(self._scroll_on)
        self._pointer = QPoint()

    def show_key(self, key: GroupKey) -> None:
        if self.table.groups and key.variable != self.edits.key.variable:
            self.table.fill((), 1)
        self.edits = GroupEdits(self._model, key)
        self._side = side = self.fontMetrics().height() + 4
        configured(self.verticalHeader(), minimumSectionSize=side, defaultSectionSize=side)
        self._needed = needed_width(key.groups, self.fontMetrics(), self._side)
        self.setAccessibleName(f"Groups of {key.title}")
        self._lay_out()
        self.show_selection()

    def show_selection(self) -> None:
        key, selection = self.edits.key, self._model.session.selection
        if len(selection) == len(key.codes):
            chosen = np.bincount(key.codes[selection], minlength=len(key.groups))
            shown = [group.shown or group.count for group in key.groups]
            self._cells.selected_shares = np.minimum(chosen / shown, 1).tolist()
        self.viewport().update()

    def group_menu(self, place: int) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.edits.fill_menu(menu, place, partial(self._start_renaming, place))
        return menu

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        rows = self.table.rowCount()
        # Half a row shows that there are more.
        return QSize(80, round(self._side * (rows if rows <= _LEAST_ROWS else _LEAST_ROWS - 0.4)))

    def _lay_out(self) -> None:
        groups = self.edits.key.groups
        half = (self.width() - self.verticalScrollBar().sizeHint().width()) / 2
        are_abreast = len(groups) >= _FEWEST_ABREAST and self._needed <= half
        self.table.is_tight = are_abreast and self._needed + 2 * self._side > half
        self.table.fill(groups, 2 if are_abreast else 1)
        self.setMaximumHeight(self._side * min(self.table.rowCount(), 200))
        self.updateGeometry()

    def _start_renaming(self, place: int) -> None:
        self.setCurrentIndex(self.table.cell(place))
        self.edit(self.table.cell(place))

    def _at(self, point: QPoint) -> tuple[int, Part] | None:
        if (place := self.table.place(index := self.indexAt(point))) is None:
            return None
        part = part_at(self.visualRect(index), point)
        return place, "name" if part == "marker" and not self.table.groups[place].colour else part

    def _point_at(self, pointed: tuple[int, Part] | None) -> None:
        if pointed != self._cells.pointed:
            self._cells.pointed = pointed
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.table.groups:
            self._lay_out()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            if found := self._at(event.pos()):
                group, tip = self.table.groups[found[0]], _TIPS[found[1]]
                if found[1] == "name":
                    tip = f"{group.name[:300]}: {count_text(group)}\n{tip}"
                QToolTip.showText(event.globalPos(), tooltip(tip), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, self._pressed = event.position().toPoint(), None
        if event.button() == Qt.MouseButton.LeftButton and (found := self._at(point)):
            self._pressed = *found, point
            self.selectionModel().setCurrentIndex(
                self.table.cell(found[0]), self.selectionModel().SelectionFlag.NoUpdate
            )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self._pressed and self._pressed[1] == "name":
            place, self._pressed = self._pressed[0], None
            self._start_renaming(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = point = event.position().toPoint()
        if not self._pressed:
            self._point_at(self._at(point))
            return
        is_far = (point - self._pressed[2]).manhattanLength() >= QApplication.startDragDistance()
        if self._pressed[0] < self.edits.movable and (is_far or self._target is not None):
            self._scrolling.start()
            self._aim()

    def _aim(self) -> None:
        box = self.viewport().rect()
        x, y = self._pointer.x(), self._pointer.y()
        place = self.table.place(
            self.indexAt(QPoint(min(max(x, 0), box.right()), min(max(y, 0), box.bottom())))
        )
        self._target = (
            self.edits.movable - 1 if place is None else min(place, self.edits.movable - 1)
        )
        self.viewport().update()

    def _scroll_on(self) -> None:
        """While a group is held beyond an end of the list."""
        bar, y = self.verticalScrollBar(), self._pointer.y()
        if not 0 <= y <= self.viewport().height():
            bar.setValue(bar.value() + (-1 if y < 0 else 1))
        self._aim()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._scrolling.stop()
        pressed, target, self._pressed, self._target = self._pressed, self._target, None, None
        self.viewport().update()
        if not pressed or pressed[0] >= len(self.table.groups):
            return
        place, part, _ = pressed
        if target not in (None, place):
            self.edits.move(place, target)
        elif part == "marker":
            self.edits.ask_for_colour(place, self)
        elif part == "only":
            self.edits.isolate(place)
        elif part == "eye" or self.table.groups[place].is_hidden:
            self.edits.toggle(place)
        else:
            self.edits.select(place, event.modifiers())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._pressed and self._target is not None and self._target != self._pressed[0]:
            box = self.visualRect(self.table.cell(self._target))
            is_later = self._target > self._pressed[0]
            start = box.bottomRight() if is_later else box.topLeft()
            end = box.topRight() if is_later == (self.table.across > 1) else box.bottomLeft()
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(QColor(theme.colours.accent), 2))
                painter.drawLine(start, end)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        place = self.table.place(self.indexAt(event.pos()) if is_by_mouse else self.currentIndex())
        self.group_menu(place or 0).popup(event.globalPos())

    def event(self, event: QEvent) -> bool:
        is_asked = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_asked and event.key() in _OWN_KEYS:  # type: ignore
            event.accept()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place, key = self.table.place(self.currentIndex()), Qt.Key(event.key())
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key)
        if place is None or self.state() == QTableView.State.EditingState:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.edits.select(place, event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.edits.toggle(place)
        elif step and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.edits.move(place, place + step)
            self.setCurrentIndex(
                self.table.cell(min(max(place + step, 0), len(self.table.groups) - 1))
            )
        else:
            super().keyPressEvent(event)
