"""VISOR, FastMap and HyperMap: maps made in one pass, from distances to a few pivots."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from ...arrays import Array, is_sparse
from ...core.exhibits import Markers
from ...core.parameters import Param
from ...core.registry import RECALLED, RECONSTRUCTED, method
from ...core.task import Layout, Placement, Task
from ...errors import LowdimError
from ...geometry.rounding import first_largest
from ...linalg.axes import with_dims
from ...placement.linear import flat_axes_notes
from ...wording import counted
from .pivots import ByHyperaxes, Hyperaxes, Pivoting, hyperaxes


@method(
    "visor",
    "VISOR",
    family="Distance preserving",
    reference="König, Bulmahn & Glesner 1994",
    basis=f"{RECALLED} The rule for the third pivot is the least certain part; 3-D is Lowdim's.",
    needs_columns=True,
    uses_metric=False,
    keeps_units=True,
    dims=(2, 3),
    exact_rows=None,
)
def visor(task: Task) -> Layout:
    """An instant preview of any number of rows, seen from three that lie far apart.

    The first pivot is the row farthest from the centroid, the second is farthest from the first,
    and the third is farthest from both. Their triangle is drawn true to size, and every row is
    projected onto its plane, so no distance grows. A 3-D map adds the row farthest from the plane.
    """
    points, weights = task.space.points, task.space.weights
    sizes = (points * points).sum(axis=1) if is_sparse(points) else np.vecdot(points, points)
    centroid = weights @ points / weights.sum()
    pivoting = Pivoting(task.space)
    first = first_largest(sizes - 2 * (points @ centroid) + centroid @ centroid)
    second = pivoting.farthest(first)
    detours = np.sqrt(pivoting.residual(first)) + np.sqrt(pivoting.residual(second))
    detours[[first, second]] = 0
    pivoting.add(first, second)
    pivoting.add(first, first_largest(detours))
    while pivoting.coords.shape[1] < task.dims and pivoting.add(first, pivoting.farthest(first)):
        pass
    place = pivoting.placement()
    return _layout(task, pivoting.coords, place, np.append(first, place.lines[:, 1])[None])


@method(
    "fastmap",
    "FastMap",
    family="Distance preserving",
    reference="Faloutsos & Lin 1995",
    basis=RECALLED,
    keeps_units=True,
    exact_rows=None,
)
def fastmap(task: Task) -> Layout:
    """A rough map in an instant, under any distance: it measures only a few for each row.

    Each axis is the line between two pivots that lie far apart. Rows are projected onto it by the
    law of cosines, and the next axis is found in what is left of the distances.
    """
    found = _hyperaxes(task, 2)
    return _layout(task, found.coords, found.place, found.pivots)


def _weight_names(count: int, values: Mapping[str, Any]) -> list[str]:
    pivots = values["pivots"] or (count if count <= 3 else -(-count // values["dims"]))
    if count == pivots:  # They hold for every axis alike.
        return [f"Pivot {pivot + 1}" for pivot in range(count)]
    return [_pivot_name(*divmod(place, pivots)) for place in range(count)]


def _pivot_name(axis: int, pivot: int) -> str:
    return f"Axis {axis + 1}, pivot {pivot + 1}"


@method(
    "hypermap",
    "HyperMap",
    family="Distance preserving",
    reference="An, Yu, Ratanamahatana & Chen 2007",
    basis=RECONSTRUCTED,
    keeps_units=True,
    exact_rows=None,
)
def hypermap(
    task: Task,
    *,
    pivots: Annotated[
        int | None,
        Param(
            "Pivots for each axis. Automatic uses 3, or 2 if the data has too few dimensions.",
            min=2,
            max=5,
        ),
    ] = None,
    weights: Annotated[
        tuple[float, ...] | None,
        Param(
            "How much the distance to each pivot counts: the first axis's pivots, then the next's.",
            min=-1,
            max=1,
            live=True,
            part_names=_weight_names,
        ),
    ] = None,
) -> Layout:
    """A quick map that you steer: drag the weights until the groups come apart.

    Each axis is a hyperaxis: the line, plane or hyperplane through a few pivots. A row's
    coordinate is a weighted sum of its distances to them within it, with each axis's weights
    scaled to a total size of 1. Two pivots with weights (1, 0) give FastMap.
    """
    count = pivots or 3
    found = _hyperaxes(task, count)
    if count > 2 and found.pivots[-1, 0] < 0:
        rank = found.coords.shape[1]
        count = max(2, (rank - 1) // (task.dims - 1) + 1)
        if pivots:
            raise LowdimError(
                f"The data has {counted(rank, 'dimension')}, "
                f"too few for {pivots} pivots on each axis.",
                remedy=f"Use at most {count}, or leave the pivots on automatic.",
                parameter="pivots",
            )
        task.notes.append(f"The data has few dimensions, so each axis has {count} pivots.")
        found = _hyperaxes(task, count)
    given = weights or ((1.0, 0.0) if count == 2 else (0.5, -0.5, 0.0, 0.0, 0.0)[:count])
    if len(given) not in (count, count * task.dims):
        raise LowdimError(
            f"{len(given)} weights do not suit {task.dims} axes of {count} pivots.",
            remedy=f"Give {count * task.dims}, or {count} for every axis alike, "
            "or leave them on automatic.",
            parameter="weights",
        )
    table = np.resize(given, found.pivots.shape)
    task.chosen.update(pivots=count, weights=tuple(table.ravel().tolist()))
    table = np.where(found.pivots >= 0, table, 0)
    table /= np.maximum(np.abs(table).sum(axis=1, keepdims=True), 1e-300)
    place = ByHyperaxes(found.place, found.coords[found.pivots], table)
    return _layout(task, place.blend(found.coords), place, found.pivots)


def _hyperaxes(task: Task, pivots: int) -> Hyperaxes:
    key = ("hyperaxes", task.dims, pivots, task.seed)
    return task.space.remember(key, lambda: hyperaxes(task.space, task.dims, pivots, task.rng()))


def _layout(task: Task, coords: Array, place: Placement, pivots: Array) -> Layout:
    coords, used = with_dims(coords, task.dims), np.argwhere(pivots >= 0)
    task.notes.extend(flat_axes_notes(coords))
    names = tuple(
        f"Pivot {pivot + 1}" if len(pivots) == 1 else _pivot_name(axis, pivot)
        for axis, pivot in used
    )
    rows = pivots[pivots >= 0]
    return Layout(
        coords,
        place,
        details={"pivots": task.rows.sources[np.asarray(rows, int)]},
        exhibits=[Markers("Pivots", names, coords[rows])],
    )
