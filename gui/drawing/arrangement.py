"""How a map is laid out: which axes, which way round, in what panels, and with what paths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal

import numpy as np

from ...engine.arrays import Array
from ...engine.core.embedding import Embedding
from .colours.variables import Variable

DataPlace = Literal["inset", "half", "main", "hidden"]


@dataclass(frozen=True)
class Arrangement:
    path_by: Variable | None = None  # rows that share its value are joined
    path_order: Variable | None = None  # None for the order of the rows
    split_by: Variable | None = None
    axes: list[int] | None = None  # those on show; None for the first two or three
    # By a run's id, an orthogonal matrix.
    turns: dict[str, list[list[float]]] = field(default_factory=dict)
    # By a name's key, where its middle stands from its point, in lines of text.
    moved_names: dict[str, list[float]] = field(default_factory=dict)
    dropped_names: list[str] = field(default_factory=list)
    data_place: DataPlace | None = None  # of the data's 3-D view; None for what suits the data

    def axes_of(self, dims: int) -> list[int]:
        """The two or three axes that are shown of a map. A line has an empty second one."""
        axes = self.axes or []
        are_distinct = len(set(axes)) == len(axes)
        if not (len(axes) in (2, 3) and are_distinct and set(axes) <= set(range(dims))):
            axes = list(range(max(2, min(dims, 3))))
        return axes[:2] if self.split_by else axes

    def turn_of(self, result: Embedding) -> Array | None:
        dims, turn = result.coords.shape[1], self.turns.get(result.id, [])
        return np.array(turn) if [len(row) for row in turn] == [dims] * dims else None

    def turn_after(self, result: Embedding, in_plane: Array) -> Array:
        """A map's turn once its first two axes on show have had a `mirror` or a `rotation`."""
        dims = result.coords.shape[1]
        plane = Pose.of(dims, self.axes_of(dims)[:2]).turn
        change = np.eye(dims) + plane @ (in_plane - np.eye(2)) @ plane.T
        turn = self.turn_of(result)
        return change if turn is None else turn @ change


def mirror(side: int) -> Array:
    """Along the first axis, or the second."""
    return np.diag([1.0, -1] if side else [-1.0, 1])


def rotation(degrees: float) -> Array:
    """Clockwise. It is rounded, so that a quarter turn keeps each axis exactly."""
    cos, sin = (round(part(math.radians(degrees)), 15) for part in (math.cos, math.sin))
    return np.array([[cos, -sin], [sin, cos]])


@dataclass(frozen=True, eq=False)
class Pose:
    """From a map's own axes to those on show, which may be fewer, turned or flipped."""

    turn: Array  # a row for each of the map's axes, and a column for each on show
    shift: Array | float = 0.0

    @classmethod
    def of(cls, dims: int, axes: Sequence[int], turn: Array | None = None) -> "Pose":
        picked = np.equal.outer(np.arange(dims), axes).astype(float)
        return cls(picked if turn is None else turn @ picked)

    @property
    def changes_nothing(self) -> bool:
        return np.array_equal(self.turn, np.eye(len(self.turn))) and not np.any(self.shift)

    def places(self, coords: Array) -> Array:
        if self.changes_nothing:
            return coords
        places = self.directions(coords)
        return places + self.shift if np.any(self.shift) else places

    def directions(self, vectors: Array) -> Array:
        return vectors @ self.turn

    def shifted(self, shift: Array) -> "Pose":
        return replace(self, shift=shift)

    def moved_to(self, point: Array, place: Array) -> Array:
        """A point of the map, moved along the axes on show so that it is seen at `place`."""
        return point + self.turn @ (place - self.places(point))

    def own_axes(self) -> list[int | None]:
        """The map's axis that lies along each on show. None where a turn has mixed them."""
        shares = np.abs(self.turn).T
        return [int(one.argmax()) if one.max() > 1 - 1e-9 else None for one in shares]


@dataclass(frozen=True, eq=False)
class Panels:
    codes: Array  # each row's panel
    names: Sequence[str]

    def among(self, shown: Array | None) -> "Panels":
        """Without those whose rows are all hidden."""
        if shown is None or not shown.any():
            return self
        is_used = np.bincount(self.codes[shown], minlength=len(self.names)) > 0
        places = np.maximum(np.cumsum(is_used) - 1, 0)
        return Panels(places[self.codes], list(compress(self.names, is_used)))


@dataclass(frozen=True, eq=False)
class Paths:
    """Rows that are on one path at one time share a stop, and it passes through their mean."""

    title: str
    stops: Array  # for each row, or -1. They are numbered path by path, in order.
    paths: Array  # for each stop

    @classmethod
    def of(cls, title: str, paths: Array, times: Array) -> "Paths":
        """`paths` has a code for each row, or -1. A row with no time is on no path."""
        known = (paths >= 0) & np.isfinite(times)
        moments, ranks = np.unique(times[known], return_inverse=True)
        count = max(len(moments), 1)
        keys, found = np.unique(paths[known].astype(np.int64) * count + ranks, return_inverse=True)
        stops = np.full(len(paths), -1)
        stops[known] = found
        return cls(title, stops, keys // count)
