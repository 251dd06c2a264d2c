"""The command that makes a map."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ..arrays import Array
from ..core.embedding import Embedding, Frame
from ..core.parameters import Param, Parameter
from ..core.registry import Method, method_of
from ..core.request import PREPARATION, SHARED, STOP_AT, make_request
from ..core.run import Watch, embed_watched, remake
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..runtime.paths import real
from ..runtime.progress_bar import progress_bar
from ..saving.files import (
    REPORT_FORMATS,
    TABLE_FORMATS,
    is_project,
    require_no_input,
)
from ..saving.imported import coords_for
from ..saving.maps import read_map
from ..saving.project import Project
from ..saving.tables import map_table, save_map, write_text
from .arguments import (
    TABLE_OR_PROJECT,
    Parser,
    add_method,
    add_parameters,
    add_preparation,
    add_source,
    check_output,
    given_values,
    read_source,
)
from .stored_runs import numbered_run, write_out
from .terminal import tell

_GENERAL = {**SHARED, "stop_at": STOP_AT}
_RUNS = Parameter("run", int, None, Param(""), length=None)


@dataclass(frozen=True)
class Plot:
    """A figure that waits for its maps."""

    save: Callable[[Sequence[Embedding]], list[str]]  # gives notes for the user
    watch: Watch | None  # if it needs the run's frames


class Plotter(Protocol):
    """The engine itself cannot draw."""

    def add_options(self, parser: Parser) -> None: ...

    def given_options(self, args: argparse.Namespace) -> dict[str, Any]: ...

    def plan(
        self,
        args: argparse.Namespace,
        file: str,
        data: Dataset,
        project: Project | None,
        maps: Sequence[tuple[Method, int]],
    ) -> Plot:
        """`maps` are each one's method and number of axes."""
        ...


def embed_command(parser: Parser, words: list[str], plotter: Plotter) -> None:
    method = add_method(parser, words)
    _add_embed_options(parser, method)
    plotter.add_options(parser)
    args = parser.parse_args(words)
    figures = [file for file in (args.plot, args.report) if file]
    if not figures and (unused := list(plotter.given_options(args))):
        flag = unused[0].replace("_", "-")
        raise LowdimError(f"--{flag} is for a figure.", remedy="Name its file with --plot.")
    is_printed = args.out == "-" or not (args.out or figures)
    file = None if is_printed else args.out
    check_output(file, TABLE_OR_PROJECT)
    check_output(args.report, REPORT_FORMATS)
    params = given_values(args, method.parameters | _GENERAL | PREPARATION)
    if args.preset:
        params["preset"] = args.preset
    with progress_bar():
        data, project = read_source(args, file, *figures)
        if args.start_map:
            params["start"] = coords_for(data, read_map(args.start_map))
            # Adding a run to a project loses nothing of it.
            if not (project and real(args.start_map) == real(args.file)):
                for output in filter(None, (file, *figures)):
                    require_no_input(output, [args.start_map])
        runs = _runs_asked(args, method, project, params)
        plots = [
            _planned(args, plotter, figure, data, project, method, params, runs)
            for figure in figures
        ]
        is_added = bool(file and is_project(file))
        if not runs:
            result = embed_watched(data, method.name, params, _watch_for(plots))
        elif params or is_added or not plots:
            result = _remade(runs[0], params, _watch_for(plots))
        else:
            result = runs[0]
        errors = _errors(result) if args.errors else None
        if is_added:
            saved = project or Project(data, [])
            write_out(args, replace(saved, runs=[*saved.runs, result]))
        elif file:
            save_map(file, data, result.coords, errors)
        remarks = [remark for plot in plots for remark in plot.save([result, *runs[1:]])]
    if is_printed:
        write_text(text := io.BytesIO(), map_table(data, result.coords, errors))
        sys.stdout.buffer.write(text.getbuffer())
    if len(runs) < 2:
        tell(data.notes + result.notes)
        if result.objective is not None:
            tell([f"{method_of(result.method).objective or 'Error'}: {result.objective:.6g}"])
    tell(dict.fromkeys(remarks))


def _add_embed_options(parser: Parser, method: Method) -> None:
    parser.usage = "%(prog)s FILE [--method NAME] [--out FILE] [--plot FILE] [options]"
    add_source(parser)
    parser.add_argument(
        "--out", help=f"a file ({', '.join(TABLE_FORMATS)}, .lowdim), or - for standard output"
    )
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="a figure (.png, .svg, .pdf) or an animation (.gif, .webp, .apng)",
    )
    parser.add_argument(
        "--report", metavar="FILE", help="a web page (.html) with the figure, methods and results"
    )
    parser.add_argument("--errors", action="store_true", help="add each point's error to the table")
    parser.add_argument("--preset", help="a named set of the method's settings")
    parser.add_argument("--start-map", metavar="FILE", help="a map to start from")
    parser.add_argument(
        "--run", metavar="N", help="a project's Nth run; for lettered panels, 1,3 or all"
    )
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", _GENERAL)
    add_preparation(parser, "preparation")


def _runs_asked(
    args: argparse.Namespace, method: Method, project: Project | None, params: dict[str, Any]
) -> list[Embedding]:
    """A project's. Its figure is of the one on show, unless the options ask for a new map."""
    runs, is_drawn = project.runs if project else [], args.plot or args.report
    if args.run is None:
        is_only_drawn = is_drawn and not (args.out or args.method or params)
        return [project.shown] if project and project.shown and is_only_drawn else []
    numbers = range(1, len(runs) + 1) if args.run == "all" and runs else _RUNS.parsed(args.run)
    for number in numbers:
        run = numbered_run(runs, number)
        if args.method and method.name != run.method:
            raise LowdimError(
                f"Run {number} was made by {run.method}, not {method.name}.",
                remedy="Leave out --run or --method.",
            )
    if len(numbers) > 1 and (params or args.out or args.report or not args.plot):
        raise LowdimError(
            "Several runs can only be drawn, as they are.",
            remedy="Give --plot, with no --out, no --report and no options of a method.",
        )
    return [runs[number - 1] for number in numbers]


def _planned(
    args: argparse.Namespace,
    plotter: Plotter,
    file: str,
    data: Dataset,
    project: Project | None,
    method: Method,
    params: dict[str, Any],
    runs: list[Embedding],
) -> Plot:
    maps = [(method_of(run.method), params.get("dims", run.coords.shape[1])) for run in runs]
    if not runs:
        request = make_request(method.name, params)
        data, maps = dataset_for(data, request.preparation), [(method, request.values["dims"])]
    return plotter.plan(args, file, data, project, maps)


def _remade(run: Embedding, params: dict[str, Any], watch: Watch | None) -> Embedding:
    if not (method := method_of(run.method)).can_run:
        raise LowdimError(
            f"This run ({method.title}) was made elsewhere, and cannot be made again here.",
            remedy="The window shows and exports it, and --plot draws it.",
        )
    return remake(run, params, watch)


def _watch_for(plots: Sequence[Plot]) -> Watch | None:
    watches = [plot.watch for plot in plots if plot.watch]

    def watch_all(frame: Frame) -> None:
        for watch in watches:
            watch(frame)

    return watch_all if watches else None


def _errors(result: Embedding) -> Array:
    from ..quality.assess import point_errors

    return point_errors(result.fit.prepared, result.coords)
