"""One parameter over a range of values: a small map for each, and a curve of their quality."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QToolButton

from ...engine.core.embedding import Embedding
from ...engine.core.exhibits import Chart
from ...engine.core.parameters import roughly
from ...engine.core.request import Request
from ...engine.quality.measures import MEASURES
from ...engine.quality.sweep import Trial, sweepable, trials
from ..drawing.frames import Snapshot
from ..drawing.graphs import chart_graph
from ..drawing.printing.drawing import Drawing
from ..drawing.screen.plots import Plot
from ..drawing.screen.thumbnail import thumbnail
from ..model.model import Model
from ..tasks.jobs import Jobs
from ..widgets.builders import (
    button,
    clear_layout,
    column,
    combo_box,
    configured,
    label,
    row,
    tooltip,
)

_THUMBNAIL = QSize(160, 120)
_ALONG_GRAPH = "Residual variance along the graph"
_LANE = "sweep"
_HINT = "Click a map to adopt its value. The dashed line marks the value in use."


class SweepDialog(QDialog):
    def __init__(
        self,
        model: Model,
        jobs: Jobs,
        request: Request,
        name: str,
        adopt: Callable[[Embedding], None],
        export: Callable[[Drawing], None],
    ) -> None:
        super().__init__()
        method = request.method
        configured(self, windowTitle=f"Sweep: {method.title}")
        self._model, self._jobs, self._request, self._adopt = model, jobs, request, adopt
        self.trials: list[Trial] = []
        self.tiles: list[QToolButton] = []
        self.parameter, self.measure = combo_box(), combo_box()
        for one in sweepable(method):
            self.parameter.addItem(one.label, one.name)
        self.parameter.setCurrentIndex(self.parameter.findData(name))
        self.parameter.activated.connect(self._start)
        self.measure.activated.connect(self._plot)
        self._grid = configured(QGridLayout(), spacing=6)
        self._curve, self._status = Plot(), label("", "muted", wrap=True)
        self._curve.setMinimumHeight(150)
        exporting = button("Export curve…", partial(self._export, export), "link")
        top = row(label("Vary"), self.parameter, label("Judge by"), self.measure, exporting)
        self.setLayout(column(top, self._grid, (self._curve, 1), self._status, margin=12))
        self.resize(920, 620)
        self.finished.connect(lambda: jobs.cancel(_LANE))
        model.session.rows_changed.connect(self.reject)
        self._start()

    def _start(self) -> None:
        self.trials, self.tiles = [], []
        clear_layout(self._grid)
        self.measure.clear()
        self._curve.fill(None)
        self._status.setText("Running…")
        cache, request = self._model.session.cache, self._request
        varied = self.parameter.currentData()
        work = partial(trials, cache, request.method.name, varied, request.given)
        self._jobs.start(_LANE, work, self._add, on_error=self._refuse, on_end=self._end)

    def _refuse(self, error: Exception) -> None:
        self._status.setText(str(error))

    def _end(self) -> None:
        if self.trials:
            self._status.setText(_HINT)

    def _choose(self, result: Embedding) -> None:
        self._adopt(result)
        self.accept()

    def _export(self, export: Callable[[Drawing], None]) -> None:
        if drawing := self._curve.drawing():
            export(drawing)

    def _add(self, trial: Trial) -> None:
        value = roughly(trial.value)
        tile = configured(
            QToolButton(),
            text=f"{value} (in use)" if trial.in_use else value,
            iconSize=_THUMBNAIL,
        )
        tile.setProperty("role", "card")
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setFixedSize(_THUMBNAIL + QSize(16, 36))
        if isinstance(result := trial.outcome, str):
            tile.setEnabled(False)
            tile.setText(f"{value}: no map")
            tile.setToolTip(tooltip(result))
        else:
            look = replace(self._model.staging(), turn=None), _THUMBNAIL, self.devicePixelRatioF()
            tile.setIcon(thumbnail(Snapshot.of(result), *look))
            tile.clicked.connect(lambda: self._choose(result))
        self._grid.addWidget(tile, *divmod(len(self.tiles), 5))
        self.tiles.append(tile)
        self.trials.append(trial)
        if not self.measure.count():
            self.measure.addItems(list(self._figures(trial)))
        self._plot()

    def _figures(self, trial: Trial) -> dict[str, float]:
        """What a trial can be judged by, the most telling first."""
        if isinstance(result := trial.outcome, str):
            return {}
        figures = {}
        if "residual_variance" in result.details:
            figures[_ALONG_GRAPH] = result.details["residual_variance"]
        if result.objective is not None:
            figures[f"Its own error: {self._request.method.objective}"] = result.objective
        return figures | {MEASURES[key].title: trial.scores[key] for key in ("rnx_auc", *MEASURES)}

    def _plot(self) -> None:
        title = self.measure.currentText()
        x = np.array([np.prod(trial.value) for trial in self.trials], float)
        y = np.array([self._figures(trial).get(title, math.nan) for trial in self.trials])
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
        self._curve.fill(chart_graph(chart) if np.isfinite(y).any() else None)
