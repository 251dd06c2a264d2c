"""Unsaved work, kept on disk against a crash or against opening something else.

A draft's name starts with a digest of its source, so that only drafts of one source count as
versions of each other.
"""

import hashlib
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QStandardPaths

from ...engine.saving.files import PROJECT_SUFFIX

_MOST_OF_ONE_SOURCE = 5
_MOST_BYTES = 2 * 2**30


def folder() -> Path:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(home) / "unsaved"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # A lock is stale only when its process has gone.
    return lock


class Draft:
    """A project file that one window writes to. Its lock tells others that the window is alive."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, _lock_of(path)
        # If the folder cannot be made, writing the draft says so.
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        self._lock.tryLock(0)

    @classmethod
    def new(cls, title: str, source: str) -> "Draft":
        digest = hashlib.sha256(source.encode(errors="backslashreplace")).hexdigest()[:12]
        name = "".join(c if c.isalnum() or c in " .-()" else "_" for c in title[:50])
        return cls(folder() / f"{digest}-{uuid.uuid4().hex[:8]} {name}{PROJECT_SUFFIX}")

    def release(self, keep: bool) -> None:
        if not keep:
            _remove(self.path)
        self._lock.unlock()


class Kept(NamedTuple):
    path: Path
    written: float
    crashed: bool  # a crash left it just now

    @property
    def title(self) -> str:
        return self.path.stem.partition(" ")[2]


def is_draft(path: Path) -> bool:
    return path.parent == folder()


def drafts() -> list[Kept]:
    """Those that no window holds, newest first. Any past the limits are removed on the way."""
    statuses = {}
    for path in folder().glob(f"[!.]*{PROJECT_SUFFIX}"):
        with suppress(OSError):  # Another window may just have removed it.
            statuses[path] = path.stat()
    found, size, versions = [], 0, Counter[str]()
    for path, status in sorted(statuses.items(), key=lambda item: -item[1].st_mtime):
        crashed, lock = Path(f"{path}.lock").exists(), _lock_of(path)
        # In a folder that cannot be written no lock can be taken, and none is needed.
        if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
            continue
        source = path.name.partition(" ")[0].partition("-")[0]
        full = size + status.st_size > _MOST_BYTES or versions[source] >= _MOST_OF_ONE_SOURCE
        if found and full and not crashed:
            _remove(path)
        else:
            size += status.st_size
            versions[source] += 1
            found.append(Kept(path, status.st_mtime, crashed))
        lock.unlock()
    return found


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
