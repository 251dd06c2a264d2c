"""The commands that make and judge maps."""

import sys
from collections.abc import Callable
from pathlib import Path

from ..data.dataset import Dataset
from ..data.load import load
from ..embedding import Embedding
from ..errors import LowdimError
from ..imported import coords_for
from ..preparing.cache import PreparedCache
from ..preparing.prepare import PREPARATION
from ..registry import DEFAULT_METHOD, find_method
from ..request import SHARED, STOP_AT
from ..run import embed
from ..saving.files import TABLE_FORMATS, require_format
from ..saving.tables import map_table, save_map, write_text
from ..wording import counted
from .arguments import Parser, add_parameters, add_source, given_values, read_source
from .terminal import print_json, print_table, progress_bar, tell

# Draws a map into a file, coloured by a label or column. The engine itself cannot draw.
Plotter = Callable[[str, Dataset, Embedding, str | None], None]


def embed_command(parser: Parser, words: list[str], plot: Plotter) -> None:
    # The method decides which other options there are.
    chooser = Parser(parser.prog, "")
    chooser.add_argument("--method", default=DEFAULT_METHOD)
    method = find_method(
        chooser.parse_known_args([w for w in words if w not in ("-h", "--help")])[0].method
    )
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
    general = {**SHARED, "stop_at": STOP_AT, **PREPARATION}
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", general)
    args = parser.parse_args(words)
    out = args.out or (None if args.plot else "-")
    suffix = out and out != "-" and require_format(out, TABLE_FORMATS | {".lowdim": "Project"})
    if out and Path(out).resolve() == Path(args.file).resolve() and suffix != ".lowdim":
        raise LowdimError("The output would replace the input.", remedy="Give --out another name.")
    name, params = method.name, given_values(args, method.parameters | general)
    with progress_bar():
        data, runs = read_source(args)
        if args.run is not None:
            if not 1 <= args.run <= len(runs):
                raise LowdimError(
                    f"There is no run {args.run}: the file has {counted(len(runs), 'run')}."
                )
            name, params = runs[args.run - 1].method, runs[args.run - 1].request | params
        params |= {"preset": args.preset} if args.preset else {}
        params |= {"start": coords_for(data, load(args.start_map))} if args.start_map else {}
        result, errors = embed(data, name, **params), None
        if args.errors:
            from ..quality.assess import point_errors

            errors = point_errors(result.fit.prepared, result.coords)
        if args.plot:
            plot(args.plot, data, result, args.colour)
        if out and suffix == ".lowdim":
            from ..saving.project import save_project

            save_project(out, data, [*runs, result])
        elif out and suffix:
            save_map(out, data, result.coords, errors)
    if out == "-":
        write_text(sys.stdout.buffer, map_table(data, result.coords, errors))
    tell(data.notes + result.notes)
    if result.objective is not None:
        tell([f"{find_method(name).objective or 'Error'}: {result.objective:.6g}"])


def score_command(parser: Parser, words: list[str], _plot: Plotter) -> None:
    from ..quality.assess import USUAL_K, assess
    from ..quality.measures import MEASURES

    add_source(parser)
    parser.add_argument(
        "map",
        nargs="?",
        help="a table with a column for each axis; by default a project's last run",
    )
    parser.add_argument("--k", type=int, default=USUAL_K, help="how many neighbours are compared")
    parser.add_argument("--json", action="store_true")
    add_parameters(parser, "the distances to judge by", PREPARATION)
    args = parser.parse_intermixed_args(words)
    settings = given_values(args, PREPARATION)
    if args.k < 1:
        parser.error("--k must be 1 or more")
    with progress_bar():
        data, runs = read_source(args)
        if not (args.map or runs):
            parser.error("give the map to score after the data")
        coords = coords_for(data, load(args.map, kind="table")) if args.map else runs[-1].coords
        prepared = (
            PreparedCache(data).get(settings) if args.map or settings else runs[-1].fit.prepared
        )
        found = assess(prepared, coords, args.k)
    tell(prepared.notes + found.notes)
    if args.json:
        print_json(found.scores)
    else:
        print_table(
            [(key, value, MEASURES[key].meaning(value)) for key, value in found.scores.items()]
        )


def compare_command(parser: Parser, words: list[str], _plot: Plotter) -> None:
    from ..quality.compare import compare, recommend
    from ..quality.measures import MEASURES

    add_source(parser)
    parser.add_argument(
        "--methods", help="names with commas between; by default all that suit the data"
    )
    parser.add_argument("--json", action="store_true")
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
