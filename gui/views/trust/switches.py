"""Switches for the three kinds of ellipse, which are easily taken for each other."""

from PySide6.QtWidgets import QCheckBox, QWidget

from ...drawing.scenes.regions import ELLIPSES, MEANS, REFITS, objection_to_means, region_layers
from ...model.model import Model
from ...widgets.builders import row, tooltip

_SWITCHES = {
    REFITS: ("Rows' regions", "Each holds 95% of a row's refits. Select rows to see theirs."),
    ELLIPSES: (
        "Groups' spread",
        "Would hold 95% of a group's rows if they were normal. More rows do not shrink it.",
    ),
    MEANS: (
        "Confidence of means",
        "Holds a group's true mean on this map 95% of the time. More rows shrink it, but the rows "
        "of one subject count as one.",
    ),
}


class RegionSwitches(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self.switches = {layer: QCheckBox(words) for layer, (words, _) in _SWITCHES.items()}
        for layer, switch in self.switches.items():
            switch.clicked.connect(lambda on, layer=layer: model.viewing.set_layer(layer, on))
        self.setLayout(row(*self.switches.values(), None, spacing=10))

    def refresh(self) -> None:
        staging = self._model.staging()
        layers = region_layers(staging) if staging.result else {}
        objections = {MEANS: objection_to_means(staging) if ELLIPSES in layers else None}
        for layer, switch in self.switches.items():
            objection = objections.get(layer)
            switch.setVisible(layer in layers or bool(objection))
            switch.setEnabled(not objection)
            switch.setChecked(layer in layers and staging.layers.get(layer, layers[layer]))
            switch.setToolTip(tooltip(objection or _SWITCHES[layer][1]))
