"""The first page: a drop target, recent files, and samples."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFrame,
    QGridLayout,
    QScrollArea,
    QSpinBox,
    QToolButton,
)

from ...engine.data.samples import SAMPLES, sample
from ..drawing.camera import Bounds, Camera
from ..drawing.colours.colouring import Style, colouring_of
from ..widgets.builders import (
    button,
    caption,
    clear_layout,
    column,
    configured,
    holder,
    label,
    row,
    tooltip,
)

_THUMBNAIL = QSize(124, 84)
_ACROSS = 7


class WelcomePage(QScrollArea):
    def __init__(
        self,
        choose_file: Callable[[], Any],
        open_file: Callable[[Path], Any],
        open_sample: Callable[[str], Any],
        is_opening: Callable[[], bool],
    ) -> None:
        super().__init__(widgetResizable=True)
        self._open_file, self._is_opening = open_file, is_opening
        drop = QFrame()
        drop.setProperty("role", "drop")
        invitation = label("Drop a table or a distance matrix here", "strong")
        formats = label(
            "CSV and other text, Excel, Parquet, NumPy, MATLAB, HDF5 and more. Or paste one.",
            "muted",
            wrap=True,
        )
        self.open_button = button("Open a file…", choose_file, "primary")
        drop.setLayout(
            column(None, invitation, formats, row(self.open_button, None), None, margin=18)
        )
        self._recent = column(spacing=0)
        self._recent_box = holder(column(label("RECENT", "heading"), self._recent, None, spacing=2))
        self._recent_box.setFixedWidth(260)
        self.size_box = QSpinBox(minimum=10, maximum=1_000_000, value=1_000, singleStep=500)
        self.size_box.setGroupSeparatorShown(True)
        self.size_box.setToolTip(tooltip("How many points a generated shape has."))
        self.noise_box = QDoubleSpinBox(maximum=10, singleStep=0.1, decimals=2)
        self.noise_box.setToolTip(
            tooltip("Random scatter added to a generated shape, which is about 20 across.")
        )
        grid, self.cards = configured(QGridLayout(), spacing=10), dict[str, QToolButton]()
        for place, (name, one) in enumerate(SAMPLES.items()):
            card = self.cards[name] = configured(
                QToolButton(), text=f"{one.title}\n{one.summary}", iconSize=_THUMBNAIL
            )
            card.setProperty("role", "card")
            card.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            card.setCursor(Qt.CursorShape.PointingHandCursor)
            card.setFixedSize(148, 140)
            card.clicked.connect(lambda _checked=False, name=name: open_sample(name))
            grid.addWidget(card, 1 + 2 * (place // _ACROSS), place % _ACROSS)
        options = label("Points", "muted"), self.size_box, label("Noise", "muted"), self.noise_box
        grid.addWidget(label("OR TRY YOUR KIND OF DATA", "heading"), 0, 0, 1, _ACROSS)
        more = row(label("OR SEE HOW THE METHODS WORK", "heading"), None, *options)
        grid.addLayout(more, 2, 0, 1, _ACROSS)
        page = holder(
            column(
                label("Lowdim", "title"),
                label("Turn a table or a distance matrix into a map, and watch it form.", "muted"),
                row((drop, 1), self._recent_box, spacing=20),
                grid,
                spacing=10,
            )
        )
        page.setFixedWidth(158 * _ACROSS - 10)
        self.setWidget(holder(column(None, row(None, page, None), None, margin=10)))
        self._undrawn = list(SAMPLES)
        self._drawing = QTimer(self, singleShot=True)
        self._drawing.timeout.connect(self._draw_next)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._drawing.start(30)

    def show_recent(self, paths: Sequence[Path]) -> None:
        clear_layout(self._recent)
        for path in paths[:5]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 240)
            self._recent.addWidget(
                button(caption(name), partial(self._open_file, path), "link", str(path))
            )
        self._recent_box.setVisible(bool(paths))

    def _draw_next(self) -> None:
        """One at a time, while the page is seen and no file is waiting for the processor."""
        if self._is_opening():
            self._drawing.start(100)
        elif self._undrawn and self.isVisible():
            name = self._undrawn.pop(0)
            self.cards[name].setIcon(_thumbnail(name, self.devicePixelRatioF()))
            self._drawing.start(0)


def _thumbnail(name: str, ratio: float) -> QPixmap:
    data = sample(name, 700)
    points = data.numbers
    if data.treat_as in ("abundances", "reads", "expression"):
        points = np.sqrt(points / points.sum(axis=1, keepdims=True))
    points = points - points.mean(axis=0)
    if points.shape[1] > 3:
        points = points / (points.std(axis=0) if name == "wine" else 1)
        points = points @ np.linalg.eigh(points.T @ points)[1][:, :-3:-1]
    pixmap = QPixmap(_THUMBNAIL * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    view = Camera().projection(Bounds.of(points), QRectF(QPointF(), _THUMBNAIL.toSizeF()))
    colours = colouring_of(data, ("label", next(iter(data.labels))), Style()).colours
    page = view(points)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        radius = 1.5 if len(points) > 100 else 2.6
        for place in np.argsort(view.nearness(points))[:: len(points) // 800 + 1]:
            painter.setBrush(QColor(*colours[place].tolist()))
            painter.drawEllipse(QPointF(*page[place].tolist()), radius, radius)
    return pixmap
