"""Adding and changing the steps that prepare the data."""

from PySide6.QtGui import QAction

from ...engine.errors import LowdimError
from ...engine.preparing.step_list import STEP_TYPES, checked_step, value_of
from ...engine.wording import plain_number
from ..dialogs.row_filter import RowFilterDialog
from ..model.model import Model
from ..tasks.tasks import Tasks
from .base import Commands, Do, Shell


class StepCommands(Commands):
    def __init__(self, model: Model, tasks: Tasks, shell: Shell, run: Do, turn: QAction) -> None:
        super().__init__(model, tasks, shell)
        self._settings, self._run, self.turn = model.settings, run, turn

    def choose_step(self, name: str, replacing: int | None = None) -> None:
        """Add a step, or put it in place of another, once it has its value."""
        kind, settings = STEP_TYPES[name], self._settings
        old = "" if replacing is None else value_of(settings.plan.steps[replacing])
        value = old or kind.usual

        def take(typed: str) -> None:
            self.attempt(lambda: settings.put_step(checked_step(f"{name}={typed}"), replacing))

        if not kind.takes:
            take("")
        elif name == "where":
            self.shell.show_dialog(RowFilterDialog(self.session.data, self.jobs, value, take))
        elif typed := self.shell.ask_for_text(kind.caption.format("…"), kind.help, value):
            if name == "without" and typed not in self.session.data.names:
                self.shell.complain(LowdimError(f'No row is called "{typed}".'))
            else:
                take(typed if kind.takes == "text" else plain_number(typed))

    def cure(self, step: str) -> None:
        """Take the step that a finding calls for, and make the map again."""
        if (result := self.session.result) and (run := self.session.current) and run.method.can_run:
            self._settings.use(result.method, result.varied({}))
        self._settings.put_step(step)
        self._run()

    def keep_units(self) -> None:
        self._settings.set("scale", "none")
        if self.session.current:
            self._run()
