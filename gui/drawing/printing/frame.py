"""The frame around a map or a graph, with its ticks, numbers and titles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from ....engine.errors import LowdimError
from ...widgets.theme import PRINT
from ..lettering import wrapped, write

Ticks = Sequence[tuple[float, str]]  # each one's place on the page, and its text
_TICK, _GAP, _RULE = 3.0, 2.0, 0.75
_LEAST_SIDE = 12


@dataclass(frozen=True, eq=False)
class Frame:
    """One that has no ticks is only two short arrows, which name the directions."""

    rect: QRectF
    titles: Sequence[str]  # across and up
    ticks: tuple[Ticks, Ticks] | None = None
    slanted: bool = False  # the texts along the foot, which are names

    def inner(self, is_last_down: bool, is_first_across: bool) -> "Frame":
        """In a grid that shares its axes, only the outer ones have numbers and titles."""
        outer, ticks = (is_last_down, is_first_across), self.ticks
        titles = [title if kept else "" for title, kept in zip(self.titles, outer, strict=True)]
        if ticks:
            across, up = (
                some if kept else [(at, "") for at, _ in some]
                for some, kept in zip(ticks, outer, strict=True)
            )
            ticks = across, up
        return replace(self, titles=titles, ticks=ticks)

    def margins(self, metrics: QFontMetricsF) -> QMarginsF:
        """The room that it needs around its rectangle."""
        below, beside = (len(lines) * metrics.height() for lines in self._title_lines(metrics))
        if not self.ticks:
            edge = 2 * _GAP if below or beside else 0
            return QMarginsF(beside + edge, 0, 0, below + edge)
        down, left = self._depths(metrics)
        ends = [at + metrics.horizontalAdvance(text) / 2 for at, text in self.ticks[0]]
        right = 0 if self.slanted else max(ends, default=0) - self.rect.right()
        top = max(
            (self.rect.top() - at + metrics.height() / 2 for at, _ in self.ticks[1]), default=0
        )
        return QMarginsF(left + beside, max(top, _GAP), max(right, 1), down + below)

    def paint_grid(self, painter: QPainter) -> None:
        if self.ticks:
            rect, (across, up) = self.rect, self.ticks
            painter.setPen(_pen("#e2e2e2"))
            painter.drawLines([QLineF(x, rect.top(), x, rect.bottom()) for x, _ in across])
            painter.drawLines([QLineF(rect.left(), y, rect.right(), y) for y, _ in up])

    def paint(self, painter: QPainter) -> None:
        painter.setPen(_pen(PRINT.ink))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        (self._paint_box if self.ticks else self._paint_arrows)(painter)

    def _paint_box(self, painter: QPainter) -> None:
        assert self.ticks
        rect, metrics = self.rect, QFontMetricsF(painter.font())
        line, off = metrics.height(), _TICK + _GAP
        painter.drawRect(rect)
        for x, text in self.ticks[0]:
            painter.drawLine(QLineF(x, rect.bottom(), x, rect.bottom() + _TICK))
            if self.slanted:
                write(painter, QPointF(x, rect.bottom() + off), text, 1, -90)
            else:
                write(painter, QPointF(x, rect.bottom() + off + 0.42 * line), text, 0.5)
        for y, text in self.ticks[1]:
            painter.drawLine(QLineF(rect.left(), y, rect.left() - _TICK, y))
            write(painter, QPointF(rect.left() - off, y), text, 1)
        down, left = self._depths(metrics)
        middle = rect.center()
        self._write_titles(painter, QPointF(rect.left() - left, rect.bottom() + down), middle, 0.5)

    def _paint_arrows(self, painter: QPainter) -> None:
        metrics, corner = QFontMetricsF(painter.font()), self.rect.bottomLeft() + QPointF(-2, 2)
        titles = self._title_lines(metrics)
        self._write_titles(painter, corner + QPointF(-_GAP, _GAP), corner + QPointF(1, -1), 0)
        widths = [metrics.horizontalAdvance(text) for lines in titles for text in lines]
        length = min(max([30, *widths]) + 12, self.rect.width(), self.rect.height())
        painter.setBrush(QColor(PRINT.ink))
        for way, lines in zip((QPointF(1, 0), QPointF(0, -1)), titles, strict=True):
            if lines:
                tip, aside = corner + way * length, way.transposed() * 1.7
                painter.drawLine(corner, tip - way * 4)
                painter.drawPolygon(QPolygonF([tip, tip - way * 5 + aside, tip - way * 5 - aside]))

    def _write_titles(self, painter: QPainter, outer: QPointF, at: QPointF, share: float) -> None:
        metrics = QFontMetricsF(painter.font())
        line, (across, up) = metrics.height(), self._title_lines(metrics)
        for place, text in enumerate(across):
            write(painter, QPointF(at.x(), outer.y() + (place + 0.5) * line), text, share)
        for place, text in enumerate(reversed(up)):
            write(painter, QPointF(outer.x() - (place + 0.6) * line, at.y()), text, share, -90)

    def _title_lines(self, metrics: QFontMetricsF) -> list[list[str]]:
        rooms = self.rect.width(), self.rect.height()
        return [wrapped(self.titles[side], metrics, rooms[side]) for side in range(2)]

    def _depths(self, metrics: QFontMetricsF) -> tuple[float, float]:
        """How far the numbers reach below the rectangle, and to its left."""
        assert self.ticks
        across, up = (
            max((metrics.horizontalAdvance(text) for _, text in ticks), default=0)
            for ticks in self.ticks
        )
        line = metrics.height() if across else 0
        down = across + _GAP if self.slanted else line
        return down + _TICK + _GAP, up + _TICK + 2 * _GAP


def shared_margins(
    cell: QRectF, makers: Sequence[Callable[[QRectF], Frame]], metrics: QFontMetricsF
) -> QMarginsF:
    """Margins within a cell that suit every frame, so that those of a figure line up."""
    margins = QMarginsF()
    # Ticks depend on the room, and the room on the ticks. It only shrinks, so it settles.
    for _ in range(4):
        before, inner = QMarginsF(margins), require_room(cell.marginsRemoved(margins))
        for make in makers:
            margins = margins | make(inner).margins(metrics)
        if margins == before:
            break
    return margins


def require_room(rect: QRectF) -> QRectF:
    if min(rect.width(), rect.height()) < _LEAST_SIDE:
        raise LowdimError(
            "The text leaves no room for the figure.",
            remedy="Make the figure larger or its text smaller, or move the legend.",
        )
    return rect


def _pen(colour: str) -> QPen:
    return QPen(QColor(colour), _RULE, j=Qt.PenJoinStyle.MiterJoin)
