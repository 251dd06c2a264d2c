"""Taking rows out of a data set, and adding rows to one."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, dense, is_sparse
from .dataset import Dataset, numbered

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
    )


def with_rows(data: Dataset, more: Dataset) -> Dataset:
    """`data` followed by `more`, which has the same columns, with a label that tells them apart.

    For a matrix, `more` holds distances to its rows; those among the new rows are missing.
    """
    count, added = len(data), len(more)
    unnamed = more.names == numbered(added)
    names = data.names + (numbered(count + added)[count:] if unnamed else more.names)
    if data.kind == "distances":
        across, among = dense(more.numbers), np.where(np.eye(added), 0, np.nan)
        numbers = np.block([[data.numbers, across.T], [across, among]])
    elif is_sparse(data.numbers):
        from scipy.sparse import csr_array, vstack

        numbers = vstack([data.numbers, csr_array(more.numbers)], format="csr")
    else:
        numbers = np.vstack([data.numbers, dense(more.numbers)])
    origins = {ADDED_LABEL: [data.title] * count} | data.labels
    theirs = more.labels | {ADDED_LABEL: [more.title] * added}
    labels = {name: _continued(values, theirs.get(name), added) for name, values in origins.items()}
    columns = names if data.kind == "distances" else data.columns
    return replace(data, numbers=numbers, names=names, columns=columns, labels=labels)


def _continued(values: list[Any], more: list[Any] | None, count: int) -> list[Any]:
    if isinstance(values[0], str):
        return values + [v if isinstance(v, str) else f"{v:g}" for v in more or [""] * count]
    return values + [np.nan if isinstance(v, str) else v for v in more or [""] * count]
