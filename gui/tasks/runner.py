"""Starting runs, and bringing their frames to the session."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.core.embedding import Embedding
from ...engine.core.request import Request, make_request
from ...engine.preparing.cache import PreparedCache
from ...engine.wording import counted
from ..drawing.points.sprites import FLUID_ROWS
from ..model.run_names import run_name
from ..model.runs import RunRecord
from ..model.session import Session
from .jobs import Jobs
from .worker import Pace, RunWorker

_PATIENCE = 0.4  # a dragged slider waits this long for the run before, and then stops it


class Runner(QObject):
    """A timer draws the newest frame, so frames never queue up in the event loop."""

    changed = Signal()
    ticked = Signal()
    started = Signal()

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session)
        self._session, self._jobs = session, jobs
        self.pace = Pace()
        self.worker: RunWorker | None = None
        self.record: RunRecord | None = None
        self._unended: set[RunRecord] = set()  # that one, and any that are stopping
        self._once_settled: list[Callable[[], Any]] = []
        self._waiting: Request | None = None
        self._began, self._followed = 0.0, False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        session.rows_changing.connect(self._forget_all)

    @property
    def is_busy(self) -> bool:
        return bool(self._unended)

    def start(
        self,
        request: Request,
        *,
        replacing: RunRecord | None = None,
        action: str = "",
        provisional: bool = False,
    ) -> None:
        """Run a method. The result may take the place of another run, as an undoable `action`."""
        session = self._session
        self._make_way()
        cache = session.cache
        if action and replacing and replacing.result and replacing.result.data is not session.data:
            # It carries on from a map, so it needs the columns that that one had.
            cache = PreparedCache(replacing.result.data)
        name = replacing.name if action and replacing else self._name_for(request, replacing)
        record = RunRecord(name, request.method, request.given, provisional=provisional)
        if replacing:
            record.lineage = replacing.lineage
        pace = Pace(full_speed=True) if provisional else self.pace
        self.record, self.worker = record, RunWorker(cache, request, record.history, pace)
        self._unended.add(record)
        self._began, self._followed = time.monotonic(), provisional
        if not replacing:
            session.add_run(record)
        finish = partial(self._finish, record, replacing, action)
        self._jobs.start(record, self.worker, finish, on_end=partial(self._end, record))
        self._timer.start(30 if len(session.data) <= FLUID_ROWS else 200)
        self.started.emit()
        self.changed.emit()

    def follow_slider(self, request: Request) -> None:
        """Remake the map at once, in place of the last one that a slider made."""
        method = request.method
        is_patient = method.carries_on or time.monotonic() - self._began < _PATIENCE
        if self.record and self.record.provisional and is_patient:
            self._waiting = request
            return
        last, result = self._session.current, self._session.result
        is_alike = last and last.method is method and result
        if not (is_alike and result and result.data.numbers is self._session.data.numbers):
            last = result = None
        if result and method.carries_on and result.coords.shape[1] == request.values["dims"]:
            request = make_request(method.name, request.given | {"start": result.coords})
        self.start(request, replacing=last if last and last.provisional else None, provisional=True)
        # A run that carries on begins where the map stands, so its frames are worth showing.
        self._followed = not (method.carries_on and request.start_map is not None)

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

    def settle(self, then: Callable[[], Any]) -> None:
        """Stop any run, and go on once its map is in the session."""
        if self.is_busy:
            self._once_settled.append(then)
            self.stop()
        else:
            then()

    def _name_for(self, request: Request, replacing: RunRecord | None) -> str:
        data = self._session.data
        name = run_name(request.method, request.given, data)
        namesakes = (run.result for run in self._session.runs if run.name == name)
        if any(one and len(one.data.columns) != len(data.columns) for one in namesakes):
            name += f", {counted(len(data.columns), 'column')}"
        return self._session.unique_name(name, replacing)

    def _make_way(self) -> None:
        """A run that the user started is kept as far as it got. A slider's is not."""
        record = self.record
        self.stop()
        if record and record.provisional:
            self._jobs.cancel(record)
            self._drop(record)

    def _finish(
        self, record: RunRecord, replacing: RunRecord | None, action: str, result: Embedding
    ) -> None:
        session, watched = self._session, self._session.current
        session.finish_run(record, result)
        if replacing:
            session.swap_runs([replacing], [record], action)
        if record is self.record:
            if not replacing and (record.provisional or not self._followed):
                session.set_current(record)
        elif watched is self.record and session.current is not watched:
            session.set_current(watched)

    def _tick(self) -> None:
        session, record = self._session, self.record
        if record and (frame := record.latest) and not record.result:
            if not self._followed:
                self._followed = True
                session.set_current(record)
            elif session.current is record and session.shown is not frame:
                session.show(frame)
        self.ticked.emit()
        if self._waiting and time.monotonic() - self._began > _PATIENCE:
            if not self._waiting.method.carries_on:
                self.follow_slider(self._waiting)
            elif self.worker and record and record.latest:
                self.worker.stop()  # The next run takes up its map.

    def _end(self, record: RunRecord) -> None:
        waiting = self._waiting if record is self.record else None
        self._drop(record)
        if waiting:
            self.follow_slider(waiting)
        settled, self._once_settled = self._once_settled, []
        for then in settled:
            self.settle(then)

    def _drop(self, record: RunRecord) -> None:
        self._unended.discard(record)
        if record is self.record:
            self._rest()
        if not record.result:
            self._session.swap_runs([record], [])

    def _forget_all(self) -> None:
        self._unended, self._once_settled = set(), []
        self._rest()

    def _rest(self) -> None:
        self.worker = self.record = self._waiting = None
        self._timer.stop()
        self.changed.emit()
