"""What a point looks like. Every way of drawing points takes its shapes from here."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from ....engine.arrays import Array

# A marker's kind is its shape times VARIANTS, plus one of these.
PLAIN, HOLLOW, SELECTED, VARIANTS = range(4)
# For each variant, the width of the edge as a share of the diameter.
EDGES = (1 / 16, 1 / 5, 1 / 7)
LEAST_EDGED = 4  # A dot that is no wider needs all its pixels for its colour.
REACH = 2.0  # how far the table of distances goes from a marker's middle, in radii
# The shapes after the circle: their corners, how far they are turned, and their size.
_POLYGONS = [(3, 0, 1.35), (4, 0.5, 1.2), (4, 0, 1.25), (3, 0.5, 1.35), (10, 0, 1.4)]
_TABLE_SIDE = 64


@cache
def corners_of(shape: int) -> Array:
    count, tilt, size = _POLYGONS[shape - 1]
    angles = 2 * math.pi * (np.arange(count) + tilt) / count
    reach = size * np.resize([1, 0.55] if count == 10 else [1], count)
    return np.column_stack([reach * np.sin(angles), -reach * np.cos(angles)])


def paint_marker(
    painter: QPainter, at: QPointF, kind: int, size: float, tint: QColor, paper: QColor, ink: QColor
) -> None:
    shape, variant = divmod(kind, VARIANTS)
    if variant == HOLLOW:
        painter.setPen(QPen(tint, max(0.8, size * EDGES[HOLLOW])))
        painter.setBrush(paper)
        size *= 0.85
    else:
        edge = QPen(ink if variant == SELECTED else paper, size * EDGES[variant])
        painter.setPen(edge if size > LEAST_EDGED else Qt.PenStyle.NoPen)
        painter.setBrush(tint)
    if shape == 0:
        painter.drawEllipse(at, size / 2, size / 2)
    else:
        corners = (corners_of(shape) * size / 2).tolist()
        painter.drawPolygon(QPolygonF([at + QPointF(x, y) for x, y in corners]))


@cache
def outline_distances() -> Array:
    """For each shape, a square table of how far outside its outline a place is, in radii.

    With it a marker of any size has a smooth edge, in a kernel and on the graphics card.
    """
    steps = np.linspace(-REACH, REACH, _TABLE_SIDE, dtype=np.float32)
    places = (steps + 1j * steps[:, None])[None]
    tables = [np.abs(places[0]) - 1]
    for shape in range(1, len(_POLYGONS) + 1):
        starts = (corners_of(shape) @ [1, 1j]).astype(np.complex64)[:, None, None]
        ends = np.roll(starts, -1, axis=0)
        along = ((places - starts) / (ends - starts)).real.clip(0, 1)
        gaps = np.abs(places - starts - along * (ends - starts)).min(axis=0)
        winding = np.angle((ends - places) * (starts - places).conj()).sum(axis=0)
        tables.append(np.where(np.abs(winding) > math.pi, -gaps, gaps))
    return np.array(tables, np.float32)


def new_image(width: int, height: int) -> tuple[QImage, Array]:
    """A clear image, and its pixels as premultiplied blue, green, red and opacity."""
    image = QImage(max(width, 1), max(height, 1), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    return image, np.frombuffer(image.bits(), np.uint8).reshape(image.height(), image.width(), 4)
