"""Reading an option, which may be a Python value or the text that was typed."""

import re
from collections.abc import Container, Iterable
from difflib import get_close_matches
from typing import Any

from ...engine.core.parameters import Param, Parameter
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.wording import listed
from ..drawing.colours.variables import BY_ERROR, BY_NOTHING, Variable, variables_of


def value_of(
    name: str, given: Any, kind: type = float, length: int | None = 1, **limits: Any
) -> Any:
    parameter = Parameter(name, kind, None, Param("", **limits), length=length)
    return parameter.parsed(given) if isinstance(given, str) else parameter.checked(given)


def choice_of(name: str, given: Any, choices: Iterable[str]) -> Any:
    """Capitals, spaces and hyphens do not count."""
    return Parameter(name, str, None, Param(""), choices=tuple(choices)).checked(given)


def items_of(given: Any, whole: Container[str] = ()) -> list[str]:
    """Commas part them, but not within one of `whole`."""
    items = []
    for text in map(str, given if isinstance(given, list | tuple | set) else [given]):
        items += [text] if text in whole else filter(None, map(str.strip, text.split(",")))
    return items


def variable_named(data: Dataset, name: str, given: Any) -> Variable:
    """A label, or else a column, or else a summary of the rows."""
    known = sorted(variables_of(data), key=lambda variable: variable[0] == "summary")
    if not isinstance(given, str):
        raise LowdimError(
            f"{name} takes the name of a label or a column.",
            remedy="Give the data a label with these values.",
            parameter=name,
        )
    if found := next((variable for variable in known if variable[1] == given), None):
        return found
    if found := {"none": BY_NOTHING, "error": BY_ERROR}.get(given):
        return found
    names = [*data.labels, *data.columns]
    near = {one.casefold(): one for one in names}
    close = get_close_matches(given.casefold(), near, 1)
    remedy = f'Did you mean "{near[close[0]]}"?' if close else f"Use one of {listed(names, 8)}."
    raise LowdimError(f'There is no label or column "{given}".', remedy=remedy, parameter=name)


def sides_of(given: Any) -> tuple[list[float], str] | None:
    """A width, perhaps a height, and their one unit. None if it is no size."""
    text = "x".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    number, unit = r"(\d+(?:[.,]\d*)?|\.\d+)", "(cm|mm|in|px)?"
    match = re.fullmatch(rf"{number}{unit}(?:[x×]{number}{unit})?", "".join(text.lower().split()))
    if not match:
        return None
    sides = [float(side.replace(",", ".")) for side in match.group(1, 3) if side]
    units = {one for one in match.group(2, 4) if one} or {"cm"}
    return (sides, units.pop()) if len(units) == 1 and all(sides) else None
