"""The key to colours, shapes and lines, laid out in rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter

from ...engine.arrays import Array
from ..widgets.theme import Colours
from .colouring import Colouring, Group
from .markers import VARIANTS, paint_marker
from .marks import Stroke


@dataclass(frozen=True, eq=False)
class Entry:
    box: QRectF
    text: str
    symbol: Group | Stroke | Array | None
    symbol_width: float


class Legend:
    def __init__(
        self,
        colouring: Colouring,
        strokes: Sequence[Stroke],
        metrics: QFontMetricsF,
        width: float,
        most_rows: int,
    ) -> None:
        self._metrics, self._width, self._line = metrics, width, metrics.height() * 1.25
        self.entries: list[Entry] = []
        for stroke in strokes:
            self._add(stroke.title, stroke, 1.5)
        if colouring.title:
            self._add(f"{colouring.title}:")
        if colouring.ramp is not None:
            self._add(f"{colouring.span[0]:.3g}")
            self._add(f"{colouring.span[1]:.3g}", colouring.ramp, 8)
        for shown, group in enumerate(colouring.groups):
            self._add(group.name, group, 0.85)
            last = self.entries[-1].box
            room = (
                (most_rows * self._line - last.bottom()) / self._line * width + width - last.right()
            )
            if room < 7 * self._line and (left := len(colouring.groups) - shown) > 1:
                self.entries.pop()
                self._add(f"and {left} more")
                break
        self.height = self.entries[-1].box.bottom() if self.entries else 0.0

    def _add(
        self, text: str, symbol: Group | Stroke | Array | None = None, lines: float = 0
    ) -> None:
        line = self._line
        text = self._metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideRight, 13 * line
        )
        width = lines * line + self._metrics.horizontalAdvance(text) + 0.55 * line
        corner = self.entries[-1].box.topRight() if self.entries else QPointF()
        if self.entries and corner.x() + width > self._width:
            corner = QPointF(0, corner.y() + line)
        self.entries.append(
            Entry(QRectF(corner.x(), corner.y(), width, line), text, symbol, lines * line)
        )

    def group_at(self, point: QPointF) -> Group | None:
        found = (entry.symbol for entry in self.entries if entry.box.contains(point))
        return next((symbol for symbol in found if isinstance(symbol, Group)), None)

    def paint(self, painter: QPainter, colours: Colours) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paper, ink, line = QColor(colours.paper), QColor(colours.ink), self._line
        for entry in self.entries:
            symbol, left, middle = entry.symbol, entry.box.left(), entry.box.center().y()
            right = left + entry.symbol_width - 0.3 * line
            if isinstance(symbol, Group):
                at, kind = QPointF((left + right) / 2, middle), symbol.shape * VARIANTS
                paint_marker(painter, at, kind, line / 2, QColor(*symbol.colour), paper, ink)
            elif isinstance(symbol, Stroke):
                painter.setPen(symbol.pen(colours))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                if symbol.ring:
                    painter.drawEllipse(QPointF(right - line / 3, middle), line / 3, line / 3)
                else:
                    painter.drawLine(QLineF(left, middle, right, middle))
            elif symbol is not None:
                ramp = QLinearGradient(left, 0, right, 0)
                for share in np.linspace(0, 1, 17).tolist():
                    ramp.setColorAt(
                        share, QColor(*symbol[round(share * (len(symbol) - 1))].tolist())
                    )
                painter.fillRect(QRectF(left, middle - line / 4, right - left, line / 2), ramp)
            painter.setPen(
                QColor(colours.muted) if symbol is None and entry.text.endswith(":") else ink
            )
            baseline = middle + (self._metrics.ascent() - self._metrics.descent()) / 2
            painter.drawText(QPointF(left + entry.symbol_width, baseline), entry.text)
