"""A preview of how a file is read, in which the user can correct it."""

from collections.abc import Callable
from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...engine.data.dataset import Dataset, Role
from ...engine.reading.load import SIMILARITY_RULES
from ...engine.wording import counted
from ..tasks.jobs import Jobs
from ..widgets.builders import cell_text, column, combo_box, configured, label, restyle
from ..widgets.theme import theme

_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "sheet": ("Sheet or array", {}),
    "kind": (
        "Holds",
        {"table": "A table", "distances": "Distances", "similarities": "Similarities"},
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
_MOST_COLUMNS = 200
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
        self.table = configured(
            QTableWidget(), editTriggers=QTableWidget.EditTrigger.NoEditTriggers, wordWrap=False
        )
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setDefaultSectionSize(126)
        self.summary, self._notes = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.data is data or self.corrected.emit(self.data))
        self.finished.connect(lambda: jobs.cancel(_LANE))
        self.setLayout(
            column(
                grid, (self.table, 1), self.summary, self._notes, self.buttons, margin=12, spacing=8
            )
        )
        self.resize(900, 580)
        if data:
            self._show(data)
        else:
            self._reread()

    def change(self, name: str, value: Any) -> None:
        # The columns are others after any of these, so what was said of them no longer holds.
        stale = (
            {name}
            | ({"roles"} if name != "roles" else set())
            | ({"similarity"} if name == "kind" else set())
        )
        self.options = {key: known for key, known in self.options.items() if key not in stale}
        self.options |= {} if value is None else {name: value}
        self._reread()

    def set_role(self, title: str, role: str) -> None:
        roles = self.options.get("roles", {})
        others = {name: known for name, known in roles.items() if not known == role == "name"}
        self.change("roles", others | {title: role})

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
        self._fill("kind", _CHOICES["kind"][1], "similarities" if reading.similarity else data.kind)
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
        self._notes.setText(" ".join(data.notes)[:600])
        if data.kind == "table":
            self._show_cells(list(reading.roles), reading.preview, list(reading.roles.values()))
        else:
            cells = [
                [name, *map(cell_text, row)]
                for name, row in zip(data.names, data.numbers[:30, :30], strict=False)
            ]
            self._show_cells(["", *data.names[:30]], cells, [])
        self.previewed.emit()

    def _show_cells(self, titles: list[str], rows: list[list[str]], roles: list[Role]) -> None:
        table, width = self.table, min(len(titles), _MOST_COLUMNS)
        table.setRowCount(0)
        table.setColumnCount(width)
        table.setRowCount(len(rows) + bool(roles))
        table.setHorizontalHeaderLabels(titles[:width])
        for place, role in enumerate(roles[:width]):
            box = combo_box("What this column is used for.")
            box.addItems([one.capitalize() for one in get_args(Role)])
            box.setCurrentText(role.capitalize())
            box.textActivated.connect(
                lambda text, title=titles[place]: self.set_role(title, text.lower())
            )
            table.setCellWidget(0, place, box)
        for line, cells in enumerate(rows, start=bool(roles)):
            for place, text in enumerate(cells[:width]):
                item = QTableWidgetItem(text)
                if roles and roles[place] != "measurement":
                    item.setForeground(
                        QColor(
                            theme.colours.muted
                            if roles[place] == "ignored"
                            else theme.colours.accent
                        )
                    )
                table.setItem(line, place, item)
