"""The painter of every figure, whatever its format."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter, QPen

from ....engine.wording import printable

if TYPE_CHECKING:
    from PIL import Image

_ROWS_AT_ONCE, _LINES_AT_ONCE = 256, 100
_MANY_LINES = 500
_FINEST = 0.6  # units
_FINE_SCALE = 2  # pixels to a unit


class PagePainter(QPainter):
    """Qt holds the interpreter, and with it the window, while it copies or compresses an image.

    So pixels are copied a strip at a time, and an SVG or a PDF gets a stand-in for each of
    `images`, to be replaced afterwards. That for the first is 1 pixel wide, the next 2, and so on.
    """

    def __init__(self, device: QPaintDevice) -> None:
        super().__init__(device)
        self.images: list[QImage] = []

    def drawText(self, *args: Any) -> None:  # type: ignore
        super().drawText(*args[:-1], printable(args[-1]))  # type: ignore

    def drawLine(self, *args: Any) -> None:  # type: ignore
        self._thicken()
        super().drawLine(*args)

    def drawLines(self, lines: Sequence[QLineF]) -> None:  # type: ignore
        if len(lines) > _MANY_LINES and self.pen().widthF() <= 1:
            self.setPen(_as_wide(self.pen(), 0))
        self._thicken()
        for start in range(0, len(lines), _LINES_AT_ONCE):
            super().drawLines(lines[start : start + _LINES_AT_ONCE])

    def drawImage(self, rect: QRectF, image: QImage) -> None:  # type: ignore
        if not isinstance(self.device(), QImage):
            self.images.append(image)
            stand_in = QImage(len(self.images), 1, QImage.Format.Format_ARGB32)
            stand_in.fill(QColor(1, 2, 3, 4))
            super().drawImage(rect, stand_in)
            return
        self.save()
        self.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        step = rect.height() / image.height()
        for top in range(0, image.height(), _ROWS_AT_ONCE):
            rows = min(_ROWS_AT_ONCE, image.height() - top)
            strip = QRectF(rect.x(), rect.y() + top * step, rect.width(), rows * step)
            super().drawImage(strip, image, QRectF(0, top, image.width(), rows))
        self.restore()

    def _thicken(self) -> None:
        """A pen of no width is quick on a screen, but one pixel wide, and so lost in print."""
        is_coarse = isinstance(self.device(), QImage) and self.transform().m11() < _FINE_SCALE
        if not (self.pen().widthF() or is_coarse):
            self.setPen(_as_wide(self.pen(), _FINEST))


def _as_wide(pen: QPen, width: float) -> QPen:
    other = QPen(pen)
    other.setWidthF(width)
    return other


def pillow_image(image: QImage) -> "Image.Image":
    """Of an image that is opaque, or else premultiplied."""
    from PIL import Image

    mode, order = ("RGBA", "BGRa") if image.hasAlphaChannel() else ("RGB", "BGRX")
    made = Image.new(mode, (image.width(), image.height()), None)
    made.frombytes(image.constBits(), "raw", order)  # type: ignore
    return made
