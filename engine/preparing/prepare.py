"""From a Dataset to the distinct rows that a method maps."""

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
from .blanks import Filling, first_cell
from .duplicates import DuplicateFinder, distinct_rows, fingerprints
from .filters import filter_notes, kept_new_rows, kept_rows
from .findings import Finding, shallow_rows
from .fitting import fit_recipe, identical_rows
from .plan import Plan, plan_for
from .recipe import Points, Recipe
from .scaling import LENGTH_METRICS
from .step_list import Steps


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set as methods see it. Keep it, and later runs reuse its distances and neighbours."""

    data: Dataset
    basis: Dataset  # what was prepared: `data`, or a part of it
    recipe: Recipe | None  # None for a matrix
    space: Space
    rows: RowMap  # from the data's rows to the space's
    hollow: Array  # a mask of the data's rows that had a cell filled, or are very shallow
    notes: list[str]
    subset: Array | None = None  # the rows of `data` that make up the basis, if not all do
    filters: Steps = ()  # the steps that chose those rows
    findings: tuple[Finding, ...] = ()

    @property
    def steps(self) -> Steps:
        return (*self.filters, *(self.recipe.steps if self.recipe else ()))

    @property
    def settings(self) -> dict[str, Any]:
        """As used."""
        return settings_of(self.recipe) | {"steps": list(self.steps)}

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(self.recipe.categories) if self.recipe else ()

    @cached_property
    def columns(self) -> list[str]:
        if not (recipe := self.recipe):
            return []
        names = recipe.columns or self.data.columns
        return [names[column] for column in recipe.kept]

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
        kept = kept_new_rows(rows, self.filters)
        found = self._described(rows)
        if kept.all():
            return found
        return Points(found.points[kept[found.placed]], found.placed & kept, found.guessed)

    def _described(self, rows: Dataset) -> Points:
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
        if not (self.recipe and self.recipe.has_species):
            return None
        return self.recipe.abundances(self.data, rows, lambda: self._typical)

    def margins(self, rows: Array) -> tuple[Array, Array]:
        """The totals that some of the space's rows stand for, and the columns' shares."""
        assert self.recipe
        mapped = np.flatnonzero(self.rows.targets >= 0)
        part = self.data if len(mapped) == len(self.data) else some_rows(self.data, mapped)
        totals, shares = self.recipe.margins(part, lambda: self._typical)
        return np.bincount(self.rows.targets[mapped], totals)[rows], shares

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
        """It is slow to fit and seldom wanted, so it waits for a new row with a blank."""
        assert self.recipe
        return self.recipe.typical_filling(self.basis)


def settings_of(recipe: Recipe | None) -> dict[str, Any]:
    if not recipe:
        return {"metric": "precomputed", "scale": "none", "transform": "none"}
    singles = {"metric": recipe.metric, "scale": recipe.scale, "transform": recipe.transform}
    return singles | {"treat_as": recipe.treat_as, "steps": list(recipe.steps)}


def prepare(data: Dataset, **settings: Any) -> Prepared:
    """`settings` are those of `plan_for`."""
    return prepare_by(data, plan_for(data, settings))


def prepare_by(data: Dataset, plan: Plan, rows: Array | None = None) -> Prepared:
    """Take the plan's steps on the data, or on some `rows` of it, and note what they changed."""
    kept = kept_rows(data, plan.filters)
    notes = filter_notes(data, plan.filters, kept)
    if rows is not None:
        rows = rows[kept[rows]]
    elif not kept.all():
        rows = np.flatnonzero(kept)
    if rows is not None and not len(rows):
        raise LowdimError("The filters leave none of the rows to map.", remedy="Remove one.")
    basis = data if rows is None else some_rows(data, rows)
    prepared = _prepare_matrix(basis) if data.kind == "distances" else _prepare_table(basis, plan)
    prepared = replace(prepared, filters=plan.filters, notes=notes + prepared.notes)
    return prepared if rows is None else prepared.within(data, rows)


def _prepare_table(data: Dataset, plan: Plan) -> Prepared:
    recipe, found, unit, notes = fit_recipe(data, plan)
    rows = RowMap.keeping(np.flatnonzero(found.placed), len(data)).then(distinct_rows(found.points))
    notes += _merging_notes(data, rows, recipe.metric in LENGTH_METRICS and not recipe.transforming)
    space = _point_space(found, recipe.metric, rows, unit)
    shallow, finding = shallow_rows(data, recipe.steps, recipe.treat_as)
    hollow, findings = (found.guessed > 0) | shallow, (finding,) if finding else ()
    return Prepared(data, data, recipe, space, rows, hollow, notes, findings=findings)


def repeat_preparation(
    data: Dataset,
    subset: Array | None,
    recipe: Recipe | None,
    rows: RowMap,
    unit: float,
    notes: list[str],
    filters: Steps,
) -> Prepared:
    """A stored preparation, with nothing chosen anew. `rows` starts from the subset's rows."""
    basis = data if subset is None else some_rows(data, subset)
    if recipe:
        found = recipe.apply(basis, partial(recipe.typical_filling, basis))
        space = _point_space(found, recipe.metric, rows, unit)
        hollow = (found.guessed > 0) | shallow_rows(basis, recipe.steps, recipe.treat_as)[0]
    else:
        matrix, hollow = np.ascontiguousarray(basis.numbers), np.zeros(len(basis), bool)
        space = _matrix_space(matrix, rows, unit, bool(np.isnan(matrix.sum())))
    prepared = Prepared(basis, basis, recipe, space, rows, hollow, notes, filters=filters)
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
        raise identical_rows(len(matrix), data)
    filled, prints = matrix, fingerprints(matrix)
    if gaps := int(np.isnan(matrix).sum()) // 2 if np.isnan(prints).any() else 0:
        filled, prints = np.nan_to_num(matrix, nan=-unit), None
    rows = distinct_rows(filled, unit, prints)
    notes = _merging_notes(data, rows, keeps_values=True)
    if gaps:
        _require_linked(matrix, data.names)
        notes.append(f"{counted(gaps, 'missing pair')} left out of the fit.")
    space = _matrix_space(matrix, rows, unit, gaps > 0)
    return Prepared(data, data, None, space, rows, np.zeros(len(data), bool), notes)


def _merging_notes(data: Dataset, rows: RowMap, keeps_values: bool) -> list[str]:
    placed = int(np.count_nonzero(rows.targets >= 0))
    if len(rows) == 1:
        raise identical_rows(placed, data)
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
    return bool(np.any(np.abs(own - standing_in) > 1e-6 * np.nanmax(np.abs(own), initial=0)))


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
