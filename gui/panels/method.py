"""Choosing a method and its parameters."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QRadioButton, QWidget

from ...engine.errors import LowdimError
from ...engine.registry import DEFAULT_METHOD, Method, all_methods
from ...engine.request import PREPARATION, SHARED
from ..widgets import (
    button,
    clear_layout,
    column,
    combo_box,
    configured,
    holder,
    label,
    row,
    tooltip,
)
from ..workspace import Workspace
from .form import ParameterForm, add_field, form_layout


class MethodPanel(QWidget):
    dragged = Signal()
    run_wanted = Signal()

    def __init__(self, workspace: Workspace, explain: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        self.box = combo_box()
        self.box.setAccessibleName("Method")
        self._when = label("", "muted", wrap=True)
        self.flat, self.solid = configured(QRadioButton("2-D"), checked=True), QRadioButton("3-D")
        self.solid.toggled.connect(self._describe)
        for choice in (self.flat, self.solid):
            choice.clicked.connect(lambda: self.form.forget_lists())
        dims = form_layout()
        add_field(
            dims, "Dimensions", holder(row(self.flat, self.solid, None)), SHARED["dims"].info.help
        )
        self._slot = column(spacing=2)
        heading = row(
            label("METHOD", "heading"),
            None,
            button("About…", explain.trigger, "link", "How this method works."),
        )
        self.setLayout(column(heading, self.box, self._when, dims, self._slot, spacing=4))
        self._items = self._list_methods()
        self._build_form()
        self.box.currentIndexChanged.connect(self._build_form)
        # A value that suited the last data set must not carry over unseen.
        workspace.data_changed.connect(self._build_form)
        workspace.labels_changed.connect(self._offer_labels)
        workspace.prepared_changed.connect(self._suit_data)
        workspace.current_changed.connect(self._suggest)
        workspace.jobs.failed.connect(lambda error: self.form.mark(error))

    @property
    def method(self) -> Method:
        return all_methods()[self.box.currentData()]

    def params(self) -> dict[str, Any]:
        """What to run with: all that differs from the defaults."""
        settings, shown = self._workspace.settings, self._workspace.shown
        params = {
            name: value for name, value in settings.items() if value != PREPARATION[name].default
        }
        params |= self.form.values() | ({"dims": 3} if self.solid.isChecked() else {})
        if params.get("start") == "map" and shown:
            params["start"] = shown.coords
        return params

    def show_params(self, method: str, params: Mapping[str, Any]) -> None:
        self.box.setCurrentIndex(self.box.findData(method))
        (self.solid if params.get("dims", 2) >= 3 else self.flat).setChecked(True)
        from_map = not isinstance(params.get("start", ""), str)
        self.form.set_values({**params, **({"start": "map"} if from_map else {})})
        if self._workspace.data.kind == "table":
            settings = {name: params.get(name, one.default) for name, one in PREPARATION.items()}
            self._workspace.change_settings(**settings)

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
        self.box.setCurrentIndex(items[DEFAULT_METHOD].row())
        return items

    def _suit_data(self) -> None:
        data, prepared = self._workspace.data, self._workspace.prepared
        for name, item in self._items.items():
            method = all_methods()[name]
            objection = method.objection(data, bool(prepared and prepared.space.has_gaps))
            item.setEnabled(not objection)
            item.setToolTip(tooltip(objection or method.when))
            need = "a table" if method.needs_columns else "every distance"
            need = "labels" if data.kind == "table" else need
            item.setText(f"{method.title} (needs {need})" if objection else method.title)
        if not self._items[self.method.name].isEnabled():
            self.box.setCurrentIndex(self._items[DEFAULT_METHOD].row())

    def _offer_labels(self) -> None:
        self._suit_data()
        if self.method.needs_labels:
            self._build_form()

    def _build_form(self) -> None:
        method, data = self.method, self._workspace.data
        shared = {name: one for name, one in SHARED.items() if name != "dims"}
        clear_layout(self._slot)
        for name, preset in method.presets.items() if data.kind == "table" else ():
            tip = ", ".join(f"{key}: {value}" for key, value in preset.items())
            self._slot.addWidget(
                button(f"Run as {name} does", partial(self._use_preset, preset), "link", tip)
            )
        self.form = ParameterForm(method.parameters | shared, list(data.labels))
        self.form.dragged.connect(self.dragged)
        self.form.entered.connect(self.run_wanted)
        self._slot.addWidget(self.form)
        self._describe()
        self._suggest()

    def _use_preset(self, preset: Mapping[str, Any]) -> None:
        try:
            self.show_params(self.method.name, self.params() | dict(preset))
        except LowdimError as error:
            self._workspace.jobs.failed.emit(error)
            return
        self.run_wanted.emit()

    def _describe(self) -> None:
        method = self.method
        planar = self.solid.isChecked() and method.dims[1] < 3
        remarks = [
            method.when,
            "A reconstruction." * ("reconstruction" in method.basis),
            "It makes only 2-D maps." * planar,
        ]
        self._when.setText(" ".join(filter(None, remarks)))
        self.box.setToolTip(tooltip("\n\n".join(filter(None, [method.when, method.basis]))))

    def _suggest(self) -> None:
        run = self._workspace.current
        if run and run.result and run.method is self.method:
            for name, control in self.form.controls.items():
                control.suggest(run.result.params.get(name), run.result.value_near(name))
