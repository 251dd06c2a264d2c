"""The ticks of a 2-D map, and the box around a 3-D one.

On the screen pyqtgraph draws a map's grid, and a figure has a frame of its own.
"""

import math
from functools import lru_cache
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTransform

from ....engine.arrays import Array
from ....engine.wording import readable
from ...widgets.theme import Colours
from ..camera import Projection

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least)


def ticks_between(low: float, high: float, step: float) -> Array:
    first = math.ceil(low / step)
    return (np.arange(min(math.floor(high / step) - first + 1, 200)) + float(first)) * step


@lru_cache(maxsize=512)
def tick_text(value: float, step: float) -> str:
    digits = max(4, math.ceil(math.log10(abs(value) / step + 1)) + 1)
    return readable(value, digits).replace("-", "−")


def grid_step(view: Projection, line: float) -> float:
    """The same along both axes, so that the grid is square, and with room for the numbers."""
    step = round_step(min(4 * line, max(view.rect.width(), line) / 7) / view.scale)
    needed = _widest(_grid(view, step)[0], step, line) / view.scale
    return step if needed <= step else round_step(needed)


def _widest(values: Array, step: float, line: float) -> float:
    """About how wide their texts are, with a gap."""
    return 0.55 * line * max([4, *(len(tick_text(value, step)) for value in values.tolist())]) + 7


def grid_room(
    page: QRectF, view: Projection, is_named: bool, has_units: bool, line: float
) -> QRectF:
    """What is left of a page beside the numbers and names of the axes."""
    step = grid_step(view, line)
    numbers = _widest(_grid(view, step)[1], step, line) if has_units else 5
    name = 1.2 * line if is_named else 0
    left, bottom = math.ceil(name + numbers), math.ceil(name + (line if has_units else 0) + 5)
    return page.adjusted(left, 2, -4, -bottom)


def _grid(view: Projection, step: float) -> tuple[Array, Array]:
    rect = view.rect
    low, high = view.on_map(rect.left(), rect.bottom()), view.on_map(rect.right(), rect.top())
    return ticks_between(low[0], high[0], step), ticks_between(low[1], high[1], step)


def paint_box(painter: QPainter, view: Projection, names: list[str], colours: Colours) -> None:
    """Only the three far walls are drawn, so that nothing stands before the points."""
    centre, half = view.bounds.centre, view.bounds.half
    far = np.where(view.turn[:, 2] > 0, -1, 1) * half
    step, grid, edges = round_step(half.max() / 3.5), [], []
    low, high, walls = (centre - half).tolist(), (centre + half).tolist(), (centre + far).tolist()
    for ruled in range(3):
        values = [low[ruled], high[ruled], *ticks_between(low[ruled], high[ruled], step).tolist()]
        for wall, (place, value) in product({0, 1, 2} - {ruled}, enumerate(values)):
            for end in (low.copy(), high.copy()):
                end[wall], end[ruled] = walls[wall], value
                (edges if place < 2 else grid).append(end)
    for ends, colour in ((grid, colours.grid), (edges, colours.line)):
        painter.setPen(QPen(QColor(colour), 1))
        page = view(np.reshape(ends, (-1, 3))).reshape(-1, 4)
        painter.drawLines([QLineF(*line) for line in page.tolist()])
    painter.setPen(QColor(colours.muted))
    for axis, name in enumerate(names):
        _name_edge(painter, view, axis, far, name)


def _name_edge(painter: QPainter, view: Projection, axis: int, far: Array, name: str) -> None:
    along = view.turn[axis, :2]
    if not name or np.hypot(*along) < 0.08:
        return
    # Of the two outer edges that run along this axis, take the lower or the left one.
    middles = np.array([far, far])
    middles[:, axis], middles[0, axis - 1], middles[1, axis - 2] = 0, -far[axis - 1], -far[axis - 2]
    page = view(view.bounds.centre + middles)
    spot = page[page[:, 0].argmin() if axis == 2 else page[:, 1].argmax()]
    outward = np.array([along[1], -along[0]]) / np.hypot(*along)
    outward *= np.sign(outward @ (spot - view.origin)) * 0.7 * painter.fontMetrics().height()
    angle = -90 if axis == 2 else (math.degrees(math.atan2(along[1], along[0])) + 90) % 180 - 90
    at = QPointF(*(spot + outward).tolist())
    _text(painter, at, name, angle)
    view.written.append(_text_box(painter, at, name, angle))


def _text(painter: QPainter, at: QPointF, text: str, angle: float = 0) -> None:
    painter.save()
    painter.translate(at)
    painter.rotate(angle)
    painter.drawText(QRectF(-200, -20, 400, 40), _CENTRED, shortened(text, painter.font()))
    painter.restore()


def _text_box(painter: QPainter, at: QPointF, text: str, angle: float) -> QRectF:
    box = QFontMetricsF(painter.font()).boundingRect(shortened(text, painter.font()))
    box.moveCenter(QPointF())
    return QTransform().rotate(angle).mapRect(box).translated(at)


def shortened(name: str, font: QFont) -> str:
    metrics = QFontMetricsF(font)
    return metrics.elidedText(
        " ".join(name.split()), Qt.TextElideMode.ElideRight, 16 * metrics.height()
    )
