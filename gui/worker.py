"""The thread that pulls a run's frames, which is all that pause, step, stop and pace need."""

import threading
import time
from dataclasses import dataclass, replace

from ..engine.embedding import Embedding, Frame
from ..engine.preparing.cache import PreparedCache
from ..engine.progress import Stopped, listening
from ..engine.request import Request
from ..engine.run import start_run
from .jobs import Job
from .records import History, Snapshot

_TICK = 0.01
_CHEAP = 0.002  # a frame that takes less than this to record is never skipped


@dataclass
class Pace:
    seconds: float = 2.0  # the least that a run lasts
    full_speed: bool = False


class RunWorker(Job):
    def __init__(
        self, cache: PreparedCache, request: Request, history: History, pace: Pace
    ) -> None:
        super().__init__(self._pull)
        self._cache, self._request, self._history, self._pace = cache, request, history, pace
        self.paused = False
        self._steps = threading.Semaphore(0)
        self._lead = 0.0  # how far the run is ahead of its pace, as a share of the whole

    def step(self) -> None:
        if self.paused:
            self._steps.release()
        self.paused = True

    def _pull(self) -> Embedding:
        run, frame, recorded = start_run(self._cache, self._request), None, None
        done, due, clock, ending = 0.0, 0.0, None, {}
        try:
            for frame in run:
                now = time.perf_counter()
                self._lead += frame.progress - done - (now - (clock or now)) / self._pace.seconds
                self._lead, done = max(self._lead, -0.05), frame.progress
                if now >= due or self.paused or self._ahead():
                    recorded = self._record(frame)
                    cost = time.perf_counter() - now
                    # Watching must not take more than a quarter of a hurried run's time.
                    due = now + 4 * cost * (cost > _CHEAP)
                    self._lead -= cost / self._pace.seconds
                self._hear("", done)
                if done < 1:
                    self._wait()
                clock = time.perf_counter()
        except Stopped:
            if frame is None:
                raise
            ending = {"stop_at": frame.iteration} if frame.progress < 1 else {}
        with listening(lambda _stage, _fraction: None):
            if frame and frame is not recorded:
                self._record(frame)
            result = run.result()
        return replace(result, request=result.request | ending)

    def _record(self, frame: Frame) -> Frame:
        self._history.add(Snapshot(frame.iteration, frame.coords, frame.objective, frame.exhibits))
        return frame

    def _ahead(self) -> bool:
        return self._lead > 0 and not self._pace.full_speed

    def _wait(self) -> None:
        while self.paused or self._ahead():
            began = time.perf_counter()
            if self.stopping.wait(
                _TICK if self.paused else min(_TICK, self._lead * self._pace.seconds)
            ):
                raise Stopped
            if self._steps.acquire(blocking=False):
                break
            self._lead -= (time.perf_counter() - began) / self._pace.seconds
        self._lead = min(self._lead, 0) if not self.paused else 0
