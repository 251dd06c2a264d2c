"""The self-organising map's grid, and its training in batches."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Table, dense
from ...geometry.metrics import row_sizes
from ...geometry.space import Space
from ...linalg.pca import Components
from ...records import record
from ...runtime.compiling import index, kernel
from ...runtime.progress import report
from ...runtime.threads import in_parallel, spans


@dataclass(frozen=True, eq=False)
class Lattice:
    """Units in reading order, a distance of 1 apart."""

    rows: int
    columns: int
    hexagonal: bool

    def __len__(self) -> int:
        return self.rows * self.columns

    @cached_property
    def places(self) -> Array:
        row, column = np.divmod(np.arange(len(self)), self.columns)
        if self.hexagonal:
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(0.75)])
        return np.column_stack([column, row]).astype(float)

    @cached_property
    def adjacent(self) -> Array:
        """For each unit, the block of nine about it, with -1 for those that do not touch it."""
        row, column = np.divmod(np.arange(len(self))[:, None], self.columns)
        row, column = row + np.repeat([-1, 0, 1], 3), column + np.tile([-1, 0, 1], 3)
        inside = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        units = np.where(inside, row * self.columns + column, 0)
        gaps = np.linalg.norm(self.places[units] - self.places[:, None], axis=2)
        return np.where(inside & (gaps < 1.5), units, -1)

    @cached_property
    def pairs(self) -> Array:
        """Each two adjacent units, once."""
        units, slots = np.nonzero(self.adjacent > np.arange(len(self))[:, None])
        return np.column_stack([units, self.adjacent[units, slots]])

    @property
    def mesh(self) -> Array:
        """The pairs whose tiles share a side."""
        ends = self.places[self.pairs]
        return self.pairs[np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) < 1.1]

    @property
    def outline(self) -> Array:
        sides = 6 if self.hexagonal else 4
        angles = np.pi / sides * (1 + 2 * np.arange(sides))
        return np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.cos(np.pi / sides))

    def smoothed(self, values: Array, width: float) -> Array:
        """For each unit, a Gaussian-weighted sum of all units' values: along rows, then across."""

        def bell(first: Array, second: Array) -> Array:
            exponent = np.subtract.outer(first, second) ** 2 / (2 * width**2)
            return np.where(exponent < 200, np.exp(-np.minimum(exponent, 200)), 0)

        places = self.places.reshape(self.rows, self.columns, 2)
        values = values.reshape(self.rows, self.columns, -1)
        out = np.zeros((self.rows, values[0].size))
        # Alternate rows of a hexagonal grid are offset, so the two kinds go separately.
        kinds = min(self.rows, 2) if self.hexagonal else 1
        for to, source in np.ndindex(kinds, kinds):
            report("Moving prototypes")
            along = bell(places[to, :, 0], places[source, :, 0]) @ values[source::kinds]
            across = bell(places[to::kinds, 0, 1], places[source::kinds, 0, 1])
            out[to::kinds] += across @ along.reshape(len(along), -1)
        return out.reshape(len(self), -1)


class Matches(NamedTuple):
    """How each row sits on the map."""

    units: Array  # its best and second best
    squared: Array  # its squared distance from the best prototype
    places: Array  # its continuous position


@record("by-prototypes")
@dataclass(frozen=True, eq=False)
class ByPrototypes:
    """Each row goes among its best unit and the adjacent ones, nearer to those it is more like."""

    prototypes: Array
    sizes: Array  # their squared lengths
    places: Array
    adjacent: Array

    @staticmethod
    def of(grid: Lattice, prototypes: Array) -> "ByPrototypes":
        # In column order, which is how a product with rows, dense or sparse, reads them.
        sizes = row_sizes(prototypes, "euclidean")
        return ByPrototypes(np.asfortranarray(prototypes), sizes, grid.places, grid.adjacent)

    def match(self, rows: Table, stage: str | None = None) -> Matches:
        count = rows.shape[0]
        found = Matches(np.empty((count, 2), np.int64), np.empty(count), np.empty((count, 2)))

        def part(some: slice) -> None:
            products = np.ascontiguousarray(rows[some] @ self.prototypes.T)
            outputs = found.units[some], found.squared[some], found.places[some]
            sizes = row_sizes(rows[some], "euclidean")
            _match(*outputs, products, sizes, self.sizes, self.places, self.adjacent)

        chunk = min(2**17 // len(self.sizes), 2**28 // self.prototypes.size)
        chunk = int(np.clip(chunk, 64, 512))
        in_parallel(part, spans(count, chunk), stage)
        return found

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        return self.match(rows).places


@kernel
def _match(
    units: Array,
    squared: Array,
    out: Array,
    products: Array,
    row_sizes: Array,
    sizes: Array,
    places: Array,
    adjacent: Array,
) -> None:
    for i in range(len(products)):
        best, second, least, next_least = 0, 0, np.inf, np.inf
        # Prototypes that differ only by rounding tie, and the earlier one wins.
        tie = 1e-13 * row_sizes[i] + 1e-300
        for unit in range(index(len(sizes))):
            score = sizes[unit] - 2 * products[i, unit]
            if score < next_least:
                if score < least:
                    second, next_least, best, least = best, least, np.int64(unit), score - tie
                else:
                    second, next_least = np.int64(unit), score - tie
        units[i, 0], units[i, 1] = best, second
        squared[i] = max(row_sizes[i] + least + tie, 0.0)
        total = x = y = 0.0
        for unit in adjacent[best]:
            if unit >= 0:
                gap = max(row_sizes[i] + sizes[unit] - 2 * products[i, unit], 0.0)
                share = (squared[i] + 100 * tie) / (gap + 100 * tie)
                total, x, y = (
                    total + share,
                    x + share * places[unit, 0],
                    y + share * places[unit, 1],
                )
        out[i, 0], out[i, 1] = x / total, y / total


def flat_sheet(grid: Lattice, plane: Components) -> Array:
    """Prototypes over two deviations each way on the principal plane, long side to long side."""
    span = np.ptp(grid.places, axis=0)
    offsets = 4 * (grid.places - grid.places.min(axis=0) - span / 2) / np.maximum(span, 1e-9)
    offsets = offsets if grid.columns >= grid.rows else offsets[:, ::-1]
    return plane.mean + offsets * np.sqrt(plane.variances) @ plane.axes.T


def batch_step(grid: Lattice, prototypes: Array, space: Space, best: Array, width: float) -> Array:
    """Each prototype becomes the mean of the rows, weighted by how near their best units are."""
    from scipy.sparse import csc_array

    members = csc_array((space.weights, best, np.arange(len(best) + 1)), (len(grid), len(best)))
    totals = grid.smoothed(dense(members @ space.points), width)
    counts = grid.smoothed(np.bincount(best, space.weights, len(grid)), width)
    return np.divide(totals, counts, out=np.array(prototypes, order="C"), where=counts > 0)


def u_matrix(grid: Lattice, prototypes: Array) -> Array:
    """Each prototype's mean distance to the adjacent ones."""

    def measure(part: slice) -> Array:
        offsets = prototypes[grid.pairs[part, 0]] - prototypes[grid.pairs[part, 1]]
        return np.sqrt(np.vecdot(offsets, offsets))

    parts = spans(len(grid.pairs), 2**18 // prototypes.shape[1])
    gaps, ends = np.concatenate(in_parallel(measure, parts)), grid.pairs.ravel()
    return np.bincount(ends, np.repeat(gaps, 2)) / np.bincount(ends)
