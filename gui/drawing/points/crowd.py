"""Drawing more points than there is room for.

Each pixel shows the topmost of its rows, as a mean of mixed groups' colours would be grey. The
more rows it has, the stronger it is.
"""

import math
import threading
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from ....engine.arrays import Array
from ....engine.runtime.compiling import index, kernel
from ...widgets.theme import Colours, rgb
from ..camera import Projection
from .emphasis import BACKGROUND, Layer
from .markers import new_image

_NO_SIZES = np.ones(0, np.float32)
_kept = threading.local()


@dataclass(frozen=True, eq=False)
class Crowd:
    """Each array has an entry for every row of the scene."""

    coords: Array
    colours: Array
    sizes: Array | None
    heights: Array

    def paint(self, painter: QPainter, layer: Layer, view: Projection, colours: Colours) -> None:
        device = math.hypot(painter.deviceTransform().m11(), painter.deviceTransform().m12())
        # A cell is a whole number of the device's pixels, and a dot is two or three cells wide.
        ratio, rect = device / max(1, round(layer.size * device / 2.5)), view.rect
        left, top = math.floor(rect.left() * ratio), math.floor(rect.top() * ratio)
        width = math.ceil(rect.right() * ratio) - left
        height = math.ceil(rect.bottom() * ratio) - top
        image, pixels = new_image(width, height)
        tops, counts, dots = _cleared_cells(*pixels.shape[:2])
        matrix = _matrix(view) * [ratio, ratio, 1]
        matrix[-1, :2] -= left, top
        known = _fixed(self.coords, float), _fixed(view.bounds.centre, float), matrix
        _pile(*known, layer.rows, self.heights, tops, counts)
        sizes = _fixed(_NO_SIZES if self.sizes is None else self.sizes, np.float32)
        most = _spread(tops, counts, sizes, layer.size * ratio, *dots)
        haze = layer.haze if self.coords.shape[1] == 3 else 0.0
        inks = np.array([rgb(colours.paper), rgb(colours.ink)], np.float32)
        tints = _fixed(self.colours, np.uint8)
        _colour(pixels, *dots, tints, _shades(layer, most), inks, layer.strength, haze)
        painter.drawImage(QRectF(left / ratio, top / ratio, width / ratio, height / ratio), image)


def rows_in_view(coords: Array, view: Projection) -> Array:
    rows, rect = np.empty(len(coords) + 1, np.intp), view.rect
    known = _fixed(coords, float), _fixed(view.bounds.centre, float), _matrix(view)
    return rows[: _gather(*known, rect.left(), rect.top(), rect.right(), rect.bottom(), rows)]


def compile_crowd_kernels() -> None:
    known = _fixed(np.zeros((0, 2)), float), _fixed(np.zeros(2), float), np.zeros((4, 3))
    rows, tops, counts = np.zeros(0, np.intp), np.zeros((1, 1), np.uint64), np.zeros((1, 1), "u4")
    _gather(*known, 0.0, 0.0, 1.0, 1.0, rows)
    _pile(*known, rows, np.zeros(0, np.uint32), tops, counts)
    _spread(tops, counts, _fixed(_NO_SIZES, np.float32), 2.0, tops, counts)
    pixels, tints = np.zeros((1, 1, 4), np.uint8), _fixed(np.zeros((1, 3)), np.uint8)
    table = np.zeros((2, 3), np.float32)
    _colour(pixels, tops, counts, tints, table, table, 1.0, 0.0)


def _cleared_cells(height: int, width: int) -> tuple[Array, Array, tuple[Array, Array]]:
    """Two pairs of tops and counts. Fresh memory would cost a frame more than its points do."""
    count = height * width
    if len(getattr(_kept, "memory", ())) < 3 * count:
        _kept.memory = np.empty(3 * count, np.uint64)
    memory = _kept.memory[: 3 * count]
    memory.fill(0)
    tops = memory[: 2 * count].reshape(2, height, width)
    counts = memory[2 * count :].view(np.uint32).reshape(2, height, width)
    return tops[0], counts[0], (tops[1], counts[1])


def _fixed(array: Array, dtype: type) -> Array:
    """In the one form for which the kernels are compiled."""
    alike = np.ascontiguousarray(array, dtype).view()
    alike.flags.writeable = False
    return alike


def _matrix(view: Projection) -> Array:
    """From three offsets from the centre, and a 1, to the page and to nearness."""
    matrix = np.zeros((4, 3))
    scales = [view.scale, view.scale, 1 / view.bounds.radius]
    matrix[: len(view.turn)], matrix[3, :2] = view.turn * scales, view.origin
    return matrix


def _shades(layer: Layer, most: int) -> Array:
    """For each count of rows in a pixel, its opacity and how far it is deepened toward the ink."""
    density = np.log(np.arange(min(most, 100_000) + 1).clip(1)) / math.log(max(most, 4))
    least = 0.9 if layer.is_selected else 0.55
    opacity = layer.opacity * np.minimum(least + density, 1)
    return np.column_stack([opacity, layer.depth * density**3]).astype(np.float32)


@kernel
def _gather(
    coords: Array,
    centre: Array,
    m: Array,
    left: float,
    top: float,
    right: float,
    bottom: float,
    rows: Array,
) -> int:
    found, solid = 0, coords.shape[1] == 3
    for row in range(len(coords)):
        a, b = coords[row, 0] - centre[0], coords[row, 1] - centre[1]
        c = coords[row, 2] - centre[2] if solid else 0.0
        x = a * m[0, 0] + b * m[1, 0] + c * m[2, 0] + m[3, 0]
        y = a * m[0, 1] + b * m[1, 1] + c * m[2, 1] + m[3, 1]
        rows[index(found)] = row
        found += (x >= left) & (x < right) & (y >= top) & (y < bottom)
    return found


@kernel
def _pile(
    coords: Array, centre: Array, m: Array, rows: Array, heights: Array, tops: Array, counts: Array
) -> None:
    """Count each cell's rows, and keep its topmost: the height in the high half, and the row."""
    solid = coords.shape[1] == 3
    for i in range(len(rows)):
        row = index(rows[i])
        a, b = coords[row, 0] - centre[0], coords[row, 1] - centre[1]
        c = coords[row, 2] - centre[2] if solid else 0.0
        x = a * m[0, 0] + b * m[1, 0] + c * m[2, 0] + m[3, 0]
        y = a * m[0, 1] + b * m[1, 1] + c * m[2, 1] + m[3, 1]
        if not (0 <= x < tops.shape[1] and 0 <= y < tops.shape[0]):
            continue
        height = index(heights[row])
        if solid:
            nearness = min(max(a * m[0, 2] + b * m[1, 2] + c * m[2, 2], -1.0), 1.0)
            height = index((nearness + 1) * 32_767 + (65_536 if height >= BACKGROUND else 0))
        down, across = index(int(y)), index(int(x))
        tops[down, across] = max(tops[down, across], height << index(32) | row)
        counts[down, across] += 1


@kernel
def _spread(
    tops: Array, counts: Array, sizes: Array, size: float, dot_tops: Array, dot_counts: Array
) -> int:
    """Widen each cell to the dot of its topmost row. Returns the most rows over any cell."""
    most = 0
    for y in range(tops.shape[0]):
        for x in range(tops.shape[1]):
            top, count = tops[y, x], counts[y, x]
            if count == 0:
                continue
            scale = sizes[top & index(0xFFFFFFFF)] if len(sizes) else 1.0
            side = max(int(size * scale + 0.5), 1)
            first_y, first_x, middle = y - side // 2, x - side // 2, (side - 1) / 2
            for i in range(max(0, -first_y), min(side, tops.shape[0] - first_y)):
                for j in range(max(0, -first_x), min(side, tops.shape[1] - first_x)):
                    if side > 3 and (i - middle) ** 2 + (j - middle) ** 2 > side * side / 4:
                        continue
                    down, across = index(first_y + i), index(first_x + j)
                    dot_tops[down, across] = max(dot_tops[down, across], top)
                    dot_counts[down, across] += count
                    most = max(most, int(dot_counts[down, across]))
    return most


@kernel
def _colour(
    pixels: Array,
    tops: Array,
    counts: Array,
    colours: Array,
    shades: Array,
    inks: Array,
    strength: float,
    haze: float,
) -> None:
    for y in range(tops.shape[0]):
        for x in range(tops.shape[1]):
            if counts[y, x] == 0:
                continue
            row, shade = tops[y, x] & index(0xFFFFFFFF), min(counts[y, x], len(shades) - 1)
            farness = 1 - (tops[y, x] >> index(32) & index(0xFFFF)) / 65_535
            kept = np.float32(strength * (1 - haze * farness * farness))
            opacity, depth = shades[shade, 0], shades[shade, 1]
            for c in range(3):
                tint = colours[row, c] + (inks[1, c] - colours[row, c]) * depth
                pixels[y, x, 2 - c] = (inks[0, c] + (tint - inks[0, c]) * kept) * opacity
            pixels[y, x, 3] = 255 * opacity
