"""A scene in a pyqtgraph plot: a 2-D map, or a 3-D one as it is projected."""

import html
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTransform
from PySide6.QtWidgets import QWidget

from ....engine.arrays import Array
from ...widgets.theme import Colours
from ..camera import Projection
from ..points.sprites import paint_pixels
from ..scenes.axes import grid_step, shortened, tick_text
from ..scenes.scene import Scene
from .overlays import KeptImage

_BENEATH_THE_BOX = -1_000


class PointsItem(pg.GraphicsObject):
    """A scene's points and marks. `ScatterPlotItem` needs a hundred times as long to move them."""

    def __init__(self) -> None:
        super().__init__()
        self.image = KeptImage()
        self._bounds = QRectF()

    def cover(self, bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self._bounds = bounds
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        painter.setWorldTransform(QTransform())
        self.image.draw(painter, self.getViewWidget())  # type: ignore


class _Axis(pg.AxisItem):
    _bounds: QRectF | None = None

    def generateDrawSpecs(self, p: QPainter) -> Any:
        # pyqtgraph would work the same bounds out again for each tick.
        self._bounds = self.boundingRect()
        specs = super().generateDrawSpecs(p)
        self._bounds = None
        return specs

    def boundingRect(self) -> QRectF:
        return self._bounds or super().boundingRect()

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [
            tick_text(round(value / spacing) * spacing * scale, spacing * scale) for value in values
        ]


class FlatView(pg.PlotWidget):
    """Its canvas hears the mouse and the keys, and has it pan and zoom."""

    def __init__(self, parent: QWidget) -> None:
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(parent, background=None, axisItems=axes, enableMenu=False)  # type: ignore
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAutoFillBackground(False)
        self._axes: list[Any] = list(axes.values())
        self._plot: Any = self.getPlotItem()
        self._plot.hideButtons()
        self.box: Any = self._plot.getViewBox()
        self.box.setAspectLocked()
        self.box.disableAutoRange()
        self.points = PointsItem()
        self._plot.addItem(self.points, ignoreBounds=True)
        for axis in self._axes:
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickAlpha=255, maxTickLevel=0, autoExpandTextSpace=False)
            axis.setGrid(255)
            axis.setZValue(_BENEATH_THE_BOX)
        self._unit, self._centre = 1.0, np.zeros(2)
        # Axes are dear to draw, and pyqtgraph keeps their picture until it is told of a change.
        self._laid_out: tuple[Any, ...] = ()
        self._ticks = 0.0, 0.0

    def show_view(self, scene: Scene, view: Projection, colours: Colours, font: QFont) -> None:
        axes = scene.has_grid, scene.has_units, tuple(scene.axis_names)
        layout = axes, view.rect, self.size(), colours, font
        if layout != self._laid_out:
            self._laid_out = layout
            self._lay_out(scene, view.rect, colours, font)
        # Qt takes a very large or very small scale for none, so such a map has a unit of its own.
        self._unit = 1.0 if 1e-6 < view.bounds.radius < 1e6 else view.bounds.radius
        self._centre = (np.zeros(2) if scene.solid else view.bounds.centre) / self._unit
        ticks = self._unit, grid_step(view, QFontMetricsF(font).height())
        if scene.has_grid and ticks != self._ticks:
            self._ticks = ticks
            for axis in self._axes:
                axis.setScale(self._unit)
                axis.setTickSpacing(levels=[(ticks[1], 0)])
        corners = view.rect.bottomLeft(), view.rect.topRight()
        self.box.setRange(QRectF(*(self._in_box(view, at) for at in corners)), padding=0)
        paint = partial(scene.paint, view=view, colours=colours, paint_points=paint_pixels)
        self.points.image.change(paint, font)
        self.points.cover(self.box.viewRect())

    def forget(self) -> None:
        self.points.image = KeptImage()

    def pan_by(self, view: Projection, right: float, down: float) -> tuple[Array, float]:
        """Returns the origin and the scale that the view then has, as `zoom_by` does."""
        self.box.translateBy(np.array([-right, down]) / (view.scale * self._unit))
        return self._origin(view, view.scale), view.scale

    def zoom_by(self, view: Projection, factor: float, at: QPointF) -> tuple[Array, float]:
        self.box.scaleBy((1 / factor, 1 / factor), self._in_box(view, at))
        return self._origin(view, view.scale * factor), view.scale * factor

    def _in_box(self, view: Projection, at: QPointF) -> QPointF:
        offset = np.array([at.x() - view.origin[0], view.origin[1] - at.y()])
        return QPointF(*(self._centre + offset / (view.scale * self._unit)).tolist())

    def _origin(self, view: Projection, scale: float) -> Array:
        right, up = (self._centre - np.mean(self.box.viewRange(), axis=1)) * (scale * self._unit)
        return np.array([view.rect.center().x() + right, view.rect.center().y() - up])

    def _lay_out(self, scene: Scene, rect: QRectF, colours: Colours, font: QFont) -> None:
        """Put the box just where a figure of this size would have it."""
        left, bottom = rect.left(), self.height() - rect.bottom()
        names = scene.axis_names if len(scene.axis_names) == 2 else ["", ""]
        for axis, name in zip(self._axes, names, strict=True):
            axis.setVisible(scene.has_grid)
            axis.setPen(colours.line)
            axis.setTickPen(colours.grid)
            axis.setTextPen(colours.muted)
            axis.setTickFont(font)
            axis.setStyle(showValues=scene.has_units)
            axis.label.setFont(font)
            axis.setLabel(html.escape(shortened(name, font)), color=colours.muted)
        self._axes[1].setStyle(showValues=scene.has_units and not scene.is_line)
        self._axes[1].setGrid(0 if scene.is_line else 255)
        self._axes[0].setHeight(bottom - 2)
        self._axes[1].setWidth(left - 2)
        self._plot.layout.setContentsMargins(2, rect.top(), self.width() - rect.right(), 2)
        self._plot.layout.activate()
        self._plot.setGeometry(QRectF(self.rect()))
