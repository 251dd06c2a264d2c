"""One parameter over a range of values: a small map for each, and a curve of their quality."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QToolButton, QWidget

from ...engine.embedding import Embedding
from ...engine.errors import LowdimError
from ...engine.exhibits import Chart
from ...engine.parameters import Parameter, spelled
from ...engine.quality.assess import assess
from ...engine.quality.compare import sweep_values
from ...engine.quality.measures import MEASURES
from ...engine.registry import Method
from ...engine.request import make_request, parameters_for
from ...engine.run import start_run
from ..drawing.plots import Plot, chart_filler
from ..drawing.thumbnail import thumbnail
from ..records import RunRecord, drawable
from ..widgets import button, clear_layout, column, combo_box, configured, label, row, tooltip
from ..workspace import Workspace

_THUMBNAIL = QSize(160, 120)
_ALONG_GRAPH = "Residual variance along the graph"
_LANE = "sweep"


@dataclass(frozen=True, eq=False)
class Trial:
    value: Any
    outcome: Embedding | str
    figures: dict[str, float]
    in_use: bool


def sweepable(method: Method) -> list[Parameter]:
    numeric = (one for one in parameters_for(method).values() if one.kind in (int, float))
    return [one for one in numeric if one.length == 1 or one.kind is int]


class SweepDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        method: Method,
        params: dict[str, Any],
        name: str,
        adopt: Callable[[RunRecord], None],
        export: Callable[[Plot], None],
    ) -> None:
        super().__init__(parent)
        configured(self, windowTitle=f"Sweep: {method.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._method, self._params, self._adopt = workspace, method, params, adopt
        self.trials: list[Trial] = []
        self.tiles: list[QToolButton] = []
        self.parameter, self.measure = combo_box(), combo_box()
        for one in sweepable(method):
            self.parameter.addItem(one.label, one.name)
        self.parameter.setCurrentIndex(self.parameter.findData(name))
        self.parameter.activated.connect(self._start)
        self.measure.activated.connect(self._plot)
        self._grid, self._curve, self._status = (
            configured(QGridLayout(), spacing=6),
            Plot(),
            label("", "muted", wrap=True),
        )
        self._curve.setMinimumHeight(150)
        top = row(
            label("Vary"),
            self.parameter,
            label("Judge by"),
            self.measure,
            button("Export curve…", partial(export, self._curve), "link"),
        )
        self.setLayout(column(top, self._grid, (self._curve, 1), self._status, margin=12))
        self.resize(920, 620)
        self.finished.connect(lambda: workspace.jobs.cancel(_LANE))
        workspace.data_changed.connect(self.reject)
        self._start()

    def _start(self) -> None:
        self.trials, self.tiles = [], []
        clear_layout(self._grid)
        self.measure.clear()
        self._curve.fill(None)
        self._status.setText("Running…")
        self._workspace.jobs.start(
            _LANE,
            partial(self._sweep, parameters_for(self._method)[self.parameter.currentData()]),
            self._add,
            on_error=lambda error: self._status.setText(str(error)),
            on_end=lambda: (
                self.trials
                and self._status.setText(
                    "Click a map to adopt its value. The dashed line marks the value in use."
                )
            ),
        )

    def _sweep(self, parameter: Parameter) -> Iterator[Trial]:
        cache, method, name = self._workspace.cache, self._method, parameter.name
        params = self._params | dict([parameter.info.only_when] if parameter.info.only_when else [])
        usual = start_run(cache, make_request(method.name, params)).finish()
        prepared, current = RunRecord.of("", usual).judged_by(cache), usual.params[name]
        params.pop(parameter.info.instead_of, None)
        for value in sweep_values(parameter, usual.value_near(name), len(prepared.space)):
            try:
                result = start_run(
                    cache, make_request(method.name, params | {name: value})
                ).finish()
            except LowdimError as error:
                yield Trial(value, str(error), {}, False)
                continue
            scores = assess(prepared, result.coords).scores
            figures = {
                MEASURES[key].title: scores[key]
                for key in sorted(scores, key=lambda key: key != "rnx_auc")
            }
            if result.objective is not None:
                figures = {f"Its own error: {method.objective}": result.objective} | figures
            if "residual_variance" in result.details:
                figures = {_ALONG_GRAPH: result.details["residual_variance"]} | figures
            yield Trial(value, result, figures, value == current)

    def _add(self, trial: Trial) -> None:
        tile = configured(
            QToolButton(),
            text=spelled(trial.value) + " (in use)" * trial.in_use,
            iconSize=_THUMBNAIL,
        )
        tile.setProperty("role", "card")
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setFixedSize(_THUMBNAIL + QSize(16, 36))
        if isinstance(result := trial.outcome, str):
            tile.setEnabled(False)
            tile.setText(f"{spelled(trial.value)}: no map")
            tile.setToolTip(tooltip(result))
        else:
            tile.setIcon(
                thumbnail(
                    drawable(result.coords),
                    self._workspace.colouring,
                    _THUMBNAIL,
                    self.devicePixelRatioF(),
                )
            )
            name = f"{self._method.title}, {self.parameter.currentText()} {spelled(trial.value)}"
            tile.clicked.connect(lambda: (self._adopt(RunRecord.of(name, result)), self.accept()))
        self._grid.addWidget(tile, *divmod(len(self.tiles), 5))
        self.tiles.append(tile)
        self.trials.append(trial)
        if not self.measure.count():
            self.measure.addItems(list(trial.figures))
        self._plot()

    def _plot(self) -> None:
        title = self.measure.currentText()
        x = np.array([np.prod(trial.value) for trial in self.trials], float)
        y = np.array([trial.figures.get(title, math.nan) for trial in self.trials])
        marked = next(
            (float(at) for at, trial in zip(x, self.trials, strict=True) if trial.in_use), None
        )
        chart = Chart(
            "",
            self.parameter.currentText(),
            title.rpartition(": ")[2].removesuffix(" along the graph"),
            x,
            y,
            marked=marked,
        )
        self._curve.fill(chart_filler(chart) if np.isfinite(y).any() else None)
