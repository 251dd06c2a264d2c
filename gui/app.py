"""`lowdim`: the window."""

from collections.abc import Sequence

from ..engine.runtime.interrupts import interruptible


def main(argv: Sequence[str] | None = None) -> int:
    def program() -> int:
        from .shell.application import run_application

        return run_application(argv)

    return interruptible(program)
