"""The commands that ask whether groups differ, and what drives a map."""

from typing import Any

from ..core.request import PREPARATION, SHARED
from ..core.run import embed
from ..data.tabular import Columns
from ..runtime.progress_bar import progress_bar
from ..saving.files import TABLE_FORMATS
from ..saving.tables import as_frame, save_table
from ..statistics.fitting import fit_variables, table_of_fits
from ..statistics.group_wording import table_of_test
from ..statistics.groups import GroupTest, group_test
from ..statistics.shuffles import USUAL_PERMUTATIONS
from ..statistics.species import species_scores, table_of_species
from .arguments import (
    Parser,
    add_method,
    add_parameters,
    add_preparation,
    add_source,
    check_output,
    given_values,
    read_source,
)
from .stored_runs import stored_run
from .terminal import one_line, print_columns, print_json, tell

_PRINTED_COLUMNS = 20


def test_command(parser: Parser, words: list[str]) -> None:
    add_source(parser)
    parser.add_argument("label", help="the label to test: groups or a quantity")
    parser.add_argument("--after", metavar="LABEL", help="a label to allow for first")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same p")
    _add_options(parser)
    add_preparation(parser, "the distances to test")
    args = parser.parse_intermixed_args(words)
    settings = given_values(args, PREPARATION)
    check_output(args.out, TABLE_FORMATS)
    with progress_bar():
        data, project = read_source(args, args.out)
        options = {
            name: getattr(args, name) for name in ("after", "within", "permutations", "seed")
        }
        if run := stored_run(args, project, settings):
            found = dict(GroupTest(run.fit.seen, data, args.label, **options))
        else:
            found = dict(group_test(data, args.label, **options, **settings))
    tell([*data.notes, *found["notes"]])
    if args.out:
        save_table(args.out, as_frame(table_of_test(found)))
    if args.json:
        print_json(found)
    else:
        print(one_line(found["sentence"]), end="\n\n")
        print_columns(table_of_test(found))


def drivers_command(parser: Parser, words: list[str]) -> None:
    method = add_method(parser, words)
    add_source(parser)
    parser.add_argument(
        "--species", type=int, metavar="N", help="give the scores of N species instead; 0 for all"
    )
    _add_options(parser)
    add_parameters(parser, method.title, method.parameters)
    add_parameters(parser, "every method", SHARED)
    add_preparation(parser, "preparation")
    args = parser.parse_args(words)
    if (args.species or 0) < 0:
        parser.error("--species must be 0 or more")
    params = given_values(args, method.parameters | SHARED | PREPARATION)
    check_output(args.out, TABLE_FORMATS)
    with progress_bar():
        data, project = read_source(args, args.out)
        asked = params | {"method": args.method} if args.method else params
        result = stored_run(args, project, asked) or embed(data, method.name, **params)
        if args.species is None:
            options = {"within": args.within, "permutations": args.permutations}
            answer = fit_variables(data, result, seed=params.get("seed", 0), **options)
            table, printed = table_of_fits(answer.values()), _shortened(answer)
        else:
            scores = table_of_species(species_scores(result))
            table = printed = [(title, list(one[: args.species or None])) for title, one in scores]
            answer = dict(table)
    tell(data.notes + result.notes)
    if args.out:
        save_table(args.out, as_frame(table))
    if args.json:
        print_json(answer)
    else:
        print_columns(printed)


def _add_options(parser: Parser) -> None:
    design = parser.add_mutually_exclusive_group()
    design.add_argument(
        "--within", metavar="LABEL", help="the subject of the design; by default it is looked for"
    )
    design.add_argument(
        "--free", dest="within", action="store_const", const=False, help="shuffle the rows freely"
    )
    parser.add_argument("--permutations", type=int, default=USUAL_PERMUTATIONS, metavar="N")
    parser.add_argument("--run", type=int, metavar="N", help="a project's Nth run, not its last")
    parser.add_argument("--out", help=f"write the table to a file ({', '.join(TABLE_FORMATS)})")
    parser.add_argument("--json", action="store_true")


def _shortened(fits: dict[str, dict[str, Any]]) -> Columns:
    """The labels and the best columns, with the notes last."""
    columns = [name for name, fit in fits.items() if fit["source"] == "column"]
    if rest := set(columns[_PRINTED_COLUMNS:]):
        tell([f"The best {_PRINTED_COLUMNS} of {len(columns):,} columns are shown; --out has all."])
    table = table_of_fits(fit for name, fit in fits.items() if name not in rest)
    return sorted(table, key=lambda column: column[0] == "note")
