"""`score`: the measures of any map of any data."""

from collections.abc import Iterable
from typing import Any

from ..data.coerce import as_dataset
from ..embedding import Embedding
from ..errors import LowdimError
from ..parameters import Param, Parameter, checked_values
from ..preparing.cache import PreparedCache
from ..preparing.prepare import PREPARATION, Prepared
from ..wording import counted, listed
from .assess import USUAL_K, assess
from .measures import MEASURES
from .pairing import checked_coords

_K = Parameter("k", int, None, Param("How many neighbours are compared.", min=1), automatic=True)


def score(
    data: Any,
    result: Any,
    *,
    k: int | None = None,
    measures: Iterable[str] | None = None,
    metric: str | None = None,
    scale: str | None = None,
    transform: str | None = None,
) -> dict[str, float]:
    """Measure an Embedding, or coordinates from anywhere, against the data's distances.

    For an Embedding those are the distances that it was made from, unless `metric`, `scale` or
    `transform` say otherwise. `k` is 10 by default, or fewer on few rows. Rows with no place are
    left out, more than 5,000 are sampled, and a measure that is undefined is NaN.
    """
    wanted, k = _known(measures), _K.checked(k)
    settings = {"metric": metric, "scale": scale, "transform": transform}
    given = {name: value for name, value in settings.items() if value is not None}
    if isinstance(result, Embedding):
        prepared, coords = _prepared_like(data, result, given), result.coords
    else:
        prepared, coords = _prepared(data, given), result
    found = assess(prepared, coords, k or USUAL_K, wanted)
    if k and found.k < k and {"trustworthiness", "continuity"} & set(wanted):
        raise LowdimError(
            f"k must be under half the number of rows that are scored, and {k:,} is not.",
            remedy=f"Use at most {counted(found.k, 'neighbour')}, or leave k unset.",
            parameter="k",
        )
    return found.scores


def _known(measures: Iterable[str] | None) -> list[str]:
    wanted = [measures] if isinstance(measures, str) else list(measures or MEASURES)
    if unknown := [name for name in wanted if name not in MEASURES]:
        raise LowdimError(
            f"There is no measure {listed(unknown)}.",
            remedy=f"The measures are {', '.join(MEASURES)}.",
            parameter="measures",
        )
    return wanted


def _prepared(data: Any, given: dict[str, Any], rows: Any = None) -> Prepared:
    precomputed = given.get("metric") == "precomputed"
    given = given | {"metric": "euclidean"} if precomputed else given
    settings = checked_values(PREPARATION, given, "score")
    return PreparedCache(as_dataset(data, precomputed)).get(settings, rows)


def _prepared_like(data: Any, result: Embedding, given: dict[str, Any]) -> Prepared:
    own = result.fit.prepared
    dataset = as_dataset(data)
    checked_coords(result.coords, len(dataset))
    if given.items() <= own.settings.items() and dataset.numbers is own.data.numbers:
        return own
    square = dataset.numbers.shape[1] == len(dataset)
    if dataset.kind == "distances" or (own.recipe is None and not square):
        return _prepared(dataset, given, own.rows)
    # A scaling that was chosen for one metric may not suit another.
    scale = {"scale": result.request.get("scale", "auto")} if "metric" in given else {}
    return _prepared(dataset, own.settings | scale | given, own.rows)
