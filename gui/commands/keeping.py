"""Saving the work, and making sure of it before other data opens or the window closes."""

from functools import partial
from pathlib import Path

from ...engine.errors import LowdimError
from ...engine.runtime.paths import file_stamp
from ...engine.saving.files import PROJECT_SUFFIX, ChangedOnDisk
from ...engine.wording import shown_name
from ..model.document import ProjectFile
from ..model.model import Model
from ..tasks.tasks import Tasks
from .base import Commands, Do, Shell


class KeepCommands(Commands):
    def __init__(self, model: Model, tasks: Tasks, shell: Shell) -> None:
        super().__init__(model, tasks, shell)
        self.save_now = self.action("&Save project", self.save, "Ctrl+S")
        self.save_as = self.action(
            "Save project &as…", partial(self.save, ask=True), "Ctrl+Shift+S"
        )
        tasks.keeper.set_aside.connect(self._tell_of_draft)
        tasks.keeper.draft_failed.connect(self._warn_of_draft)

    def save(self, ask: bool = False, then: Do = lambda: None) -> None:
        def refuse(error: LowdimError) -> None:
            elsewhere = "Save as…" if isinstance(error, ChangedOnDisk) else "Save elsewhere…"
            self.shell.complain(error, elsewhere, partial(self.save, True, then))

        file = self.model.document.file
        if ask or not file:
            file = self._choose_file()
        if file:
            self.tasks.keeper.save(file, then, refuse)

    def make_room(self, then: Do) -> None:
        """Opening other data asks no question, as long as unsaved work can be kept as a draft."""

        def ask(_error: LowdimError) -> None:
            question = "A draft of your unsaved work cannot be written. Save it as a project first?"
            if self._may_discard(question, then):
                then()

        if self.model.document.is_worth_keeping:
            self.tasks.runner.settle(partial(self.tasks.keeper.put_aside, then, ask))
        else:
            then()

    def may_close(self, close: Do) -> bool:
        """If it may only once the work is saved, `close` is called then."""
        document, running = self.model.document, self.tasks.runner.record
        running = None if running is document.first_map else running
        if not (document.unsaved or (running and running.latest and document.is_worth_keeping)):
            return True
        return self._may_discard("Save your runs and labels as a project before closing?", close)

    def _may_discard(self, question: str, once_saved: Do) -> bool:
        answer = self.shell.ask("Unsaved work", question, "Save", "Discard", "Cancel")
        if answer == "Save":
            self.tasks.runner.settle(partial(self.save, then=once_saved))
        return answer == "Discard"

    def _choose_file(self) -> ProjectFile | None:
        document, formats = self.model.document, {PROJECT_SUFFIX: "Lowdim project"}
        if not (path := self.shell.ask_to_save("Save the project", document.stem, formats)):
            return None
        if self._has_unseen_changes(path):
            question = f'"{shown_name(path)}" has changes that this window lacks. Lose them?'
            if self.shell.ask("Save the project", question, "No", "Yes") != "Yes":
                return None
        return ProjectFile.unguarded(path)

    def _has_unseen_changes(self, path: Path) -> bool:
        home = self.model.document.file
        is_home = home is not None and home.path.resolve() == path.resolve()
        return bool(home and is_home and file_stamp(path) not in (home.stamp, None))

    def _tell_of_draft(self, title: str) -> None:
        self.shell.tell(f"Your unsaved work on {title} is kept under File > Open recent.")

    def _warn_of_draft(self) -> None:
        warning = LowdimError("No draft can be written, so a crash would lose your unsaved work.")
        self.shell.complain(warning, "Save it…", self.save_now.trigger)
