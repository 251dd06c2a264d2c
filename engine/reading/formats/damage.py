"""Telling a damaged file from a fault in Lowdim."""

import traceback
from collections.abc import Generator
from contextlib import contextmanager

from ...errors import LowdimError
from ...runtime.progress import report

# Packages that are handed a file's bytes, and report damage with errors of any type.
_PARSERS = ("gzip.", "bz2.", "lzma.", "zipfile.", "tarfile.", "fastexcel.", "h5py.")
_PARSERS += ("scipy.io.", "scipy.sparse.", "numpy.lib.format.", "numpy.lib._format_impl.")


class DamageError(Exception):
    """A file breaks its format's rules. `blaming` makes a refusal of it."""


def require(is_sound: object, fault: str) -> None:
    if not is_sound:
        raise DamageError(fault)


@contextmanager
def blaming(name: str, *parsers: str) -> Generator[None]:
    """Refuse the file, which is `name`, for what a parser raises. Any other error passes."""
    try:
        yield
    except BaseException as error:
        if not _is_damage(error, _PARSERS + parsers):
            raise
        detail = str(error).strip().partition("\n")[0][:120].rstrip(".") or type(error).__name__
        raise LowdimError(
            f"It starts as {name}, but is damaged or cut short ({detail}).",
            remedy="Save or download it again.",
        ) from error


def _is_damage(error: BaseException, parsers: tuple[str, ...]) -> bool:
    # A panic in Rust is no Exception, and its class cannot be imported.
    if isinstance(error, DamageError) or type(error).__name__ == "PanicException":
        return True
    has_own_cause = isinstance(error, LowdimError | MemoryError | ImportError)
    if has_own_cause or not isinstance(error, Exception):
        return False
    if isinstance(error, OSError) and error.filename is not None:
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    # A parser that reads a `Reporting` stream calls back into our code, through `report`.
    if any(frame.f_code is report.__code__ for frame in frames):
        return False
    return any(f"{frame.f_globals.get('__name__')}.".startswith(parsers) for frame in frames)
