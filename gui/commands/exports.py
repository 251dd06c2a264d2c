"""Getting tables, figures, reports and code out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QApplication, QMenu

from ...engine.errors import LowdimError
from ...engine.quality.assess import assess, point_errors
from ...engine.quality.measures import MEASURES
from ...engine.saving import snippets
from ...engine.saving.files import TABLE_FORMATS
from ...engine.saving.report import save_report
from ..dialogs.figure import FigureDialog
from ..drawing.animation import save_gif, some_frames
from ..drawing.figure import (
    FIGURE_FORMATS,
    Drawing,
    Page,
    figure_bytes,
    figure_image,
    save_figure,
    scene_drawing,
)
from ..layers import map_scene
from ..places import ask_to_save
from .base import Commands

if TYPE_CHECKING:
    from ..workbench import Workbench


class ExportCommands(Commands):
    def __init__(self, bench: "Workbench") -> None:
        super().__init__(bench)
        file, edit, workspace = self.window.menus["File"], self.window.menus["Edit"], self.workspace
        file.insertSeparator(self.window.file_menu_end)
        self.coordinates = self.add(
            file, "&Export coordinates…", self._coordinates, "Ctrl+E", self.has_map
        )
        self.figure = self.add(
            file, "Export a &figure…", self._choose_figure, "Ctrl+Shift+E", picture="image-outline"
        )
        more = QMenu("E&xport more", file)
        file.insertMenu(self.window.file_menu_end, more)
        self.selected = self.add(
            more,
            "Export the &selection…",
            partial(self._coordinates, True),
            when=lambda: self.has_map() and self.has_selection(),
        )
        self.add(
            more,
            "Selection &with its data…",
            partial(self._coordinates, True, True),
            when=self._can_export_rows,
        )
        self.add(more, "&Distance matrix…", self._distances)
        self.add(
            more,
            "&Error curve…",
            self._curve,
            when=lambda: workspace.current and workspace.current.history.curve,
        )
        self.add(more, "Score&board…", self._scoreboard, when=self.has_map)
        self.add(
            more,
            "&Animation of the run…",
            self._animation,
            when=lambda: self.has_map() and len(workspace.timeline) > 1,
        )
        self.add(more, "&Report…", self._report, when=self.has_map)
        edit.addSeparator()
        self.add(edit, "&Copy picture", self._copy_map, "Ctrl+Shift+C", self.has_map)
        remade = lambda: self.result and self.result.method != "imported"  # noqa: E731
        self.add(
            edit,
            "Copy as &Python",
            partial(self._copy_code, snippets.python_code, snippets.python_code_in_project),
            when=remade,
        )
        self.add(
            edit,
            "Copy as co&mmand",
            partial(self._copy_code, snippets.command, snippets.command_in_project),
            when=remade,
        )

    def save_figure(self, drawing: Drawing, page: Page, name: str) -> bool:
        return self._write(
            name.lower(),
            FIGURE_FORMATS,
            lambda path: save_figure(path, drawing, page),
            drawing.needs_widgets,
        )

    def _can_export_rows(self) -> bool:
        return self.has_map() and self.has_selection() and self.workspace.data.kind == "table"

    def _write(
        self, what: str, formats: dict[str, str], write: Callable[[Path], Any], here: bool = False
    ) -> bool:
        path = ask_to_save(
            self.window, f"Export the {what}", f"{self.bench.document.stem} {what}", formats
        )
        if path is None:
            return False

        def done(_: Any) -> None:
            self.window.banner.tell(f"Saved {path}")

        if here:
            self.bench.attempt(lambda: done(write(path)))
        else:
            self.workspace.jobs.start(
                f"write {path}", partial(write, path), done, title=f"Writing {path.name}"
            )
        return True

    def _write_table(self, what: str, make: Callable[[Any], Any]) -> None:
        """`make` gets the module that writes tables, which is slow to import."""

        def write(path: Path) -> None:
            from ...engine.saving import tables

            tables.save_table(path, make(tables))

        self._write(what, TABLE_FORMATS, write)

    def _coordinates(self, only_selected: bool = False, with_data: bool = False) -> None:
        workspace, result = self.workspace, self.result
        run, data, cache, rows = (
            workspace.current,
            workspace.data,
            workspace.cache,
            workspace.selection,
        )
        assert run and result

        def write(path: Path) -> None:
            from ...engine.saving.tables import save_map

            errors = (
                point_errors(run.judged_by(cache), result.coords)
                if run.errors is None
                else run.errors
            )
            save_map(path, data, result.coords, errors, rows if only_selected else None, with_data)

        self._write("selection" if only_selected else "map", TABLE_FORMATS, write)

    def _distances(self) -> None:
        run, cache, settings = self.workspace.current, self.workspace.cache, self.workspace.settings
        partial_run = run and run.result and "rows" in run.request
        self._write_table(
            "distances",
            lambda tables: tables.distance_table(
                run.judged_by(cache) if run and partial_run else cache.get(settings)
            ),
        )

    def _curve(self) -> None:
        run = self.workspace.current
        assert run
        steps, errors = np.array(run.history.curve).T
        columns = [("iteration", steps.astype(int)), (run.method.objective or "error", errors)]
        self._write_table("error curve", lambda tables: tables.as_frame(columns))

    def _scoreboard(self) -> None:
        done = [(run, run.result) for run in self.workspace.runs if run.result]
        cache = self.workspace.cache

        def make(tables: Any) -> Any:
            scores = [
                run.scores or assess(run.judged_by(cache), result.coords).scores
                for run, result in done
            ]
            columns = [
                ("run", [run.name for run, _ in done]),
                ("method", [one.method for _, one in done]),
            ]
            columns += [(key, [found[key] for found in scores]) for key in MEASURES]
            return tables.as_frame([*columns, ("seconds", [one.seconds for _, one in done])])

        self._write_table("scoreboard", make)

    def _animation(self) -> None:
        workspace = self.workspace
        frames = some_frames(workspace.timeline)
        scenes = [map_scene(workspace, frame, annotated=False) for frame in frames]
        captions = [frame.caption or f"Iteration {frame.iteration}" for frame in frames]
        write = partial(save_gif, scenes=scenes, captions=captions, camera=workspace.cameras["map"])
        self._write("animation", {".gif": "Animated GIF"}, write)

    def _report(self) -> None:
        workspace, result = self.workspace, self.result
        run, data, cache, figures = (
            workspace.current,
            workspace.data,
            workspace.cache,
            self.bench.figures(),
        )
        assert run and result
        assert run.latest
        finished = scene_drawing(map_scene(workspace, run.latest), workspace.cameras["map"])
        page = Page(7.5, 5.2, 160)
        plots = {
            name: figure_bytes(figures[name], Page(7.5, 2.6, 160), ".png")
            for name in ("Error curve",)
            if name in figures
        }

        def write(path: Path) -> None:
            found = run.assessment or assess(run.judged_by(cache), result.coords)
            pictures = {"Map": figure_bytes(finished, page, ".png")} | plots
            save_report(path, f"{run.name}: {data.title}", result, found, pictures)

        self._write("report", {".html": "Web page"}, write)

    def _choose_figure(self) -> None:
        FigureDialog(
            self.window, self.workspace, self.bench.figures, self.save_figure, self._copy_figure
        ).open()

    def _copy_map(self) -> None:
        self._copy_figure(next(iter(self.bench.figures().values())), Page(dpi=200), "")

    def _copy_figure(self, drawing: Drawing, page: Page, _name: str) -> bool:
        def copy() -> None:
            QApplication.clipboard().setImage(figure_image(drawing, page))
            self.window.banner.tell("The picture is on the clipboard.")

        self.bench.attempt(copy)
        return True

    def _copy_code(self, from_source: Callable[..., str], from_project: Callable[..., str]) -> None:
        document, workspace, result = self.bench.document, self.workspace, self.result
        assert result and workspace.current
        read, basis = document.as_read, result.fit.prepared.basis
        uses_labels = workspace.current.method.needs_labels or result.params["metric"] == "gower"
        as_read = (
            read
            and read.numbers is basis.numbers
            and (not uses_labels or read.labels == basis.labels)
        )
        if read and as_read and snippets.can_be_written_out(read, result.request):
            code = from_source(read, result.method, result.request)
        elif document.path and document.is_saved:
            code = from_project(
                document.path,
                [run for run in workspace.runs if run.result].index(workspace.current),
            )
        else:
            again = partial(document.save, then=partial(self._copy_code, from_source, from_project))
            self.window.banner.complain(
                LowdimError("This map depends on work that only a project holds."),
                "Save it, then copy",
                again,
            )
            return
        QApplication.clipboard().setText(code)
        self.window.banner.tell("Code that remakes this map is on the clipboard.")
