"""Checking what was asked for, before any work is done."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ..arrays import Array
from ..data.coerce import as_numbers
from ..data.dataset import TreatAs
from ..errors import LowdimError
from ..geometry.metrics import Metric
from ..preparing.plan import KINDS
from ..preparing.scaling import Scale
from ..preparing.step_list import TRANSPOSE, as_list, checked_steps
from ..preparing.transforms import Transform
from .parameters import Param, Parameter, checked_values, parameters_of
from .registry import Method, find_method


def _shared(
    *,
    dims: Annotated[int, Param("Axes in the map.", label="Dimensions", min=1, max=50)] = 2,
    seed: Annotated[
        int, Param("The same seed gives the same map.", min=0, max=2**32 - 1, rare=True)
    ] = 0,
    landmarks: Annotated[
        int | None,
        Param(
            "Fit the map on this many rows, and place the rest against them. "
            "0 forces the exact method. Automatic uses landmarks only for large data.",
            min=0,
            rare=True,
        ),
    ] = None,
) -> None:
    """The parameters that every method takes."""


def _preparation(
    *,
    treat_as: Annotated[
        TreatAs | None,
        Param(
            "The kind of data, which decides its default steps. Automatic recognises it.",
            label="Treat as",
            captions=KINDS,
        ),
    ] = None,
    metric: Annotated[
        Metric | None,
        Param(
            "How far apart two rows are. Euclidean suits measurements, Bray-Curtis species "
            "counts, Jaccard presence and absence, cosine embeddings, and Gower a mix of numbers "
            "and groups.",
            label="Distance",
            captions={"cityblock": "Manhattan", "braycurtis": "Bray-Curtis"},
        ),
    ] = None,
    scale: Annotated[
        Scale | None,
        Param(
            "Puts columns in different units on one scale. With auto they are standardised when "
            "one would swamp the rest.",
            label="Scaling",
            captions={"auto": "Automatic", "none": "Keep units", "standard": "Standardise"},
        ),
    ] = None,
    transform: Annotated[
        Transform | None,
        Param(
            "Applied to the values first. Most of these tame large counts or unequal row totals.",
            captions={
                "log": "Log(1 + x)",
                "sqrt": "Square root",
                "total": "Row totals",
                "sqrt-wisconsin": "Square root, Wisconsin",
                "clr": "Centred log-ratio",
            },
        ),
    ] = None,
) -> None:
    """How a table becomes distances."""


SHARED = parameters_of(_shared)
PREPARATION = parameters_of(_preparation)
# Every keyword that bears on which rows and distances a method is given.
PREPARING = (*PREPARATION, "steps", "where", "categories", "transpose")
STOP_AT = Parameter("stop_at", int, None, Param("End on this iteration.", min=0), automatic=True)
_TRANSPOSE = Parameter(TRANSPOSE, bool, None, Param("Map the file's columns."), automatic=True)
_WHERE = Parameter("where", str, None, Param("A condition on the rows."), automatic=True)


def parameters_for(method: Method) -> dict[str, Parameter]:
    return {**method.parameters, **SHARED, **PREPARATION}


@dataclass(frozen=True, eq=False)
class Request:
    method: Method
    given: dict[str, Any]
    values: dict[str, Any]  # every parameter of the method, and those of all methods, checked
    preparation: dict[str, Any]  # those of `PREPARING` that were given, checked
    start_map: Array | None
    pinned: Array | None  # a mask
    rows: Array | None  # the numbers of the only rows to map
    mask_length: int | None  # if the rows were given as a mask
    stop_at: int | None  # the iteration to end on, as a run that was stopped did


def preparation_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `PREPARING` that have a value, in plain form."""
    settings = {name: given[name] for name in PREPARING if given.get(name) is not None}
    if "steps" in settings:
        steps = as_list(settings["steps"])
        if TRANSPOSE in map(str, steps):
            settings[TRANSPOSE] = True
        settings["steps"] = list(checked_steps(one for one in steps if str(one) != TRANSPOSE))
    if "categories" in settings:
        settings["categories"] = tuple(map(str, as_list(settings["categories"])))
    for name, parameter in (PREPARATION | {"where": _WHERE, TRANSPOSE: _TRANSPOSE}).items():
        if name in settings and (name, str(settings[name])) != ("metric", "precomputed"):
            settings[name] = parameter.checked(settings[name])
    return settings


def make_request(name: str, given: dict[str, Any]) -> Request:
    """Besides declared parameters, this takes those of `PREPARING`, `preset`, `rows`, `stop_at`,
    a map as `start`, and `pinned`."""
    method, options = find_method(name), dict(given)
    if (preset := options.pop("preset", None)) is not None:
        options = {**_preset(method, preset), **options}
    preparation = preparation_settings(options)
    options = {name: value for name, value in options.items() if name not in PREPARING}
    chosen = options.pop("rows", None)
    rows = row_numbers(chosen)
    mask_length = np.size(chosen) if np.asarray(chosen).dtype == bool else None
    stop_at = STOP_AT.checked(options.pop("stop_at", None))
    start_map = pinned = held = None
    if "start" in method.parameters and not isinstance(options.get("start", ""), str):
        start_map, options["start"] = as_numbers(options["start"]).astype(float, "C"), "map"
        if (held := row_numbers(options.pop("pinned", None))) is not None:
            pinned = np.isin(np.arange(len(start_map)), held)
    values = checked_values(parameters_for(method), options, method.title)
    if values.get("start") == "map" and start_map is None:
        raise LowdimError(
            "There is no map to start from.",
            remedy="Make one first, or pass its coordinates as the start.",
            parameter="start",
        )
    fewest, most = method.dims
    if not fewest <= values["dims"] <= most:
        span = f"{fewest}-D" if fewest == most else f"{fewest}-D to {most}-D"
        raise LowdimError(
            f"{method.title} makes only {span} maps, not {values['dims']}-D ones.",
            remedy="Change the dimensions, or choose another method.",
            parameter="dims",
        )
    # In plain form, and with copies of the caller's arrays, so that it can be stored.
    extras = {"rows": rows, "stop_at": stop_at, "start": start_map, "pinned": held}
    plain = {name: values[name] for name in options} | preparation
    plain |= {name: value for name, value in extras.items() if value is not None}
    values = {name: value for name, value in values.items() if name not in PREPARATION}
    return Request(
        method, plain, values, preparation, start_map, pinned, rows, mask_length, stop_at
    )


def row_numbers(given: Any) -> Array | None:
    if given is None:
        return None
    rows = np.ravel(given)
    if rows.size and rows.dtype.kind not in "biu":
        raise LowdimError("Rows must be given as numbers from 0, or as a mask.")
    return np.flatnonzero(rows) if rows.dtype == bool else np.unique(rows).astype(np.int64)


def _preset(method: Method, name: str) -> dict[str, Any]:
    for known, settings in method.presets.items():
        if known.lower() == str(name).lower():
            return dict(settings)
    raise LowdimError(
        f'{method.title} has no preset "{name}".',
        remedy=f"It has {', '.join(method.presets) or 'none'}.",
    )
