"""Polars loses its threads in a fork, and would wait for them for ever."""

import os
import sys

from ...errors import LowdimError

_inherited: list[bool] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.append(_has_read()))


def _has_read() -> bool:
    readers = ("delimited", "frames", "workbooks")
    return any(f"{__package__}.{reader}" in sys.modules for reader in readers)


def require_own_polars() -> None:
    if any(_inherited):
        raise LowdimError(
            "A forked worker cannot read this format once its parent has read a table.",
            remedy='Load it in the parent, or start the workers with "spawn".',
        )
