"""The options that commands share, and those that are generated from declarations."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ..core.parameters import Parameter, spelled
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..preparing.step_list import STEP_TYPES, TRANSPOSE
from ..runtime.paths import real
from ..saving.files import (
    PROJECT_SUFFIX,
    TABLE_FORMATS,
    is_project,
    require_format,
    require_no_input,
)

if TYPE_CHECKING:
    from ..core.registry import Method
    from ..saving.project import Project

TABLE_OR_PROJECT = TABLE_FORMATS | {PROJECT_SUFFIX: "Project"}
_READING = {
    "sheet": "the sheet or array to read",
    "header": "the line that has the column names, from 1; 0 for none",
    "kind": "table, long, distances or similarities",
    "similarity": "the rule that turns similarities into distances",
    "labels": "a second file whose columns are joined as labels",
    "separator": "the character between cells, or tab or space",
    "decimal": "the decimal mark",
    "encoding": "the text's encoding",
}


class Parser(argparse.ArgumentParser):
    """A wrong argument is a refusal like any other."""

    def __init__(self, prog: str, description: str) -> None:
        super().__init__(prog, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise LowdimError(f"{message[0].upper()}{message[1:]}.", remedy=f"See {self.prog} --help.")


def add_source(parser: Parser) -> None:
    parser.add_argument("file", help="a table, a matrix, a project, or sample:NAME[:SIZE[:NOISE]]")
    group = parser.add_argument_group("reading the file (inferred unless given)")
    for name, words in _READING.items():
        group.add_argument(f"--{name}", help=words, type=int if name == "header" else str)
    group.add_argument("--transpose", action=argparse.BooleanOptionalAction, help="map the columns")
    group.add_argument(
        "--role",
        action="append",
        metavar="COLUMN=ROLE",
        help="measurement, label, group, quantity, name, variable or ignored; "
        "* in a title fits any text",
    )


def check_output(path: str | None, formats: Mapping[str, str]) -> None:
    """Refuse a file that could not be written, before the work that would fill it."""
    if not path:
        return
    require_format(path, formats)
    if not (folder := real(path).parent).is_dir():
        raise LowdimError(f'Cannot write "{path}": there is no folder "{folder}".')


def read_source(args: argparse.Namespace, *outputs: str | None) -> "tuple[Dataset, Project | None]":
    """The rows to work on, and the project if they are in one. No output may replace an input."""
    data, project = _read(args)
    if TRANSPOSE in (getattr(args, "steps", None) or ()):
        from ..reading.orientation import oriented

        turned = oriented(data, True)
        if project and turned is not data:
            # The project's runs are of other rows, so it is only an input.
            turned, project = replace(turned, inputs=(*turned.inputs, Path(args.file))), None
        data = turned
    for output in filter(None, outputs):
        require_no_input(output, data.inputs)
    return data, project


def _read(args: argparse.Namespace) -> "tuple[Dataset, Project | None]":
    options = {name: getattr(args, name) for name in (*_READING, "transpose")}
    is_sample = args.file.startswith("sample:") and not Path(args.file).exists()
    given = [name for name, value in (options | {"role": args.role}).items() if value is not None]
    if given and (is_sample or is_project(args.file)):
        raise LowdimError(
            f"--{given[0]} says how to read a table, and a project or a sample is read already.",
            remedy="Leave it out, or give the table's own file.",
        )
    if is_sample:
        return _sample(args.file), None
    if is_project(args.file):
        from ..saving.project import open_project

        project = open_project(args.file)
        return project.data, project
    from ..reading.load import load

    roles: Any = {text.rpartition("=")[0]: text.rpartition("=")[2] for text in args.role or ()}
    return load(args.file, roles=roles or None, **options), None


def _sample(text: str) -> Dataset:
    from ..data.samples import sample

    _, name, *parts = text.split(":")
    try:
        numbers: Any = [kind(part) for kind, part in zip((int, float, int), parts, strict=False)]
    except ValueError:
        raise LowdimError(f'"{text}" is not of the form sample:NAME:SIZE:NOISE:SEED.') from None
    return sample(name, *numbers)


def add_parameters(parser: Parser, title: str, parameters: Mapping[str, Parameter]) -> None:
    group = parser.add_argument_group(title)
    for name, parameter in parameters.items():
        flag, switch = f"--{name.replace('_', '-')}", parameter.kind is bool
        allowed = "" if switch else f" {parameter.allowed[0].upper()}{parameter.allowed[1:]}."
        words = f"{parameter.info.help}{allowed} Default: {spelled(parameter.default)}."
        action = argparse.BooleanOptionalAction if switch else "store"
        group.add_argument(flag, action=action, help=words.replace("%", "%%"))


def add_method(parser: Parser, words: list[str]) -> "Method":
    """The method is read first, as it decides which other options there are."""
    from ..core.registry import DEFAULT_METHOD, find_method

    chooser = Parser(parser.prog, "")
    for one in (chooser, parser):
        tip = f"default: {DEFAULT_METHOD}; give it with --help to see its options"
        one.add_argument("--method", help=tip)
    given, _ = chooser.parse_known_args([word for word in words if word not in ("-h", "--help")])
    return find_method(given.method or DEFAULT_METHOD)


def add_preparation(parser: Parser, title: str) -> None:
    from ..core.request import PREPARATION

    add_parameters(parser, title, PREPARATION)
    names = (f"{name}=VALUE" if kind.takes else name for name, kind in STEP_TYPES.items())
    group = parser.add_argument_group("steps")
    group.add_argument(
        "--step",
        action="append",
        dest="steps",
        metavar="STEP",
        help=f"once for each step, in order and in place of the defaults: {', '.join(names)}",
    )
    group.add_argument(
        "--where", metavar="CONDITION", help='map only the rows for which it holds: "age > 30"'
    )
    group.add_argument(
        "--category",
        action="append",
        dest="categories",
        metavar="LABEL",
        help="a label for Gower's distance to compare; by default the data's own",
    )


def given_values(args: argparse.Namespace, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """The parameters that were given, and the options of `add_preparation`."""
    values = {}
    for name in ("categories", "steps", "where", *parameters):
        if (value := getattr(args, name)) is None:
            continue
        is_typed = name in parameters and isinstance(value, str) and value != "precomputed"
        values[name] = parameters[name].parsed(value) if is_typed else value
    return values
