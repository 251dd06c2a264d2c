"""What is shown beside a point under the pointer."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from ...widgets.theme import theme
from .likeness import Curves, Likeness, paint_likeness
from .lines import Line, paint_line

_PADDING = 7
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_MOST_LETTERS = 1_500


@dataclass(frozen=True, eq=False)
class Card:
    title: str
    likeness: Likeness | None = None
    prose: str = ""
    lines: Sequence[Line] = ()

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.title, self.prose, *(one.words for one in self.lines)]))


def paint_card(painter: QPainter, card: Card, at: QPointF, room: QRectF) -> None:
    """Where room is short, the last lines go first, and then the end of the prose."""
    colours, metrics = theme.colours, painter.fontMetrics()
    line, room = metrics.height() + 2, room.adjusted(10, 10, -10, -10)
    width = min(_width_of(card, painter), room.width())
    tall = 6 * line if isinstance(card.likeness, Curves) else width
    likeness = 0 if card.likeness is None else min(tall, 9 * line, 0.5 * room.height()) + 4
    left = room.height() - line - likeness
    prose = _fitted(painter, card.prose, width, max(left - line * len(card.lines), left / 2))
    prose_height = _height_of(painter, prose, width) + 4 if prose else 0
    lines = card.lines[: max(0, int((left - prose_height) // line))]
    box = QRectF(0, 0, width, line * (1 + len(lines)) + likeness + prose_height)
    box.moveTo(at + QPointF(20, 14))
    if box.right() > room.right():
        box.moveLeft(max(room.left(), at.x() - 20 - width))
    box.moveBottom(min(box.bottom(), room.bottom()))

    def next_part(height: float) -> QRectF:
        part = QRectF(box.left(), box.top(), width, height)
        box.setTop(part.bottom())
        return part

    painter.setPen(QColor(colours.line))
    painter.setBrush(QColor(colours.paper))
    painter.drawRoundedRect(box.adjusted(-_PADDING, -4, _PADDING, 4), 5, 5)
    painter.save()
    painter.setFont(_bold(painter.font()))
    paint_line(painter, Line(card.title), next_part(line))
    painter.restore()
    if card.likeness is not None:
        paint_likeness(painter, card.likeness, next_part(likeness).adjusted(0, 2, 0, -2))
    painter.setPen(QColor(colours.ink))
    painter.drawText(next_part(prose_height), _WRAPPED, prose)
    for one in lines:
        paint_line(painter, one, next_part(line))


def _width_of(card: Card, painter: QPainter) -> float:
    metrics = painter.fontMetrics()
    line, measure = metrics.height(), metrics.horizontalAdvance
    if card.prose:
        return (26 if len(card.prose) > 300 else 20) * line
    wanted = [1.2 * measure(card.title[:80]) + 2]
    for one in card.lines:
        text = measure(f"{one.text[:80]} {one.note}") + 18
        wanted += [
            max(text / 0.62, (measure(one.lead[:80]) + 6) / 0.38),
            16 * line if one.bar else 0,
        ]
    if card.likeness is not None:
        wanted.append((16 if isinstance(card.likeness, Curves) else 10) * line)
    return min(max(wanted), 20 * line)


def _bold(font: QFont) -> QFont:
    font.setWeight(QFont.Weight.DemiBold)
    return font


def _height_of(painter: QPainter, text: str, width: float) -> float:
    return painter.boundingRect(QRectF(0, 0, width, 1e6), _WRAPPED, text).height()


def _fitted(painter: QPainter, prose: str, width: float, height: float) -> str:
    count = _MOST_LETTERS
    while True:
        text = prose if len(prose) <= count else prose[:count].rstrip() + "…"
        if count < 20 or _height_of(painter, text, width) <= height:
            return text
        count = int(0.85 * min(count, len(prose)))
