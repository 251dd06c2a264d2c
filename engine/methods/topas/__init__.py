from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from ...core.parameters import Param
from ...core.registry import RECONSTRUCTED, method
from ...core.task import Layout, Task
from ...geometry.alignment import centred
from ...geometry.graph import neighbour_graph
from ...geometry.neighbours import neighbours
from ...geometry.ranks import QM_WIDE, topology_qm
from ...geometry.rounding import snapped
from ...geometry.sketches import principal_coordinates
from ...placement.consensus import ByConsensus
from .rank_moves import DEEPEST_RANK, map_neighbours, piece_sizes, rank_moves


@method(
    "topas",
    "TOPAS",
    family="Topology preserving",
    reference="König 2000",
    objective="1 − q_m",
    basis=f"{RECONSTRUCTED} The update rule is Lowdim's.",
    keeps_units=True,
    bytes_per_pair=16,
)
def topas(
    task: Task,
    *,
    iterations: Annotated[
        int, Param("Sweeps over the rows, in ever smaller steps.", min=1, max=100_000)
    ] = 200,
) -> Iterator[Layout]:
    """When who is nearest to whom matters more than how far: keeps the order of neighbours.

    It starts from classical MDS. In each sweep, every pair that is near in the data or on the map
    moves toward the distance at which it would have its right rank. The map shown is the best so
    far by q_m, König's score from 0 to 1 of how well the nearest neighbours keep their order.
    """
    task.require_rows(QM_WIDE + 1, "TOPAS")
    space = task.space
    depth = min(DEEPEST_RANK, len(space) - 1)
    wanted = neighbours(space, depth).rows
    coords = snapped(principal_coordinates(space, task.dims))
    if len(np.unique(coords, axis=0)) < len(coords):
        coords = coords + task.rng().normal(scale=1e-6 * coords.std(), size=coords.shape)
    pieces = np.unique(neighbour_graph(space, QM_WIDE).pieces, return_inverse=True)[1]
    best, highest, sizes = coords, -1.0, piece_sizes(coords, pieces)[1]
    for sweep in range(iterations + 1):
        seen = map_neighbours(coords, depth)
        if (order := topology_qm(wanted, seen.rows)) > highest:
            best, highest = coords, order
        done = 1.0 if highest == 1 else sweep / iterations
        error = partial(float, 1 - highest)
        yield Layout(best, ByConsensus(), error, progress=done, details={"topology_qm": highest})
        if done == 1:
            return
        moves = rank_moves(coords, wanted, seen.rows, seen.distances)
        coords = centred(coords + (1 - 0.95 * done) * moves)
        # Ranks say nothing of size, and a piece that is left to itself shrinks to a spot.
        offsets, shrunk = piece_sizes(coords, pieces)
        coords += offsets * (sizes / shrunk - 1)
