"""Distances"""

from collections.abc import Iterator
from functools import partial
from typing import get_args

import numpy as np
from scipy.spatial.distance import pdist

from lowdim.engine.arrays import Array
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.geometry.metrics import Metric
from lowdim.engine.preparing.prepare import prepare

from ..inputs import fashion
from ..timing import Row, timed


def _matrix(points: Array, metric: Metric) -> Array:
    return prepare(as_dataset(points), metric=metric).space.matrix()


def rows() -> Iterator[Row]:
    """Our time includes preparing the rows, and filling both halves of the matrix."""
    counts = np.random.default_rng(16).poisson(1.0, (3_000, 20)).astype(float)
    for points in (counts, fashion(2_000)):
        for metric in get_args(Metric):
            # SciPy has no Gower distance; on numbers it is a scaled Manhattan distance.
            theirs = "cityblock" if metric == "gower" else metric
            given = points != 0 if metric == "jaccard" else points
            seconds = timed(partial(_matrix, points, metric), 3)[0]
            peer_seconds = timed(partial(pdist, given, theirs), 2)[0]
            yield Row(
                f"{metric}, {len(points):,} x {points.shape[1]}", seconds, "pdist", peer_seconds, 1
            )
