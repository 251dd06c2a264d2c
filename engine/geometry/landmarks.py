"""Choosing the rows that stand for a data set too large to map exactly."""

from functools import lru_cache

import numpy as np

from ..arrays import Array, is_sparse
from ..linalg.pca import project
from ..runtime.progress import report
from ..runtime.threads import in_parallel, spans
from .space import PointSpace, Space

_SKETCH_COLUMNS = 32
_SCOUTS = 128  # the part of the sample that each row's distance is measured to
_CANDIDATES = 4_000  # the farthest rows, among which the far landmarks are chosen


def choose_landmarks(space: Space, count: int, rng: np.random.Generator) -> Array:
    """Mostly a random sample, which keeps the data's proportions, with a twentieth taken from
    the rows farthest from it, so that a small, far cluster is not lost."""
    far_count = count // 20
    # Sorting by these keys samples without replacement, in proportion to weight.
    keys = rng.exponential(size=len(space)) / space.weights
    sample = np.argpartition(keys, count - far_count - 1)[: count - far_count]
    if not far_count or space.has_gaps:
        return np.sort(np.argpartition(keys, count - 1)[:count])
    sketch = _sketch(space, rng)
    scouts = sketch.take(rng.choice(sample, min(_SCOUTS, len(sample)), replace=False), np.float32)

    def to_scouts(rows: slice) -> Array:
        return scouts.reach(sketch.describe(rows)).min(axis=1)

    gaps = np.concatenate(in_parallel(to_scouts, spans(len(space), 2_048), "Choosing landmarks"))
    gaps[sample] = -1
    most = min(max(_CANDIDATES, far_count), len(space) - len(sample))
    candidates = np.sort(np.argpartition(-gaps, most - 1)[:most])
    far = farthest_first(sketch.take(candidates, np.float32), far_count, gaps[candidates])
    return np.sort(np.concatenate([sample, candidates[far]]))


def farthest_first(space: Space, count: int, gaps: Array) -> Array:
    """Rows that are each the farthest from those before, given how far they are to begin with."""
    gaps, chosen = gaps.copy(), np.empty(count, np.int64)
    for turn in range(count):
        report("Choosing landmarks", turn / count)
        row = chosen[turn] = gaps.argmax()
        np.minimum(gaps, space.block(slice(None), slice(row, row + 1))[:, 0], out=gaps)
        gaps[row] = -1
    return chosen


def _sketch(space: Space, rng: np.random.Generator) -> Space:
    """Few random directions are enough to tell far from near."""
    points = space.points
    if points is None or (points.shape[1] <= 2 * _SKETCH_COLUMNS and not is_sparse(points)):
        return space
    directions = rng.standard_normal((points.shape[1], _SKETCH_COLUMNS))
    sketched = project(points, np.zeros(points.shape[1]), directions)
    return PointSpace(sketched, "euclidean", space.weights)


@lru_cache(16)
def fixed_sample(count: int, most: int) -> Array:
    """A fixed sample: evenly spaced rows could all fall on one line of a grid."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
