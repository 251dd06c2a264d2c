"""What the command line shows: progress, notes, tables and JSON."""

import json
import math
import os
import sys
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from ..runtime.progress import listening

_QUIET_SECONDS = 0.5


@contextmanager
def progress_bar() -> Generator[None]:
    """Show a bar on a terminal, once the work has taken a moment."""
    began, bar = time.monotonic(), None

    def hear(stage: str, fraction: float | None) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - began > _QUIET_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
        if bar:
            if not bar.tasks or bar.tasks[0].description != stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=None if fraction is None else 1)
            bar.update(bar.task_ids[0], completed=fraction)

    with ExitStack() as stack, listening(hear):
        yield


def one_line(text: object) -> str:
    """A file's text may hold line breaks and terminal controls."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())


def tell(notes: Iterable[str]) -> None:
    try:
        for note in notes:
            print(one_line(note), file=sys.stderr)
    except OSError:
        # Nobody listens. Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[f"{c:.4g}" if isinstance(c, float) else one_line(c) for c in row] for row in rows]
    # A row's last cell may run on.
    widths = [
        max((len(row[n]) for row in cells if n < len(row) - 1), default=0)
        for n in range(max(map(len, cells)))
    ]
    for row in cells:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip()
        )


def print_json(value: Any) -> None:
    def plain(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: plain(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [plain(item) for item in part]
        return None if isinstance(part, float) and not math.isfinite(part) else part

    print(json.dumps(plain(value), indent=2))
