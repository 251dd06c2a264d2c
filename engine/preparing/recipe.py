"""Turning a table's rows into points under a metric, in a way that later rows can repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array, Table, dense, is_sparse, stored
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..geometry.metrics import SPARSE_METRICS, Metric
from ..records import record
from ..runtime.memory import require_memory
from ..wording import counted, listed
from .blanks import Filling, choose_filling, filling_notes, first_cell, may_have_blanks
from .columns import ColumnStats
from .scaling import ECOLOGICAL_METRICS, Scale, choose_scale, fit_rescale
from .steps import Directions, Presence, Step, applied
from .transforms import ECOLOGICAL_TRANSFORMS, Transform, fit_transform

_SMALL_TABLE = 2**20


@dataclass(frozen=True, eq=False)
class Points:
    points: Table  # one row for each that has a measurement
    placed: Array  # a mask of those rows
    guessed: Array  # for each input row, how many of its cells were filled


@record("recipe")
@dataclass(frozen=True, eq=False)
class Recipe:
    """A fitted preparation. It is plain data, so using it again makes no choice anew."""

    metric: Metric
    scale: Scale
    transform: Transform
    sparse: bool  # the steps work on a sparse table
    filling: Filling | None  # None if the fitted rows had no empty cell
    transforming: tuple[Step, ...]
    shaping: tuple[Step, ...]  # to the scale and the form that the metric's kernel expects
    kept: Array  # the columns that count
    categories: dict[str, list[str]]  # the labels that Gower's distance compares, and their groups

    @property
    def ecological(self) -> bool:
        return _is_ecological(self.metric, self.transform)

    def apply(self, rows: Dataset, typical: Callable[[], Filling]) -> Points:
        """`typical` gives the filling for rows with blanks, if the fitted ones had none."""
        table, guessed = self.filled(rows, typical)
        _require_suitable_signs(table, rows, self.metric, self.transform)
        placed = guessed < table.shape[1]
        table = applied(self.transforming, table if placed.all() else table[placed])
        return Points(self.shaped(table, rows, placed), placed, guessed)

    def filled(self, rows: Dataset, typical: Callable[[], Filling]) -> tuple[Table, Array]:
        table = working_table(rows.numbers, self.sparse)
        if may_have_blanks(table, rows):
            return (self.filling or typical())(table)
        return table, np.zeros(table.shape[0], int)

    def shaped(self, table: Table, rows: Dataset, placed: Array) -> Table:
        points = applied(self.shaping, table)
        if missing := [name for name in self.categories if name not in rows.labels]:
            raise LowdimError(
                f"Gower's distance needs the column {listed(missing)}, which the new rows lack.",
                remedy="Add it to them.",
            )
        columns = []
        for name, groups in self.categories.items():
            codes = {group: code for code, group in enumerate(groups)}
            found = [codes.get(v, -1) if isinstance(v, str) else -1 for v in rows.labels[name]]
            columns.append(np.array(found)[placed])
        return np.column_stack([points, *columns]) if columns else points


def fit_recipe(
    data: Dataset,
    metric: Metric,
    scale: Scale,
    transform: Transform,
    categories: Sequence[str] | None,
) -> tuple[Recipe, Points, float, list[str]]:
    """Choose and fit every step. Gives the data's points too, with their unit and the notes."""
    sparse = _stays_sparse(data.numbers, metric, scale, transform)
    table, guessed, notes = working_table(data.numbers, sparse), np.zeros(len(data), int), []
    filling = None
    if may_have_blanks(table, data):
        filling = choose_filling(table, _is_ecological(metric, transform))
    if filling:
        unfilled = table
        table, guessed = filling(table)
        notes += filling_notes(data, unfilled, filling, guessed)
    _require_suitable_signs(table, data, metric, transform)
    placed = guessed < table.shape[1]
    if not placed.any():
        raise LowdimError("Every cell is empty.", remedy="Open a table that holds numbers.")
    table = table if placed.all() else table[placed]

    transforming, words = fit_transform(transform, table)
    table = applied(transforming, table)
    stats = ColumnStats.of(table)
    groups = _groups_of(data, categories) if metric == "gower" else {}
    if not stats.varying.any() and not groups:
        raise identical_rows(table.shape[0])
    may_standardise = metric == "euclidean" and transform == "none" and not data.bare
    scale, reasons = choose_scale(scale, metric, may_standardise, stats, data.columns)
    rescale, unit = fit_rescale(stats, metric, scale)
    shaping = (rescale, *_form_for(metric))

    if words:
        notes.append(words)
    if groups:
        notes.append(f"Gower's distance also compares {listed(list(groups))}.")
    notes += reasons + _constant_column_notes(data, rescale.kept) + _empty_row_notes(table, metric)
    recipe = Recipe(
        metric, scale, transform, sparse, filling, transforming, shaping, rescale.kept, groups
    )
    return recipe, Points(recipe.shaped(table, data, placed), placed, guessed), unit, notes


def abundances(recipe: Recipe, data: Dataset, rows: Array, typical: Callable[[], Filling]) -> Table:
    """Some rows' transformed values, as weights for the species."""
    table = recipe.filled(replace(data, numbers=data.numbers[rows]), typical)[0]
    # Log-ratios can be negative, so they cannot serve as weights.
    if recipe.transform != "clr":
        table = applied(recipe.transforming, table)
    return table[:, recipe.kept]


def working_table(table: Table, sparse: bool) -> Table:
    """The values in one fixed order in memory, as the order of a sum decides how it rounds."""
    if sparse:
        from scipy.sparse import csr_array

        table = csr_array(table, dtype=np.float64)
        if not table.has_canonical_format:
            table = table.copy()
            table.sum_duplicates()
    elif is_sparse(table):
        require_memory(
            24 * table.shape[0] * table.shape[1],
            "Filling in this sparse table's zeros for the chosen distance and transform",
            remedy=f"Use one of {', '.join(SPARSE_METRICS)}, and not the centred log-ratio.",
            parameter="metric",
        )
    require_memory(16 * table.size, "Preparing this table", remedy="Use fewer rows or columns.")
    return table if sparse else np.ascontiguousarray(dense(table))


def identical_rows(count: int) -> LowdimError:
    if count == 1:
        return LowdimError("The data has 1 row, and a map needs at least 2.", remedy="Add rows.")
    return LowdimError(
        f"All {count:,} rows are identical, so there is nothing to map.",
        remedy="A map needs at least 2 distinct rows: check that the right columns were read.",
    )


def _is_ecological(metric: Metric, transform: Transform) -> bool:
    return metric in ECOLOGICAL_METRICS or transform in ECOLOGICAL_TRANSFORMS


def _stays_sparse(table: Table, metric: Metric, scale: Scale, transform: Transform) -> bool:
    centres = transform == "clr" or (scale == "standard" and metric == "cosine")
    suits = metric in SPARSE_METRICS and not centres
    return is_sparse(table) and suits and table.shape[0] * table.shape[1] > _SMALL_TABLE


def _form_for(metric: Metric) -> tuple[Step, ...]:
    if metric in ("cosine", "correlation"):
        return (Directions(centre=metric == "correlation"),)
    return (Presence(),) if metric == "jaccard" else ()


def _require_suitable_signs(table: Table, rows: Dataset, metric: str, transform: str) -> None:
    counts_only = metric in ECOLOGICAL_METRICS
    if (counts_only or transform != "none") and (negative := stored(table) < 0).any():
        user = f"The {metric} distance" if counts_only else f"The {transform} transform"
        raise LowdimError(
            f"{user} needs values of zero or more, "
            f"but the one in {first_cell(table, rows, negative)} is negative.",
            remedy="Choose another, or correct the value.",
            parameter="metric" if counts_only else "transform",
        )


def _groups_of(data: Dataset, names: Sequence[str] | None) -> dict[str, list[str]]:
    """Those of the named labels, or else of the data's own."""
    if names is None:
        annotations = data.annotations
        names = [name for name in data.labels if name not in annotations]
    if unknown := [name for name in names if name not in data.labels]:
        raise LowdimError(
            f"There is no label {listed(unknown)} for Gower's distance to compare.",
            remedy=f"The labels are {listed(list(data.labels), 8) or 'none'}.",
            parameter="categories",
        )
    return groups_in({name: data.labels[name] for name in names})


def groups_in(labels: dict[str, list[Any]]) -> dict[str, list[str]]:
    """The labels that sort the rows into groups, and those groups."""
    found = {}
    for name, values in labels.items():
        # A program's table may have None or NaN among its texts. All such count as one group.
        groups = dict.fromkeys(value if isinstance(value, str) else None for value in values)
        if isinstance(values[0], str) and 1 < len(groups) < len(values):
            found[name] = [group for group in groups if group is not None]
    return found


def _constant_column_notes(data: Dataset, kept: Array) -> list[str]:
    names = [data.columns[column] for column in np.delete(np.arange(len(data.columns)), kept)]
    return [f"{counted(len(names), 'constant column')} left out: {listed(names)}."] if names else []


def _empty_row_notes(table: Table, metric: Metric) -> list[str]:
    if metric not in (*ECOLOGICAL_METRICS, "cosine"):
        return []
    if not (empty := int(np.sum(abs(table).sum(axis=1) == 0))):
        return []
    return [
        f"{counted(empty, 'empty sample')} (all zeros) put at distance 0 "
        "from each other and 1 from the rest."
    ]
