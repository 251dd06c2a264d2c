"""A label as a term of a test: groups, or a quantity."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..arrays import Array, dense
from ..data.dataset import Dataset
from ..data.ordering import group_order
from ..errors import LowdimError
from ..preparing.prepare import Prepared
from ..runtime.progress import report
from ..runtime.threads import spans
from ..wording import counted, listed

CHUNK = 50_000  # Between chunks of a label, other threads get their turn.
_MOST_NUMBERED_GROUPS = 30
_MOST_SORTED = 1_000
_MOST_CODES, _MOST_CODED, _MOST_SEARCHED = 12, 6, 200


@dataclass(frozen=True, eq=False)
class Term:
    name: str
    values: Array  # a quantity, NaN for none; or each row's place in `groups`, -1 for none
    groups: Sequence[str] | None = None

    @classmethod
    def of(cls, name: str, values: Sequence[Any] | Array, order: Sequence[str] = ()) -> "Term":
        """From a label's values. Groups are as a legend lists them, those in `order` first."""
        if not isinstance(values[0], str):
            return cls(name, np.asarray(values, float))
        met: defaultdict[Any, int] = defaultdict(count().__next__)
        codes = np.empty(len(values), np.intp)
        for rows in spans(len(values), CHUNK):
            report("Reading the labels")
            codes[rows] = np.fromiter(map(met.__getitem__, values[rows]), np.intp)
        groups = [value for value in met if isinstance(value, str) and value]
        if len(groups) <= _MOST_SORTED:
            groups = group_order(groups, order)
        places = np.full(len(met), -1)
        places[[met[group] for group in groups]] = np.arange(len(groups))
        return cls(name, places[codes], groups)

    @property
    def known(self) -> Array:
        return np.isfinite(self.values) if self.groups is None else self.values >= 0

    @cached_property
    def codes(self) -> Array:
        """Equal for rows of equal value, and -1 for a blank."""
        if self.groups is not None:
            return self.values
        return np.where(self.known, np.unique(self.values, return_inverse=True)[1], -1)

    @cached_property
    def sizes(self) -> Array:
        """How many rows have each value."""
        return np.bincount(self.codes + 1)[1:]

    def take(self, rows: Array) -> "Term":
        """Some rows, which ascend, with only the groups that they hold."""
        if len(rows) == len(self.values):
            return self
        values = self.values[rows]
        if self.groups is None:
            return replace(self, values=values)
        held = np.bincount(values + 1, minlength=len(self.groups) + 1)[1:] > 0
        codes = np.append(np.cumsum(held) - 1, -1)[values]
        return Term(self.name, codes, list(compress(self.groups, held.tolist())))

    def as_groups(self) -> "Term":
        if self.groups is not None:
            return self
        levels = np.unique(self.values[self.known])
        return Term(self.name, self.codes, [f"{level:.12g}" for level in levels.tolist()])


def names_title(data: Dataset) -> str:
    """What the rows' names are called. Where they repeat, they may be a design's subjects."""
    roles = data.reading.roles if data.reading else {}
    return next((title for title, role in roles.items() if title and role == "name"), "name")


def coded_variables(data: Dataset) -> list[str]:
    """Quantities and columns whose few whole numbers may stand for groups, as diets 1 to 4 do."""
    some = slice(None, None, len(data) // 2_000 + 1)

    def is_coded(values: Array, fewest: int) -> bool:
        levels = np.unique(values[np.isfinite(values)])
        are_few = fewest <= len(levels) <= min(_MOST_CODES, len(values) / 3)
        return are_few and bool((levels == levels.round()).all())

    quantities = {name: its for name, its in data.labels.items() if not isinstance(its[0], str)}
    # A label with two values is tested as groups already.
    labels = [name for name, its in quantities.items() if is_coded(np.array(its[some], float), 3)]
    columns = []
    is_measured = data.kind == "table" and data.treat_as == "measurements"
    if is_measured and 1 < len(data.columns) <= _MOST_SEARCHED:
        table = dense(data.numbers[some])
        columns = [name for j, name in enumerate(data.columns) if is_coded(table[:, j], 2)]
    # Where many columns are like this, they are scores or counts.
    return labels[:_MOST_CODED] + (columns if len(columns) <= _MOST_CODED else [])


def term_for(data: Dataset, given: Any, parameter: str) -> Term:
    """The label or column that `given` names, or else its values, one for each row."""
    if not isinstance(given, str):
        return _from_values(data, given, parameter)
    if given in data.labels:
        return Term.of(given, data.labels[given], data.orders.get(given, ()))
    if data.kind == "table" and given in data.columns:
        return Term.of(given, dense(data.numbers[:, [data.columns.index(given)]])[:, 0])
    if given == names_title(data):
        return Term.of(given, data.names)
    known = f"The labels are {listed(list(data.labels), 12)}."
    raise LowdimError(
        f'There is no label "{given}".',
        remedy=known if data.labels else "The data has none: join a file of labels to it.",
        parameter=parameter,
    )


def _from_values(data: Dataset, given: Any, parameter: str) -> Term:
    """Text, flags, categories and a few integers are groups. Other numbers are a quantity."""
    # In a list of texts, NumPy would turn a NaN into the text "nan".
    values = np.asarray(given) if hasattr(given, "dtype") else np.array(given, object)
    if values.shape != (len(data),):
        raise LowdimError(
            f"The data has {counted(len(data), 'row')}, but {parameter} has shape {values.shape}.",
            remedy="Give the name of a label, or one value for each row.",
            parameter=parameter,
        )
    name = getattr(given, "name", None)
    if not (name and isinstance(name, str)):
        name = {"after": "the second label", "within": "subject"}.get(parameter, "the label")
    # A frame's column of integers arrives as floats if it has a blank, so its own type counts.
    declared = str(getattr(given, "dtype", "")).lower()
    are_integers = "int" in declared
    if values.dtype.kind not in "iuf":
        cells = [None if _is_blank(cell) else cell for cell in values.tolist()]
        types = set(map(type, cells)) - {type(None)}
        if values.dtype != object or bool in types or not all(issubclass(t, Real) for t in types):
            return Term.of(name, ["" if cell is None else str(cell) for cell in cells])
        values, are_integers = np.array(cells, float), all(issubclass(t, Integral) for t in types)
    term = Term(name, values.astype(float))
    are_few = len(term.sizes) <= min(_MOST_NUMBERED_GROUPS, len(values) / 2)
    return term.as_groups() if declared == "category" or (are_integers and are_few) else term


def _is_blank(cell: Any) -> bool:
    """None, NaN and pandas' missing values, known by how they print."""
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")


def mapped_names(prepared: Prepared) -> set[str]:
    """What went into the distances. A column may since have been given the role of a label."""
    columns = prepared.data.columns if prepared.data.kind == "table" else ()
    return {*columns, *prepared.categories}


def reason_for_no_p(data: Dataset, name: str, mapped: Collection[str]) -> str:
    """Why this data cannot test a label, if it cannot. The `mapped` labels went into the map."""
    if name in data.derived:
        return (
            f"{name} was {data.derived[name]}, so it was made from this very data, and would seem "
            "to matter even in pure noise"
        )
    if name in mapped or (name not in data.labels and name in data.columns):
        return f"{name} is part of the data that was compared, so it is bound to seem to matter"
    return ""
