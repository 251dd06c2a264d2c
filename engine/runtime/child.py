"""A child process for library calls that may crash, or cannot be stopped.

A job is a function `job(emit, **arrays)` that calls `emit(**arrays)` for each of its results, and
waits there until the next is wanted. The child is kept between jobs, as its imports are slow. It
is killed if a run is stopped while it works, and it ends when its parent does.
"""

import atexit
import io
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any
from weakref import WeakSet

import numpy as np

from ..arrays import Array
from ..errors import LowdimError
from .progress import report

Message = dict[str, Array]
Emit = Callable[..., None]

_POLL_SECONDS = 0.05
# Threaded BLAS rounds by its thread count, and threads that spin would starve the window.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OMP_WAIT_POLICY": "passive"}
# A bundled Python ignores PYTHONPATH as it starts.
_START = """import os, runpy, sys
sys.path[:] = os.environ["PYTHONPATH"].split(os.pathsep)
runpy.run_module(sys.argv.pop(), run_name="__main__", alter_sys=True)"""


def in_child(job: Callable[..., None] | str, stage: str, **arguments: Any) -> Iterator[Message]:
    """Run `job` in the child, and yield what it emits. Arguments arrive there as arrays.

    A job that this process must not import is given as "module:function".
    """
    child, working = _take_child(), True
    name = job if isinstance(job, str) else f"{job.__module__}:{job.__name__}"
    request = {"kind": "start", "job": name, **arguments}
    try:
        while True:
            working = True
            reply = child.ask(request, stage)
            working, kind, request = False, reply.pop("kind"), {"kind": "continue"}
            if kind == "failed":
                raise LowdimError(f"{stage} failed: {reply['cause']}.")
            if kind == "finished":
                return
            yield reply
    finally:
        if working or _idle:
            child.kill()
        else:
            _idle.append(child)


def start_module(
    name: str, environment: Mapping[str, str], own_session: bool = False
) -> "subprocess.Popen[bytes]":
    """Run a module in another process, which is spoken to through its `own_pipes`."""
    # The child finds what this process finds, and nothing else in the current folder.
    path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**environment, "PYTHONPATH": path},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        start_new_session=own_session,
    )


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Standard input and output, moved to descriptors where no library prints or probes."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nowhere, descriptor)
    return incoming, outgoing


class _Child:
    def __init__(self) -> None:
        self.process = start_module(__name__, os.environ | _ENVIRONMENT)
        self._replies: SimpleQueue[Message | None] = SimpleQueue()
        self._requests: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        _children.add(self)
        # A pipe blocks when it is full, so neither end of it is left to the thread that must stop.
        threading.Thread(target=self._relay, daemon=True).start()

    def _relay(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, EOFError), self.process.stdin, self.process.stdout:
            while (request := self._requests.get()) is not None:
                _write(self.process.stdin, request)
                self._replies.put(_read(self.process.stdout))
        self._replies.put(None)

    def ask(self, request: dict[str, Any], stage: str) -> Message:
        self._requests.put(request)
        while True:
            try:
                reply = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                report(stage)
                continue
            if reply is None:
                raise LowdimError(
                    f"{stage} ended unexpectedly, perhaps for want of memory.",
                    remedy="Close other programs, and try again.",
                )
            return reply

    def kill(self) -> None:
        self.process.kill()
        self._requests.put(None)
        self.process.wait()

    def disown(self) -> None:
        """In a fork, count the child as ended: only the parent may ask it or kill it."""
        self.process.returncode = 0
        self._replies = SimpleQueue()
        self._replies.put(None)
        # Closing a pipe would wait for the relay, which the fork does not have.
        with Path(os.devnull).open("r+b") as nowhere:
            for pipe in (self.process.stdin, self.process.stdout):
                if pipe and not pipe.closed:
                    os.dup2(nowhere.fileno(), pipe.fileno(), inheritable=False)


_children: WeakSet[_Child] = WeakSet()
_idle: list[_Child] = []


def _take_child() -> _Child:
    with suppress(IndexError):
        while (child := _idle.pop()).process.poll() is not None:
            child.kill()
        return child
    return _Child()


@atexit.register
def _kill_idle() -> None:
    while _idle:
        _idle.pop().kill()


def _disown_all() -> None:
    for child in _children:
        child.disown()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)


def _write(pipe: IO[bytes], message: dict[str, Any]) -> None:
    packed = io.BytesIO()
    np.savez(packed, **message)
    pipe.write(packed.tell().to_bytes(8))
    pipe.write(packed.getbuffer())
    pipe.flush()


def _read(pipe: IO[bytes]) -> Message:
    size = int.from_bytes(pipe.read(8))
    packed = pipe.read(size)
    if not size or len(packed) < size:
        raise EOFError
    with np.load(io.BytesIO(packed), allow_pickle=False) as message:
        return dict(message)


class _Superseded(BaseException):
    """The parent wants another job, and no more of this one."""

    def __init__(self, request: Message) -> None:
        self.request = request


def _serve() -> None:
    incoming, outgoing = own_pipes()
    requests: SimpleQueue[Message] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(_read(incoming))
        finally:
            os._exit(0)

    def answer(kind: str, **arrays: Any) -> Message:
        _write(outgoing, {"kind": kind, **arrays})
        return requests.get()

    def emit(**arrays: Any) -> None:
        if (request := answer("result", **arrays))["kind"] == "start":
            raise _Superseded(request)

    threading.Thread(target=listen, daemon=True).start()
    request = requests.get()
    while True:
        _, (module, name) = request.pop("kind"), str(request.pop("job")).split(":")
        try:
            getattr(import_module(module), name)(emit, **request)
        except _Superseded as newer:
            request = newer.request
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            request = answer("failed", cause=cause.rstrip("."))
        else:
            request = answer("finished")


if __name__ == "__main__":
    _serve()
