"""The error curve, and the charts that a method offers."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...engine.core.exhibits import Chart
from ..drawing.figure import Drawing
from ..drawing.plots import Plot, chart_filler, name_axes, pen
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import label, row
from ..widgets.theme import Colours

_MOST_CHARTS = 3


class ProgressView(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.curve = Plot()
        self._charts = [Plot() for _ in range(_MOST_CHARTS)]
        self._hint = label("", "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            row(*((part, 1) for part in (self._hint, self.curve, *self._charts)), margin=4)
        )
        self._titles: list[str] = []
        self.watch(self._rebuild, self.session.current_changed)
        self.watch(self._extend, self.session.shown_changed)

    def figures(self) -> dict[str, Drawing]:
        plots = zip(["Error curve", *self._titles], [self.curve, *self._charts], strict=False)
        return {title: drawing for title, plot in plots if (drawing := plot.drawing())}

    def _rebuild(self) -> None:
        run = self.session.current
        exhibits = run.result.exhibits if run and run.result else ()
        charts = [exhibit for exhibit in exhibits if isinstance(exhibit, Chart)][:_MOST_CHARTS]
        self._titles = [chart.title for chart in charts]
        for place, plot in enumerate(self._charts):
            plot.setVisible(place < len(charts))
            plot.fill(chart_filler(charts[place]) if place < len(charts) else None)
        curved = bool(run and run.history.curve and (len(run.history.curve) > 1 or not run.result))
        self.curve.setVisible(curved)
        self.curve.fill(self._fill_curve if curved else None)
        self._hint.setVisible(not (curved or charts))
        self._hint.setText(
            f"{run.method.title} has no error curve."
            if run
            else "The error curve grows here during a run."
        )

    def _fill_curve(self, plot: pg.PlotItem, colours: Colours) -> None:
        run = self.session.current
        name_axes(plot, colours, "Iteration", run.method.objective or "Error" if run else "")
        plot.plot(pen=pen(colours.accent))
        plot.plot(pen=None, symbol="o", symbolSize=8, symbolBrush=colours.accent, symbolPen=None)
        self._plot_history(plot)

    def _extend(self) -> None:
        if self.curve.filler:
            self._plot_history(self.curve.item)

    def _plot_history(self, plot: pg.PlotItem) -> None:
        run, frame = self.session.current, self.session.shown
        if not (run and frame and run.history.curve):
            return
        curve = run.history.curve[:]
        x, y = np.array(curve[:: len(curve) // 1_000 + 1] + curve[-1:]).T
        line, dot = plot.listDataItems()
        # Errors fall by orders of magnitude, and the small late gains are worth seeing too.
        steep = bool(y.min() > 0 and y.max() > 20 * y.min())
        if steep != plot.getAxis("left").logMode:
            plot.setLogMode(False, steep)
        line.setData(x, y)
        # Left to itself the range changes during the paint, after the axes have been drawn.
        heights = np.log10(y) if steep else y
        plot.getViewBox().setRange(
            xRange=(0, max(x[-1], 10)), yRange=(heights.min(), heights.max())
        )
        dot.setData(*(([frame.iteration], [frame.objective]) if frame.objective else ([], [])))
