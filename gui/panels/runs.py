"""The list of runs, each with its thumbnail, its name and how it ended."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...engine.wording import counted, duration, readable
from ..drawing.scenes.scene import small_font
from ..drawing.screen.thumbnail import thumbnail
from ..model.model import Model
from ..model.runs import RunRecord
from ..widgets.builders import Index, column, configured, label, tooltip
from ..widgets.theme import theme

_ONLY_THIS_ROW = (
    QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
)
_MARGIN = 2


class RunsPanel(QWidget):
    def __init__(self, model: Model, fill_menu: Callable[[QMenu, list[RunRecord]], None]) -> None:
        super().__init__()
        self._session = session = model.session
        self._fill_menu = fill_menu
        self._listed: list[RunRecord] = []
        self.tree = tree = configured(
            QTreeWidget(),
            headerHidden=True,
            rootIsDecorated=False,
            uniformRowHeights=True,
            accessibleName="Runs",
            minimumHeight=44,
            selectionMode=QTreeWidget.SelectionMode.ExtendedSelection,
            editTriggers=QTreeWidget.EditTrigger.DoubleClicked
            | QTreeWidget.EditTrigger.EditKeyPressed,
            contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu,
            verticalScrollMode=QTreeWidget.ScrollMode.ScrollPerPixel,
        )
        tree.setItemDelegate(_RunPainter(tree, model, lambda place: self._listed[place]))
        self._heading = label("RUNS", "heading")
        self.setLayout(column(self._heading, tree, spacing=2))
        tree.itemSelectionChanged.connect(self._pick)
        tree.itemClicked.connect(self._pick)
        tree.itemChanged.connect(self._take_name)
        tree.customContextMenuRequested.connect(self._show_menu)
        session.runs_changed.connect(self._list)
        session.current_changed.connect(self._list)
        # A forming map's thumbnail follows it, at a pace that costs the map nothing.
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(tree.viewport().update)
        session.shown_changed.connect(self._repaint_soon)
        model.viewing.look_changed.connect(self._repaint_soon)

    def chosen(self) -> list[RunRecord]:
        return [
            self._listed[self.tree.indexOfTopLevelItem(item)] for item in self.tree.selectedItems()
        ]

    def rename(self, record: RunRecord) -> None:
        if record in self._listed and (item := self.tree.topLevelItem(self._listed.index(record))):
            self.tree.editItem(item, 0)

    def _repaint_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _list(self) -> None:
        tree, runs, current = self.tree, self._session.runs, self._session.current
        tree.blockSignals(True)
        # Rows stay where they can, so that a name that is being typed outlasts a new run.
        if runs[: len(self._listed)] != self._listed:
            tree.clear()
        self._listed = list(runs)
        tree.addTopLevelItems([QTreeWidgetItem() for _ in runs[tree.topLevelItemCount() :]])
        for place, run in enumerate(runs):
            item = tree.topLevelItem(place)
            assert item
            item.setText(0, run.name)
            item.setToolTip(0, tooltip(f"{run.name}\n{_outcome(run)}\n\n{run.settings}"))
            item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, _outcome(run))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            if run is current and not item.isSelected():
                tree.setCurrentItem(item, 0, _ONLY_THIS_ROW)
                tree.scrollToItem(item)
        tree.blockSignals(False)
        self._heading.setText(f"RUNS ({len(runs)})" if len(runs) > 1 else "RUNS")

    def _pick(self) -> None:
        if len(chosen := self.chosen()) == 1:
            self._session.choose(chosen[0])

    def _take_name(self, item: QTreeWidgetItem) -> None:
        record = self._listed[self.tree.indexOfTopLevelItem(item)]
        self._session.rename_run(record, item.text(0))

    def _show_menu(self, point: QPoint) -> None:
        if chosen := [run for run in self.chosen() if run.result]:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill_menu(menu, chosen)
            menu.popup(self.tree.viewport().mapToGlobal(point))


class _RunPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, model: Model, run_at: Callable[[int], RunRecord]) -> None:
        super().__init__(parent)
        self._model, self._run_at = model, run_at

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        run, colours = self._run_at(index.row()), theme.colours
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.wash))
        room = option.rect.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        picture = QRect(room.topLeft(), QSize(round(1.35 * room.height()), room.height()))
        if frame := run.latest:
            look = self._model.staging(run), picture.size(), painter.device().devicePixelRatioF()
            painter.drawPixmap(picture.topLeft(), thumbnail(frame, *look))
        painter.setPen(QColor(colours.line))
        painter.drawRect(picture.adjusted(0, 0, -1, -1))
        room.setLeft(picture.right() + 7)
        first, rest = _broken(run.name, option.fontMetrics, room.width())
        # What sets a run apart matters more than how it ended.
        if rest:
            second = rest, option.font, colours.ink
        else:
            second = _outcome(run), small_font(option.font), colours.muted
        room.setHeight(room.height() // 2)
        for text, font, colour in ((first, option.font, colours.ink), second):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
            room.translate(0, room.height())
        painter.restore()


def _broken(name: str, metrics: QFontMetrics, width: int) -> tuple[str, str]:
    """The words that fit on a line, and the rest."""
    words, count = name.split(), len(name.split())
    while count > 1 and metrics.horizontalAdvance(" ".join(words[:count])) > width:
        count -= 1
    return " ".join(words[:count]), " ".join(words[count:])


def _outcome(run: RunRecord) -> str:
    if not (result := run.result):
        return "Running…"
    parts = ["Stopped"] if run.stopped else []
    if (pinned := run.request.get("pinned")) is not None:
        parts.append(counted(len(pinned), "pin"))
    if result.objective is not None:
        parts.append(f"{run.method.objective or 'Error'} {readable(result.objective, 4)}")
    if run.method.can_run and len(parts) < 2:
        parts.append(duration(result.seconds))
    return " · ".join(parts)
