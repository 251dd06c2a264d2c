"""What stands out: how large points are, which lie on top, and how a selection differs."""

from dataclasses import dataclass, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....engine.arrays import Array
from ...widgets.theme import Colours
from ..camera import Projection
from ..colours.colouring import Colouring, Style
from .markers import PLAIN, SELECTED

_HAZE = 0.7
BACKGROUND = 2 << 16  # Heights below this are those of blank rows, and of the lowest priority.
_MOST_BEACONS = 5
_MOST_EDGED = 400
_LEAST_TO_HIDE_AMONG = 300

_heights: WeakKeyDictionary[Colouring, Array] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Layer:
    """Rows that are drawn alike."""

    rows: Array
    size: float
    opacity: float
    depth: float  # how far the densest part of a crowd is deepened toward the ink
    strength: float = 1.0  # the share of a row's own colour; the rest is the paper's
    variant: int = PLAIN
    is_selected: bool = False

    @property
    def haze(self) -> float:
        """The share of its colour that the farthest point of a 3-D view loses."""
        return 0.0 if self.is_selected else _HAZE * self.strength


def usual_size(count: float, rect: QRectF) -> float:
    """The diameter that suits so many points in so much room."""
    room = max(min(rect.width(), rect.height()), 1) / 400
    largest = min(max(12 * room, 4), 9)
    return min(max(45 * min(room, 1.3) ** 0.6 / max(count, 1) ** 0.29, 2), largest)


def split(rows: Array, selection: Array | None) -> list[Array]:
    """The rows that are not selected and, if there is a selection, those that are."""
    if selection is None:
        return [rows]
    is_chosen = selection.take(rows)
    return [rows.compress(~is_chosen), rows.compress(is_chosen)]


def layers_of(
    parts: list[Array], colouring: Colouring, style: Style, view: Projection
) -> list[Layer]:
    """The selected rows come last and larger, and the others are then pale.

    They are pale and not see-through, as many faint points would add up to a strong colour.
    """
    is_plain = not colouring.groups and colouring.ramp is None
    every = Layer(parts[0], view.point_size, style.opacity, 0.45 if is_plain else 0.15)
    if len(parts) == 1:
        return [every]
    chosen = parts[1]
    count = 4 * len(chosen) / view.filled
    size = max(view.point_size * 1.15, usual_size(count, view.rect) * style.size)
    if is_few := len(chosen) <= _MOST_EDGED:
        size = max(size + 1, 5)
    # Points that lie apart add up to no patch of colour, and would vanish sooner.
    is_clear = len(chosen) <= _MOST_BEACONS or len(every.rows) < _LEAST_TO_HIDE_AMONG
    return [
        replace(every, strength=0.45 if is_clear else 0.3),
        Layer(chosen, size, 1.0, 0.1, variant=SELECTED if is_few else PLAIN, is_selected=True),
    ]


def heights_of(colouring: Colouring) -> Array:
    """The higher a row, the later it is drawn: blanks first, then by priority, then by chance.

    Rows often come sorted by group, and the last group must not bury the others.
    """
    if (known := _heights.get(colouring)) is None:
        known = _heights[colouring] = _levels(colouring) << 16 | _chances(len(colouring.colours))
    return known


def beacon_rows(selection: Array | None) -> Array:
    """The selected rows, if they are so few among so many that they must be pointed out."""
    if selection is None or len(selection) < _LEAST_TO_HIDE_AMONG:
        return np.zeros(0, np.intp)
    is_few = np.count_nonzero(selection) <= _MOST_BEACONS
    return np.flatnonzero(selection) if is_few else np.zeros(0, np.intp)


def paint_beacons(painter: QPainter, page: Array, view: Projection, colours: Colours) -> None:
    radius = max(1.4 * usual_size(1, view.rect), 1.5 * view.point_size)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((colours.paper, 4.5), (colours.ink, 1.8)):
        painter.setPen(QPen(QColor(colour), width))
        for x, y in page[view.visible(page)].tolist():
            at = QPointF(x, y)
            painter.drawEllipse(at, radius, radius)
            for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(QLineF(at + way * radius, at + way * radius * 1.6))


def _levels(colouring: Colouring) -> Array:
    """0 for a blank row, 1 for the lowest priority, and from 2 for the others."""
    levels = np.full(len(colouring.colours), 2, np.uint32)
    priority = colouring.priority
    if priority is not None and (known := np.isfinite(priority)).any():
        low = float(priority.min(where=known, initial=np.inf))
        high = float(priority.max(where=known, initial=-np.inf))
        shares = (np.where(known, priority, low) - low) / (high - low or 1)
        levels = (np.ceil(shares * 60_000).astype(np.uint32) + 1) * known
    if colouring.ungrouped and colouring.codes is not None:
        levels *= colouring.codes < len(colouring.real_groups)
    return levels


@lru_cache(maxsize=4)
def _chances(count: int) -> Array:
    return np.random.default_rng(0).integers(1 << 16, size=count, dtype=np.uint32)
