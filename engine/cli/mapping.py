"""The commands that make and judge maps."""

import argparse
import io
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..data.dataset import Dataset
from ..embedding import Embedding
from ..errors import LowdimError
from ..imported import coords_for
from ..registry import DEFAULT_METHOD, Method, find_method, method_of
from ..request import PREPARATION, SHARED, STOP_AT
from ..run import embed
from ..saving.files import (
    ANY_STAMP,
    PROJECT_SUFFIX,
    TABLE_FORMATS,
    is_project,
    require_format,
    require_no_input,
)
from ..saving.maps import last_map, read_map
from ..saving.project import Project, open_project, write_project
from ..saving.tables import map_table, save_map, write_text
from ..wording import counted
from .arguments import Parser, add_categories, add_parameters, add_source, given_values, read_source
from .terminal import print_json, print_table, progress_bar, tell

# Draws a map into a file, coloured by a label or column. The engine itself cannot draw.
Plotter = Callable[[str, Embedding, str | None], None]
_GENERAL = {**SHARED, "stop_at": STOP_AT, **PREPARATION}


def embed_command(parser: Parser, words: list[str], plot: Plotter) -> None:
    # The method decides which other options there are.
    chooser = Parser(parser.prog, "")
    chooser.add_argument("--method", default=DEFAULT_METHOD)
    method = find_method(
        chooser.parse_known_args([w for w in words if w not in ("-h", "--help")])[0].method
    )
    _add_embed_options(parser, method)
    args = parser.parse_args(words)
    out = args.out or (None if args.plot else "-")
    file = None if out == "-" else out
    if file:
        require_format(file, TABLE_FORMATS | {PROJECT_SUFFIX: "Project"})
    params = given_values(args, method.parameters | _GENERAL)
    with progress_bar():
        data, project = read_source(args)
        inputs = list(data.inputs)
        params |= {"preset": args.preset} if args.preset else {}
        if args.start_map:
            params["start"] = coords_for(data, read_map(args.start_map))
            # Adding a run to a project loses nothing of it.
            if not (file and project and _is_same_file(args.start_map, args.file)):
                inputs.append(Path(args.start_map))
        for output in filter(None, (file, args.plot)):
            require_no_input(output, inputs)
        result = _made(args, method, data, project, params)
        errors = None
        if args.errors:
            from ..quality.assess import point_errors

            errors = point_errors(result.fit.prepared, result.coords)
        if args.plot:
            plot(args.plot, result, args.colour)
        if file and is_project(file):
            saved = project or Project(data, [])
            over = saved.stamp if _is_same_file(file, args.file) else ANY_STAMP
            write_project(file, replace(saved, runs=[*saved.runs, result]), over)
        elif file:
            save_map(file, data, result.coords, errors)
    if out == "-":
        write_text(text := io.BytesIO(), map_table(data, result.coords, errors))
        sys.stdout.buffer.write(text.getbuffer())
    tell(data.notes + result.notes)
    if result.objective is not None:
        tell([f"{method_of(result.method).objective or 'Error'}: {result.objective:.6g}"])


def _add_embed_options(parser: Parser, method: Method) -> None:
    add_source(parser)
    parser.add_argument(
        "--method", help=f"default: {DEFAULT_METHOD}; give it with --help to see its options"
    )
    parser.add_argument(
        "--out", help=f"a file ({', '.join(TABLE_FORMATS)}, .lowdim), or - for standard output"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw the map as .png, .svg or .pdf")
    parser.add_argument(
        "--colour", metavar="NAME", help="the label or column that colours the plot"
    )
    parser.add_argument("--errors", action="store_true", help="add each point's error to the table")
    parser.add_argument("--preset", help="a named set of the method's settings")
    parser.add_argument("--start-map", metavar="FILE", help="a map to start from")
    parser.add_argument("--run", type=int, metavar="N", help="make a project's Nth run again")
    add_categories(parser)
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", _GENERAL)


def _made(
    args: argparse.Namespace,
    method: Method,
    data: Dataset,
    project: Project | None,
    params: dict[str, Any],
) -> Embedding:
    if args.run is None:
        return embed(data, method.name, **params)
    runs = project.runs if project else []
    if not 1 <= args.run <= len(runs):
        raise LowdimError(f"There is no run {args.run}: the file has {counted(len(runs), 'run')}.")
    run = runs[args.run - 1]
    if not (own := method_of(run.method)).can_run:
        raise LowdimError(
            f"Run {args.run} ({own.title}) was made elsewhere, and cannot be made again here.",
            remedy="The window shows and exports it.",
        )
    return embed(run.data, run.method, **run.varied(params))


def _is_same_file(first: str, second: str) -> bool:
    return Path(first).expanduser().resolve() == Path(second).expanduser().resolve()


def score_command(parser: Parser, words: list[str], _plot: Plotter) -> None:
    from ..quality.assess import USUAL_K, assess
    from ..quality.measures import MEASURES
    from ..quality.score import distances_to_judge

    add_source(parser)
    parser.add_argument(
        "map",
        nargs="?",
        help="a table with a column for each axis, or a project, whose last run is taken",
    )
    parser.add_argument("--k", type=int, default=USUAL_K, help="how many neighbours are compared")
    parser.add_argument("--json", action="store_true")
    add_categories(parser)
    add_parameters(parser, "the distances to judge by", PREPARATION)
    args = parser.parse_intermixed_args(words)
    settings = given_values(args, PREPARATION)
    if args.k < 1:
        parser.error("--k must be 1 or more")
    with progress_bar():
        data, project = read_source(args)
        if not (args.map or (project and project.runs)):
            parser.error("give the map to score after the data")
        result, coords = _map_to_score(data, project, args.map)
        prepared = distances_to_judge(data, result, settings)
        found = assess(prepared, coords, args.k)
    tell(prepared.notes + found.notes)
    if args.json:
        print_json(found.scores)
    else:
        print_table(
            [(key, value, MEASURES[key].meaning(value)) for key, value in found.scores.items()]
        )


def _map_to_score(data: Dataset, project: Project | None, path: str | None) -> tuple[Any, Any]:
    """The run, if it is of these very rows and so brings its own distances, and the coordinates."""
    if path and is_project(path):
        project = open_project(path)
    elif path:
        coords = coords_for(data, read_map(path))
        return coords, coords
    assert project
    coords = coords_for(data, last_map(project, path or "the project"))
    run = project.runs[-1]
    return (run if project.data.names == data.names else coords), coords


def compare_command(parser: Parser, words: list[str], _plot: Plotter) -> None:
    from ..quality.compare import compare, recommend
    from ..quality.measures import MEASURES

    add_source(parser)
    parser.add_argument(
        "--methods", help="names with commas between; by default all that suit the data"
    )
    parser.add_argument("--json", action="store_true")
    add_categories(parser)
    add_parameters(parser, "every method", SHARED | PREPARATION)
    args = parser.parse_args(words)
    methods = args.methods.replace(",", " ").split() if args.methods else None
    with progress_bar():
        data, _ = read_source(args)
        entries = list(compare(data, methods, **given_values(args, SHARED | PREPARATION)))
    best = recommend(entries)
    if args.json:
        failure = [
            {"error": one.outcome} if isinstance(one.outcome, str) else {} for one in entries
        ]
        rows = [
            {"method": e.method, "seconds": e.seconds, **e.scores, **f}
            for e, f in zip(entries, failure, strict=True)
        ]
        print_json({"methods": rows, "recommended": best._asdict()})
        return
    print_table(
        [
            ("method", "seconds", *MEASURES),
            *((e.method, e.seconds, *(e.scores.values() or [e.outcome])) for e in entries),
        ]
    )
    print(
        f"\nBest for distances: {best.distances}. Best for neighbourhoods: {best.neighbourhoods}."
    )
