"""Small pictures of maps."""

from weakref import WeakKeyDictionary, ref

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from ....engine.arrays import Array
from ...widgets.theme import theme
from ..camera import Camera
from ..colours.colouring import Colouring, Style
from ..frames import Snapshot
from ..points.sprites import paint_pixels
from ..scenes.scene import Scene
from ..scenes.staging import Staging

_PIXELS_PER_POINT = 4

# For each frame and size, what its picture was drawn with, and the picture.
_drawn = WeakKeyDictionary[Snapshot, dict[tuple[int, float], tuple[object, QPixmap]]]()


def thumbnail(frame: Snapshot, staging: Staging, size: QSize, ratio: float) -> QPixmap:
    """A frame as the map would show it, with nothing but its points."""
    turn = staging.pose(frame.coords.shape[1]).turn
    look = ref(staging.colouring), theme.colours, turn.tobytes()
    pictures, key = _drawn.setdefault(frame, {}), (size.width(), ratio)
    if key not in pictures or pictures[key][0] != look:
        pictures[key] = look, _painted(*_few_points(frame, staging, size), size, ratio)
    return pictures[key][1]


def _few_points(frame: Snapshot, staging: Staging, size: QSize) -> tuple[Array, Colouring]:
    colouring, coords = staging.colouring, frame.coords
    most = size.width() * size.height() // _PIXELS_PER_POINT
    is_seen = ~np.isnan(coords[:, 0])
    placed = np.flatnonzero(is_seen if colouring.shown is None else is_seen & colouring.shown)
    # At random, as every so many rows could all be of one group.
    rows = np.random.default_rng(0).choice(placed, min(most, len(placed)), replace=False)
    places = staging.pose(coords.shape[1]).places(coords[rows])
    return places, Colouring("", colouring.colours[rows], np.zeros(len(rows), np.uint8))


def _painted(coords: Array, colouring: Colouring, size: QSize, ratio: float) -> QPixmap:
    scene = Scene(coords, colouring, Style(size=0.9), bare=True)
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(theme.colours.paper))
    page = QRectF(QPointF(), size.toSizeF())
    with QPainter(image) as painter:
        if len(scene.coords):
            view = scene.view(Camera(), scene.bounds, page, 0)
            scene.paint(painter, view, theme.colours, paint_pixels)
    return QPixmap.fromImage(image)
