"""A preview of how a file is read, in which the user can correct it."""

from collections.abc import Callable
from textwrap import shorten
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QSpinBox,
    QSplitter,
    QWidget,
)

from ...engine.data.dataset import Dataset, Role
from ...engine.reading.load import SIMILARITY_RULES
from ...engine.wording import counted
from ..tasks.jobs import Jobs
from ..widgets.builders import cell_text, column, combo_box, configured, label, restyle
from ..widgets.text_grid import TextGrid
from .column_roles import ColumnRoles, role_colour, roles_of

_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "sheet": ("Sheet or array", {}),
    "kind": (
        "Holds",
        {
            "table": "A table",
            "long": "A long list",
            "distances": "Distances",
            "similarities": "Similarities",
        },
    ),
    "similarity": ("Distance is", SIMILARITY_RULES),
    "separator": (
        "Separator",
        {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "space": "Space", "|": "|"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": (
        "Encoding",
        {
            name: name
            for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030")
        },
    ),
}
_LANE = "preview"


class ReadingDialog(QDialog):
    """Each change reads the file again in the background. `data` is the latest good reading."""

    previewed = Signal()
    corrected = Signal(object)  # the data, if another reading than the first was accepted

    def __init__(
        self,
        jobs: Jobs,
        read: Callable[..., Dataset],
        options: dict[str, Any],
        data: Dataset | None,
    ) -> None:
        super().__init__()
        configured(self, windowTitle="How the file is read", modal=True)
        self._jobs, self._read, self.options, self.data = jobs, read, dict(options), data
        self._first, self._first_options = data, dict(options)
        self._roles: dict[str, Role] = {}
        self._titles: list[str] = []
        self.boxes: dict[str, QComboBox] = {}
        self.header = configured(
            QSpinBox(),
            minimum=-1,
            maximum=9_999,
            specialValueText="Automatic",
            keyboardTracking=False,
        )
        self.header.setValue(options.get("header", -1))
        self.header.valueChanged.connect(
            lambda line: self.change("header", None if line < 0 else line)
        )
        self.transpose = QCheckBox("Samples are in columns")
        self.transpose.clicked.connect(lambda on: self.change("transpose", on))
        fields: list[tuple[str, QWidget]] = [
            (_CHOICES[name][0], self._box(name)) for name in _CHOICES
        ]
        fields.insert(3, ("Header line (0: none)", self.header))
        grid = configured(QGridLayout(), horizontalSpacing=10, verticalSpacing=4)
        for place, (title, field) in enumerate(fields):
            field.setAccessibleName(title)
            grid.addWidget(label(title, "muted"), place // 4 * 2, place % 4)
            grid.addWidget(field, place // 4 * 2 + 1, place % 4)
        grid.addWidget(self.transpose, 3, 3)
        self.columns = ColumnRoles()
        self.columns.chosen.connect(self.set_role)
        self.columns.pointed.connect(self._scroll_to)
        self.table = configured(
            TextGrid("The first rows"),
            selectionMode=TextGrid.SelectionMode.NoSelection,
            horizontalScrollMode=TextGrid.ScrollMode.ScrollPerItem,
        )
        self.table.horizontalHeader().setDefaultSectionSize(126)
        self.table.horizontalHeader().sectionClicked.connect(self._select)
        self.table.clicked.connect(lambda index: self._select(index.column()))
        panes = configured(QSplitter(), childrenCollapsible=False, handleWidth=10)
        panes.addWidget(self.columns)
        panes.addWidget(self.table)
        panes.setSizes([370, 630])
        self.summary, self._notes = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(self._hand_over)
        self.finished.connect(lambda: jobs.cancel(_LANE))
        self.setLayout(
            column(grid, (panes, 1), self.summary, self._notes, self.buttons, margin=12, spacing=8)
        )
        self.resize(1040, 640)
        if data:
            self._show(data)
        # Only a second reading tells the joined labels from those that were made in the window.
        if not data or "labels" in options:
            self._reread()

    def change(self, name: str, value: Any) -> None:
        # The columns are others after any of these, so what was said of them no longer holds.
        stale = {name, "roles", "similarity"} if name == "kind" else {name, "roles"}
        self.options = {key: known for key, known in self.options.items() if key not in stale}
        if value is not None:
            self.options[name] = value
        self._reread()

    def set_role(self, titles: list[str], role: Role) -> None:
        roles = dict(self.options.get("roles", {}))
        is_long = role == "variable" or "variable" in self._roles.values()
        if "variable" in self._roles.values():
            # One correction must not make the rest of a list be guessed anew.
            parts = ("name", "variable", "measurement")
            roles |= {title: its for title, its in self._roles.items() if its in parts}
        held_by_one_column = ("variable", "measurement") if is_long else ("name",)
        if role in held_by_one_column:
            roles = {title: its for title, its in roles.items() if its != role}
        self.change("roles", roles | dict.fromkeys(titles, role))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.columns.filter.hasFocus():
            self.columns.role.setFocus()  # What was found is yet to be given a role.
        else:
            super().keyPressEvent(event)

    def _hand_over(self) -> None:
        if not self._first or self.options != self._first_options:
            self.corrected.emit(self.data)

    def _select(self, place: int) -> None:
        self.columns.select(self._titles[place])

    def _box(self, name: str) -> QComboBox:
        box = self.boxes[name] = combo_box()
        self._fill(name, _CHOICES[name][1])
        box.activated.connect(lambda: self.change(name, box.currentData()))
        return box

    def _fill(self, name: str, choices: dict[str, str], inferred: str | None = None) -> None:
        box = self.boxes[name]
        box.clear()
        automatic = inferred in choices and name not in self.options
        box.addItem(f"Auto: {choices[inferred or '']}" if automatic else "Automatic", None)
        for value, words in choices.items():
            box.addItem(words, value)
        box.setCurrentIndex(max(0, box.findData(self.options.get(name))))

    def _reread(self) -> None:
        self._say("Reading…", good=False)
        options = self.options
        self._jobs.start(_LANE, lambda: self._read(**options), self._show, on_error=self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._say(str(error), good=False)
        restyle(self.summary, "faulty", True)
        self.previewed.emit()

    def _say(self, words: str, good: bool) -> None:
        self.summary.setText(words)
        restyle(self.summary, "faulty", False)
        self._notes.clear()
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(good)

    def _show(self, data: Dataset) -> None:
        self.data, reading = data, data.reading
        assert reading
        self._fill("sheet", {name: name for name in reading.sheets}, reading.sheet)
        kind = "long" if "variable" in reading.roles.values() else data.kind
        self._fill("kind", _CHOICES["kind"][1], "similarities" if reading.similarity else kind)
        self._fill("similarity", SIMILARITY_RULES, reading.similarity)
        self.boxes["sheet"].setEnabled(len(reading.sheets) > 1)
        self.boxes["similarity"].setEnabled(bool(reading.similarity))
        self.header.setEnabled(reading.header is not None or "header" in self.options)
        if "header" not in self.options and reading.header is not None:
            self.header.setSpecialValueText(f"Auto: {reading.header or 'none'}")
        self.transpose.setChecked(reading.transposed)
        self.transpose.setEnabled(data.kind == "table")
        rows = counted(len(data), "row")
        shape = f"{rows}, {counted(len(data.columns), 'measurement')}, "
        shape += counted(len(data.labels), "label")
        self._say(shape if data.kind == "table" else f"Distances among {rows}", good=True)
        self._notes.setText(shorten(" ".join(data.notes), 600, placeholder=" …"))
        self._roles = roles_of(data, self.options.get("roles", {}), joined=data is not self._first)
        self.columns.show_roles(self._roles)
        self.columns.setVisible(bool(self._roles))
        self._show_cells(data)
        self.previewed.emit()

    def _show_cells(self, data: Dataset) -> None:
        assert data.reading
        roles, rows = self._roles, data.reading.preview
        if data.kind == "table":
            self._titles = titles = list(data.reading.roles)
        else:
            self._titles = titles = ["", *data.names[:30]]
            top = zip(data.names, data.numbers[:30, :30], strict=False)
            rows, roles = [[name, *map(cell_text, values)] for name, values in top], {}

        def cell(line: int, place: int) -> tuple[str, str]:
            text = rows[line][place] if place < len(rows[line]) else "…"
            return text, role_colour(roles.get(titles[place], "measurement"))

        self.table.fill(titles, len(rows), cell)

    def _scroll_to(self, title: str) -> None:
        if title in self._titles and not self.table.hasFocus():
            self.table.horizontalScrollBar().setValue(self._titles.index(title))
