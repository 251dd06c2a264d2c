"""A widget that shows a scene: in a pyqtgraph plot or, in 3-D with a driver, an OpenGL view."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ....engine.arrays import Array
from ...widgets.theme import theme
from ..camera import Bounds, Camera, Projection
from ..points.sprites import FLUID_ROWS
from ..scenes.scene import Scene, small_font
from .carrying import carry_names, has_names
from .flat_view import FlatView
from .opengl_support import loading_opengl, opengl_works

_LEAST_ZOOM, _MOST_ZOOM = 0.2, 1e5
# Milliseconds. A 3-D scene starts in the plot, so that no first picture waits for OpenGL.
_OPENGL_DELAY = 600
_RESTS_AFTER = 250


class Picture(QWidget):
    def __init__(self, opengl: bool = True) -> None:
        super().__init__()
        self.setMinimumSize(120, 100)
        self.scene: Scene | None = None
        self.camera = Camera()
        self.placeholder = ""
        self._bounds: Bounds | None = None
        self._view: Projection | None = None
        self._page: Array | None = None
        self._opengl = opengl
        self._flat: FlatView | None = None
        self._solid: Any = None
        self.surface: Any = None  # the one of those two that is on show
        self._easing = QTimer(self, interval=45, singleShot=True)
        self._easing.timeout.connect(self._ease)
        self._awaiting_opengl = QTimer(self, singleShot=True)
        self._awaiting_opengl.timeout.connect(self._take_up_opengl)
        self._still: Projection | None = None  # the view before the move that is under way
        self._resting = QTimer(self, interval=_RESTS_AFTER, singleShot=True)
        self._resting.timeout.connect(self._rest)
        theme.changed.connect(self.redraw)

    @property
    def uses_opengl(self) -> bool:
        return self.surface is not None and self.surface is self._solid

    def show_scene(self, scene: Scene | None, glide: bool = False) -> None:
        """With `glide`, the view moves smoothly to the scene's bounds, and does not jitter."""
        same_kind = bool(scene and self.scene and scene.solid == self.scene.solid)
        self.scene = scene
        if glide and same_kind and scene and self._bounds and len(scene.coords) <= FLUID_ROWS:
            self._bounds = self._bounds.toward(scene.bounds)
            self._easing.start()
        else:
            self._bounds = scene.bounds if scene else None
        self._choose_surface()
        self.redraw()

    def view(self) -> Projection | None:
        if self._view is None and self.scene and self._bounds:
            line = QFontMetricsF(small_font(self.font())).height()
            self._view = self.scene.view(self.camera, self._bounds, QRectF(self.rect()), line)
            if self._still:
                carry_names(self.scene, self._still, self._view, line)
        return self._view

    def page(self) -> Array:
        """Where each row is in this widget."""
        if self._page is None:
            view = self.view()
            self._page = view(self.scene.coords) if self.scene and view else np.empty((0, 2))
        return self._page

    def pan(self, right: float, down: float) -> None:
        if view := self.view():
            self.camera.follow(view, *self.surface.pan_by(view, right, down))
            self._show_moved(view)

    def orbit(self, right: float, down: float) -> None:
        if view := self.view():
            self.camera.orbit(right, down)
            self._show_moved(view)

    def zoom(self, factor: float, at: QPointF) -> None:
        """What is at that point stays where it is."""
        if view := self.view():
            factor = min(max(self.camera.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM) / self.camera.zoom
            self.camera.follow(view, *self.surface.zoom_by(view, factor, at))
            self._show_moved(view)

    def reset_view(self) -> None:
        self.camera.reset()
        self.redraw()

    def redraw(self) -> None:
        self._still = None
        self._show()

    def _show_moved(self, before: Projection) -> None:
        if not (self._still and (self._still.names or self._still.tags)):
            self._still = before
        self._resting.start()
        self._show()

    def _rest(self) -> None:
        if self._still and self.scene and has_names(self.scene):
            self.redraw()

    def _show(self) -> None:
        self._view = self._page = None
        if self.scene and (view := self.view()):
            self.surface.setGeometry(self.rect())
            self.surface.show_view(self.scene, view, theme.colours, small_font(self.font()))
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.uses_opengl:
            return
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme.colours.paper))
            if not self.scene:
                painter.setPen(QColor(theme.colours.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.placeholder)
        wants_opengl = self._opengl and self.scene and self.scene.solid
        if wants_opengl and not self._awaiting_opengl.isActive():
            self._awaiting_opengl.start(_OPENGL_DELAY)

    def _choose_surface(self) -> None:
        if not self.scene:
            surface = None
        elif self.scene.solid and self._solid:
            surface = self._solid
        else:
            surface = self._flat = self._flat or FlatView(self)
        if surface is self.surface:
            return
        if self.surface:
            self.surface.hide()
            self.surface.forget()
        self.surface = surface
        if surface:
            surface.setGeometry(self.rect())
            surface.lower()
            surface.show()

    def _take_up_opengl(self) -> None:
        if self._solid or not self._opengl:
            return
        if not opengl_works():
            self._opengl = False
        elif not loading_opengl().done():
            self._awaiting_opengl.start(50)
        elif make := loading_opengl().result():
            self._solid = make(self)
            self._solid.broken.connect(self._give_up_opengl, Qt.ConnectionType.QueuedConnection)
            self._choose_surface()
            self.redraw()
        else:
            self._opengl = False

    def _give_up_opengl(self) -> None:
        self._opengl, self._solid = False, None
        self._choose_surface()
        self.redraw()

    def _ease(self) -> None:
        if self.scene and self._bounds is not self.scene.bounds:
            self.show_scene(self.scene, glide=True)
