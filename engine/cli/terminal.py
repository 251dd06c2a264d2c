"""What the command line shows: notes, tables and JSON."""

import json
import math
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO


def one_line(text: object) -> str:
    """A file's text may hold line breaks and terminal controls."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())


def tell(notes: Iterable[str]) -> None:
    try:
        for note in notes:
            print(one_line(note), file=sys.stderr)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """For a stream that cannot be written. Python would complain as it flushes on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[_cell(value) for value in row] for row in rows]
    # A row's last cell may run on.
    widths = [
        max((len(row[n]) for row in cells if n < len(row) - 1), default=0)
        for n in range(max(map(len, cells)))
    ]
    for row in cells:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip()
        )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.4g}"
    return "" if value is None else one_line(value)


def print_json(value: Any) -> None:
    def plain(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: plain(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [plain(item) for item in part]
        return None if isinstance(part, float) and not math.isfinite(part) else part

    print(json.dumps(plain(value), indent=2))


def print_columns(columns: Iterable[tuple[str, Any]]) -> None:
    titles, values = zip(*columns, strict=True)
    print_table([titles, *zip(*values, strict=True)])
