"""`score`: the measures of any map of any data."""

from collections.abc import Iterable
from typing import Any

from ..arrays import equal_tables
from ..core.embedding import Embedding
from ..core.parameters import Param, Parameter
from ..core.request import preparation_settings
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..data.rereading import has_same_rows
from ..errors import LowdimError
from ..preparing.cache import PreparedCache
from ..preparing.prepare import Prepared
from ..runtime.progress_bar import progress_bar
from ..wording import counted, listed
from .assess import USUAL_K, assess
from .measures import MEASURES
from .pairing import checked_coords

_K = Parameter("k", int, None, Param("How many neighbours are compared.", min=1), automatic=True)


@progress_bar()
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
    treat_as: str | None = None,
    steps: Iterable[str] | None = None,
    where: str | None = None,
) -> dict[str, float]:
    """Measure an Embedding, or coordinates from anywhere, against the data's distances.

    For an Embedding those are the distances that it was asked for, unless the keywords of
    preparation say otherwise. `k` is 10 by default, or fewer on few rows. Rows with no place are
    left out, more than 5,000 are sampled, and a measure that is undefined is NaN.

    >>> data = sample("iris")
    >>> round(score(data, embed(data, "pca"))["trustworthiness"], 2)
    0.98
    """
    wanted, k = _known(measures), _K.checked(k)
    settings = {"metric": metric, "scale": scale, "transform": transform, "categories": categories}
    settings |= {"treat_as": treat_as, "steps": steps, "where": where}
    prepared = distances_to_judge(data, result, settings)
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
    given = preparation_settings(given)
    if not isinstance(result, Embedding):
        return _prepared(data, given)
    own = result.fit.prepared
    turned = {"transpose": result.request.get("transpose")}
    if own.recipe is not None:
        dataset = dataset_for(data, turned | {"metric": "euclidean"})
    elif getattr(data, "ndim", None) == 1:  # Distances in condensed form, as `pdist` gives them.
        dataset = dataset_for(data, {"metric": "precomputed"})
    else:
        dataset = dataset_for(data, turned)
    checked_coords(result.coords, len(dataset))
    is_unchanged = all(own.settings.get(name) == value for name, value in given.items())
    if is_unchanged and _is_data_of(dataset, own.data):
        return own
    square = dataset.numbers.shape[1] == len(dataset)
    if dataset.kind == "distances" or (own.recipe is None and not square):
        return _prepared(dataset, given, own.subset)
    # As in `embed`, a metric, a scaling or a transform that is given turns the default steps off.
    by_default = {"treat_as", "steps"}.isdisjoint(result.asked)
    if given and by_default and own.settings.get("treat_as", "measurements") != "measurements":
        return _prepared(dataset, given, own.subset)
    used = own.settings | {"categories": result.request.get("categories")}
    # The subset stands for the filters, as other data may lack their labels.
    used["steps"] = [step for step in own.steps if step not in own.filters]
    if given.keys() & {"treat_as", "steps"}:
        used = {"categories": used["categories"]}
    elif "metric" in given and "steps" not in result.asked:
        # A scaling that was chosen for one metric may not suit another.
        used["scale"] = result.asked.get("scale", "auto")
    return _prepared(dataset, used | given, own.subset)


def _is_data_of(data: Dataset, own: Dataset) -> bool:
    if equal_tables(data.numbers, own.numbers):
        return True
    # In a project whose roles were changed, a run is still judged by the columns that it had.
    return (
        (data.is_reread or own.is_reread) and own.has_source_of(data) and has_same_rows(own, data)
    )


def _prepared(data: Any, given: dict[str, Any], rows: Any = None) -> Prepared:
    return PreparedCache(dataset_for(data, given)).get(given, rows)
