"""Where a figure's legend stands, and the room that it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from ...widgets.theme import PRINT, faded
from ..legends.entries import Section
from ..legends.layout import Legend, legend_across, legend_down
from .settings import FigureSettings, LegendPlace

_GAP = 10
_WIDE = 480  # units: a figure that has room for a legend beside it


@dataclass(frozen=True, eq=False)
class PlacedLegend:
    legend: Legend
    place: LegendPlace

    @classmethod
    def of(
        cls, sections: Callable[[bool], Sequence[Section]], page: QSizeF, settings: FigureSettings
    ) -> "PlacedLegend":
        """`sections` is told whether the legend runs down. A page of no set height can grow."""
        place, width = settings.legend, page.width()
        height = page.height() if settings.height else None
        if place == "auto":
            beside = cls.of(sections, page, replace(settings, legend="right"))
            is_wide = width > 1.25 * height if height else width > _WIDE
            if is_wide and (height or not beside.legend.is_cut):
                return beside
            place = "below"
        if place == "none":
            return cls(Legend(), place)
        if place in ("below", "above"):
            room = width, 0.35 * height if height else width
            return cls(legend_across(sections(False), settings.qt_font(), *room), place)
        share = 0.9 if place == "right" else 0.6
        room = 0.42 * width, share * (height or 0.75 * width)
        return cls(legend_down(sections(True), settings.qt_font(), *room), place)

    def refilled(
        self, sections: Callable[[bool], Sequence[Section]], page: QSizeF, settings: FigureSettings
    ) -> "PlacedLegend":
        """With other entries, in the room that it has taken, if they fit there."""
        own, new = self.legend, self.of(sections, page, replace(settings, legend=self.place)).legend
        is_across = self.place in ("below", "above")
        growth = new.height - own.height if is_across else new.width - own.width
        if growth > 1:
            return self
        room = {"height": own.height} if is_across else {"width": own.width}
        return replace(self, legend=replace(new, **room))

    @property
    def margins(self) -> QMarginsF:
        """What it takes from the page."""
        width, height = self.legend.width + _GAP, self.legend.height + _GAP / 2
        taken = {"right": (0, 0, width, 0), "below": (0, 0, 0, height), "above": (0, height, 0, 0)}
        return (
            QMarginsF(*taken[self.place])
            if self.legend.cells and self.place in taken
            else QMarginsF()
        )

    @property
    def least_height(self) -> float:
        return self.legend.height + _GAP if self.place in ("right", "inside") else 0

    def corners(self, frame: QRectF) -> list[QRectF]:
        """Where it may stand within a frame, the best first. None if it stands outside."""
        if self.place != "inside" or not self.legend.cells:
            return []
        size = QSizeF(self.legend.width + 6, self.legend.height + 2)
        room = frame.adjusted(3, 3, -3, -3)
        lefts = room.right() - size.width(), room.left()
        tops = room.top(), room.bottom() - size.height()
        return [QRectF(QPointF(left, top), size) for top in tops for left in lefts]

    def paint_inside(self, painter: QPainter, box: QRectF) -> None:
        painter.fillRect(box, faded(PRINT.paper, 0.8))
        self.legend.paint(painter, box.topLeft() + QPointF(3, 1), PRINT)

    def paint_outside(self, painter: QPainter, page: QRectF, frames: QRectF) -> None:
        """It lines up with `frames`, as far as the page allows."""
        width, height = self.legend.width, self.legend.height
        if self.place == "right":
            top = min(frames.center().y() - height / 2, page.bottom() - height)
            self.legend.paint(painter, QPointF(page.right() - width, max(top, page.top())), PRINT)
        elif self.place in ("below", "above"):
            top = page.top() if self.place == "above" else page.bottom() - height
            left = max(min(frames.left(), page.right() - width), page.left())
            self.legend.paint(painter, QPointF(left, top), PRINT)
