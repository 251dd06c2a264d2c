"""Point size, opacity, palette and shapes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QSlider, QWidget

from ..drawing.colouring import PALETTES, Style
from ..panels.form import add_field
from ..widgets import combo_box, configured
from ..workspace import Workspace


def add_style_fields(form: QFormLayout, workspace: Workspace) -> None:
    style, across = workspace.style, Qt.Orientation.Horizontal
    size, opacity = (
        configured(QSlider(across), minimum=3, maximum=30),
        configured(QSlider(across), minimum=5, maximum=100),
    )
    size.setValue(round(10 * style.size))
    opacity.setValue(round(100 * style.opacity))
    palette, shapes = combo_box(), configured(QCheckBox("One for each group"), checked=style.shapes)
    palette.addItems(list(PALETTES))
    palette.setCurrentText(style.palette)

    def apply() -> None:
        chosen = Style(
            palette.currentText(), size.value() / 10, opacity.value() / 100, shapes.isChecked()
        )
        workspace.recolour(style=chosen)

    for signal in (size.valueChanged, opacity.valueChanged, palette.activated, shapes.toggled):
        signal.connect(apply)
    add_field(form, "Point size", size, "Points are also smaller the more there are.")
    add_field(form, "Opacity", opacity, "Faint points show where they crowd.")
    add_field(form, "Palette", palette, "Colours for groups and for quantities.")
    add_field(form, "Shapes", shapes, "Tells groups apart in black and white too.")


class AppearanceDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Appearance of points", minimumWidth=320)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_style_fields(QFormLayout(self), workspace)
