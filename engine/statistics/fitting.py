"""What drives a map: every label and column fitted to it, as vegan's envfit does."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..core.embedding import Embedding
from ..core.registry import method_of
from ..core.source import dataset_for
from ..data.dataset import Dataset
from ..data.tabular import Columns, Tabular
from ..errors import LowdimError
from ..quality.pairing import checked_coords, unit_sized
from ..runtime.progress import report
from ..runtime.progress_bar import progress_bar
from ..runtime.threads import serial_blas
from ..wording import counted, unique_names
from .designs import Design, design_for, possible_subjects
from .directions import Places, row_weights
from .permanova import share_between
from .shuffles import USUAL_PERMUTATIONS, Shuffler, Statistic, enough_for_holm, holm, sample_of
from .terms import Term, mapped_names, reason_for_no_p, term_for

DRIVERS = "drivers"  # the kind of analysis that holds a map's fits
MOST_CENTROIDS = 200
_MADE_THE_MAP = "It made the map, so it has no p"

_UNFITTED = {
    "r2": math.nan,
    "p": math.nan,
    "p_holm": math.nan,
    "direction": None,
    "centroids": None,
    "note": "",
}

# Plain values by name; docs/groups.md lists them.
VariableFit = dict[str, Any]


class Fits(dict[str, VariableFit], Tabular):
    def _table(self) -> tuple[Columns, Any]:
        return table_of_fits(self.values()), None


@progress_bar()
@serial_blas()
def fit_variables(
    data: Any,
    result: Any = None,
    *,
    within: Any = None,
    permutations: int = USUAL_PERMUTATIONS,
    seed: int = 0,
) -> Fits:
    """Each label and then each column, by name, the best fitted first.

    `result` is a map of `data`, or its coordinates; a map may also stand alone. `within` is as in
    `group_test`.

    >>> round(fit_variables(embed(sample("iris"), "pca"))["species"]["r2"], 2)
    0.89
    """
    if isinstance(data, Embedding):
        data, result = data.data, data
    if result is None:
        raise LowdimError("There is no map to fit to.", remedy="Give a result of embed().")
    is_run = isinstance(result, Embedding)
    data = dataset_for(data, {"transpose": result.request.get("transpose")} if is_run else {})
    coords = checked_coords(result.coords if is_run else result, len(data))
    places = Places(coords, row_weights(result) if is_run else np.ones(len(coords)))
    counted_rows = np.flatnonzero(places.counted)
    if not (placed := places.take(counted_rows)).can_be_fitted:
        raise LowdimError(
            f"The map has {counted(len(np.unique(placed.coords, axis=0)), 'place')}, "
            "and fitting takes at least 3.",
            remedy="Map more rows.",
        )
    shuffler = Shuffler(Design(), permutations, seed)
    labels = _fit_labels(data, places, _mapped_labels(result), within, shuffler)
    fits = [*_best_first(labels), *_best_first(_fit_columns(data, counted_rows, placed))]
    return Fits(zip(unique_names(fit["name"] for fit in fits), fits, strict=True))


def _best_first(fits: list[VariableFit]) -> list[VariableFit]:
    return sorted(fits, key=lambda fit: math.inf if math.isnan(fit["r2"]) else -fit["r2"])


def _mapped_labels(result: Any) -> list[str]:
    if not isinstance(result, Embedding):
        return []
    parameters = method_of(result.method).parameters
    targets = [result.params[name] for name, one in parameters.items() if one.info.label_column]
    return [*mapped_names(result.fit.seen), *targets]


def _fit(name: str, source: str, kind: str, **found: Any) -> VariableFit:
    return {"name": name, "source": source, "kind": kind, **_UNFITTED, **found}


def _fit_labels(
    data: Dataset, every: Places, mapped: list[str], within: Any, shuffler: Shuffler
) -> list[VariableFit]:
    if within is not None and not isinstance(within, bool):
        term_for(data, within, "within")  # A wrong name is refused once, and not for each label.
    subjects = possible_subjects(data, mapped) if within is None else []
    permutations = enough_for_holm(shuffler.permutations, len(data.labels))
    fits = []
    for turn, name in enumerate(data.labels):
        report("Fitting the labels", turn / len(data.labels))
        term = term_for(data, name, "label")
        rows = np.flatnonzero(every.counted & term.known)
        term, places = term.take(rows), every.take(rows)
        fits.append(fit := _fit(name, "label", "quantity" if term.groups is None else "groups"))
        if len(term.sizes) < 2 or not places.can_be_fitted:
            fit["note"] = "It does not vary over the map"
            continue
        if len(term.groups or ()) == len(rows):
            fit["note"] = "Each row is a group of its own"
            continue
        fit |= _described(term, places)
        if reason := reason_for_no_p(data, name, mapped):
            fit["note"] = f"No p: {reason}" if name in data.derived else _MADE_THE_MAP
            continue
        try:
            others = [other.take(rows) for other in subjects if other.name != name]
            is_subject = isinstance(within, str) and within == name
            design = design_for(data, False if is_subject else within, term, rows, others)
        except LowdimError as refusal:
            fit["note"] = str(refusal)
            continue
        fit |= _tested(term, places, Shuffler(design, permutations, shuffler.seed))
    adjusted = holm(np.array([fit["p"] for fit in fits])).tolist()
    return [fit | {"p_holm": p} for fit, p in zip(fits, adjusted, strict=True)]


def _described(term: Term, places: Places) -> dict[str, Any]:
    if term.groups is None:
        (r2,), (direction,) = (part.tolist() for part in places.directions(term.values[:, None]))
        return {"r2": r2, "direction": direction}
    r2 = float(_share_explained(term, places)(np.arange(len(term.values))[None])[0])
    if len(term.groups) > MOST_CENTROIDS:
        return {"r2": r2}
    means = places.centroids(term).tolist()
    return {"r2": r2, "centroids": dict(zip(term.groups, means, strict=True))}


def _tested(term: Term, places: Places, shuffler: Shuffler) -> dict[str, Any]:
    some = sample_of(term, shuffler.design, shuffler.seed)
    note = f"Shuffled {shuffler.design.in_words}"
    if len(some) < len(term.values):
        note += f", in a sample of {len(some):,}"
        shuffler = Shuffler(shuffler.design.take(some), shuffler.permutations, shuffler.seed)
        term, places = term.take(some), places.take(some)
        if len(term.sizes) < 2 or not places.can_be_fitted:
            return {"note": "It hardly varies over the map"}
    return {"p": shuffler.test(_share_explained(term, places), term.codes).p, "note": note}


def _share_explained(term: Term, places: Places) -> Statistic:
    weights = places.weights
    if term.groups is not None:
        return share_between(unit_sized(places.coords)[0], term, weights)
    basis, values = places.basis()[0], unit_sized(term.values)[0]
    values = values - values.mean()

    def share(shuffles: Array) -> Array:
        shuffled = values[shuffles]
        spread = np.square(shuffled) @ weights - (shuffled @ weights) ** 2 / weights.sum()
        return np.square(shuffled @ basis).sum(axis=1) / spread

    return share


def _fit_columns(data: Dataset, rows: Array, places: Places) -> list[VariableFit]:
    if data.kind != "table" or not data.columns:
        return []
    r2, directions = places.directions(
        data.numbers[rows] if len(rows) < len(data) else data.numbers
    )
    return _column_fits(data.columns, r2, directions)


def _column_fits(names: Sequence[str], r2: Array, directions: Array) -> list[VariableFit]:
    return [
        _fit(name, "column", "quantity", r2=share, direction=direction, note=_MADE_THE_MAP)
        for name, share, direction in zip(names, r2.tolist(), directions.tolist(), strict=True)
        if not math.isnan(share)
    ]


def to_stored(fits: Collection[VariableFit]) -> dict[str, Any]:
    """As a project keeps them. The columns are arrays, which are quick to save however long."""
    columns = [fit for fit in fits if fit["source"] == "column"]
    return {
        "labels": [fit for fit in fits if fit["source"] == "label"],
        "columns": {
            "names": [fit["name"] for fit in columns],
            "r2": np.array([fit["r2"] for fit in columns]),
            "directions": np.array([fit["direction"] for fit in columns]),
        },
    }


def from_stored(stored: Mapping[str, Any]) -> list[VariableFit]:
    return [*stored["labels"], *_column_fits(**stored["columns"])]


def table_of_fits(fits: Iterable[VariableFit]) -> list[tuple[str, list[Any]]]:
    """Named columns: a line for each variable, with its direction, and one for each centroid."""
    lines, places = [], []
    for fit in fits:
        figures = fit["r2"], fit["p"], fit["p_holm"], fit["note"]
        lines.append((fit["name"], fit["source"], "", *figures))
        places.append(fit["direction"] or [])
        for group, place in (fit["centroids"] or {}).items():
            lines.append((fit["name"], "centroid", group, math.nan, math.nan, math.nan, ""))
            places.append(place)
    titles = ("variable", "source", "group", "r2", "p", "p_holm", "note")
    columns = [(title, [line[side] for line in lines]) for side, title in enumerate(titles)]
    return columns + [
        (f"dim{axis + 1}", [place[axis] if place else math.nan for place in places])
        for axis in range(max(map(len, places), default=0))
    ]
