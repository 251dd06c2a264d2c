"""Ctrl+C without a traceback. This imports little, so that a program can set it up first."""

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

INTERRUPTED = 130


def interruptible(program: Callable[[], int]) -> int:
    """Run `program`, and give its exit status."""
    earlier_handler, earlier_hook = signal.signal(signal.SIGINT, _interrupt), sys.unraisablehook

    def hook(ignored: "sys.UnraisableHookArgs") -> None:
        # Within a destructor or a compiler's callback, Python would print it and carry on.
        if ignored.exc_type is KeyboardInterrupt:
            os._exit(INTERRUPTED)
        earlier_hook(ignored)

    sys.unraisablehook = hook
    try:
        return program()
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGINT, earlier_handler)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    while frame:
        # A library that is interrupted while it loads fails with some other error, or crashes.
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt
