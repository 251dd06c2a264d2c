"""Taking a second reading of the same file in place of the first, with what was added since."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import equal_tables
from .dataset import Dataset
from .edits import with_edits_of, without_edits
from .rows import continued, last_values


def has_same_rows(data: Dataset, reread: Dataset) -> bool:
    """Whether two readings of a file hold the same rows, whatever the roles of its columns."""
    first, second = data.reading, reread.reading
    if not (first and second and data.kind == reread.kind):
        return False
    if (first.sheet, first.transposed) != (second.sheet, second.transposed):
        return False
    count = len(reread)
    if count != len(data) - data.added:
        return False
    if data.kind == "distances":
        return equal_tables(data.numbers[:count, :count], reread.numbers)
    places = {name: place for place, name in enumerate(data.columns)}
    shared = [place for place, name in enumerate(reread.columns) if name in places]
    if not shared:
        return first.stamp is not None and first.stamp == second.stamp
    ours = [places[reread.columns[place]] for place in shared]
    return equal_tables(data.numbers[:count][:, ours], reread.numbers[:, shared])


def with_additions(reread: Dataset, data: Dataset) -> Dataset:
    """`reread`, with the rows and the labels that were added to `data`, which has the same rows."""
    whole = _with_rows_and_labels(reread, without_edits(data))
    return with_edits_of(data, whole, np.arange(len(data)), {})


def _with_rows_and_labels(reread: Dataset, data: Dataset) -> Dataset:
    whole = reread
    if data.added:
        whole = continued(reread, data)
        used = {*whole.columns, *whole.labels, *data.annotations}
        known = last_values(data, data.added) if data.kind == "table" else {}
        whole = replace(whole, added_unused={k: v for k, v in known.items() if k not in used})
    # A joined column that was given a role is as the second reading has it.
    given = (reread.reading and reread.reading.options.get("roles")) or {}
    own = reread.reading.roles if reread.reading else {}
    kept = {t: values for t, values in data.annotations.items() if t not in given or t in own}
    return in_place_of(data, replace(whole, images=data.images or whole.images), kept)


def in_place_of(data: Dataset, fresh: Dataset, annotations: dict[str, list[Any]]) -> Dataset:
    """`fresh` as the successor of `data`, with these of its annotations, given for the new rows."""
    if fresh.columns == data.columns and equal_tables(fresh.numbers, data.numbers):
        # Runs on the very same numbers can be ranked together.
        fresh = replace(fresh, numbers=data.numbers)
    labels, orders, derived = dict(fresh.labels), dict(fresh.orders), {}
    for title, values in annotations.items():
        place = fresh.annotation_title(title)
        labels[place] = values
        if title in data.orders:
            orders.setdefault(place, data.orders[title])
        if title in data.derived:
            derived[place] = data.derived[title]
    inputs = tuple(dict.fromkeys(data.inputs + fresh.inputs))
    return replace(
        fresh, labels=labels, orders=orders, derived=derived, inputs=inputs, is_reread=True
    )


def has_same_texts(data: Dataset, reread: Dataset) -> bool:
    """Whether the names and labels that have the same role in both readings are the same."""
    assert data.reading and reread.reading
    roles, count = data.reading.roles, len(reread)
    kept = {name for name, role in reread.reading.roles.items() if roles.get(name) == role}
    labels = {name: values for name, values in reread.labels.items() if name in kept}
    names = reread.names if any(roles[name] == "name" for name in kept) else data.names[:count]
    return replace(reread, names=names, labels=labels, columns=data.columns).begins(
        without_edits(data)
    )
