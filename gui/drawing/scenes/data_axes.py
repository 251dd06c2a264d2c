"""Three axes on which to see the data: its own columns, its components, or any that are picked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ....engine.arrays import Array, dense
from ....engine.core.embedding import Embedding
from ....engine.core.request import preparation_settings
from ....engine.geometry.sketches import principal_coordinates
from ....engine.linalg.pca import principal_components
from ....engine.preparing.cache import PreparedCache
from ....engine.preparing.plan import plan_for
from ....engine.preparing.prepare import Prepared
from ..camera import Bounds
from ..colours.variables import values_of

USUAL = ""  # among picked columns, it stands for the component that is usually on that axis


@dataclass(frozen=True, eq=False)
class DataAxes:
    prepared: Prepared
    coords: Array
    names: list[str]
    summary: str
    directions: Array | None = None  # in the prepared columns
    offsets: Array | float = 0.0

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.of(self.coords)

    @property
    def are_all_columns(self) -> bool:
        return len(self.prepared.columns) <= 3

    def place(self, points: Array) -> Array:
        """Where points of the prepared data's space are on these axes."""
        if self.directions is None or points.shape[1] != len(self.directions):
            return np.full((len(points), 3), np.nan)
        return points @ self.directions - self.offsets


def usual_axes(prepared: Prepared) -> DataAxes:
    space, columns, spread = prepared.space, prepared.columns, prepared.rows.spread
    if space.points is None:
        names = [f"PCo {axis}" for axis in (1, 2, 3)]
        coords = space.remember("three axes", partial(principal_coordinates, space, 3))
        return DataAxes(prepared, spread(coords), names, "PCo 1–3")
    if len(columns) <= 3:
        # Two columns stand upright, as on the floor they would be seen almost edge-on.
        names = columns if len(columns) == 3 else [columns[0], "", "".join(columns[1:])]
        directions = np.eye(3)[[0, 2] if len(columns) == 2 else range(len(columns))]
        coords = spread(dense(space.points) @ directions)
        return DataAxes(prepared, coords, names, ", ".join(columns), directions)
    find = partial(principal_components, space.points, space.weights, 3, needed=0)
    found = space.remember("three axes", find)
    shares = found.variances / found.total_variance
    names = [f"PC {axis + 1} ({share:.0%})" for axis, share in enumerate(shares)]
    summary, offsets = f"PC 1–3 ({shares.sum():.0%})", found.mean @ found.axes
    return DataAxes(prepared, spread(found.scores), names, summary, found.axes, offsets)


def known_picks(usual: DataAxes, picks: Sequence[str] | None) -> list[str]:
    """Those that were made, as far as the data still has their columns."""
    picks = picks or [USUAL] * 3
    if usual.are_all_columns:
        return list(picks if sorted(picks) == sorted(usual.names) else usual.names)
    known = {*usual.prepared.data.columns, *usual.prepared.columns}
    return [name if name in known else USUAL for name in [*picks, USUAL, USUAL][:3]]


def axes_beside(result: Embedding, picks: Sequence[str] | None) -> DataAxes:
    """Those of the data as it was prepared for a map."""
    plan = plan_for(result.data, preparation_settings(result.request)).on_columns()
    usual = usual_axes(PreparedCache(result.data).get(plan))
    return picked_axes(usual, known_picks(usual, picks))


def picked_axes(usual: DataAxes, picks: Sequence[str]) -> DataAxes:
    """Axes that are not the whole space are each stretched to one length, as units may differ."""
    prepared, known = usual.prepared, usual.prepared.columns
    points, names = prepared.space.points, list(usual.names)
    if points is None or usual.directions is None or set(picks) == {USUAL} or picks == names:
        return usual
    coords, directions = usual.coords.copy(), usual.directions.copy()
    offsets = np.zeros(3) + usual.offsets
    for axis, name in enumerate(picks):
        if name in known:
            column = known.index(name)
            coords[:, axis] = prepared.rows.spread(dense(points[:, [column]]))[:, 0]
            directions[:, axis] = np.arange(len(known)) == column
        elif name and (values := values_of(prepared.data, ("column", name))) is not None:
            coords[:, axis], directions[:, axis] = values, np.nan
        else:
            continue
        names[axis], offsets[axis] = name, 0
    coords[~np.isfinite(coords).all(axis=1) | np.isnan(usual.coords[:, 0])] = np.nan
    lengths = np.ones(3)
    if sorted(names) != sorted(usual.names):
        lengths = np.fmax.reduce(coords) - np.fmin.reduce(coords)
        lengths[~(lengths > 0)] = 1
    summary = ", ".join(names)
    return DataAxes(
        prepared, coords / lengths, names, summary, directions / lengths, offsets / lengths
    )
