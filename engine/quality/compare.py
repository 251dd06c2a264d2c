"""Trying many methods on one data set."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.embedding import Embedding
from ..core.parameters import checked_values
from ..core.registry import Method, all_methods, find_method
from ..core.request import PREPARING, SHARED, make_request, preparation_settings, row_numbers
from ..core.run import start_run
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..data.tabular import Columns, Tabular, record_columns
from ..errors import LowdimError
from ..preparing.cache import PreparedCache
from ..runtime.faults import explained
from ..runtime.progress_bar import progress_bar
from ..wording import counted, listed
from .assess import assess
from .measures import MEASURES
from .sweep import refusal_of

# The measure by which a map is recommended for each aim.
DECIDING = {"distances": "sammon_stress", "neighbourhoods": "rnx_auc"}


class Entry(NamedTuple):
    method: str
    outcome: Embedding | str  # the map, or why there is none
    scores: dict[str, float]  # empty if there is no map
    seconds: float


class Recommendation(NamedTuple):
    """Names as they were given; None where nothing could be scored."""

    distances: Any
    neighbourhoods: Any


class Comparison(Iterator[Entry], Tabular):
    """Gives each method's entry as it is done. As a frame, a line for each with its measures."""

    def __init__(self, coming: Iterator[Entry], count: int) -> None:
        self._coming, self._count = coming, count
        self._done: list[Entry] = []

    @progress_bar()
    def __next__(self) -> Entry:
        self._done.append(next(self._coming))
        return self._done[-1]

    @property
    def entries(self) -> list[Entry]:
        """All of them. Methods that have not run yet do so now."""
        with progress_bar():
            for _ in self:
                pass
        return list(self._done)

    def __repr__(self) -> str:
        return f"<Comparison of {counted(self._count, 'method')}, {len(self._done)} run so far>"

    def _table(self) -> tuple[Columns, Any]:
        lines = [
            {"method": one.method, "seconds": one.seconds, **one.scores, **refusal_of(one.outcome)}
            for one in self.entries
        ]
        return record_columns(lines), None


def suitable_methods(data: Dataset, dims: int = 2) -> list[str]:
    """The methods that can map this data. Those that see its labels would not compete fairly."""
    gaps = data.distances is not None and bool(np.isnan(data.distances.sum()))
    return [
        name
        for name, method in all_methods().items()
        if not (method.objection(data, gaps) or method.needs_labels)
        and method.dims[0] <= dims <= method.dims[1]
    ]


@progress_bar()
def compare(data: Any, methods: Iterable[str] | None = None, **settings: Any) -> Comparison:
    """Run each method in turn, and score all against the same distances.

    A setting goes to the methods that take it. A fault in the data or in a shared setting is
    refused at once; any other becomes that method's entry.

    >>> compare(sample("iris"), ["pca", "sammon"]).to_polars().sort("sammon_stress")["method"][0]
    'sammon'
    """
    preparation = preparation_settings(settings)
    cache = PreparedCache(dataset_for(data, preparation), most=None)
    values = checked_values(SHARED, {n: v for n, v in settings.items() if n in SHARED}, "compare")
    names = suitable_methods(cache.data, values["dims"]) if methods is None else methods
    chosen = [find_method(name) for name in ([names] if isinstance(names, str) else names)]
    own = {name for method in chosen for name in method.parameters}
    if unknown := [name for name in settings if name not in {*own, *SHARED, *PREPARING, "rows"}]:
        raise LowdimError(
            f"None of the compared methods has a parameter {listed(unknown)}.",
            remedy="Leave it out, or add a method that takes it.",
        )
    cache.get(preparation, row_numbers(settings.get("rows")))  # To refuse faulty data now.

    def entries() -> Iterator[Entry]:
        try:
            for method in chosen:
                taken = {
                    n: v for n, v in settings.items() if n in method.parameters or n not in own
                }
                yield _entry(method, taken, cache)
        finally:
            cache.forget_distances()

    return Comparison(entries(), len(chosen))


def _entry(method: Method, settings: dict[str, Any], cache: PreparedCache) -> Entry:
    began = time.perf_counter()
    try:
        result = start_run(cache, make_request(method.name, settings)).finish()
        scores = assess(result.fit.prepared, result.coords).scores
        return Entry(method.name, result, scores, result.seconds)
    except Exception as error:  # Even a fault in one method must not cost the others.
        return Entry(method.name, str(explained(error)), {}, time.perf_counter() - began)


def recommend(entries: Iterable[Entry | tuple[Any, Mapping[str, float]]]) -> Recommendation:
    """From (name, scores) pairs: the least Sammon stress, and the most area under R_NX."""
    pairs = [(each.method, each.scores) if isinstance(each, Entry) else each for each in entries]

    def best(key: str) -> Any:
        sign = -1 if MEASURES[key].higher_is_better else 1
        scored = [pair for pair in pairs if not math.isnan(pair[1].get(key, math.nan))]
        # Rounded, so that the first of equals wins.
        return min(scored, key=lambda pair: round(sign * pair[1][key], 9), default=[None])[0]

    return Recommendation(**{aim: best(key) for aim, key in DECIDING.items()})
