"""How far the map can be trusted: a verdict, what chance would give, and how steady it is."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy

from ....engine.core.exhibits import Chart
from ....engine.errors import LowdimError
from ....engine.statistics.resampling.shuffled import Baseline, baseline_among, shuffles
from ....engine.wording import counted
from ...drawing.graphs import chart_graph
from ...drawing.printing.drawing import Drawing
from ...drawing.screen.plots import Plot
from ...model.model import Model
from ...model.runs import RunRecord
from ...pane import View
from ...tasks.inquiry import SaveTable
from ...tasks.jobs import Jobs
from ...widgets.builders import button, column, holder, label, restyle, row, tooltip
from .keeping import keep
from .measures import MeasureGrid
from .resampling import Resampling
from .switches import RegionSwitches

_LANE = "shuffled"
_ROOM_FOR_CURVE, _ROOM_FOR_MEANINGS = 900, 1_550
_CURVE_WIDTH = 180
_NOT_STRAIGHT = "The first three are of straight distances, which this method does not aim at."


class TrustView(View):
    def __init__(self, model: Model, jobs: Jobs, save_table: SaveTable) -> None:
        super().__init__(model, jobs)
        self._save_table = save_table
        self.verdict, self.chance = label("", "strong", wrap=True), label(wrap=True)
        self.shuffle = button("Compare with shuffled data", self._shuffle, "link")
        self._notes = label("", "muted", wrap=True)
        self.resampling = Resampling(model, jobs, save_table)
        self.measures, self._curve = MeasureGrid(self._export), Plot()
        self.values = self.measures.values
        self.regions = RegionSwitches(model)
        self._curve.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._curve.setMinimumWidth(_CURVE_WIDTH)
        chance = column(self.chance, row(self.shuffle, None), spacing=0)
        words = column(self.verdict, chance, self.resampling, self.regions, None)
        figures = column(self.measures, self._notes, None)
        page = holder(row((words, 5), figures, (self._curve, 2), margin=6, spacing=14))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(page)
        page.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        self.setLayout(column(scroll))
        self._shuffled: RunRecord | None = None  # the last run that shuffling was begun for
        self._refusal = ""
        self.session.current_changed.connect(self._give_up)
        self.watch(self._refresh, self.session.current_changed, self.session.assessed)
        self.watch(self.regions.refresh, self.viewing.look_changed, self.session.assessed)
        self.watch(self.regions.refresh, self.session.current_changed)

    def figures(self) -> dict[str, Drawing]:
        return {"R_NX curve": drawing} if (drawing := self._curve.drawing()) else {}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_width()

    def _fit_to_width(self) -> None:
        self._curve.setVisible(bool(self._curve.graph) and self.width() >= _ROOM_FOR_CURVE)
        self.measures.show_meanings(self.width() >= _ROOM_FOR_MEANINGS)

    @property
    def _baseline(self) -> Baseline | None:
        return baseline_among(self.session.analyses, self.session.result)

    def _refresh(self) -> None:
        run = self.session.current
        found = run.assessment if run and run.result else None
        verdict = found and found.verdict
        for part in (self.chance, self.shuffle, self.resampling, self.measures, self._notes):
            part.setVisible(found is not None)
        self.verdict.setText(verdict.text if verdict else _without_verdict(run))
        role = "muted" if not verdict else "finding" if verdict.grade == "poor" else "strong"
        restyle(self.verdict, "role", role)
        if not found or not len(found.rnx[0]):
            self._curve.fill(None)
        else:
            chart = Chart("", "Neighbours", "Kept (R_NX)", *found.rnx)
            self._curve.fill(chart_graph(chart, log_x=True))
        self._fit_to_width()
        if not (run and found):
            return
        is_bent = run.method.aim in ("geodesics", "neighbourhoods")
        notes = [_NOT_STRAIGHT, *found.notes] if is_bent else found.notes
        self._notes.setText(" ".join(notes))
        self._notes.setVisible(bool(notes))
        self.resampling.refresh()
        if not self._baseline and self._shuffled is not run:
            self._shuffle()
        self._show_chance()

    def _show_chance(self) -> None:
        run, baseline, busy = self.session.current, self._baseline, self.jobs.busy(_LANE)
        if not (run and run.assessment):
            return
        waiting = "Mapping shuffled data, to see what chance would give…" if busy else ""
        self.chance.setText(baseline.summary if baseline else self._refusal or waiting)
        self.chance.setToolTip(tooltip(baseline.scheme if baseline else ""))
        self.shuffle.setVisible(not (baseline or busy or self._refusal))
        self.measures.show_scores(run.assessment.scores, baseline)

    def _shuffle(self) -> None:
        if not (result := self.session.result):
            return
        self._shuffled, self._refusal = self.session.current, ""

        def take(found: Baseline) -> None:
            if found.is_complete:
                keep(self.session, found.as_analysis(result.id))
            else:
                done = f"{found.repeats} of {counted(found.planned, 'shuffle')}"
                self.chance.setText(
                    f"Mapping shuffled data, to see what chance would give: {done}…"
                )

        def refuse(error: LowdimError) -> None:
            self._refusal = str(error)

        title = "Mapping shuffled data"
        job = self.jobs.start(_LANE, lambda: shuffles(result), take, title=title, on_error=refuse)
        # A job that is stopped calls nothing back, but its thread still ends.
        job.finished.connect(self._show_chance)
        self._show_chance()

    def _give_up(self) -> None:
        self._shuffled, self._refusal = None, ""
        self.jobs.cancel(_LANE)

    def _export(self) -> None:
        run, baseline = self.session.current, self._baseline
        if run and run.assessment:
            scores = run.assessment.scores
            columns = [("measure", list(scores)), ("map", list(scores.values()))]
            columns = baseline.columns(scores) if baseline else columns
            self._save_table("measures", lambda tables: tables.as_frame(columns))


def _without_verdict(run: RunRecord | None) -> str:
    if not run:
        return "Run a method, and this says how far its map can be trusted."
    if not run.result:
        return "The verdict comes when the run ends."
    return "Measuring…" if run.scores is None else "This map has too few rows to be measured."
