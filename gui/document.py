"""The workspace as a document: opening, saving, and never losing work."""

import uuid
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox

from ..engine.data.dataset import Dataset, Reading
from ..engine.saving.project import Project, save_project
from .drafts import Draft, is_draft
from .drawing.camera import Camera
from .drawing.colouring import PALETTES, Style
from .places import PROJECT_SUFFIX, ask_to_save, remember
from .records import RunRecord
from .workspace import Workspace

if TYPE_CHECKING:
    from .window import MainWindow

_DRAFT_LANE = "draft"


class Document(QObject):
    def __init__(self, window: "MainWindow", workspace: Workspace) -> None:
        super().__init__(workspace)
        self._window, self._workspace = window, workspace
        self.path: Path | None = None
        self.is_open = False
        self.as_read: Dataset | None = None  # before any labels or rows were added
        self._edits = self._saved_edits = 0
        self._draft: Draft | None = None
        self._autosave = QTimer(self, singleShot=True)
        self._autosave.timeout.connect(self._write_draft)
        workspace.edited.connect(self._note_edit)

    @property
    def stem(self) -> str:
        return Path(self._workspace.data.title).stem

    @property
    def is_saved(self) -> bool:
        return bool(self.path) and not self.unsaved

    @property
    def unsaved(self) -> bool:
        """Runs on a sample are not worth a question, unless it has become a project."""
        return self._edits != self._saved_edits and bool(self.path or self._workspace.data.reading)

    def open(self, opened: Dataset | Project, path: Path | None = None) -> None:
        self._set_aside()
        self.path, self.is_open = None, True
        self.as_read = opened if isinstance(opened, Dataset) else None
        self._edits = self._saved_edits = self._edits + 1
        if isinstance(opened, Dataset):
            corrected = _is_correction(self._workspace.data.reading, opened.reading)
            self._workspace.open(opened, self._workspace.keeping_looks() if corrected else None)
        else:
            self._workspace.open(opened.data, partial(_restore, opened))
            if path and is_draft(path):
                self._draft, self._saved_edits = Draft("", path), -1
                self.path = home["path"] if (home := opened.window.get("draft_of")) else None
            else:
                self.path = path
        self._show_title()

    def save(self, ask: bool = False, then: Callable[[], Any] | None = None) -> None:
        path = self.path
        if ask or not path:
            path = ask_to_save(
                self._window, "Save the project", self.stem, {PROJECT_SUFFIX: "Lowdim project"}
            )
        if not path:
            return
        edits, data = self._edits, self._workspace.data

        def finish(_: None) -> None:
            remember(path)
            if self._workspace.data is data:
                self.path, self._saved_edits = path, edits
                self._show_title()
            if then:
                then()

        self._workspace.jobs.start(
            f"write {path}", self._saving_to(path), finish, title=f"Saving {path.name}"
        )

    def may_close(self) -> bool:
        if not self.unsaved:
            return True
        button = QMessageBox.StandardButton
        question = "Save your runs and labels as a project before closing?"
        choices = button.Save | button.Discard | button.Cancel
        answer = QMessageBox.question(self._window, "Unsaved work", question, choices, button.Save)
        if answer == button.Save:
            self.save(then=self._window.close)
        return answer == button.Discard

    def close(self) -> None:
        self._autosave.stop()
        self._saved_edits = self._edits
        if self._draft:
            self._draft.release(keep=False)
            self._draft = None

    def _note_edit(self) -> None:
        self._edits += 1
        self._show_title()
        # Large data is written less often.
        self._autosave.start(1_500 + self._workspace.data.numbers.size // 1_000)

    def _show_title(self) -> None:
        name = self.path.name if self.path else self._workspace.data.title
        self._window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — Lowdim")
        self._window.setWindowModified(self.unsaved)
        if self._draft and not self.unsaved:
            self._workspace.jobs.cancel(_DRAFT_LANE)
            self.close()

    def _write_draft(self) -> None:
        if self.unsaved:
            self._draft = self._draft or Draft(self._workspace.data.title)
            self._workspace.jobs.start(_DRAFT_LANE, self._saving_to(self._draft.path))

    def _set_aside(self) -> None:
        """Opening other data asks no question: unsaved work is kept, one click away."""
        if self.unsaved:
            title = self._workspace.data.title
            draft, self._draft = self._draft or Draft(title), None

            def offer(_: None) -> None:
                draft.release(keep=True)
                news = f"Your unsaved work on {title} is kept under File > Open recent."
                self._window.banner.tell(news)

            self._workspace.jobs.start(f"write {uuid.uuid4()}", self._saving_to(draft.path), offer)
        self.close()

    def _saving_to(self, path: Path) -> Callable[[], None]:
        workspace = self._workspace
        runs = [run for run in workspace.runs if run.result]
        results = [
            replace(run.result, name=run.name, curve=np.array(run.history.curve))
            for run in runs
            if run.result
        ]
        view = {
            "side_by_side": [run.result.id for run in workspace.gallery if run.result],
            "colour_by": workspace.colour_by,
            "style": asdict(workspace.style),
            "layers": dict(workspace.layers),
            "fitted_columns": list(workspace.fitted_columns),
            "cameras": {name: asdict(camera) for name, camera in workspace.cameras.items()},
            "original_columns": workspace.original_columns,
        }
        current = workspace.current and workspace.current.result
        state = {
            "current": current and current.id,
            "selection": np.flatnonzero(workspace.selection),
            "settings": {"preparation": workspace.settings},
            "view": view,
        } | ({"draft_of": {"path": self.path}} if is_draft(path) and self.path else {})
        return partial(save_project, path, workspace.data, results, state)


def _is_correction(before: Reading | None, after: Reading | None) -> bool:
    """Whether the same table has been read again in another way."""
    if not (before and after):
        return False
    same = (before.path, before.sheet) == (after.path, after.sheet)
    return same and before.options != after.options


def _restore(project: Project, workspace: Workspace) -> None:
    """A project that a program saved has no window state, so every part of it is optional."""
    window, state, by_id = project.window, project.window.get("view", {}), {}
    for result in project.runs:
        record = RunRecord.of("", result, [] if result.curve is None else result.curve.tolist())
        record.name = result.name or workspace.unique_name(record.method.title)
        workspace.runs.append(by_id.setdefault(result.id, record))
    if workspace.runs:
        workspace.current = by_id.get(window.get("current"), workspace.runs[-1])
    workspace.gallery = [by_id[one] for one in state.get("side_by_side", ())]
    workspace.selection[window.get("selection", [])] = True
    workspace.settings |= window.get("settings", {}).get("preparation", {})
    workspace.colour_by = tuple(state.get("colour_by", workspace.colour_by))
    if state.get("style", {}).get("palette") in PALETTES:
        workspace.style = Style(**state["style"])
    workspace.layers = state.get("layers", {})
    workspace.fitted_columns = [tuple(key) for key in state.get("fitted_columns", ())]
    workspace.cameras |= {name: Camera(**pose) for name, pose in state.get("cameras", {}).items()}
    workspace.original_columns = state.get("original_columns")
