"""The ranked rows, each with its likeness, its label and the one suggested."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from ....engine.preparing.prepare import Prepared
from ....engine.statistics.odd_labels import OddLabels
from ....engine.wording import percent
from ...drawing.cards.likeness import paint_likeness
from ...drawing.cards.line_list import PaintedList, keep_room_for_scroll_bar
from ...drawing.cards.lines import Line, paint_line
from ...model.cards import Describer
from ...widgets.builders import selected_rows
from ...widgets.theme import theme

MOST_LISTED = 5_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """It stands while labels are edited, so that the list does not move under the pointer."""

    title: str
    values: list[Any]  # the label as it was ranked
    prepared: Prepared
    odd: OddLabels


class OddTiles(PaintedList):
    accepted = Signal()
    other_wanted = Signal()

    def __init__(self) -> None:
        self.ranking: Ranking | None = None
        self._describer: Describer | None = None
        self._is_wordy = False
        super().__init__("Rows with odd labels")
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        keep_room_for_scroll_bar(self)

    def show_ranking(self, ranking: Ranking | None) -> None:
        self.ranking = ranking
        self.set_count(min(len(ranking.odd.rows), MOST_LISTED) if ranking else 0)

    def describe_with(self, describer: Describer) -> None:
        self._describer = describer
        self._is_wordy = describer.has_prose
        self.lay_out()
        self.viewport().update()

    def chosen(self) -> list[int]:
        return selected_rows(self)

    def label_cell(self) -> QRect:
        self.scrollTo(self.currentIndex())
        cell, line = self.visualRect(self.currentIndex()), self.fontMetrics().height() + 6
        return QRect(cell.left() + 2, cell.center().y() - line // 2, cell.width() - 4, line)

    def cell_size(self) -> QSize:
        line, width = self.fontMetrics().height(), self.viewport().width() - 1
        across = max(1, width // ((24 if self._is_wordy else 12) * line))
        return QSize(width // across, 3 * (line + 1) + 10)

    def paint_cell(self, painter: QPainter, place: int, box: QRectF) -> None:
        assert self.ranking and self._describer
        box = box.adjusted(4, 4, -6, -4)
        if (likeness := self._describer.likeness(int(self.ranking.odd.rows[place]))) is not None:
            paint_likeness(
                painter, likeness, QRectF(box.left(), box.top(), box.height(), box.height())
            )
            box.setLeft(box.left() + box.height() + 6)
        box.setHeight(box.height() / 3)
        for line in self._lines(place):
            paint_line(painter, line, box)
            box.translate(0, box.height())

    def words_of(self, place: int) -> str:
        return "\n".join(line.tip or line.words for line in self._lines(place))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accepted.emit()
        elif event.key() == Qt.Key.Key_F2:
            self.other_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _lines(self, place: int) -> list[Line]:
        assert self.ranking and self._describer
        describer, title, odd = self._describer, self.ranking.title, self.ranking.odd
        row, suggested = int(odd.rows[place]), odd.suggested[place]
        was = self.ranking.values[row]
        now = describer.data.labels.get(title, self.ranking.values)[row]
        name = describer.line(row)
        first = Line("", note=name.text, tip=describer.prose(row)[:600] or name.text)
        if self._is_wordy:
            first = replace(first, text=name.text, note="")
        own = Line(describer.shown(title, now), dot=describer.dot(title, row))
        if now != was:
            done = Line(
                "✓", note=f"was {describer.shown(title, was)}", ink=QColor(theme.colours.good)
            )
            return [first, own, done]
        better, share = describer.shown(title, suggested), percent(odd.support[place])
        kept = percent(odd.own_support[place])
        tip = f"Its neighbours vote {share} for {better}, and {kept} for {own.text}."
        return [
            first,
            own,
            Line(f"→ {better}", value=share, ink=QColor(theme.colours.accent), tip=tip),
        ]
