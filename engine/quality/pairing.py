"""The same rows in the data and on a map, ready to be compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, dense
from ..data.coerce import as_numbers
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..geometry.landmarks import fixed_sample
from ..geometry.space import MatrixSpace, PointSpace, Space
from ..preparing.prepare import Prepared
from ..runtime.compiling import fast_kernel, index
from ..wording import counted

# A measure of more rows than this is taken on a fixed sample of so many.
SCORED_ROWS = 5_000
# In place of a distance: the pair is missing, or is a row with itself.
NO_PAIR = -1.0


def checked_coords(coords: Any, rows: int) -> Array:
    """A map as an array of floats, with one row for each of the data's."""
    if isinstance(coords, Dataset):
        coords = coords.numbers
    elif getattr(coords, "ndim", None) == 1:
        coords = np.asarray(coords)[:, None]
    coords = dense(as_numbers(coords)).astype(float, copy=False)
    if len(coords) != rows:
        raise LowdimError(
            f"The map has {counted(len(coords), 'row')}, but the data has {rows:,}.",
            remedy="Give one row of coordinates for each row of the data, in the same order.",
        )
    if (infinite := np.isinf(coords)).any():
        raise LowdimError(
            f"Row {infinite.any(axis=1).argmax() + 1:,} of the map is infinite.",
            remedy="Give it a finite place, or leave it empty.",
        )
    return coords


def mapped_rows(prepared: Prepared, coords: Array) -> Array:
    """The input rows that have both distances and a place on the map."""
    rows = np.flatnonzero(
        (prepared.rows.targets >= 0) & ~np.isnan(coords @ np.ones(coords.shape[1]))
    )
    if len(rows) < 2:
        raise LowdimError(
            f"The map places {counted(len(rows), 'row')}, and judging it takes at least 2.",
            remedy="Give coordinates for more rows.",
        )
    return rows


def unit_sized(coords: Array) -> tuple[Array, float]:
    """A map about the origin and of size 1, and the factor that restores its distances."""
    coords = coords - coords[0]
    size = float(np.abs(coords).max()) or 1.0
    return coords / size, size


@dataclass(frozen=True, eq=False)
class Pairing:
    """Duplicates stay separate rows here, as a map from elsewhere may put them apart."""

    rows: Array  # input row numbers
    sets: Array  # equal for duplicates
    data: Space
    map: Space
    mapped: int  # how many rows the sample was taken from

    @staticmethod
    def of(prepared: Prepared, coords: Array, most: int) -> "Pairing":
        rows = mapped_rows(prepared, coords)
        mapped, rows = len(rows), rows[fixed_sample(len(rows), most)]
        points, size = unit_sized(coords[rows])
        on_map = PointSpace(points, "euclidean", np.ones(len(rows)), size)
        sets = prepared.rows.targets[rows]
        return Pairing(rows, sets, prepared.space.take(sets), on_map, mapped)

    def __len__(self) -> int:
        return len(self.rows)

    def with_matrix(self) -> "Pairing":
        """Holding every distance, so that each is worked out once."""
        data = self.data
        if data.points is None:
            return self
        return replace(self, data=MatrixSpace(data.new_matrix(), data.weights, data.unit))

    def blocks(self, rows: slice) -> tuple[Array, Array]:
        """The distances from some rows to all, in the data and on the map."""
        in_data, on_map = self.data.block(rows), self.map.block(rows)
        if self._has_duplicates:
            in_data[self.sets[rows, None] == self.sets] = 0
        if self.data.has_gaps:
            gaps = np.isnan(in_data)
            in_data[gaps] = on_map[gaps] = NO_PAIR
        for block in (in_data, on_map):
            np.fill_diagonal(block[:, rows], NO_PAIR)
        return in_data, on_map

    @cached_property
    def _has_duplicates(self) -> bool:
        return len(np.unique(self.sets)) < len(self)


@fast_kernel
def sammon_sums(in_data: Array, on_map: Array) -> Array:
    """For each row, the sums of δ, d and d² / δ over its pairs with δ above zero."""
    sums = np.empty((len(in_data), 3))
    for i in range(len(in_data)):
        given = drawn = squares = 0.0
        for j in range(index(in_data.shape[1])):
            length = on_map[i, j] if in_data[i, j] > 0 else 0.0
            given += max(in_data[i, j], 0.0)
            drawn += length
            squares += length * length / max(in_data[i, j], 1e-150)
        sums[i, 0], sums[i, 1], sums[i, 2] = given, drawn, squares
    return sums
