"""A file's columns in a list, where any number of them can be given a role at once."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from ...engine.data.dataset import Dataset, Role
from ...engine.wording import counted
from ..widgets.builders import column, combo_box, configured, label, row, selected_rows, tooltip
from ..widgets.text_grid import TextGrid
from ..widgets.theme import theme

# Each role's name, and what it means.
ROLES: dict[Role, tuple[str, str]] = {
    "measurement": ("Measurement", "It is mapped."),
    "label": ("Label", "It describes the rows, as a group or a quantity by its values."),
    "group": ("Label: group", "Each value has a colour of its own."),
    "quantity": ("Label: quantity", "Its values lie on a scale of colours."),
    "name": ("Name", "It names the rows. In a long list, several columns may."),
    "variable": ("Variable", "In a long list, each of its entries becomes a column."),
    "ignored": ("Ignored", "It is not used."),
}


def roles_of(data: Dataset, chosen: Mapping[str, Role], *, joined: bool) -> dict[str, Role]:
    """The file's columns, and then the labels from elsewhere that a second reading would bring."""
    assert data.reading
    roles = dict(data.reading.roles) if data.kind == "table" else {}
    labels = data.labels if joined else data.own_labels or ()
    others = dict.fromkeys([*labels, *(title for title in chosen if "*" not in title)])
    roles |= {title: chosen.get(title, "label") for title in others if title not in roles}
    for title, values in data.labels.items():
        if roles.get(title) == "label":
            roles[title] = "group" if isinstance(values[0], str) else "quantity"
    return roles


def role_colour(role: Role | None) -> str:
    if role == "ignored":
        return theme.colours.muted
    return "" if role == "measurement" else theme.colours.accent


class ColumnRoles(QWidget):
    chosen = Signal(list, str)  # titles, and the role for all of them
    pointed = Signal(str)  # the title of the column to bring into view

    def __init__(self) -> None:
        super().__init__()
        self._roles: dict[str, Role] = {}
        self.shown: list[str] = []
        self.filter = configured(
            QLineEdit(),
            placeholderText="Find and select columns",
            accessibleName="Find and select columns",
            clearButtonEnabled=True,
        )
        self.filter.textChanged.connect(self._filter)
        self.list = configured(
            TextGrid("Columns"),
            selectionBehavior=QTableView.SelectionBehavior.SelectRows,
            showGrid=False,
            textElideMode=Qt.TextElideMode.ElideMiddle,
        )
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.list.selectionModel().currentRowChanged.connect(self._point_at)
        self._count = label("", "muted")
        self.role = configured(combo_box(), accessibleName="Use the selected columns as")
        for role, (name, meaning) in ROLES.items():
            self.role.addItem(name, role)
            self.role.setItemData(
                self.role.count() - 1, tooltip(meaning), Qt.ItemDataRole.ToolTipRole
            )
        self.role.setPlaceholderText("Choose a role")
        self.role.activated.connect(
            lambda: self.chosen.emit(self.selected, self.role.currentData())
        )
        self.setLayout(column(self.filter, (self.list, 1), row(self._count, (self.role, 1))))

    @property
    def selected(self) -> list[str]:
        return [self.shown[place] for place in selected_rows(self.list)]

    def show_roles(self, roles: dict[str, Role]) -> None:
        self._roles = roles
        self._fill()

    def select(self, title: str) -> None:
        if title not in self.shown:
            self.filter.clear()
        if title in self.shown:
            self.list.selectRow(self.shown.index(title))

    def _point_at(self, index: QModelIndex) -> None:
        if index.isValid():
            self.pointed.emit(self.shown[index.row()])

    def _filter(self, text: str) -> None:
        self._fill()
        if text.strip() and self.shown:
            self.list.selectAll()
            self.pointed.emit(self.shown[0])
        else:
            self.list.clearSelection()

    def _fill(self) -> None:
        wanted, roles = self.filter.text().casefold().replace("*", " ").split(), self._roles
        shown = [title for title in roles if all(part in title.casefold() for part in wanted)]
        if shown != self.shown:
            self.list.clearSelection()
        self.shown = shown

        def cell(place: int, part: int) -> tuple[str, str]:
            role = roles[shown[place]]
            return (ROLES[role][0], role_colour(role)) if part else (shown[place], "")

        self.list.fill(["Column", "Used as"], len(shown), cell)
        self.list.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, self.fontMetrics().horizontalAdvance("Label: quantity") + 24)
        self._show_selection()

    def _show_selection(self) -> None:
        titles = self.selected
        roles = {self._roles[title] for title in titles}
        self._count.setText(
            f"Use {counted(len(titles), 'column')} as" if titles else "Select columns"
        )
        self.role.setEnabled(bool(titles))
        self.role.setCurrentIndex(self.role.findData(roles.pop()) if len(roles) == 1 else -1)
