"""Carrying what was added to the data over to a corrected version of its file."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array, is_sparse
from .dataset import Dataset, numbered
from .edits import with_edits_of, without_edits
from .rereading import in_place_of
from .rows import continued, some_rows


def renamed_columns(before: Dataset, after: Dataset) -> dict[str, str]:
    """The new title of each column whose old one is gone, with a new one in its place."""
    if not (before.reading and after.reading):
        return {}
    old, new = before.reading.roles, after.reading.roles
    return {a: b for a, b in zip(old, new, strict=False) if a not in new and b not in old}


def carried_over(data: Dataset, corrected: Dataset) -> tuple[Dataset, Array]:
    """`corrected` with the labels and rows added to `data`, and each row's place there, or -1."""
    whole, rows = _with_rows_and_labels(without_edits(data), corrected)
    return with_edits_of(data, whole, rows, renamed_columns(data, corrected)), rows


def _with_rows_and_labels(data: Dataset, corrected: Dataset) -> tuple[Dataset, Array]:
    rows, whole = _matching_rows(data, corrected), corrected
    if data.added and data.kind == corrected.kind == "table":
        renamed = renamed_columns(data, corrected)
        added = np.arange(len(data) - data.added, len(data))
        rows = np.r_[rows, added]
        longer = some_rows(data, rows.clip(0))
        whole = continued(
            corrected, replace(longer, columns=[renamed.get(t, t) for t in data.columns])
        )
        whole = replace(whole, added_unused=data.added_unused)
    annotations = {}
    for title, values in data.annotations.items():
        none: Any = "" if isinstance(values[0], str) else np.nan
        carried = [values[row] if row >= 0 else none for row in rows.tolist()]
        if title in corrected.annotations:  # Its file was joined again, and may be corrected too.
            fresh = corrected.labels[title]
            is_alike = isinstance(fresh[0], str) == isinstance(none, str)
            carried = fresh + carried[len(fresh) :] if is_alike else whole.labels[title]
        annotations[title] = carried
    return in_place_of(data, whole, annotations), rows


def _matching_rows(data: Dataset, corrected: Dataset) -> Array:
    """By name. A row that has none, or whose name was corrected, is known by its values."""
    count, rows = len(data) - data.added, np.full(len(corrected), -1)
    is_named = _is_named(data) and _is_named(corrected)
    if is_named:
        _pair(rows, count, data.names, corrected.names)
    if (rows < 0).any() and data.kind == corrected.kind == "table":
        renamed = renamed_columns(data, corrected)
        places = {renamed.get(title, title): j for j, title in enumerate(data.columns)}
        if shared := [j for j, title in enumerate(corrected.columns) if title in places]:
            ours = [places[corrected.columns[j]] for j in shared]
            _pair(rows, count, _digests(data, ours), _digests(corrected, shared))
    if not is_named:
        # Rows that were edited stand between the same neighbours as before.
        known = [(-1, -1), *((new, old) for new, old in enumerate(rows.tolist()) if old >= 0)]
        taken = set(rows.tolist())
        for (new, old), (new_end, old_end) in pairwise([*known, (len(rows), count)]):
            between = range(old + 1, old_end)
            if len(between) == new_end - new - 1 and taken.isdisjoint(between):
                rows[new + 1 : new_end] = between
    return rows


def _is_named(data: Dataset) -> bool:
    has_column = data.reading is not None and "name" in data.reading.roles.values()
    return has_column or data.names != numbered(len(data))


def _pair(rows: Array, count: int, old: Iterable[Hashable], new: Iterable[Hashable]) -> None:
    """Give each row that has no partner the first of the `count` old rows with its key."""
    free, taken = defaultdict[Hashable, deque[int]](deque), set(rows.tolist())
    for row, key in zip(range(count), old, strict=False):
        if row not in taken:
            free[key].append(row)
    for row, key in enumerate(new):
        if rows[row] < 0 and free.get(key):
            rows[row] = free[key].popleft()


def _digests(data: Dataset, columns: list[int]) -> Iterable[int]:
    table = data.numbers[:, columns]
    if not is_sparse(table):
        return (hash(np.where(np.isnan(row), np.inf, row).astype(float).tobytes()) for row in table)
    table = table.sorted_indices()
    spans = (slice(*ends) for ends in pairwise(table.indptr.tolist()))
    return (hash((table.indices[s].tobytes(), table.data[s].tobytes())) for s in spans)
