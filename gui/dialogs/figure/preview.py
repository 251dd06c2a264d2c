"""A figure as it will be, whose names can be dragged."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QMenu, QWidget

from ...drawing.camera import Name
from ...drawing.lettering import write
from ...drawing.naming.names import name_at, offset_of
from ...drawing.printing.figure import Printed
from ...drawing.printing.settings import FigureSettings
from ...widgets.builders import add_action, caption
from ...widgets.theme import PRINT, faded, theme


class Preview(QWidget):
    moved = Signal(str, list)  # a name's key, and its offset from its point in lines
    dropped = Signal(str)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(240, 200)
        self.setMouseTracking(True)
        self.setAccessibleName("Preview")
        self.printed: Printed[QImage] | None = None
        self._settings = FigureSettings()
        self._held: Name | None = None  # it stays in hand until the figure is drawn again
        self._start, self._way = QPointF(), QPointF()
        self._is_dragging = False

    def room(self) -> QSizeF:
        """In the screen's own pixels."""
        return (self.size().toSizeF() - QSizeF(2, 2)) * self.devicePixelRatioF()

    def show_figure(self, printed: Printed[QImage] | None, settings: FigureSettings) -> None:
        self.printed, self._settings = printed, settings
        if not self._is_dragging:
            self._held = None
        self.update()

    def on_screen(self) -> QTransform:
        """From the units of the figure's layout."""
        sheet = self._sheet()
        scale = sheet.width() / (self._settings.width * self._settings.units_per_mm)
        return QTransform(scale, 0, 0, scale, sheet.x(), sheet.y())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.printed:
            return
        with QPainter(self) as painter:
            painter.fillRect(self._sheet().adjusted(-1, -1, 1, 1), QColor(theme.colours.line))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._sheet(), self.printed.content)
            if self._held and self._held.box and not self._way.isNull():
                painter.setTransform(self.on_screen())
                self._paint_held(painter, self._held, self._held.box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held, self._way = self._name_at(event.position()), QPointF()
            self._start, self._is_dragging = event.position(), self._held is not None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._is_dragging:
            shapes, is_on_name = Qt.CursorShape, self._name_at(event.position())
            self.setCursor(shapes.OpenHandCursor if is_on_name else shapes.ArrowCursor)
        elif not self._way.isNull() or (event.position() - self._start).manhattanLength() > 3:
            self._way = (event.position() - self._start) / self.on_screen().m11()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_dragging, self._is_dragging = self._is_dragging, False
        if was_dragging and self._held and not self._way.isNull():
            line = QFontMetricsF(self._settings.qt_font()).height()
            self.moved.emit(self._held.key, offset_of(self._held, self._way, line))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if name := self._name_at(event.pos().toPointF()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            add_action(menu, f"Leave out {caption(name.text)}", lambda: self.dropped.emit(name.key))
            menu.popup(event.globalPos())

    def _sheet(self) -> QRectF:
        if not self.printed:
            return QRectF(self.rect())
        size, room = self.printed.content.size().toSizeF(), self.room()
        # It is stretched only until it has been drawn for a new size.
        share = min(room.width() / size.width(), room.height() / size.height())
        size *= 1 if abs(share - 1) < 0.005 else share
        size /= self.devicePixelRatioF()
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        return QRectF(QPointF(left, top), size)

    def _name_at(self, point: QPointF) -> Name | None:
        at = self.on_screen().inverted()[0].map(point)
        views = self.printed.views if self.printed else ()
        return next(filter(None, (name_at(view, at) for view in views)), None)

    def _paint_held(self, painter: QPainter, name: Name, before: QRectF) -> None:
        box, font = before.translated(self._way), self._settings.qt_font()
        font.setItalic(name.is_italic)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(before, faded(PRINT.paper, 0.8))
        painter.setPen(QPen(QColor(PRINT.accent), 0.6))
        painter.drawLine(QPointF(*name.at), box.center())
        painter.setBrush(QColor(PRINT.paper))
        painter.drawRect(box)
        painter.setPen(QColor(PRINT.ink))
        write(painter, box.center(), name.text, 0.5)
