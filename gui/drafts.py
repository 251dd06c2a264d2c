"""Unsaved work, kept on disk against a crash or against opening something else."""

import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile, QStandardPaths

from .places import PROJECT_SUFFIX

_MOST_KEPT, _MOST_ALIKE = 20, 5
_MOST_BYTES = 2 * 2**30


def _folder() -> Path:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(home) / "unsaved"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # A lock is stale only when its process has gone.
    return lock


class Draft:
    """A project file that one window writes to. Its lock tells others that the window is alive."""

    def __init__(self, title: str, path: Path | None = None) -> None:
        name = "".join(c if c.isalnum() or c in " .-" else "_" for c in title[:60])
        self.path = path or _folder() / f"{uuid.uuid4().hex[:8]} {name}{PROJECT_SUFFIX}"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = _lock_of(self.path)
        self._lock.tryLock(0)

    def release(self, keep: bool) -> None:
        if not keep:
            self.path.unlink(missing_ok=True)
        self._lock.unlock()


def title_of(path: Path) -> str:
    return path.stem.partition(" ")[2]


def is_draft(path: Path) -> bool:
    return path.parent == _folder()


def drafts() -> list[tuple[Path, bool]]:
    """Those that no window holds, newest first, each with whether a crash left it just now."""
    found, size = [], 0
    paths = _folder().glob(f"[!.]*{PROJECT_SUFFIX}")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        crashed, lock = Path(f"{path}.lock").exists(), _lock_of(path)
        if lock.tryLock(0):
            alike = sum(title_of(other) == title_of(path) for other, _ in found)
            full = len(found) >= _MOST_KEPT or size + path.stat().st_size > _MOST_BYTES
            if found and not crashed and (full or alike >= _MOST_ALIKE):
                path.unlink()
            else:
                size += path.stat().st_size
                found.append((path, crashed))
            lock.unlock()
    return found
