"""Choosing a command, and turning a refusal or a fault into one line and an exit status."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import LowdimError
from ..runtime.faults import InternalFault, explained, start_logging
from .arguments import Parser
from .terminal import discard, print_table, tell

if TYPE_CHECKING:
    from .mapping import Plotter

_CLOSED_PIPE = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
# A command's module is imported only when it is run, as those that map need Numba.
_COMMANDS = {
    "embed": (".mapping", "Map a file, and write the coordinates or a figure."),
    "inspect": (".listing", "Show what was read from a file, and the notes."),
    "methods": (".listing", "List the methods."),
    "score": (".judging", "Measure how faithful a map is to the data."),
    "compare": (".judging", "Run the methods that suit a file, and rank them."),
    "sweep": (".judging", "Run one method over a range of a parameter's values."),
    "test": (".testing", "Test whether the groups of a label differ."),
    "drivers": (".testing", "Fit every label and column to a map."),
    "cluster": (".clustering", "Find the clusters in the data."),
    "trust": (".trusting", "Say how far a map can be trusted."),
}


def run_command(words: Sequence[str], plotter: "Plotter") -> int:
    start_logging()
    _set_up_streams()
    try:
        try:
            _dispatch(words, plotter)
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.filename is not None:
            return _complain(error)
        discard(sys.stdout)
        if error.errno != _CLOSED_PIPE and not isinstance(error, BrokenPipeError):
            return _complain(LowdimError(f"Cannot write the output: {error.strerror or error}."))
    except Exception as error:
        return _complain(error)
    return 0


def _set_up_streams() -> None:
    # Python has None for a stream that was closed before it started.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Into a pipe or a file Windows would write its old code page, which lacks most letters.
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _dispatch(words: Sequence[str], plotter: "Plotter") -> None:
    name = words[0] if words else "--help"
    if name in ("-h", "--help"):
        print("usage: lowdim-cli COMMAND [options]; each command takes --help\n")
        print_table([("", command, summary) for command, (_, summary) in _COMMANDS.items()])
    elif name == "--version":
        print(version("lowdim"))
    elif name in _COMMANDS:
        home, summary = _COMMANDS[name]
        command = getattr(import_module(home, __package__), f"{name}_command")
        if name == "embed":
            command = partial(command, plotter=plotter)
        command(Parser(f"lowdim-cli {name}", summary), list(words[1:]))
    else:
        raise LowdimError(f'There is no command "{name}".', remedy=f"Use {', '.join(_COMMANDS)}.")


def _complain(error: Exception) -> int:
    refusal = explained(error)
    tell([f"lowdim-cli: {refusal}"])
    return 1 if isinstance(refusal, InternalFault) else 2
