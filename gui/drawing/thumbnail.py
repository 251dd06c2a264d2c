"""Small pictures of maps."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from ...engine.arrays import Array
from ..widgets.theme import theme
from .camera import Camera
from .colouring import Colouring, Style
from .points import paint_pixels
from .scene import Scene

_MOST_POINTS = 3_000


def thumbnail(coords: Array, colouring: Colouring, size: QSize, ratio: float) -> QPixmap:
    some = slice(None, None, len(coords) // _MOST_POINTS + 1)
    colouring = replace(colouring, colours=colouring.colours[some], shapes=colouring.shapes[some])
    scene = Scene(coords[some], colouring, Style(size=0.9), bare=True)
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(theme.colours.paper))
    with QPainter(image) as painter:
        view = scene.view(Camera(), scene.bounds, QRectF(QPointF(), size.toSizeF()), 0)
        scene.paint(painter, view, theme.colours, paint_pixels)
    return QPixmap.fromImage(image)
