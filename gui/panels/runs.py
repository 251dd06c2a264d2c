"""The list of runs."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from ..model.runs import RunRecord
from ..model.session import Session
from ..widgets.builders import column, configured, label, tooltip
from ..widgets.theme import theme

_ONLY_THIS_ROW = (
    QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
)


class RunsPanel(QWidget):
    def __init__(
        self, session: Session, fill_menu: Callable[[QMenu, list[RunRecord]], None]
    ) -> None:
        super().__init__()
        self._session, self._fill_menu = session, fill_menu
        self._listed: list[RunRecord] = []
        self.tree = tree = configured(
            QTreeWidget(), columnCount=2, headerHidden=True, rootIsDecorated=False
        )
        tree.setAccessibleName("Runs")
        tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tree.setMinimumHeight(60)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setLayout(column(label("RUNS", "heading"), tree, spacing=4))
        tree.itemSelectionChanged.connect(self._pick)
        tree.itemChanged.connect(self._take_name)
        tree.itemDoubleClicked.connect(lambda item: tree.editItem(item, 0))
        tree.customContextMenuRequested.connect(self._show_menu)
        self._session.runs_changed.connect(self._list)
        self._session.current_changed.connect(self._list)

    def chosen(self) -> list[RunRecord]:
        return [
            self._listed[self.tree.indexOfTopLevelItem(item)] for item in self.tree.selectedItems()
        ]

    def rename(self, record: RunRecord) -> None:
        if record in self._listed and (item := self.tree.topLevelItem(self._listed.index(record))):
            self.tree.editItem(item, 0)

    def _list(self) -> None:
        tree, runs, current = self.tree, self._session.runs, self._session.current
        tree.blockSignals(True)
        if runs != self._listed:
            tree.clear()
            tree.addTopLevelItems([QTreeWidgetItem() for _ in runs])
            self._listed = list(runs)
        for place, run in enumerate(runs):
            item = tree.topLevelItem(place)
            assert item
            item.setText(0, run.name)
            item.setText(1, _outcome(run))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(1, QColor(theme.colours.muted))
            item.setToolTip(0, tooltip(f"{run.method.title}\n{run.settings}"))
            item.setToolTip(1, tooltip(run.method.objective))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            if run is current and not item.isSelected():
                tree.setCurrentItem(item, 0, _ONLY_THIS_ROW)
        tree.blockSignals(False)

    def _pick(self) -> None:
        chosen = self.chosen()
        if len(chosen) == 1 and chosen[0] is not self._session.current:
            self._session.set_current(chosen[0])

    def _take_name(self, item: QTreeWidgetItem) -> None:
        record = self._listed[self.tree.indexOfTopLevelItem(item)]
        self._session.rename_run(record, item.text(0))

    def _show_menu(self, point: QPoint) -> None:
        if chosen := [run for run in self.chosen() if run.result]:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill_menu(menu, chosen)
            menu.popup(self.tree.viewport().mapToGlobal(point))


def _outcome(run: RunRecord) -> str:
    if not run.result:
        return "…"
    error = "" if run.result.objective is None else f"{run.result.objective:.4g}"
    return f"stopped  {error}".strip() if run.stopped else error
