"""Putting points on a page one by one: as stamped pixels, or as vector shapes."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from ....engine.arrays import Array
from ....engine.runtime.compiling import fast_kernel, index, inlined
from ...widgets.theme import Colours, rgb
from .crowd import compile_crowd_kernels
from .markers import (
    EDGES,
    HOLLOW,
    LEAST_EDGED,
    REACH,
    SELECTED,
    VARIANTS,
    new_image,
    outline_distances,
    paint_marker,
)

# More points than this hide each other, so they are drawn as a crowd.
CROWD = 40_000
# More rows than this are drawn too slowly to be worth animating smoothly.
FLUID_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Sprites:
    """Points in the order in which they are drawn."""

    x: Array
    y: Array
    colours: Array
    kinds: Array
    sizes: Array
    opacity: float


def paint_vectors(painter: QPainter, sprites: Sprites, _rect: QRectF, colours: Colours) -> None:
    paper, ink = QColor(colours.paper), QColor(colours.ink)
    columns = sprites.x, sprites.y, sprites.colours, sprites.kinds, sprites.sizes
    painter.save()
    painter.setOpacity(sprites.opacity)
    for x, y, colour, kind, size in zip(*(column.tolist() for column in columns), strict=True):
        paint_marker(painter, QPointF(x, y), kind, size, QColor(*colour), paper, ink)
    painter.restore()


def paint_pixels(
    painter: QPainter, sprites: Sprites, rect: QRectF, colours: Colours, ratio: float = 0
) -> None:
    """There are `ratio` pixels to a unit of the page, or else as many as the device has."""
    ratio = ratio or math.hypot(painter.deviceTransform().m11(), painter.deviceTransform().m12())
    left, top = math.floor(rect.left() * ratio), math.floor(rect.top() * ratio)
    width, height = math.ceil(rect.right() * ratio) - left, math.ceil(rect.bottom() * ratio) - top
    image, pixels = new_image(width, height)
    dots = np.array([sprites.x * ratio - left, sprites.y * ratio - top, sprites.sizes], np.float32)
    inks = np.array([rgb(colours.paper), rgb(colours.ink)], np.uint8)
    looks = np.array(sprites.colours, np.uint8), np.array(sprites.kinds, np.uint8), inks
    _stamp(pixels, dots, *looks, outline_distances(), ratio, float(sprites.opacity))
    painter.drawImage(QRectF(left / ratio, top / ratio, width / ratio, height / ratio), image)


def compile_kernels(crowded: bool) -> None:
    """Call this off the GUI thread before the first picture, as compiling takes a second."""
    pixels, dots = np.zeros((1, 1, 4), np.uint8), np.zeros((3, 0), np.float32)
    inks, kinds = np.zeros((2, 3), np.uint8), np.zeros(0, np.uint8)
    _stamp(pixels, dots, inks, kinds, inks, outline_distances(), 1.0, 1.0)
    if crowded:
        compile_crowd_kernels()


@inlined
def _looked_up(tables: Array, shape: int, x: float, y: float) -> float:
    last = tables.shape[1] - 1
    u = min(max((x / REACH + 1) * last / 2, 0.0), last - 0.001)
    v = min(max((y / REACH + 1) * last / 2, 0.0), last - 0.001)
    i, j = int(v), int(u)
    upper = tables[shape, i, j] * (j + 1 - u) + tables[shape, i, j + 1] * (u - j)
    lower = tables[shape, i + 1, j] * (j + 1 - u) + tables[shape, i + 1, j + 1] * (u - j)
    return upper + (lower - upper) * (v - i)


@inlined
def _bgr(colours: Array, row: int) -> tuple[np.float32, np.float32, np.float32]:
    return np.float32(colours[row, 2]), np.float32(colours[row, 1]), np.float32(colours[row, 0])


@fast_kernel
def _stamp(
    pixels: Array,
    dots: Array,
    tints: Array,
    kinds: Array,
    inks: Array,
    tables: Array,
    ratio: float,
    opacity: float,
) -> None:
    """The rows of `dots` are x and y in pixels, and the size. The `inks` are paper and ink."""
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    strength = np.float32(opacity)
    for i in range(len(kinds)):
        x, y, size = dots[0, i], dots[1, i], dots[2, i]
        shape, variant = kinds[i] // VARIANTS, kinds[i] % VARIANTS
        width = size * EDGES[variant] * (size > LEAST_EDGED)
        core, rim = _bgr(tints, i), _bgr(inks, int(variant == SELECTED))
        if variant == HOLLOW:
            width, size, core, rim = (
                max(size * EDGES[HOLLOW], 0.8),
                size * np.float32(0.85),
                rim,
                core,
            )
        radius, edge = np.float32(size * ratio / 2), np.float32(width * ratio / 2)
        reach = radius * (1.4 if shape else 1.0) + edge
        left, right = int(max(x - reach, 0.0)), min(int(x + reach) + 1, pixels.shape[1])
        for down in range(int(max(y - reach, 0.0)), min(int(y + reach) + 1, pixels.shape[0])):
            for across in range(left, right):
                dx, dy = np.float32(across) + half - x, np.float32(down) + half - y
                if shape:
                    gap = np.float32(_looked_up(tables, shape, dx / radius, dy / radius) * radius)
                else:
                    gap = np.sqrt(dx * dx + dy * dy) - radius
                cover = min(half + edge - gap, one) * strength
                if cover <= zero:
                    continue
                inside = min(max(half - edge - gap, zero), one) * strength
                row, column, kept = index(down), index(across), one - cover
                alpha = pixels[row, column, 3] * kept + np.float32(255) * cover
                for c in range(3):
                    paint = core[c] * inside + rim[c] * (cover - inside)
                    # Qt's sums overflow if rounding leaves a colour above the opacity.
                    pixels[row, column, c] = (
                        min(pixels[row, column, c] * kept + paint, alpha) + half
                    )
                pixels[row, column, 3] = alpha + half
