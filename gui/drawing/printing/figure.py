"""Figures for print: PNG at any resolution, and SVG and PDF as true vectors."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPaintDevice, QPainter

from ....engine.errors import LowdimError
from ....engine.runtime.progress import report
from ....engine.saving.files import replacing, require_format
from ....engine.wording import counted
from ...widgets.theme import PRINT
from ..camera import Projection
from ..lettering import bold, wrapped, write
from ..naming.names import names_left_out
from .drawing import Drawing
from .painter import PagePainter, pillow_image
from .settings import MM_PER_INCH, FigureSettings

FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
_MOST_PIXELS = 250_000_000
_LONGEST_SIDE = 5_000  # millimetres, which is about the most that a PDF can have
_MARGIN = 4
_TITLE = 7 / 6  # times the size of the text
Content = TypeVar("Content")


@dataclass(frozen=True, eq=False)
class Printed(Generic[Content]):
    content: Content
    views: Sequence[Projection]  # in the units of the layout

    @property
    def names_left_out(self) -> int:
        return sum(map(names_left_out, self.views))


def names_note(left_out: int) -> str:
    return f"There is no room for {counted(left_out, 'name')}." if left_out else ""


def figure_size(drawing: Drawing, settings: FigureSettings) -> QSizeF:
    """In millimetres."""
    sides = settings.width, settings.height or settings.width
    if not (all(1 <= side <= _LONGEST_SIDE for side in sides) and 1 <= settings.text_size <= 500):
        raise LowdimError(
            f"A figure {sides[0]:g} mm wide and {sides[1]:g} mm high, with text of "
            f"{settings.text_size:g} points, cannot be made.",
            remedy=f"Use sides of 1 to {_LONGEST_SIDE:,} mm, and text of 1 to 500 points.",
        )
    if settings.height:
        return QSizeF(*sides)
    units = settings.units_per_mm
    height = drawing.height_for(settings.width * units - 2 * _MARGIN, settings)
    return QSizeF(settings.width, math.ceil((height + _title(settings)[1] + 2 * _MARGIN) / units))


def _title(settings: FigureSettings) -> tuple[list[str], float]:
    """Its lines, and the room that they take."""
    metrics = QFontMetricsF(bold(settings.qt_font(), _TITLE))
    width = settings.width * settings.units_per_mm - 2 * _MARGIN
    lines = wrapped(settings.title, metrics, width, 4)
    return lines, len(lines) * metrics.height() + 4 if lines else 0


def _paint(
    painter: QPainter, drawing: Drawing, settings: FigureSettings, size: QSizeF
) -> list[Projection]:
    page = QRectF(QPointF(), size * settings.units_per_mm)
    if not isinstance(painter.device(), QImage):
        painter.fillRect(page, QColor(PRINT.paper))
    rect, (lines, room) = page.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN), _title(settings)
    painter.setFont(bold(settings.qt_font(), _TITLE))
    painter.setPen(QColor(PRINT.ink))
    for place, text in enumerate(lines):
        down = (place + 0.5) * QFontMetricsF(painter.font()).height()
        write(painter, rect.topLeft() + QPointF(0, down), text)
    painter.setFont(settings.qt_font())
    return drawing.paint(painter, rect.adjusted(0, room, 0, 0), settings)


def require_pixels(width: float, height: float) -> None:
    if not (
        min(width, height) >= 1 and width * height <= _MOST_PIXELS and max(width, height) <= 32_000
    ):
        raise LowdimError(
            f"A picture of {width:,.0f} x {height:,.0f} pixels cannot be made.",
            remedy="Change the size or the resolution, or save it as SVG or PDF.",
        )


def print_image(
    drawing: Drawing, settings: FigureSettings, within: QSizeF | None = None
) -> Printed[QImage]:
    """At the settings' resolution, or at that which fits it `within` so many pixels."""
    size, pixels_per_mm = figure_size(drawing, settings), settings.dpi / MM_PER_INCH
    if within:
        pixels_per_mm = min(within.width() / size.width(), within.height() / size.height())
    width, height = size.width() * pixels_per_mm, size.height() * pixels_per_mm
    require_pixels(width, height)
    image = QImage(round(width), round(height), QImage.Format.Format_RGB32)
    np.frombuffer(image.bits(), np.uint32)[:] = QColor(PRINT.paper).rgb()
    with PagePainter(image) as painter:
        scale = pixels_per_mm / settings.units_per_mm
        painter.scale(scale, scale)
        views = _paint(painter, drawing, settings, size)
    image.setDotsPerMeterX(round(1000 * pixels_per_mm))
    image.setDotsPerMeterY(round(1000 * pixels_per_mm))
    return Printed(image, views)


def print_file(drawing: Drawing, settings: FigureSettings, suffix: str) -> Printed[bytes]:
    """Made in memory, as Qt's writers do not tell of a full disk."""
    if suffix == ".png":
        printed, png = print_image(drawing, settings), io.BytesIO()
        report("Compressing the picture")
        # Qt's encoder would hold the interpreter, and with it the window.
        pillow_image(printed.content).save(png, "PNG", dpi=(settings.dpi,) * 2)
        return Printed(png.getvalue(), printed.views)
    from .pdf import pdf_bytes
    from .svg import svg_bytes

    size, views = figure_size(drawing, settings), []

    def paint(device: QPaintDevice, scale: float) -> list[QImage]:
        with (painter := PagePainter(device)):
            painter.scale(scale, scale)
            views.extend(_paint(painter, drawing, settings, size))
        return painter.images

    encode = svg_bytes if suffix == ".svg" else pdf_bytes
    return Printed(encode(paint, size, settings), views)


def figure_bytes(drawing: Drawing, settings: FigureSettings, suffix: str) -> bytes:
    return print_file(drawing, settings, suffix).content


def save_figure(path: str | Path, drawing: Drawing, settings: FigureSettings) -> int:
    """Returns how many names found no room."""
    printed = print_file(drawing, settings, require_format(path, FIGURE_FORMATS))
    report("Writing the file")
    with replacing(path) as draft:
        draft.write_bytes(printed.content)
    return printed.names_left_out
