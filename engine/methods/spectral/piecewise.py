"""Spectral maps that do not collapse.

Where little or nothing links two groups, the lowest eigenvectors say only which group a row is in,
and each group shrinks to a spot. Such groups are mapped one by one and set side by side.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...core.exhibits import Links
from ...core.task import Layout, Task
from ...geometry.alignment import turned_onto
from ...geometry.graph import Graph, bridging_notes
from ...geometry.neighbours import nearest
from ...geometry.sketches import rough_map
from ...geometry.space import Space
from ...linalg.axes import axis_signs, with_dims
from ...placement.batches import place_rows
from ...placement.neighbours import ByNeighbours
from ...runtime.progress import report
from ...wording import counted
from .neighbourhoods import Neighbourhoods, neighbourhoods

# From neighbourhoods that are linked in one piece to a map and its eigenvalues.
Solver = Callable[[Neighbourhoods], tuple[Array, Array]]

_SPOT, _HALO = 0.01, 0.06  # the radii of a spot and of its fringe, as shares of the map's width
_COLLAPSED = 0.4  # the share of rows in spots that calls for mending
_MOST_SPOTS = 12
_DEEPEST = 4  # how many times a group may be split again
# A row is flung if it lies this many times the range of all but a few rows outside that range.
_FLUNG, _FEW = 3, 0.02


def spectral_layout(task: Task, k: int, solve: Solver) -> Layout:
    """`solve` is always given more than `k` rows."""
    space, mapper = task.space, _Mapper(task.dims, k, solve)
    graph = neighbourhoods(space, k).graph
    coords, values = mapper.map(space, _DEEPEST)
    task.notes.extend(bridging_notes(graph))
    if mapper.parts > 1:
        task.notes.append(
            f"Mapped together, {mapper.parts:,} barely linked groups would shrink to spots, so "
            "each was mapped alone and set beside the group that it is bridged to."
        )
    if mapper.redrawn:
        task.notes.append(
            f"The neighbours of {counted(mapper.redrawn, 'row')} reached across a fold of the "
            "data, so they were taken along the sheet instead."
        )
    if mapper.loose:
        task.notes.append(
            f"{counted(mapper.loose, 'row')} that lay apart went on the map afterwards, "
            "so as not to squeeze it."
        )
    if mapper.crowded:
        task.notes.append(
            "Most rows crowd into a few spots, as the data is far from a smooth sheet. "
            "Try more neighbours, or t-SNE."
        )
    bridges = graph.pairs[graph.bridges]
    return Layout(
        coords * axis_signs(coords),
        ByNeighbours(),
        details={} if values is None else {"eigenvalues": values},
        exhibits=[Links("Bridges", bridges, "added")] if len(bridges) else [],
    )


@dataclass(eq=False)
class _Mapper:
    """Maps a space whole or in groups, and counts what it did for the notes."""

    dims: int
    k: int
    solve: Solver
    parts: int = 1
    loose: int = 0
    redrawn: int = 0
    crowded: bool = False

    def map(self, space: Space, depth: int) -> tuple[Array, Array | None]:
        report("Solving for the map")
        k = self.k
        hoods = neighbourhoods(space, k)
        graph = hoods.graph
        if graph.bridges.any():
            groups = np.unique(graph.only(~graph.bridges).pieces, return_inverse=True)[1]
            return self._in_groups(space, graph, groups, depth), None
        coords, values = self.solve(hoods)
        crowding = float(np.mean(_spots(coords, k, _SPOT) >= 0))
        if depth and crowding > _COLLAPSED:
            groups = _groups(graph, _spots(coords, k, _HALO), k)
            if groups is not None:
                return self._in_groups(space, graph, groups, depth - 1), None
        if depth and (flung := _flung(coords, k)).any():
            return self._in_groups(space, graph, -flung.astype(int), depth - 1), None
        self.redrawn += hoods.redrawn
        self.crowded |= len(space) > 5 * k and crowding > 0.7
        return with_dims(coords, self.dims), values

    def _in_groups(self, space: Space, graph: Graph, groups: Array, depth: int) -> Array:
        """Rows of group -1 are placed against the others."""
        coords = np.zeros((len(space), self.dims))
        members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
        for rows in members:
            coords[rows] = self.map(space.take(rows), depth)[0]
        held, loose = np.flatnonzero(groups >= 0), np.flatnonzero(groups < 0)
        self.parts += len(members) - 1
        self.loose += len(loose)
        if len(members) > 1:
            owners = groups.copy()
            if len(loose):
                closest = nearest(space.take(held), space.describe(loose), 1).rows[:, 0]
                owners[loose] = groups[held[closest]]
            _arrange(coords, members, rough_map(space, self.dims), owners[graph.pairs], graph)
        if len(loose):
            coords[loose] = place_rows(ByNeighbours(), space.take(held), coords[held], space, loose)
        return coords


def _flung(coords: Array, k: int) -> Array:
    """A mask of the few rows that have taken an axis for themselves."""
    low, high = np.quantile(coords, [_FEW, 1 - _FEW], axis=0)
    flung = (np.maximum(low - coords, coords - high) > _FLUNG * (high - low)).any(axis=1)
    return flung & (np.sum(~flung) > 4 * k)


def _spots(coords: Array, k: int, radius: float) -> Array:
    """For each row, the number of the tiny crowd that it is in, or -1."""
    coords = coords / np.maximum(np.ptp(coords, axis=0), 1e-300)
    scouts = coords[np.linspace(0, len(coords) - 1, 64).astype(int)]
    squared = np.vecdot(scouts, scouts)[:, None] - 2 * scouts @ coords.T + np.vecdot(coords, coords)
    inside, spots = squared < radius**2, np.full(len(coords), -1)
    for spot in range(_MOST_SPOTS):
        crowd = inside[np.count_nonzero(inside, axis=1).argmax()].copy()
        if crowd.sum() <= max(k, len(coords) / 50):
            break
        spots[crowd], inside[:, crowd] = spot, False
    return spots


def _groups(graph: Graph, spots: Array, k: int) -> Array | None:
    """The groups to map one by one, if the map has collapsed in a way that this can mend."""
    if 0.9 < np.mean(spots == 0) < 1:
        return np.where(spots == 0, 0, -1)
    groups, count = np.full(len(spots), -1), 0
    for spot in range(spots.max() + 1):
        ends = np.count_nonzero(spots[graph.pairs] == spot, axis=1)
        if np.sum(ends == 1) <= max(k, 0.02 * np.sum(ends == 2)):
            groups[spots == spot], count = count, count + 1
    if np.mean(groups >= 0) <= _COLLAPSED or (count == 1 and groups.min() == 0):
        return None
    if np.sum(groups < 0) > max(k, len(spots) / 20):
        groups[groups < 0] = count
    return groups


def _arrange(coords: Array, members: list[Array], sketch: Array, ends: Array, graph: Graph) -> None:
    """Give each group an area in proportion to its rows, beside the one it has the shortest link
    to, in the direction that `sketch` shows. `ends` has the groups at each edge's ends."""
    homes = np.array([sketch[rows].mean(axis=0) for rows in members])
    radii, centres = np.empty(len(members)), np.zeros_like(homes)
    for group, rows in enumerate(members):
        part = turned_onto(coords[rows], sketch[rows])
        coords[rows] = part * (len(rows) / len(coords) ** 0.5 / np.linalg.norm(part))
        radii[group] = np.linalg.norm(coords[rows], axis=1).max()
    radii *= 1 + 1.5 / np.sqrt(len(members))
    links = ends[np.argsort(graph.lengths.astype(np.float32), kind="stable")]
    links = links[links[:, 0] != links[:, 1]]
    placed = np.arange(len(members)) == np.argmax([len(rows) for rows in members])
    while not placed.all():
        report("Setting the pieces side by side", float(placed.mean()))
        link = links[(placed[links].sum(axis=1) == 1).argmax()]
        parent, child = link if placed[link[0]] else link[::-1]
        heading = homes[child] - homes[parent]
        heading[0] += 1e-6 * np.abs(sketch).max()  # one group may lie within another
        heading /= np.linalg.norm(heading)
        clear = _clear_run(centres[placed] - centres[parent], radii[placed] + radii[child], heading)
        centres[child], placed[child] = centres[parent] + clear * heading, True
        coords[members[child]] += centres[child]


def _clear_run(centres: Array, radii: Array, heading: Array) -> float:
    """How far to go from the origin along `heading` to be outside every ball."""
    along = centres @ heading
    half_chords = np.sqrt(np.maximum(radii**2 - np.vecdot(centres, centres) + along**2, 0))
    run = 0.0
    for entry, leaving in sorted(zip(along - half_chords, along + half_chords, strict=True)):
        if entry < run:
            run = max(run, float(leaving))
    return run
