"""Print the benchmark's table in Markdown, a row as each is measured."""

import pkgutil
import sys
from importlib import import_module

from . import cases
from .timing import Row


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _verdict(row: Row, target: str) -> str:
    if not row.fast_enough:
        return f"**short** of {target}"
    return target if row.sound else "**short**: see the remarks"


def _line(row: Row) -> str:
    target = f"{row.ratio:.2g}x" if row.ratio else f"under {_time(row.limit)}" if row.limit else ""
    cells = [
        row.job,
        _time(row.seconds),
        f"{row.peer} {_time(row.peer_seconds)}".strip(),
        f"{row.speed_up:.3g}x" if row.speed_up else "",
        _verdict(row, target),
        row.remark,
    ]
    return f"| {' | '.join(cells)} |"


def main(wanted: list[str]) -> None:
    for name in wanted or [module.name for module in pkgutil.iter_modules(cases.__path__)]:
        case = import_module(f"{cases.__name__}.{name}")
        print(f"\n### {case.__doc__}\n\n| Job | Lowdim | Peer | Speed-up | Target | Remarks |")
        print("|---|---|---|---|---|---|")
        for row in case.rows():
            print(_line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
