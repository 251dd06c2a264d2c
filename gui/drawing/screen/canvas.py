"""A picture that answers the mouse and the keyboard: orbit, pan, zoom, hover, select and drag."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)

from ....engine.arrays import Array
from ...widgets.theme import faded, theme
from ..camera import Name
from ..cards.card import Card, paint_card
from ..naming.names import name_at, offset_of
from ..points.markers import new_image
from ..scenes.scene import small_font
from .overlays import Overlay
from .picture import Picture
from .tools import Tool

_REACH = 9  # pixels within which the pointer is on a point
_INSET_RATIO = 3.5
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_SELECTING_KEYS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}


class Canvas(Picture):
    hovered = Signal(int)  # a row, or -1
    picked = Signal(object, object)  # a mask, and the keys that were held
    dragged = Signal(int, object)  # a row, and its new place
    name_moved = Signal(str, list)  # its key, and its offset from its point in lines
    menu_requested = Signal(object)  # where on the screen

    def __init__(self, describe: Callable[[int], Card], opengl: bool = True) -> None:
        super().__init__(opengl)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tool = Tool.NAVIGATE
        self.can_drag = False
        self._tabbed_to = False
        self._describe = describe
        self._lit, self._held = -1, -1
        self._name: Name | None = None  # the one that is held
        self._shows_card = False
        self._card_host: Canvas | None = None  # while the pointer is here
        self._trail: list[QPointF] = []
        self._gesture: Tool | None = None  # None until a press has become a drag
        self._keys = Qt.KeyboardModifier.NoModifier  # at the press, as they are often let go early
        # What follows the pointer is drawn here, so that the points need not be drawn again.
        self._overlay = Overlay(self, self._paint_overlay)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._overlay.setGeometry(self.rect())
        super().resizeEvent(event)

    def use_tool(self, tool: Tool) -> None:
        self.tool = tool
        selecting = tool in (Tool.BOX, Tool.LASSO)
        self.setCursor(Qt.CursorShape.CrossCursor if selecting else Qt.CursorShape.ArrowCursor)

    def light(self, row: int) -> None:
        if row != self._lit:
            self._lit = row
            self._overlay.update()

    def row_at(self, point: QPointF) -> int:
        page = self.page()
        rows = np.flatnonzero(np.abs(page[:, 0] - point.x()) < _REACH)
        gaps = np.hypot(page[rows, 0] - point.x(), page[rows, 1] - point.y())
        rows, gaps = rows[gaps < _REACH], gaps[gaps < _REACH]
        if len(rows) and self.scene and self.scene.solid and (view := self.view()):
            gaps = gaps - 2 * view.nearness(self.scene.coords[rows])
        return int(rows[gaps.argmin()]) if len(rows) else -1

    def name_at(self, point: QPointF) -> Name | None:
        view = self.view()
        return name_at(view, point) if view else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._trail, self._gesture, self._keys = [event.position()], None, event.modifiers()
        dragging = self.tool == Tool.PIN and self.can_drag
        self._held = self.row_at(event.position()) if dragging else -1
        is_selecting = self.tool in (Tool.BOX, Tool.LASSO) or self._keys & _SELECTING_KEYS
        may_hold = event.button() == Qt.MouseButton.LeftButton and self._held < 0
        self._name = self.name_at(event.position()) if may_hold and not is_selecting else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, left = event.position(), bool(event.buttons() & Qt.MouseButton.LeftButton)
        if not (event.buttons() and self._trail):
            self.hovered.emit(self.row_at(point))
            return
        if self._gesture is None:
            if (point - self._trail[0]).manhattanLength() < 4:
                return
            self._gesture = self._gesture_of_drag() if left else Tool.NAVIGATE
            self.hovered.emit(-1)
        if self._gesture == Tool.NAVIGATE and not self._name:
            moved = point - self._trail.pop()
            self._navigate(moved.x(), moved.y(), orbit=left)
        self._trail.append(point)
        self._overlay.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point, view, keys = event.position(), self.view(), self._keys | event.modifiers()
        outline, gesture, trail = self._outline(), self._gesture, self._trail
        self._trail, self._gesture = [], None
        self._overlay.update()
        if not (view and trail):
            return
        if gesture is None and event.button() == Qt.MouseButton.RightButton:
            self.menu_requested.emit(event.globalPosition().toPoint())
        elif gesture is None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(np.arange(len(self.page())) == self.row_at(point), keys)
        elif self._name:
            line = QFontMetricsF(small_font(self.font())).height()
            self.name_moved.emit(self._name.key, offset_of(self._name, point - trail[0], line))
        elif gesture == Tool.PIN:
            self.dragged.emit(self._held, view.on_map(point.x(), point.y()))
        elif gesture in (Tool.BOX, Tool.LASSO):
            self.picked.emit(self._inside(outline), keys)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.row_at(event.position()) < 0:
            self.reset_view()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.2 ** (event.angleDelta().y() / 120), event.position())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        self.update()

    def enterEvent(self, event: QEnterEvent) -> None:
        """A card would cover an inset, so the large view beside it shows the card."""
        others = [one for one in self.window().findChildren(Canvas) if one.isVisible()]
        largest = max((one for one in others if one.scene), key=_area, default=self)
        self._card_host = largest if _area(largest) > _INSET_RATIO * _area(self) else self
        self._card_host._shows_card = True

    def leaveEvent(self, event: QEvent) -> None:
        if self._card_host:
            self._card_host._shows_card, self._card_host = False, None
        self.hovered.emit(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._navigate(
                *(20 * way for way in _ARROWS[key]),
                orbit=not event.modifiers() & Qt.KeyboardModifier.ShiftModifier,
            )
        elif key in _ZOOM_KEYS:
            self.zoom(_ZOOM_KEYS[key], QPointF(self.rect().center()))
        elif key == Qt.Key.Key_Menu:
            self.menu_requested.emit(self.mapToGlobal(self.rect().center()))
        else:
            super().keyPressEvent(event)

    def _gesture_of_drag(self) -> Tool:
        if self.tool in (Tool.BOX, Tool.LASSO) or self._held >= 0:
            return self.tool
        return Tool.LASSO if self._keys & _SELECTING_KEYS else Tool.NAVIGATE

    def _navigate(self, right: float, down: float, orbit: bool) -> None:
        if orbit and self.scene and self.scene.solid:
            self.orbit(right / 2, down / 2)
        else:
            self.pan(right, down)

    def _outline(self) -> QPolygonF:
        if self._gesture == Tool.BOX:
            return QPolygonF(QRectF(self._trail[0], self._trail[-1]))
        return QPolygonF(self._trail)

    def _inside(self, outline: QPolygonF) -> Array:
        """Paint the outline and look each row up in it, which is quick for a million rows."""
        image, pixels = new_image(self.width() + 2, self.height() + 2)
        with QPainter(image) as painter:
            painter.translate(1, 1)
            painter.setClipRect(self.rect())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.black)
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        # Rows out of view, and those that are not placed, land on the clear border.
        x, y = (
            np.fmin(np.fmax(axis + 1, 0), size + 1).astype(np.intp)
            for axis, size in zip(self.page().T, (self.width(), self.height()), strict=True)
        )
        return pixels[..., 3][y, x] > 0

    def _paint_overlay(self, painter: QPainter) -> None:
        colours = theme.colours
        painter.setFont(small_font(self.font()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours.accent), 1.5))
        if self._tabbed_to and self.hasFocus():
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)
        if self._gesture in (Tool.BOX, Tool.LASSO):
            painter.setBrush(faded(colours.accent, 0.12))
            painter.drawPolygon(self._outline(), Qt.FillRule.WindingFill)
        elif self._gesture and self._name and self._name.box:
            box = self._name.box.translated(self._trail[-1] - self._trail[0]).adjusted(-3, -1, 3, 1)
            painter.drawLine(QPointF(*self._name.at), box.center())
            painter.setBrush(QColor(colours.paper))
            painter.drawRoundedRect(box, 3, 3)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self._name.text)
        elif self._gesture == Tool.PIN and self._held < len(self.page()):
            painter.drawLine(QPointF(*self.page()[self._held].tolist()), self._trail[-1])
            painter.drawEllipse(self._trail[-1], 7, 7)
        elif self.scene and 0 <= self._lit < len(self.scene.coords) and (view := self.view()):
            page = view(self.scene.coords[[self._lit]])
            if view.visible(page)[0]:
                self._paint_lit(painter, QPointF(*page[0].tolist()), view.point_size)

    def _paint_lit(self, painter: QPainter, at: QPointF, size: float) -> None:
        colours = theme.colours
        # Where the pointer is not, the ring is all that leads the eye to the row.
        radius = max(7 if self.underMouse() else 9, size)
        for colour, width in ((colours.paper, 5), (colours.ink, 2)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(at, radius, radius)
        if self._shows_card:
            paint_card(painter, self._describe(self._lit), at, self._room_around(at))

    def _room_around(self, at: QPointF) -> QRectF:
        """Beside the inset, or else above it."""
        room, covered = QRectF(self.rect()), self.scene.covered if self.scene else QSize()
        if covered.isEmpty():
            return room
        beside = room.adjusted(0, 0, -covered.width(), 0)
        return beside if beside.contains(at) else room.adjusted(0, 0, 0, -covered.height())


def _area(canvas: Canvas) -> int:
    return canvas.width() * canvas.height()
