"""Refusing a job that would not fit, before anything large is allocated."""

import psutil

from .errors import LowdimError


def available_bytes() -> int:
    return psutil.virtual_memory().available


def require_memory(size: float, job: str, *, remedy: str, parameter: str | None = None) -> None:
    """Refuse `job`, a phrase that can start a sentence, if it needs more bytes than are free."""
    if size > 2**26 and size > (free := available_bytes()):
        raise LowdimError(
            f"{job} needs about {size / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free.",
            remedy=remedy,
            parameter=parameter,
        )
