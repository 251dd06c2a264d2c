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
from ..drawing.printing.settings import MM_PER_INCH

MILLIMETRES = {"mm": 1.0, "cm": 10.0, "in": MM_PER_INCH}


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


def sides_of(given: Any, dpi: float) -> list[float] | None:
    """A width, and perhaps a height, in millimetres. None if it is no size."""
    text = "x".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    number = r"(\d+(?:[.,]\d*)?|\.\d+)"
    pattern = rf"{number}(?:(?:cm|mm|in|px)?[x×]{number})?(cm|mm|in|px)?"
    if not (match := re.fullmatch(pattern, "".join(text.lower().split()))):
        return None
    unit = (MILLIMETRES | {"px": MM_PER_INCH / dpi})[match[3] or "cm"]
    return [round(float(side.replace(",", ".")) * unit, 9) for side in match.groups()[:2] if side]
