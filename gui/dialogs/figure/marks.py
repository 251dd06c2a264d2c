"""What is drawn on a map, and how its points look."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from ...drawing.scenes.layers import layer_states
from ...model.model import Model
from ...widgets.builders import caption, clear_layout, column, form_layout
from ..appearance import add_style_fields


class MarksForm(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._list = model, column(spacing=3)
        self.layers: dict[str, QCheckBox] = {}
        add_style_fields(form := form_layout(), model.viewing)
        self.setLayout(column(self._list, form, None, margin=4, spacing=12))
        model.viewing.look_changed.connect(self._refresh)
        model.session.runs_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        model, frame = self._model, self._model.session.shown
        states = layer_states(model.staging(), frame.exhibits if frame else ())
        if list(states) != list(self.layers):
            clear_layout(self._list)
            self.layers = {title: QCheckBox(caption(title)) for title in states}
            for title, box in self.layers.items():
                box.clicked[bool].connect(partial(model.viewing.set_layer, title))  # type: ignore
                self._list.addWidget(box)
        for title, box in self.layers.items():
            box.setChecked(states[title])
