"""A graph in the window."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication

from ...widgets.theme import theme
from ..graphs import BAR_WIDTH, SCREEN_CELLS, Bars, Curve, Density, Dots, Graph, Rule, Series
from ..printing.drawing import Drawing
from ..printing.graphs import graph_drawing
from ..scenes.scene import small_font
from .plot_axis import PlotAxis

_LONGEST_NAME = 14

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


class Plot(pg.PlotWidget):
    def __init__(self) -> None:
        axes = {side: PlotAxis(side) for side in ("left", "bottom")}
        super().__init__(enableMenu=False, axisItems=axes)
        self.setMinimumSize(140, 90)
        self.item: pg.PlotItem = self.getPlotItem()  # type: ignore
        self.box: pg.ViewBox = self.item.getViewBox()  # type: ignore
        self.item.hideButtons()
        self.item.setContentsMargins(4, 6, 8, 2)
        self.box.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            # Only here: called on an axis that has a range, it leaves a hidden factor behind.
            self.item.getAxis(side).enableAutoSIPrefix(False)
        self.graph: Graph | None = None
        theme.changed.connect(self._refill)
        self._refill()

    def fill(self, graph: Graph | None) -> None:
        """Curves that have only grown keep their items, as new ones are slow to make."""
        before, self.graph = self.graph, graph
        if not (before and graph and (look := _look(graph)) and look == _look(before)):
            self._refill()
            return
        for item, series in zip(self.item.listDataItems(), graph.series, strict=True):
            assert isinstance(series, Curve | Dots)
            item.setData(series.x, series.y)
        self._set_ranges(graph)

    def drawing(self) -> Drawing | None:
        return graph_drawing(self.graph) if self.graph else None

    def _refill(self) -> None:
        graph, colours = self.graph, theme.colours
        self.setBackground(colours.paper)
        self.item.clear()
        self.item.setLogMode(bool(graph and graph.log_x), bool(graph and graph.log_y))
        self.box.enableAutoRange()
        for side in ("left", "bottom"):
            axis = self.item.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setTickFont(small_font(self.font()))
            axis.setTicks(None)
            axis.setVisible(graph is not None)
        if not graph:
            return
        for side, title in (("bottom", graph.x_title), ("left", graph.y_title)):
            style = {"color": colours.muted, "font-size": "8pt"}
            self.item.setLabel(side, html.escape(title), **style)
        self.item.getAxis("bottom").whole = graph.counts
        if graph.names:
            self.item.getAxis("bottom").setTicks([[(x, _short(name)) for x, name in graph.names]])
        for series in graph.series:
            self.item.addItem(_item(series))
        self._set_ranges(graph)
        self.item.layout.activate()  # type: ignore

    def _set_ranges(self, graph: Graph) -> None:
        # Left to itself a range changes during the paint, after the axes have been drawn.
        self.box.updateAutoRange()
        axes = ("xRange", graph.x_range, graph.log_x), ("yRange", graph.y_range, graph.log_y)
        ranges: dict[str, Any] = {
            name: tuple(map(math.log10, ends)) if is_log else ends
            for name, ends, is_log in axes
            if ends
        }
        if ranges:
            self.box.setRange(**ranges)


def _look(graph: Graph) -> tuple[Any, ...]:
    """All but its values. Empty if those cannot be changed in place."""
    if graph.names or not all(isinstance(one, Curve | Dots) for one in graph.series):
        return ()
    axes = graph.x_title, graph.y_title, graph.log_x, graph.log_y, graph.counts
    return axes, [(type(one), one.stroke) for one in graph.series]


def _item(series: Series) -> Any:
    pen = series.stroke.pen(theme.colours)
    # Its pens are in the screen's own pixels.
    pen.setWidthF(pen.widthF() * QGuiApplication.primaryScreen().devicePixelRatio())
    pen.setCosmetic(True)
    match series:
        case Curve(x, y):
            return pg.PlotDataItem(x, y, pen=pen, connect="finite")
        case Dots(x, y, stroke):
            dots = {"symbolSize": stroke.width, "symbolBrush": pen.color(), "symbolPen": None}
            return pg.PlotDataItem(x, y, pen=None, symbol="o", **dots)
        case Bars(x, y):
            look = {"brush": pen.color(), "pen": pg.mkPen(None)}
            return pg.BarGraphItem(x=x, height=y, width=BAR_WIDTH, **look)
        case Density():
            pixels = series.pixels(*SCREEN_CELLS, theme.colours)
            return pg.ImageItem(pixels, rect=QRectF(0, 0, *series.extent), levels=(0, 255))
        case Rule(x):
            return pg.InfiniteLine(x, pen=pen)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
