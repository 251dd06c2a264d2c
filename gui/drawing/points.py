"""Putting many points on a page: as stamped pixels, as a density, or as vector shapes."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from ...engine.arrays import Array
from ...engine.runtime.compiling import fast_kernel, index
from ..widgets.theme import Colours, rgb
from .markers import OFFSETS, new_image, paint_marker, stamps

# More points than this hide each other, so their density is shown instead.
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
    opacities: Array
    size: float


def paint_vectors(painter: QPainter, sprites: Sprites, _rect: QRectF, colours: Colours) -> None:
    paper, ink = QColor(colours.paper), QColor(colours.ink)
    columns = sprites.x, sprites.y, sprites.colours, sprites.kinds, sprites.opacities
    painter.save()
    for x, y, colour, kind, opacity in zip(*(column.tolist() for column in columns), strict=True):
        painter.setOpacity(opacity)
        paint_marker(painter, QPointF(x, y), kind, sprites.size, QColor(*colour), paper, ink)
    painter.restore()


def paint_pixels(painter: QPainter, sprites: Sprites, rect: QRectF, colours: Colours) -> None:
    crowded = len(sprites.x) > CROWD
    ratio = math.hypot(painter.deviceTransform().m11(), painter.deviceTransform().m12())
    ratio = min(ratio, 3 / sprites.size) if crowded else ratio
    left, top = math.floor(rect.left() * ratio), math.floor(rect.top() * ratio)
    width, height = math.ceil(rect.right() * ratio) - left, math.ceil(rect.bottom() * ratio) - top
    image, pixels = new_image(width, height)
    x, y = sprites.x * np.float32(ratio) - left, sprites.y * np.float32(ratio) - top
    paper, ink = np.array([rgb(colours.paper), rgb(colours.ink)], np.float32)
    if crowded:
        _shade(pixels, x, y, sprites.colours, float(sprites.opacities[0]), ink)
    else:
        shapes = stamps(round(sprites.size * ratio * 2) / 2)
        _stamp(pixels, x, y, sprites.colours, sprites.kinds, sprites.opacities, shapes, paper, ink)
    painter.drawImage(QRectF(left / ratio, top / ratio, width / ratio, height / ratio), image)


def compile_kernels(crowded: bool) -> None:
    """Call this off the GUI thread before the first picture, as compiling takes a second."""
    pixels, place = np.zeros((1, 1, 4), np.uint8), np.zeros(0, np.float32)
    tints, ink = np.zeros((0, 3), np.uint8), np.zeros(3, np.float32)
    shapes = np.zeros((1, 1, 1, 1, 4), np.uint8)
    _stamp(pixels, place, place, tints, np.zeros(0, np.uint8), place, shapes, ink, ink)
    if crowded:
        _shade(pixels, place, place, tints, 1.0, ink)


@fast_kernel
def _stamp(
    pixels: Array,
    x: Array,
    y: Array,
    colours: Array,
    kinds: Array,
    opacities: Array,
    shapes: Array,
    paper: Array,
    ink: Array,
) -> None:
    height, width, side = pixels.shape[0], pixels.shape[1], shapes.shape[2]
    for i in range(len(x)):
        left, top = int(x[i]) - side // 2, int(y[i]) - side // 2
        offset = int(y[i] * OFFSETS) % OFFSETS * OFFSETS + int(x[i] * OFFSETS) % OFFSETS
        shape, strength = shapes[kinds[i], offset], opacities[i] / np.float32(255)
        for down in range(max(0, -top), min(side, height - top)):
            for across in range(max(0, -left), min(side, width - left)):
                if not shape[down, across, 3]:
                    continue
                cover, pixel = shape[down, across], pixels[top + down, left + across]
                kept = 1 - cover[3] * strength
                opacity = pixel[3] * kept + 255 * (1 - kept)
                for c in range(3):
                    paint = cover[0] * colours[i, c] + cover[1] * paper[c] + cover[2] * ink[c]
                    pixel[c] = min(pixel[c] * kept + paint * strength, opacity) + 0.5
                pixel[3] = opacity + 0.5


@fast_kernel
def _shade(pixels: Array, x: Array, y: Array, colours: Array, opacity: float, ink: Array) -> None:
    """Each pixel takes its points' mean colour, stronger and deeper the more there are."""
    height, width = pixels.shape[0], pixels.shape[1]
    sums = np.zeros((height + 1, width + 1, 4), np.uint32)
    for i in range(len(x)):
        down, across = index(min(y[i] + 0.5, height)), index(min(x[i] + 0.5, width))
        for c in range(3):
            sums[down, across, c] += colours[i, c]
        sums[down, across, 3] += 1
    most = 4
    for row in range(height):
        for column in range(width):
            for c in range(4):
                below = sums[row + 1, column, c] + sums[row + 1, column + 1, c]
                sums[row, column, c] += sums[row, column + 1, c] + below
            most = max(most, sums[row, column, 3])
    for row in range(height):
        for column in range(width):
            count = sums[row, column, 3]
            if count > 0:
                density = np.log(np.float32(count)) / np.log(np.float32(most))
                strength, depth = opacity * min(0.4 + density, 1), 0.45 * density**4
                for c in range(3):
                    mean = sums[row, column, c] / count
                    pixels[row, column, c] = (mean + (ink[c] - mean) * depth) * strength
                pixels[row, column, 3] = 255 * strength
