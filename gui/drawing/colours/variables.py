"""What rows can be shown by: a label, a column, a summary of the row, or the map's error."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ....engine.arrays import Array, dense
from ....engine.data.dataset import Dataset
from ....engine.data.summaries import ROW_SUMMARIES

# What kind of thing it is ("label", "column", "summary" or one of these two), and its name.
Variable = tuple[str, str]
BY_NOTHING, BY_ERROR = ("none", ""), ("error", "Each point's error")
Made = TypeVar("Made")
_MOST_KEPT = 16

_kept: WeakKeyDictionary[Dataset, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(data: Dataset, key: Hashable, make: Callable[[], Made]) -> Made:
    """What takes a pass over the rows is kept while it is in use."""
    found = _kept.get(data, {}).get(key)
    if found is None:
        found = make()
    # A new dict each time, as the window and its jobs both come here.
    others = [pair for pair in _kept.get(data, {}).items() if pair[0] != key]
    _kept[data] = dict([*others[-_MOST_KEPT:], (key, found)])
    return found


def title_of(data: Dataset, variable: Variable) -> str:
    kind, name = variable
    if kind == "column" and data.kind == "distances":
        return f"Distance to {name}"
    return name.capitalize() if kind == "summary" else name


def variables_of(data: Dataset) -> list[Variable]:
    """The labels come first."""
    summaries = ROW_SUMMARIES if data.kind == "table" and data.columns else ()
    kinds = ("label", data.labels), ("summary", summaries), ("column", data.columns)
    return [(kind, name) for kind, names in kinds for name in names]


def has_variable(data: Dataset, variable: Variable) -> bool:
    names = {"label": data.labels, "column": data.columns, "summary": ROW_SUMMARIES}
    return variable[1] in names.get(variable[0], ()) or variable in (BY_NOTHING, BY_ERROR)


def values_of(data: Dataset, variable: Variable, errors: Array | None = None) -> Any:
    """One value for each row, or None if there is no such variable."""
    kind, name = variable
    if kind == "column" and name in data.columns:
        place = [data.columns.index(name)]
        return remembered(data, variable, lambda: dense(data.numbers[:, place])[:, 0])
    if kind == "summary" and name in ROW_SUMMARIES:
        return remembered(data, variable, lambda: ROW_SUMMARIES[name](data.numbers))
    if variable == BY_ERROR:
        return errors
    return data.labels.get(name) if kind == "label" else None


def usual_variable(data: Dataset) -> Variable:
    return BY_NOTHING if (name := telling_label(data.labels)) is None else ("label", name)


def telling_label(labels: Mapping[str, Sequence[Any]]) -> str | None:
    """The label that says most at a glance: the first with a few groups, or else a quantity."""
    for name, values in labels.items():
        some = values[:: len(values) // 2_000 + 1]
        if isinstance(values[0], str) and 1 < len(set(some)) <= min(30, len(some) / 2):
            return name
    return next((name for name, values in labels.items() if not isinstance(values[0], str)), None)
