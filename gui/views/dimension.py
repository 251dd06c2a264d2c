"""How many dimensions the data has, and whether a map can hold them."""

import math
from collections.abc import Callable

from ...engine.quality.dimension import Dimension, intrinsic_dimension
from ...engine.wording import readable
from ..drawing.graphs import chart_graph
from ..drawing.printing.drawing import Drawing
from ..drawing.screen.plots import Plot
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, column, label, row


class DimensionView(View):
    def __init__(self, model: Model, jobs: Jobs, sweep_dims: Callable[[], None]) -> None:
        super().__init__(model, jobs)
        self.verdict, self.estimates = label("", "strong", wrap=True), label(wrap=True)
        self._notes, self._elbow = label("", "muted", wrap=True), Plot()
        sweep = button(
            "Plot the chosen method's error against the number of axes…", sweep_dims, "link"
        )
        text = column(self.verdict, self.estimates, self._notes, row(sweep, None), None, margin=4)
        self.setLayout(row((text, 3), (self._elbow, 2), margin=4))
        self.watch(self._estimate, self.session.prepared_changed, self.session.rows_changed)

    def figures(self) -> dict[str, Drawing]:
        return {"Intrinsic dimension": drawing} if (drawing := self._elbow.drawing()) else {}

    def _estimate(self) -> None:
        self.verdict.setText(self.session.objection or "Estimating…")
        self.estimates.clear()
        self._notes.clear()
        self._elbow.fill(None)
        self.jobs.cancel("dimension")
        if prepared := self.session.prepared:
            self.jobs.start("dimension", lambda: intrinsic_dimension(prepared), self._show)

    def _show(self, found: Dimension) -> None:
        estimates = {
            "Dimensions among each row's two nearest (TwoNN)": found.two_nn,
            "Among its twenty nearest (maximum likelihood)": found.likelihood,
            "Axes after which the curve falls little (its elbow)": found.elbow or math.nan,
        }
        lines = (
            f"{how}: {readable(one, 2)}" for how, one in estimates.items() if not math.isnan(one)
        )
        self.verdict.setText(found.verdict)
        self.estimates.setText("\n".join(lines))
        self._notes.setText(" ".join(found.notes))
        self._elbow.fill(found.chart and chart_graph(found.chart))
