"""Running methods: one, many, over a parameter, or around pinned points."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QMenu

from ...engine.arrays import Array
from ...engine.geometry.align import aligned, with_dims
from ...engine.quality.compare import Entry, compare, suitable_methods
from ...engine.registry import DEFAULT_METHOD, find_method
from ...engine.request import PREPARATION
from ..dialogs.sweep import SweepDialog, sweepable
from ..drawing.figure import Page
from ..drawing.plots import Plot
from ..records import RunRecord, Snapshot, drawable
from ..widgets import add_action, caption, lazy_menu
from .base import Commands

if TYPE_CHECKING:
    from ..workbench import Workbench

_MORPH_BYTES = 256 * 2**20


class RunCommands(Commands):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        menu, transport = self.window.menus["Run"], bench.transport
        self.start = self.add(menu, "&Run", self.run, "Ctrl+R")
        self.on_selection = self.add(
            menu, "&Map only the selection", self._run_selection, "Ctrl+Shift+R", self.has_selection
        )
        menu.addSeparator()
        menu.addActions([transport.play, transport.step, transport.stop, transport.hurry])
        menu.addSeparator()
        self.compare = self.add(menu, "&Compare methods", self._compare, "Ctrl+M")
        self.sweeps = lazy_menu("S&weep a parameter", menu, self._list_parameters)
        menu.addMenu(self.sweeps)
        menu.addMenu(lazy_menu("T&his run", menu, self._offer_for_current))
        self.unpin = self.add(
            menu,
            "&Unpin all points",
            self._unpin,
            when=lambda: self.result and "pinned" in self.result.request,
        )
        self.workspace.drag_requested.connect(self.pin)

    def run(self, **extra: Any) -> None:
        panel = self.bench.method_panel
        self.bench.attempt(
            lambda: self.bench.runner.start(panel.method.name, panel.params() | extra)
        )

    def run_default(self) -> None:
        self.bench.method_panel.show_params(DEFAULT_METHOD, {})
        self.run()

    def follow_slider(self) -> None:
        panel = self.bench.method_panel
        self.bench.attempt(
            lambda: self.bench.runner.follow_slider(panel.method.name, panel.params())
        )

    def keep_units(self) -> None:
        self.workspace.change_settings(scale="none")
        if self.workspace.current:
            self.run()

    def pin(self, row: int, place: Array) -> None:
        if not ((run := self.workspace.current) and (result := run.result)):
            return
        start = result.coords.copy()
        start[row, : len(place)] = place[: start.shape[1]]
        twins = result.fit.prepared.rows.targets
        start[(twins == twins[row]) & (twins >= 0)] = start[row]
        pinned = np.union1d(run.request.get("pinned", []), [row]).astype(int)
        self._carry_on(run, {"start": start, "pinned": pinned}, "pinning")

    def fill_menu(self, menu: QMenu, runs: list[RunRecord]) -> None:
        workspace, run = self.workspace, runs[0]
        if len(runs) == 1:
            add_action(menu, "Re&name", partial(self.bench.runs_panel.rename, run))
        if len(runs) == 1 and run.method.can_run:
            add_action(menu, "Run &again", partial(self._rerun, run))
            add_action(
                menu,
                "&Use its settings",
                partial(self.bench.method_panel.show_params, run.method.name, run.request),
            )
        finished = [one for one in workspace.runs if one.result]
        shown = runs if len(runs) > 1 else finished
        add_action(
            menu,
            "Show &side by side" if len(runs) > 1 else "Show all &side by side",
            partial(workspace.show_gallery, shown),
        ).setEnabled(len(shown) > 1)
        others = (
            runs[1:]
            if len(runs) == 2
            else [one for one in finished if one is not run] * (len(runs) == 1)
        )
        morphs = menu.addMenu("&Morph into")
        morphs.setEnabled(bool(others))
        for other in others:
            add_action(morphs, caption(other.name), partial(self.morph, run, other))
        add_action(menu, "&Remove", partial(self.remove, runs))

    def remove(self, runs: list[RunRecord]) -> None:
        if finished := [run for run in runs if run.result]:
            self.workspace.swap_runs(finished, [], "removal")

    def morph(self, source: RunRecord, goal: RunRecord) -> None:
        """Put the way from one map to another on the timeline, and play it."""
        assert source.result and goal.result and goal.latest
        begin, end, last = source.result.coords, drawable(goal.result.coords), goal.latest

        def make() -> list[Snapshot]:
            start = aligned(with_dims(begin, end.shape[1]), end)
            steps = np.linspace(
                0, 1, int(np.clip(_MORPH_BYTES // end.nbytes, 8, 60)), endpoint=False
            )
            shares = steps * steps * (3 - 2 * steps)
            return [
                Snapshot(
                    0, start + (end - start) * share, caption=f"{share:.0%} from {source.name}"
                )
                for share in shares
            ]

        def play(frames: list[Snapshot]) -> None:
            self.workspace.show_gallery([])
            self.workspace.set_current(goal)
            self.workspace.timeline = [*frames, last]
            self.bench.transport.replay()

        self.workspace.compute("morph", make, play)

    def sweep(self, name: str) -> None:
        panel = self.bench.method_panel

        def adopt(record: RunRecord) -> None:
            panel.show_params(record.method.name, record.request)
            self.workspace.swap_runs([], [record])

        def export(plot: Plot) -> None:
            if drawing := plot.drawing():
                self.bench.exports.save_figure(drawing, Page(height=3), "sweep")

        self.bench.attempt(
            lambda: SweepDialog(
                self.window, self.workspace, panel.method, panel.params(), name, adopt, export
            ).show()
        )

    def _list_parameters(self, menu: QMenu) -> None:
        for parameter in sweepable(self.bench.method_panel.method):
            add_action(menu, parameter.label, partial(self.sweep, parameter.name)).setEnabled(
                self.bench.document.is_open
            )

    def _offer_for_current(self, menu: QMenu) -> None:
        if self.workspace.current and self.result:
            self.fill_menu(menu, [self.workspace.current])
        else:
            menu.addAction("No run has finished").setEnabled(False)

    def _run_selection(self) -> None:
        self.run(rows=np.flatnonzero(self.workspace.selection))

    def _rerun(self, run: RunRecord) -> None:
        self.bench.runner.start(run.method.name, _without(run.request, "stop_at"))

    def _unpin(self) -> None:
        if (run := self.workspace.current) and run.result:
            self._carry_on(run, {"start": run.result.coords}, "unpinning")

    def _carry_on(self, run: RunRecord, changes: dict[str, Any], action: str) -> None:
        params = _without(run.request, "stop_at", "pinned", "starts") | changes
        self.bench.runner.start(run.method.name, params, replacing=run, action=action)

    def _compare(self) -> None:
        workspace = self.workspace
        settings = {
            name: value
            for name, value in workspace.settings.items()
            if value != PREPARATION[name].default
        }
        settings |= {"dims": 3} if self.bench.method_panel.solid.isChecked() else {}
        done = {
            run.method.name
            for run in workspace.runs
            if run.result and run.request.keys() == settings.keys() and run.request == settings
        }
        data, workspace.failures = workspace.data, {}

        def work() -> Iterator[Entry]:
            names = [
                name for name in suitable_methods(data, settings.get("dims", 2)) if name not in done
            ]
            return compare(data, names, **settings)

        def add(entry: Entry) -> None:
            title = find_method(entry.method).title
            if isinstance(entry.outcome, str):
                workspace.failures[title] = entry.outcome
                workspace.assessed.emit()
                return
            record = RunRecord.of(workspace.unique_name(title), entry.outcome)
            record.scores = entry.scores
            workspace.add_runs([record])
            if not workspace.current:
                workspace.set_current(record)

        self.bench.show_tab("Compare", roomy=True)
        workspace.jobs.start("compare", work, add, title="Comparing methods")


def _without(params: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in params.items() if name not in names}
