"""Fitted steps. Each is plain data that does the same to any rows, now or in a reopened project.

A sparse table stays sparse until `Dense` or `Project`.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Array, Table, dense, is_sparse, stored, with_stored
from ..geometry.metrics import SPARSE_METRICS
from ..linalg.pca import project
from ..records import record
from ..runtime.compiling import index, kernel
from ..runtime.memory import require_memory
from ..runtime.threads import in_parallel, serial_blas
from .columns import FEW_CELLS, chunks, divided, for_kernel


class Step(Protocol):
    def __call__(self, table: Table) -> Table: ...


def applied(steps: tuple[Step, ...], table: Table) -> Table:
    for step in steps:
        table = step(table)
    return table


@record("log-of-one-plus")
@dataclass(frozen=True, eq=False)
class Log:
    def __call__(self, table: Table) -> Table:
        return _each(np.log1p, table)


@record("square-root")
@dataclass(frozen=True, eq=False)
class SquareRoot:
    def __call__(self, table: Table) -> Table:
        return _each(np.sqrt, table)


@record("row-shares")
@dataclass(frozen=True, eq=False)
class RowShares:
    total: float = 1.0

    def __call__(self, table: Table) -> Table:
        return divided(table, table.sum(axis=1, dtype=np.float64) / self.total, axis=1)


@record("replace-zeros")
@dataclass(frozen=True, eq=False)
class ReplaceZeros:
    values: Array  # for each column

    def __call__(self, table: Table) -> Table:
        return np.where(table == 0, self.values, table)


@record("unit-length")
@dataclass(frozen=True, eq=False)
class UnitLength:
    def __call__(self, table: Table) -> Table:
        return divided(table, np.sqrt(_each(np.square, table).sum(axis=1)), axis=1)


@record("keep-columns")
@dataclass(frozen=True, eq=False)
class KeepColumns:
    kept: Array

    def __call__(self, table: Table) -> Table:
        return table[:, self.kept] if is_sparse(table) else table.take(self.kept, axis=1)


@record("project")
@dataclass(frozen=True, eq=False)
class Project:
    mean: Array
    axes: Array

    def __call__(self, table: Table) -> Table:
        with serial_blas():
            return project(table, self.mean, self.axes)


@record("dense")
@dataclass(frozen=True, eq=False)
class Dense:
    def __call__(self, table: Table) -> Table:
        if is_sparse(table):
            require_memory(
                24 * table.shape[0] * table.shape[1],
                "Filling in this sparse table's zeros for the chosen distance and transform",
                remedy=f"Use one of {', '.join(SPARSE_METRICS)}, and not the centred log-ratio.",
                parameter="metric",
            )
        return dense(table)


@record("divide-columns")
@dataclass(frozen=True, eq=False)
class DivideColumns:
    divisors: Array

    def __call__(self, table: Table) -> Table:
        return divided(table, self.divisors, axis=0)


@record("centred-log-ratio")
@dataclass(frozen=True, eq=False)
class LogRatio:
    added: float
    smallest: float  # stands in for a zero that is left after that

    def __call__(self, table: Table) -> Table:
        positive = np.where(table + self.added > 0, table + self.added, self.smallest)
        logs = np.log(positive, dtype=np.float64)
        return logs - logs.mean(axis=1, keepdims=True)


@record("rescale")
@dataclass(frozen=True, eq=False)
class Rescale:
    """Keeps some columns, as (value - offset) / divisor. A sparse table is not shifted."""

    kept: Array
    offset: Array
    divisor: Array

    def __call__(self, table: Table) -> Table:
        if is_sparse(table):
            whole = len(self.kept) == table.shape[1]
            return divided(table if whole else table[:, self.kept], self.divisor, axis=0)
        # The kernel checks no bounds, and a stored step may be damaged.
        kept = np.arange(table.shape[1])[self.kept]
        offset, divisor = (
            np.array(np.broadcast_to(each, len(kept)), float)
            for each in (self.offset, self.divisor)
        )
        if table.size <= FEW_CELLS:
            with np.errstate(all="ignore"):
                return (table.take(kept, axis=1) - offset) / divisor
        points = np.empty((len(table), len(kept)))

        def scale(rows: slice) -> None:
            _rescale(for_kernel(table[rows]), kept, offset, divisor, points[rows])

        in_parallel(scale, chunks(table), "Preparing columns")
        return points


@record("presence")
@dataclass(frozen=True, eq=False)
class Presence:
    def __call__(self, table: Table) -> Table:
        return (table != 0).astype(np.float64)


@record("directions")
@dataclass(frozen=True, eq=False)
class Directions:
    """Rows of length 1. Those with no direction get one of their own, square to all others."""

    centre: bool

    def __call__(self, table: Table) -> Table:
        floor = 0
        if self.centre:
            floor = 1e-14 * np.abs(table).sum(axis=1)
            table = table - table.mean(axis=1, keepdims=True)
        lengths = np.sqrt((table * table).sum(axis=1))
        aimless = (lengths <= floor)[:, None].astype(float)
        table = divided(table, np.where(lengths <= floor, np.inf, lengths), axis=1)
        if is_sparse(table):
            from scipy.sparse import csr_array, hstack

            return hstack([table, csr_array(aimless)], format="csr")
        return np.hstack([table, aimless])


@kernel
def _rescale(rows: Array, kept: Array, offset: Array, divisor: Array, out: Array) -> None:
    for i in range(len(rows)):
        if len(kept) == rows.shape[1]:
            for j in range(index(len(kept))):
                out[i, j] = (rows[i, j] - offset[j]) / divisor[j]
        else:
            for j in range(index(len(kept))):
                out[i, j] = rows[i, index(kept[j])]
            for j in range(index(len(kept))):
                out[i, j] = (out[i, j] - offset[j]) / divisor[j]


def _each(function: np.ufunc, table: Table) -> Table:
    return with_stored(table, function(stored(table), dtype=np.float64))
