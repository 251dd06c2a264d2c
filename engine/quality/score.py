"""`score`: the measures of any map of any data."""

from collections.abc import Iterable
from typing import Any

from ..arrays import equal_tables
from ..core.embedding import Embedding
from ..core.parameters import Param, Parameter, checked_values
from ..core.request import PREPARATION, preparation_settings
from ..data.coerce import as_dataset
from ..data.dataset import Dataset
from ..data.rereading import has_same_rows
from ..errors import LowdimError
from ..preparing.cache import PreparedCache
from ..preparing.prepare import Prepared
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
    categories: Iterable[str] | None = None,
) -> dict[str, float]:
    """Measure an Embedding, or coordinates from anywhere, against the data's distances.

    For an Embedding those are the distances that it was asked for, unless `metric`, `scale` or
    `transform` say otherwise. `k` is 10 by default, or fewer on few rows. Rows with no place are
    left out, more than 5,000 are sampled, and a measure that is undefined is NaN.
    """
    wanted, k = _known(measures), _K.checked(k)
    settings = {"metric": metric, "scale": scale, "transform": transform, "categories": categories}
    given = {name: value for name, value in settings.items() if value is not None}
    prepared = distances_to_judge(data, result, given)
    coords = result.coords if isinstance(result, Embedding) else result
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


def distances_to_judge(data: Any, result: Any, given: dict[str, Any]) -> Prepared:
    """The one place that decides which distances a map is measured against."""
    if not isinstance(result, Embedding):
        return _prepared(data, given)
    own, dataset = result.fit.prepared, as_dataset(data)
    checked_coords(result.coords, len(dataset))
    if given.items() <= own.settings.items() and _is_data_of(dataset, own.data):
        return own
    square = dataset.numbers.shape[1] == len(dataset)
    if dataset.kind == "distances" or (own.recipe is None and not square):
        return _prepared(dataset, given, own.subset)
    # A scaling that was chosen for one metric may not suit another.
    scale = {"scale": result.asked.get("scale", "auto")} if "metric" in given else {}
    labels = {"categories": result.request.get("categories")}
    return _prepared(dataset, own.settings | labels | scale | given, own.subset)


def _is_data_of(data: Dataset, own: Dataset) -> bool:
    if equal_tables(data.numbers, own.numbers):
        return True
    # In a project whose roles were changed, a run is still judged by the columns that it had.
    return (
        (data.is_reread or own.is_reread) and own.has_source_of(data) and has_same_rows(own, data)
    )


def _prepared(data: Any, given: dict[str, Any], rows: Any = None) -> Prepared:
    precomputed = given.get("metric") == "precomputed"
    given = given | {"metric": "euclidean"} if precomputed else dict(given)
    categories = given.pop("categories", None)
    settings = preparation_settings(checked_values(PREPARATION, given, "score"), categories)
    return PreparedCache(as_dataset(data, precomputed)).get(settings, rows)
