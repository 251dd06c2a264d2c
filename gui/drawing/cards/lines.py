"""A line of a card or a list: some plain text, and perhaps a picture, a colour or a bar."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ...widgets.theme import faded, theme
from .likeness import Likeness, paint_likeness

_GAP = 6


@dataclass(frozen=True, eq=False)
class Line:
    """From left to right: likeness, lead, dot, text, note, bar and value."""

    text: str
    key: Any = None  # what it stands for
    likeness: Likeness | None = None
    lead: str = ""
    dot: QColor | None = None
    note: str = ""
    bar: tuple[float, float] | None = None  # its ends, from 0 to 1
    mark: float | None = None  # a place along the bar, which then shows what is usual
    value: str = ""
    is_link: bool = False  # the value says what a click does
    ink: QColor | None = None
    tip: str = ""

    @property
    def words(self) -> str:
        rest = " ".join(filter(None, [self.text, self.note, self.value]))
        return f"{self.lead}: {rest}" if self.lead else rest


def one_line(text: str) -> str:
    return " ".join(text[:300].split())


def paint_line(painter: QPainter, line: Line, box: QRectF) -> None:
    colours, metrics, room = theme.colours, painter.fontMetrics(), QRectF(box)

    def write(text: str, colour: str | QColor, most: float) -> None:
        text = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, int(most))
        painter.setPen(QColor(colour))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        room.setLeft(room.left() + metrics.horizontalAdvance(text) + (_GAP if text else 0))

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if line.likeness is not None:
        side = box.height() - 2
        paint_likeness(painter, line.likeness, QRectF(box.left(), box.top() + 1, side, side))
        room.setLeft(box.left() + side + _GAP)
    if line.value:
        painter.setPen(QColor(colours.accent if line.is_link else colours.muted))
        painter.drawText(
            box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, line.value
        )
        room.setRight(box.right() - metrics.horizontalAdvance(line.value) - _GAP)
    if line.bar:
        right = min(room.right(), box.right() - 0.21 * box.width())
        room.setRight(box.left() + 0.56 * box.width() - _GAP)
        _paint_bar(painter, line, room.right() + _GAP, right, box.center().y())
    if line.lead:
        start, width = room.left(), 0.38 * room.width()
        write(line.lead, colours.muted, width - 3)
        room.setLeft(start + width)
    if line.dot:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(line.dot)
        painter.drawEllipse(QPointF(room.left() + 4, box.center().y()), 4, 4)
        room.setLeft(room.left() + 8 + _GAP - 1)
    kept_for_note = min(metrics.horizontalAdvance(line.note) + _GAP, 0.4 * room.width())
    write(line.text, line.ink or colours.ink, room.width() - (kept_for_note if line.note else 0))
    write(line.note, colours.muted, room.width())


def _paint_bar(painter: QPainter, line: Line, left: float, right: float, y: float) -> None:
    assert line.bar
    colours = theme.colours
    start, end = (left + share * (right - left) for share in line.bar)
    painter.fillRect(QRectF(left, y - 0.5, right - left, 1), QColor(colours.line))
    fill = line.dot or QColor(colours.accent if end >= start else colours.warning)
    bar = QRectF(min(start, end), y - 3, max(abs(end - start), 1), 6)
    painter.fillRect(bar, fill if line.mark is None else faded(colours.muted, 0.35))
    if line.mark is not None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.accent))
        painter.drawEllipse(QPointF(left + line.mark * (right - left), y), 3.5, 3.5)
