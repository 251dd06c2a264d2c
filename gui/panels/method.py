"""Choosing a method and its parameters."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QRadioButton, QWidget

from ...engine.core.registry import RECONSTRUCTED, all_methods
from ...engine.core.request import SHARED
from ..model.model import Model
from ..widgets.builders import (
    add_field,
    button,
    clear_layout,
    column,
    combo_box,
    form_layout,
    holder,
    label,
    row,
    tooltip,
)
from .controls import Typed
from .form import ParameterForm


class MethodPanel(QWidget):
    dragged = Signal()
    run_wanted = Signal()

    def __init__(self, model: Model, explain: QAction) -> None:
        super().__init__()
        self._session, self._settings = session, settings = model.session, model.settings
        self.box = combo_box()
        self.box.setAccessibleName("Method")
        self._when = label("", "muted", wrap=True)
        # The third shows a number of axes that came from a sweep or from a stored run.
        self.flat, self.solid, self._other = (QRadioButton(f"{dims}-D") for dims in (2, 3, 4))
        self.flat.clicked.connect(lambda: settings.set("dims", 2))
        self.solid.clicked.connect(lambda: settings.set("dims", 3))
        dims, choices = form_layout(), holder(row(self.flat, self.solid, self._other, None))
        add_field(dims, "Dimensions", choices, SHARED["dims"].info.help)
        self._slot = column(spacing=2)
        about = button("About…", explain.trigger, "link", "How this method works.")
        heading = row(label("METHOD", "heading"), None, about)
        self.setLayout(column(heading, self.box, self._when, dims, self._slot, spacing=4))
        self._items = self._list_methods()
        self._build_form()
        self.box.currentIndexChanged.connect(lambda: settings.choose_method(self.box.currentData()))
        settings.method_changed.connect(self._build_form)
        settings.values_changed.connect(self._refresh)
        settings.lists_outdated.connect(self._renew_sliders)
        session.columns_changed.connect(self._offer_labels)
        session.prepared_changed.connect(self._suit_data)
        session.current_changed.connect(self._suggest)

    def _list_methods(self) -> dict[str, QStandardItem]:
        model, items, family = QStandardItemModel(self.box), {}, ""
        for name, method in all_methods().items():
            if method.family != family:
                family, heading = method.family, QStandardItem(method.family.upper())
                font = heading.font()
                font.setPointSizeF(font.pointSizeF() * 0.8)
                heading.setFont(font)
                heading.setEnabled(False)
                model.appendRow(heading)
            items[name] = QStandardItem(method.title)
            items[name].setData(name, Qt.ItemDataRole.UserRole)
            model.appendRow(items[name])
        self.box.setModel(model)
        return items

    def _suit_data(self) -> None:
        for name, item in self._items.items():
            method = all_methods()[name]
            objection = self._settings.objection(method)
            item.setEnabled(not objection)
            item.setToolTip(tooltip(objection or method.when))
            need = "a table" if method.needs_columns else "every distance"
            need = "labels" if self._session.data.kind == "table" else need
            item.setText(f"{method.title} (needs {need})" if objection else method.title)

    def _offer_labels(self) -> None:
        self._suit_data()
        if self._settings.method.needs_labels:
            self._build_form()

    def _build_form(self) -> None:
        method, data = self._settings.method, self._session.data
        self.box.blockSignals(True)
        self.box.setCurrentIndex(self._items[method.name].row())
        self.box.blockSignals(False)
        clear_layout(self._slot)
        for name, preset in method.presets.items() if data.kind == "table" else ():
            tip = ", ".join(f"{key}: {value}" for key, value in preset.items())
            self._slot.addWidget(
                button(f"Run as {name} does", partial(self._use_preset, preset), "link", tip)
            )
        names = [name for name in (*method.parameters, *SHARED) if name != "dims"]
        self.form = ParameterForm(self._settings, names, list(data.labels))
        self.form.dragged.connect(self.dragged)
        self.form.entered.connect(self.run_wanted)
        self._slot.addWidget(self.form)
        self._refresh()
        self._suggest()

    def _use_preset(self, preset: Mapping[str, Any]) -> None:
        for name, value in preset.items():
            self._settings.set(name, value)
        self.run_wanted.emit()

    def _refresh(self) -> None:
        method, dims = self._settings.method, self._settings.value("dims")
        self.form.refresh()
        self._other.setText(f"{dims}-D")
        self._other.setVisible(dims not in (2, 3))
        {2: self.flat, 3: self.solid}.get(dims, self._other).setChecked(True)
        remarks = [method.when]
        if method.basis.startswith(RECONSTRUCTED):
            remarks.append("A reconstruction.")
        if dims > 2 == method.dims[1]:
            remarks.append("It makes only 2-D maps.")
        self._when.setText(" ".join(remarks))
        self.box.setToolTip(tooltip("\n\n".join(filter(None, [method.when, method.basis]))))

    def _renew_sliders(self) -> None:
        for control in self.form.controls.values():
            if isinstance(control, Typed) and control.parameter.length is None and control.sliders:
                control.forget_sliders()
                # The run brings them back, in their new number.
                self.dragged.emit()

    def _suggest(self) -> None:
        run = self._session.current
        if run and run.result and run.method is self._settings.method:
            for name, control in self.form.controls.items():
                control.suggest(run.result.params.get(name), run.result.value_near(name))
