"""The cells of a legend's list: a marker, a name, a count and two buttons."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from PySide6.QtCore import QAbstractTableModel, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QIcon, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ..drawing.colours.keys import Group
from ..drawing.legends.entries import paint_group
from ..widgets.builders import Index
from ..widgets.icons import icon
from ..widgets.theme import theme

Part = Literal["marker", "name", "only", "eye"]
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)


class GroupTable(QAbstractTableModel):
    """The groups run along its rows, as short names stand two abreast."""

    groups: Sequence[Group] = ()
    across = 1
    is_tight = False  # so that a cell shows its buttons in place of its count
    rename: Callable[[int, str], None]

    def fill(self, groups: Sequence[Group], across: int) -> None:
        """A list of the same length keeps its scrolling and its current cell."""
        if (len(groups), across) == (len(self.groups), self.across):
            self.groups = groups
            return
        self.beginResetModel()
        self.groups, self.across = groups, across
        self.endResetModel()

    def place(self, index: Index) -> int | None:
        place = index.row() * self.across + index.column()
        return place if index.isValid() and place < len(self.groups) else None

    def cell(self, place: int) -> Index:
        return self.index(*divmod(place, self.across))

    def rowCount(self, parent: Index | None = None) -> int:
        return -(-len(self.groups) // self.across)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.across

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self.place(index) is None:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if (place := self.place(index)) is None:
            return None
        group = self.groups[place]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{group.name}, {'hidden' if group.is_hidden else count_text(group)}"
        return group.name if role in _TEXT_ROLES else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if (place := self.place(index)) is not None:
            self.rename(place, str(value))
        return True


class GroupPainter(QStyledItemDelegate):
    pointed: tuple[int, Part] | None = None
    selected_shares: Sequence[float] = ()

    def __init__(self, parent: QWidget, table: GroupTable) -> None:
        super().__init__(parent)
        self._table, self._icons = table, {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (place := self._table.place(index)) is None:
            return
        group, colours, boxes = self._table.groups[place], theme.colours, parts(option.rect)
        pointed = self.pointed[1] if self.pointed and self.pointed[0] == place else None
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_ground(painter, option, place, bool(pointed))
        has_eye = bool(pointed) or group.is_hidden or not self._table.is_tight
        text = option.rect.adjusted(boxes["marker"].width(), 0, -5, 0)
        buttons: list[Part] = ["eye", "only"] if pointed else ["eye"] if has_eye else []
        for part in buttons:
            picture = (
                "target" if part == "only" else "eye-off" if group.is_hidden else "eye-outline"
            )
            painter.setOpacity(1.0 if part == pointed else 0.5)
            self._icon(picture).paint(painter, boxes[part].adjusted(2, 2, -2, -2))
            text.setRight(boxes[part].left() - 3)
        painter.setOpacity(1.0 if group.shown else 0.4)
        size = 0.58 * option.rect.height() * (1 if group.size is None else group.size / 1.35)
        paint_group(painter, QRectF(boxes["marker"]).center(), group, size, colours)
        metrics, middle = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        if not (self._table.is_tight and has_eye):
            painter.setPen(QColor(colours.muted))
            painter.drawText(text, middle | Qt.AlignmentFlag.AlignRight, self._count(group))
            text.setRight(text.right() - metrics.horizontalAdvance(self._count(group)) - 4)
        name = " ".join(group.name[:300].split())
        painter.setPen(QColor(colours.ink))
        painter.drawText(
            text, middle, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, text.width())
        )
        painter.restore()

    def _count(self, group: Group) -> str:
        return count_text(group) if self._table.across == 1 else f"{group.shown:,}"

    def _paint_ground(
        self, painter: QPainter, option: QStyleOptionViewItem, place: int, is_pointed: bool
    ) -> None:
        """The wash runs as far along the cell as the group is selected."""
        box, colours = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), theme.colours
        if is_pointed:
            painter.fillRect(box, QColor(colours.grid))
        if place < len(self.selected_shares) and (share := self.selected_shares[place]):
            part = QRectF(box.topLeft(), box.bottomLeft() + QPointF(max(3, share * box.width()), 0))
            painter.fillRect(part, QColor(colours.wash))
        state = type(option.state)
        if state.State_HasFocus | state.State_KeyboardFocusChange in option.state:
            painter.setPen(QColor(colours.accent))
            painter.drawRoundedRect(box, 3, 3)

    def _icon(self, name: str) -> QIcon:
        if (name, theme.colours) not in self._icons:
            self._icons[name, theme.colours] = icon(name)
        return self._icons[name, theme.colours]


def count_text(group: Group) -> str:
    is_part = group.shown != group.count and not group.is_hidden
    return f"{group.shown:,} of {group.count:,}" if is_part else f"{group.count:,}"


def parts(cell: QRect) -> dict[Part, QRect]:
    side = cell.height()
    eye = QRect(cell.right() - side - 1, cell.top(), side, side)
    marker = QRect(cell.left(), cell.top(), side + 2, side)
    return {"marker": marker, "eye": eye, "only": eye.translated(-side, 0)}


def part_at(cell: QRect, point: QPoint) -> Part:
    for part, box in parts(cell).items():
        if box.contains(point):
            return part
    return "name"


def needed_width(groups: Sequence[Group], metrics: QFontMetrics, side: int) -> int:
    """For a cell that shows the whole of the longest names, with their counts."""
    longest = sorted(groups, key=lambda group: len(group.name))[-30:]
    texts = (f"{group.name[:100]}{group.count:,}" for group in longest)
    return max(map(metrics.horizontalAdvance, texts)) + side + 12
