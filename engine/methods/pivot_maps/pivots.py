"""Coordinates from distances to a few pivot rows, by the law of cosines."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Table
from ...geometry.rounding import first_largest
from ...geometry.space import Space
from ...linalg.axes import with_dims
from ...records import record
from ...runtime.threads import in_parallel, spans

# A pivot this close to the flat so far, against the first pivots' distance, adds no direction.
_FLAT = 1e-6


def _residual(squared: Array, coords: Array, pivot_coords: Array) -> Array:
    """What the coordinates so far leave unexplained of each squared distance to a pivot."""
    offsets = coords - pivot_coords
    return np.maximum(squared - np.vecdot(offsets, offsets), 0)


def _along(from_origin: Array, from_end: Array, length: float) -> Array:
    return (from_origin + length**2 - from_end) / (2 * length)


@record("by-pivots")
@dataclass(frozen=True, eq=False)
class ByPivots:
    """Each coordinate is the distance along the line between two pivots, square to those before."""

    lines: Array  # coordinates x 2: the rows at each line's origin and end
    known: Array  # those rows' own coordinates
    lengths: Array

    def coordinates(self, fitted: Space, rows: Table) -> Array:
        squared = fitted.take(self.lines.ravel()).reach(rows).reshape(-1, len(self.lines), 2) ** 2
        coords = np.empty(squared.shape[:2])
        for axis, length in enumerate(self.lengths):
            origin, end = (
                _residual(squared[:, axis, side], coords[:, :axis], self.known[axis, side, :axis])
                for side in range(2)
            )
            coords[:, axis] = _along(origin, end, length)
        return coords

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        return with_dims(self.coordinates(fitted, rows), coords.shape[1])


class Pivoting:
    """Builds coordinates one at a time, from distances that are measured as they are needed."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._squared: dict[int, Array] = {}
        self._lines: list[tuple[int, int]] = []
        self._lengths: list[float] = []
        self.coords = np.empty((len(space), 0))

    def residual(self, pivot: int) -> Array:
        """Each row's squared distance from `pivot`, less what the coordinates hold."""
        space = self._space
        if fresh := pivot not in self._squared:
            # Only the latest few are asked for again.
            self._squared = dict(list(self._squared.items())[-3:])
            self._squared[pivot] = np.empty(len(space))
        squared, coords = self._squared[pivot], self.coords

        def part(rows: slice) -> Array:
            if fresh:
                squared[rows] = space.block(rows, slice(pivot, pivot + 1))[:, 0] ** 2
            return _residual(squared[rows], coords[rows], coords[pivot])

        return np.concatenate(in_parallel(part, spans(len(space), 2**14), "Finding pivots"))

    def farthest(self, pivot: int) -> int:
        return first_largest(self.residual(pivot))

    def far_pair(self, row: int) -> tuple[int, int]:
        """Two rows that are far apart, the first being the farthest from the second."""
        end = row
        for _ in range(5):
            end = self.farthest(row)
            before, row = row, self.farthest(end)
            if row == before:
                break
        return row, end

    def add(self, origin: int, end: int) -> bool:
        """Add the coordinate from `origin` toward `end`, unless nothing is left between them."""
        from_origin = self.residual(origin)
        length = float(np.sqrt(from_origin[end]))
        if length <= _FLAT * (self._lengths[0] if self._lengths else 0):
            return False
        self.coords = np.column_stack(
            [self.coords, _along(from_origin, self.residual(end), length)]
        )
        self._lines.append((origin, end))
        self._lengths.append(length)
        return True

    def placement(self) -> ByPivots:
        lines = np.array(self._lines)
        return ByPivots(lines, self.coords[lines], np.array(self._lengths))


@dataclass(frozen=True, eq=False)
class Hyperaxes:
    """Flats through several pivots each, every one square to those before it."""

    place: ByPivots
    coords: Array  # `pivots - 1` columns for each flat, or fewer if the data runs out
    pivots: Array  # flats x pivots: their rows, or -1 where the data ran out


def hyperaxes(space: Space, count: int, pivots: int, rng: np.random.Generator) -> Hyperaxes:
    """Each flat starts from a far pair, and grows by the row that is farthest from it."""
    pivoting, rows = Pivoting(space), np.full((count, pivots), -1)
    for flat, pivot in np.ndindex(count, pivots - 1):
        if pivot == 0:
            origin, end = pivoting.far_pair(int(rng.integers(len(space))))
        else:
            origin = int(rows[flat, 0])
            end = pivoting.farthest(origin)
        if not pivoting.add(origin, end):
            break
        rows[flat, [0, pivot + 1]] = origin, end
    return Hyperaxes(pivoting.placement(), pivoting.coords, rows)


@record("by-hyperaxes")
@dataclass(frozen=True, eq=False)
class ByHyperaxes:
    """Each axis is a weighted sum of a row's distances, within one flat, to that flat's pivots."""

    place: ByPivots
    corners: Array  # flats x pivots x coordinates
    weights: Array  # flats x pivots

    def blend(self, coordinates: Array) -> Array:
        size = self.weights.shape[1] - 1
        out = np.zeros((len(coordinates), len(self.weights)))
        for flat, pivot in np.argwhere(self.weights):
            own = slice(flat * size, (flat + 1) * size)
            offsets = coordinates[:, own] - self.corners[flat, pivot, own]
            squared = np.einsum("ij,ij->i", offsets, offsets)
            out[:, flat] += self.weights[flat, pivot] * np.sqrt(squared)
        return out

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        return self.blend(self.place.coordinates(fitted, rows))
