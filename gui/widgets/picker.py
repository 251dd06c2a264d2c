"""A drop-down that picks by typing, among any number of entries."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QPoint,
    QPointF,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from .builders import Index, configured, restyle, tooltip
from .matching import ranked_matches
from .theme import theme

_MOST_ROWS = 14
_ARROW_WIDTH = 16
_PASTE = QKeySequence.StandardKey.Paste
_STEPS = {
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_PageDown: _MOST_ROWS,
    Qt.Key.Key_PageUp: -_MOST_ROWS,
}


class Picker(QLineEdit):
    """Shows the text of its `current` key. Only the user's choices are announced."""

    picked = Signal(object)

    def __init__(self, placeholder: str = "", tip: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setToolTip(tooltip(tip))
        self.setTextMargins(1, 0, _ARROW_WIDTH, 0)
        self.current: Any = None
        self._keys: Sequence[Any] = ()
        self._entries = _Entries(self)
        self.popup = _Popup(self, self._entries)
        self.popup.clicked.connect(lambda index: self._pick(index.row()))
        self.textEdited.connect(self._list)

    def set_entries(
        self, texts: Sequence[str], keys: Sequence[Any] | None = None, notes: Sequence[str] = ()
    ) -> None:
        """`keys` are the texts unless given. A note stands beside its text in the list."""
        self.popup.hide()
        self._keys = texts if keys is None else keys
        self._entries.fill(texts, notes)
        self._show_current()

    def set_current(self, key: Any) -> None:
        """A key that is not among the entries shows the placeholder."""
        if key != self.current:
            self.current = key
            self._show_current()

    def open_list(self) -> None:
        self._show_current()
        self.selectAll()
        self._list("")

    def _place(self) -> int | None:
        try:
            return self._keys.index(self.current)
        except ValueError:
            return None

    def _show_current(self) -> None:
        place = self._place()
        self.setText("" if place is None else " ".join(self._entries.texts[place].split()))
        self.setCursorPosition(0)
        self._mark(faulty=False)

    def _mark(self, faulty: bool) -> None:
        if faulty != bool(self.property("faulty")):
            restyle(self, "faulty", faulty)

    def _list(self, text: str) -> None:
        self._entries.narrow(text)
        self._mark(faulty=bool(text) and not self._entries.places)
        self.popup.drop()
        self.popup.go_to(0 if self.isModified() else self._place() or 0)

    def _pick(self, row: int) -> None:
        if not 0 <= row < len(self._entries.places):
            return
        self.popup.hide()
        self.current = self._keys[self._entries.places[row]]
        self._show_current()
        self.picked.emit(self.current)

    def event(self, event: QEvent) -> bool:
        # It keeps the focus after a pick, and the window's keys, such as Space, must still work.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_idle = not (self.isModified() or self.popup.isVisible())
            if is_idle and not event.text().isalnum() and not event.matches(_PASTE):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_open = Qt.Key(event.key()), self.popup.isVisible()
        if key in _STEPS and is_open:
            self.popup.go_to(self.popup.currentIndex().row() + _STEPS[key])
        elif key in _STEPS or key == Qt.Key.Key_F4:
            self.open_list()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (is_open or self.isModified()):
            self._pick(self.popup.currentIndex().row())
        elif key == Qt.Key.Key_Escape and (is_open or self.isModified()):
            self.popup.hide()
            self._show_current()
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and is_open:
            if self.isModified():
                self._pick(self.popup.currentIndex().row())
            self.popup.hide()
            self.focusNextPrevChild(key == Qt.Key.Key_Tab)
        else:
            if event.text() and not self.isModified():  # What is typed replaces the last pick.
                self.selectAll()
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.open_list()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A slip of the hand must not undo the selection, which typing replaces."""

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if not self.popup.isVisible():
            super().focusOutEvent(event)
            self._show_current()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        tip = QPointF(self.width() - _ARROW_WIDTH / 2 - 3, self.height() / 2 + 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.muted), 1.5))
            painter.drawPolyline([tip + QPointF(-3.5, -3.5), tip, tip + QPointF(3.5, -3.5)])


class _Entries(QAbstractListModel):
    """Those that match, or one line to say that none does."""

    texts: Sequence[str] = ()
    notes: Sequence[str] = ()
    places: Sequence[int] = ()

    def fill(self, texts: Sequence[str], notes: Sequence[str]) -> None:
        self.texts, self.notes = texts, notes
        self.narrow("")

    def narrow(self, text: str) -> None:
        self.beginResetModel()
        self.places = ranked_matches(text, self.texts)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return max(1, len(self.places))

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        place = self.places[index.row()] if self.places else None
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return "Nothing matches" if place is None else " ".join(self.texts[place].split())
        if role == Qt.ItemDataRole.UserRole:
            return self.notes[place] if self.notes and place is not None else ""
        return None


class _Line(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, metrics, box = theme.colours, painter.fontMetrics(), option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.wash))
        box, note = box.adjusted(6, 0, -6, 0), index.data(Qt.ItemDataRole.UserRole)
        painter.setPen(QColor(colours.muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, note)
        room = box.width() - metrics.horizontalAdvance(note) - 6
        text = metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, room)
        painter.setPen(QColor(colours.ink))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class _Popup(QTableView):
    """A table, as Qt's list would visit every row to lay them out."""

    def __init__(self, picker: Picker, entries: _Entries) -> None:
        super().__init__(picker)
        self._picker, self._entries = picker, entries
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        configured(
            self, model=entries, itemDelegate=_Line(self), focusPolicy=Qt.FocusPolicy.NoFocus
        )
        configured(self, showGrid=False, mouseTracking=True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.entered.connect(lambda index: self.go_to(index.row()))

    def drop(self) -> None:
        """Open below the picker, or above it where the screen ends."""
        picker, line = self._picker, self.fontMetrics().height() + 6
        self.setStyleSheet(f"QTableView {{ border: 1px solid {theme.colours.muted}; }}")
        configured(self.verticalHeader(), minimumSectionSize=line, defaultSectionSize=line)
        box = QRect(picker.mapToGlobal(QPoint(0, picker.height())), picker.size())
        box.setWidth(max(picker.width(), 13 * line))
        box.setHeight(line * min(_MOST_ROWS, self._entries.rowCount()) + 2)
        screen = picker.screen().availableGeometry()
        if box.bottom() > screen.bottom():
            box.moveBottom(box.top() - picker.height() - 1)
        box.moveRight(min(box.right(), screen.right()))
        self.setGeometry(box)
        self.show()

    def go_to(self, row: int) -> None:
        if count := len(self._entries.places):
            self.setCurrentIndex(self._entries.index(min(max(row, 0), count - 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._picker.keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.rect().contains(event.position().toPoint()):
            super().mousePressEvent(event)
        else:
            self.hide()

    def focusNextPrevChild(self, next: bool) -> bool:
        return False
