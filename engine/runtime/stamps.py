"""Telling whether a file has changed."""

from pathlib import Path


def file_stamp(path: str | Path) -> str | None:
    """Text that differs once the file has been written to; None if there is no file."""
    try:
        status = Path(path).expanduser().stat()
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}"
