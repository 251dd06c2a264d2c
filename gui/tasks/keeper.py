"""Writing the work to disk: as a project when asked, and as a draft in between."""

import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ...engine.errors import LowdimError
from ...engine.wording import shown_name
from ..model.document import ProjectFile
from ..model.drafts import Draft
from ..model.model import Model
from ..model.runs import RunRecord
from .jobs import Jobs

Then = Callable[[], Any]
OnError = Callable[[LowdimError], Any]
_DRAFT_LANE, _ASIDE_LANE = "draft", "aside"


class Keeper(QObject):
    saved = Signal(object)  # the path of a project
    set_aside = Signal(str)  # the title of work that has been kept as a draft
    draft_failed = Signal()

    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model)
        self._model, self._document, self._jobs = model, model.document, jobs
        self._draft: tuple[Draft, ProjectFile] | None = None
        self._copied: set[str] = set()  # the ids of the runs that `keep_a_copy` has kept
        self._generation = 0  # how many times other work has been opened
        self._autosave = QTimer(self, singleShot=True)
        self._autosave.timeout.connect(self._write_draft)
        model.document.opened.connect(self._begin)
        model.document.changed.connect(self._follow)

    def save(self, file: ProjectFile, then: Then, on_error: OnError) -> None:
        edits, generation = self._document.edits, self._generation

        def finish(_: None) -> None:
            if generation == self._generation:
                self._document.note_saved(file, edits)
            self.saved.emit(file.path)
            then()

        self._jobs.start(
            file.path,
            partial(file.write, self._model.project()),
            finish,
            title=f"Saving {shown_name(file.path)}",
            on_error=on_error,
            lasting=True,
        )

    def put_aside(self, then: Then, on_error: OnError) -> None:
        """Make sure that nothing unsaved would be lost, and only `then` let other work in."""
        if not self._document.unsaved:
            then()
            return
        edits, title = self._document.edits, self._model.session.data.title

        def finish(_: None) -> None:
            if self._document.edits != edits:
                self.put_aside(then, on_error)
                return
            self.release(keep=True)
            then()
            self.set_aside.emit(title)

        self._jobs.cancel(_DRAFT_LANE)
        self._jobs.start(
            _ASIDE_LANE, self._drafting(), finish, title="Keeping your work", on_error=on_error
        )

    def would_lose_runs(self, staying: list[RunRecord]) -> bool:
        at_risk = _ids(self._model.session.runs) - _ids(staying) - self._copied
        return bool(at_risk) and self._document.is_worth_keeping

    def keep_a_copy(self, then: Then, on_error: OnError) -> None:
        """Write a draft that later changes leave alone."""
        session, draft = self._model.session, self._new_draft()
        ids, title = _ids(session.runs), session.data.title

        def finish(_: None) -> None:
            draft.release(keep=True)
            self._copied |= ids
            then()
            self.set_aside.emit(title)

        write = partial(ProjectFile.unguarded(draft.path).write, self._model.project(as_draft=True))
        self._jobs.start(_ASIDE_LANE, write, finish, title="Keeping your work", on_error=on_error)

    def release(self, keep: bool) -> None:
        """Let go of the draft."""
        self._autosave.stop()
        if self._draft:
            self._draft[0].release(keep)
            self._draft = None

    def _begin(self, draft: Path | None) -> None:
        # Any draft that is still held has fallen behind, but may be all that there is.
        self.release(keep=True)
        self._generation, self._copied = self._generation + 1, set()
        self._draft = (Draft(draft), ProjectFile.unguarded(draft)) if draft else None

    def _follow(self) -> None:
        if self._document.unsaved:
            # Large data is written less often.
            self._autosave.start(1_500 + self._model.session.data.numbers.size // 1_000)
        else:
            self._jobs.cancel(_DRAFT_LANE)
            self.release(keep=False)

    def _write_draft(self) -> None:
        if self._document.unsaved and not self._jobs.busy(_ASIDE_LANE):
            self._jobs.start(
                _DRAFT_LANE, self._drafting(), on_error=lambda _: self.draft_failed.emit()
            )

    def _drafting(self) -> Callable[[], None]:
        if not self._draft:
            draft = self._new_draft()
            self._draft = draft, ProjectFile.unguarded(draft.path)
        return partial(self._draft[1].write, self._model.project(as_draft=True))

    def _new_draft(self) -> Draft:
        data, file = self._model.session.data, self._document.file
        path = file.path if file else data.reading.path if data.reading else None
        if path is None:
            return Draft.new(data.title, uuid.uuid4().hex)
        # The folder tells files of one name apart.
        path, sheet = path.absolute(), data.reading.sheet if data.reading else None
        return Draft.new(f"{shown_name(path)} in {shown_name(path.parent)}", f"{path} {sheet}")


def _ids(runs: list[RunRecord]) -> set[str]:
    return {run.result.id for run in runs if run.result}
