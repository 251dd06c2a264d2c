"""Choosing a method and its parameters."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.core.registry import DEFAULT_METHOD, RECONSTRUCTED, all_methods, methods_by_heading
from ...engine.core.request import SHARED
from ..model.model import Model
from ..widgets.builders import (
    button,
    clear_layout,
    column,
    combo_box,
    configured,
    label,
    restyle,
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
        self._session = session = model.session
        self._settings = settings = model.settings
        self.box = combo_box()
        self.box.setAccessibleName("Method")
        self._when = label("", "muted", wrap=True)
        self.dims = combo_box(SHARED["dims"].info.help)
        configured(self.dims, accessibleName="Dimensions", minimumContentsLength=3)
        self.dims.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.dims.currentIndexChanged.connect(lambda: settings.set("dims", self.dims.currentData()))
        self.run_button = button("Run", self.run_wanted.emit, "primary", "Make the map (Ctrl+R).")
        self._slot = column(spacing=2)
        about = button("About…", explain.trigger, "link", "How this method works.")
        heading = row(label("METHOD", "heading"), None, about, self.dims)
        choosing = row((self.box, 1), self.run_button)
        # The remarks come last, so that no control moves when they come and go.
        self.setLayout(column(heading, choosing, self._slot, self._when, spacing=3))
        self._items = self._list_methods()
        self._build_form()
        self.box.currentIndexChanged.connect(lambda: settings.choose_method(self.box.currentData()))
        settings.method_changed.connect(self._build_form)
        settings.values_changed.connect(self._refresh)
        settings.lists_outdated.connect(self._renew_sliders)
        session.columns_changed.connect(self._offer_labels)
        session.prepared_changed.connect(self._suit_data)
        session.current_changed.connect(self._suggest)
        session.runs_changed.connect(self._remark)

    def _list_methods(self) -> dict[str, QStandardItem]:
        model, items = QStandardItemModel(self.box), {}
        (bold := self.font()).setBold(True)
        for title, methods in methods_by_heading().items():
            if items:  # The usual few need no heading.
                heading = QStandardItem(title.upper())
                heading.setEnabled(False)
                heading.setFont(bold)
                model.appendRow(heading)
            for method in methods:
                item = items[method.name] = QStandardItem(method.title)
                item.setData(method.name, Qt.ItemDataRole.UserRole)
                model.appendRow(item)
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
        method = self._settings.method
        self.form.refresh()
        self._offer_dims()
        self.box.setToolTip(tooltip("\n\n".join(filter(None, [method.when, method.basis]))))
        self._remark()

    def _offer_dims(self) -> None:
        box, (fewest, most) = self.dims, self._settings.method.dims
        box.blockSignals(True)
        if (box.itemData(0), box.itemData(box.count() - 1)) != (fewest, most):
            box.clear()
            for dims in range(fewest, most + 1):
                box.addItem(f"{dims}-D", dims)
        box.setCurrentIndex(self._settings.value("dims") - fewest)
        box.blockSignals(False)
        box.setEnabled(fewest < most)
        if (is_faulty := self._settings.faulty == "dims") != bool(box.property("faulty")):
            restyle(box, "faulty", is_faulty)

    def _remark(self) -> None:
        """What a method is for is told until it has been tried."""
        method = self._settings.method
        tried = {DEFAULT_METHOD, *(run.method.name for run in self._session.runs)}
        remarks = [] if method.name in tried else [method.when]
        if method.basis.startswith(RECONSTRUCTED):
            remarks.append("A reconstruction.")
        self._when.setText(" ".join(remarks))
        self._when.setVisible(bool(remarks))

    def _renew_sliders(self) -> None:
        for control in self.form.controls.values():
            if isinstance(control, Typed) and control.parameter.length is None and control.sliders:
                control.forget_sliders()
                # The run brings them back, in their new number.
                self.dragged.emit()
        self.form.update_rows()

    def _suggest(self) -> None:
        run = self._session.current
        if run and run.result and run.method is self._settings.method:
            for name, control in self.form.controls.items():
                control.suggest(run.result.params.get(name), run.result.value_near(name))
            self.form.update_rows()
