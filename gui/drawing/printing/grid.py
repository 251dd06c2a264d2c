"""Where the frames of a figure's maps lie: all of one size, and in line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from .frame import Frame, require_room, shared_margins
from .legends import PlacedLegend
from .sheet import Sheet

_GAP = 10
_NARROWEST, _NARROWEST_FACET = 190, 80
_TALLEST_MM = 150  # for one map


@dataclass(frozen=True, eq=False)
class Grid:
    sheets: Sequence[Sheet]
    across: int
    frames: list[QRectF]
    heading: float  # the room above each frame
    top: float

    @classmethod
    def of(cls, sheets: Sequence[Sheet], room: QRectF) -> "Grid":
        first, across, top = sheets[0], _across(sheets, room.size()), room.top()
        down, headed = math.ceil(len(sheets) / across), _headed(sheets)
        makers = [sheet.frame for sheet in sheets[: 1 if first.is_facet else None]]
        outer, heading, margins = QMarginsF(), 0.0, QMarginsF()
        beneath, step = room, room.size()
        # Headings wrap to the frames' width, and ticks depend on the room that they leave.
        for _ in range(3):
            whole = room.marginsRemoved(outer)
            step = QSizeF((whole.width() + _GAP) / across, (whole.height() + _GAP) / down)
            cell = QRectF(whole.topLeft(), step - QSizeF(_GAP, _GAP))
            width = cell.marginsRemoved(margins).width()
            heading = max(sheet.heading_height(width) for sheet in headed)
            beneath = require_room(cell.adjusted(0, heading, 0, 0))
            if first.is_facet:
                shared = replace(first, name="").heading_height(whole.width())
                outer |= first.frame(beneath).margins(first.metrics) + QMarginsF(0, shared, 0, 0)
            else:
                margins = shared_margins(beneath, makers, first.metrics)
        inner = require_room(beneath.marginsRemoved(margins))
        places = (divmod(place, across) for place in range(len(sheets)))
        frames = [inner.translated(x * step.width(), y * step.height()) for y, x in places]
        return cls(sheets, across, frames, heading + margins.top(), top)

    def frame(self, place: int, fitted: QRectF | None) -> Frame:
        sheet = self.sheets[place]
        frame = sheet.frame(self.frames[place], fitted)
        is_last = place + self.across >= len(self.sheets)
        return frame.inner(is_last, place % self.across == 0) if sheet.is_facet else frame

    def paint_headings(self, painter: QPainter) -> None:
        for sheet, frame in zip(_headed(self.sheets), self.frames, strict=True):
            sheet.paint_heading(painter, frame.translated(0, -self.heading))
        if self.sheets[0].is_facet:
            row = self.frames[0] | self.frames[self.across - 1]
            row.moveTop(self.top)
            replace(self.sheets[0], name="").paint_heading(painter, row)


def grid_height(sheets: Sequence[Sheet], width: float, legend: PlacedLegend) -> float:
    """That of a page on which the frames have about the shape of their maps."""
    # Any height that leaves room will do for a trial.
    page = QRectF(0, 0, width, 0).marginsRemoved(legend.margins)
    down = math.ceil(len(sheets) / _across(sheets, page.size()))
    trial = QRectF(0, 0, page.width(), down * (page.width() / _across(sheets, page.size()) + 150))
    frame = Grid.of(sheets, trial).frames[0]
    shape = sum(sheet.shape for sheet in sheets) / len(sheets)
    wanted = min(shape * frame.width(), _TALLEST_MM * sheets[0].settings.units_per_mm)
    wanted = max(wanted, legend.least_height / down)
    taken = legend.margins.top() + legend.margins.bottom()
    return taken + trial.height() + down * (wanted - frame.height())


def _headed(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The facts of a split map are printed once, above all its panels."""
    return [replace(sheet, facts=()) if sheet.is_facet else sheet for sheet in sheets]


def _across(sheets: Sequence[Sheet], room: QSizeF) -> int:
    """The number of columns that makes the maps largest, or that fills even rows."""
    count, first = len(sheets), sheets[0]
    if not first.settings.height:
        fitting = int(room.width() / (_NARROWEST_FACET if first.is_facet else _NARROWEST))
        wanted = 3 if count == 3 else math.ceil(math.sqrt(count))
        most = max(min(fitting, wanted), 1)
        return math.ceil(count / math.ceil(count / most))

    def size(across: int) -> float:
        return min(room.width() / across * first.shape, room.height() / math.ceil(count / across))

    return max(range(1, count + 1), key=size)
