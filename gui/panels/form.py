"""A form generated from declared parameters."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..model.run_settings import RunSettings
from ..widgets.builders import add_field, button, form_layout
from .controls import control_for


class ParameterForm(QWidget):
    dragged = Signal()
    entered = Signal()

    def __init__(
        self, settings: RunSettings, names: Iterable[str], labels: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self._settings, self._form, self._unfolded = settings, form_layout(), False
        self.setLayout(self._form)
        self.controls = {
            name: control_for(settings.parameters[name], settings, labels) for name in names
        }
        self._more = button("", self._fold, "link", "Parameters that are seldom needed.")
        self._rare = [name for name, one in self.controls.items() if one.parameter.info.rare]
        self._add_rows([name for name in self.controls if name not in self._rare])
        if self._rare:
            self._form.addRow(self._more)
            self._add_rows(self._rare)
        self.refresh()

    def refresh(self) -> None:
        settings = self._settings
        for control in self.controls.values():
            control.refresh()
        self._unfolded |= any(settings.is_given(n) or n == settings.faulty for n in self._rare)
        self._update_rows()

    def _add_rows(self, names: list[str]) -> None:
        for control in map(self.controls.__getitem__, names):
            add_field(self._form, control.parameter.label, control, control.parameter.info.help)
            control.dragged.connect(self.dragged)
            control.entered.connect(self.entered)

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._update_rows()

    def _update_rows(self) -> None:
        self._more.setText("▾ Fewer options" if self._unfolded else "▸ More options")
        for name, control in self.controls.items():
            folded = name in self._rare and not self._unfolded
            self._form.setRowVisible(control, self._settings.applies(name) and not folded)
