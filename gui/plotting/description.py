"""A figure as plain data: the window's view state, and the little that lies outside it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ...engine.errors import LowdimError
from ..drawing.colours.looks import Look
from ..model.view_state import ViewState, restored

_VARIABLES = ("colour_by", "shape_by", "size_by", "path_by", "path_order", "split_by")


@dataclass(frozen=True)
class Description(ViewState):
    """A map's turn goes by the run's id, or by its number in the figure, from "1"."""

    selection: list[int] = field(default_factory=list)
    # What to ask of `group_test`, and of `fit_variables`. None for the answers that were kept.
    test: dict[str, Any] | None = None
    fits: dict[str, Any] | None = None


def changes_from(usual: Description, wanted: Description) -> dict[str, Any]:
    """What `described` needs to make the one of the other, as JSON values."""
    usual = replace(usual, looks=dict.fromkeys(wanted.looks, Look()))
    return _differing(_plain(usual), _plain(wanted))


def described(view: Any) -> Description:
    """From JSON, or the values that it stands for. Unlike a project's, none may be at fault."""
    try:
        given = json.loads(view) if isinstance(view, str) else view
        given = json.loads(json.dumps(given, allow_nan=False))
    except (ValueError, TypeError, RecursionError):
        given = None
    remedy = 'Give it as "Copy as command" or "Copy as Python" wrote it.'
    if not isinstance(given, dict):
        raise LowdimError("view is not a JSON object.", remedy=remedy, parameter="view")
    found = restored(Description(), _with_variables(given))
    if lost := _differing(_plain(found), given):
        raise LowdimError(
            f"view cannot have {json.dumps(lost)[:120]}.", remedy=remedy, parameter="view"
        )
    return found


def _plain(description: Description) -> dict[str, Any]:
    return json.loads(json.dumps(asdict(description)))


def _differing(usual: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(usual.get(key), dict):
            if inner := _differing(usual[key], value):
                found[key] = inner
        elif key not in usual or value != usual[key]:
            found[key] = value
    return found


def _with_variables(given: dict[str, Any]) -> dict[str, Any]:
    """JSON has no tuples."""

    def variable(value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    found = {key: variable(value) if key in _VARIABLES else value for key, value in given.items()}
    if isinstance(laid := found.get("arrangement"), dict):
        found["arrangement"] = _with_variables(laid)
    if isinstance(fitted := found.get("fitted_columns"), list):
        found["fitted_columns"] = list(map(variable, fitted))
    return found
