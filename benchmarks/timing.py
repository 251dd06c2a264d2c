"""Timing a job, and one line of the benchmark's table."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """Give `ratio` for a target that is a speed-up, or `limit` for one in seconds."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    ratio: float | None = None
    limit: float | None = None
    remark: str = ""  # quality, memory and the like
    sound: bool = True  # whether the target's other conditions hold

    @property
    def speed_up(self) -> float | None:
        return self.peer_seconds / self.seconds if self.peer_seconds else None

    @property
    def fast_enough(self) -> bool:
        fast = self.ratio is None or (self.speed_up or 0) >= self.ratio
        return fast and (self.limit is None or self.seconds <= self.limit)


def timed(job: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The least time of some runs, and the last result. Two or more leave out compiling."""
    best = float("inf")
    while True:
        began = time.perf_counter()
        result = job()
        best, repeats = min(best, time.perf_counter() - began), repeats - 1
        if not repeats:
            return best, result


def in_new_process(job: Callable[..., T], *arguments: object) -> T:
    """For a job whose memory or start-up must not be mixed with the others'."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def peak_gigabytes() -> float:
    """The most memory that this process has held, as Linux counts it."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9
