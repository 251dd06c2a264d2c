"""Asking for files, and remembering where the user has been."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...engine.runtime.paths import file_stamp
from ...engine.saving.files import PROJECT_SUFFIX

_MOST_RECENT = 10


def recent_files() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path, keep: bool = True) -> None:
    path = path.resolve()
    paths = [other for other in recent_files() if other != path]
    if keep:
        paths.insert(0, path)
    QSettings().setValue("recent", [str(one) for one in paths[:_MOST_RECENT]])
    QSettings().setValue("folder", str(path.parent))


def _folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def ask_to_open(parent: QWidget, title: str, folder: Path | None = None) -> Path | None:
    from ...engine.reading.load import SUFFIXES

    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, PROJECT_SUFFIX))
    name, _ = QFileDialog.getOpenFileName(
        parent,
        title,
        str(folder or _folder()),
        f"Data and projects ({patterns});;All files (*)",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
    """A name without one of the suffixes in `formats` gets that of the chosen format."""
    filters = {f"{words} (*{suffix})": suffix for suffix, words in formats.items()}
    # No suffix is offered, so that choosing another format is enough to change it.
    offered = str(_folder() / "".join(c if c.isalnum() or c in " -_" else "-" for c in stem))
    name, chosen = QFileDialog.getSaveFileName(parent, title, offered, ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in formats:
        path = Path(name + filters.get(chosen, next(iter(formats))))
        question = "A file of that name exists. Replace it?"
        if (
            file_stamp(path)
            and QMessageBox.question(parent, title, question) != QMessageBox.StandardButton.Yes
        ):
            return None
    QSettings().setValue("folder", str(path.parent))
    return path
