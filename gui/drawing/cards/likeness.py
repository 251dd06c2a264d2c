"""What a row looks like: its picture, or its curve."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from ....engine.arrays import Array
from ....engine.data.images import Images
from ....engine.data.portraits import Spectra
from ...widgets.theme import faded, theme

_TILE_SIDE, _FULL_SIDE = 128, 640  # pixels that an image is decoded to
_MOST_KEPT = 120
_CENTRED = Qt.AlignmentFlag.AlignCenter

_decoded: WeakKeyDictionary[Images, dict[tuple[int, int], Future[Array | None]]] = (
    WeakKeyDictionary()
)


@dataclass(frozen=True, eq=False)
class StoredImage:
    images: Images
    row: int


@dataclass(frozen=True, eq=False)
class Curves:
    spectra: Spectra
    values: Array  # a row for each curve
    colours: Sequence[QColor]


Likeness = Array | StoredImage | Curves


def paint_likeness(painter: QPainter, likeness: Likeness, box: QRectF) -> None:
    painter.save()
    if isinstance(likeness, Curves):
        _paint_curves(painter, likeness, box)
    elif isinstance(likeness, StoredImage):
        _paint_stored(painter, likeness, box)
    else:
        _paint_pixels(painter, likeness, box)
    painter.restore()


def pixels_of(image: StoredImage, side: float) -> Future[Array | None]:
    """Decoded on another thread, as a photograph may take a second and a disk may be asleep."""
    known = _decoded.setdefault(image.images, {})
    key = image.row, _TILE_SIDE if side <= _TILE_SIDE else _FULL_SIDE
    future = known.pop(key, None) or _decoder().submit(image.images.picture, *key)
    known[key] = future
    if len(known) > _MOST_KEPT:
        known.pop(next(iter(known))).cancel()
    return future


@cache
def _decoder() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2, "images")


def _paint_stored(painter: QPainter, image: StoredImage, box: QRectF) -> None:
    device = painter.device()
    future = pixels_of(image, max(box.width(), box.height()) * device.devicePixelRatioF())
    if not future.done() and isinstance(device, QWidget):
        QTimer.singleShot(20, device, device.update)
    elif (pixels := future.result()) is not None:
        _paint_pixels(painter, pixels, box)
    else:
        painter.fillRect(box, QColor(theme.colours.grid))
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(box, _CENTRED, "Image missing or unreadable" if box.width() > 150 else "?")


def _paint_pixels(painter: QPainter, pixels: Array, box: QRectF) -> None:
    pixels, (height, width) = np.ascontiguousarray(pixels), pixels.shape[:2]
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGBA8888
    image = QImage(pixels.data, width, height, pixels.strides[0], form)
    scale = min(box.width() / width, box.height() / height)
    target = QRectF(0, 0, scale * width, scale * height)
    target.moveCenter(box.center())
    # Where pixels are the data, enlarging should show them and not blur them.
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, scale < 3)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if pixels.ndim == 3:
        painter.fillRect(target, QColor("#c8c8c8"))  # Black and white both show through to this.
    painter.drawImage(target, image)


def _paint_curves(painter: QPainter, curves: Curves, box: QRectF) -> None:
    colours, spectra, metrics = theme.colours, curves.spectra, painter.fontMetrics()
    has_ticks = box.width() > 8 * metrics.height()
    plot = box.adjusted(1, 2, -1, -metrics.height() - 2 if has_ticks else -2)
    every = np.vstack([spectra.band, curves.values])
    known = every[np.isfinite(every)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    first, last = spectra.places[[0, -1]]
    x = plot.left() + (spectra.places - first) / (last - first) * plot.width()
    bottom, top, *lines = plot.bottom() - (every - low) / (high - low or 1) * plot.height()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    is_known = np.isfinite(bottom + top)
    (x_low, y_low), (x_high, y_high) = (_thinned(x[is_known], y[is_known]) for y in (bottom, top))
    band = _path(np.append(x_low, x_high[::-1]), np.append(y_low, y_high[::-1]))
    painter.fillPath(band, faded(colours.muted, 0.22))
    for y, colour in zip(lines, curves.colours, strict=True):
        # Qt is many times slower with a pen wider than a pixel.
        painter.setPen(QPen(colour, 1.5 if len(lines) == 1 and has_ticks and len(x) < 800 else 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(_path(*_thinned(x, y)))
    if has_ticks:
        painter.setPen(QColor(colours.line))
        painter.drawLine(plot.bottomLeft(), plot.bottomRight())
        painter.setPen(QColor(colours.muted))
        for place, title in spectra.ticks:
            text = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, int(box.width() / 3.3))
            start = (
                (place - first) / (last - first) * (box.width() - metrics.horizontalAdvance(text))
            )
            painter.drawText(QPointF(box.left() + start, box.bottom() - metrics.descent()), text)


def _thinned(x: Array, y: Array, most: int = 400) -> tuple[Array, Array]:
    """The lowest and the highest of each stretch, so that no peak is lost."""
    if len(x) <= 2 * most:
        return x, y
    starts = np.arange(most) * len(x) // most
    ends = np.column_stack([end.reduceat(y, starts) for end in (np.fmin, np.fmax)])
    return np.repeat(x[starts], 2), ends.ravel()


def _path(x: Array, y: Array) -> QPainterPath:
    from pyqtgraph import arrayToQPath

    return arrayToQPath(x, y, connect="finite")
