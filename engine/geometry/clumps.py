"""Tight clumps of rows, such as repeated measurements, which use up each other's neighbours."""

import numpy as np

from ..arrays import Array
from ..runtime.progress import report
from .landmarks import fixed_sample
from .neighbours import neighbours
from .rounding import rounded_order
from .space import Space

_SAMPLE = 128
_LARGEST = 150  # a group of more rows is a cluster, with a shape of its own
_WIDEST = 0.15  # and so is one that spans more of the usual distance between two rows
_FEWEST = 20  # fewer groups than this are clusters too
# A moat is an empty shell that would hold this many rows if they were scattered at random.
_LIKELY, _SURE, _DEEP = 4, 8, 20
# The share of the rows that must have a sure moat, or else a deep one.
_MANY, _SOME = 0.1, 0.03
# Twice a clump's rows reach this much farther. Those within a lattice's empty shells do not.
_DENSER = 1.7
_CENTRAL = 12  # a row is central if this many of its neighbours are near
_BATCH = 64


def clump_centres(space: Space) -> Array:
    """A central row of each clump, and the rows in none: all rows, if the data has no clumps."""
    return space.remember("clumps", lambda: _centres(space))


def _centres(space: Space) -> Array:
    count = len(space)
    whole = np.arange(count)
    if count < 2 * _FEWEST:
        return whole
    depths, radii = _moats(space)
    clumped = (depths > _SURE).any(axis=1)
    if clumped.mean() < _MANY and (depths > _DEEP).any(axis=1).mean() < _SOME:
        return whole
    # The first moat, as a later one may lie round several clumps.
    first = (depths[clumped] > _LIKELY).argmax(axis=1)
    found = _thinned(space, float(np.median(radii[clumped, first])))
    # A few groups that hold most of the rows are what the data has to show.
    sizes = (depths[clumped] > _SURE).argmax(axis=1) + 2
    many = count * np.sum(1 / sizes) / len(depths) >= _FEWEST
    return found if len(found) >= (_FEWEST if many else max(_FEWEST, count / 3)) else whole


def _moats(space: Space) -> tuple[Array, Array]:
    """For a sample of rows, the shells between each neighbour and the next: how empty, how far.

    Among random points in D dimensions, j log(r[j + 1] / r[j]) is exponential with mean 1 / D,
    where r[j] is the distance to the jth nearest. That holds at any density.
    """
    radii = space.block(fixed_sample(len(space), _SAMPLE)).astype(np.float32)
    radii.sort(axis=1)
    usual = np.median(radii[:, len(space) // 2])
    ranks = np.arange(1, min(_LARGEST, len(space) // 8))
    inner, outer, far = (np.maximum(radii[:, j], 1e-15) for j in (ranks, ranks + 1, 2 * ranks + 2))
    depths = ranks * np.log(outer / inner)
    chance = depths.mean(axis=1, keepdims=True)
    depths /= np.maximum(chance, np.median(chance) + 1e-6)
    depths[(inner > _WIDEST * usual) | (far < _DENSER * inner)] = 0
    return depths, np.sqrt(inner * outer)


def _thinned(space: Space, radius: float) -> Array:
    """Each row in turn, the most central first, stands for those left within `radius` of it."""
    spread = np.square(np.minimum(neighbours(space, _CENTRAL).distances, radius)).sum(axis=1)
    waiting = rounded_order(spread / radius**2)
    centres = []
    while len(waiting):
        report("Finding clumps", 1 - len(waiting) / len(space))
        within = space.block(waiting[:_BATCH], waiting) <= radius
        free = np.ones(len(waiting), bool)
        for turn, reached in enumerate(within):
            if free[turn]:
                centres.append(waiting[turn])
                free &= ~reached
                free[turn] = False
        waiting = waiting[free]
    return np.sort(centres)
