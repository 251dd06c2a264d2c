"""Point size, opacity, palette and shapes."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSlider

from ..drawing.colours.palettes import PALETTES
from ..model.view_state import Viewing
from ..widgets.builders import add_field, combo_box, configured


def add_style_fields(form: QFormLayout, viewing: Viewing) -> None:
    style, across = viewing.state.style, Qt.Orientation.Horizontal
    size = configured(QSlider(across), minimum=3, maximum=30)
    opacity = configured(QSlider(across), minimum=5, maximum=100)
    size.setValue(round(10 * style.size))
    opacity.setValue(round(100 * style.opacity))
    palette, shapes = combo_box(), configured(QCheckBox("One for each group"), checked=style.shapes)
    palette.addItems(list(PALETTES))
    palette.setCurrentText(style.palette)

    def change(**chosen: Any) -> None:
        viewing.change(style=replace(viewing.state.style, **chosen))

    size.valueChanged.connect(lambda tenths: change(size=tenths / 10))
    opacity.valueChanged.connect(lambda percent: change(opacity=percent / 100))
    palette.textActivated.connect(lambda name: change(palette=name))
    shapes.toggled.connect(lambda shown: change(shapes=shown))
    add_field(form, "Point size", size, "Points are also smaller the more there are.")
    add_field(form, "Opacity", opacity, "Faint points show where they crowd.")
    add_field(form, "Palette", palette, "Colours for groups and for quantities.")
    add_field(form, "Shapes", shapes, "Tells groups apart in black and white too.")


class AppearanceDialog(QDialog):
    def __init__(self, viewing: Viewing) -> None:
        super().__init__()
        configured(self, windowTitle="Appearance of points", minimumWidth=320)
        add_style_fields(QFormLayout(self), viewing)
