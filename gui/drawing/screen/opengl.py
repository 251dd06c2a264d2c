"""A 3-D scene in pyqtgraph's OpenGL view."""

import math
from functools import partial
from typing import Any

import numpy as np
from OpenGL import GL
from pyqtgraph import Vector
from pyqtgraph.opengl import GLViewWidget
from pyqtgraph.opengl.GLGraphicsItem import GLGraphicsItem
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QMatrix4x4, QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from ....engine.arrays import Array
from ....engine.runtime.faults import explained
from ...widgets.theme import Colours
from ..camera import Projection
from ..scenes.scene import Scene
from .cloud import CloudItem
from .overlays import KeptImage, Overlay
from .shaders import DEPTH

# Seconds to spend on points: in a frame that moves, and in each that adds to a still picture.
_MOVING, _ADDING = 0.010, 0.030
# Milliseconds: until a view counts as still, and between additions.
_STILL_AFTER, _PAUSE = 150, 10


class _Backdrop(GLGraphicsItem):
    """The box and the marks beneath the points. As an image, as Qt smooths no line in OpenGL."""

    def __init__(self) -> None:
        super().__init__()
        self.image = KeptImage()
        self.setDepthValue(-1)

    def paint(self) -> None:
        widget: Any = self.view()
        with QPainter(widget) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
            self.image.draw(painter, widget)


class SolidView(GLViewWidget):
    """Its world has the scene's bounds within the unit ball. Emits `broken` if the driver fails.

    A moving frame has as many rows as stay fluid. Once it is still, the rest are added to it a few
    at a time, so that the window never waits long.
    """

    broken = Signal()
    opts: dict[str, Any]

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUpdateBehavior(self.UpdateBehavior.PartialUpdate)
        self.cloud, self._backdrop, self._marks = CloudItem(), _Backdrop(), KeptImage()
        self.addItem(self._backdrop)
        self.addItem(self.cloud)
        self._top = Overlay(self, self._paint_marks)
        self._is_stale, self._may_add = True, False
        self._adding = QTimer(self, singleShot=True)
        self._adding.timeout.connect(self._add_more)

    def show_view(self, scene: Scene, view: Projection, colours: Colours, font: QFont) -> None:
        middle = view.on_map(self.width() / 2, self.height() / 2) - view.bounds.centre
        x, y, z = view.turn[:, 2]
        self.setCameraParams(
            center=Vector(*(middle / view.bounds.radius)),
            distance=self.width() / 2 / (view.scale * view.bounds.radius) / self._spread(),
            elevation=math.degrees(math.atan2(z, math.hypot(x, y))),
            azimuth=math.degrees(math.atan2(view.turn[1, 0], view.turn[0, 0])) - 90,
        )
        self.cloud.show_scene(scene, view, colours)
        known = {"view": view, "colours": colours}
        self._backdrop.image.change(partial(scene.paint_beneath, **known), font, colours.paper)
        self._marks.change(partial(scene.paint_marks, **known, beneath=False), font)
        self._top.setGeometry(self.rect())
        self._top.setVisible(scene.selection is not None or any(not m.beneath for m in scene.marks))
        self._top.update()
        self._is_stale = True

    def forget(self) -> None:
        self.cloud.forget()
        self._backdrop.image, self._marks = KeptImage(), KeptImage()

    def pan_by(self, view: Projection, right: float, down: float) -> tuple[Array, float]:
        """Returns the origin and the scale that the view then has, as `zoom_by` does."""
        self.pan(right, down, 0, relative="view")
        return self._origin(view, view.scale), view.scale

    def zoom_by(self, view: Projection, factor: float, at: QPointF) -> tuple[Array, float]:
        right, down = at.x() - self.width() / 2, at.y() - self.height() / 2
        self.pan(-right, -down, 0, relative="view")
        self.setCameraParams(distance=self.opts["distance"] / factor)
        self.pan(right, down, 0, relative="view")
        return self._origin(view, view.scale * factor), view.scale * factor

    def projectionMatrix(self, region: Any, viewport: Any) -> QMatrix4x4:
        """Without perspective, so that a distance looks the same at the front and at the back."""
        matrix, distance = QMatrix4x4(), self.opts["distance"]
        across = distance * self._spread()
        up = across * self.height() / self.width()
        matrix.ortho(-across, across, -up, up, distance - DEPTH, distance + DEPTH)
        return matrix

    def initializeGL(self) -> None:
        self.cloud.initializeGL()
        self._is_stale = True

    def resizeGL(self, w: int, h: int) -> None:
        self._is_stale = True

    def showEvent(self, event: QShowEvent) -> None:
        self._is_stale = True
        QTimer.singleShot(500, self, self._check_context)

    def paintGL(self) -> None:
        is_new, is_adding = self._is_stale, self._may_add
        self._is_stale = self._may_add = False
        if not (is_new or is_adding):
            return
        if is_new:
            self.cloud.start_again(_MOVING)
            GL.glDepthMask(True)
            super().paintGL()
        else:
            self.cloud.seconds = _ADDING
            self.drawItemTree(self.cloud)
        if self.cloud.fault:
            explained(self.cloud.fault)
            self.broken.emit()
        elif not self.cloud.is_whole:
            self._adding.start(_STILL_AFTER if is_new else _PAUSE)

    def _spread(self) -> float:
        """Half the width that is seen, for each unit of the camera's distance."""
        return math.tan(math.radians(self.opts["fov"]) / 2)

    def _origin(self, view: Projection, scale: float) -> Array:
        centre = np.array(self.opts["center"].toTuple()) @ view.turn[:, :2]
        return np.array([self.width(), self.height()]) / 2 - centre * (view.bounds.radius * scale)

    def _paint_marks(self, painter: QPainter) -> None:
        self._marks.draw(painter, self)

    def _add_more(self) -> None:
        self._may_add = True
        self.update()

    def _check_context(self) -> None:
        if self.isVisible() and not self.isValid():
            self.broken.emit()
