"""A quantity's legend: a histogram, across which a drag chooses the rows to show."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from ...engine.data.rows import as_quantities
from ...engine.wording import plain_number
from ..drawing.colours.keys import Group, QuantityKey, size_at
from ..drawing.legends.entries import paint_group, paint_ramp, scale_ends
from ..model.model import Model
from ..widgets.builders import add_action, button, column, configured, restyle, row, tooltip
from ..widgets.theme import faded, theme
from .group_edits import add_palette_menu

_INSET, _GRIP = 5, 6  # pixels


def _strip_height(key: QuantityKey) -> int:
    return 14 if "size" in key.channels else 7


class Histogram(QWidget):
    key: QuantityKey

    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self.bars = model, _Bars(self)
        self.ends = [self._limit_field("low"), self._limit_field("high")]
        self.note = button("", self._drop_menu, "link")
        self.note.setMinimumWidth(1)
        ends = row(self.ends[0], None, self.note, None, self.ends[1], spacing=0)
        self.setLayout(column(self.bars, ends, spacing=1))

    @property
    def limits(self) -> tuple[float | None, float | None]:
        """As they are wanted, which the key may not have caught up with."""
        look = self._model.viewing.look_of(self.key.variable)
        return look.low, look.high

    def show_key(self, key: QuantityKey) -> None:
        self.key, scale = key, key.scale
        usual = scale_ends(key, scale.low, scale.high)
        for field, limit, text in zip(self.ends, self.limits, usual, strict=True):
            field.setPlaceholderText(text)
            longest = max("000,000", *usual, key=len)[:12]
            field.setFixedWidth(field.fontMetrics().horizontalAdvance(longest) + 14)
            if not (field.hasFocus() and field.isModified()):
                field.setText("" if limit is None else f"{limit:.15g}")
                field.setCursorPosition(0)
                restyle(field, "faulty", False)
        self.note.setText(f"{self._remark()} ▾")
        self.bars.setFixedHeight(2 * self.fontMetrics().height() + 4 + _strip_height(key))
        self.bars.setAccessibleName(f"Histogram of {key.title}")
        self.bars.update()

    def change(self, **changes: object) -> None:
        self._model.viewing.change_look(self.key.variable, **changes)
        self.bars.update()

    def menu(self) -> QMenu:
        menu, key = QMenu(self), self.key
        look, cleared = self._model.viewing.look_of(key.variable), {"low": None, "high": None}
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_action(menu, "&Select the rows on show", self._select).setEnabled(look.has_limits)
        add_action(menu, "Show &all", partial(self.change, **cleared)).setEnabled(look.has_limits)
        menu.addSeparator()
        if key.unit:
            as_read = partial(self.change, as_read=not look.as_read, **cleared)
            add_action(menu, "&Corrected for depth", as_read, checked=not look.as_read)
        as_log = partial(self.change, is_log=not key.scale.is_log)
        add_action(menu, "&Log scale", as_log, checked=key.scale.is_log).setEnabled(
            key.scale.least > 0
        )
        add_action(menu, "Show as &groups", partial(self.change, as_groups=True, **cleared))
        if key.ramp is not None:
            add_palette_menu(menu, self._model.viewing)
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu().popup(event.globalPos())

    def _remark(self) -> str:
        key = self.key
        if key.scale.is_log:
            return "log scale"
        if key.unit:
            return "as read" if self._model.viewing.look_of(key.variable).as_read else key.unit
        return f"{key.blanks:,} blank" if key.blanks else "linear"

    def _drop_menu(self) -> None:
        self.menu().popup(self.note.mapToGlobal(self.note.rect().bottomLeft()))

    def _select(self) -> None:
        shown = self._model.viewing.colouring.shown
        self._model.session.select(~np.isnan(self.key.shares) if shown is None else shown)

    def _limit_field(self, end: str) -> QLineEdit:
        field, word = QLineEdit(), "least" if end == "low" else "greatest"
        field.setAlignment(
            Qt.AlignmentFlag.AlignLeft if end == "low" else Qt.AlignmentFlag.AlignRight
        )
        configured(field, accessibleName=f"The {word} value shown")
        field.setToolTip(tooltip(f"Type the {word} value to show."))
        field.editingFinished.connect(partial(self._take_typed, field, end))
        return field

    def _take_typed(self, field: QLineEdit, end: str) -> None:
        if not field.isModified():
            return
        text = field.text().strip()
        [value] = as_quantities([plain_number(text)])
        is_faulty = bool(text) and not np.isfinite(value)
        restyle(field, "faulty", is_faulty)
        if not is_faulty:
            field.setModified(False)
            self.change(**{end: value if text else None})


class _Bars(QWidget):
    def __init__(self, owner: Histogram) -> None:
        super().__init__()
        self._owner = owner
        # While a drag lasts: the share and the limit that it leaves alone, and where it began.
        self._anchor: tuple[float, float | None] | None = None
        self._start: float | None = None
        self.setMouseTracking(True)
        self.setToolTip(tooltip("Drag across it to show only those rows. Click to show them all."))

    def x_at(self, share: float) -> float:
        return _INSET + share * (self.width() - 2 * _INSET)

    def _share_at(self, event: QMouseEvent) -> float:
        return min(max((event.position().x() - _INSET) / (self.width() - 2 * _INSET), 0), 1)

    def _ends(self) -> list[float]:
        pairs, scale = zip(self._owner.limits, (0.0, 1.0), strict=True), self._owner.key.scale
        return [end if limit is None else float(scale.shares(limit)) for limit, end in pairs]

    def _limit(self, share: float) -> float | None:
        return self._owner.key.scale.round_value_at(share) if 0 < share < 1 else None

    def _grip_at(self, event: QMouseEvent) -> int | None:
        gaps = [abs(self.x_at(end) - event.position().x()) for end in self._ends()]
        return int(np.argmin(gaps)) if min(gaps) <= _GRIP else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._start, share = event.position().x(), self._share_at(event)
        self._anchor = share, self._limit(share)
        if (grip := self._grip_at(event)) is not None:
            self._anchor = self._ends()[1 - grip], self._owner.limits[1 - grip]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._anchor:
            is_free = self._grip_at(event) is None
            self.setCursor(Qt.CursorShape.CrossCursor if is_free else Qt.CursorShape.SizeHorCursor)
        elif self._start is None or abs(event.position().x() - self._start) > 2:
            self._start, share, (fixed, limit) = None, self._share_at(event), self._anchor
            is_below = share < fixed or (share == fixed == 1)
            low, high = (self._limit(share), limit) if is_below else (limit, self._limit(share))
            self._owner.change(low=low, high=high)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor and self._start is not None and self._grip_at(event) is None:
            self._owner.change(low=None, high=None)
        self._anchor = None

    def paintEvent(self, event: QPaintEvent) -> None:
        key, colours = self._owner.key, theme.colours
        floor = self.height() - _strip_height(key) - 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.paper))
            self._paint_bars(painter, floor)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            strip = QRectF(_INSET, floor + 1, self.width() - 2 * _INSET, self.height() - floor - 2)
            if "size" in key.channels:
                for share in np.linspace(0.04, 0.96, 7).tolist():
                    tint = () if key.ramp is None else tuple(key.ramp[round(255 * share)].tolist())
                    at, size = QPointF(self.x_at(share), strip.center().y()), size_at(share)
                    paint_group(painter, at, Group("", tint, 0), 7 * float(size), colours)
            elif key.ramp is not None:
                paint_ramp(painter, strip, key.ramp)
            self._paint_grips(painter, floor)

    def _paint_bars(self, painter: QPainter, floor: float) -> None:
        key, colours = self._owner.key, theme.colours
        # The zeros of an amount would flatten all the rest.
        tallest = max(
            int(key.bars[int(key.scale.is_amount and key.scale.low == 0) :].max(initial=0)), 1
        )
        tallest = min(1.25 * tallest, max(key.bars.max(), 1))
        width = (self.width() - 2 * _INSET) / len(key.bars)
        for place, counts in enumerate(
            zip(key.bars.tolist(), key.shown_bars.tolist(), strict=True)
        ):
            share = place / max(len(key.bars) - 1, 1)
            tint = (
                QColor(colours.accent)
                if key.ramp is None
                else QColor(*key.ramp[round(255 * share)].tolist())
            )
            for count, colour in zip(counts, (QColor(colours.line), tint), strict=True):
                height = max(min(count / tallest, 1) * (floor - 2), 1.5) if count else 0
                left, right = round(_INSET + place * width), round(_INSET + (place + 1) * width) - 1
                painter.fillRect(QRectF(left, floor - height, max(right - left, 1), height), colour)

    def _paint_grips(self, painter: QPainter, floor: float) -> None:
        colours, (start, end) = theme.colours, map(self.x_at, self._ends())
        for left, right in ((_INSET, start), (end, self.width() - _INSET)):
            veil = QRectF(left, floor, right - left, self.height() - floor)
            painter.fillRect(veil, faded(colours.paper, 0.7))
        painter.setBrush(QColor(colours.paper))
        for x, limit in zip((start, end), self._owner.limits, strict=True):
            painter.setPen(QPen(QColor(colours.muted if limit is None else colours.accent), 1.2))
            if limit is not None:
                painter.drawLine(QLineF(x, 0, x, self.height()))
            painter.drawRoundedRect(QRectF(x - 2.5, floor - 10, 5, 13), 2, 2)
