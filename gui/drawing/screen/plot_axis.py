"""An axis of a chart, whose numbers are round, readable, and clear of each other."""

import math
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QFontMetricsF

from ..scenes.scene import small_font
from ..ticks import tick_choices, tick_texts


class PlotAxis(pg.AxisItem):
    whole = False  # it counts, so no tick lies between whole numbers

    def setRange(self, mn: float, mx: float) -> None:
        """Left to itself it finds its width after a paint, and a figure would lack wide numbers."""
        super().setRange(mn, mx)
        if self.orientation == "left" and not self._tickLevels:
            ticks = [tick for _, some in self.tickValues(mn, mx, math.inf) for tick in some]
            self._updateMaxTextSize(math.ceil(self._widest(ticks)))

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[Any]:
        """The finest ticks whose numbers have room."""
        low, high = sorted((minVal, maxVal))
        for ticks in tick_choices(low, high, bool(self.logMode), self.whole):
            if self._have_room(ticks, size / (high - low)):
                return [(None, ticks)]
        return []

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return tick_texts(values, bool(self.logMode), longest=16)

    def generateDrawSpecs(self, p: Any) -> Any:
        """Of ticks that were set by hand, such as names, those that would overprint are dropped."""
        specs = super().generateDrawSpecs(p)
        if specs is None or self.orientation == "left":
            return specs
        line, ticks, texts = specs
        clear = []
        for text in sorted(texts, key=lambda text: text[0].left()):
            if not clear or text[0].left() >= clear[-1][0].right() + 4:
                clear.append(text)
        return line, ticks, clear

    def _have_room(self, ticks: list[float], pixels: float) -> bool:
        needed = 1.5 * self._metrics().height()
        if self.orientation == "bottom":
            needed += self._widest(ticks)
        return all((after - before) * pixels >= needed for before, after in pairwise(ticks))

    def _widest(self, ticks: list[float]) -> float:
        return max(map(self._metrics().horizontalAdvance, self.tickStrings(ticks, 1, 1)), default=0)

    def _metrics(self) -> QFontMetricsF:
        return QFontMetricsF(small_font(self.font()))
