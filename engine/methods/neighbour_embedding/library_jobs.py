"""The calls to openTSNE and umap-learn. They run in the child process, which alone imports them."""

import numpy as np

from ...arrays import Array
from ...runtime.child import Emit

EXAGGERATED_ITERATIONS = 250
ITERATIONS_A_FRAME = 10


def run_tsne(
    emit: Emit,
    rows: Array,
    distances: Array,
    start: Array,
    perplexity: Array,
    iterations: Array,
    threads: Array,
) -> None:
    """Emits the map and its divergence every few iterations, and at the end."""
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    def show(_iteration: int, divergence: float, coords: Array) -> None:
        emit(coords=np.asarray(coords), divergence=divergence)

    known = PrecomputedNeighbors(rows, distances)
    affinities = PerplexityBasedNN(
        knn_index=known, perplexity=perplexity.item(), n_jobs=int(threads)
    )
    dims = start.shape[1]
    result = TSNE(
        n_components=dims,
        early_exaggeration_iter=EXAGGERATED_ITERATIONS,
        n_iter=int(iterations),
        # The interpolated gradient exists only for one and two dimensions.
        negative_gradient_method="auto" if dims < 3 else "bh",
        callbacks=show,
        callbacks_every_iters=ITERATIONS_A_FRAME,
        n_jobs=int(threads),
    ).fit(affinities=affinities, initialization=start)
    show(0, result.kl_divergence, result)


def run_umap(
    emit: Emit,
    rows: Array,
    distances: Array,
    sketch: Array,
    min_dist: Array,
    epochs: Array,
    seed: Array,
) -> None:
    """Emits the map. With the neighbours given, `sketch` serves only to lay out its start."""
    from ...runtime.compiling import make_caches_optional

    make_caches_optional()
    from umap.umap_ import UMAP

    model = UMAP(
        n_neighbors=rows.shape[1],
        n_components=sketch.shape[1],
        min_dist=float(min_dist),
        n_epochs=int(epochs),
        random_state=int(seed),
        precomputed_knn=(rows, distances),
    )
    emit(coords=model.fit_transform(sketch))
