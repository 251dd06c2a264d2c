"""From a Dataset to the distinct rows that a method maps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from ..arrays import Array, dense
from ..data.coerce import matched_columns
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..geometry.metrics import Metric
from ..geometry.space import MatrixSpace, PointSpace, Space
from ..parameters import Param, parameters_of
from ..wording import counted, listed
from .recipe import Points, Recipe, identical_rows
from .scaling import Scale
from .transforms import Transform
from .twins import TwinFinder, fingerprints, merge_twins


@dataclass(frozen=True, eq=False)
class Prepared:
    """A data set as methods see it. Keep it, and later runs reuse its distances and neighbours."""

    data: Dataset
    space: Space
    sources: Array  # for each row of `space`, the first input row that it stands for
    targets: Array  # for each input row, its row in `space`, or -1 if it is not placed
    hollow: Array  # a mask of the input rows that had a cell filled
    settings: dict[str, Any]  # as used
    notes: list[str]
    basis: Dataset  # what was prepared: `data`, or a part of it
    recipe: Recipe | None = None  # None for a matrix
    rows: Array | None = None  # the rows of `data` that make up that part

    @property
    def columns(self) -> list[str]:
        return self.recipe.columns if self.recipe else []

    def spread(self, coords: Array) -> Array:
        """From one row for each of the space's to one for each of the input's."""
        spread = coords.take(self.targets, axis=0)
        spread[self.targets < 0] = np.nan
        return spread

    @cached_property
    def find_twins(self) -> TwinFinder:
        return TwinFinder(self.space.describe(slice(None)))

    def describe(self, new_rows: Any) -> Points:
        """Prepare further rows in the same way. For a matrix they are distances to its rows."""
        rows = matched_columns(new_rows, self.basis)
        if self.recipe:
            return self.recipe.apply(rows)
        distances = dense(rows.numbers) / self.space.unit
        if not (np.isfinite(distances) & (distances >= 0)).all():
            raise LowdimError(
                "Some of the new distances are empty, infinite or negative.",
                remedy="Give each new row its distance to every row of the matrix.",
            )
        return Points(distances, np.ones(len(rows), bool), np.zeros(len(rows), int))


def prepare(
    data: Dataset,
    *,
    metric: Annotated[
        Metric,
        Param(
            "How far apart two rows are. Euclidean suits measurements, Bray-Curtis species "
            "counts, Jaccard presence and absence, cosine embeddings, and Gower a mix of numbers "
            "and groups.",
            label="Distance",
            captions={"cityblock": "Manhattan", "braycurtis": "Bray-Curtis"},
        ),
    ] = "euclidean",
    scale: Annotated[
        Scale,
        Param(
            "Puts columns in different units on one scale. Automatic standardises them when one "
            "would swamp the rest.",
            label="Scaling",
            captions={"auto": "Automatic", "none": "Keep units", "standard": "Standardise"},
        ),
    ] = "auto",
    transform: Annotated[
        Transform,
        Param(
            "Applied to the values first. Most of these tame large counts or unequal row totals.",
            captions={
                "log": "Log(1 + x)",
                "sqrt": "Square root",
                "total": "Row totals",
                "sqrt-wisconsin": "Square root, Wisconsin",
                "clr": "Centred log-ratio",
            },
        ),
    ] = "none",
) -> Prepared:
    """Apply the defaults for empty cells, units and duplicates, and note what they changed."""
    if data.kind == "distances":
        if (metric, transform) != ("euclidean", "none") or scale not in ("auto", "none"):
            raise LowdimError(
                "The data is already a distance matrix: no metric, scaling or transform applies.",
                remedy='Leave them unset, or open the file with kind="table".',
            )
        return _prepare_matrix(data)
    recipe = Recipe(data, metric, scale, transform)
    found = recipe.fit()
    firsts, sets, weights, notes = _merged(found.points, 1.0)
    points = found.points[firsts] if notes else found.points
    targets = np.full(len(data), -1)
    targets[found.placed] = sets
    return Prepared(
        data,
        PointSpace(points, metric, weights, recipe.unit),
        np.flatnonzero(found.placed)[firsts],
        targets,
        found.guessed > 0,
        {"metric": metric, "scale": recipe.scale, "transform": transform},
        recipe.notes + notes,
        data,
        recipe,
    )


PREPARATION = parameters_of(prepare)


def _prepare_matrix(data: Dataset) -> Prepared:
    matrix = np.ascontiguousarray(data.numbers)
    unit = float(np.nanmax(matrix[:: max(1, len(matrix) // 50)])) or float(np.nanmax(matrix))
    if not unit:
        raise identical_rows(len(matrix))
    filled, prints = matrix, fingerprints(matrix)
    if gaps := int(np.isnan(matrix).sum()) // 2 if np.isnan(prints).any() else 0:
        filled, prints = np.nan_to_num(matrix, nan=-unit), None
    firsts, sets, weights, notes = _merged(filled, unit, prints)
    if gaps:
        _require_linked(matrix, data.names)
        notes.append(f"{counted(gaps, 'missing pair')} left out of the fit.")
    if data.bare:
        # A caller who passed an array never sees its Dataset, and so would miss the repairs.
        notes = data.notes + notes
    space = MatrixSpace(matrix, weights, unit, factor=1 / unit, rows=firsts, has_gaps=gaps > 0)
    settings = {"metric": "precomputed", "scale": "none", "transform": "none"}
    return Prepared(data, space, firsts, sets, np.zeros(len(data), bool), settings, notes, data)


def _merged(
    rows: Any, size: float, prints: Array | None = None
) -> tuple[Array, Array, Array, list[str]]:
    firsts, sets = merge_twins(rows, size, prints)
    if len(firsts) == 1:
        raise identical_rows(len(sets))
    repeats = len(sets) - len(firsts)
    note = f"{counted(repeats, 'duplicate row')} merged for the computation: twins share one spot."
    return firsts, sets, np.bincount(sets).astype(float), [note] if repeats else []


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
