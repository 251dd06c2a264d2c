"""What a map gets wrong: its distances against the data's, and each row's false neighbours."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..geometry.space import PointSpace, Space
from ..optimise.monotone_ranking import Ranking
from ..preparing.prepare import Prepared
from ..runtime.threads import in_parallel, serial_blas, spans
from .pairing import Pairing, checked_coords, mapped_rows, unit_sized

_ROWS = 2_000
_KNOTS = 100
_TIED = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Shepard:
    """Pairs in order of their distance in the data, in the prepared data's and the map's units."""

    first: Array  # input row numbers
    second: Array
    in_data: Array
    on_map: Array
    fit: Array  # the monotone fit, as rows of (in the data, on the map)
    notes: list[str]


class Neighbourhood(NamedTuple):
    """Input row numbers, nearest first."""

    true: Array  # the nearest in the data
    false: Array  # among the nearest on the map, but farther in the data than all of `true`


@serial_blas()
def shepard(prepared: Prepared, coords: Any) -> Shepard:
    """Every known pair of rows, or of a fixed sample that has about two million pairs."""
    pairing = Pairing.of(prepared, checked_coords(coords, len(prepared.rows.targets)), _ROWS)
    ranking, rows = Ranking.of(pairing.data), pairing.rows.astype(np.int32)
    lengths = ranking.lengths(pairing.map.points)
    in_data, fit = ranking.distances.astype(float) * pairing.data.unit, np.empty((0, 2))
    if len(ranking):
        fit = _polyline(in_data, np.sort(ranking.disparities(lengths)) * pairing.map.unit)
    sampled = f"The pairs among a fixed sample of {len(pairing):,} of {pairing.mapped:,} rows."
    return Shepard(
        rows[ranking.first],
        rows[ranking.second],
        in_data,
        lengths * pairing.map.unit,
        fit,
        [sampled] if len(pairing) < pairing.mapped else [],
    )


def _polyline(x: Array, y: Array) -> Array:
    """Corners on both sides of even steps along each axis, so that sharp rises stay sharp."""
    steps = np.concatenate([np.searchsorted(a, np.linspace(a[0], a[-1], _KNOTS)) for a in (x, y)])
    kept = np.unique(np.concatenate([steps, steps - 1, [len(x) - 1]]).clip(0, len(x) - 1))
    return np.column_stack([x[kept], y[kept]])


@serial_blas()
def true_and_false_neighbours(
    prepared: Prepared, coords: Any, row: int, k: int = 10
) -> Neighbourhood:
    """Both are empty for a row that is not on the map."""
    coords = checked_coords(coords, len(prepared.rows.targets))
    rows = mapped_rows(prepared, coords)
    if not len(own := np.flatnonzero(rows == row)):
        return Neighbourhood(rows[:0], rows[:0])
    points = unit_sized(coords if len(rows) == len(coords) else coords[rows])[0]
    in_data = _from_row(prepared.space, prepared.rows.targets[row])[prepared.rows.targets[rows]]
    on_map = _from_row(PointSpace(points, "euclidean", np.ones(len(rows))), own[0])
    in_data[own] = on_map[own] = np.nan
    true, seen = _nearest(in_data, k), _nearest(on_map, k)
    false = seen[in_data[seen] > _TIED * in_data[true].max(initial=0)]
    return Neighbourhood(rows[true], rows[false])


def _from_row(space: Space, row: int) -> Array:
    parts = in_parallel(
        lambda rows: space.block(rows, slice(row, row + 1)), spans(len(space), 2**15)
    )
    return np.concatenate(parts)[:, 0]


def _nearest(distances: Array, k: int) -> Array:
    """Ties go to the earlier row, and NaN is never near."""
    k = min(k, int(np.count_nonzero(distances >= 0)))
    near = np.flatnonzero(distances <= _TIED * np.partition(distances, k - 1)[k - 1])
    scaled = distances[near] / (distances[near].max(initial=0) or 1)
    return near[np.argsort(scaled.astype(np.float32), kind="stable")[:k]]
