"""What every group of commands has: the model, its tasks, and a few services of the shell."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog

from ...engine.errors import LowdimError
from ..drawing.printing.drawing import Drawing
from ..model.model import Model
from ..tasks.tasks import Tasks
from ..widgets.builders import Action

Do = Callable[[], Any]


class Shell(Protocol):
    def tell(self, news: str) -> None: ...

    def complain(self, error: LowdimError, offer: str = "", do: Do | None = None) -> None: ...

    def ask(self, title: str, question: str, *answers: str) -> str:
        """The answers are names of Qt's standard buttons. The first is the default."""
        ...

    def ask_to_open(self, title: str) -> Path | None: ...

    def ask_to_save(self, title: str, stem: str, formats: Mapping[str, str]) -> Path | None: ...

    def ask_for_text(self, title: str, prompt: str, text: str) -> str: ...

    def show_dialog(self, dialog: QDialog) -> None: ...

    def show_pane(self, title: str, roomy: bool = False) -> Any: ...

    def present(self, presenting: bool) -> None: ...

    def figures(self, most_new: int | None = None) -> dict[str, Drawing]:
        """What the panes can put in a figure, by title."""
        ...


class Commands(QObject):
    """Each action has a condition, and is enabled while that holds."""

    def __init__(self, model: Model, tasks: Tasks, shell: Shell) -> None:
        super().__init__(model)
        self.model, self.session, self.shell = model, model.session, shell
        self.tasks, self.jobs = tasks, tasks.jobs
        self._conditions: dict[Action, Do] = {}
        for signal in (
            model.document.opened,
            model.session.current_changed,
            model.session.runs_changed,
            model.session.selection_changed,
        ):
            signal.connect(self.update_actions)

    def has_map(self) -> bool:
        return self.session.result is not None

    def has_selection(self) -> bool:
        return bool(self.session.selection.any())

    def action(
        self, text: str, do: Do, keys: Any = "", when: Do = lambda: True, **look: str
    ) -> Action:
        action = Action(self, text, partial(self.attempt, do), keys, **look)
        action.setEnabled(False)
        self._conditions[action] = when
        return action

    def attempt(self, do: Do) -> None:
        """Do something on the GUI thread, and show a refusal as any job's is shown."""
        try:
            do()
        except LowdimError as error:
            self.shell.complain(error)

    def update_actions(self) -> None:
        for action, holds in self._conditions.items():
            action.setEnabled(self.model.document.is_open and bool(holds()))
