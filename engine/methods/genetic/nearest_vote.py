"""Known classes of rows, and how well a vote of nearest neighbours tells them apart."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Table, dense
from ...errors import LowdimError
from ...geometry.rounding import first_largest
from ...runtime.compiling import fast_kernel, index
from ...runtime.threads import spans
from ...wording import counted, listed

_LEAST_CLASS = 4
_MOST_CODES = 10  # a numeric label with more values than this is a quantity


@dataclass(frozen=True, eq=False)
class Classes:
    target: str
    codes: Array  # from 0, and -1 for a row with no label
    notes: list[str]


def choose_classes(labels: Mapping[str, Array], target: str | None) -> Classes:
    """The classes of the named label, or of the first that has usable ones, groups first."""
    if target is not None and target not in labels:
        raise LowdimError(
            f'There is no label column "{target}".',
            remedy=f"Use one of {listed(list(labels), 10)}.",
            parameter="target",
        )
    refusals = []
    for name in [target] if target else sorted(labels, key=lambda n: labels[n].dtype.kind == "f"):
        try:
            return _classes(name, labels[name])
        except LowdimError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _classes(target: str, values: Array) -> Classes:
    numeric, notes = values.dtype.kind == "f", []
    known = ~np.isnan(values) if numeric else values.astype(str, copy=False) != ""
    values = values[known]
    if numeric and len(np.unique(values)) > _MOST_CODES:
        edges = np.unique(np.quantile(values, [0.25, 0.5, 0.75]))
        values = np.searchsorted(edges[edges < values.max()], values) + 1
        notes.append(f'"{target}" is a quantity, so it was cut into classes at its quartiles.')
    codes, names = np.full(len(known), -1), {}
    codes[known] = np.fromiter(
        (
            names.setdefault(value, len(names))
            for part in spans(len(values), 2**14)
            for value in values[part].tolist()
        ),
        int,
    )
    if len(names) < 2:
        raise LowdimError(
            f'"{target}" has {counted(len(names), "class", "classes")}, '
            "and at least 2 are needed to tell apart.",
            remedy="Choose another label column.",
            parameter="target",
        )
    sizes = np.bincount(codes[known])
    if small := [name for name, size in zip(names, sizes, strict=True) if size < _LEAST_CLASS]:
        raise LowdimError(
            f'Each class of "{target}" needs at least {_LEAST_CLASS} distinct rows, '
            f"which {listed(small)} {'lacks' if len(small) == 1 else 'lack'}.",
            remedy="Merge or remove the small classes, or choose another label column.",
            parameter="target",
        )
    if unknown := int(np.sum(~known)):
        notes.append(f'{counted(unknown, "row")} with no "{target}" took no part in the search.')
    return Classes(target, codes, notes)


def stratified(codes: Array, share: float, least: int, rng: np.random.Generator) -> Array:
    """A mask of a random `share` of each class, and of no fewer than `least` where it has them."""
    order = rng.permutation(np.flatnonzero(codes >= 0))
    order = order[np.argsort(codes[order], kind="stable")]
    sizes, chosen = np.bincount(codes[order]), np.zeros(len(codes), bool)
    turns = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[codes[order]]
    chosen[order] = turns < np.maximum(np.round(share * sizes), least)[codes[order]]
    return chosen


def telling_columns(points: Table, codes: Array, count: int) -> Array:
    """The columns that best separate the classes alone, passing over near copies of those taken."""
    merits = _separation(points, codes).round(9)
    shortlist = np.argsort(-merits, kind="stable")[: 8 * count]
    merits, values = merits[shortlist], dense(points[:, shortlist])
    values = values - values.mean(axis=0)
    values /= np.maximum(np.linalg.norm(values, axis=0), 1e-300)
    novelty, taken = np.ones(len(shortlist)), np.zeros(len(shortlist), bool)
    for _ in range(count):
        best = first_largest(np.where(taken, -1, merits * novelty))
        taken[best], novelty = True, np.minimum(novelty, 1 - (values[:, best] @ values) ** 2)
    return np.sort(shortlist[taken])


def _separation(points: Table, codes: Array) -> Array:
    """For each column, the share of its variance that lies between the classes."""
    from scipy.sparse import csc_array

    sizes, count = np.bincount(codes), len(codes)
    sums = dense(csc_array((np.ones(count), codes, np.arange(count + 1))) @ points)
    common = sums.sum(axis=0) ** 2 / count
    total = (points * points).sum(axis=0) - common
    between = (sums**2 / sizes[:, None]).sum(axis=0) - common
    return np.divide(between, total, out=np.zeros(len(total)), where=total > 1e-12 * common)


def nearest_codes(known: Array, codes: Array, queries: Array | None, k: int) -> Array:
    """The classes of each query's `k` nearest known rows, or of each known row's nearest others.

    Rows are given as columns x rows, in single precision."""
    own = queries is None
    queries = known if queries is None else queries
    rows = np.zeros((queries.shape[1], min(k, known.shape[1] - own)), np.int64)
    _nearest(rows, known, queries, own)
    return codes[rows]


def winners(votes: Array) -> Array:
    """Each row's commonest vote. Of classes that tie, that of the nearest neighbour wins."""
    support = sum(votes == votes[:, [rank]] for rank in range(votes.shape[1]))
    return votes[np.arange(len(votes)), np.argmax(support, axis=1)]


@fast_kernel
def _nearest(rows: Array, known: Array, queries: Array, own: bool) -> None:
    k, count, columns = rows.shape[1], index(known.shape[1]), len(known)
    squared, kept = np.empty(known.shape[1], np.float32), np.empty(k, np.float32)
    for i in range(len(rows)):
        for j in range(count):
            squared[j] = 0
        # Four columns to a pass, as the pass costs more than the arithmetic.
        for f in range(0, columns - 3, 4):
            a, b, c, d = queries[f, i], queries[f + 1, i], queries[f + 2, i], queries[f + 3, i]
            for j in range(count):
                s, t = a - known[f, j], b - known[f + 1, j]
                u, v = c - known[f + 2, j], d - known[f + 3, j]
                squared[j] += s * s + t * t + u * u + v * v
        for f in range(columns - columns % 4, columns):
            a = queries[f, i]
            for j in range(count):
                squared[j] += (a - known[f, j]) * (a - known[f, j])
        if own:
            squared[i] = 1e30
        # The k nearest are no farther than the farthest of the nearest in k separate runs.
        bound, run = np.float32(0), count // index(k)
        for slot in range(k):
            least, start = np.float32(1e30), index(slot) * run
            for j in range(start, start + run):
                least = min(least, squared[j])
            bound, kept[slot] = max(bound, least), 1e31
        for j in range(count):
            if squared[j] <= bound and squared[j] < kept[k - 1]:
                slot = k - 1
                while slot and squared[j] < kept[slot - 1]:
                    kept[slot], rows[i, slot] = kept[slot - 1], rows[i, slot - 1]
                    slot -= 1
                kept[slot], rows[i, slot] = squared[j], j
