"""Each pair's distance on the map against that in the data. Brushing shows pairs on the map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QGraphicsRectItem

from ...engine.core.embedding import Embedding
from ...engine.core.registry import Aim, method_of
from ...engine.quality.shepard import Shepard, shepard
from ..drawing.graphs import Graph
from ..drawing.marks.basic import Stroke
from ..drawing.printing.drawing import Drawing
from ..drawing.scenes.staging import Highlight
from ..drawing.screen.plots import Plot
from ..drawing.shepard import FEW_PAIRS, has_same_units, shepard_graph
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import label, row
from ..widgets.theme import theme

_MOST_DRAWN = 300
_USUAL_READING = "The closer they keep to it, the better their order is kept."
_READINGS: dict[Aim, str] = {
    "geodesics": "The data's distances here are straight ones, which this method does not try to "
    "keep: unrolling lifts pairs far up. The faults are pairs low down on the right.",
    "neighbourhoods": "This method aims at near pairs, so wide scatter is usual. "
    "The faults are pairs high on the far left, or at the very bottom on the right.",
}


@dataclass(frozen=True, eq=False)
class _Diagram:
    result: Embedding
    pairs: Shepard
    graph: Graph

    @classmethod
    def of(cls, result: Embedding) -> "_Diagram":
        pairs = shepard(result.fit.prepared, result.coords)
        return cls(result, pairs, shepard_graph(result, pairs))


class ShepardView(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.plot, self._text = Plot(), label("", "muted", wrap=True)
        self.plot.setCursor(Qt.CursorShape.CrossCursor)
        self._text.setFixedWidth(300)
        self.setLayout(row((self.plot, 1), self._text, margin=4))
        self.diagram: _Diagram | None = None
        self._box = QGraphicsRectItem()
        self.plot.box.addItem(self._box, ignoreBounds=True)
        self.plot.box.mouseDragEvent = self._drag  # type: ignore
        self.plot.box.mouseClickEvent = lambda ev: self.brush(QRectF())
        self.session.current_changed.connect(self._forget)
        self.watch(self._measure, self.session.current_changed)

    def figures(self) -> dict[str, Drawing]:
        return {"Shepard diagram": drawing} if (drawing := self.plot.drawing()) else {}

    def brush(self, area: QRectF) -> None:
        self._outline(area)
        found = []
        if self.diagram and not area.isEmpty():
            pairs = self.diagram.pairs
            first, last = np.searchsorted(pairs.in_data, [area.left(), area.right()])
            lengths = pairs.on_map[first:last]
            inside = first + np.flatnonzero((lengths >= area.top()) & (lengths <= area.bottom()))
            some = inside[:: len(inside) // _MOST_DRAWN + 1]
            title = f"{len(inside):,} brushed pairs"
            if len(some) < len(inside):
                title += f" ({len(some)} drawn)"
            rows = np.column_stack([pairs.first[some], pairs.second[some]])
            found = [Highlight(rows, Stroke(title, "warning", opacity=0.6))] if len(rows) else []
        self.viewing.highlight("shepard", found)

    def _outline(self, area: QRectF) -> None:
        self._box.setPen(pg.mkPen(theme.colours.ink))
        self._box.setZValue(10)
        self._box.setRect(area)

    def _drag(self, event: Any, axis: Any = None) -> None:
        event.accept()
        corners = (self.plot.box.mapToView(point) for point in (event.buttonDownPos(), event.pos()))
        (self.brush if event.isFinish() else self._outline)(QRectF(*corners).normalized())

    def _forget(self) -> None:
        self.diagram = None
        self.jobs.cancel("shepard")
        self.brush(QRectF())

    def _measure(self) -> None:
        run = self.session.current
        self.plot.fill(None)
        waiting = "A finished map's distances are plotted here against the data's."
        self._text.setText("Measuring…" if run and run.result else waiting)
        if run and (result := run.result):
            self.jobs.start("shepard", lambda: _Diagram.of(result), self._show)

    def _show(self, diagram: _Diagram) -> None:
        self.diagram = diagram
        self.plot.fill(diagram.graph)
        has_dots = len(diagram.pairs.in_data) <= FEW_PAIRS
        marks = "Each dot is a pair" if has_dots else "Stronger shades are more pairs"
        lines = [f"{marks} of rows, and the solid line is the best fit that never falls."]
        lines.append(_READINGS.get(method_of(diagram.result.method).aim, _USUAL_READING))
        if has_same_units(diagram.result):
            lines.append("On the dashed line the two distances are equal.")
        lines += [*diagram.pairs.notes, "Drag a box to see those pairs on the map."]
        self._text.setText(" ".join(lines))
