"""Correcting and adding to the open data, and saving it as a project."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...engine.data.coerce import matched_columns
from ...engine.data.dataset import Dataset
from ...engine.data.load import join_labels, load, load_text
from ...engine.data.matching import load_like
from ...engine.data.rows import ADDED_LABEL, with_rows
from ...engine.embedding import Embedding
from ...engine.errors import LowdimError
from ...engine.imported import imported_map
from ...engine.wording import counted
from ..dialogs.reading import ReadingDialog
from ..places import ask_to_open
from ..records import RunRecord
from .base import Commands

if TYPE_CHECKING:
    from ..workbench import Workbench


class FileCommands(Commands):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        menu, end = self.window.menus["File"], self.window.file_menu_end
        menu.insertSeparator(end)
        self.reading = self.add(
            menu,
            "&Columns and reading options…",
            self._correct_open_data,
            "Ctrl+I",
            lambda: self.workspace.data.reading,
        )
        self.add(menu, "Add &labels from a file…", self._add_labels, "Ctrl+L")
        self.add(menu, "Add ro&ws from a file…", self._add_rows, when=self.has_map)
        self.add(menu, "Add a map made elsew&here…", self._add_map)
        menu.insertSeparator(end)
        self.add(menu, "&Save project", bench.document.save, "Ctrl+S")
        self.add(menu, "Save project &as…", partial(bench.document.save, ask=True), "Ctrl+Shift+S")

    def correct_reading(
        self, path: Path | None, options: dict[str, Any], data: Dataset | None = None
    ) -> None:
        read = partial(load, path) if path else partial(load_text, self.window.pasted)
        dialog = ReadingDialog(self.window, self.workspace.jobs, read, options, data)

        def adopt() -> None:
            if (corrected := dialog.data) and corrected is not data:
                self.window.open_with("Opening", lambda: corrected, path)

        dialog.accepted.connect(adopt)
        dialog.open()

    def transpose(self) -> None:
        if reading := self.workspace.data.reading:
            options = reading.options | {"transpose": True, "roles": None}
            self.window.open_file(
                reading.path, **options
            ) if reading.path else self.window.open_text(self.window.pasted, **options)

    def _correct_open_data(self) -> None:
        data = self.workspace.data
        if not (reading := data.reading):
            return
        if not (reading.path.is_file() if reading.path else self.bench.document.as_read):
            self.window.banner.complain(
                LowdimError(
                    f'"{data.title}" is no longer there to be read again.',
                    remedy="The project keeps the data as it was read.",
                )
            )
            return
        self.correct_reading(reading.path, reading.options, data)

    def _add_labels(self) -> None:
        data = self.workspace.data

        def adopt(joined: Dataset) -> None:
            self.workspace.relabel(joined, "added labels")
            self.window.banner.tell(" ".join(joined.notes[len(data.notes) :]))

        if path := ask_to_open(self.window, "Add labels from a file"):
            self.workspace.jobs.start(
                "open", partial(join_labels, data, path), adopt, title=f"Reading {path.name}"
            )

    def _add_map(self) -> None:
        workspace = self.workspace
        cache, settings = workspace.cache, workspace.settings

        def adopt(result: Embedding) -> None:
            workspace.swap_runs(
                [],
                [RunRecord.of(workspace.unique_name(path.stem if path else ""), result)],
                "added map",
            )
            self.bench.show_tab("Quality")

        if path := ask_to_open(self.window, "Add a map made elsewhere"):
            workspace.jobs.start(
                "open",
                lambda: imported_map(cache.get(settings), load(path, kind="table")),
                adopt,
                title=f"Reading {path.name}",
            )

    def _add_rows(self) -> None:
        workspace = self.workspace
        data, runs = workspace.data, [run for run in workspace.runs if run.result]
        if not (path := ask_to_open(self.window, "Add rows from a file")):
            return

        def place() -> tuple[Dataset, list[Embedding]]:
            more = load_like(path, data)
            whole = with_rows(data, matched_columns(more, data))
            return whole, [run.result.extended(whole) for run in runs if run.result]

        def adopt(placed: tuple[Dataset, list[Embedding]]) -> None:
            whole, results = placed
            records = [
                RunRecord.of(run.name, one, run.history.curve)
                for run, one in zip(runs, results, strict=True)
            ]
            current = (
                records[runs.index(workspace.current)] if workspace.current in runs else records[-1]
            )
            workspace.extend(whole, records, current)
            added = counted(len(whole) - len(data), "row")
            self.window.banner.tell(
                f'{added} placed and selected. The label "{ADDED_LABEL}" tells them apart.'
            )

        workspace.jobs.start("open", place, adopt, title=f"Placing the rows of {path.name}")
