"""From a Dataset to the distinct rows that a method maps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..arrays import Array, Table, dense, stored
from ..data.coerce import matched_columns
from ..data.dataset import Dataset
from ..data.row_map import RowMap
from ..data.rows import some_rows
from ..errors import LowdimError
from ..geometry.metrics import Metric
from ..geometry.space import MatrixSpace, PointSpace, Space
from ..wording import counted, listed
from .blanks import Filling, first_cell, typical_filling
from .duplicates import DuplicateFinder, distinct_rows, fingerprints
from .recipe import Points, Recipe, abundances, fit_recipe, identical_rows, working_table
from .scaling import LENGTH_METRICS, Scale
from .transforms import Transform


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set as methods see it. Keep it, and later runs reuse its distances and neighbours."""

    data: Dataset
    basis: Dataset  # what was prepared: `data`, or a part of it
    recipe: Recipe | None  # None for a matrix
    space: Space
    rows: RowMap  # from the data's rows to the space's
    hollow: Array  # a mask of the data's rows that had a cell filled
    notes: list[str]
    subset: Array | None = None  # the rows of `data` that make up the basis, if not all do

    @property
    def settings(self) -> dict[str, Any]:
        """As used."""
        if not (recipe := self.recipe):
            return {"metric": "precomputed", "scale": "none", "transform": "none"}
        return {"metric": recipe.metric, "scale": recipe.scale, "transform": recipe.transform}

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(self.recipe.categories) if self.recipe else ()

    @cached_property
    def columns(self) -> list[str]:
        return [self.data.columns[column] for column in self.recipe.kept] if self.recipe else []

    @cached_property
    def find_duplicates(self) -> DuplicateFinder:
        return DuplicateFinder(self.space.describe(slice(None)))

    def has_distances_of(self, other: "Prepared") -> bool:
        """Whether a score against one can be ranked with a score against the other."""
        alike = (self.settings, self.categories) == (other.settings, other.categories)
        same_rows = np.array_equal(self.rows.targets, other.rows.targets)
        return alike and same_rows and self.data.numbers is other.data.numbers

    def describe(self, new_rows: Any) -> Points:
        """Prepare further rows in the same way. For a matrix they are distances to its rows."""
        rows = matched_columns(new_rows, self.basis)
        if self.recipe:
            return self.recipe.apply(rows, lambda: self._typical)
        distances = np.ascontiguousarray(dense(rows.numbers)) / self.space.unit
        if not (np.isfinite(distances) & (distances >= 0)).all():
            raise LowdimError(
                "Some of the new distances are empty, infinite or negative.",
                remedy="Give each new row its distance to every row of the matrix.",
            )
        return Points(distances, np.ones(len(rows), bool), np.zeros(len(rows), int))

    def abundances(self, rows: Array) -> Table | None:
        """Some rows' transformed values, if the metric or transform is one for species counts."""
        if not (self.recipe and self.recipe.ecological):
            return None
        return abundances(self.recipe, self.data, rows, lambda: self._typical)

    def within(self, data: Dataset, rows: Array) -> "Prepared":
        """The same for `data`, of which it knows only `rows`."""
        part = RowMap.keeping(rows, len(data))
        return replace(
            self,
            data=data,
            rows=part.then(self.rows),
            hollow=part.spread(self.hollow, False),
            subset=rows if self.subset is None else rows[self.subset],
        )

    @cached_property
    def _typical(self) -> Filling:
        """Medians are slow to find and seldom wanted, so they wait for a new row with a blank."""
        assert self.recipe
        return typical_filling(working_table(self.basis.numbers, self.recipe.sparse))


def prepare(
    data: Dataset,
    *,
    metric: Metric = "euclidean",
    scale: Scale = "auto",
    transform: Transform = "none",
    categories: Sequence[str] | None = None,
) -> Prepared:
    """Apply the defaults for empty cells, units and duplicates, and note what they changed."""
    if data.kind == "distances":
        if (metric, transform) != ("euclidean", "none") or scale not in ("auto", "none"):
            raise LowdimError(
                "The data is already a distance matrix: no metric, scaling or transform applies.",
                remedy='Leave them unset, or open the file with kind="table".',
            )
        return _prepare_matrix(data)
    recipe, found, unit, notes = fit_recipe(data, metric, scale, transform, categories)
    rows = RowMap.keeping(np.flatnonzero(found.placed), len(data)).then(distinct_rows(found.points))
    notes += _merging_notes(data, rows, metric in LENGTH_METRICS and transform == "none")
    space = _point_space(found, metric, rows, unit)
    return Prepared(data, data, recipe, space, rows, found.guessed > 0, notes)


def repeat_preparation(
    data: Dataset,
    subset: Array | None,
    recipe: Recipe | None,
    rows: RowMap,
    unit: float,
    notes: list[str],
) -> Prepared:
    """A stored preparation, with nothing chosen anew. `rows` starts from the subset's rows."""
    basis = data if subset is None else some_rows(data, subset)
    if recipe:
        found = recipe.apply(basis, partial(typical_filling, basis.numbers))
        space, hollow = _point_space(found, recipe.metric, rows, unit), found.guessed > 0
    else:
        matrix, hollow = np.ascontiguousarray(basis.numbers), np.zeros(len(basis), bool)
        space = _matrix_space(matrix, rows, unit, bool(np.isnan(matrix.sum())))
    prepared = Prepared(basis, basis, recipe, space, rows, hollow, notes)
    return prepared if subset is None else prepared.within(data, subset)


def _point_space(found: Points, metric: Metric, rows: RowMap, unit: float) -> Space:
    points = found.points
    if len(rows) < points.shape[0]:
        points = points[np.cumsum(found.placed)[rows.sources] - 1]
    return PointSpace(points, metric, rows.counts.astype(float), unit)


def _matrix_space(matrix: Array, rows: RowMap, unit: float, has_gaps: bool) -> Space:
    weights = rows.counts.astype(float)
    return MatrixSpace(matrix, weights, unit, factor=1 / unit, rows=rows.sources, has_gaps=has_gaps)


def _prepare_matrix(data: Dataset) -> Prepared:
    matrix = np.ascontiguousarray(data.numbers)
    unit = float(np.nanmax(matrix[:: max(1, len(matrix) // 50)])) or float(np.nanmax(matrix))
    if not unit:
        raise identical_rows(len(matrix))
    filled, prints = matrix, fingerprints(matrix)
    if gaps := int(np.isnan(matrix).sum()) // 2 if np.isnan(prints).any() else 0:
        filled, prints = np.nan_to_num(matrix, nan=-unit), None
    rows = distinct_rows(filled, unit, prints)
    notes = _merging_notes(data, rows, keeps_values=True)
    if gaps:
        _require_linked(matrix, data.names)
        notes.append(f"{counted(gaps, 'missing pair')} left out of the fit.")
    if data.bare:
        # A caller who passed an array never sees its Dataset, and so would miss the repairs.
        notes = data.notes + notes
    space = _matrix_space(matrix, rows, unit, gaps > 0)
    return Prepared(data, data, None, space, rows, np.zeros(len(data), bool), notes)


def _merging_notes(data: Dataset, rows: RowMap, keeps_values: bool) -> list[str]:
    placed = int(np.count_nonzero(rows.targets >= 0))
    if len(rows) == 1:
        raise identical_rows(placed)
    if placed == len(rows):
        return []
    if keeps_values and _merges_unlike_rows(data.numbers, rows):
        sizes = np.abs(stored(data.numbers))
        cell = first_cell(data.numbers, data, sizes == np.nanmax(sizes))
        return [
            f"The value in {cell} is so large that {counted(placed - len(rows), 'row')} cannot be "
            "told from others beside it, and share their spots. Correct it, or take logarithms."
        ]
    repeats = counted(placed - len(rows), "duplicate row")
    return [f"{repeats} merged for the computation: equal rows share one spot."]


def _merges_unlike_rows(numbers: Table, rows: RowMap) -> bool:
    """Judged on the first hundred that were merged."""
    firsts = rows.spread(rows.sources, -1)
    merged = np.flatnonzero((firsts >= 0) & (firsts != np.arange(len(firsts))))[:100]
    own, standing_in = dense(numbers[merged]), dense(numbers[firsts[merged]])
    return bool(np.any(np.abs(own - standing_in) > 1e-6 * np.nanmax(np.abs(own))))


def _require_linked(matrix: Array, names: list[str]) -> None:
    known = ~np.isnan(matrix)
    reached, fresh = np.zeros(len(matrix), bool), np.array([known.sum(axis=1).argmax()])
    while len(fresh):
        reached[fresh] = True
        fresh = np.flatnonzero(known[fresh].any(axis=0) & ~reached)
    if not reached.all():
        raise LowdimError(
            f"No known distance links {listed([names[row] for row in np.flatnonzero(~reached)])} "
            "to the other rows, so they cannot share a map.",
            remedy="Fill in some of their distances, or remove them.",
        )
