"""A map split into panels. Their rows move to the cells of a grid, so it is still one scene."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from ....engine.arrays import Array
from ....engine.quality.explain import group_hull
from ...widgets.theme import Colours
from ..camera import Bounds, Projection
from ..lettering import bold
from .basic import Areas, Stroke

_MARGIN = 1.1
_TITLE = 0.12  # of a cell's longer side
_WHOLE = Stroke("Extent of all panels", opacity=0, shape="area")


def backdrop(coords: Array) -> Areas:
    outline = group_hull(coords[:: len(coords) // 2_000 + 1])
    return Areas([outline], [(128, 132, 140)], [0.1], outlined=False, stroke=_WHOLE)


@dataclass(frozen=True, eq=False)
class PanelGrid:
    """It is also the mark that frames and names the cells."""

    names: list[str]
    whole: Bounds  # of the map before it is split
    backdrop: Areas  # of the whole map, which each cell shows faintly
    aspect: float  # of the page
    stroke: ClassVar[Stroke] = _WHOLE
    beneath: ClassVar[bool] = True

    @cached_property
    def _title(self) -> float:
        return 2 * _TITLE * float(self.whole.half.max())

    @cached_property
    def _size(self) -> Array:
        return 2 * _MARGIN * self.whole.half + [0, self._title]

    @cached_property
    def shifts(self) -> Array:
        """From the whole map to each cell, in the number of columns that makes them largest."""
        count, (width, height) = len(self.names), self._size
        across = min(
            range(1, count + 1),
            key=lambda n: max(n * width / self.aspect, math.ceil(count / n) * height),
        )
        down, along = np.divmod(np.arange(count), across)
        return np.column_stack([along * width, -down * height])

    @cached_property
    def _middles(self) -> Array:
        return self.whole.centre + np.array([0, self._title / 2]) + self.shifts

    @cached_property
    def bounds(self) -> Bounds:
        middles = self._middles
        # A view leaves a margin of its own, and the cells have theirs already.
        grid = Bounds.of(np.vstack([middles - self._size / 2, middles + self._size / 2]))
        return Bounds(grid.centre, grid.half * 0.95)

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        font = bold(painter.font())
        metrics, reach = QFontMetricsF(font), self._size / 2 * [1, -1]
        for name, shift, middle in zip(self.names, self.shifts, self._middles, strict=True):
            corners = view(np.array([middle - reach, middle + reach])).tolist()
            cell = QRectF(*(QPointF(*corner) for corner in corners)).adjusted(2, 2, -2, -2)
            painter.setPen(QPen(QColor(colours.line), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cell, 4, 4)
            self.backdrop.in_cell(shift, self.whole).paint(painter, view, colours)
            text = " ".join(name.split())
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, cell.width() - 10)
            box = QRectF(
                cell.x() + 5, cell.y() + 2, metrics.horizontalAdvance(text), metrics.height()
            )
            # A name must not cross into the next panel.
            left, right = (
                cell.adjusted(-4, 0, -cell.width(), 0),
                cell.adjusted(cell.width(), 0, 4, 0),
            )
            view.written.extend([box, left, right, cell.adjusted(0, cell.height(), 0, 4)])
            painter.save()
            painter.setFont(font)
            painter.setPen(QColor(colours.ink))
            painter.drawText(QPointF(box.x(), box.y() + metrics.ascent()), text)
            painter.restore()
