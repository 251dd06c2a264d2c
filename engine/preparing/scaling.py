"""Which columns count, and whether they are put on one scale."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from ..threads import in_parallel, spans
from ..wording import counted
from .blanks import stored
from .transforms import divided

Scale = Literal["auto", "none", "standard", "range"]

_SPREAD_RATIO = 10
_JOINED = 32
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
# Programs give these names to columns that have none, so they say nothing of units.
_PLACEHOLDERS = {"", "a", "att", "attr", "attribute", "c", "col", "column", "f", "feat", "feature"}
_PLACEHOLDERS |= {"field", "unnamed", "v", "var", "variable", "x"}


@dataclass(frozen=True, eq=False)
class ColumnStats:
    table: Table
    low: Array
    high: Array
    mean: Array

    @classmethod
    def of(cls, table: Table) -> "ColumnStats":
        if is_sparse(table):
            return cls(
                table, *(dense(found(axis=0)) for found in (table.min, table.max, table.mean))
            )
        low, high, total = np.stack(
            in_parallel(lambda rows: _summary(table[rows]), chunks(table)), 1
        )
        return cls(table, low.min(axis=0), high.max(axis=0), total.sum(axis=0) / len(table))

    @cached_property
    def range(self) -> Array:
        return self.high - self.low

    @cached_property
    def varying(self) -> Array:
        """The columns that differ by more than rounding."""
        size = np.maximum(np.abs(self.low), np.abs(self.high))
        return self.range > 4 * np.finfo(self.table.dtype).eps * size

    @cached_property
    def deviation(self) -> Array:
        """The sample standard deviation, taken in units of the range so as not to overflow."""
        table, count = self.table, self.table.shape[0]
        unit = np.where(self.range > 0, self.range, 1)
        if is_sparse(table):
            scaled = divided(table, unit, axis=0)
            squares = (scaled * scaled).sum(axis=0) - count * (self.mean / unit) ** 2
        else:
            mean = self.mean

            def squares_of(rows: slice) -> Array:
                offsets = (table[rows] - mean) / unit
                return np.einsum("ij,ij->j", offsets, offsets)

            squares = np.sum(in_parallel(squares_of, chunks(table), "Preparing columns"), axis=0)
        return unit * np.sqrt(np.maximum(squares, 0) / max(count - 1, 1))


def _summary(part: Array) -> Array:
    """Each column's least, greatest and sum. NumPy is slow on short rows, so they are joined."""
    joined = np.gcd(len(part), _JOINED) if part.flags.c_contiguous else 1
    wide, shape = part.reshape(len(part) // joined, -1), (joined, part.shape[1])
    ends = wide.min(axis=0).reshape(shape).min(axis=0), wide.max(axis=0).reshape(shape).max(axis=0)
    return np.array([*ends, wide.sum(axis=0, dtype=np.float64).reshape(shape).sum(axis=0)])


def chunks(table: Array) -> list[slice]:
    """Runs of rows that are large enough to be worth a thread, and small enough to stay cached."""
    size = 2**19 // table.shape[1]
    return spans(len(table), size - size % _JOINED or size)


def reason_to_standardise(stats: ColumnStats, columns: list[str]) -> str | None:
    """The note to show if the columns seem to be in different units."""
    varying = stats.varying
    scores = ((stats.low < 0) & (stats.high > 0))[varying].all()
    if scores or _form_a_series(columns):
        return None
    if stats.low.min() >= 0 and _are_often_zero(stats):
        return None
    spread = stats.deviation[varying]
    if spread.max() <= _SPREAD_RATIO * spread.min():
        return None
    widest = columns[np.flatnonzero(varying)[spread.argmax()]]
    share = 1 / np.sum((spread / spread.max()) ** 2)
    return (
        f"{counted(len(spread), 'column')} standardised: {widest} held {share:.1%} of the variance."
    )


def _are_often_zero(stats: ColumnStats) -> bool:
    """Whether over a third of the cells are zero, not counting yes-or-no columns among others."""
    table = stats.table
    flags = np.flatnonzero((stats.high == 1) & (stats.high.max() > 1))
    filled = np.count_nonzero(stored(table)) - np.count_nonzero(stored(table[:, flags]))
    return filled < table.shape[0] * (table.shape[1] - len(flags)) * 2 / 3


def _form_a_series(columns: list[str]) -> bool:
    names = [name.strip().lower() for name in columns]
    if len({re.sub(r"(?<![a-z])[xyz](?![a-z])", "x", name) for name in names}) == 1:
        return True
    patterns = {_NUMBER.sub("#", name) for name in names}
    if len(patterns) > 1 or "#" not in (pattern := patterns.pop()):
        return False
    if re.sub(r"[\W_]", "", pattern) not in _PLACEHOLDERS:
        return True
    # Wavelengths and years are bare numbers too, but do not start from the first few.
    return min(float(_NUMBER.findall(name)[0].replace(",", ".")) for name in names) > 9
