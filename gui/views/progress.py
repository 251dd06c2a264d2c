"""The error curves of runs, and the charts that a method offers."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ...engine.arrays import Array
from ...engine.core.exhibits import Chart
from ...engine.preparing.prepare import Prepared
from ...engine.wording import readable
from ..drawing.graphs import Curve, Dots, Graph, chart_graph
from ..drawing.marks.basic import Stroke
from ..drawing.printing.drawing import Drawing
from ..drawing.printing.graphs import graph_drawing
from ..drawing.screen.plots import Plot
from ..model.model import Model
from ..model.runs import RunRecord
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import configured, label, row, tooltip

_MOST_CHARTS = 3
_USUAL_CURVES = 5
# Each can be seen on either theme's paper. After these the lines are dashed.
_COLOURS = ("#3a86e0", "#e08a00", "#12a278", "#cc66a8", "#d9482b", "#8f7ae0", "#8a9a1f", "#22b3c9")
_LEGEND_STYLE = """
QListWidget { border: none; }
QListWidget::indicator:unchecked { width: 11px; height: 11px; border: 1px solid grey; }
"""


class ProgressView(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.curve = Plot()
        self.legend = configured(
            QListWidget(),
            accessibleName="Curves to overlay",
            styleSheet=_LEGEND_STYLE,
            selectionMode=QListWidget.SelectionMode.NoSelection,
            horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff,
            textElideMode=Qt.TextElideMode.ElideMiddle,
        )
        self.legend.itemChanged.connect(self._tick)
        self._charts = [Plot() for _ in range(_MOST_CHARTS)]
        self._hint = label("", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        charts = ((chart, 2) for chart in self._charts)
        self.setLayout(row((self._hint, 1), (self.curve, 3), self.legend, *charts, margin=4))
        self._titles: list[str] = []
        self._listed: list[RunRecord] = []  # those that have a curve
        self.overlaid: list[RunRecord] = []
        self.watch(self._rebuild, self.session.current_changed, self.session.runs_changed)
        self.watch(self._extend, self.session.shown_changed)

    def figures(self) -> dict[str, Drawing]:
        plots = zip(self._titles, self._charts, strict=False)
        curve = {"Error curve": graph_drawing(self._histories())} if self.overlaid else {}
        return curve | {title: drawing for title, plot in plots if (drawing := plot.drawing())}

    def _rebuild(self) -> None:
        run = self.session.current
        exhibits = run.result.exhibits if run and run.result else ()
        charts = [exhibit for exhibit in exhibits if isinstance(exhibit, Chart)][:_MOST_CHARTS]
        self._titles = [chart.title for chart in charts]
        for place, plot in enumerate(self._charts):
            plot.setVisible(place < len(charts))
            plot.fill(chart_graph(charts[place]) if place < len(charts) else None)
        self._listed = [one for one in self.session.runs if _has_curve(one)]
        self.overlaid = self._to_overlay()
        self._fill_legend()
        self.curve.setVisible(bool(self.overlaid))
        self._plot_curves()
        self._hint.setVisible(not self.overlaid and bool(self._listed or not charts))
        if self._listed:
            self._hint.setText("Tick a run to see its error curve.")
        elif run and run.result:
            self._hint.setText(f"{run.method.title} has no error curve.")
        else:
            self._hint.setText("The error curve grows here during a run.")

    def _to_overlay(self) -> list[RunRecord]:
        """The run on show and the latest that share its measure, unless ticked otherwise."""
        current, in_hand = self.session.current, self.session.prepared
        alike = [run for run in self._listed if current and _has_same_error(run, current, in_hand)]
        usual = [current, *alike[-_USUAL_CURVES:]]
        ticks = self.viewing.state.curves
        return [run for run in self._listed if ticks.get(_id_of(run), run in usual)]

    def _fill_legend(self) -> None:
        legend = self.legend
        legend.blockSignals(True)
        while legend.count() > len(self._listed):
            legend.takeItem(legend.count() - 1)
        for place, run in enumerate(self._listed):
            item = legend.item(place) or QListWidgetItem(legend)
            item.setIcon(_swatch(place))
            item.setText(run.name)
            error = f"{run.method.objective or 'Error'} {readable(run.history.curve[-1][1], 4)}"
            item.setToolTip(tooltip(f"{run.name}\n{error if run.result else 'Running…'}"))
            is_on = run in self.overlaid
            item.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
        legend.blockSignals(False)
        legend.setVisible(len(self._listed) > 1 or self._listed != self.overlaid)
        legend.setFixedWidth(
            min(legend.sizeHintForColumn(0) + 24, 18 * self.fontMetrics().height())
        )

    def _tick(self, item: QListWidgetItem) -> None:
        run = self._listed[self.legend.row(item)]
        if run.result:
            is_on = item.checkState() == Qt.CheckState.Checked
            self.viewing.change(curves=self.viewing.state.curves | {run.result.id: is_on})
        self.put_off(self._rebuild)

    def _extend(self) -> None:
        current = self.session.current
        if current and _has_curve(current) and current not in self._listed:
            self._rebuild()
        else:
            self._plot_curves()

    def _plot_curves(self) -> None:
        """With a dot at the frame on show."""
        if not self.overlaid:
            self.curve.fill(None)
            return
        frame = self.session.shown if self.session.current in self.overlaid else None
        at = [[frame.iteration], [frame.objective]] if frame and frame.objective else [[], []]
        graph, dot = self._histories(), Dots(*np.array(at, float), stroke=Stroke(width=8))
        self.curve.fill(replace(graph, series=[*graph.series, dot]))

    def _histories(self) -> Graph:
        curves = []
        for run in self.overlaid:
            turn, place = divmod(self._listed.index(run), len(_COLOURS))
            width = 2.2 if run is self.session.current else 1.3
            title = run.name if len(self.overlaid) > 1 else ""
            stroke = Stroke(title, _COLOURS[place], width, dashed=turn > 0)
            curves.append(Curve(*_thinned(run.history.curve[:]), stroke=stroke))
        measures = {run.method.objective or "Error" for run in self.overlaid}
        errors = np.concatenate([curve.y for curve in curves])
        low, high = float(errors.min()), float(errors.max())
        return Graph(
            "Iteration",
            measures.pop() if len(measures) == 1 else "Own error",
            curves,
            # Errors fall by orders of magnitude, and the small late gains are worth seeing too.
            log_y=low > 0 and high > 20 * low,
            x_range=(0, max(10, *(curve.x.max() for curve in curves))),
            y_range=(low, high),
            counts=True,
        )


def _has_curve(run: RunRecord) -> bool:
    return len(run.history.curve) > (1 if run.result else 0)


def _has_same_error(run: RunRecord, other: RunRecord, in_hand: Prepared | None) -> bool:
    """A run that has not ended is taken to have the distances `in_hand`."""
    first, second = (one.result.fit.prepared if one.result else in_hand for one in (run, other))
    is_alike = run.method.objective == other.method.objective
    return is_alike and bool(first and second and first.has_distances_of(second))


def _swatch(place: int) -> QPixmap:
    swatch = QPixmap(16, 3)
    swatch.fill(Qt.GlobalColor.transparent)
    with QPainter(swatch) as painter:
        for left, width in ((0, 16),) if place < len(_COLOURS) else ((0, 6), (10, 6)):
            painter.fillRect(left, 0, width, 3, QColor(_COLOURS[place % len(_COLOURS)]))
    return swatch


def _id_of(run: RunRecord) -> str:
    return run.result.id if run.result else ""


def _thinned(curve: list) -> Array:
    return np.array(curve[:: len(curve) // 1_000 + 1] + curve[-1:]).T
