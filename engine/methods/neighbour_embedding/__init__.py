"""t-SNE, its anchored form, and UMAP."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from ...arrays import Array
from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.alignment import centred, turned_onto
from ...geometry.neighbours import neighbour_count
from ...geometry.rounding import snapped
from ...geometry.sketches import principal_coordinates, rough_map
from ...optimise.forces import settle
from ...placement.consensus import ByConsensus
from ...wording import readable
from .affinities import BYTES_A_NEIGHBOUR, fuzzy_links, gaussian_links
from .anchors import sammon_map, usual_anchor
from .fuzzy import FuzzyForces, likeness_curve
from .student import EXAGGERATED_ITERATIONS, START_SPREAD, StudentForces

Perplexity = Annotated[
    float | None,
    Param(
        "About how many neighbours each row attends to. Automatic is 30, or less on few rows.",
        min=1,
        max=1_000,
    ),
]
Iterations = Annotated[
    int,
    Param(
        f"How many iterations follow the first {EXAGGERATED_ITERATIONS}, which form the groups.",
        min=1,
        max=100_000,
        rare=True,
    ),
]
_LONG_RUN_ROWS = 10_000
_STUDENT: dict[str, Any] = {
    "family": "Neighbour embedding",
    "objective": "KL divergence",
    "axis": "t-SNE ",
    "dims": (1, 3),
    "exact_rows": None,
    "bytes_per_row": 90 * BYTES_A_NEIGHBOUR,
}


@method("tsne", "t-SNE", reference="van der Maaten & Hinton 2008", **_STUDENT)
def tsne(
    task: Task, *, perplexity: Perplexity = None, iterations: Iterations = 500
) -> Iterator[Layout]:
    """Shows groups most clearly. Their sizes, and the gaps between them, mean little.

    It turns distances into probabilities of being neighbours, and moves the rows to minimise the
    Kullback-Leibler divergence between the data's probabilities and the map's. It starts from the
    principal axes.
    """
    perplexity = _perplexity(task, perplexity)
    yield from _student_layouts(task, perplexity, iterations, _sketch(task), 0.0)


@method(
    "anchored-tsne",
    "Anchored t-SNE",
    reference="van der Maaten & Hinton 2008; Kury, Kobak & Damrich 2025",
    carries_on=True,
    **_STUDENT,
)
def anchored_tsne(
    task: Task,
    *,
    anchor: Annotated[
        float | None,
        Param(
            "From t-SNE's map at 0 to Sammon's at 1. Automatic keeps most of both.",
            min=0,
            max=1,
            live=True,
            slider_power=4,
        ),
    ] = None,
    perplexity: Perplexity = None,
    start: Annotated[
        Literal["sammon", "map"],
        Param(
            "Where the points begin. From a map, the groups are taken as formed.",
            captions={"sammon": "Sammon's map", "map": "The map on screen"},
            brief={"sammon": "from Sammon", "map": "from a map"},
            rare=True,
        ),
    ] = "sammon",
    iterations: Iterations = 500,
) -> Iterator[Layout]:
    """Shows groups as t-SNE does, and keeps the distances between them much as Sammon's map does.

    It is t-SNE with one more force, which pulls each row toward its place on the Sammon map, taken
    at the size that the map has reached.
    """
    perplexity = _perplexity(task, perplexity)
    goal, stress = sammon_map(task)
    anchor = task.chosen["anchor"] = usual_anchor(stress, len(goal)) if anchor is None else anchor
    yield from _student_layouts(task, perplexity, iterations, goal, anchor)


def _perplexity(task: Task, given: float | None) -> float:
    task.require_rows(4, "t-SNE")
    others = len(task.space) - 1
    if given is not None and given > others / 3:
        raise LowdimError(
            f"A perplexity of {readable(given, 6)} needs three times as many neighbours for each "
            f"row, but the data has {others + 1:,} distinct rows.",
            remedy=f"Use at most {others // 3:,}, or leave the perplexity on automatic.",
            parameter="perplexity",
        )
    task.chosen["perplexity"] = given or min(30.0, others / 3)
    return task.chosen["perplexity"]


def _student_layouts(
    task: Task, perplexity: float, iterations: int, guide: Array, anchor: float
) -> Iterator[Layout]:
    """`guide` is the map that anchors it, and its start unless the task has one."""
    space = task.space
    exaggerated = EXAGGERATED_ITERATIONS if task.start_map is None else 0
    linked = partial(gaussian_links, space, perplexity)
    links, order = space.remember_last("gaussian", perplexity, linked)
    guide, count = guide[order] - guide.mean(axis=0), exaggerated + iterations
    noise = task.rng().normal(scale=0.01, size=guide.shape)
    if task.start_map is None:
        start = START_SPREAD * (guide + noise)
    else:
        start = centred(np.nan_to_num(task.start_map[order], posinf=0, neginf=0))
        # Another method's map has units of its own, and may lie another way up.
        start = start * np.clip(start.std(), 1, 100) / (start.std() or 1) + noise / 100
        guide = turned_onto(guide, start, np.ones(len(guide)))
    guide = guide / (np.linalg.norm(guide) or 1)
    forces = StudentForces(links, task.dims, exaggerated, guide, anchor)
    orient = partial(_in_own_order, order, task.dims)
    for turn, coords in enumerate(settle(links, forces, start, count)):
        yield Layout(
            coords, ByConsensus(), partial(forces.divergence, coords), orient, turn / count
        )


@method(
    "umap",
    "UMAP",
    axis="UMAP",
    family="Neighbour embedding",
    reference="McInnes, Healy & Melville 2018",
    exact_rows=None,
    bytes_per_row=24 * BYTES_A_NEIGHBOUR,
)
def umap(
    task: Task,
    *,
    k: Annotated[
        int | None,
        Param(
            "The size of each row's neighbourhood, counting itself. More show broader structure.",
            label="Neighbours (K)",
            min=2,
            max=1_000,
        ),
    ] = None,
    min_dist: Annotated[
        float,
        Param("How closely rows may pack on the map.", label="Least distance", min=0, max=1),
    ] = 0.1,
    epochs: Annotated[
        int | None,
        Param(
            "Passes over the links. Automatic is 500, or 200 past 10,000 rows.",
            min=11,
            max=100_000,
            rare=True,
        ),
    ] = None,
) -> Iterator[Layout]:
    """Like t-SNE, with tighter groups and quicker on many rows. Its distances mean little too.

    It weighs the links to each row's nearest neighbours, and lays that graph out by pulling linked
    rows together and pushing random ones apart. It starts from the principal axes.
    """
    task.require_rows(task.dims + 3, "UMAP")
    space, rng = task.space, task.rng()
    k = task.chosen["k"] = neighbour_count(k, 15, space)
    epochs = task.chosen["epochs"] = epochs or (500 if len(space) <= _LONG_RUN_ROWS else 200)
    links, order = space.remember_last("fuzzy", k, partial(fuzzy_links, space, k))
    a, b = likeness_curve(min_dist)
    links = replace(links, a=a, b=b)
    start = _sketch(task)[order] + rng.normal(scale=0.01, size=(len(space), task.dims))
    forces = FuzzyForces(links, task.dims, epochs, rng)
    orient = partial(_in_own_order, order, task.dims)
    for turn, coords in enumerate(settle(links, forces, 3 * start, epochs)):
        yield Layout(coords, ByConsensus(), None, orient, turn / epochs)


def _in_own_order(order: Array, dims: int, coords: Array) -> Array:
    ordered = np.empty((len(order), dims))
    ordered[order] = coords[:, :dims]
    return ordered


def _sketch(task: Task) -> Array:
    """The principal coordinates or a cheap likeness, with a first axis of unit spread."""
    space = task.space
    coords = (principal_coordinates if space.euclidean else rough_map)(space, task.dims)
    return snapped(coords / (coords[:, 0].std() or 1))
