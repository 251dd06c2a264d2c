"""Running methods: one, many, over a parameter, or around pinned points."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from ...engine.arrays import Array
from ...engine.core.analysis import Analysis
from ...engine.core.embedding import Embedding
from ...engine.core.registry import DEFAULT_METHOD, method_of
from ...engine.core.request import Request, make_request
from ...engine.data.samples import SAMPLES
from ...engine.geometry.alignment import aligned
from ...engine.linalg.axes import with_dims
from ...engine.quality.compare import Entry, compare, suitable_methods
from ...engine.quality.sweep import sweepable
from ..dialogs.sweep import SweepDialog
from ..drawing.frames import Snapshot, drawable
from ..drawing.printing.drawing import Drawing
from ..drawing.printing.settings import FigureSettings
from ..model.model import Model
from ..model.runs import RunRecord
from ..model.session import REFUSAL
from ..tasks.tasks import Tasks
from ..widgets.builders import add_action, caption
from .base import Commands, Shell

_MORPH_BYTES = 256 * 2**20


class RunCommands(Commands):
    renaming = Signal(object)  # a run whose name the user wants to type
    morph_ready = Signal()  # it is on the timeline, to be played

    def __init__(
        self,
        model: Model,
        tasks: Tasks,
        shell: Shell,
        save_figure: Callable[[Drawing, FigureSettings, str], Any],
    ) -> None:
        super().__init__(model, tasks, shell)
        self._settings, self._save_figure = model.settings, save_figure
        self.start = self.action("&Run", self.run, "Ctrl+R")
        self.on_selection = self.action(
            "&Map only the selection", self._run_selection, "Ctrl+Shift+R", self.has_selection
        )
        self.compare = self.action("&Compare methods", self._compare, "Ctrl+M")
        self.unpin = self.action(
            "&Unpin all points",
            self._unpin,
            when=lambda: self.session.result and "pinned" in self.session.result.request,
        )

    def run(self, **extra: Any) -> None:
        self.attempt(lambda: self.tasks.runner.start(self._request(**extra)))

    def run_default(self) -> None:
        sample = SAMPLES.get((self.session.data.sample or {}).get("name", ""))
        self._settings.use((sample and sample.method) or DEFAULT_METHOD, {})
        self.run()

    def show_groups(self) -> None:
        """The map on show again, with the groups that it mixes drawn apart."""
        if result := self.session.result:
            asked = result.varied({}) | {"dims": min(result.coords.shape[1], 3)}
            self._settings.use("anchored-tsne", _without(asked, "iterations", "landmarks"))
            self.run(**({"rows": asked["rows"]} if "rows" in asked else {}))

    def follow_slider(self) -> None:
        self.attempt(lambda: self.tasks.runner.follow_slider(self._request()))

    def pin(self, row: int, place: Array) -> None:
        if not ((run := self.session.current) and (result := run.result)):
            return
        start = result.coords.copy()
        start[row, : len(place)] = place[: start.shape[1]]
        distinct = result.fit.seen.rows.targets
        start[(distinct == distinct[row]) & (distinct >= 0)] = start[row]
        pinned = np.union1d(run.request.get("pinned", []), [row]).astype(int)
        self.attempt(lambda: self._carry_on(run, {"start": start, "pinned": pinned}, "pinning"))

    def fill_menu(self, menu: QMenu, runs: list[RunRecord]) -> None:
        run, finished, alone = runs[0], self.session.finished, len(runs) == 1
        if alone:
            add_action(menu, "Re&name", lambda: self.renaming.emit(run))
        if alone and run.method.can_run and (result := run.result):
            add_action(menu, "Run &again", partial(self.attempt, partial(self._rerun, result)))
            add_action(menu, "&Use its settings", partial(self.session.choose, run))
        shown = finished if alone else runs
        text = "Show all &side by side" if alone else "Show &side by side"
        side_by_side = add_action(menu, text, partial(self.model.viewing.show_gallery, shown))
        side_by_side.setEnabled(len(shown) > 1)
        goals = [other for other in shown if other is not run] if len(runs) <= 2 else []
        morphs = menu.addMenu("&Morph into")
        morphs.setEnabled(bool(goals))
        for goal in goals:
            add_action(morphs, caption(goal.name), partial(self.morph, run, goal))
        add_action(menu, "&Remove", partial(self.remove, runs))

    def offer_for_current(self, menu: QMenu) -> None:
        if self.session.current and self.has_map():
            self.fill_menu(menu, [self.session.current])
        else:
            menu.addAction("No run has finished").setEnabled(False)

    def list_parameters(self, menu: QMenu) -> None:
        for parameter in sweepable(self._settings.method):
            action = add_action(menu, parameter.label, partial(self.sweep, parameter.name))
            action.setEnabled(self.model.document.is_open)

    def remove(self, runs: list[RunRecord]) -> None:
        if finished := [run for run in runs if run.result]:
            shown = self.session.current
            self.session.swap_runs(finished, [], "removal")
            if shown in finished and self.session.current:
                self.session.choose(self.session.current)

    def morph(self, source: RunRecord, goal: RunRecord) -> None:
        """Put the way from one map to another on the timeline, and play it."""
        assert source.result and goal.result
        begin, end = source.result.coords, drawable(goal.result.coords)

        def make() -> list[Snapshot]:
            start = aligned(with_dims(begin, end.shape[1]), end)
            count = int(np.clip(_MORPH_BYTES // end.nbytes, 8, 60))
            steps = np.linspace(0, 1, count, endpoint=False)
            return [
                Snapshot(0, start + (end - start) * part, caption=f"{part:.0%} from {source.name}")
                for part in steps * steps * (3 - 2 * steps)
            ]

        def play(frames: list[Snapshot]) -> None:
            self.session.set_current(goal, lead_in=frames)
            self.session.choose(goal)
            self.morph_ready.emit()

        self.jobs.compute("morph", len(end), make, play)

    def sweep(self, name: str) -> None:
        def adopt(result: Embedding) -> None:
            self.session.swap_runs([], [record := self._record_of(result)])
            self.session.choose(record)

        def export(drawing: Drawing) -> None:
            self._save_figure(drawing, self.model.viewing.state.figure_for("Sweep"), "Sweep")

        def begin() -> None:
            dialog = SweepDialog(self.model, self.jobs, self._request(), name, adopt, export)
            self.shell.show_dialog(dialog)

        self.attempt(begin)

    def _request(self, **extra: Any) -> Request:
        return make_request(self._settings.method.name, self._settings.params() | extra)

    def _run_selection(self) -> None:
        self.run(rows=np.flatnonzero(self.session.selection))

    def _record_of(self, result: Embedding) -> RunRecord:
        record = RunRecord.of(result)
        record.name = self.session.unique_name(record.name)
        return record

    def _rerun(self, result: Embedding) -> None:
        self.tasks.runner.start(
            make_request(result.method, _without(_asked_again(result), "stop_at"))
        )

    def _unpin(self) -> None:
        if (run := self.session.current) and run.result:
            self._carry_on(run, {"start": run.result.coords}, "unpinning")

    def _carry_on(self, run: RunRecord, changes: dict[str, Any], action: str) -> None:
        assert run.result
        params = _without(_asked_again(run.result), "stop_at", "pinned", "starts") | changes
        self.tasks.runner.start(make_request(run.method.name, params), replacing=run, action=action)

    def _compare(self) -> None:
        session, data, shared = self.session, self.session.data, self._settings.shared
        results = (run.result for run in session.runs if run.result)
        done = {
            result.method
            for result in results
            # The keys first, as a request may hold arrays.
            if result.asked.keys() == shared.keys()
            and result.asked == shared
            and result.data.numbers is data.numbers
        }

        def work() -> Iterator[Entry]:
            suitable = suitable_methods(data, shared.get("dims", 2))
            return compare(data, [name for name in suitable if name not in done], **shared)

        def add(entry: Entry) -> None:
            if isinstance(entry.outcome, str):
                refusal = Analysis(REFUSAL, {"method": entry.method}, {"cause": entry.outcome})
                session.set_analyses(REFUSAL, [*session.analyses_of(REFUSAL), refusal])
                return
            record = self._record_of(entry.outcome)
            record.scores = entry.scores
            session.add_run(record)
            if not session.current:
                session.set_current(record)

        session.set_analyses(REFUSAL, [])
        self.shell.show_pane("Compare", roomy=True)
        self.jobs.start("compare", work, add, title="Comparing methods")


def _asked_again(result: Embedding) -> dict[str, Any]:
    """Rows that were added to a map belong to its next one too."""
    params = result.varied({})
    # Among the rows that were added to a matrix there are no distances.
    if "rows" in params and (result.data.kind == "table" or method_of(result.method).allows_gaps):
        params["rows"] = np.union1d(params["rows"], np.flatnonzero(~np.isnan(result.coords[:, 0])))
    return params


def _without(params: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in params.items() if name not in names}
