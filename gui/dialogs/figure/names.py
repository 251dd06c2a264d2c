"""Choosing which names are drawn."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from ...drawing.camera import Projection
from ...drawing.naming.group_names import tag_key
from ...model.arranging import Arranging
from ...model.view_state import Viewing
from ...widgets.builders import button, column, configured, label, row
from ...widgets.theme import theme

_KEY = Qt.ItemDataRole.UserRole
_KINDS = {"row": "", "mark": " (cross)", "arrow": " (arrow)", "group": " (group)"}


class NameList(QWidget):
    def __init__(self, arranging: Arranging, viewing: Viewing) -> None:
        super().__init__()
        self._arranging, self._viewing = arranging, viewing
        self.search = QLineEdit(placeholderText="Find a name", clearButtonEnabled=True)
        self.list = configured(QListWidget(), accessibleName="Names", uniformItemSizes=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._hint = label("", "muted", wrap=True)
        buttons = row(
            button("Tick all", lambda: self._tick_listed(True), "link"),
            button("Untick all", lambda: self._tick_listed(False), "link"),
            None,
            button("Undo moves", self._undo_moves, "link", "Place dragged names afresh."),
        )
        self.setLayout(column(self.search, (self.list, 1), buttons, self._hint, margin=4))
        self.search.textChanged.connect(self._filter)
        self.list.itemChanged.connect(self._tick)

    @property
    def items(self) -> dict[str, QListWidgetItem]:
        every = map(self.list.item, range(self.list.count()))
        return {item.data(_KEY): item for item in every}

    def show_names(self, views: Sequence[Projection]) -> None:
        """Names keep their places in the list as they are ticked."""
        dropped = dict.fromkeys(self._viewing.state.arrangement.dropped_names)
        names = [name for view in views for name in view.names]
        crowded = dict.fromkeys(name.key for name in names if not name.box)
        tags = [tag_key(tag.text) for view in views for tag in view.tags]
        keys = dict.fromkeys([*crowded, *(name.key for name in names), *tags, *dropped])
        with QSignalBlocker(self.list):
            if keys.keys() != self.items.keys():
                self.list.clear()
                for key in keys:
                    QListWidgetItem(self.list).setData(_KEY, key)
            for key, item in self.items.items():
                kind, _, text = key.partition(":")
                remark = _KINDS.get(kind, "") + (": no room" if key in crowded else "")
                item.setText(" ".join(text.split()) + remark)
                colour = theme.colours.warning if key in crowded else theme.colours.ink
                item.setForeground(QColor(colour))
                is_on = key not in dropped
                item.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
        self._filter()
        if any(name.stands_for > 1 for name in names):
            self._hint.setText("These are a sample. Rows that you select are named first.")
        elif crowded:
            self._hint.setText("Untick some to make room for the rest.")
        else:
            self._hint.setText("" if keys else "No names are drawn. Turn them on under Marks.")

    def _filter(self) -> None:
        sought = self.search.text().casefold()
        for item in self.items.values():
            item.setHidden(sought not in item.text().casefold())

    def _tick(self, item: QListWidgetItem) -> None:
        self._arranging.show_names([item.data(_KEY)], item.checkState() == Qt.CheckState.Checked)

    def _tick_listed(self, is_on: bool) -> None:
        listed = [key for key, item in self.items.items() if not item.isHidden()]
        self._arranging.show_names(listed, is_on)

    def _undo_moves(self) -> None:
        self._arranging.change(moved_names={})
