"""Drawing a 3-D scene's points with OpenGL."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget

from ..widgets.theme import Colours, rgb
from .markers import KINDS, stamps
from .points import Sprites

_VERTEX = """#version 120
attribute vec4 place;  // x, y, kind, opacity
attribute vec3 tint;
uniform vec2 page;
uniform float side;
varying vec4 colour;
varying float kind;
void main() {
    gl_Position = vec4(2.0 * place.x / page.x - 1.0, 1.0 - 2.0 * place.y / page.y, 0.0, 1.0);
    gl_PointSize = side;
    colour = vec4(tint, place.w);
    kind = place.z;
}
"""
_FRAGMENT = f"""#version 120
uniform sampler2D stamps;
uniform vec3 paper, ink;
varying vec4 colour;
varying float kind;
void main() {{
    vec4 cover = texture2D(stamps, vec2(gl_PointCoord.x, (kind + gl_PointCoord.y) / {KINDS}.0));
    gl_FragColor = colour.a * vec4(cover.r * colour.rgb + cover.g * paper + cover.b * ink, cover.a);
}}
"""
_MIDDLE_OFFSET = 5


class GlLayer(QOpenGLWidget):
    """Covers a canvas, and paints for it. Emits `broken` if the driver cannot."""

    broken = Signal()

    def __init__(self, parent: QWidget, paint: Callable[[QPainter, "GlLayer"], None]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint, self._program = paint, None

    def initializeGL(self) -> None:
        self._program = None

    def paintGL(self) -> None:
        with QPainter(self) as painter:
            self._paint(painter, self)

    def paint_points(self, painter: QPainter, sprites: Sprites, colours: Colours) -> None:
        painter.beginNativePainting()
        try:
            self._draw(sprites, colours)
        except Exception:  # Drivers fail in too many ways to name, and there is a way without.
            self.broken.emit()
        finally:
            painter.endNativePainting()

    def _draw(self, sprites: Sprites, colours: Colours) -> None:
        if self._program is None:
            stages = (_VERTEX, GL.GL_VERTEX_SHADER), (_FRAGMENT, GL.GL_FRAGMENT_SHADER)
            compiled = [shaders.compileShader(*stage) for stage in stages]
            self._program = shaders.compileProgram(*compiled, validate=False)
            self._texture, self._buffer = GL.glGenTextures(1), GL.glGenBuffers(1)
        program = self._program
        GL.glUseProgram(program)
        side = self._load_stamps(round(sprites.size * self.devicePixelRatioF() * 2) / 2)
        GL.glUniform1f(GL.glGetUniformLocation(program, "side"), side)
        GL.glUniform2f(GL.glGetUniformLocation(program, "page"), self.width(), self.height())
        for name in ("paper", "ink"):
            shares = (part / 255 for part in rgb(getattr(colours, name)))
            GL.glUniform3f(GL.glGetUniformLocation(program, name), *shares)
        columns = [sprites.x, sprites.y, sprites.kinds, sprites.opacities, sprites.colours / 255]
        vertices = np.column_stack(columns).astype(np.float32)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, vertices.nbytes, vertices, GL.GL_STREAM_DRAW)
        for name, size, offset in (("place", 4, 0), ("tint", 3, 16)):
            slot = GL.glGetAttribLocation(program, name)
            GL.glEnableVertexAttribArray(slot)
            GL.glVertexAttribPointer(slot, size, GL.GL_FLOAT, False, 28, ctypes.c_void_p(offset))
        for feature in (GL.GL_BLEND, GL.GL_POINT_SPRITE, GL.GL_VERTEX_PROGRAM_POINT_SIZE):
            GL.glEnable(feature)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDrawArrays(GL.GL_POINTS, 0, len(vertices))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)

    def _load_stamps(self, size: float) -> int:
        strip: Any = np.ascontiguousarray(stamps(size)[:, _MIDDLE_OFFSET])
        side, target = strip.shape[1], GL.GL_TEXTURE_2D
        GL.glBindTexture(target, self._texture)
        for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
            GL.glTexParameteri(target, setting, GL.GL_LINEAR)
        GL.glTexImage2D(
            target, 0, GL.GL_RGBA, side, side * KINDS, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, strip
        )
        return side
