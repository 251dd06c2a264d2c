"""The steps of correspondence analysis, which compares the rows' profiles of counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Table, stored
from ..data.summaries import Glance
from ..errors import LowdimError
from ..records import record
from ..runtime.memory import require_memory
from ..runtime.threads import in_parallel, spans
from ..wording import readable
from .steps import Dense, DivideColumns, KeepColumns, RowShares, Step, applied

_MOST_LEVELS = 11  # a rating from 0 to 10
_LEAST_SPREAD = 1e-4
_RUN_ROWS = 4_096  # taken at a time, so that their columns are read from the cache


@record("coded")
@dataclass(frozen=True, eq=False)
class Coded:
    """A column for each level of each column. A value between two levels is shared between them.

    With the least and the greatest value as levels, this is Greenacre's doubling.
    """

    levels: list[Array]  # none for a column that marks a group already

    def __call__(self, table: Table) -> Table:
        table = Dense()(table)
        width = sum(len(levels) or 1 for levels in self.levels)
        size = 24 * len(table) * width
        require_memory(size, "A column for each category", remedy="Use fewer rows or columns.")
        out = np.empty((len(table), width))

        def code(rows: slice) -> None:
            coded = []
            for column, levels in zip(table[rows].T, self.levels, strict=True):
                shares = [np.interp(column, levels, one) for one in np.eye(len(levels))]
                coded += shares or [column]
            out[rows] = np.transpose(coded)

        in_parallel(code, spans(len(table), _RUN_ROWS), "Preparing columns")
        return out


def fit_coding(
    table: Array, columns: Sequence[str], indicators: Collection[str]
) -> tuple[Coded, list[str]]:
    """The step, and the names of the columns that it makes."""
    every, names = [], []
    for name, column in zip(columns, map(np.ascontiguousarray, table.T), strict=True):
        # An empty cell may have been filled with a value between two levels.
        whole = column[column == column.round()]
        levels = np.unique(whole)
        if name in indicators:
            levels, made = levels[:0], [name]
        elif np.ptp(column) == 0:
            levels, made = column[:1], [name]
        elif 2 <= len(levels) <= _MOST_LEVELS and len(whole) > len(column) / 2:
            made = [f"{name}: {readable(level)}" for level in levels]
        else:
            levels, made = np.array([column.min(), column.max()]), [f"low {name}", f"high {name}"]
        every.append(levels.astype(float))
        names += made
    return Coded(every), names


def fit_chi_square(table: Table) -> tuple[Step, ...]:
    """After these, Euclidean distances are chi-square distances."""
    totals = np.asarray(table.sum(axis=0, dtype=np.float64))
    if not len(found := np.flatnonzero(totals > 0)):
        raise LowdimError("Every value is zero.", remedy="Open a table that holds counts.")
    steps = RowShares(), DivideColumns(np.sqrt(totals[found] / totals.sum()))
    return steps if len(found) == len(totals) else (KeepColumns(found), *steps)


def margins(table: Table, transforming: Sequence[Step]) -> tuple[Array, Array]:
    """The row and column totals of a table as it enters the chi-square transform."""
    last = max(place for place, step in enumerate(transforming) if isinstance(step, RowShares))

    def totals(rows: slice) -> tuple[Array, Array]:
        counts = applied(tuple(transforming[:last]), table[rows])
        return counts.sum(axis=1, dtype=np.float64), counts.sum(axis=0, dtype=np.float64)

    parts = in_parallel(totals, spans(table.shape[0], _RUN_ROWS), "Preparing columns")
    row_totals, column_totals = zip(*parts, strict=True)
    return np.concatenate(row_totals), np.sum(column_totals, axis=0)


def are_amounts(table: Table, missing: Sequence[float]) -> bool:
    """Whether zero means none. It does not among negative values, dates or map coordinates."""
    values = stored(table)
    if not np.isin(values[values < 0], missing).all():
        return False
    some = Glance.of(table).values
    low, high = np.fmin.reduce(some), np.fmax.reduce(some)
    return bool(np.any(high - low > _LEAST_SPREAD * high))
