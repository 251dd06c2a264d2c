"""A legend laid out across a page or down it, with its entries in even columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from ...widgets.theme import Colours
from ..lettering import bold, wrapped, write
from .entries import Entry, Section

_AFTER_SYMBOL, _BETWEEN_COLUMNS, _BETWEEN_SECTIONS = 3, 9, 16
_LEADING = 1.16  # lines


@dataclass(frozen=True, eq=False)
class _Cell:
    entry: Entry
    lines: list[str]
    text_width: float
    height: float
    is_heading: bool


@dataclass(eq=False)
class Legend:
    """Cells, each with the box of its symbol. Its text follows that."""

    cells: list[tuple[_Cell, QRectF]] = field(default_factory=list)
    width: float = 0
    height: float = 0
    is_cut: bool = False  # some entries found no room

    @property
    def texts(self) -> list[str]:
        return [" ".join(cell.lines) for cell, _ in self.cells if cell.lines]

    def add(self, other: "Legend", left: float, top: float) -> "Legend":
        self.cells += [(cell, box.translated(left, top)) for cell, box in other.cells]
        self.is_cut |= other.is_cut
        self.width = max(self.width, left + other.width)
        self.height = max(self.height, top + other.height)
        return self

    def paint(self, painter: QPainter, corner: QPointF, colours: Colours) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = QFont(painter.font())
        line = QFontMetricsF(font).height()
        for cell, own in self.cells:
            box = own.translated(corner)
            painter.setFont(bold(font) if cell.is_heading else font)
            if cell.entry.symbol:
                cell.entry.symbol(painter, box, colours)
            painter.setPen(QColor(colours.ink))
            left = box.right() + (_AFTER_SYMBOL if box.width() else 0)
            for place, text in enumerate(cell.lines):
                down = (place - (len(cell.lines) - 1) / 2) * line
                write(painter, QPointF(left, box.center().y() + down), text)
        painter.restore()


def legend_across(sections: Sequence[Section], font: QFont, width: float, height: float) -> Legend:
    """Short sections share a row. The longest gives way if all cannot be fitted in."""
    parts = [_Part(one, font, width - 24) for one in sections if one.entries]
    blocks = [part.across(width, math.inf) for part in parts]
    if (excess := _flowed(blocks, width).height - height) > 0:
        place = max(range(len(parts)), key=lambda place: len(parts[place].cells))
        blocks[place] = parts[place].across(width, blocks[place].height - excess)
    return _flowed(blocks, width)


def legend_down(sections: Sequence[Section], font: QFont, width: float, height: float) -> Legend:
    """The longest section takes more columns if it must, and then gives way."""
    line = QFontMetricsF(font).height()
    parts = [_Part(one, font, min(width - 20, 9 * line)) for one in sections if one.entries]
    blocks, gap = [part.down(width, math.inf) for part in parts], 0.6 * line
    if (excess := sum(block.height + gap for block in blocks) - gap - height) > 0:
        place = max(range(len(parts)), key=lambda place: len(parts[place].cells))
        blocks[place] = parts[place].down(width, blocks[place].height - excess)
    whole = Legend()
    for block in blocks:
        whole.add(block, 0, whole.height + gap if whole.cells else 0)
    return whole


def _flowed(blocks: list[Legend], width: float) -> Legend:
    whole, left, top = Legend(), 0.0, 0.0
    for block in blocks:
        if left and left + block.width > width:
            left, top = 0.0, whole.height + 1
        whole.add(block, left, top)
        left += block.width + _BETWEEN_SECTIONS
    return whole


class _Part:
    """A section whose texts have been measured."""

    def __init__(self, section: Section, font: QFont, widest: float) -> None:
        self._font, self._widest = font, max(widest, 40)
        heading = self._cell(Entry(section.heading), is_heading=True)
        self._heading = _columns([heading] if heading.lines else [], 1)
        self.cells = [self._cell(entry) for entry in section.entries]

    def across(self, width: float, height: float) -> Legend:
        """Its heading stands before the entries, or above them if that takes less room."""
        indent = self._heading.width + _BETWEEN_COLUMNS if self._heading.cells else 0
        beside = self._fewest_rows(self.cells, width - indent)
        beneath = self._fewest_rows(self.cells, width)
        is_shorter = beside.height <= min(beneath.height + self._heading.height, height)
        if is_shorter and indent + beside.width <= width:
            return Legend().add(self._heading, 0, 0).add(beside, indent, 0)
        return self._headed(beneath) if self._fits(beneath, height) else self._cut(width, height)

    def down(self, width: float, height: float) -> Legend:
        for count in range(1, len(self.cells) + 1):
            body = _columns(self.cells, math.ceil(len(self.cells) / count))
            if count > 1 and body.width > width:
                break
            if self._fits(body, height):
                return self._headed(body)
        return self._cut(width, height)

    def _cut(self, width: float, height: float) -> Legend:
        """As many entries as fit, and how many do not."""
        least, most = min(len(self.cells), 3), len(self.cells)
        while least < most:
            count = (least + most + 1) // 2
            if self._fits(self._first(count, width), height):
                least = count
            else:
                most = count - 1
        return self._headed(self._first(least, width))

    def _first(self, count: int, width: float) -> Legend:
        # Saying that one is left out would take the room that it needs.
        if (left := len(self.cells) - count) <= 1:
            return self._fewest_rows(self.cells, width)
        more = self._cell(Entry(f"and {left:,} more"))
        return replace(self._fewest_rows([*self.cells[:count], more], width), is_cut=True)

    def _fewest_rows(self, cells: list[_Cell], width: float) -> Legend:
        least = int(sum(cell.entry.width + cell.text_width for cell in cells) / max(width, 1))
        tried = (_columns(cells, rows) for rows in range(max(least, 1), len(cells)))
        return next((one for one in tried if one.width <= width), _columns(cells, len(cells)))

    def _fits(self, body: Legend, height: float) -> bool:
        return self._heading.height + body.height <= height

    def _headed(self, body: Legend) -> Legend:
        return Legend().add(self._heading, 0, 0).add(body, 0, self._heading.height)

    def _cell(self, entry: Entry, is_heading: bool = False) -> _Cell:
        metrics = QFontMetricsF(bold(self._font) if is_heading else self._font)
        lines = wrapped(entry.text, metrics, self._widest + (20 if is_heading else 0), 3)
        width = max(map(metrics.horizontalAdvance, lines), default=0)
        height = (max(len(lines), 1) + _LEADING - 1) * metrics.height()
        return _Cell(entry, lines, width, max(height, entry.height), is_heading)


def _columns(cells: list[_Cell], rows: int) -> Legend:
    """They are read down each column, whose symbols and whose texts line up."""
    whole = Legend()
    for first in range(0, len(cells), rows):
        some, top = cells[first : first + rows], 0.0
        left = whole.width + _BETWEEN_COLUMNS if first else 0
        shared = max((cell.entry.width for cell in some if cell.lines), default=0)
        for cell in some:
            box = QRectF(0, 0, shared if cell.lines else cell.entry.width, cell.height)
            width = box.width() + (_AFTER_SYMBOL if shared else 0) + cell.text_width
            whole.add(Legend([(cell, box)], width, cell.height), left, top)
            top += cell.height
    return whole
