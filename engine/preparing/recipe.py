"""Turning a table's rows into points under a metric, in a way that later rows can repeat."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Table, dense, is_sparse
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..geometry.metrics import SPARSE_METRICS, Metric
from ..memory import require_memory
from ..threads import in_parallel
from ..wording import counted, listed
from .blanks import Filling, choose_filling, fill, filling_notes, first_cell, has_blanks, stored
from .scaling import ColumnStats, Scale, chunks, reason_to_standardise
from .transforms import ECOLOGICAL_TRANSFORMS, Transform, divided, fit_transform

_ECOLOGICAL_METRICS = ("braycurtis", "jaccard")
# These ignore shifts and grow with the data's units.
_LENGTHS = ("euclidean", "cityblock", "chebyshev")
_SMALL_TABLE = 2**20


@dataclass(frozen=True, eq=False)
class Points:
    points: Table  # one row for each that has a measurement
    placed: Array  # a mask of those rows
    guessed: Array  # for each input row, how many of its cells were filled


@dataclass(eq=False)
class Recipe:
    """Fill, transform, scale and shape a table. `fit` learns the steps and `apply` repeats them."""

    data: Dataset
    metric: Metric
    scale: Scale
    transform: Transform
    notes: list[str] = field(default_factory=list)
    unit: float = 1.0

    def fit(self) -> Points:
        table, guessed = self._filled(self.data)
        if self._was_filled:
            self.notes += filling_notes(self.data, self._filling, guessed)
        placed = guessed < table.shape[1]
        if not placed.any():
            raise LowdimError("Every cell is empty.", remedy="Open a table that holds numbers.")
        table = table if placed.all() else table[placed]
        self._transform, words = fit_transform(self.transform, table)
        self.notes += [words] if words else []
        table = self._transform(table)
        self._fit_columns(ColumnStats.of(table))
        self._note_empty_rows(table)
        return Points(self._shaped(table, self.data, placed), placed, guessed)

    def apply(self, rows: Dataset) -> Points:
        table, guessed = self._filled(rows)
        placed = guessed < table.shape[1]
        return Points(self._shaped(self._transform(table[placed]), rows, placed), placed, guessed)

    def abundances(self, rows: Array) -> Table | None:
        """Some rows' transformed values, if the metric or transform is one for species counts."""
        if not self._ecological:
            return None
        table = self._filled(replace(self.data, numbers=self.data.numbers[rows]))[0]
        # Log-ratios can be negative, so they cannot serve as weights.
        return (table if self.transform == "clr" else self._transform(table))[:, self.kept]

    @property
    def _ecological(self) -> bool:
        return self.metric in _ECOLOGICAL_METRICS or self.transform in ECOLOGICAL_TRANSFORMS

    @cached_property
    def _filling(self) -> Filling:
        return choose_filling(self._stored_alike(self.data.numbers), self._ecological)

    @cached_property
    def _sparse(self) -> bool:
        table = self.data.numbers
        centres = self.transform == "clr" or (self.scale == "standard" and self.metric == "cosine")
        suits = self.metric in SPARSE_METRICS and not centres
        return is_sparse(table) and suits and table.shape[0] * table.shape[1] > _SMALL_TABLE

    def _stored_alike(self, table: Table) -> Table:
        if self._sparse:
            return type(self.data.numbers)(table, dtype=np.float64)
        if is_sparse(table):
            require_memory(
                24 * table.shape[0] * table.shape[1],
                "Filling in this sparse table's zeros for the chosen distance and transform",
                remedy=f"Use one of {', '.join(SPARSE_METRICS)}, and not the centred log-ratio.",
                parameter="metric",
            )
        return dense(table)

    def _filled(self, rows: Dataset) -> tuple[Table, Array]:
        table, guessed = self._stored_alike(rows.numbers), np.zeros(len(rows), int)
        require_memory(16 * table.size, "Preparing this table", remedy="Use fewer rows or columns.")
        self._was_filled = has_blanks(rows)
        if self._was_filled:
            table, guessed = fill(table, self._filling)
        counts_only = self.metric in _ECOLOGICAL_METRICS
        if (counts_only or self.transform != "none") and (negative := stored(table) < 0).any():
            user = (
                f"The {self.metric} distance" if counts_only else f"The {self.transform} transform"
            )
            raise LowdimError(
                f"{user} needs values of zero or more, "
                f"but the one in {first_cell(table, rows, negative)} is negative.",
                remedy="Choose another, or correct the value.",
                parameter="metric" if counts_only else "transform",
            )
        return table, guessed

    def _fit_columns(self, stats: ColumnStats) -> None:
        names, kept = self.data.columns, np.ones(len(stats.low), bool)
        self._groups = self._gower_groups()
        if not stats.varying.any() and not self._groups:
            raise identical_rows(stats.table.shape[0])
        self._choose_scale(stats)
        # Under the other metrics a constant column changes the distances, so it stays.
        if self.metric in (*_LENGTHS, "gower") or self.scale != "none":
            kept = stats.varying
        if constant := [name for name, keep in zip(names, kept, strict=True) if not keep]:
            self.notes.append(
                f"{counted(len(constant), 'constant column')} left out: {listed(constant)}."
            )
        self.kept = np.flatnonzero(kept)
        self.columns = [names[column] for column in self.kept]
        offset, divisor = np.zeros(len(kept)), np.ones(len(kept))
        if self.scale == "standard":
            offset, divisor = stats.mean, stats.deviation
        elif self.scale == "range":
            offset, divisor = stats.low, stats.range
        offset, divisor = offset[kept], divisor[kept]
        if self.metric in _LENGTHS:
            offset = stats.mean[kept]
            self.unit = float((stats.range[kept] / divisor).max())
            divisor = divisor * self.unit
        elif self.scale == "none":
            divisor = divisor * max(np.abs(stats.low).max(), np.abs(stats.high).max())
        self._offset, self._divisor = offset, divisor

    def _choose_scale(self, stats: ColumnStats) -> None:
        if self.metric == "gower":
            self.scale = "range"
        elif self.scale == "auto":
            free = self.metric == "euclidean" and self.transform == "none" and not self.data.bare
            reason = reason_to_standardise(stats, self.data.columns) if free else None
            self.scale = "standard" if reason else "none"
            self.notes += [reason] if reason else []
        elif self.scale == "standard" and self.metric in _ECOLOGICAL_METRICS:
            raise LowdimError(
                f"Standardising makes values negative, which the {self.metric} distance refuses.",
                remedy="Scale to the range instead, or not at all.",
                parameter="scale",
            )

    def _gower_groups(self) -> dict[str, dict[str, int]]:
        """A code for each value of each label column that sorts the rows into groups."""
        groups = {}
        for name, values in self.data.labels.items() if self.metric == "gower" else ():
            kinds = dict.fromkeys(values)
            if isinstance(values[0], str) and 1 < len(kinds) < len(values):
                groups[name] = {kind: code for code, kind in enumerate(kinds)}
        if groups:
            self.notes.append(f"Gower's distance also compares {listed(list(groups))}.")
        return groups

    def _note_empty_rows(self, table: Table) -> None:
        if self.metric in (*_ECOLOGICAL_METRICS, "cosine"):
            empty = int(np.sum(abs(table).sum(axis=1) == 0))
            if empty:
                self.notes.append(
                    f"{counted(empty, 'empty sample')} (all zeros) put at distance 0 "
                    "from each other and 1 from the rest."
                )

    def _shaped(self, table: Table, rows: Dataset, placed: Array) -> Table:
        """Scale the columns, and bring the rows to the form that the metric's kernel expects."""
        points = self._scaled(table)
        if self.metric == "jaccard":
            return (points != 0).astype(np.float64)
        if self.metric in ("cosine", "correlation"):
            return _directions(points, centre=self.metric == "correlation")
        if missing := [name for name in self._groups if name not in rows.labels]:
            raise LowdimError(
                f"Gower's distance needs the column {listed(missing)}, which the new rows lack.",
                remedy="Add it to them.",
            )
        codes = [
            np.array([kinds.get(value, -1) for value in rows.labels[name]])[placed]
            for name, kinds in self._groups.items()
        ]
        return np.column_stack([points, *codes]) if codes else points

    def _scaled(self, table: Table) -> Table:
        whole = len(self.kept) == table.shape[1]
        if is_sparse(table):
            return divided(table if whole else table[:, self.kept], self._divisor, axis=0)
        points = np.empty((len(table), len(self.kept)))

        def scale(rows: slice) -> None:
            part = table[rows] if whole else table[rows].take(self.kept, axis=1)
            np.subtract(part, self._offset, out=points[rows])
            points[rows] /= self._divisor

        in_parallel(scale, chunks(table), "Preparing columns")
        return points


def _directions(points: Table, centre: bool) -> Table:
    """Rows of length 1. Those with no direction get one of their own, square to all others."""
    floor = 0
    if centre:
        floor = 1e-14 * np.abs(points).sum(axis=1)
        points = points - points.mean(axis=1, keepdims=True)
    lengths = np.sqrt((points * points).sum(axis=1))
    aimless = (lengths <= floor)[:, None].astype(float)
    points = divided(points, np.where(lengths <= floor, np.inf, lengths), axis=1)
    if is_sparse(points):
        from scipy.sparse import csr_array, hstack

        return hstack([points, csr_array(aimless)], format="csr")
    return np.hstack([points, aimless])


def identical_rows(count: int) -> LowdimError:
    if count == 1:
        return LowdimError("The data has 1 row, and a map needs at least 2.", remedy="Add rows.")
    return LowdimError(
        f"All {count:,} rows are identical, so there is nothing to map.",
        remedy="A map needs at least 2 distinct rows: check that the right columns were read.",
    )
