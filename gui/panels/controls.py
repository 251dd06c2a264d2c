"""A control for each kind of parameter."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QSpinBox, QWidget

from ...engine.errors import LowdimError
from ...engine.parameters import Parameter, spelled
from ..widgets import clear_layout, column, combo_box, ignore_stray_wheel, restyle, tooltip

_STEPS = 200


class Control(QWidget):
    """`edited` follows any change by the user; `dragged` one that should remake the map at once."""

    edited = Signal()
    dragged = Signal()
    entered = Signal()  # the Enter key
    editor: QWidget

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self.setObjectName(parameter.name)

    def value(self) -> Any:
        """What is entered, or a refusal that names this parameter."""

    def set_value(self, value: Any) -> None:
        """Show a value, without telling anyone."""

    def suggest(self, chosen: Any, near: Any) -> None:
        """Hear what the last run used for this parameter, and a sensible value if it used none."""

    def mark(self, faulty: bool) -> None:
        if bool(self.editor.property("faulty")) != faulty:
            restyle(self.editor, "faulty", faulty)

    def _hold(self, editor: QWidget, *more: Any) -> None:
        self.editor = editor
        editor.setAccessibleName(self.parameter.label)
        editor.setAccessibleDescription(self.parameter.info.help)
        self.setFocusProxy(editor)
        self.setLayout(column(editor, *more, spacing=2))


class Choice(Control):
    def __init__(self, parameter: Parameter, labels: Sequence[str]) -> None:
        super().__init__(parameter)
        self.box = combo_box()
        if parameter.automatic:
            self.box.addItem("Automatic", None)
        for choice in parameter.choices:
            self.box.addItem(parameter.caption(choice), choice)
        for words, state in (("Yes", True), ("No", False)) if parameter.kind is bool else ():
            self.box.addItem(words, state)
        for name in labels if parameter.info.label_column else ():
            self.box.addItem(name, name)
        self.box.currentIndexChanged.connect(self.edited)
        self._hold(self.box)

    def value(self) -> Any:
        return self.box.currentData()

    def set_value(self, value: Any) -> None:
        self.box.blockSignals(True)
        self.box.setCurrentIndex(max(0, self.box.findData(value)))
        self.box.blockSignals(False)


class Switch(Control):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = QCheckBox()
        self.box.clicked.connect(self.edited)
        self._hold(self.box)

    def value(self) -> Any:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)


class Spinner(Control):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        info, whole = parameter.info, parameter.kind is int
        self.box: Any = QSpinBox() if whole else QDoubleSpinBox(decimals=3)
        low, high = -(10**9) if info.min is None else info.min, min(info.max or 10**9, 2**31 - 1)
        self.box.setRange(low + (0.001 if info.above_min and not whole else 0), high)
        self.box.setSingleStep(1 if whole or high - low > 5 else 0.05)
        self.box.setMinimumWidth(60)
        self.box.valueChanged.connect(self.edited)
        self.box.lineEdit().returnPressed.connect(self.entered)
        ignore_stray_wheel(self.box)
        self._hold(self.box)

    def value(self) -> Any:
        return self.box.value()

    def set_value(self, value: Any) -> None:
        self.box.blockSignals(True)
        self.box.setValue(value)
        self.box.blockSignals(False)


class Typed(Control):
    """Numbers that are typed, or left blank for automatic. Live ones get a slider each."""

    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter)
        self.box = QLineEdit(clearButtonEnabled=parameter.automatic)
        self.box.textEdited.connect(self._follow_text)
        self.box.returnPressed.connect(self.entered)
        self.sliders: list[QSlider] = []
        self._slider_rows = column(spacing=0)
        self._span, self._numbers = (0.0, 1.0), list[float]()
        self._hold(self.box, self._slider_rows)
        self.suggest(None, None)

    def value(self) -> Any:
        return self.parameter.parsed(self.box.text())

    def set_value(self, value: Any) -> None:
        self.box.setText("" if value is None else spelled(value))
        if value is None and self.parameter.length is None:
            clear_layout(self._slider_rows)
            self.sliders = []
            self.suggest(None, None)
        self._place_sliders(value)

    def suggest(self, chosen: Any, near: Any) -> None:
        if self.box.text():
            return
        if self.parameter.automatic:
            self.box.setPlaceholderText(
                "Automatic" if chosen is None else f"Auto: {spelled(chosen)}"
            )
        if not any(slider.isSliderDown() or slider.hasFocus() for slider in self.sliders):
            self._place_sliders(near)

    def _follow_text(self) -> None:
        with suppress(LowdimError):
            self._place_sliders(self.value())
        self.edited.emit()

    def _place_sliders(self, value: Any) -> None:
        if not self.parameter.info.live or value is None:
            return
        self._numbers = list(value) if isinstance(value, tuple | list) else [value]
        info, size, whole = self.parameter.info, self._numbers[0], self.parameter.kind is int
        if info.min is not None and info.max is not None and info.max - info.min <= _STEPS:
            self._span = info.min, info.max
        elif whole:
            self._span = info.min or 1, max(30, 2 * size)
        elif not self._span[0] < size < self._span[1] or not self.sliders:
            self._span = max(size / 4, info.min or 0), size * 2.5
        if len(self.sliders) != len(self._numbers):
            clear_layout(self._slider_rows)
            self.sliders = [self._new_slider(place) for place in range(len(self._numbers))]
        low, high = self._span
        steps = round(high - low) if whole else _STEPS
        for slider, number in zip(self.sliders, self._numbers, strict=True):
            slider.blockSignals(True)
            slider.setRange(0, steps)
            slider.setValue(round(steps * (number - low) / (high - low or 1)))
            slider.blockSignals(False)

    def _new_slider(self, place: int) -> QSlider:
        def slide(step: int) -> None:
            low, high = self._span
            number = low + (high - low) * step / slider.maximum()
            digits = 0 if self.parameter.kind is int else 2 - math.floor(math.log10(high - low))
            self._numbers[place] = round(number, digits)
            self.box.setText(spelled(self._numbers))
            self.edited.emit()
            self.dragged.emit()

        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(f"{self.parameter.label} {place + 1}")
        slider.setToolTip(tooltip(f"{slider.accessibleName()}. {self.parameter.info.help}"))
        slider.valueChanged.connect(slide)
        ignore_stray_wheel(slider)
        self._slider_rows.addWidget(slider)
        return slider


def control_for(parameter: Parameter, labels: Sequence[str] = ()) -> Control:
    if parameter.kind is bool and not parameter.automatic:
        return Switch(parameter)
    if parameter.choices or parameter.info.label_column or parameter.kind is bool:
        return Choice(parameter, labels)
    plain = parameter.length == 1 and not (parameter.automatic or parameter.info.live)
    return Spinner(parameter) if plain and parameter.kind is not str else Typed(parameter)
