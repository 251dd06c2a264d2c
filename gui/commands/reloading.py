"""Taking a corrected version of the open file, with the labels, the settings and the look."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer

from ...engine.arrays import Array
from ...engine.core.request import make_request
from ...engine.data.corrections import carried_over, renamed_columns
from ...engine.data.dataset import Dataset
from ...engine.reading.reloading import reloaded
from ...engine.wording import counted, listed, shown_name
from ..model.model import Model
from ..model.session import Contents
from ..model.view_state import ViewState, renamed
from ..tasks.tasks import Tasks
from .base import Commands, Do, Shell


class ReloadCommands(Commands):
    def __init__(
        self, model: Model, tasks: Tasks, shell: Shell, make_room: Callable[[Do], None]
    ) -> None:
        super().__init__(model, tasks, shell)
        self._make_room = make_room
        self.reload = self.action(
            "R&eload",
            self._read,
            "Ctrl+F5",
            lambda: (its := self.session.data.reading) and its.path,
        )

    def _read(self) -> None:
        data = self.session.data

        def read() -> tuple[Dataset, Array]:
            return carried_over(data, reloaded(data))

        def adopt(found: tuple[Dataset, Array]) -> None:
            self.tasks.runner.settle(partial(self._adopt, data, *found))

        self.jobs.start("open", read, adopt, title=f"Reloading {data.title}")

    def _adopt(
        self, data: Dataset, corrected: Dataset, rows: Array, has_room: bool = False
    ) -> None:
        session = self.session
        if session.data is not data:  # The user has gone on meanwhile, and that must come along.
            self._read()
            return
        is_aligned = corrected.kind == data.kind and np.array_equal(rows, np.arange(len(data)))
        is_same = is_aligned and corrected.numbers is data.numbers
        if not (is_aligned or has_room):
            self._make_room(partial(self._adopt, data, corrected, rows, True))
            return
        had_run = any(run.method.can_run for run in session.finished)
        titles = renamed_columns(data, corrected)
        news = [f"Reloaded {data.title}.", *_changes(data, corrected, rows)]
        if is_aligned:
            with session.one_step("reloading"):
                session.change_columns(corrected, "reloading")
                self.model.viewing.follow_titles(titles)
            if is_same:
                news.append("No measurement has changed.")
            elif had_run:
                news.append("Earlier runs show the data as it was.")
        else:
            if had_run:
                news.append(self._where_runs_are())
            self._open(corrected, rows, renamed(self.model.viewing.state, titles))
        # After the keeper has told of its draft, which this takes in.
        go_on = partial(self._go_on, " ".join(news), had_run and not is_same)
        QTimer.singleShot(0, self, partial(self.attempt, go_on))

    def _where_runs_are(self) -> str:
        document = self.model.document
        if document.file and not document.unsaved:
            return f"The earlier runs stay in {shown_name(document.file.path)}."
        return "The earlier runs are kept under File > Open recent."

    def _open(self, corrected: Dataset, rows: Array, look: ViewState) -> None:
        """As new work, so that saving it cannot replace a project that holds the earlier runs."""
        model, selection = self.model, self.session.selection[rows] & (rows >= 0)
        model.viewing.expect(look)
        if corrected.kind != self.session.data.kind:
            model.settings.expect(None, corrected.kind == "table")
        self.session.open(Contents(corrected, selection=selection))
        model.document.begin(None, None, "", is_edited=bool(corrected.annotations))

    def _go_on(self, news: str, runs_again: bool) -> None:
        settings = self.model.settings
        if runs_again:
            self.tasks.runner.start(make_request(settings.method.name, settings.params()))
        self.shell.tell(news)


def _changes(data: Dataset, corrected: Dataset, rows: Array) -> list[str]:
    new = [corrected.names[row] for row in np.flatnonzero(rows < 0)]
    gone = [data.names[row] for row in np.setdiff1d(np.arange(len(data)), rows)]
    return [
        f"{counted(len(names), 'row')} {what}: {listed(names)}."
        for what, names in (("added", new), ("removed", gone))
        if names
    ]
