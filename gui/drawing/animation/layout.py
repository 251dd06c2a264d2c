"""One picture of an animation: a heading, the views side by side, and the error curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from ....engine.arrays import Array
from ...widgets.theme import PRINT, faded
from ..camera import Projection
from ..lettering import bold
from ..printing.drawing import Drawing
from ..printing.settings import FigureSettings

_MOST_STEPS = 400
_CURVE_SHARE = 0.15  # of the height
_DATA_SHARE = 0.44  # of the width
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True, eq=False)
class Trace:
    """An error curve within a unit square."""

    title: str
    iterations: Array
    heights: Array

    @classmethod
    def of(cls, title: str, curve: Sequence[Sequence[float]]) -> "Trace | None":
        steps = np.array([*curve[:: len(curve) // _MOST_STEPS + 1], *curve[-1:]]).reshape(-1, 2)
        iterations, errors = steps[np.isfinite(steps[:, 1])].T
        if len(errors) < 2 or not np.ptp(iterations):
            return None
        if errors.min() > 0 and errors.max() > 20 * errors.min():
            title, errors = f"{title}, log scale", np.log(errors)
        return cls(title, iterations, (errors - errors.min()) / (np.ptp(errors) or 1))

    def paint(self, painter: QPainter, rect: QRectF, iteration: float) -> None:
        def line_to(end: float) -> QPolygonF:
            steps = np.append(self.iterations[self.iterations < end], end)
            across = np.interp(steps, self.iterations[[0, -1]], [rect.left(), rect.right()])
            up = rect.bottom() - rect.height() * np.interp(steps, self.iterations, self.heights)
            return QPolygonF(list(map(QPointF, across.tolist(), up.tolist())))

        painter.setPen(QPen(faded(PRINT.muted, 0.35), 1))
        painter.drawPolyline(line_to(self.iterations[-1]))
        painter.setPen(QPen(QColor(PRINT.accent), 1.8))
        painter.drawPolyline(done := line_to(iteration))
        painter.setBrush(QColor(PRINT.accent))
        painter.drawEllipse(done.last(), 2.5, 2.5)


@dataclass(frozen=True, eq=False)
class FilmPage(Drawing):
    map: Drawing
    data: Drawing | None
    heading: str
    caption: str
    trace: Trace | None
    iteration: float

    def paint(self, painter: QPainter, rect: QRectF, settings: FigureSettings) -> list[Projection]:
        line = QFontMetricsF(painter.font()).height()
        rect = rect.adjusted(4, 2, -4, -2)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.heading:
            self._paint_heading(painter, rect, line)
            rect.setTop(rect.top() + 2.7 * line)
        if self.trace:
            strip = QRectF(rect)
            strip.setTop(rect.bottom() - max(_CURVE_SHARE * rect.height(), 2 * line))
            painter.setPen(QColor(PRINT.muted))
            painter.drawText(strip, _RIGHT, self.trace.title)
            self.trace.paint(painter, strip.adjusted(3, line, -3, -3), self.iteration)
            rect.setBottom(strip.top() - 2)
        painter.restore()
        views = []
        if self.data:
            side = QRectF(rect.x(), rect.y(), _DATA_SHARE * rect.width(), rect.height())
            views = self.data.paint(painter, side, replace(settings, legend="none"))
            rect.setLeft(side.right() + line / 2)
        return [*self.map.paint(painter, rect, settings), *views]

    def _paint_heading(self, painter: QPainter, rect: QRectF, line: float) -> None:
        plain, heavy = painter.font(), bold(painter.font(), 1.25)
        lines = (self.heading, heavy, PRINT.ink, 0), (self.caption, plain, PRINT.muted, 1.35 * line)
        for text, font, colour, drop in lines:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = " ".join(text.split())
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
            painter.drawText(rect.translated(0, drop), _LEFT, text)
