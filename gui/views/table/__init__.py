"""Every row in a sortable table, in which labels can be edited."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QMenu, QTableView

from ....engine.arrays import Array
from ....engine.wording import counted
from ...model.model import Model
from ...model.relabelling import LabelEditor
from ...pane import View
from ...tasks.jobs import Jobs
from ...widgets.builders import (
    Index,
    add_action,
    caption,
    column,
    configured,
    elided_label,
    label,
    row,
)
from ...widgets.label_edit import LabelEdit
from .rows import RowModel, sorted_rows

_MOST_MIRRORED = 500  # Qt is slow with many ranges, so a larger selection is only painted
_HINT = "Double-click or right-click a label to change it."


class TableView(View):
    def __init__(self, model: Model, jobs: Jobs, editor: LabelEditor) -> None:
        super().__init__(model, jobs)
        self._editor, self.rows = editor, RowModel(model)
        self.table = table = configured(
            QTableView(), wordWrap=False, showGrid=False, tabKeyNavigation=False
        )
        table.setModel(self.rows)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setDefaultSectionSize(112)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        table.selectionModel().selectionChanged.connect(self._share_selection)
        table.doubleClicked.connect(self.edit)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._offer_edit)
        for key in (Qt.Key.Key_F2, Qt.Key.Key_Return):
            shortcut = QShortcut(key, table, lambda: self.edit(table.currentIndex()))
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.setFocusProxy(table)
        self._hint = elided_label("muted")
        self._only = QCheckBox("Only selected rows")
        self._only.toggled.connect(self._arrange)
        self._count = label("", "muted")
        top = row(self._only, (self._hint, 1), self._count, spacing=16)
        self.setLayout(column(top, table, margin=5, spacing=2))
        self._order: Array | None = None
        self._mirroring, self._shared = False, None
        self.session.rows_changed.connect(self._forget)
        self.watch(
            self._reload,
            self.session.columns_changed,
            self.session.current_changed,
            self.session.assessed,
            model.arranging.turned,
        )
        self.watch(self._follow_selection, self.session.selection_changed)

    def _forget(self) -> None:
        self._order = None
        self.rows.set_rows(np.empty(0, int))
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _reload(self) -> None:
        self._hint.setText(_HINT if self.session.data.labels else "")
        self.rows.reload()
        self._sort()

    def _sort(self) -> None:
        def adopt(order: Array | None) -> None:
            self._order = order
            self._arrange()

        header = self.table.horizontalHeader()
        place = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if 0 <= place < self.rows.columnCount():
            values = self.rows.values_source(place)
            self.compute("sort", lambda: sorted_rows(values(), descending), adopt)
        else:
            self.jobs.cancel("sort")
            adopt(None)

    def _arrange(self) -> None:
        selection = self.session.selection
        rows = np.arange(len(selection)) if self._order is None else self._order
        self.rows.set_rows(
            rows[selection[rows]] if self._only.isChecked() and selection.any() else rows
        )
        self._mirror_selection()

    def _follow_selection(self) -> None:
        if self.session.selection is self._shared:
            self._show_count()
        elif self._only.isChecked():
            self._arrange()
        else:
            self._mirror_selection()

    def _mirror_selection(self) -> None:
        places = np.flatnonzero(self.session.selection[self.rows.order])
        ranges, last = QItemSelection(), self.rows.columnCount() - 1
        for place in places.tolist() if len(places) <= _MOST_MIRRORED else ():
            ranges.select(self.rows.index(place, 0), self.rows.index(place, last))
        self._mirroring = True
        self.table.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._mirroring = False
        self.table.doItemsLayout()
        bar = self.table.verticalScrollBar()
        is_seen = ((places >= bar.value()) & (places < bar.value() + bar.pageStep())).any()
        if len(places) and not is_seen and (self._order is None or len(places) == 1):
            bar.setValue(int(places[0]))
        self._show_count()

    def _show_count(self) -> None:
        chosen, count = int(self.session.selection.sum()), len(self.session.data)
        self._count.setText(
            f"{chosen:,} of {count:,} rows selected" if chosen else counted(count, "row")
        )
        self.table.viewport().update()

    def _share_selection(self) -> None:
        if self._mirroring:
            return
        self._shared = mask = np.zeros(len(self.session.data), bool)
        ranges = self.table.selectionModel().selection()
        for span in map(ranges.at, range(ranges.count())):
            mask[self.rows.order[span.top() : span.bottom() + 1]] = True
        self.session.select(mask)

    def edit(self, index: Index) -> None:
        """The label in this cell, for every selected row if its own is among them."""
        if not index.isValid() or (title := self.rows.label_at(index.column())) is None:
            return
        rows = self._rows_with(index)
        text = index.data() if len(rows) == 1 else ""
        cell, choices = self.table.visualRect(index), self._editor.choices(title)
        off_map = self.session.selection is self._shared
        apply = partial(self._editor.type_label, title, rows, off_map=off_map)
        LabelEdit(self.table, cell, text, choices, apply)

    def _rows_with(self, index: Index) -> list[int]:
        row, selection = int(self.rows.order[index.row()]), self.session.selection
        return np.flatnonzero(selection).tolist() if selection[row] else [row]

    def _offer_edit(self, point: QPoint) -> None:
        index = self.table.indexAt(point)
        if index.isValid() and (title := self.rows.label_at(index.column())) is not None:
            menu, rows = QMenu(self), counted(len(self._rows_with(index)), "row")
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            add_action(menu, caption(f'Change "{title}" in {rows}…'), partial(self.edit, index))
            menu.popup(self.table.viewport().mapToGlobal(point))
