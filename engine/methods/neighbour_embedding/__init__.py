"""t-SNE and UMAP: their own libraries, fed from Lowdim's neighbours."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from ...arrays import Array
from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.neighbours import neighbour_count, neighbours
from ...geometry.rounding import snapped
from ...geometry.sketches import principal_coordinates, rough_map
from ...placement.consensus import ByConsensus
from ...runtime.child import in_child
from ...runtime.threads import THREADS
from .library_jobs import EXAGGERATED_ITERATIONS, ITERATIONS_A_FRAME, run_tsne, run_umap

_THREADED_ROWS = 500


@method(
    "tsne",
    "t-SNE",
    family="Neighbour embedding",
    reference="van der Maaten & Hinton 2008, through openTSNE",
    objective="KL divergence",
    dims=(1, 3),
    exact_rows=20_000,
    landmarks=10_000,
)
def tsne(
    task: Task,
    *,
    perplexity: Annotated[
        float | None,
        Param(
            "About how many neighbours each row attends to. Automatic is 30, or less on few rows.",
            min=1,
            max=1_000,
        ),
    ] = None,
    iterations: Annotated[
        int,
        Param(
            "Iterations after the first 250, in which the groups form.",
            min=1,
            max=100_000,
            rare=True,
        ),
    ] = 500,
) -> Iterator[Layout]:
    """Shows groups most clearly. Their sizes, and the gaps between them, mean little.

    It turns distances into chances of being neighbours, and moves the rows until the map's chances
    match the data's, by their Kullback-Leibler divergence. It starts from the principal axes.
    """
    task.require_rows(4, "t-SNE")
    others = len(task.space) - 1
    if perplexity is not None and perplexity > others / 3:
        raise LowdimError(
            f"A perplexity of {perplexity:g} needs three times as many neighbours for each row, "
            f"but the data has {others + 1:,} distinct rows.",
            remedy=f"Use at most {others // 3:,}, or leave the perplexity on automatic.",
            parameter="perplexity",
        )
    perplexity = task.chosen["perplexity"] = perplexity or min(30.0, others / 3)
    near, start = neighbours(task.space, min(others, round(3 * perplexity))), _sketch(task)
    start += task.rng().normal(scale=0.01, size=start.shape)
    # Each row's chances ignore the scale of its distances, but the search for them does not.
    distances = near.distances / np.maximum(near.distances.mean(axis=1, keepdims=True), 1e-100)
    frames = in_child(
        run_tsne,
        "t-SNE",
        rows=near.rows,
        distances=distances.astype(np.float32),
        start=1e-4 * start,
        perplexity=perplexity,
        iterations=iterations,
        threads=THREADS if others > _THREADED_ROWS else 1,
    )
    count = EXAGGERATED_ITERATIONS // ITERATIONS_A_FRAME + iterations // ITERATIONS_A_FRAME + 1
    for turn, frame in enumerate(frames, start=1):
        # The library's threads add up the divergence in no fixed order.
        divergence = partial(float, np.float32(frame["divergence"]))
        yield Layout(frame["coords"], ByConsensus(), divergence, progress=turn / count)


@method(
    "umap",
    "UMAP",
    family="Neighbour embedding",
    reference="McInnes, Healy & Melville 2018, through umap-learn",
    exact_rows=20_000,
    landmarks=10_000,
)
def umap(
    task: Task,
    *,
    k: Annotated[
        int | None,
        Param(
            "The rows in each neighbourhood, its own among them. More show broader structure.",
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
            "Passes over the links. Automatic is 500, or 200 on many rows.",
            min=11,
            max=100_000,
            rare=True,
        ),
    ] = None,
) -> Layout:
    """Like t-SNE, with tighter groups and quicker on many rows. Its distances mean little too.

    It weighs the links to each row's nearest neighbours, and lays that graph out by pulling linked
    rows together and pushing random ones apart. The first run after installing compiles the
    library, which can take a minute.
    """
    task.require_rows(task.dims + 3, "UMAP")
    count = len(task.space)
    k = task.chosen["k"] = neighbour_count(k, 15, task.space)
    epochs = task.chosen["epochs"] = epochs or (500 if count <= 10_000 else 200)
    near = neighbours(task.space, k - 1)
    distances = near.distances / (np.median(near.distances) or 1)
    (result,) = in_child(
        run_umap,
        "UMAP",
        rows=np.column_stack([np.arange(count), near.rows]).astype(np.int32),
        distances=np.column_stack([np.zeros(count), distances]).astype(np.float32),
        sketch=_sketch(task).astype(np.float32),
        min_dist=min_dist,
        epochs=epochs,
        seed=task.seed,
    )
    return Layout(result["coords"].astype(float), ByConsensus())


def _sketch(task: Task) -> Array:
    """The principal coordinates or a cheap likeness, with a first axis of unit spread."""
    space = task.space
    coords = (principal_coordinates if space.euclidean else rough_map)(space, task.dims)
    return snapped(coords / (coords[:, 0].std() or 1))
