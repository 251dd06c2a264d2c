"""A control for each kind of parameter. It shows what the settings hold, and reports edits."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from ...engine.core.parameters import Parameter, roughly, spelled
from ...engine.errors import LowdimError
from ..model.run_settings import RunSettings
from ..widgets.builders import (
    add_field,
    clear_layout,
    column,
    combo_box,
    form_layout,
    holder,
    ignore_stray_wheel,
    label,
    offer_clearing,
    restyle,
    tooltip,
)

_STEPS = 200


class Control(QWidget):
    dragged = Signal()  # an edit that should remake the map at once
    entered = Signal()  # the Enter key
    editor: QWidget

    def __init__(self, parameter: Parameter, settings: RunSettings) -> None:
        super().__init__()
        self.parameter, self._settings = parameter, settings
        self.setObjectName(parameter.name)
        self.complaint = label("", "finding", wrap=True)
        self._beneath = column(self.complaint, spacing=0)
        self.beneath = holder(self._beneath)  # for the form to put under it, at full width
        self.complaint.hide()

    @property
    def has_more(self) -> bool:
        """Whether anything is `beneath`."""
        return bool(self.complaint.text())

    def refresh(self) -> None:
        name = self.parameter.name
        if not self._settings.is_refused(name):
            self._show(self._settings.value(name))
        if (complaint := self._settings.complaint(name)) != self.complaint.text():
            self.complaint.setText(complaint)
            self.complaint.setVisible(bool(complaint))
            restyle(self.editor, "faulty", bool(complaint))

    def suggest(self, chosen: Any, near: Any) -> None:
        """Hear what the last run used for this parameter, and a sensible value if it used none."""

    def _show(self, value: Any) -> None: ...

    def _set(self, value: Any) -> None:
        self._settings.set(self.parameter.name, value)

    def _hold(self, editor: QWidget) -> None:
        self.editor = editor
        editor.setAccessibleName(self.parameter.label)
        editor.setAccessibleDescription(self.parameter.info.help)
        self.setFocusProxy(editor)
        self.setLayout(column(editor))


class Choice(Control):
    def __init__(self, parameter: Parameter, settings: RunSettings, labels: Sequence[str]) -> None:
        super().__init__(parameter, settings)
        entries: list[tuple[str, Any]] = [("Automatic", None)] if parameter.automatic else []
        entries += [(parameter.caption(choice), choice) for choice in parameter.choices]
        if parameter.kind is bool:
            entries += [("Yes", True), ("No", False)]
        if parameter.info.label_column:
            entries += [(name, name) for name in labels]
        self.box = combo_box()
        for words, value in entries:
            self.box.addItem(words, value)
        self.box.currentIndexChanged.connect(lambda: self._set(self.box.currentData()))
        self._hold(self.box)

    def _show(self, value: Any) -> None:
        self.box.blockSignals(True)
        self.box.setCurrentIndex(max(0, self.box.findData(value)))
        self.box.blockSignals(False)


class Switch(Control):
    def __init__(self, parameter: Parameter, settings: RunSettings) -> None:
        super().__init__(parameter, settings)
        self.box = QCheckBox()
        self.box.clicked.connect(self._set)
        self._hold(self.box)

    def _show(self, value: Any) -> None:
        self.box.setChecked(value)


class Typed(Control):
    """Numbers that are typed, or left blank for automatic. Live ones get a slider each."""

    def __init__(self, parameter: Parameter, settings: RunSettings) -> None:
        super().__init__(parameter, settings)
        self.box = QLineEdit()
        if parameter.automatic:
            offer_clearing(self.box)
        self.box.textEdited.connect(self._enter)
        self.box.returnPressed.connect(self.entered)
        self.sliders: list[QSlider] = []
        self._slider_rows = column()
        self._beneath.addLayout(self._slider_rows)
        self._span = 0.0, 1.0
        self._near: Any = None  # where the sliders stand while the value is automatic
        self._hold(self.box)
        self.suggest(None, None)

    @property
    def has_more(self) -> bool:
        return super().has_more or bool(self.sliders)

    def suggest(self, chosen: Any, near: Any) -> None:
        if self.box.text():
            return
        if self.parameter.automatic:
            hint = "Automatic" if chosen is None else f"Auto: {roughly(chosen)}"
            self.box.setPlaceholderText(hint)
        self._near = near
        self._place_sliders(near)

    def forget_sliders(self) -> None:
        self._make_sliders(0)
        self.suggest(None, None)

    def _show(self, value: Any) -> None:
        if not self._reads_as(value):
            self.box.setText("" if value is None else spelled(value))
            self.box.setCursorPosition(0)
        self._place_sliders(value)

    def _reads_as(self, value: Any) -> bool:
        """Text that is being typed, such as "0.50", must not be rewritten."""
        with suppress(LowdimError):
            return self.parameter.parsed(self.box.text()) == value
        return False

    def _enter(self, text: str) -> None:
        self._settings.enter(self.parameter.name, text)

    def _place_sliders(self, value: Any) -> None:
        moving = any(slider.isSliderDown() or slider.hasFocus() for slider in self.sliders)
        if not self.parameter.info.live or value is None or moving:
            return
        numbers = _listed(value)
        info, size, whole = self.parameter.info, numbers[0], self.parameter.kind is int
        if info.min is not None and info.max is not None and info.max - info.min <= _STEPS:
            self._span = info.min, info.max
        elif not self._span[0] <= size <= self._span[1] or not self.sliders:
            wide = max(size / 4, info.min or 0), size * 2.5
            self._span = (info.min or 1, max(30, 2 * size)) if whole else wide
        if len(self.sliders) != len(numbers):
            self._make_sliders(len(numbers))
        low, high = self._span
        steps = round(high - low) if whole else _STEPS
        for slider, number in zip(self.sliders, numbers, strict=True):
            slider.blockSignals(True)
            slider.setRange(0, steps)
            share = max(number - low, 0) / (high - low or 1)
            slider.setValue(round(steps * share ** (1 / info.slider_power)))
            slider.blockSignals(False)

    def _make_sliders(self, count: int) -> None:
        """One slider goes by its field's name. Several have a name each."""
        clear_layout(self._slider_rows)
        title, info = self.parameter.label, self.parameter.info
        names = [title] if count == 1 else [f"{title} {place + 1}" for place in range(count)]
        if info.part_names and count > 1:
            names = info.part_names(count, self._settings.values)
        self.sliders = [self._new_slider(place, name) for place, name in enumerate(names)]
        form = form_layout()
        form.setVerticalSpacing(0)
        for slider, name in zip(self.sliders, names, strict=True):
            if count == 1:
                form.addRow(slider)
            else:
                add_field(form, name, slider, f"{name}. {info.help}")
        self._slider_rows.addWidget(holder(form))

    def _new_slider(self, place: int, name: str) -> QSlider:
        def slide(step: int) -> None:
            (low, high), held = self._span, self._settings.value(self.parameter.name)
            digits = 0 if self.parameter.kind is int else 2 - math.floor(math.log10(high - low))
            numbers = _listed(held or self._near or [low] * len(self.sliders))
            power = self.parameter.info.slider_power
            number = low + (high - low) * (step / slider.maximum()) ** power
            numbers[place] = round(number, digits) if power == 1 else float(f"{number:.2g}")
            self.box.setText(spelled(numbers))
            self._enter(self.box.text())
            self.dragged.emit()

        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName(name)
        slider.setToolTip(tooltip(self.parameter.info.help))
        slider.valueChanged.connect(slide)
        ignore_stray_wheel(slider)
        return slider


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple | list) else [value]


def control_for(parameter: Parameter, settings: RunSettings, labels: Sequence[str]) -> Control:
    if parameter.kind is bool and not parameter.automatic:
        return Switch(parameter, settings)
    if parameter.choices or parameter.info.label_column or parameter.kind is bool:
        return Choice(parameter, settings, labels)
    return Typed(parameter, settings)
