"""One pool of threads. Work is split by its size alone, so results never depend on their number."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from .progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore
_POOL_NAME = "lowdim-pool"
_pool = ThreadPoolExecutor(THREADS, _POOL_NAME)
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


def spans(count: int, size: int) -> list[slice]:
    """Cut `count` rows into runs of at most `size`."""
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], stage: str | None = None
) -> list[Result]:
    """Do `work` on each item, reporting `stage` as they finish, which lets it be stopped."""
    if len(items) < 2 or threading.current_thread().name.startswith(_POOL_NAME):
        return [work(item) for item in items]
    with serial_blas():
        futures = [_pool.submit(work, item) for item in items]
        try:
            results = []
            for future in futures:
                if stage:
                    report(stage, len(results) / len(items))
                results.append(future.result())
            return results
        finally:
            wait([future for future in futures if not future.cancel()])


@cache
def _blas() -> ThreadpoolController:
    import_module("scipy.linalg")  # It has a BLAS of its own, and only loaded ones are found.
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Generator[None]:
    """Keep BLAS on one thread: its own threads fight ours, and change how it rounds."""
    with _blas_lock:
        # The limit is the whole process's, so the first to enter sets it and the last lifts it.
        _blas_limits.append(None if _blas_limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_limits.pop():
                limit.restore_original_limits()
