"""The commands that judge maps: one, several methods', or those of a sweep."""

from typing import Any

from ..core.embedding import Embedding
from ..core.parameters import spelled
from ..core.request import PREPARATION, SHARED
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..quality.assess import USUAL_K, assess
from ..quality.compare import compare, recommend
from ..quality.measures import MEASURES
from ..quality.score import distances_to_judge
from ..quality.sweep import parameter_of, sweep
from ..quality.verdict import judge
from ..runtime.progress_bar import progress_bar
from ..saving.files import is_project
from ..saving.imported import coords_for
from ..saving.maps import last_map, read_map
from ..saving.project import Project, open_project
from ..statistics.resampling.shuffled import shuffles, shuffles_for
from .arguments import (
    Parser,
    add_method,
    add_parameters,
    add_preparation,
    add_source,
    given_values,
    read_source,
)
from .terminal import print_json, print_table, tell


def score_command(parser: Parser, words: list[str]) -> None:
    add_source(parser)
    parser.add_argument(
        "map",
        nargs="?",
        help="a table with a column for each axis, or a project, whose last run is taken",
    )
    parser.add_argument("--k", type=int, default=USUAL_K, help="how many neighbours are compared")
    parser.add_argument("--json", action="store_true")
    add_preparation(parser, "the distances to judge by")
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
        is_own = isinstance(result, Embedding) and prepared is result.fit.prepared
        found = judge(result, args.k) if is_own else assess(prepared, coords, args.k)
        baseline, notes = None, prepared.notes + found.notes
        if not args.json:
            try:
                *_, baseline = shuffles(result) if is_own else shuffles_for(prepared, coords)
            except LowdimError as refusal:
                notes.append(str(refusal))
    tell(notes)
    if args.json:
        print_json(found.scores)
        return
    meanings = {key: MEASURES[key].meaning(value) for key, value in found.scores.items()}
    if baseline:
        meanings["kruskal_stress"] += f" {baseline.beside('kruskal_stress')}"
    print_table([(key, value, meanings[key]) for key, value in found.scores.items()])
    tell([found.verdict.text] if found.verdict else [])
    tell([f"{baseline.summary} {baseline.scheme}"] if baseline else [])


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


def compare_command(parser: Parser, words: list[str]) -> None:
    add_source(parser)
    parser.add_argument(
        "--methods", help="names with commas between; by default all that suit the data"
    )
    parser.add_argument("--json", action="store_true")
    add_parameters(parser, "every method", SHARED)
    add_preparation(parser, "preparation")
    args = parser.parse_args(words)
    methods = args.methods.replace(",", " ").split() if args.methods else None
    with progress_bar():
        data, _ = read_source(args)
        entries = list(compare(data, methods, **given_values(args, SHARED | PREPARATION)))
    best = recommend(entries)
    lines = [({"method": e.method, "seconds": e.seconds}, e.outcome, e.scores) for e in entries]
    if args.json:
        print_json({"methods": _as_records(lines), "recommended": best._asdict()})
    else:
        _print_scores(lines)
        print(f"\nBest for distances: {best.distances}.", end=" ")
        print(f"Best for neighbourhoods: {best.neighbourhoods}.")


def sweep_command(parser: Parser, words: list[str]) -> None:
    method = add_method(parser, words)
    add_source(parser)
    parser.add_argument("--vary", default="dims", metavar="PARAMETER", help="default: dims")
    parser.add_argument("--values", help="with commas between; by default about eight")
    parser.add_argument("--json", action="store_true")
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", SHARED)
    add_preparation(parser, "preparation")
    args = parser.parse_args(words)
    varied = parameter_of(method, args.vary.replace("-", "_"))
    values = [varied.parsed(text) for text in args.values.split(",")] if args.values else None
    params = given_values(args, method.parameters | SHARED | PREPARATION)
    with progress_bar():
        trials = sweep(read_source(args)[0], method.name, varied.name, values, **params)
    lines = []
    for value, outcome, scores, _ in trials:
        objective = None if isinstance(outcome, str) else outcome.objective
        shown = value if args.json else spelled(value)
        lines.append(({varied.name: shown, "objective": objective}, outcome, scores))
    if args.json:
        print_json(_as_records(lines))
    else:
        _print_scores(lines)


# What tells a map from the others; the map, or why there is none; and its scores.
_Line = tuple[dict[str, Any], Embedding | str, dict[str, float]]


def _as_records(lines: list[_Line]) -> list[dict[str, Any]]:
    return [
        facts | ({"error": outcome} if isinstance(outcome, str) else scores)
        for facts, outcome, scores in lines
    ]


def _print_scores(lines: list[_Line]) -> None:
    rows = [[*facts.values(), *(scores.values() or [outcome])] for facts, outcome, scores in lines]
    print_table([[*(lines[0][0] if lines else ()), *MEASURES], *rows])
