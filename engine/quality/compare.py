"""Trying many methods, or many values of a parameter, on one data set."""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..data.coerce import as_dataset
from ..data.dataset import Dataset
from ..embedding import Embedding
from ..errors import LowdimError
from ..parameters import Parameter, checked_values
from ..preparing.cache import PreparedCache
from ..registry import Method, all_methods, find_method
from ..request import PREPARATION, SHARED, make_request, preparation_settings, row_numbers
from ..run import start_run
from ..wording import listed
from .assess import assess
from .measures import MEASURES

_log = logging.getLogger(__name__)
_SWEPT = 8
_SWEPT_DIMS = 6
# Parameters that count rows, and the share of all rows up to which they make sense.
_ROW_SHARES = {"k": 1, "perplexity": 1 / 3, "landmarks": 1, "root": 1}


class Entry(NamedTuple):
    method: str
    outcome: Embedding | str  # the map, or why there is none
    scores: dict[str, float]  # empty if there is no map
    seconds: float


class Recommendation(NamedTuple):
    """Names as they were given; None where nothing could be scored."""

    distances: Any
    neighbourhoods: Any


def suitable_methods(data: Dataset, dims: int = 2) -> list[str]:
    """The methods that can map this data. Those that see its labels would not compete fairly."""
    gaps = data.distances is not None and bool(np.isnan(data.distances.sum()))
    return [
        name
        for name, method in all_methods().items()
        if not (method.objection(data, gaps) or method.needs_labels)
        and method.dims[0] <= dims <= method.dims[1]
    ]


def compare(data: Any, methods: Iterable[str] | None = None, **settings: Any) -> Iterator[Entry]:
    """Run each method in turn, and score all against the same distances.

    A setting goes to the methods that take it. A fault in the data or in a shared setting is
    refused at once; any other becomes that method's entry.
    """
    precomputed = settings.get("metric") == "precomputed"
    if precomputed:
        del settings["metric"]
    cache = PreparedCache(as_dataset(data, precomputed), most=None)
    shared = {**SHARED, **PREPARATION}
    values = checked_values(shared, {n: v for n, v in settings.items() if n in shared}, "compare")
    names = suitable_methods(cache.data, values["dims"]) if methods is None else methods
    chosen = [find_method(name) for name in ([names] if isinstance(names, str) else names)]
    own = {name for method in chosen for name in method.parameters}
    if unknown := [name for name in settings if name not in {*own, *shared, "rows", "categories"}]:
        raise LowdimError(
            f"None of the compared methods has a parameter {listed(unknown)}.",
            remedy="Leave it out, or add a method that takes it.",
        )
    preparation = preparation_settings(values, settings.get("categories"))
    prepared = cache.get(preparation, row_numbers(settings.get("rows")))

    def entries() -> Iterator[Entry]:
        try:
            for method in chosen:
                taken = {
                    n: v for n, v in settings.items() if n in method.parameters or n not in own
                }
                yield _entry(method, taken, cache)
        finally:
            prepared.space.cache.clear()

    return entries()


def _entry(method: Method, settings: dict[str, Any], cache: PreparedCache) -> Entry:
    began = time.perf_counter()
    try:
        result = start_run(cache, make_request(method.name, settings)).finish()
        scores = assess(result.fit.prepared, result.coords).scores
        return Entry(method.name, result, scores, result.seconds)
    except LowdimError as refusal:
        message = str(refusal)
    except Exception as fault:  # A fault in one method's library must not cost the others.
        _log.exception("%s failed", method.name)
        message = f"{method.title} failed: {type(fault).__name__}: {fault}"
    return Entry(method.name, message, {}, time.perf_counter() - began)


def recommend(entries: Iterable[Entry | tuple[Any, Mapping[str, float]]]) -> Recommendation:
    """From (name, scores) pairs: the least Sammon stress, and the most area under R_NX."""
    pairs = [(each.method, each.scores) if isinstance(each, Entry) else each for each in entries]

    def best(key: str) -> Any:
        sign = -1 if MEASURES[key].higher_is_better else 1
        scored = [pair for pair in pairs if not math.isnan(pair[1].get(key, math.nan))]
        # Rounded, so that the first of equals wins.
        return min(scored, key=lambda pair: round(sign * pair[1][key], 9), default=[None])[0]

    return Recommendation(best("sammon_stress"), best("rnx_auc"))


def sweep_values(parameter: Parameter, current: Any, distinct_rows: int) -> list[Any]:
    """About eight valid values, ascending. `current`, which may be None, is the value in use."""
    current = parameter.default if current is None else current
    name, whole = parameter.name, parameter.kind is int
    if parameter.kind not in (int, float) or (parameter.length != 1 and not (whole and current)):
        raise LowdimError(
            f"{parameter.label} is not a number, so it cannot be swept.",
            remedy="Choose a numeric parameter.",
            parameter=name,
        )
    if parameter.length != 1:
        sides = np.outer(np.geomspace(1 / 4, 2, _SWEPT - 1), current).round().astype(int)
        sides = sides.clip(max(2, int(parameter.info.min or 0)), parameter.info.max)
        return sorted({*map(tuple, sides.tolist()), tuple(current)})
    if name == "dims":
        return list(range(1, max(1, min(_SWEPT_DIMS, distinct_rows - 1)) + 1))
    if name == "seed":
        return [(current + step) % 2**32 for step in range(_SWEPT)]
    low = parameter.info.min or 0
    high = math.inf if parameter.info.max is None else parameter.info.max
    if name in _ROW_SHARES:
        high = min(high, max(low, math.floor((distinct_rows - 1) * _ROW_SHARES[name])))
    if name == "landmarks":
        low, current = min(10, high), current or min(high, 500)
    values = _spaced(parameter, current, low, high).tolist()
    values = [round(value) if whole else float(f"{value:.3g}") for value in values]
    if current is not None:
        values[int(np.abs(np.subtract(values, current)).argmin())] = parameter.kind(current)
    inside = {value for value in values if low <= value <= high}
    return sorted(inside - {low} if parameter.info.above_min else inside)


def _spaced(parameter: Parameter, current: float | None, low: float, high: float) -> np.ndarray:
    """Even steps over a short range, and otherwise even ratios about the value in use."""
    whole = parameter.kind is int
    if high - low <= (_SWEPT + 3 if whole else 1):
        return np.linspace(low, high, _SWEPT + 3 if whole else _SWEPT + 1)
    if current is None and not whole and math.isinf(high):
        raise LowdimError(
            f"{parameter.label} has no value yet to sweep around.",
            remedy="Give it one first.",
            parameter=parameter.name,
        )
    middle = min(max(current or 10, low), high)
    if parameter.info.above_min:
        return low + (middle - low) * np.geomspace(1 / 3, 3, _SWEPT + 1)
    ratio = 100 if not whole and 0 < 1e6 * low < high < math.inf else 3
    first, last = max(low, middle / ratio, whole), min(high, max(middle * ratio, 20 * whole))
    return np.geomspace(first, last, _SWEPT + 1)
