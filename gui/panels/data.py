"""The open data: what it is, what colours it, and how it is prepared."""

from PySide6.QtGui import QAction, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from ...engine.request import PREPARATION
from ...engine.wording import counted
from ..widgets import button, column, combo_box, elided_label, label, row
from ..workspace import Workspace
from .form import ParameterForm, add_field, form_layout

_MOST_COLUMNS = 2_000
ERROR_KEY = ("error", "Each point's error")


class DataPanel(QWidget):
    def __init__(self, workspace: Workspace, correct_reading: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        self._title, self._size = elided_label("strong"), elided_label("muted")
        self._correct = button(
            "Columns…",
            correct_reading.trigger,
            "link",
            "See how the file was read, and correct it.",
        )
        self.colour = combo_box()
        self._keys: list[tuple[str, str]] = []
        self.colour.currentIndexChanged.connect(lambda place: workspace.recolour(self._keys[place]))
        colour_row = form_layout()
        add_field(
            colour_row,
            "Colour by",
            self.colour,
            "A label, a column, or how badly each point is placed.",
        )
        self.form = ParameterForm(PREPARATION)
        self.form.edited.connect(self._share_settings)
        heading = row(label("DATA", "heading"), None, self._correct)
        self.setLayout(column(heading, self._title, self._size, colour_row, self.form, spacing=4))
        workspace.labels_changed.connect(self._describe)
        workspace.look_changed.connect(self._show_colour)
        workspace.settings_changed.connect(lambda: self.form.set_values(workspace.settings))
        workspace.jobs.failed.connect(self.form.mark)

    def _share_settings(self) -> None:
        self._workspace.change_settings(
            **{name: one.value() for name, one in self.form.controls.items()}
        )

    def _describe(self) -> None:
        data = self._workspace.data
        table = data.kind == "table"
        self._title.setText(data.title)
        rows = counted(len(data), "row")
        self._size.setText(
            f"{rows} × {counted(len(data.columns), 'column')}"
            if table
            else f"Distances among {rows}"
        )
        self._correct.setVisible(data.reading is not None)
        self.form.setVisible(table)
        self._keys = [("none", "Nothing"), *(("label", name) for name in data.labels), ERROR_KEY]
        self._keys += [("column", name) for name in data.columns[:_MOST_COLUMNS]]
        model = QStandardItemModel(self.colour)
        for kind, name in self._keys:
            model.appendRow(
                QStandardItem(name if table or kind != "column" else f"Distance to {name}")
            )
        self.colour.blockSignals(True)
        self.colour.setModel(model)
        self.colour.blockSignals(False)
        self._show_colour()

    def _show_colour(self) -> None:
        key = self._workspace.colour_by
        self.colour.blockSignals(True)
        self.colour.setCurrentIndex(self._keys.index(key) if key in self._keys else 0)
        self.colour.blockSignals(False)
