"""Variables that are fitted to a map: arrows, centroids of groups, and species scores."""

from collections.abc import Iterator, Sequence
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from ....engine.arrays import Array
from ....engine.core.embedding import Embedding
from ....engine.core.exhibits import Markers
from ....engine.core.registry import method_of
from ....engine.data.dataset import Dataset
from ....engine.statistics.directions import Places, row_weights
from ....engine.statistics.fitting import DRIVERS, MOST_CENTROIDS
from ....engine.statistics.shuffles import LEVEL
from ....engine.statistics.species import species_scores, species_title
from ....engine.statistics.terms import Term
from ..arrangement import Pose
from ..colours.looks import look_of
from ..colours.variables import Variable, values_of
from ..marks.basic import Stroke, Texts, Vectors
from .staging import Staging

FITS, ONLY_SIGNIFICANT = "Fitted labels and columns", f"Only fitted labels with p ≤ {LEVEL}"
# The fits are made afresh for each frame, from at most this many rows.
_MOST_ROWS = 20_000
_FITTED = Stroke("Fitted variable", "accent", 1.2, 0.8, shape="arrow")

# What is slow is done once, so a job may do it ahead.
_terms: WeakKeyDictionary[Dataset, dict[Variable, Term | None]] = WeakKeyDictionary()
_species: WeakKeyDictionary[Embedding, Markers] = WeakKeyDictionary()
_weights: WeakKeyDictionary[Embedding, Array] = WeakKeyDictionary()


def fitted_layers(staging: Staging) -> dict[str, bool]:
    """The layers that can be drawn, and whether each is by default."""
    layers = {FITS: True} if staging.fitted_columns else {}
    if staging.result and (title := species_title(staging.result)):
        layers[title] = method_of(staging.result.method).on_counts and not staging.panels
    return layers


def fitted_marks(
    staging: Staging, coords: Array, pose: Pose, states: dict[str, bool]
) -> Iterator[Texts | Vectors]:
    """`coords` are as shown, with NaN for a row that is not. `pose` leads there from the map."""
    if states.get(FITS):
        rows, result = _some_rows(staging.data), staging.result
        weights = weights_of(result) if result else np.ones(len(coords[rows]))
        yield from _arrows_and_centroids(staging, Places(coords[rows], weights))
    if staging.result and (title := species_title(staging.result)) and states.get(title):
        scores, most = species_of(staging.result), slice(max(staging.species_count, 1))
        names = scores.names[most]
        if len(names) < len(scores.names):
            title += f" ({len(names)} of {len(scores.names):,})"
        yield _crosses(pose.places(scores.places[most]), names, title, "muted")


def species_of(result: Embedding) -> Markers:
    if result not in _species:
        _species[result] = species_scores(result)
    return _species[result]


def weights_of(result: Embedding) -> Array:
    """Of the rows that are fitted."""
    if result not in _weights:
        _weights[result] = row_weights(result)[_some_rows(result.data)].copy()
    return _weights[result]


def term_of(data: Dataset, variable: Variable) -> Term | None:
    """On the rows that are fitted."""
    known = _terms.setdefault(data, {})
    if variable not in known:
        values = values_of(data, variable)
        known[variable] = None if values is None else Term.of(variable[1], values[_some_rows(data)])
    return known[variable]


def _some_rows(data: Dataset) -> slice:
    return slice(None, None, len(data) // _MOST_ROWS + 1)


def _wanted(staging: Staging) -> list[Variable]:
    """Columns have no p, so the switch leaves them be."""
    if not staging.layers.get(ONLY_SIGNIFICANT):
        return list(staging.fitted_columns)
    fits = (fit for one in staging.analyses if one.kind == DRIVERS for fit in one.results["labels"])
    significant = {fit["name"] for fit in fits if fit["p"] <= LEVEL}
    return [key for key in staging.fitted_columns if key[0] != "label" or key[1] in significant]


def _arrows_and_centroids(staging: Staging, every: Places) -> Iterator[Texts | Vectors]:
    rows = np.flatnonzero(every.counted)
    places = every.take(rows)
    terms = [term for key in _wanted(staging) if (term := term_of(staging.data, key))]
    quantities = [term for term in terms if term.groups is None]
    if quantities and places.can_be_fitted:
        r2, directions = places.directions(
            np.column_stack([one.values[rows] for one in quantities])
        )
        if names := [one.name for one in compress(quantities, r2 > 0)]:
            yield Vectors(
                (directions * np.sqrt(r2)[:, None])[r2 > 0], names, "accent", stroke=_FITTED
            )
    grouped = [term for term in terms if 0 < len(term.groups or ()) <= MOST_CENTROIDS]
    for term in grouped:
        known = rows[term.known[rows]]
        if groups := (shown := term.take(known)).groups:
            variable = "label", term.name
            renamed = look_of(staging.colouring.looks, variable).names
            names = [renamed.get(group, group) for group in groups]
            # "4" or "Few" says nothing, unless the legend says what it is of.
            if len(grouped) > 1 or all(key.variable != variable for key in staging.colouring.keys):
                names = [f"{term.name}: {name}" for name in names]
            title = "Group centroid" if len(grouped) > 1 else f"Centroid of {term.name}"
            yield _crosses(every.take(known).centroids(shown), names, title, "accent")


def _crosses(places: Array, names: Sequence[str], title: str, colour: str) -> Texts:
    stroke = Stroke(title, colour, 0.9, shape="cross")
    return Texts(places, names, colour, crossed=True, stroke=stroke)
