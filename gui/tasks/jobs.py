"""Work that runs off the GUI thread, and can be stopped."""

import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QThread, Signal

from ...engine.errors import LowdimError
from ...engine.runtime.faults import explained
from ...engine.runtime.progress import Stopped, listening
from ...engine.runtime.stack import STACK_BYTES

_QUICK_ROWS = 20_000


class Job(QThread):
    """Runs `work`. Its result, or each item if it is an iterator, arrives by `produced`."""

    produced = Signal(object, object)
    failed = Signal(object, object)

    def __init__(self, work: Callable[[], Any], title: str = "") -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self._work = work
        self.lasting = False  # it writes a file, so it outlives the data and the window
        self.title = title  # a job with a title is shown in the status bar
        self.stage: tuple[str, float | None] = (title, None)
        self.stopping = threading.Event()

    def stop(self) -> None:
        self.stopping.set()

    def run(self) -> None:
        if sys.platform == "linux":
            # There Qt's priorities do nothing, and this acts on the thread and those it starts.
            os.nice(4)
        try:
            with listening(self._hear):
                result = self._work()
                for item in result if isinstance(result, Iterator) else [result]:
                    # In a tuple, as Qt would copy a list or a dict.
                    self.produced.emit(self, (item,))
        except Stopped:
            pass
        except Exception as error:
            self.failed.emit(self, explained(error).with_traceback(None))
        finally:
            self._work = lambda: None

    def _hear(self, stage: str, fraction: float | None) -> None:
        self.stage = stage, fraction
        if self.stopping.is_set():
            raise Stopped


class _Handlers(NamedTuple):
    on_result: Callable[[Any], Any] | None
    on_error: Callable[[LowdimError], Any]
    on_end: Callable[[], Any] | None


class Jobs(QObject):
    """Jobs run in lanes. A new job stops its lane's last, whose results are then dropped."""

    failed = Signal(object)
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes: dict[Hashable, Job] = {}
        self._handlers: dict[Job, _Handlers] = {}
        self._alive: set[Job] = set()

    def start(
        self,
        lane: Hashable,
        work: Callable[[], Any] | Job,
        on_result: Callable[[Any], Any] | None = None,
        *,
        title: str = "",
        on_error: Callable[[LowdimError], Any] | None = None,
        on_end: Callable[[], Any] | None = None,
        lasting: bool = False,
    ) -> Job:
        self.cancel(lane)
        job = self._lanes[lane] = work if isinstance(work, Job) else Job(work, title)
        job.lasting = lasting
        self._handlers[job] = _Handlers(on_result, on_error or self.failed.emit, on_end)
        self._alive.add(job)
        job.produced.connect(self._deliver)
        job.failed.connect(self._fail)
        job.finished.connect(self._retire)
        job.start(QThread.Priority.LowPriority)
        self.changed.emit()
        return job

    def compute(
        self, lane: str, rows: int, work: Callable[[], Any], then: Callable[[Any], Any]
    ) -> None:
        """Do work that grows with the rows: at once if they are few, so that nothing flickers."""
        if rows > _QUICK_ROWS:
            self.start(lane, work, then)
        else:
            then(work())

    def cancel(self, *lanes: Hashable) -> None:
        for lane in lanes:
            if job := self._lanes.pop(lane, None):
                job.stop()
                del self._handlers[job]
                self.changed.emit()

    def cancel_passing(self) -> None:
        """Cancel every job that writes no file."""
        self.cancel(*[lane for lane, job in self._lanes.items() if not job.lasting])

    def cancel_titled(self) -> None:
        self.cancel(*[lane for lane, job in self._lanes.items() if job.title])

    def busy(self, lane: Hashable = None) -> bool:
        return lane in self._lanes if lane else bool(self._alive)

    def titled(self) -> list[Job]:
        return [job for job in self._lanes.values() if job.title]

    def finish(self) -> None:
        """Let the jobs that write files end, and stop the others."""
        self.cancel_passing()
        for job in self._alive:
            job.wait()

    def _deliver(self, job: Job, packed: tuple[Any]) -> None:
        if job in self._handlers and (handler := self._handlers[job].on_result):
            handler(packed[0])

    def _fail(self, job: Job, error: LowdimError) -> None:
        if job in self._handlers:
            self._handlers[job].on_error(error)

    def _retire(self) -> None:
        job = self.sender()
        assert isinstance(job, Job)
        job.wait()
        self._alive.discard(job)
        self._lanes = {lane: other for lane, other in self._lanes.items() if other is not job}
        handlers = self._handlers.pop(job, None)
        job.deleteLater()
        if handlers and handlers.on_end:
            handlers.on_end()
        self.changed.emit()
