"""Starting runs, and bringing their frames to the workspace."""

import time
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ..engine.embedding import Embedding
from ..engine.errors import LowdimError
from ..engine.request import make_request
from .drawing.points import FLUID_ROWS
from .records import RunRecord
from .worker import Pace, RunWorker
from .workspace import Workspace

_LANE = "run"
_PATIENCE = 0.4  # a dragged slider waits this long for the run before, and then stops it


class Runner(QObject):
    """A timer draws the newest frame, so frames never queue up in the event loop."""

    changed = Signal()
    ticked = Signal()
    started = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.pace = Pace()
        self.worker: RunWorker | None = None
        self.record: RunRecord | None = None
        self._waiting: tuple[str, dict[str, Any]] | None = None
        self._began, self._followed = 0.0, False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        workspace.data_changed.connect(self._reset)

    def start(
        self,
        method: str,
        params: dict[str, Any],
        *,
        replacing: RunRecord | None = None,
        action: str = "",
        provisional: bool = False,
    ) -> None:
        """Run a method. The result may take the place of another run, as an undoable `action`."""
        workspace = self._workspace
        try:
            request = make_request(method, params)
        except LowdimError as error:
            workspace.jobs.failed.emit(error)
            return
        self._abandon()
        name = replacing.name if replacing else workspace.unique_name(request.method.title)
        record = self.record = RunRecord(name, request.method, params, provisional=provisional)
        pace = Pace(full_speed=True) if provisional else self.pace
        worker = self.worker = RunWorker(workspace.cache, request, record.history, pace)
        self._began, self._followed = time.monotonic(), provisional
        if not replacing:
            workspace.add_runs([record])

        def finish(result: Embedding) -> None:
            record.result, record.request = result, result.request
            if replacing:
                workspace.swap_runs([replacing], [record], action)
                return
            workspace.runs_changed.emit()
            if provisional or not self._followed or workspace.current is record:
                workspace.set_current(record)
            workspace.edited.emit()

        workspace.jobs.start(_LANE, worker, finish, on_end=self._end)
        self._timer.start(30 if len(workspace.data) <= FLUID_ROWS else 200)
        self.started.emit()
        self.changed.emit()

    def follow_slider(self, method: str, params: dict[str, Any]) -> None:
        """Remake the map at once, in place of the last one that a slider made."""
        if self.record and self.record.provisional and time.monotonic() - self._began < _PATIENCE:
            self._waiting = method, params
            return
        last = self._workspace.current
        same = last and last.result and last.provisional and last.method.name == method
        self.start(method, params, replacing=last if same else None, provisional=True)

    def toggle_pause(self) -> None:
        if self.worker:
            self.worker.paused = not self.worker.paused
            self.changed.emit()

    def step(self) -> None:
        if self.worker:
            self.worker.step()
            self.changed.emit()

    def stop(self) -> None:
        """End the run, and keep its map so far."""
        self._waiting = None
        if self.worker:
            self.worker.stop()

    def _tick(self) -> None:
        workspace, record = self._workspace, self.record
        if record and (frame := record.latest) and not record.result:
            if not self._followed:
                self._followed = True
                workspace.set_current(record)
            elif workspace.current is record and workspace.shown is not frame:
                workspace.show(frame)
        self.ticked.emit()
        if self._waiting and time.monotonic() - self._began > _PATIENCE:
            self.follow_slider(*self._waiting)

    def _end(self) -> None:
        waiting = self._waiting
        self._abandon()
        if waiting:
            self.follow_slider(*waiting)

    def _abandon(self) -> None:
        record = self.record
        self._workspace.jobs.cancel(_LANE)
        self._reset()
        if record and not record.result:
            self._workspace.swap_runs([record], [])

    def _reset(self) -> None:
        self.worker = self.record = self._waiting = None
        self._timer.stop()
        self.changed.emit()
