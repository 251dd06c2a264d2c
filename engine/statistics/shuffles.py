"""The shuffles that a design allows, and the p-value that they give."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Array
from ..core.parameters import Param, Parameter
from ..core.request import SHARED
from ..runtime.threads import in_parallel, serial_blas, spans
from .designs import Design, subject_codes
from .terms import Term

USUAL_PERMUTATIONS = 999
LEVEL = 0.05  # of significance
MOST_ROWS = 10_000
_PERMUTATIONS = Parameter(
    "permutations", int, USUAL_PERMUTATIONS, Param("Shuffles.", min=1, max=1_000_000)
)
# So few arrangements are all tried, however few permutations were asked for.
_FEW, _FEW_ROWS = 5_040, 500
_MOST_LISTED_CELLS = 2**24
_KEPT_OF_A_GROUP = 20

# A shuffle gives each row the number of the row whose label it takes. A statistic takes a stack.
Statistic = Callable[[Array], Array]


@dataclass(frozen=True)
class Chance:
    """The result of a permutation test."""

    p: float
    tried: int
    is_exact: bool  # every arrangement was tried
    least: float  # the lowest p that these shuffles can give


@dataclass(frozen=True, eq=False)
class Shuffler:
    design: Design
    permutations: int
    seed: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "permutations", _PERMUTATIONS.checked(self.permutations))
        object.__setattr__(self, "seed", SHARED["seed"].checked(self.seed))

    def test(
        self, statistic: Statistic, classes: Array, tolerance: float = 1e-10, width: int = 1
    ) -> Chance:
        """How often a shuffle does as well as the rows in their own order, to within `tolerance`.

        Exchanging rows of one class changes nothing. A shuffle needs `width` numbers for each row.
        """
        count = len(classes)
        unit_of = subject_codes(self.design.units, count)
        firsts = np.unique(unit_of, return_index=True)[1]
        blocks = subject_codes(self.design.blocks, count)[firsts] if self.design.blocks else None
        most = max(self.permutations + 1, _FEW if count <= _FEW_ROWS else 0)
        listed = _every_order(classes[firsts], blocks, min(most, _MOST_LISTED_CELLS // count))
        tried = self.permutations if listed is None else len(listed)

        def measure(part: slice) -> Array:
            if listed is None:
                rng = np.random.default_rng([self.seed, part.start])
                orders = _random_orders(rng, part.stop - part.start, len(firsts), blocks)
            else:
                orders = listed[part]
            return statistic(firsts[orders][:, unit_of] if self.design.units else orders)

        batch = int(np.clip(2**21 // (count * width), 1, 125 if count > _FEW_ROWS else 1_000))
        with serial_blas():
            observed = float(statistic(np.arange(count)[None])[0])
            found = np.concatenate(in_parallel(measure, spans(tried, batch), "Shuffling"))
        margin = tolerance * max(abs(observed), float(np.median(np.abs(found))))
        as_high = np.count_nonzero(found >= observed - margin)
        if listed is None:
            return Chance((int(as_high) + 1) / (tried + 1), tried, False, 1 / (tried + 1))
        return Chance(
            int(as_high) / tried, tried, True, float(np.mean(found >= found.max() - margin))
        )


def _random_orders(rng: np.random.Generator, many: int, count: int, blocks: Array | None) -> Array:
    # Sorting random keys with the numbers in their low bits is quicker than NumPy's shuffle.
    bits = np.uint64(count.bit_length())
    keys = rng.bit_generator.random_raw((many, count)) >> np.uint64(2 * bits) << bits
    keys |= np.arange(count, dtype=np.uint64)
    if blocks is not None:
        keys |= blocks.astype(np.uint64) << (np.uint64(64) - bits)
    keys.sort(axis=1)
    keys &= (np.uint64(1) << bits) - np.uint64(1)
    orders = keys.view(np.int64)
    return orders if blocks is None else orders[:, np.argsort(np.argsort(blocks, kind="stable"))]


def _every_order(classes: Array, blocks: Array | None, most: int) -> Array | None:
    """One order for each distinct arrangement of the classes, or None if they pass `most`."""
    blocks = np.zeros(len(classes), int) if blocks is None else blocks
    cells = np.unique(blocks * (classes.max() + 1) + classes, return_counts=True)[1]
    size = sum(math.lgamma(count + 1) for count in np.bincount(blocks).tolist())
    size -= sum(math.lgamma(count + 1) for count in cells.tolist())
    if size > math.log(most + 0.5):
        return None
    orders = np.arange(len(classes), dtype=np.int32)[None]
    for block in np.unique(blocks):
        members = np.flatnonzero(blocks == block)
        if len(found := np.unique(classes[members])) == 1:
            continue
        kinds = sorted((members[classes[members] == one] for one in found), key=len)
        own = _arrangements(kinds)
        orders = np.repeat(orders, len(own), axis=0)
        orders[:, members] = np.tile(own, (len(orders) // len(own), 1))
    return orders


def _arrangements(kinds: list[Array]) -> Array:
    """Every way to interleave these lists, each in its own order."""
    first, *rest = kinds
    if not rest:
        return first[None]
    others = _arrangements(rest)
    joined = np.hstack([np.tile(first, (len(others), 1)), others])
    places = np.array(list(combinations(range(joined.shape[1]), len(first))))
    is_other = np.ones((len(places), joined.shape[1]), bool)
    np.put_along_axis(is_other, places, False, axis=1)
    return joined[:, is_other.argsort(kind="stable").argsort()].reshape(-1, joined.shape[1])


def holm(p_values: Array) -> Array:
    """Holm's correction for testing all of these. NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def enough_for_holm(permutations: int, tests: int) -> int:
    """With too few shuffles, no corrected p could be significant."""
    return max(permutations, min(40 * tests, 10_000) - 1)


def sample_of(term: Term, design: Design, seed: int) -> Array:
    """The rows to test: all, or about `MOST_ROWS` with small subjects whole and no group lost."""
    count = len(term.values)
    if count <= MOST_ROWS:
        return np.arange(count)
    subject = design.subject
    is_whole = subject is not None and subject.sizes.max() <= MOST_ROWS / 100
    codes = subject_codes(subject if is_whole else None, count)
    turns = np.random.default_rng(seed).permutation(codes.max() + 1)[codes]
    if term.groups is not None and len(term.groups) * _KEPT_OF_A_GROUP <= MOST_ROWS / 4:
        for code in np.flatnonzero(term.sizes * MOST_ROWS / count < _KEPT_OF_A_GROUP):
            members = np.flatnonzero(term.values == code)
            turns[members[np.argsort(turns[members])[:_KEPT_OF_A_GROUP]]] = -1
    return np.flatnonzero(turns < np.partition(turns, MOST_ROWS)[MOST_ROWS])
