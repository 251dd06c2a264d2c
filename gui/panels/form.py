"""A form generated from declared parameters."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from ...engine.errors import LowdimError
from ...engine.parameters import Parameter
from ..widgets import button, label, tooltip
from .controls import Typed, control_for


def form_layout() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=8, verticalSpacing=4)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def add_field(form: QFormLayout, name: str, field: QWidget, tip: str) -> None:
    """Names are all one width, so that the fields of separate forms line up."""
    caption = label(name, wrap=True)
    caption.setFixedWidth(caption.fontMetrics().horizontalAdvance("Neighbours (K)") + 4)
    caption.setMinimumHeight(min(field.sizeHint().height(), caption.fontMetrics().height() + 8))
    for part in (caption, field):
        part.setToolTip(tooltip(tip))
    form.addRow(caption, field)


class ParameterForm(QWidget):
    edited = Signal()
    dragged = Signal()
    entered = Signal()

    def __init__(self, parameters: Mapping[str, Parameter], labels: Sequence[str] = ()) -> None:
        super().__init__()
        self._form, self._unfolded = form_layout(), False
        self.setLayout(self._form)
        self.controls = {name: control_for(one, labels) for name, one in parameters.items()}
        self._more = button("", self._fold, "link", "Parameters that are seldom needed.")
        for rare in (False, True):
            if rare and any(one.info.rare for one in parameters.values()):
                self._form.addRow(self._more)
            for control in self.controls.values():
                parameter = control.parameter
                if parameter.info.rare == rare:
                    add_field(self._form, parameter.label, control, parameter.info.help)
                    if rival := self.controls.get(parameter.info.instead_of):
                        control.edited.connect(partial(rival.set_value, None))
                    control.edited.connect(self._update_rows)
                    if parameter.length is not None:
                        control.edited.connect(self.forget_lists)
                    control.edited.connect(self.edited)
                    control.dragged.connect(self.dragged)
                    control.entered.connect(self.entered)
        self.set_values({})

    def values(self) -> dict[str, Any]:
        """The parameters that apply and differ from their defaults."""
        values = {name: one.value() for name, one in self.controls.items() if self._applies(name)}
        return {
            n: value for n, value in values.items() if value != self.controls[n].parameter.default
        }

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Show `values`, and the default for any that they leave out."""
        for name, control in self.controls.items():
            control.set_value(values.get(name, control.parameter.default))
            self._unfolded |= control.parameter.info.rare and name in values
        self._update_rows()

    def forget_lists(self) -> None:
        """How many numbers a list needs depends on the other parameters."""
        for control in self.controls.values():
            if isinstance(control, Typed) and control.parameter.length is None:
                steering = bool(control.sliders)
                control.set_value(control.parameter.default)
                if steering:
                    # The run brings the sliders back, in their new number.
                    self.dragged.emit()

    def mark(self, error: LowdimError) -> None:
        if control := self.controls.get(error.parameter or ""):
            self._unfolded |= control.parameter.info.rare
            self._update_rows()
            control.mark(True)

    def _applies(self, name: str) -> bool:
        choices = {n: one.value() for n, one in self.controls.items() if not isinstance(one, Typed)}
        return self.controls[name].parameter.applies(choices)

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._update_rows()

    def _update_rows(self) -> None:
        self._more.setText("▾ Fewer options" if self._unfolded else "▸ More options")
        for name, control in self.controls.items():
            folded = control.parameter.info.rare and not self._unfolded
            self._form.setRowVisible(control, self._applies(name) and not folded)
            control.mark(False)
