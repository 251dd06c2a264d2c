"""What was inferred, repaired or chosen, with a way to overrule the likeliest choices."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ..widgets import button, column, elided_label, label, row, tooltip
from ..workspace import Workspace


class NotesBar(QWidget):
    def __init__(
        self, workspace: Workspace, keep_units: Callable[[], None], transpose: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace, self._open = workspace, False
        self.notes: list[str] = []
        self._heading, self._line = label("NOTES", "heading"), elided_label()
        self._full = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._full.setFixedHeight(6 * self.fontMetrics().height())
        self._full.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.keep_units = button(
            "Keep units", keep_units, "link", "Map the columns as they are, without standardising."
        )
        self.transpose = button(
            "Map the columns", transpose, "link", "Take each column as a sample."
        )
        self._more = button("", self._toggle, "link")
        self._heading.setMinimumHeight(self._more.sizeHint().height())
        line = row(self._heading, (self._line, 1), self.keep_units, self.transpose, self._more)
        self.setLayout(column(line, self._full, spacing=2))
        workspace.prepared_changed.connect(self._refresh)
        workspace.current_changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _toggle(self) -> None:
        self._open = not self._open
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        result, prepared = workspace.current and workspace.current.result, workspace.prepared
        own = result.notes if result else prepared.notes if prepared else []
        shared = result.fit.prepared.notes if result else own
        # What the method says comes first, as it is the newest.
        newest = [note for note in own if note not in shared]
        self.notes = list(
            dict.fromkeys(
                filter(None, [workspace.objection, *newest, *shared, *workspace.data.notes])
            )
        )
        text = "  ".join(" ".join(note.split()) for note in self.notes)
        self._line.setText(text or "Nothing was changed or inferred.")
        self._line.setToolTip(tooltip("\n".join(self.notes)))
        self._full.setPlainText("\n".join(f"• {note}" for note in self.notes))
        long = self.fontMetrics().horizontalAdvance(text) > 0.7 * self.width()
        self._full.setVisible(self._open and long)
        self._more.setVisible(long)
        self._more.setText("Hide" if self._open else f"Show all {len(self.notes)}")
        standardised = prepared and prepared.settings["scale"] == "standard"
        self.keep_units.setVisible(bool(standardised and workspace.settings["scale"] == "auto"))
        self.transpose.setVisible(
            bool(workspace.data.reading and workspace.data.reading.may_be_transposed)
        )
