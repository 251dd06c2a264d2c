"""Figures of curves, dots and bars."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPolygonF

from ....engine.arrays import Array
from ...widgets.theme import PRINT
from ..camera import Projection
from ..graphs import BAR_WIDTH, Bars, Curve, Density, Dots, Graph, Rule, Series
from ..legends.entries import Section, stroke_entry
from ..lettering import wrapped
from ..ticks import tick_choices, tick_texts
from .drawing import Drawing
from .frame import Frame, Ticks, require_room, shared_margins
from .legends import PlacedLegend
from .settings import FigureSettings

_SHAPE = 0.66
_PADDING = 0.04
_LIGHTER = 0.75  # lines and dots are finer on paper
_CELL = 1.5  # of a density, in units
_MOST_CELLS = 500


def graph_drawing(graph: Graph) -> Drawing:
    return _GraphDrawing(graph)


@dataclass(frozen=True)
class _Axis:
    """The ends of a logarithmic one are logarithms."""

    low: float
    high: float
    is_log: bool

    @classmethod
    def of(cls, graph: Graph, side: str) -> "_Axis":
        is_log, given = getattr(graph, f"log_{side}"), getattr(graph, f"{side}_range")
        ends = [given] if given else [_ends(series, side, is_log) for series in graph.series]
        values = _scaled(np.concatenate([[], *ends]), is_log)
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        padding = _PADDING * (high - low) or _PADDING * abs(high) or 1
        stands = side == "y" and low == 0 and any(isinstance(one, Bars) for one in graph.series)
        return cls(float(low if stands else low - padding), float(high + padding), is_log)

    def places(self, values: Array, start: float, end: float) -> Array:
        return self._between(_scaled(np.asarray(values, float), self.is_log), start, end)

    def ticks(self, start: float, end: float, counts: bool, room: Callable[[str], float]) -> Ticks:
        """The finest whose numbers have room."""
        for ticks in tick_choices(self.low, self.high, self.is_log, counts):
            places = self._between(np.array(ticks), start, end).tolist()
            texts = tick_texts(ticks, self.is_log)
            needed = max([abs(end - start) / 9, *map(room, texts)]) * (0.7 if self.is_log else 1)
            if all(abs(after - before) >= needed for before, after in pairwise(places)):
                return list(zip(places, texts, strict=True))
        return []

    def _between(self, scaled: Array, start: float, end: float) -> Array:
        return start + (scaled - self.low) / (self.high - self.low) * (end - start)


@dataclass(frozen=True, eq=False)
class _GraphDrawing(Drawing):
    graph: Graph

    @cached_property
    def across(self) -> _Axis:
        return _Axis.of(self.graph, "x")

    @cached_property
    def up(self) -> _Axis:
        return _Axis.of(self.graph, "y")

    def axis_titles(self, settings: FigureSettings) -> list[str]:
        return [self.graph.x_title, self.graph.y_title]

    def height_for(self, width: float, settings: FigureSettings) -> float:
        legend = self._legend(QSizeF(width, width), settings)
        page = QRectF(0, 0, width, width + legend.legend.height + 200)
        frame = self._frame_within(page.marginsRemoved(legend.margins), settings).rect
        return page.height() - frame.height() + max(_SHAPE * frame.width(), legend.least_height)

    def paint(self, painter: QPainter, rect: QRectF, settings: FigureSettings) -> list[Projection]:
        legend = self._legend(rect.size(), settings)
        frame = self._frame_within(rect.marginsRemoved(legend.margins), settings)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if settings.grid:
            frame.paint_grid(painter)
        painter.save()
        painter.setClipRect(frame.rect)
        for series in self.graph.series:
            self._paint_series(painter, series, frame.rect)
        painter.restore()
        frame.paint(painter)
        if corners := legend.corners(frame.rect):
            legend.paint_inside(painter, min(corners, key=partial(self._hidden_by, frame.rect)))
        legend.paint_outside(painter, rect, frame.rect)
        return []

    def _legend(self, page: QSizeF, settings: FigureSettings) -> PlacedLegend:
        entries = []
        for series in self.graph.series:
            if (own := series.stroke).title:
                shape = "line" if isinstance(series, Curve | Rule) else "dot"
                entries.append(stroke_entry(replace(own, width=_LIGHTER * own.width, shape=shape)))
        return PlacedLegend.of(lambda _upright: [Section("", entries)], page, settings)

    def _frame_within(self, cell: QRectF, settings: FigureSettings) -> Frame:
        make, metrics = partial(self._frame, settings), QFontMetricsF(settings.qt_font())
        return make(require_room(cell.marginsRemoved(shared_margins(cell, [make], metrics))))

    def _frame(self, settings: FigureSettings, rect: QRectF) -> Frame:
        metrics, titles = QFontMetricsF(settings.qt_font()), self.axis_titles(settings)
        line, ends, is_slanted = metrics.height(), (rect.left(), rect.right()), False
        up = self.up.ticks(rect.bottom(), rect.top(), False, lambda _text: 2 * line)
        if names := self.graph.names:
            places = self.across.places(np.array([x for x, _ in names]), *ends).tolist()
            texts = ["".join(wrapped(name, metrics, 7 * line, 1)) for _, name in names]
            apart = min((abs(b - a) for a, b in pairwise(places)), default=rect.width()) or 1
            is_slanted = max(map(metrics.horizontalAdvance, texts)) + 4 > apart
            across = list(zip(places, texts, strict=True))[:: math.ceil(line / apart)]
        else:
            across = self.across.ticks(
                *ends, self.graph.counts, lambda text: 1.5 * metrics.horizontalAdvance(text) + line
            )
        return Frame(rect, settings.titles_for(titles), (across, up), is_slanted)

    def _on_page(self, x: Array, y: Array, rect: QRectF) -> Array:
        across = self.across.places(x, rect.left(), rect.right())
        return np.column_stack([across, self.up.places(y, rect.bottom(), rect.top())])

    def _hidden_by(self, rect: QRectF, box: QRectF) -> int:
        every = [one for one in self.graph.series if not isinstance(one, Rule)]
        page = np.vstack([self._on_page(one.x, one.y, rect) for one in every])
        left, top, right, bottom = np.array(box.getCoords())
        return int(((page > [left, top]) & (page < [right, bottom])).all(axis=1).sum())

    def _paint_series(self, painter: QPainter, series: Series, rect: QRectF) -> None:
        pen = replace(series.stroke, width=_LIGHTER * series.stroke.width).pen(PRINT)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen if isinstance(series, Curve | Rule) else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if isinstance(series, Curve) else pen.color())
        match series:
            case Curve(x, y):
                page = self._on_page(x, y, rect)
                for piece in np.split(page, np.flatnonzero(~np.isfinite(page).all(axis=1))):
                    painter.drawPolyline(QPolygonF([QPointF(*at) for at in _finite(piece)]))
            case Dots(x, y):
                for at in _finite(self._on_page(x, y, rect)):
                    painter.drawEllipse(QPointF(*at), pen.widthF() / 2, pen.widthF() / 2)
            case Bars(x, y):
                tops = self._on_page(x - BAR_WIDTH / 2, y, rect)
                feet = self._on_page(x + BAR_WIDTH / 2, 0 * y, rect)
                for bar in _finite(np.hstack([tops, feet])):
                    painter.drawRect(QRectF(QPointF(*bar[:2]), QPointF(*bar[2:])).normalized())
            case Density(extent=(right, top)):
                corners = self._on_page(np.array([0, right]), np.array([top, 0]), rect).tolist()
                _paint_density(painter, series, QRectF(*(QPointF(*at) for at in corners)))
            case Rule(x):
                at = float(self.across.places(np.array(x), rect.left(), rect.right()))
                painter.drawLine(QLineF(at, rect.top(), at, rect.bottom()))


def _paint_density(painter: QPainter, density: Density, box: QRectF) -> None:
    rows, columns = (
        min(math.ceil(side / _CELL), _MOST_CELLS) for side in (box.height(), box.width())
    )
    # Each cell is several pixels, as some viewers would blur it.
    pixels = density.pixels(rows, columns, PRINT)[::-1].repeat(3, axis=0).repeat(3, axis=1)
    image = QImage(pixels.data, 3 * columns, 3 * rows, QImage.Format.Format_RGBA8888)
    painter.drawImage(box, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def _ends(series: Series, side: str, is_log: bool) -> Array:
    """The least and the most that it reaches along one side."""
    if isinstance(series, Rule):
        return np.array([series.x] if side == "x" else [])
    values = np.asarray(getattr(series, side), float)
    values = values[np.isfinite(values) & ((values > 0) | (not is_log))]
    if not len(values):
        return values
    ends = np.array([values.min(), values.max()])
    if isinstance(series, Bars):
        return ends + BAR_WIDTH / 2 * np.array([-1, 1]) if side == "x" else np.append(ends, 0)
    return ends


def _scaled(values: Array, is_log: bool) -> Array:
    return np.log10(np.where(values > 0, values, np.nan)) if is_log else values


def _finite(page: Array) -> list[list[float]]:
    return page[np.isfinite(page).all(axis=1)].tolist()
