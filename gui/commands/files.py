"""Correcting how the data was read, and adding labels, rows or a map to it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...engine.core.embedding import Embedding
from ...engine.core.request import make_request
from ...engine.data.coerce import matched_columns
from ...engine.data.dataset import Dataset, Reading
from ...engine.data.rereading import has_same_rows, has_same_texts, with_additions
from ...engine.data.rows import ADDED_LABEL, with_rows
from ...engine.errors import LowdimError
from ...engine.reading.load import join_labels, load, load_text
from ...engine.reading.matching import load_like
from ...engine.reading.orientation import oriented
from ...engine.runtime.paths import file_stamp
from ...engine.saving.imported import imported_map, stored_maps
from ...engine.saving.maps import read_map
from ...engine.wording import counted, shown_name, valid_text
from ..dialogs.reading import ReadingDialog
from ..drawing.colours.variables import telling_label
from ..model.model import Model
from ..model.runs import RunRecord
from ..tasks.tasks import Tasks
from .base import Commands, Do, Shell
from .reloading import ReloadCommands

# Whatever is being read gives way to the next thing that is.
_LANE = "open"


class FileCommands(Commands):
    def __init__(
        self, model: Model, tasks: Tasks, shell: Shell, make_room: Callable[[Do], None]
    ) -> None:
        super().__init__(model, tasks, shell)
        self._make_room = make_room
        self.reading = self.action(
            "&Columns and reading options…",
            self._correct_reading,
            "Ctrl+I",
            lambda: self.session.data.reading,
        )
        self.transpose = self.action("S&wap rows and columns", self._transpose)
        self.labels = self.action("Add &labels from a file…", self._add_labels, "Ctrl+L")
        self.rows = self.action("Add ro&ws from a file…", self._add_rows, when=self.has_map)
        self.map = self.action("Add a map made elsew&here…", self._add_map)
        self.reload = ReloadCommands(model, tasks, shell, make_room).reload
        model.document.opened.connect(self._add_stored_maps)

    def _transpose(self) -> None:
        """The file is read again where it can be, as it may hold labels for the other way round."""
        data, pasted = self.session.data, self.model.document.pasted
        reading = data.reading or Reading(None, {})
        read = partial(oriented, data, not reading.transposed)
        can_reread = file_stamp(reading.path) == reading.stamp if reading.path else bool(pasted)
        if can_reread:
            options = reading.options | {"transpose": not reading.transposed}
            # Labels that were joined to the one side have no partners on the other.
            if options.pop("labels", None):
                options.pop("roles", None)
            read = partial(self._reader(), **options)

        def adopt(turned: Dataset) -> None:
            self._make_room(partial(self.model.open_data, turned, pasted))

        self.jobs.start(_LANE, read, adopt, title="Swapping rows and columns")

    def _reader(self) -> Callable[..., Dataset]:
        data, pasted = self.session.data, self.model.document.pasted
        path = data.reading and data.reading.path
        if data.reading and not (path or pasted) and (reader := self.model.document.reader):
            return reader
        if not (file_stamp(path) if path else pasted):
            raise LowdimError(
                f'"{data.title}" is no longer there to be read again.',
                remedy="The project keeps the data as it was read.",
            )
        return partial(load, path) if path else partial(load_text, pasted)

    def _correct_reading(self) -> None:
        data = self.session.data
        assert data.reading
        dialog = ReadingDialog(self.jobs, self._reader(), data.reading.options, data)
        dialog.corrected.connect(self._adopt_reading)
        self.shell.show_dialog(dialog)

    def make_groups(self, title: str, then: Do) -> None:
        """Give a column, or a quantity among the labels, the role of a group."""
        data, settings = self.session.data, self.model.settings
        assert data.reading
        options = data.reading.options
        options = options | {"roles": (options.get("roles") or {}) | {title: "group"}}

        def go_on() -> None:
            then()
            if title not in data.labels:
                self.tasks.runner.start(make_request(settings.method.name, settings.params()))
                self.shell.tell(f'"{title}" is now a label, so the map is made again without it.')

        def read() -> None:
            work = partial(self._reader(), **options)
            adopt = partial(self._adopt_reading, then=go_on)
            self.jobs.start(_LANE, work, adopt, title=f"Reading {data.title}")

        self.attempt(read)

    def _adopt_reading(self, reread: Dataset, then: Do | None = None) -> None:
        data = self.session.data

        def adopt(carried: Dataset | None) -> None:
            if _file_has_changed(data, reread, carried is not None) and not self._may_reread(data):
                return
            if carried is None:
                pasted = self.model.document.pasted
                self._make_room(partial(self.model.open_data, reread, pasted, keep_looks=True))
                return
            self.session.change_columns(carried, "change of columns")
            if then:
                self.attempt(then)
            elif self.session.runs:
                self.shell.tell("Earlier runs are kept as they were. Run again to use the change.")

        def carry_over() -> Dataset | None:
            return with_additions(reread, data) if has_same_rows(data, reread) else None

        self.jobs.compute(_LANE, len(data), carry_over, adopt)

    def _may_reread(self, data: Dataset) -> bool:
        question = (
            f'"{data.title}" has changed since it was read, and this reads it as it is now. '
            "Your work so far is kept. Go on?"
        )
        return self.shell.ask("The file has changed", question, "Yes", "Cancel") == "Yes"

    def _add_labels(self) -> None:
        if path := self.shell.ask_to_open("Add labels from a file"):
            self._join(path)

    def _join(self, path: Path) -> None:
        data = self.session.data

        def adopt(joined: Dataset) -> None:
            if self.session.data is not data:
                self._join(path)
                return
            self.session.change_columns(joined, "added labels")
            if fresh := {k: v for k, v in joined.labels.items() if k not in data.labels}:
                name = telling_label(fresh) or next(iter(fresh))
                self.model.viewing.change(colour_by=("label", name))
            self.shell.tell(" ".join(joined.notes[len(data.notes) :]))

        title = f"Reading {shown_name(path)}"
        self.jobs.start(_LANE, partial(join_labels, data, path), adopt, title=title)

    def _add_map(self) -> None:
        if not (path := self.shell.ask_to_open("Add a map made elsewhere")):
            return
        session, cache, settings = self.session, self.session.cache, self.model.settings.preparation

        def adopt(result: Embedding) -> None:
            name = session.unique_name(valid_text(path.stem))
            session.swap_runs([], [RunRecord.of(result, name)], "added map")
            self.shell.show_pane("Trust")

        def read() -> Embedding:
            return imported_map(cache.get(settings), read_map(path))

        self.jobs.start(_LANE, read, adopt, title=f"Reading {shown_name(path)}")

    def _add_stored_maps(self, draft: Path | None) -> None:
        """A project has them among its runs already, unless they were removed."""
        session, document = self.session, self.model.document
        if not session.data.maps or draft or document.file:
            return
        cache, settings = session.cache, self.model.settings.preparation

        def adopt(results: list[Embedding]) -> None:
            records = [RunRecord.of(one, session.unique_name(one.name)) for one in results]
            with document.still_opening():
                for record in records:
                    session.add_run(record)
            if records and not (session.current or self.tasks.runner.is_busy):
                session.set_current(records[0])

        # The data's panel says so if it cannot be prepared.
        self.jobs.start(
            "stored maps",
            lambda: stored_maps(cache.get(settings)),
            adopt,
            title="Opening the maps in the file",
            on_error=lambda _: None,
        )

    def _add_rows(self) -> None:
        if not (path := self.shell.ask_to_open("Add rows from a file")):
            return
        data = self.session.data

        def read() -> Dataset:
            return load_like(path, data)

        def place(more: Dataset) -> None:
            self.tasks.runner.settle(partial(self._place, more))

        self.jobs.start(_LANE, read, place, title=f"Reading {shown_name(path)}")

    def _place(self, more: Dataset) -> None:
        session = self.session
        data, runs = session.data, session.finished
        # A comparison would add runs as fast as rows could be placed on them.
        self.jobs.cancel("compare")

        def place() -> tuple[Dataset, list[Embedding]]:
            whole = with_rows(data, matched_columns(more, data))
            return whole, [run.to_keep().extended(whole) for run in runs]

        def adopt(placed: tuple[Dataset, list[Embedding]]) -> None:
            if session.data is not data or session.finished != runs or self.tasks.runner.is_busy:
                # The user has gone on meanwhile, and what they made must come along.
                self.tasks.runner.settle(partial(self._place, more))
                return
            whole, results = placed
            records = [RunRecord.of(one, run.name) for run, one in zip(runs, results, strict=True)]
            current = records[runs.index(session.current)] if session.current in runs else None
            session.extend(whole, records, current)
            added, label = counted(len(more), "row"), data.annotation_title(ADDED_LABEL)
            self.shell.tell(f'{added} added and selected. The label "{label}" tells them apart.')

        self.jobs.start(_LANE, place, adopt, title=f"Placing the rows of {more.title}")


def _file_has_changed(data: Dataset, reread: Dataset, same_rows: bool) -> bool:
    assert data.reading and reread.reading
    if data.reading.stamp or not data.reading.path:
        return data.reading.stamp != reread.reading.stamp
    # A project of format 1 has no stamp. Roles alone change no value.
    is_same = same_rows and has_same_texts(data, reread)
    return not is_same and _but_roles(data) == _but_roles(reread)


def _but_roles(data: Dataset) -> dict[str, Any]:
    options = data.reading.options if data.reading else {}
    return {name: value for name, value in options.items() if name not in ("roles", "labels")}
