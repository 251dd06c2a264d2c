"""Lowdim's own faults: logged in full to a file, and told to the user in a sentence."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from platformdirs import user_log_path

from ..errors import LowdimError

LOG_PATH = user_log_path("Lowdim", appauthor=False) / "lowdim.log"
_log = logging.getLogger("lowdim")


class _LogFile(RotatingFileHandler):
    def _open(self) -> Any:
        Path(self.baseFilename).parent.mkdir(parents=True, exist_ok=True)
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written must not become a second fault."""


def start_logging() -> None:
    """For the window and the command line. A program that imports the engine sets up its own."""
    for earlier in [one for one in _log.handlers if isinstance(one, _LogFile)]:
        _log.removeHandler(earlier)
        earlier.close()
    file = _LogFile(LOG_PATH, "a", 2**20, 1, "utf-8", delay=True, errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    _log.addHandler(file)
    _log.setLevel(logging.INFO)


class InternalFault(LowdimError):
    """Not the input's doing."""


def explained(error: BaseException) -> LowdimError:
    """Any failure, in the user's words. One that no input should cause is logged."""
    if isinstance(error, LowdimError):
        return error
    if isinstance(error, MemoryError):
        return LowdimError("There is not enough memory for this.", remedy="Try fewer rows.")
    _log.error("Something went wrong", exc_info=error)
    return InternalFault(
        f"Something went wrong inside Lowdim ({type(error).__name__}: {error}).",
        remedy=f"Your data is unchanged. The details are in the log, {LOG_PATH}.",
    )
