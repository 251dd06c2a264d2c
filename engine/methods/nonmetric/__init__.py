from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from ...core.registry import method
from ...core.task import Layout, Task
from ...optimise.monotone_ranking import Ranking
from ...optimise.starts import Iterations, Start, Starts
from ...wording import counted
from .minimising import minimise_kruskal

_NEAR_ZERO, _LOW = 0.001, 0.03


@method(
    "nonmetric-mds",
    "Non-metric MDS",
    axis="NMDS",
    family="Distance preserving",
    reference="Shepard 1962; Kruskal 1964",
    objective="Kruskal stress",
    keeps="order",
    allows_gaps=True,
    bytes_per_pair=64,
    presets={"metaMDS": {"metric": "braycurtis", "transform": "metamds", "scale": "none"}},
)
def nonmetric_mds(
    task: Task, *, start: Start = "random", iterations: Iterations = 500, starts: Starts = None
) -> Iterator[Layout]:
    """Keeps only the order of the distances: the usual choice for species counts and ratings.

    It minimises Kruskal's stress-1, √(Σ (d − d̂)² / Σ d²), where d is the distance on the map and
    d̂ its best fit that never falls as the distance in the data rises. Tied distances may get
    different fits. The map is turned to its principal axes, with a root-mean-square radius of 1.
    """
    ranking = Ranking.of(task.space, task.space.weights)
    for layout in minimise_kruskal(task, ranking, start, iterations, starts):
        if layout.progress == 1 and layout.measure:
            task.notes.extend(_warnings(task, ranking, layout.coords, layout.measure()))
        yield layout


def _warnings(task: Task, ranking: Ranking, coords: Array, stress: float) -> list[str]:
    """A low stress is good news only if the order of the distances pins the map down."""
    rows, dims = coords.shape
    if rows <= 2 * dims + 1 or (stress < _NEAR_ZERO and rows <= 5 * dims):
        return [
            f"With {counted(rows, 'distinct row')} on {counted(dims, 'axis', 'axes')}, almost any "
            "order can be kept, so a stress near zero means a degenerate map, not a good one. "
            "Use fewer axes, or metric MDS."
        ]
    sample = ranking.thinned(20_000)
    lengths = sample.lengths(coords)
    collapsed = np.mean(lengths < 0.01 * lengths.mean()) > 0.05
    distances = sample.distances[len(sample) // 50 :]
    has_jump = np.any(distances[1:] > 3 * distances[:-1])
    has_ceiling = np.diff(sample.edges)[-1] > len(sample) / 3
    if (stress < _LOW and collapsed) or (stress < _NEAR_ZERO and (has_jump or has_ceiling)):
        return [
            "A stress this near zero means a degenerate map: the rows fall into groups so far "
            "apart that the order of the distances hardly limits the layout. Map each group on its "
            "own, leave out any outlier, or use metric MDS."
        ]
    return []
