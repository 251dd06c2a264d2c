"""Plain facts about a table's values and labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, Table, dense, stored, with_stored

GENOTYPE_CODES = (9, -9, -1)  # each stands for a missing call
_GLANCE_CELLS = 2**19
_LEAST_INTENSITY = 50
Kind = TypeVar("Kind", bound="Glance")


def extremes(table: Table) -> tuple[float, float]:
    """The least and the greatest value, with zero counted among them."""
    values = stored(table)
    ends = (end.reduce(values, axis=None, initial=0) for end in (np.fmin, np.fmax))
    return float(next(ends)), float(next(ends))


def are_intensities(rows: Array) -> bool:
    """Whether nothing lies just above zero, as an instrument has a limit of detection."""
    detected = (rows > 0) & np.isfinite(rows)
    if not detected.any() or rows[detected].min() < _LEAST_INTENSITY:
        return False
    # Counts per million have such a gap too, but are multiples of their row's smallest.
    least = rows.min(axis=1, where=detected, initial=np.inf, keepdims=True)
    multiples = rows[detected] / np.broadcast_to(least, rows.shape)[detected]
    return bool(np.mean(np.abs(multiples - multiples.round()) < 0.01) < 0.5)


def row_totals(table: Table) -> Array:
    return _row_sums(table, lambda values: np.where(np.isnan(values), 0, values))


def empty_counts(table: Table) -> Array:
    return _row_sums(table, np.isnan)


def _row_sums(table: Table, term: Any) -> Array:
    sums = np.zeros(table.shape[0])
    size = max(1, 2**20 * len(sums) // max(table.size, 1))
    for start in range(0, len(sums), size):
        part = table[rows := slice(start, start + size)]
        sums[rows] = with_stored(part, term(stored(part)).astype(float)).sum(axis=1)
    return sums


# What can be worked out for each row of any table, to colour or to filter by.
ROW_SUMMARIES = {"row total": row_totals, "empty cells": empty_counts}


@dataclass(frozen=True, eq=False)
class Glance:
    """Some whole rows of a table, evenly spread: enough to tell what it holds."""

    values: Array

    @classmethod
    def of(cls: type[Kind], table: Table) -> Kind:
        count = max(64, _GLANCE_CELLS // max(table.shape[1], 1))
        rows = np.linspace(0, table.shape[0] - 1, min(count, 2_000, table.shape[0])).astype(int)
        return cls(dense(table[rows]).astype(float))

    @cached_property
    def known(self) -> Array:
        return self.values[np.isfinite(self.values)]

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.known == self.known.round()).all())

    @cached_property
    def totals(self) -> Array:
        return np.nansum(self.values, axis=1)

    @cached_property
    def has_equal_totals(self) -> bool:
        usual = np.median(self.totals)
        return bool(usual > 0 and np.mean(np.abs(self.totals - usual) < 2e-3 * usual) > 0.9)


def groups_in(labels: dict[str, list[Any]]) -> dict[str, list[str]]:
    """The labels that sort the rows into groups, and those groups."""
    found = {}
    for name, values in labels.items():
        # A program's table may have None or NaN among its texts. All such count as one group.
        groups = dict.fromkeys(value if isinstance(value, str) else None for value in values)
        if isinstance(values[0], str) and 1 < len(groups) < len(values):
            found[name] = [group for group in groups if group is not None]
    return found
