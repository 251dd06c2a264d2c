"""Comparing the order of each row's neighbours in the data and on the map, a block at a time.

A distance and its row's number make one 64-bit key, so a plain sort of the keys gives the order.
Distances that agree to ten digits are tied, and a tie goes to the earlier row in both spaces.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry.ranks import QM_WIDE, topology_qm
from ..runtime.compiling import index, kernel

KEYS = ("trustworthiness", "continuity", "rnx_auc", "topology_qm")
_ROW_BITS = 20
_ROW_MASK = 2**_ROW_BITS - 1
TIED = 2.0 ** (_ROW_BITS - 53)  # the relative gap that a key cannot see
# For more neighbours than this, sorting a row is quicker than counting each one's rank.
MOST_COUNTED = 32


@dataclass(frozen=True, eq=False)
class Tally:
    rows: int
    pairs: int = 0  # each counted from both of its rows
    intrusion: int = 0  # over the map's neighbours, the sum of their ranks in the data beyond k
    extrusion: int = 0  # the same the other way round
    qm: float = 0.0  # the sum over rows
    shared: Array | None = None  # how many pairs have each larger of their two ranks


def tally(in_data: Array, on_map: Array, k: int, wanted: Collection[str]) -> Tally:
    """Count what the wanted measures need. This overwrites both blocks."""
    data_keys, map_keys = in_data.view(np.uint64), on_map.view(np.uint64)
    pairs, (rows, width) = _to_keys(data_keys), in_data.shape
    _to_keys(map_keys)
    intrusion, extrusion, shared, qm = 0, 0, None, 0.0
    ordered = "rnx_auc" in wanted or k > MOST_COUNTED
    if ordered:
        data_keys.sort()
        map_keys.sort()
        shared = np.zeros(width, np.int64)
        intrusion, extrusion = _compare_orders(data_keys, map_keys, k, shared)

    def nearest(keys: Array, count: int) -> Array:
        return (keys[:, :count] if ordered else _least(keys, count)) & _ROW_MASK

    if "trustworthiness" in wanted and not ordered:
        intrusion = _ranks_beyond(data_keys, nearest(map_keys, k))
    if "continuity" in wanted and not ordered:
        extrusion = _ranks_beyond(map_keys, nearest(data_keys, k))
    if "topology_qm" in wanted and width > QM_WIDE:
        qm = rows * topology_qm(nearest(data_keys, QM_WIDE), nearest(map_keys, QM_WIDE))
    return Tally(rows, pairs, intrusion, extrusion, qm, shared)


def nearest_in(distances: Array, k: int) -> Array:
    """Each row's `k` nearest columns. This overwrites the block."""
    keys = distances.view(np.uint64)
    _to_keys(keys)
    return _least(keys, k) & _ROW_MASK


def rank_scores(tallies: Sequence[Tally], k: int) -> tuple[dict[str, float], tuple[Array, Array]]:
    """The measures by key, and the R_NX curve. Only those that were tallied mean anything."""
    count = sum(each.rows for each in tallies)
    others = round(sum(each.pairs for each in tallies) / count)  # fewer if pairs are missing
    worst = count * k * (2 * others - 3 * k + 1) / 2 if 0 < 2 * k <= others else np.nan
    sizes, curve = np.arange(1, 1), np.empty(0)
    if counts := [each.shared for each in tallies if each.shared is not None]:
        sizes = np.arange(1, others)
        kept = np.cumsum(np.sum(counts, axis=0))[: len(sizes)] / (count * sizes)
        curve = (others * kept - sizes) / (others - sizes)
    scores = {
        "trustworthiness": 1 - sum(each.intrusion for each in tallies) / worst,
        "continuity": 1 - sum(each.extrusion for each in tallies) / worst,
        "rnx_auc": np.average(curve, weights=1 / sizes) if len(sizes) else np.nan,
        "topology_qm": sum(each.qm for each in tallies) / count if others >= QM_WIDE else np.nan,
    }
    return scores, (sizes, curve)


@kernel
def _to_keys(bits: Array) -> int:
    """Returns the number of pairs. What is no pair is negative, and so sorts last."""
    pairs = index(0)
    for i in range(len(bits)):
        for j in range(index(bits.shape[1])):
            pairs += index(1) - (bits[i, j] >> index(63))
            rounded = (bits[i, j] + index(2 ** (_ROW_BITS - 1))) >> index(_ROW_BITS)
            bits[i, j] = rounded << index(_ROW_BITS) | j
    return np.int64(pairs)  # type: ignore


@kernel
def _least(keys: Array, count: int) -> Array:
    """Each row's smallest keys, in order."""
    least, width = np.empty((len(keys), count), np.uint64), keys.shape[1]
    for i in range(len(keys) if count else 0):
        bound = ~index(0)
        for place in range(count):
            least[i, place] = bound
        for left in range(0, width, 32):
            first, last, smallest = index(left), index(min(left + 32, width)), bound
            for j in range(first, last):
                smallest = min(smallest, keys[i, j])
            for j in range(first, last if smallest < bound else first):
                if keys[i, j] < bound:
                    place = count - 1
                    while place > 0 and least[i, place - 1] > keys[i, j]:
                        least[i, place] = least[i, place - 1]
                        place -= 1
                    least[i, place] = keys[i, j]
                    bound = least[i, count - 1]
    return least


@kernel
def _ranks_beyond(keys: Array, chosen: Array) -> int:
    total, k = 0, chosen.shape[1]
    for i in range(len(keys)):
        for turn in range(k):
            key, rank = keys[i, chosen[i, turn]], 1
            for j in range(index(keys.shape[1])):
                rank += keys[i, j] < key
            total += max(0, rank - k)
    return total


@kernel
def _compare_orders(data_keys: Array, map_keys: Array, k: int, shared: Array) -> tuple[int, int]:
    width = data_keys.shape[1]
    data_ranks, intrusion, extrusion = np.empty(width, np.int32), 0, 0
    for i in range(len(data_keys)):
        for rank in range(width):
            data_ranks[data_keys[i, index(rank)] & index(_ROW_MASK)] = rank
        for rank in range(width):
            other = int(data_ranks[map_keys[i, index(rank)] & index(_ROW_MASK)])
            shared[index(max(rank, other))] += 1
            if rank < k <= other:
                intrusion += other + 1 - k
            elif other < k <= rank:
                extrusion += rank + 1 - k
    return intrusion, extrusion
