"""The four owners together, and how they are filled from a project and packed into one."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine.arrays import Array
from ...engine.data.dataset import Dataset
from ...engine.saving.project import Project
from ...engine.wording import unique_name
from ..drawing.cards.card import Card
from ..drawing.scenes.staging import Staging
from .arranging import Arranging
from .cards import Describer
from .document import Document, ProjectFile
from .drafts import is_draft
from .run_settings import RunSettings
from .runs import RunRecord
from .session import Contents, Session
from .view_state import Viewing, restored


class Model(QObject):
    gone_to = Signal()  # the selection was sought out, and should be in view

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session = Session(self)
        # These hear the session first, so they are in step before any view looks.
        self.viewing, self.settings = Viewing(session), RunSettings(session)
        self.arranging = Arranging(session, self.viewing)
        self.document = Document(session)
        self.viewing.edited.connect(self.document.note_edit)
        self.arranging.edited.connect(self.document.note_edit)
        self._stored: dict[str, Any] = {}  # the project's window state, with parts unknown here

    def open_data(self, data: Dataset, pasted: str = "", keep_looks: bool = False) -> None:
        """With `keep_looks`, the data is much like the present, and is treated alike."""
        view = self.viewing.state if keep_looks else self.viewing.state.for_other_data()
        self.viewing.expect(view)
        kept = {"preparation": self.settings.preparation} if keep_looks else None
        self.settings.expect(kept, data.kind == "table")
        self._stored = {}
        self.session.open(Contents(data))
        self.document.begin(None, None, pasted)

    def open_project(self, project: Project, path: Path) -> None:
        """A project that a program saved has no window state, so every part of it is optional."""
        self._stored = window = project.window
        self.viewing.expect(restored(self.viewing.state.for_other_data(), window.get("view")))
        self.settings.expect(window.get("settings"), project.data.kind == "table")
        self.session.open(contents_of(project))
        if not is_draft(path):
            self.document.begin(ProjectFile(path, project.stamp), None, "")
            return
        match window.get("draft_of"):
            case {"path": Path() as home, "stamp": stamp}:
                self.document.begin(ProjectFile(home, stamp), path, "")
            case _:
                self.document.begin(None, path, "")

    def project(self, as_draft: bool = False) -> Project:
        """The work as it stands. Another thread may write it while the work goes on."""
        session, file = self.session, self.document.file
        runs = [run.to_keep() for run in session.finished]
        window = self._stored | {
            "current": session.result.id if session.result else None,
            "selection": np.flatnonzero(session.selection),
            "settings": self.settings.to_keep(),
            "view": asdict(self.viewing.state),
            "draft_of": {"path": file.path, "stamp": file.stamp} if as_draft and file else None,
        }
        ids = {None, *(run.id for run in runs)}
        analyses = [one for one in session.analyses if one.run in ids]
        return Project(session.data, runs, window, analyses)

    def staging(self, run: RunRecord | None = None) -> Staging:
        """For the run on show, or for another, whose map is then not split into panels."""
        session, viewing, state = self.session, self.viewing, self.viewing.state
        panels, run = None if run else self.arranging.panels, run or session.current
        result = run.result if run else None
        ids = None, result.id if result else None
        return replace(
            state.staging(session.data, viewing.colouring, result),
            selection=session.selection if session.selection.any() else None,
            hollow=session.prepared.hollow if session.prepared else None,
            pinned=run.request.get("pinned") if run else None,
            highlights=[one for some in viewing.highlights.values() for one in some],
            analyses=[one for one in session.analyses if one.run in ids],
            turn=self.arranging.turn_of(run) if run else None,
            last=run.latest if run and result else None,
            paths=self.arranging.paths,
            panels=panels,
            forming=run.method if run and not result else None,
        )

    def go_to(self, rows: Sequence[int] | Array) -> None:
        """Select these rows, and have them brought into view."""
        mask = np.zeros(len(self.session.data), bool)
        mask[rows] = True
        self.session.select(mask)
        self.gone_to.emit()

    def describe(self, row: int) -> Card:
        return Describer(self.session, self.viewing).card(row)


def contents_of(project: Project) -> Contents:
    runs: list[RunRecord] = []
    for result in project.runs:
        record = RunRecord.of(result)
        name = result.name or unique_name(record.name, (run.name for run in runs))
        runs.append(replace(record, name=name))
    current = next((run for run in runs if run.result is project.shown), None)
    chosen = project.window.get("selection")
    chosen = chosen if isinstance(chosen, np.ndarray) else []
    selection = np.isin(np.arange(len(project.data)), chosen)
    return Contents(project.data, runs, current, selection, project.analyses)
