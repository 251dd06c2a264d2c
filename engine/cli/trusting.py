"""The command that says how far a map can be trusted."""

import argparse
from dataclasses import asdict, replace
from typing import Any, get_args

from ..core.embedding import Embedding
from ..core.registry import Method, method_of
from ..core.request import PREPARATION, SHARED
from ..core.run import embed
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..quality.assess import Assessment
from ..quality.verdict import judge
from ..runtime.progress_bar import progress_bar
from ..saving.files import (
    TABLE_FORMATS,
    is_project,
)
from ..saving.project import Project
from ..saving.tables import as_frame, save_table
from ..statistics.resampling import REPEATS, Baseline, Stability, against_shuffled, stability
from ..statistics.resampling.schemes import By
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
from .terminal import print_columns, print_json, tell


def trust_command(parser: Parser, words: list[str]) -> None:
    method = add_method(parser, words)
    _add_options(parser, method)
    args = parser.parse_args(words)
    params = given_values(args, method.parameters | SHARED | PREPARATION)
    repeats, seed = REPEATS.checked(args.repeats), params.get("seed", 0)
    check_output(args.out, TABLE_OR_PROJECT)
    check_output(args.measures_out, TABLE_FORMATS)
    with progress_bar():
        data, project = read_source(args, args.out, args.measures_out)
        result = _run_to_judge(args, method, data, project, params)
        found, steady, notes = judge(result), None, []
        try:
            steady = stability(result.data, result, by=args.by, repeats=repeats, seed=seed)
        except LowdimError as refusal:
            # The verdict is still worth having, unless the regions were asked for.
            if args.by or args.out or repeats:
                raise
            notes = [str(refusal)]
        baseline = against_shuffled(result.data, result, seed=seed)
        if steady and args.out and is_project(args.out):
            _save_project(args, project or Project(data, []), result, baseline, steady)
        elif steady and args.out:
            save_table(args.out, as_frame(steady.columns(data.names)))
        if args.measures_out:
            save_table(args.measures_out, as_frame(baseline.columns(found.scores)))
    tell([*data.notes, *result.notes, *found.notes, *notes])
    (_print_record if args.json else _print_words)(found, baseline, steady)


def _add_options(parser: Parser, method: Method) -> None:
    add_source(parser)
    parser.add_argument(
        "--run", type=int, metavar="N", help="judge a project's Nth run; by default its last"
    )
    parser.add_argument(
        "--by", choices=get_args(By), help="what to resample; by default what suits the data"
    )
    parser.add_argument("--repeats", type=int, metavar="N", help="how many refits to make")
    parser.add_argument(
        "--out", metavar="FILE", help="a table of each row's radius, or a project that keeps all"
    )
    parser.add_argument(
        "--measures-out", metavar="FILE", help="a table of the measures, beside shuffled data's"
    )
    parser.add_argument("--json", action="store_true")
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", SHARED)
    add_preparation(parser, "preparation")


def _run_to_judge(
    args: argparse.Namespace,
    method: Method,
    data: Dataset,
    project: Project | None,
    params: dict[str, Any],
) -> Embedding:
    runs, asks_for_new = project.runs if project else [], args.method or params.keys() - {"seed"}
    if args.run is None:
        return runs[-1] if runs and not asks_for_new else embed(data, method.name, **params)
    run = numbered_run(runs, args.run)
    if asks_for_new:
        title = method_of(run.method).title
        raise LowdimError(
            f"Run {args.run} ({title}) is judged as it was made.",
            remedy="Leave out --run, or the method and its options.",
        )
    return run


def _save_project(
    args: argparse.Namespace,
    project: Project,
    result: Embedding,
    baseline: Baseline,
    steady: Stability,
) -> None:
    new = [baseline.as_analysis(result.id), steady.as_analysis(result.id)]
    kinds = {one.kind for one in new}
    kept = [one for one in project.analyses if one.run != result.id or one.kind not in kinds]
    runs = project.runs if result in project.runs else [*project.runs, result]
    write_out(args, replace(project, runs=runs, analyses=[*kept, *new]))


def _print_words(found: Assessment, baseline: Baseline, steady: Stability | None) -> None:
    assert found.verdict
    print(found.verdict.text)
    print(baseline.summary, baseline.scheme)
    if steady:
        print(steady.summary, *steady.notes)
    print()
    print_columns(baseline.columns(found.scores))


def _print_record(found: Assessment, baseline: Baseline, steady: Stability | None) -> None:
    assert found.verdict
    shuffled = {
        "summary": baseline.summary,
        "scheme": baseline.scheme,
        "measure": baseline.key,
        "p": baseline.p,
        "rows": baseline.rows,
        "observed": baseline.observed,
        "median": {key: baseline.usual(key) for key in baseline.observed},
    }
    resampled = steady and {
        "summary": steady.summary,
        "by": steady.by,
        "notes": steady.notes,
        "repeats": steady.repeats,
        "radii": steady.radii.tolist(),
    }
    print_json(
        {
            "verdict": asdict(found.verdict),
            "scores": found.scores,
            "shuffled": shuffled,
            "stability": resampled,
        }
    )
