"""Where an iterative method begins, and which way up its frames are shown."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import numpy as np

from ..arrays import Array
from ..core.parameters import Param
from ..core.task import Task
from ..geometry.alignment import centred, turned_onto
from ..geometry.sketches import principal_coordinates, rough_map
from ..geometry.space import Space

StartKind = Literal["random", "pca", "map"]
Start = Annotated[
    StartKind,
    Param(
        "Where the points begin. A random start usually ends best; the others keep their shape.",
        captions={"pca": "Principal components", "map": "The map on screen"},
        brief={"random": "random start", "pca": "from PCA", "map": "from a map"},
    ),
]
Starts = Annotated[
    int | None,
    Param(
        "Try this many random starts and show the best. Automatic tries more on small data.",
        min=1,
        max=1_000,
        rare=True,
    ),
]
Iterations = Annotated[
    int,
    Param("The most iterations. A run ends sooner if it settles.", min=1, max=100_000, rare=True),
]


def start_coords(task: Task, space: Space, start: StartKind, rng: np.random.Generator) -> Array:
    """A starting map at the scale of `space`, with no two rows on one spot and no flat axis."""
    sample = np.unique(np.linspace(0, len(space) - 1, 64).astype(int))
    distances = space.block(sample, sample)
    # A sparse row's distance from itself can round to more than zero.
    known = (distances > 0) & (sample[:, None] != sample)
    mean = float(distances.mean(where=known)) if known.any() else 1.0
    noise = rng.normal(scale=mean / 2, size=(len(space), task.dims))
    if start == "random":
        return noise
    if start == "pca" or task.start_map is None:
        return principal_coordinates(space, task.dims) + 1e-6 * noise
    unplaced = ~np.isfinite(task.start_map).all(axis=1, keepdims=True)
    if task.pinned is not None:
        return np.where(unplaced, noise, task.start_map + 1e-6 * noise * ~task.pinned[:, None])
    coords = centred(np.where(unplaced, 0, task.start_map))
    coords /= np.abs(coords).max() or 1
    # Another method's map has units of its own.
    on_map = np.linalg.norm(coords[sample, None] - coords[sample], axis=2)[known].sum()
    scale = distances[known].sum() / on_map if on_map else 0
    return coords * scale + noise * np.where(unplaced, 1, 1e-6)


def steadying(task: Task, space: Space) -> Callable[[Array], Array] | None:
    """Turn every frame the same way up: like the starting map, or else like the principal axes."""
    if task.pinned is not None:
        return None
    reference = rough_map(space, task.dims) if task.start_map is None else task.start_map
    reference = np.nan_to_num(reference, posinf=0, neginf=0)
    return partial(turned_onto, reference=reference, weights=space.weights)
