"""A figure's size, its text, its axes and its legend."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSignalBlocker, QSizeF
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from ....engine.statistics.group_wording import GROUP_TEST
from ...drawing.printing.facts import facts_of
from ...drawing.printing.settings import MM_PER_INCH, PRESETS, USUAL_FONTS, Fact, FigureSettings
from ...model.model import Model
from ...widgets.builders import (
    add_field,
    column,
    combo_box,
    configured,
    form_layout,
    holder,
    ignore_stray_wheel,
    label,
    row,
    tooltip,
)

_UNITS = {"mm": (1.0, 1), "cm": (10.0, 2), "in": (MM_PER_INCH, 3)}  # millimetres, and decimals
_AXES = {"As suits the method": None, "With numbers": True, "Without numbers": False}
_LEGENDS = {
    "Where it fits": "auto",
    "Right": "right",
    "Below": "below",
    "Above": "above",
    "Inside": "inside",
    "None": "none",
}
# What each is called, and why it may be missing.
_FACTS: dict[Fact, tuple[str, str]] = {
    "stress": ("Stress", "This method has no stress."),
    "distance": ("Distance", "The distances were given, and have no name."),
    "test": ("Group test", "Test the groups first, in the Groups tab."),
}
_OWN_SIZE = "Another size"
_SIDES = 20, 2_000  # millimetres


class PageForm(QWidget):
    """Its controls show the settings, and never store them."""

    def __init__(self, model: Model, view_name: Callable[[], str]) -> None:
        super().__init__()
        self._model, self._view_name = model, view_name
        self._size = QSizeF()  # of the figure that was last drawn
        self.preset, self.unit, self.font_name = combo_box(), combo_box(), combo_box()
        for name, preset in PRESETS.items():
            self.preset.addItem(f"{name} ({preset['width']:g} mm)", name)
        self.preset.addItem(_OWN_SIZE)
        self.unit.addItems(list(_UNITS))
        self.unit.setCurrentText(str(QSettings().value("figure/unit", "mm")))
        installed = filter(QFontDatabase.isSmoothlyScalable, QFontDatabase.families())
        self.font_name.addItems(list(dict.fromkeys([*USUAL_FONTS, *installed])))
        self.width_box, self.height_box = _number(decimals=9), _number(decimals=9)
        self.fitted = QCheckBox("To suit")
        self.text_size = _number(minimum=4, maximum=72, decimals=1, singleStep=0.5, suffix=" pt")
        self.dpi = _number(minimum=30, maximum=4_800, decimals=0, singleStep=50, suffix=" dpi")
        self._pixels = label("", "muted")
        self.title = QLineEdit(placeholderText="None")
        self.axis_titles = [QLineEdit() for _ in "xyz"]
        self.axes, self.legend, self.grid = _choice(_AXES), _choice(_LEGENDS), QCheckBox("Grid")
        self.facts: dict[Fact, QCheckBox] = {
            fact: QCheckBox(name) for fact, (name, _) in _FACTS.items()
        }
        self._lay_out()
        self._connect()
        model.viewing.figure_changed.connect(self.refresh)

    def refresh(self) -> None:
        now, (unit, decimals) = self._settings, _UNITS[self.unit.currentText()]
        sizes = {name: (one["width"], one["text_size"]) for name, one in PRESETS.items()}
        preset = next((name for name in sizes if sizes[name] == (now.width, now.text_size)), None)
        self.preset.setCurrentIndex(self.preset.findData(preset) if preset else len(PRESETS))
        sides = now.width, now.height or self._size.height()
        for box, side in zip((self.width_box, self.height_box), sides, strict=True):
            if box.decimals() != decimals:
                with QSignalBlocker(box):
                    configured(box, decimals=decimals, singleStep=50 / 10**decimals)
                    box.setRange(*(limit / unit for limit in _SIDES))
            _show_number(box, side / unit)
        self.fitted.setChecked(now.height is None)
        _show_number(self.text_size, now.text_size)
        _show_number(self.dpi, now.dpi)
        across, down = (round(side * now.dpi / MM_PER_INCH) for side in sides)
        self._pixels.setText(f"{across:,} × {down:,}" if down else "")
        if self.font_name.findText(now.font) < 0:
            self.font_name.addItem(now.font)
        self.font_name.setCurrentText(now.font)
        texts = [now.title, *now.axis_titles, "", "", ""]
        for field, text in zip([self.title, *self.axis_titles], texts, strict=False):
            if field.text() != text:
                field.setText(text)
        self.axes.setCurrentIndex(list(_AXES.values()).index(now.axes))
        self.legend.setCurrentIndex(list(_LEGENDS.values()).index(now.legend))
        self.grid.setChecked(now.grid)
        for fact, box in self.facts.items():
            box.setChecked(fact in now.facts and box.isEnabled())

    def show_proof(self, size: QSizeF, axis_titles: list[str], is_map: bool) -> None:
        self._size = size
        for place, field in enumerate(self.axis_titles):
            field.setPlaceholderText(axis_titles[place] if place < len(axis_titles) else "")
            field.setEnabled(place < len(axis_titles))
        self._form.setRowVisible(self.axis_titles[2], len(axis_titles) == 3)
        self.axes.setEnabled(is_map and len(axis_titles) == 2)
        self.grid.setEnabled(len(axis_titles) == 2)
        for fact, box in self.facts.items():
            box.setEnabled(is_map and self._is_known(fact))
            box.setToolTip(tooltip(_FACTS[fact][1] if is_map and not box.isEnabled() else ""))
        self.refresh()

    @property
    def _settings(self) -> FigureSettings:
        return self._model.viewing.state.figure_for(self._view_name())

    def _change(self, **changes: Any) -> None:
        self._model.viewing.change_figure(self._view_name(), **changes)

    def _is_known(self, fact: Fact) -> bool:
        model = self._model
        for staging in map(model.staging, model.viewing.gallery or [None]):
            if fact == "test":
                if any(one.kind == GROUP_TEST for one in staging.analyses):
                    return True
            elif staging.last and any(facts_of(staging, staging.last, [fact])):
                return True
        return False

    def _lay_out(self) -> None:
        self._form = form = form_layout()

        def pair(first: QWidget, second: QWidget) -> QWidget:
            return holder(row((first, 3), (second, 2)))

        untitled = "Type a space for no title."
        for name, field, tip in (
            ("Size", self.preset, "The usual widths in journals, with text that suits them."),
            ("Width", pair(self.width_box, self.unit), "As it will be printed."),
            ("Height", pair(self.height_box, self.fitted), "One that suits wastes no room."),
            ("Text", pair(self.font_name, self.text_size), "Dots and lines grow with the text."),
            ("Resolution", pair(self.dpi, self._pixels), "Of a PNG, and of a crowd of points."),
            ("Title", self.title, "Printed above the figure."),
            ("Title of x", self.axis_titles[0], untitled),
            ("Title of y", self.axis_titles[1], untitled),
            ("Title of z", self.axis_titles[2], untitled),
            ("Axes", holder(row((self.axes, 1), self.grid)), "t-SNE's numbers mean nothing."),
            ("Legend", self.legend, "The key to colours, shapes and lines."),
            ("Print", holder(column(*self.facts.values(), spacing=2)), "Above the map."),
        ):
            add_field(form, name, field, tip)
        form.setRowVisible(self.axis_titles[2], False)
        self.setLayout(column(form, None, margin=4))

    def _connect(self) -> None:
        change = self._change
        self.preset.activated.connect(lambda: change(**PRESETS.get(self.preset.currentData(), {})))
        self.unit.textActivated.connect(self._use_unit)
        self.width_box.valueChanged.connect(partial(self._resize, "width"))
        self.height_box.valueChanged.connect(partial(self._resize, "height"))
        self.fitted.clicked.connect(lambda on: change(height=None if on else self._size.height()))
        self.font_name.textActivated.connect(lambda name: change(font=name))
        self.text_size.valueChanged.connect(lambda size: change(text_size=size))
        self.dpi.valueChanged.connect(lambda dpi: change(dpi=dpi))
        self.title.textEdited.connect(lambda text: change(title=text))
        for field in self.axis_titles:
            field.textEdited.connect(self._retitle)
        self.axes.textActivated.connect(lambda text: change(axes=_AXES[text]))
        self.legend.textActivated.connect(lambda text: change(legend=_LEGENDS[text]))
        self.grid.clicked.connect(lambda on: change(grid=on))
        for fact, box in self.facts.items():
            box.toggled.connect(partial(self._print, fact))

    def _use_unit(self, unit: str) -> None:
        QSettings().setValue("figure/unit", unit)
        self.refresh()

    def _resize(self, side: str, length: float) -> None:
        self._change(**{side: round(length * _UNITS[self.unit.currentText()][0], 3)})

    def _retitle(self) -> None:
        titles = [field.text() for field in self.axis_titles]
        self._change(axis_titles=titles if any(titles) else [])

    def _print(self, fact: Fact, is_on: bool) -> None:
        now = self._settings.facts
        if self.facts[fact].isEnabled() and is_on != (fact in now):
            self._change(facts=[one for one in _FACTS if (is_on if one == fact else one in now)])


def _number(**properties: Any) -> QDoubleSpinBox:
    made = configured(QDoubleSpinBox(), keyboardTracking=False, **properties)
    ignore_stray_wheel(made)
    return made


def _show_number(box: QDoubleSpinBox, value: float) -> None:
    """One that is right already is left, as it may be being typed in."""
    if box.value() != round(value, box.decimals()):
        with QSignalBlocker(box):
            box.setValue(value)


def _choice(choices: dict[str, Any]) -> QComboBox:
    made = combo_box()
    made.addItems(list(choices))
    return made
