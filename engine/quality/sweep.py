"""`sweep`: one method over a range of values of one parameter."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.embedding import Embedding
from ..core.parameters import Parameter
from ..core.registry import Method
from ..core.request import make_request, parameters_for
from ..core.run import start_run
from ..core.source import dataset_for
from ..data.tabular import Columns, Tabular, record_columns
from ..errors import LowdimError
from ..preparing.cache import PreparedCache
from ..runtime.progress_bar import progress_bar
from .assess import assess

_SWEPT = 8
_SWEPT_DIMS = 6
# Parameters that count rows, and the share of all rows up to which they make sense.
_ROW_SHARES = {"k": 1, "perplexity": 1 / 3, "landmarks": 1, "root": 1}


class Trial(NamedTuple):
    value: Any
    outcome: Embedding | str  # the map, or why there is none
    scores: dict[str, float]  # empty if there is no map
    in_use: bool  # this is the value that the method takes when it is not swept


class Trials(list[Trial], Tabular):
    """As a frame, a line for each value with its measures."""

    def _table(self) -> tuple[Columns, Any]:
        lines = [{"value": one.value, **one.scores, **refusal_of(one.outcome)} for one in self]
        return record_columns(lines), None


def refusal_of(outcome: Embedding | str) -> dict[str, str]:
    return {"refusal": outcome} if isinstance(outcome, str) else {}


@progress_bar()
def sweep(
    data: Any, method: str, parameter: str, values: Iterable[Any] | None = None, **params: Any
) -> Trials:
    """Map and score the data for each value of a parameter; by default about eight sensible ones.

    `params` are those of `embed`, and hold for every trial.

    >>> trials = sweep(sample("iris"), "pca", "dims", [1, 2, 3])
    >>> trials.to_polars()["trustworthiness"].is_sorted()
    True
    """
    request = make_request(method, params)
    cache = PreparedCache(dataset_for(data, request.preparation, request.method.needs_columns))
    found = Trials(trials(cache, method, parameter, params, values))
    cache.forget_distances()
    return found


def sweepable(method: Method) -> list[Parameter]:
    numeric = (one for one in parameters_for(method).values() if one.kind in (int, float))
    return [one for one in numeric if one.length == 1 or one.kind is int]


def trials(
    cache: PreparedCache,
    method: str,
    name: str,
    params: dict[str, Any],
    values: Iterable[Any] | None = None,
) -> Iterator[Trial]:
    """A sweep's trials, each as it is done."""
    parameter = parameter_of(make_request(method, params).method, name)
    params = dict(params)
    if parameter.info.only_when:
        params.update([parameter.info.only_when])
    if values is None:
        usual = start_run(cache, make_request(method, params)).finish()
        values = sweep_values(parameter, usual.value_near(name), len(usual.fit.seen.space))
        in_use = usual.params[name]
    elif isinstance(values, Iterable) and not isinstance(values, str):
        in_use = (params | make_request(method, params).values).get(name)
    else:
        raise LowdimError("The values to sweep must be a list.", remedy=f"Give [{values!r}].")
    params.pop(parameter.info.instead_of, None)
    for value in values:
        try:
            result = start_run(cache, make_request(method, params | {name: value})).finish()
        except LowdimError as refusal:
            yield Trial(value, str(refusal), {}, False)
        else:
            scores = assess(result.fit.prepared, result.coords).scores
            yield Trial(value, result, scores, result.params[name] == in_use)


def parameter_of(method: Method, name: str) -> Parameter:
    if name not in (known := parameters_for(method)):
        raise LowdimError(
            f'{method.title} has no parameter "{name}".',
            remedy=f"Sweep one of {', '.join(one.name for one in sweepable(method))}.",
        )
    return known[name]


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
    first, last = middle / ratio, middle * ratio
    if whole:
        first, last = max(first, 1), max(last, 20)
    return np.geomspace(max(first, low), min(last, high), _SWEPT + 1)
