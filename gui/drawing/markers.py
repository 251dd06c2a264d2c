"""What a point looks like. Every way of drawing points takes its shapes from here."""

import math
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from ...engine.arrays import Array
from .colouring import SHAPE_COUNT

# A marker's kind is its shape times VARIANTS, plus one of these.
PLAIN, HOLLOW, SELECTED, VARIANTS = range(4)
KINDS = SHAPE_COUNT * VARIANTS
OFFSETS = 4  # positions within a pixel, along each side


@cache
def _outline(shape: int, radius: float) -> QPainterPath:
    path = QPainterPath()
    if shape == 0:
        path.addEllipse(QPointF(), radius, radius)
        return path
    corners, tilt, size = [(3, 0, 1.35), (4, 0.5, 1.2), (4, 0, 1.25), (3, 0.5, 1.35), (10, 0, 1.4)][
        shape - 1
    ]
    points = []
    for corner in range(corners):
        angle = 2 * math.pi * (corner + tilt) / corners
        reach = radius * size * (0.55 if corners == 10 and corner % 2 else 1)
        points.append(QPointF(reach * math.sin(angle), -reach * math.cos(angle)))
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path


def paint_marker(
    painter: QPainter, at: QPointF, kind: int, size: float, tint: QColor, paper: QColor, ink: QColor
) -> None:
    shape, variant = divmod(kind, VARIANTS)
    if variant == HOLLOW:
        painter.setPen(QPen(tint, max(0.8, size / 5)))
        painter.setBrush(paper)
        size *= 0.85
    else:
        edge = QPen(ink, size / 7) if variant == SELECTED else QPen(paper, size / 16)
        painter.setPen(edge if size > 4 else Qt.PenStyle.NoPen)
        painter.setBrush(tint)
    if shape == 0:
        painter.drawEllipse(at, size / 2, size / 2)
    else:
        painter.drawPath(_outline(shape, round(size / 2, 2)).translated(at))


def new_image(width: int, height: int) -> tuple[QImage, Array]:
    """A clear image, and its pixels as premultiplied red, green, blue and opacity."""
    image = QImage(max(width, 1), max(height, 1), QImage.Format.Format_RGBA8888_Premultiplied)
    image.fill(0)
    return image, np.frombuffer(image.bits(), np.uint8).reshape(image.height(), image.width(), 4)


@lru_cache(maxsize=16)
def stamps(size: float) -> Array:
    """Each kind at each offset within a pixel: how much tint, paper and ink cover each pixel."""
    side = 2 * math.ceil(0.8 * size + 1) + 1
    image, pixels = new_image(side * OFFSETS**2, side * KINDS)
    inks = QColor(255, 0, 0), QColor(0, 255, 0), QColor(0, 0, 255)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for kind, down, across in np.ndindex(KINDS, OFFSETS, OFFSETS):
            x = side * (down * OFFSETS + across) + side // 2 + (across + 0.5) / OFFSETS
            y = side * kind + side // 2 + (down + 0.5) / OFFSETS
            paint_marker(painter, QPointF(x, y), kind, size, *inks)
    return pixels.reshape(KINDS, side, OFFSETS**2, side, 4).transpose(0, 2, 1, 3, 4).copy()
