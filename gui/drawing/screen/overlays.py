"""What lets a canvas repaint one part of its picture, and keep the rest."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

Painting = Callable[[QPainter], None]


class Overlay(QWidget):
    """Lies over its parent, and lets the mouse through."""

    def __init__(self, parent: QWidget, paint: Painting) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint = paint

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)


class KeptImage:
    """A painting the size of a widget. It is made when first seen, and kept until it changes."""

    def __init__(self) -> None:
        self._image = QImage()
        self.change(lambda _: None, QFont())

    def change(self, paint: Painting, font: QFont, paper: str = "transparent") -> None:
        self._paint, self._font, self._paper, self._is_stale = paint, font, paper, True

    def draw(self, painter: QPainter, widget: QWidget) -> None:
        ratio = widget.devicePixelRatioF()
        if self._image.size() != widget.size() * ratio:
            self._image = QImage(widget.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._is_stale = True
        if self._is_stale:
            self._is_stale = False
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(QColor(self._paper))
            with QPainter(self._image) as own:
                own.setFont(self._font)
                self._paint(own)
        painter.drawImage(0, 0, self._image)
