"""From the window's figure back to options: plain ones where they can, and `view` for the rest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from ...engine.core.analysis import Analysis
from ...engine.errors import LowdimError
from ...engine.statistics.fitting import DRIVERS
from ...engine.statistics.resampling.uncertainty import stability_among
from ...engine.statistics.shuffles import USUAL_PERMUTATIONS
from ...engine.statistics.species import species_title
from ..drawing.arrangement import Arrangement
from ..drawing.colours.looks import variable_of
from ..drawing.colours.variables import usual_variable
from ..drawing.printing.facts import shown_test
from ..drawing.scenes.fitted import ONLY_SIGNIFICANT
from ..drawing.scenes.regions import REFITS
from ..drawing.scenes.staging import Staging
from ..model.view_state import Cameras, ViewState
from .choosing import AXIS_TITLES, FIELDS, TITLES, Subject, applied
from .description import Description, changes_from
from .options import word_for

_WORDS = ("show", "hide")


def description_of(state: ViewState, staging: Staging) -> Description:
    """The window's state, less all that has no bearing on the figure of its map."""
    result, data, laid = staging.result, staging.data, state.arrangement
    assert result
    turn, dims = laid.turn_of(result), result.coords.shape[1]
    axes = None if (shown := laid.axes_of(dims)) == Arrangement().axes_of(dims) else shown
    turns = {} if turn is None else {"1": turn.tolist()}
    colour = state.colour_for(data)
    test = shown_test(staging) if "test" in state.figure.facts else None
    facts: Any = [fact for fact in state.figure.facts if test or fact != "test"]
    fits = [one for one in staging.analyses if one.kind == DRIVERS]
    has_refits = stability_among(staging.analyses, result) is not None
    layers = {
        title: is_on for title, is_on in state.layers.items() if has_refits or title != REFITS
    }
    return Description(
        colour_by=None if colour == usual_variable(result.data) else colour,
        shape_by=state.shape_by,
        size_by=state.size_by,
        looks=state.looks,
        style=state.style,
        arrangement=replace(laid, axes=axes, turns=turns, data_place=None),
        layers=layers,
        fitted_columns=state.fitted_columns,
        species_count=state.species_count,
        cameras=Cameras(map=replace(state.cameras.map)),
        figure=replace(state.figure, facts=facts),
        selection=[] if staging.selection is None else np.flatnonzero(staging.selection).tolist(),
        test=_asked(test) if test else None,
        fits=_asked(fits[-1]) if fits and layers.get(ONLY_SIGNIFICANT) else None,
    )


def needs_project(wanted: Description, staging: Staging) -> bool:
    """Whether it shows refits, or labels that the data's source would not give again."""
    result, data, laid = staging.result, staging.data, wanted.arrangement
    assert result
    if wanted.layers.get(REFITS, True) and stability_among(staging.analyses, result):
        return True
    variables = [wanted.colour_for(data), wanted.shape_by, wanted.size_by, *wanted.fitted_columns]
    variables += [laid.path_by, laid.path_order, laid.split_by, *map(variable_of, wanted.looks)]
    # Any label may be the subject of a test's design.
    used = {*data.labels} if wanted.test or wanted.fits else {one[1] for one in variables if one}
    own = result.data
    return data.columns != own.columns or any(
        name in own.annotations or name in own.unedited or own.labels.get(name) != values
        for name, values in data.labels.items()
        if name in used
    )


def options_for(wanted: Description, subject: Subject) -> dict[str, Any]:
    """An option is used only if it says just what is wanted, so none can change the figure."""
    options: dict[str, Any] = {}
    for name, value in _offers(wanted, subject):
        with suppress(LowdimError):
            trial = options | {name: [*options.get(name, ()), value] if name in _WORDS else value}
            if applied(wanted, trial, subject) == wanted:
                options = trial
    options |= {name: ",".join(options[name]) for name in _WORDS if name in options}
    view = changes_from(applied(Description(), options, subject), wanted)
    return options | {"view": view} if view else options


def _asked(analysis: Analysis) -> dict[str, Any]:
    usual = {"after": None, "within": None, "permutations": USUAL_PERMUTATIONS, "seed": 0}
    asked = {key: value for key, value in analysis.request.items() if key != "labels"}
    return {key: value for key, value in asked.items() if (key, value) not in usual.items()}


def _offers(wanted: Description, subject: Subject) -> Iterator[tuple[str, Any]]:
    page, usual = wanted.figure, Description()
    if (page.width, page.height) != (usual.figure.width, usual.figure.height):
        yield "size", "x".join(f"{side / 10:.9g}" for side in (page.width, page.height) if side)
    for name, way in FIELDS.items():
        if (value := attrgetter(way)(wanted)) not in (attrgetter(way)(usual), None):
            yield name, _spelled(name, value)
    yield from (
        (name, text) for name, text in zip(AXIS_TITLES, page.axis_titles, strict=False) if text
    )
    if wanted.test:
        yield "test", wanted.test["label"]
    words = {title: word for word, title in TITLES.items()}
    words |= dict.fromkeys(filter(None, map(species_title, subject.results)), "species")
    for title, is_shown in wanted.layers.items():
        if title in words and not (is_shown and words[title] == "arrows"):
            yield "show" if is_shown else "hide", words[title]


def _spelled(name: str, value: Any) -> Any:
    match name, value:
        case "fit", _:
            return ",".join(title for _, title in value)
        case "axes", _:
            return ",".join(str(axis + 1) for axis in value)
        case "facts", _:
            return ",".join(value) or "none"
        case "palette", _:
            return word_for(value)
        case _, (kind, title):
            return kind if kind in ("none", "error") else title
    return int(value) if isinstance(value, float) and value.is_integer() else value
