"""Taking rows out of a data set, and adding rows to one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from ..errors import LowdimError
from ..wording import listed
from .dataset import Dataset, numbered
from .images import Images

ADDED_LABEL = "rows from"


def some_rows(data: Dataset, rows: Array) -> Dataset:
    def picked(values: list[Any]) -> list[Any]:
        return [values[row] for row in rows.tolist()]

    names, square = picked(data.names), data.kind == "distances"
    return replace(
        data,
        numbers=data.numbers[np.ix_(rows, rows)] if square else data.numbers[rows],
        names=names,
        columns=names if square else data.columns,
        labels={label: picked(values) for label, values in data.labels.items()},
        maps={},
        unedited={label: picked(values) for label, values in data.unedited.items()},
        images=data.images and data.images.take(rows),
    )


def with_rows(data: Dataset, more: Dataset) -> Dataset:
    """`data` followed by `more`, which has the same columns, with a label that tells them apart.

    For a matrix, `more` holds distances to its rows; those among the new rows are missing.
    """
    title = data.annotation_title(ADDED_LABEL)
    ours = {title: [data.title] * len(data)} | data.labels
    theirs = more.labels | {title: [more.title] * len(more)}
    roles = data.reading.roles if data.reading else {}
    unused = {
        name: data.added_unused.get(name, [""] * data.added)
        + more.labels.get(name, [""] * len(more))
        for name, role in roles.items()
        if role == "ignored"
    }
    data = replace(data, labels=ours, inputs=(*data.inputs, *more.inputs), added_unused=unused)
    return _stacked(data, replace(more, labels=theirs))


def further_rows(data: Dataset, longer: Dataset, needed_labels: Sequence[str] = ()) -> Dataset:
    """The rows that `longer` has beyond those of `data`, under the columns of `data`.

    A column may have another role in `longer`. One that it lacks is refused.
    """
    more, lacking = _tail(data, longer)
    lacking += [name for name in needed_labels if not any(more.labels.get(name, ()))]
    if lacking:
        raise LowdimError(f"They have no values for {listed(lacking)}.")
    return more


def continued(data: Dataset, longer: Dataset) -> Dataset:
    """`data` with the further rows of `longer`. A column that those lack is empty in them."""
    return _stacked(data, _tail(data, longer)[0])


def last_values(data: Dataset, count: int) -> dict[str, list[Any]]:
    """The last rows of a table, which were added to it, by column and whatever its role."""
    measured = zip(data.columns, dense(data.numbers[-count:]).T.tolist(), strict=True)
    return dict(measured) | _last_labels(data, count)


def _last_labels(data: Dataset, count: int) -> dict[str, list[Any]]:
    return {name: values[-count:] for name, values in (data.added_unused | data.labels).items()}


def _tail(data: Dataset, longer: Dataset) -> tuple[Dataset, list[str]]:
    start, count, lacking = len(data), len(longer) - len(data), []
    numbers, labels = longer.numbers[start:], _last_labels(longer, count)
    if data.kind == "distances":
        numbers = numbers[:, :start]
    elif data.columns != longer.columns:
        labels = last_values(longer, count)
        numbers = np.array(
            [as_quantities(labels.get(name, [""] * count)) for name in data.columns]
        ).T
        empty = {data.columns[column] for column in np.flatnonzero(np.isnan(numbers).all(axis=0))}
        lacking = sorted(empty.difference(longer.columns))
    images = longer.images and longer.images.take(np.arange(start, len(longer)))
    more = Dataset("table", numbers, longer.names[start:], data.columns, labels, images=images)
    return more, lacking


def _stacked(data: Dataset, more: Dataset) -> Dataset:
    count, added = len(data), len(more)
    unnamed = more.names == numbered(added)
    names = data.names + (numbered(count + added)[count:] if unnamed else more.names)
    labels = {}
    for name, values in data.labels.items():
        like = as_groups if isinstance(values[0], str) else as_quantities
        labels[name] = values + like(more.labels.get(name, [""] * added))
    columns = names if data.kind == "distances" else data.columns
    numbers = _stacked_numbers(data, more.numbers)
    return replace(
        data,
        numbers=numbers,
        names=names,
        columns=columns,
        labels=labels,
        added=data.added + added,
        maps={},
        unedited={name: was + labels[name][count:] for name, was in data.unedited.items()},
        images=_stacked_images(data, more),
    )


def _stacked_images(data: Dataset, more: Dataset) -> Images | None:
    if not (known := data.images or more.images):
        return None
    first, second = (one.images or Images(known.title, [""] * len(one)) for one in (data, more))
    return first.followed_by(second)


def _stacked_numbers(data: Dataset, more: Table) -> Table:
    if data.kind == "distances":
        across, among = dense(more), np.where(np.eye(more.shape[0]), 0, np.nan)
        return np.block([[data.numbers, across.T], [across, among]])
    if is_sparse(data.numbers):
        from scipy.sparse import csr_array, vstack

        return vstack([data.numbers, csr_array(more)], format="csr")
    return np.vstack([data.numbers, dense(more)])


def as_groups(values: list[Any]) -> list[str]:
    return [v if isinstance(v, str) else "" if np.isnan(v) else f"{v:.15g}" for v in values]


def as_quantities(values: list[Any]) -> list[float]:
    def number(value: Any) -> float:
        try:
            return float(value)
        except ValueError:
            return np.nan

    return [number(value) for value in values]
