"""Sorting rows into groups by any variable, in the order that a legend lists them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.data.dataset import Dataset
from ....engine.data.ordering import group_order
from ....engine.wording import readable
from .looks import Look, Looks, look_of
from .variables import Variable, remembered, values_of

BLANK, OTHERS = "", "\x1fothers"  # the keys of the groups that are no value's
MOST_GROUPS = 20_000
_CHUNK = 10_000  # Between chunks the window's thread gets its turn.


@dataclass(frozen=True, eq=False)
class Grouping:
    codes: Array  # each row's place among the groups
    keys: Sequence[str]  # their values in the data
    names: Sequence[str]
    ungrouped: int = 0  # how many of the last stand for the rarest values, or for blanks

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.keys))

    def with_look(self, look: Look) -> "Grouping":
        found = self._ordered(look.order) if look.order else self
        if not look.names:
            return found
        return replace(found, names=list(map(look.names.get, found.keys, found.names)))

    def _ordered(self, order: Sequence[str]) -> "Grouping":
        ranks, real = {key: rank for rank, key in enumerate(order)}, len(self.keys) - self.ungrouped
        places = sorted(range(real), key=lambda place: ranks.get(self.keys[place], len(order)))
        places += range(real, len(self.keys))
        return Grouping(
            np.argsort(places).astype(np.int32)[self.codes],
            [self.keys[place] for place in places],
            [self.names[place] for place in places],
            self.ungrouped,
        )


def grouping_of(
    data: Dataset, variable: Variable, looks: Looks, most: int = MOST_GROUPS
) -> Grouping | None:
    """None if the data has no such variable. The slow part is done once."""
    if (values := values_of(data, variable)) is None:
        return None
    order = data.orders.get(variable[1], ())
    found = remembered(data, (variable, most), lambda: grouped(values, order, most))
    return found.with_look(look_of(looks, variable))


def ranks_of(data: Dataset, variable: Variable, looks: Looks) -> Array | None:
    """A float for each row that puts it in order, and NaN for a blank."""
    if (values := values_of(data, variable)) is None:
        return None
    if not isinstance(values[0], str):
        return np.asarray(values, float)
    grouping = grouping_of(data, variable, looks, len(data))
    assert grouping
    is_blank = grouping.codes >= len(grouping.keys) - grouping.ungrouped
    return np.where(is_blank, np.nan, grouping.codes)


def grouped(values: Any, order: Sequence[str] = (), most: int = MOST_GROUPS) -> Grouping:
    """Into `most` groups, and blanks. Past that, numbers go by range and rare texts are pooled."""
    if isinstance(values[0], str):
        return _by_text(values, order, most)
    return _by_number(values if isinstance(values, np.ndarray) else np.array(values, float), most)


def _by_text(values: Sequence[Any], order: Sequence[str], most: int) -> Grouping:
    met: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(len(values), np.int32)
    for start in range(0, len(values), _CHUNK):
        part = values[start : start + _CHUNK]
        codes[start : start + _CHUNK] = np.fromiter(map(met.__getitem__, part), np.int32)
    texts = list(met)
    # A program's table may have None or NaN among its texts.
    is_real = np.array([isinstance(text, str) and text != BLANK for text in texts])
    real = np.flatnonzero(is_real)
    largest = real[np.argsort(-np.bincount(codes)[real], kind="stable")]
    kept = largest if len(real) <= most else largest[: most - 1]
    keys = group_order([texts[place] for place in kept], order)
    names, places = list(keys), np.full(len(texts), len(keys), np.int32)
    places[[met[key] for key in keys]] = np.arange(len(keys))
    if len(kept) < len(real):
        keys.append(OTHERS)
        names.append(f"{len(real) - len(kept):,} others")
    if len(real) < len(texts):
        places[~is_real] = len(keys)
        keys.append(BLANK)
        names.append("(blank)")
    return Grouping(places[codes], keys, names, len(keys) - len(kept))


def _by_number(values: Array, most: int) -> Grouping:
    is_known = np.isfinite(values)
    known = np.sort(values[is_known]) + 0.0  # Adding zero makes -0 plain 0.
    starts = np.unique(known)
    if len(starts) <= most:
        keys = [str(value).removesuffix(".0") for value in starts]
    else:
        ranges = min(most, 4)
        starts = np.unique(known[np.arange(ranges) * len(known) // ranges])
        if len(starts) < ranges:  # Most rows have one value, such as 0, which then stands alone.
            rest = known[known > starts[-1]]
            more = min(ranges - len(starts), len(rest))
            starts = np.union1d(starts, rest[np.arange(more) * len(rest) // max(more, 1)])
        ends = known[np.append(np.searchsorted(known, starts[1:]), len(known)) - 1]
        keys = _range_names(starts.tolist(), ends.tolist())
    codes = (np.searchsorted(starts, values, "right") - 1).astype(np.int32)
    if is_known.all():
        return Grouping(codes, keys, keys)
    codes[~is_known] = len(keys)
    return Grouping(codes, [*keys, BLANK], [*keys, "(blank)"], 1)


def distinct_texts(values: Sequence[float]) -> list[str]:
    """With as few digits as tell the values apart."""
    texts: list[str] = []
    for digits in range(3, 18):
        texts = [readable(value, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    # A year reads better with no comma.
    return [text.replace(",", "") for text in texts] if max(map(abs, values)) < 1e4 else texts


def _range_names(starts: list[float], ends: list[float]) -> list[str]:
    texts = distinct_texts(starts + ends)
    pairs = zip(texts[: len(starts)], texts[len(starts) :], strict=True)
    return [start if start == end else f"{start} to {end}" for start, end in pairs]
