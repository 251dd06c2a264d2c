"""From a description to what the window would stage, with all that its jobs would work out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.core.analysis import Analysis
from ...engine.core.embedding import Embedding
from ...engine.core.registry import method_of
from ...engine.core.request import preparation_settings
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.geometry.alignment import turn_toward
from ...engine.quality.assess import point_errors
from ...engine.statistics.findings import current, labels_stamp
from ...engine.statistics.fitting import DRIVERS, fit_variables
from ...engine.statistics.group_wording import GROUP_TEST
from ...engine.statistics.groups import GroupTest
from ...engine.statistics.resampling import stability
from ...engine.statistics.resampling.uncertainty import stability_among
from ..drawing.colours.colouring import colouring_from
from ..drawing.colours.source import Source
from ..drawing.colours.variables import telling_label
from ..drawing.scenes.fitted import ONLY_SIGNIFICANT
from ..drawing.scenes.regions import REFITS
from ..drawing.scenes.staging import Staging
from ..tasks.arranger import parts_of
from ..tasks.upkeep import selection_highlights
from .description import Description

_DESIGN = ("within", "permutations", "seed")


def stagings_of(
    found: Description, data: Dataset, results: Sequence[Embedding], kept: Sequence[Analysis]
) -> list[Staging]:
    """Several maps share one colouring, and are not split into panels."""
    first, is_alone = results[0], len(results) == 1
    if not is_alone and (found.uses_errors or found.arrangement.split_by):
        raise LowdimError(
            "Several maps in one figure cannot be split into panels, or shown by their errors.",
            remedy="Make a figure of each.",
        )
    errors = point_errors(first.fit.prepared, first.coords) if found.uses_errors else None
    placed = np.logical_or.reduce([~np.isnan(result.coords[:, 0]) for result in results])
    preparation = preparation_settings(first.request)
    source = Source(data, found.looks, errors, None if placed.all() else placed, preparation)
    channels = found.colour_for(data), found.shape_by, found.size_by
    colouring = colouring_from(source, found.style, *channels)
    paths, panels = parts_of(data, found.arrangement, found.looks)
    selection = np.isin(np.arange(len(data)), found.selection) if found.selection else None
    return [
        replace(
            found.staging(data, colouring, result),
            selection=selection,
            pinned=result.request.get("pinned"),
            highlights=selection_highlights(result, found.selection) if is_alone else [],
            analyses=_analyses(found, data, result, kept),
            turn=found.arrangement.turn_of(result),
            paths=paths,
            panels=panels,
        )
        for result in results
    ]


def for_report(staging: Staging, found: Description, kept: Sequence[Analysis]) -> Staging:
    """With the tests that the figure does not print, and the fit of any variables that it draws."""
    assert staging.result
    run, analyses = staging.result.id, list(staging.analyses)
    tested = {one.request["label"] for one in analyses if one.kind == GROUP_TEST}
    tests = (one for one in kept if (one.kind, one.run) == (GROUP_TEST, run))
    analyses += [one for one in tests if one.request["label"] not in tested]
    if found.fitted_columns and all(one.kind != DRIVERS for one in analyses):
        asked = {key: value for key, value in (found.fits or {}).items() if key in _DESIGN}
        analyses.append(Analysis(DRIVERS, asked, {"labels": []}, run))  # The report makes it.
    return replace(staging, analyses=analyses)


def with_turns(found: Description, results: Sequence[Embedding], alike: bool) -> Description:
    """Turns go by the runs' ids. With `alike`, a map that has none is turned toward the first."""
    ids = {str(number): result.id for number, result in enumerate(results, start=1)}
    turns = {ids.get(key, key): turn for key, turn in found.arrangement.turns.items()}
    for result in results[1:] if alike else ():
        goal = results[0].coords @ turns.get(results[0].id, np.eye(results[0].coords.shape[1]))
        flips_only = not method_of(result.method).turns_freely
        turns.setdefault(result.id, turn_toward(result.coords, goal, flips_only).tolist())
    return replace(found, arrangement=replace(found.arrangement, turns=turns))


def _analyses(
    found: Description, data: Dataset, result: Embedding, kept: Sequence[Analysis]
) -> list[Analysis]:
    """Those that were kept, and any that the figure needs besides."""
    analyses = [one for one in kept if one.run in (None, result.id)]
    if "test" in found.figure.facts:
        tests = current(analyses, GROUP_TEST, result, data)
        if asked := found.test or (None if tests else _usual_test(found, data)):
            same = [one for one in tests if one.request | asked == one.request]
            analyses = [one for one in analyses if one.kind != GROUP_TEST]
            analyses += same[-1:] or [_tested(data, result, asked)]
    if found.layers.get(ONLY_SIGNIFICANT) and not current(analyses, DRIVERS, result, data):
        asked = {key: value for key, value in (found.fits or {}).items() if key in _DESIGN}
        fits = fit_variables(data, result, **asked).values()
        labels = [fit for fit in fits if fit["source"] == "label"]
        analyses.append(Analysis(DRIVERS, asked, {"labels": labels}, result.id))
    if found.layers.get(REFITS) and not stability_among(analyses, result):
        analyses.append(stability(result.data, result).as_analysis(result.id))
    return analyses


def _usual_test(found: Description, data: Dataset) -> dict[str, str]:
    kind, name = found.colour_for(data)
    if not (label := name if kind == "label" else telling_label(data.labels)):
        raise LowdimError("There is no label to test.", remedy="Name one with the option test.")
    return {"label": label}


def _tested(data: Dataset, result: Embedding, asked: dict) -> Analysis:
    request = {key: value for key, value in asked.items() if key in ("after", *_DESIGN)}
    request["label"] = str(asked.get("label"))
    answer = next(GroupTest(result.fit.seen, data, **request).in_stages())
    return Analysis(GROUP_TEST, request | {"labels": labels_stamp(data)}, answer, result.id)
