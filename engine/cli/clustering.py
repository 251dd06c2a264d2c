"""The command that finds the clusters in the data."""

import argparse
from dataclasses import replace

from ..core.request import PREPARATION, SHARED
from ..runtime.progress_bar import progress_bar
from ..saving.files import (
    TABLE_FORMATS,
    is_project,
)
from ..saving.project import Project
from ..saving.tables import as_frame, save_table
from ..statistics.clusters.result import CLUSTERS, Clusters, label_title
from ..statistics.clusters.search import COUNT, cluster
from .arguments import (
    TABLE_OR_PROJECT,
    Parser,
    add_parameters,
    add_preparation,
    add_source,
    check_output,
    given_values,
    read_source,
)
from .stored_runs import stored_run, write_out
from .terminal import print_columns, print_json, tell

_SEED = SHARED["seed"]
_OPTIONS = {
    "count": COUNT,
    "seed": replace(_SEED, info=replace(_SEED.info, help="The same seed gives the same clusters.")),
}
_PRINTED_CLUSTERS = 7


def cluster_command(parser: Parser, words: list[str]) -> None:
    add_source(parser)
    parser.add_argument(
        "--run",
        type=int,
        metavar="N",
        help="use the distances of a project's Nth run, not its last",
    )
    parser.add_argument(
        "--out", metavar="FILE", help="a table of each row's cluster, or a project that keeps all"
    )
    parser.add_argument("--gaps-out", metavar="FILE", help="a table of each pair's gap")
    parser.add_argument("--json", action="store_true")
    add_parameters(parser, "clusters", _OPTIONS)
    add_preparation(parser, "preparation")
    args = parser.parse_args(words)
    options = given_values(args, _OPTIONS | PREPARATION)
    check_output(args.out, TABLE_OR_PROJECT)
    check_output(args.gaps_out, TABLE_FORMATS)
    with progress_bar():
        data, project = read_source(args, args.out, args.gaps_out)
        settings = {name: value for name, value in options.items() if name not in _OPTIONS}
        found = cluster(stored_run(args, project, settings) or data, **options)
        if args.out and is_project(args.out):
            _save_project(args, project or Project(data, []), found)
        elif args.out:
            save_table(args.out, as_frame(found.row_columns(data.names)))
        if args.gaps_out:
            save_table(args.gaps_out, as_frame(found.gap_columns()))
    tell([*data.notes, *found.notes])
    (_print_record if args.json else _print_words)(found)


def _save_project(args: argparse.Namespace, project: Project, found: Clusters) -> None:
    data, window = found.added_to(project.data), project.window
    if found.count and isinstance(view := window.get("view", {}), dict):
        window = window | {"view": view | {"colour_by": ("label", label_title(data))}}
    analyses = [*(one for one in project.analyses if one.kind != CLUSTERS), found.as_analysis()]
    write_out(args, replace(project, data=data, window=window, analyses=analyses))


def _print_words(found: Clusters) -> None:
    print(found.summary)
    if found.count:
        print()
        print_columns(found.cluster_columns())
    if found.count > _PRINTED_CLUSTERS:
        tell(["--gaps-out writes the gap of each pair."])
    elif found.count > 1:
        print()
        print_columns(found.gap_columns())


def _print_record(found: Clusters) -> None:
    arrays = ("labels", "sizes", "p", "is_real")
    plain = ("summary", "count", "names", "traits", "like", "mostly", "notes")
    record = {name: getattr(found, name) for name in plain}
    print_json(record | {name: getattr(found, name).tolist() for name in arrays})
