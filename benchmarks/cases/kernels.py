"""How near the main kernels are to the machine's limits, on one core"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lowdim.engine.arrays import Array
from lowdim.engine.data.coerce import as_dataset
from lowdim.engine.geometry.geodesics import LANES, Paths
from lowdim.engine.geometry.graph import neighbour_graph
from lowdim.engine.geometry.neighbours import neighbours
from lowdim.engine.geometry.space import Space
from lowdim.engine.optimise.pairs import Pairs
from lowdim.engine.preparing.prepare import prepare
from lowdim.engine.runtime.threads import serial_blas

from ..inputs import fashion, swiss_roll
from ..timing import Row, timed

# In 2-D a pair reads four coordinates, two rates and a target, and writes four coordinates.
_BYTES_A_PAIR = 4 * (4 + 2 + 1 + 4)


def _space(points: Array) -> Space:
    return prepare(as_dataset(points)).space


def _cache_seconds_a_byte() -> float:
    """From adding two arrays that stay in the second-level cache."""
    a, b = np.ones((2, 2**16), np.float32)
    return timed(lambda: [np.add(a, b, out=a) for _ in range(100)], 9)[0] / (300 * a.nbytes)


def _pairs(count: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    pairs = Pairs(_space(swiss_roll(count)), True, rng)
    axes, rates = rng.normal(size=(2, count)).astype(np.float32), np.ones(count, np.float32)
    seconds = timed(partial(pairs.relax, axes, rates, rng.permutation(count), 0.01, 0.01), 9)[0]
    total = count * (count - 1) // 2
    remark = f"{1e9 * seconds / total:.2f} ns a pair"
    in_cache = total * _BYTES_A_PAIR * _cache_seconds_a_byte()
    yield Row(
        f"a pass over the pairs of {count:,} rows",
        seconds,
        "moving its bytes in cache",
        in_cache,
        remark=remark,
    )
    if count > 4_000:
        streamed = timed(np.ones(total, np.float32).max, 9)[0]
        yield Row("the same pass", seconds, "reading its targets from memory", streamed)


def _distances() -> Row:
    space = _space(fashion(5_000)).take(np.arange(5_000), np.float32)
    with serial_blas():
        seconds = timed(partial(space.block, slice(192)), 9)[0]
        product = timed(lambda: space.points[:192] @ space.points.T, 9)[0]
    return Row(
        "distances from 192 to 5,000 fashion rows", seconds, "the matrix product alone", product
    )


def _paths() -> Row:
    space = _space(swiss_roll(5_000))
    graph, sources = neighbour_graph(space, 10), neighbours(space, LANES).rows[0]
    paths = Paths(graph)
    seconds = timed(partial(paths.distances, sources, paths.outward(sources[0])), 9)[0]
    # Any method reads each edge once each way for each source.
    visits = 2 * len(graph.lengths) * LANES
    remark = f"{1e9 * seconds / visits:.2f} ns an edge and source"
    job = f"shortest paths from {LANES} sources, Swiss roll 5,000"
    return Row(
        job,
        seconds,
        "one sweep's bytes in cache",
        4 * visits * _cache_seconds_a_byte(),
        remark=remark,
    )


def rows() -> Iterator[Row]:
    yield from _pairs(2_000)
    yield from _pairs(5_000)
    yield _distances()
    yield _paths()
