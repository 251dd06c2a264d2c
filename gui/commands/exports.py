"""Getting tables and figures out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from ...engine.core.embedding import Embedding
from ...engine.quality.assess import assess, point_errors
from ...engine.quality.measures import MEASURES
from ...engine.saving.files import TABLE_FORMATS, require_no_input
from ...engine.wording import shown_name, valid_text
from ..dialogs.figure import FigureDialog
from ..drawing.printing.figure import (
    FIGURE_FORMATS,
    Drawing,
    Printed,
    names_note,
    print_image,
    save_figure,
)
from ..drawing.printing.settings import FigureSettings
from ..model.model import Model
from ..model.runs import RunRecord
from ..tasks.tasks import Tasks
from .base import Commands, Shell

_COPIED_DPI = 300


class ExportCommands(Commands):
    def __init__(self, model: Model, tasks: Tasks, shell: Shell) -> None:
        super().__init__(model, tasks, shell)
        session, action, has_map = self.session, self.action, self.has_map

        def has_rows() -> bool:
            return has_map() and self.has_selection()

        self.coordinates = action("&Export coordinates…", self._coordinates, "Ctrl+E", has_map)
        self.figure = action(
            "Export a &figure…", self._choose_figure, "Ctrl+Shift+E", picture="image-outline"
        )
        self.selected = action(
            "Export the &selection…", partial(self._coordinates, True), when=has_rows
        )
        self.more = [
            self.selected,
            action("&Labels…", self.labels, when=lambda: session.data.labels),
            action("&Distance matrix…", self._distances),
            action(
                "&Error curve…",
                self._curve,
                when=lambda: session.current and session.current.history.curve,
            ),
            action("Score&board…", self._scoreboard, when=has_map),
        ]
        self.copy = action("&Copy picture", self._copy_map, "Ctrl+Shift+C", has_map)

    def save_figure(self, drawing: Drawing, settings: FigureSettings, name: str) -> bool:
        def write(path: Path) -> str:
            return names_note(save_figure(path, drawing, settings))

        return self.write(name.lower(), FIGURE_FORMATS, write)

    def _shown(self) -> tuple[RunRecord, Embedding]:
        run = self.session.current
        assert run and run.result
        return run, run.result

    def write(self, what: str, formats: dict[str, str], write: Callable[[Path], Any]) -> bool:
        """If `write` returns a text, the user is told that too."""
        document = self.model.document
        path = self.shell.ask_to_save(f"Export the {what}", f"{document.stem} {what}", formats)
        if path is None:
            return False
        inputs = document.inputs

        def work() -> Any:
            require_no_input(path, inputs)
            return write(path)

        def done(note: Any) -> None:
            remark = f". {note}" if isinstance(note, str) and note else ""
            self.shell.tell(valid_text(f"Saved {path}{remark}"))

        self.jobs.start(path, work, done, title=f"Writing {shown_name(path)}", lasting=True)
        return True

    def write_table(self, what: str, make: Callable[[Any], Any]) -> None:
        """`make` gets the module that writes tables, which is slow to import."""

        def write(path: Path) -> None:
            from ...engine.saving import tables

            tables.save_table(path, make(tables))

        self.write(what, TABLE_FORMATS, write)

    def _coordinates(self, only_selected: bool = False) -> None:
        (run, result), data = self._shown(), self.session.data
        rows = self.session.selection if only_selected else None
        coords = self.model.arranging.coords_of(run)

        def write(path: Path) -> None:
            from ...engine.saving.tables import save_map

            known = run.errors
            errors = point_errors(result.fit.prepared, result.coords) if known is None else known
            save_map(path, data, coords, errors, rows, with_data=only_selected)

        self.write("selection" if only_selected else "map", TABLE_FORMATS, write)

    def labels(self) -> None:
        data = self.session.data
        self.write_table("labels", lambda tables: tables.label_table(data))

    def _distances(self) -> None:
        result, cache = self.session.result, self.session.cache
        settings = self.model.settings.preparation

        def make(tables: Any) -> Any:
            return tables.distance_table(result.fit.prepared if result else cache.get(settings))

        self.write_table("distances", make)

    def _curve(self) -> None:
        run = self.session.current
        assert run
        steps, errors = np.array(run.history.curve).T
        columns = [("iteration", steps.astype(int)), (run.method.objective or "error", errors)]
        self.write_table("error curve", lambda tables: tables.as_frame(columns))

    def _scoreboard(self) -> None:
        done = [(run, run.result) for run in self.session.runs if run.result]

        def make(tables: Any) -> Any:
            scores = [
                run.scores or assess(one.fit.prepared, one.coords).scores for run, one in done
            ]
            columns = [
                ("run", [run.name for run, _ in done]),
                ("method", [one.method for _, one in done]),
            ]
            columns += [(key, [found[key] for found in scores]) for key in MEASURES]
            return tables.as_frame([*columns, ("seconds", [one.seconds for _, one in done])])

        self.write_table("scoreboard", make)

    def _choose_figure(self) -> None:
        uses = self.shell.figures, self.save_figure, self._copy_figure
        self.shell.show_dialog(FigureDialog(self.model, self.jobs, *uses))

    def _copy_map(self) -> None:
        name, drawing = next(iter(self.shell.figures(0).items()))
        settings = self.model.viewing.state.figure_for(name)
        self._copy_figure(drawing, replace(settings, dpi=min(settings.dpi, _COPIED_DPI)), name)

    def _copy_figure(self, drawing: Drawing, settings: FigureSettings, _name: str) -> bool:
        def copy(printed: Printed[QImage]) -> None:
            QApplication.clipboard().setImage(printed.content)
            note = names_note(printed.names_left_out)
            self.shell.tell(f"The picture is on the clipboard. {note}".strip())

        work = partial(print_image, drawing, settings)
        self.jobs.start("copied picture", work, copy, title="Drawing the picture")
        return True
