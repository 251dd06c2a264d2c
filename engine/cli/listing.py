"""The commands that only tell: what a file holds, and what methods there are."""

import numpy as np

from ..arrays import stored
from ..preparing.plan import KINDS, default_steps
from ..preparing.step_list import in_words
from ..runtime.progress_bar import progress_bar
from ..wording import counted, listed
from .arguments import Parser, add_source, read_source
from .terminal import one_line, print_json, print_table


def inspect_command(parser: Parser, words: list[str]) -> None:
    add_source(parser)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args(words)
    with progress_bar():
        data, project = read_source(args)
    runs = project.runs if project else []
    empty = int(np.isnan(stored(data.numbers)).sum())
    sheets = data.reading.sheets if data.reading else []
    steps = default_steps(data, data.treat_as)
    if args.json:
        facts = {
            "kind": data.kind,
            "treat_as": data.treat_as,
            "steps": steps,
            "rows": len(data),
            "columns": data.columns,
            "names": data.names[:20],
        }
        facts |= {"labels": list(data.labels), "empty_cells": empty, "sheets": sheets}
        print_json(facts | {"runs": [run.method for run in runs], "notes": data.notes})
        return
    shape = f"{counted(len(data), 'row')}, {counted(len(data.columns), 'measurement')}"
    shape = shape if data.kind == "table" else f"distances among {len(data):,} rows"
    print(one_line(f"{data.title}: {shape}"))
    lists = {
        "Names": data.names,
        "Measurements": data.columns if data.kind == "table" else [],
        "Labels": list(data.labels),
    }
    lists |= {"Sheets": sheets, "Runs": [run.method for run in runs]}
    rows = [(title, listed(values, 8)) for title, values in lists.items() if values]
    if steps:
        rows.insert(0, ("Treated as", f"{KINDS[data.treat_as].lower()}: {in_words(steps)}"))
    print_table([*rows, ("Empty cells", f"{empty:,}"), *(("Note", note) for note in data.notes)])


def methods_command(parser: Parser, words: list[str]) -> None:
    from ..core.registry import methods_by_heading
    from ..core.request import parameters_for

    parser.add_argument("--json", action="store_true")
    as_json, headings = parser.parse_args(words).json, methods_by_heading()
    methods = [method for listed_under in headings.values() for method in listed_under]
    if not as_json:
        width = max(len(method.name) for method in methods)
        for heading, listed_under in headings.items():
            print(f"{heading}:")
            for method in listed_under:
                print(f"  {method.name:{width}}  {method.when}")
            print()
        print("For a method's options: lowdim-cli embed --method NAME --help")
        return
    print_json(
        [
            {
                key: getattr(method, key)
                for key in ("name", "title", "family", "when", "reference", "basis", "live")
            }
            | {
                "parameters": [
                    {
                        "name": name,
                        "default": one.default,
                        "allowed": one.allowed,
                        "help": one.info.help,
                    }
                    for name, one in parameters_for(method).items()
                ]
            }
            for method in methods
        ]
    )
