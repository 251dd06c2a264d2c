from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

from ...arrays import Array
from ...core.parameters import Param
from ...core.registry import RECALLED, method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.sphering import sphered
from ...linalg.axes import axis_signs
from ...optimise.starts import Iterations
from ...placement.linear import flat_axes_notes, sphered_view
from .climbing import pursue
from .indices import INDICES, IndexName

_MOST_COMPONENTS = 20
_ROWS_FOR_A_COMPONENT = 10


@method(
    "projection-pursuit",
    "Projection pursuit",
    family="Linear",
    reference="Friedman & Tukey 1974; Friedman 1987; Hall 1989",
    objective="Projection index",
    basis=f"{RECALLED} Only the holes index was checked, against the source of R's tourr.",
    needs_columns=True,
    uses_metric=False,
    exact_rows=20_000,
    landmarks=10_000,
)
def projection_pursuit(
    task: Task,
    *,
    index: Annotated[
        IndexName,
        Param(
            "What counts as interesting. Holes looks for gaps, Friedman-Tukey for tight clumps, "
            "and Legendre and Hermite for any departure from a Gaussian cloud.",
            captions={"friedman-tukey": "Friedman-Tukey"},
        ),
    ] = "holes",
    starts: Annotated[
        int,
        Param("Search from this many views and show the best.", min=1, max=1_000, rare=True),
    ] = 11,
    iterations: Iterations = 200,
) -> Iterator[Layout]:
    """When PCA shows one blob: hunts for the flat view with the clearest gaps or clumps.

    The leading principal components (at most 20, and one for every ten rows) are scaled to unit
    variance. A view of them is then turned to raise an index of how far from Gaussian it looks,
    so here a higher objective is better. The first search starts from PCA's view, and the rest
    at random.
    """
    space, dims = task.space, task.dims
    if dims > 3 and index != "holes":
        raise LowdimError(
            f"This index rates views of at most 3 dimensions, not {dims}.",
            remedy="Use the holes index, or fewer dimensions.",
            parameter="index",
        )
    data = sphered(space, max(dims, min(_MOST_COMPONENTS, len(space) // _ROWS_FOR_A_COMPONENT)))
    size = data.rows.shape[1]
    if size <= dims:
        task.notes.append(
            "There are too few rows or columns to choose among views, so this is PCA's view."
        )
    elif len(space) < 2 * _ROWS_FOR_A_COMPONENT * size:
        task.notes.append(
            f"With only {len(space):,} rows in {size} dimensions, even noise has views that look "
            "structured. Trust only what other seeds find too."
        )
    rate, trial_rows = INDICES[index], 2_000 if index == "friedman-tukey" else 5_000
    path = pursue(data, rate, dims, starts, iterations, trial_rows, task.rng())
    signs = axis_signs(data.rows @ path[-1])
    task.notes.extend(flat_axes_notes(sphered_view(task, data, path[-1]).coords))

    def measure(frame: Array) -> float:
        return rate(frame.T @ data.rows.T, data.shares)[0]

    for turn, frame in enumerate(path, start=1):
        layout = sphered_view(task, data, frame * signs)
        yield replace(layout, measure=partial(measure, frame), progress=turn / len(path))
