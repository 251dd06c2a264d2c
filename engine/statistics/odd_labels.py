"""Ranking the rows whose label disagrees with their neighbours' in the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..errors import LowdimError
from ..geometry.neighbours import Neighbours, neighbours
from ..preparing.prepare import Prepared, prepare
from ..runtime.progress import report
from ..runtime.progress_bar import progress_bar
from ..runtime.threads import serial_blas, spans
from ..wording import listed

_NEIGHBOURS = 15


@dataclass(frozen=True, eq=False)
class OddLabels:
    """The rows whose neighbours favour another group than their own, the oddest first."""

    rows: Array
    suggested: list[str]
    support: Array  # the suggested group's share of the neighbours' vote
    own_support: Array  # that of the row's own group
    compared: int  # how many rows had a label and neighbours


@progress_bar()
def odd_labels(data: Any, label: str, *, k: int = _NEIGHBOURS, **settings: Any) -> OddLabels:
    """Rank the rows that may be mislabelled, by a vote of their `k` nearest labelled rows.

    `settings` prepare the data as they do for `embed`: `metric`, `scale`, `steps` and the like.

    >>> sorted(set(odd_labels(sample("iris"), "species").suggested))
    ['versicolor', 'virginica']
    """
    data = dataset_for(data, settings)
    settings.pop("transpose", None)
    _groups_of(data, label)
    return odd_labels_in(prepare(data, **settings), data, label, k)


@serial_blas()
def odd_labels_in(prepared: Prepared, data: Dataset, label: str, k: int = _NEIGHBOURS) -> OddLabels:
    from scipy.sparse import csr_array

    if not isinstance(k, int | np.integer) or k < 1:
        raise LowdimError(f"{k} neighbours cannot vote.", remedy="Use 1 or more.", parameter="k")
    names, codes = _groups_of(data, label)
    rows = np.flatnonzero((codes >= 0) & (prepared.rows.targets >= 0))
    # A point stands for a row and its duplicates. Only those that have a label take part.
    labelled, points = np.unique(prepared.rows.targets[rows], return_inverse=True)
    if len(labelled) < 3:
        raise LowdimError(
            f'Fewer than 3 distinct rows have a value of "{label}".', remedy="Choose another label."
        )
    space = (
        prepared.space if len(labelled) == len(prepared.space) else prepared.space.take(labelled)
    )
    codes, k = codes[rows], min(k, max(2, len(labelled) // 4))
    near, sizes = neighbours(space, k), np.bincount(codes, minlength=len(names))
    copies, weights = np.bincount(points), _weights(near)
    links = csr_array(
        (weights.ravel(), near.rows.ravel(), np.arange(0, weights.size + 1, k)), (len(space),) * 2
    )
    # A small group cannot fill a neighbourhood, so it needs fewer votes to hold its own.
    reach = np.minimum(1, (sizes[codes] - 1) / k)

    def poll(trust: Array) -> tuple[Array, Array, Array, Any]:
        says = trust / copies[points]
        ballots = csr_array((says, (points, codes)), (len(space), len(names)))
        return *_vote(links, ballots, points, codes, says), ballots

    def held(shares: Array, among: Array | slice = slice(None)) -> Array:
        return np.divide(shares, reach[among], out=np.zeros(len(shares)), where=reach[among] > 0)

    # In a second round, a neighbour that is itself odd has less say.
    own, _, support, _ = poll(np.ones(len(rows)))
    own, rival, support, ballots = poll(0.2 + 0.8 * (held(own) / support.clip(1e-9)).clip(0, 1))
    odd = np.flatnonzero(support > held(own) * (1 + 1e-9))
    # Where two groups mingle, some of the neighbours' neighbours are of the row's own.
    own_beyond, rival_beyond = _votes_beyond(links, ballots, points[odd], codes[odd], rival[odd])
    oddness = (support[odd] + rival_beyond) / (held(own[odd] + own_beyond, odd) + 0.07)
    # The neighbours of an outlying row say less about it, as it is like none of them.
    radii = np.nan_to_num(near.distances, posinf=0).mean(axis=1, dtype=float)
    closeness = (links @ radii / np.maximum(radii, 1e-300)).clip(0, 1)[points[odd]]
    odd = odd[np.argsort(-(oddness * closeness**3).round(9), kind="stable")]
    suggested = [names[code] for code in rival[odd]]
    return OddLabels(rows[odd], suggested, support[odd], own[odd], len(rows))


def group_labels(data: Dataset) -> list[str]:
    """The labels that put rows in groups, as against naming them or measuring something."""
    step = len(data) // 5_000 + 1
    found = []
    for title, values in data.labels.items():
        if isinstance(values[0], str):
            some = list(filter(None, values[::step]))
            if 0 < len(set(some)) <= max(2, len(some) / 2):
                found.append(title)
    return found


def _groups_of(data: Dataset, label: str) -> tuple[list[str], Array]:
    if label not in (choices := group_labels(data)):
        raise LowdimError(
            f'"{label}" is not a label that puts the rows in groups.',
            remedy=f"Choose {listed(choices, 8)}." if choices else "Add one from a file.",
            parameter="label",
        )
    values = data.labels[label]
    names = sorted(set(values) - {""})
    code_of = {name: code for code, name in enumerate(names)} | {"": -1}
    return names, np.fromiter(map(code_of.__getitem__, values), np.intp, len(values))


def _weights(near: Neighbours) -> Array:
    """Nearer neighbours count for more. One at an unknown distance has no vote."""
    known = np.isfinite(near.distances)
    weights = known / np.sqrt(np.arange(1, known.shape[1] + 1) + 2)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def _vote(
    links: Any, ballots: Any, points: Array, codes: Array, own_ballots: Array
) -> tuple[Array, Array, Array]:
    """For each row: its own group's share of the vote, the best other group, and that one's."""
    own, rival, support = np.empty(len(points)), np.empty(len(points), int), np.empty(len(points))
    for part in spans(len(points), 2**20 // max(16, ballots.shape[1])):
        report("Comparing labels", part.start / len(points))
        places = np.arange(part.stop - part.start), codes[part]
        # Its duplicates vote too, and many of them outweigh all other neighbours.
        duplicates = ballots[points[part]].toarray()
        duplicates[places] -= own_ballots[part]
        votes = (links[points[part]] @ ballots).toarray() + 2 * duplicates.clip(0)
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
        own[part] = votes[places]
        votes[places] = 0
        rival[part], support[part] = votes.argmax(axis=1), votes.max(axis=1)
    return own, rival, support


def _votes_beyond(links: Any, ballots: Any, points: Array, *groups: Array) -> list[Array]:
    """For each point, these groups' shares of the vote of its neighbours' neighbours."""
    shares = [np.empty(len(points)) for _ in groups]
    for part in spans(len(points), 2**20 // max(256, ballots.shape[1])):
        report("Comparing labels")
        votes = (links[points[part]] @ links @ ballots).toarray()
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
        for share, codes in zip(shares, groups, strict=True):
            share[part] = votes[np.arange(len(votes)), codes[part]]
    return shares
