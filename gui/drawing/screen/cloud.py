"""A scene's points on the graphics card, which keeps them while the view turns."""

import ctypes
import math
import time
from functools import lru_cache
from typing import Any

import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders
from pyqtgraph.opengl.GLGraphicsItem import GLGraphicsItem
from PySide6.QtGui import QMatrix4x4

from ....engine.arrays import Array
from ...widgets.theme import Colours, rgb
from ..camera import Bounds, Projection
from ..points.emphasis import BACKGROUND, Layer, heights_of, split
from ..points.markers import outline_distances
from ..scenes.scene import Scene
from .shaders import FRAGMENT, VERTEX

_LEAST_ROWS = 8_000  # in a frame, however slow the driver
_OUT_OF_SIGHT = 1e12
_SEE_THROUGH = 0.6  # Points that are fainter than this do not hide those behind them.
_ATTRIBUTES = ("place", "tint", "look")
_VERTEX_BYTES = 3 * 4 * len(_ATTRIBUTES)


class CloudItem(GLGraphicsItem):
    """Each `paint` draws as many further rows as take about `seconds`.

    The rows are in random order, so that those drawn so far are a fair sample. A row is sent to
    the card when it is first drawn, and again only if the scene's arrays change.
    """

    def __init__(self) -> None:
        super().__init__()
        self.seconds = 0.0
        self.fault: Exception | None = None
        self._rows_a_second = 2e6
        self._program: Any = None
        self.forget()

    @property
    def is_whole(self) -> bool:
        return self.drawn == [len(layer.rows) for layer in self._layers]

    def forget(self) -> None:
        self._scene: Scene | None = None
        self._layers: list[Layer] = []
        self.drawn: list[int] = []  # for each layer, the rows in this picture
        self.sent: list[int] = []  # and those that the card has

    def show_scene(self, scene: Scene, view: Projection, colours: Colours) -> None:
        last, self._scene, self._colours = self._scene, scene, colours
        parts = [layer.rows for layer in self._layers]
        if (
            not last
            or last.selection is not scene.selection
            or len(last.coords) != len(scene.coords)
        ):
            parts, last = split(_shuffled(len(scene.coords)), scene.selection), None
        kept = ("coords", "colouring", "hollow")
        if not last or any(getattr(last, name) is not getattr(scene, name) for name in kept):
            self.sent = [0] * len(parts)
            self._sent_within: Bounds = scene.bounds
        self._layers = scene.layers(parts, view)
        own, matrix = self._sent_within, QMatrix4x4()
        matrix.translate(*((own.centre - view.bounds.centre) / view.bounds.radius).tolist())
        matrix.scale(own.radius / view.bounds.radius)
        self.setTransform(matrix)

    def start_again(self, seconds: float) -> None:
        self.drawn, self.seconds = [0] * len(self._layers), seconds

    def initializeGL(self) -> None:
        self._program, self.sent = None, [0] * len(self.sent)

    def paint(self) -> None:
        try:
            if self._scene and not self.is_whole:
                self._paint_more(self._scene)
        except Exception as fault:  # Drivers fail in too many ways to name, and we can do without.
            self.fault = fault

    def _paint_more(self, scene: Scene) -> None:
        self._get_ready()
        GL.glFinish()
        began, before = time.perf_counter(), sum(self.drawn)
        share = max(self._rows_a_second * self.seconds, _LEAST_ROWS) / len(scene.coords)
        for place, layer in enumerate(self._layers):
            count = max(math.ceil(share * len(layer.rows)), _LEAST_ROWS // 2)
            first, end = self.drawn[place], min(self.drawn[place] + count, len(layer.rows))
            if first < end:
                GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffers[place])
                self._send(scene, place, end)
                self._draw(layer, first, end)
                self.drawn[place] = end
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)
        GL.glUseProgram(0)
        GL.glFinish()
        if (count := sum(self.drawn) - before) >= _LEAST_ROWS:
            # Smoothed, so that the cloud does not flicker as it turns.
            pace = count / (time.perf_counter() - began)
            self._rows_a_second *= (pace / self._rows_a_second) ** 0.3

    def _get_ready(self) -> None:
        if self._program is None:
            stages = (VERTEX, GL.GL_VERTEX_SHADER), (FRAGMENT, GL.GL_FRAGMENT_SHADER)
            compiled = [shaders.compileShader(*stage) for stage in stages]
            self._program = shaders.compileProgram(*compiled, validate=False)
            self._buffers, self._texture = GL.glGenBuffers(2), _distances_texture()
            self._sizes, self._uniforms = [0, 0], dict[str, int]()
        GL.glUseProgram(self._program)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture)
        GL.glUniformMatrix4fv(self._uniform("matrix"), 1, False, self.mvpMatrix().data())
        GL.glUniform1f(self._uniform("ratio"), self.view().devicePixelRatioF())  # type: ignore
        for name in ("paper", "ink"):
            GL.glUniform3f(self._uniform(name), *np.divide(rgb(getattr(self._colours, name)), 255))
        for feature in (GL.GL_BLEND, GL.GL_POINT_SPRITE, GL.GL_VERTEX_PROGRAM_POINT_SIZE):
            GL.glEnable(feature)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)

    def _send(self, scene: Scene, place: int, end: int) -> None:
        layer, first = self._layers[place], self.sent[place]
        size = len(layer.rows) * _VERTEX_BYTES
        if size != self._sizes[place]:
            self._sizes[place] = size
            GL.glBufferData(GL.GL_ARRAY_BUFFER, size, None, GL.GL_STATIC_DRAW)
        if first < end:
            made = _vertices(scene, layer.rows[first:end], layer.variant, self._sent_within)
            GL.glBufferSubData(GL.GL_ARRAY_BUFFER, first * _VERTEX_BYTES, made.nbytes, made)
            self.sent[place] = end

    def _draw(self, layer: Layer, first: int, end: int) -> None:
        for name in ("size", "strength", "haze", "opacity"):
            GL.glUniform1f(self._uniform(name), getattr(layer, name))
        GL.glUniform1f(self._uniform("selected"), layer.is_selected)
        GL.glDepthMask(layer.opacity >= _SEE_THROUGH)
        slots = [GL.glGetAttribLocation(self._program, name) for name in _ATTRIBUTES]
        for place, slot in enumerate(slots):
            GL.glEnableVertexAttribArray(slot)
            offset = ctypes.c_void_p(12 * place)
            GL.glVertexAttribPointer(slot, 3, GL.GL_FLOAT, False, _VERTEX_BYTES, offset)
        GL.glDrawArrays(GL.GL_POINTS, first, end - first)
        for slot in slots:
            GL.glDisableVertexAttribArray(slot)

    def _uniform(self, name: str) -> int:
        if name not in self._uniforms:
            self._uniforms[name] = GL.glGetUniformLocation(self._program, name)
        return self._uniforms[name]


def _vertices(scene: Scene, rows: Array, variant: int, bounds: Bounds) -> Array:
    colouring, vertices = scene.colouring, np.empty((len(rows), 9), np.float32)
    places = (scene.coords.take(rows, axis=0) - bounds.centre) / bounds.radius
    vertices[:, :3] = np.fmax(np.fmin(places, _OUT_OF_SIGHT), -_OUT_OF_SIGHT)
    vertices[:, 3:6] = colouring.colours.take(rows, axis=0) / np.float32(255)
    vertices[:, 6] = scene.kinds(rows, variant)
    vertices[:, 7] = 1 if colouring.sizes is None else colouring.sizes[rows]
    vertices[:, 8] = heights_of(colouring)[rows] >= BACKGROUND
    return vertices


def _distances_texture() -> int:
    table = np.round(127.5 * (outline_distances().clip(-1, 1) + 1)).astype(np.uint8)
    shapes, side, _ = table.shape
    texture, target, grey = GL.glGenTextures(1), GL.GL_TEXTURE_2D, GL.GL_LUMINANCE
    GL.glBindTexture(target, texture)
    for setting in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(target, setting, GL.GL_LINEAR)
    GL.glTexImage2D(
        target, 0, grey, side, shapes * side, 0, grey, GL.GL_UNSIGNED_BYTE, table.tobytes()
    )
    return texture


@lru_cache(maxsize=2)
def _shuffled(count: int) -> Array:
    return np.random.default_rng(0).permutation(count)
