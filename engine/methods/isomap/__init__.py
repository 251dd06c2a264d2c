from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

import numpy as np

from ...core.exhibits import Chart
from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...errors import LowdimError
from ...geometry.graph import neighbour_graph
from ...geometry.neighbours import neighbour_count
from ...geometry.sheets.choice import Candidate, Geodesics, neighbour_counts, try_graphs
from ...placement.thinning import Thin, thinned
from ...wording import readable
from .layout import LayoutKind, map_geodesics
from .radius import SimilarityRule, radius_graphs, typical_radii

_Geodesics = Annotated[
    Geodesics,
    Param(
        "How to measure along the graph. Shortest paths bend round holes; parallel transport does "
        "not, but needs data that is flat at close range. Automatic takes the better fit.",
        captions={"auto": "Automatic", "shortest-path": "Shortest paths"},
        brief={
            "auto": "",
            "shortest-path": "shortest paths",
            "parallel-transport": "parallel transport",
        },
    ),
]
_Repair = Annotated[
    bool | None,
    Param(
        "Leave out far strays and edges that cut across a fold, and bridge weak places. "
        "Automatic does so unless your settings ask for the published method.",
        label="Repair the graph",
        rare=True,
    ),
]
_Layout = Annotated[
    LayoutKind,
    Param(
        "How the distances along the graph become a map. Classical scaling is Isomap's own; "
        "Sammon mapping keeps the short ones better, and can be watched.",
        captions={"classical": "Classical scaling", "sammon": "Sammon mapping"},
        brief={"classical": "classical layout", "sammon": "Sammon layout"},
    ),
]
_TRAITS = {
    "family": "Manifold",
    "objective": "Geodesic residual",
    "keeps_units": True,
    "axis": "Isomap ",
    "bytes_per_pair": 16,
}
# A new row enters a radius graph through this many of its nearest rows.
_ENTRIES = 10
_PUBLISHED_DIVISOR = 8.0


@method("isomap", "Isomap", reference="Tenenbaum, de Silva & Langford 2000", **_TRAITS)
def isomap(
    task: Task,
    *,
    k: Annotated[
        int | None,
        Param(
            "Join each row to this many nearest rows. "
            "Too few leave holes; too many cut across folds.",
            label="Neighbours (K)",
            min=1,
            live=True,
            instead_of="epsilon",
        ),
    ] = None,
    epsilon: Annotated[
        float | None,
        Param(
            "Instead of K, join every two rows that are at most this far apart, "
            "in the data's units.",
            min=0,
            above_min=True,
            live=True,
            instead_of="k",
        ),
    ] = None,
    geodesics: _Geodesics = "auto",
    layout: _Layout = "classical",
    repair: _Repair = None,
    thin: Thin = None,
) -> Iterator[Layout]:
    """Unrolls a curved sheet, by keeping the distances that are measured along it.

    Each row is joined to its neighbours, distances are measured along that graph, and classical
    scaling turns them into a map. By default it also chooses K, drops edges that cut across folds,
    bridges gaps, straightens paths round holes and thins clumps of repeated measurements. With K
    or epsilon given, and shortest paths, it is the published method.
    """
    automatic = k is None and epsilon is None
    if k is not None and epsilon is not None:
        raise LowdimError(
            "K and epsilon are two ways to make the graph, and both were given.",
            remedy="Leave one of them on automatic.",
            parameter="epsilon",
        )
    if repair is None:
        repair = automatic or geodesics != "shortest-path"
    thinning = thinned(task, thin, repair, k, neighbour_counts(task.space)[-1])
    task, space = thinning.task, thinning.task.space
    if epsilon is None:
        sizes = neighbour_counts(space) if automatic else [neighbour_count(k, 0, space)]
        make = partial(neighbour_graph, space)
    else:
        # The margin keeps a pair at exactly epsilon from being lost to rounding.
        sizes = [epsilon / space.unit * (1 + 1e-12)]
        make = radius_graphs(space, sizes[0], repair)
    best, tried = try_graphs(space, task.dims, sizes, make, geodesics, repair)
    charts = []
    if automatic:
        task.chosen["k"] = best.size
        task.notes.append(_chosen_k_note(best.size, sizes))
        charts = _chart("K", sizes, tried, best.size)
    _record_choices(task, best, geodesics, repair)
    task.hints["epsilon"] = float(np.quantile(best.survey.graph.lengths, 0.9) * space.unit)
    entries = _ENTRIES if epsilon else int(best.size)
    yield from map(thinning.restored, map_geodesics(task, best, layout, entries, charts))


@method("similarity-isomap", "Similarity Isomap", reference="Mishra & Pradhan", **_TRAITS)
def similarity_isomap(
    task: Task,
    *,
    divisor: Annotated[
        float | None,
        Param(
            "A larger divisor joins more pairs. The paper found 8 best on its Swiss roll, but the "
            "right value depends on the data's units. Automatic works in any units.",
            min=1,
            above_min=True,
            live=True,
        ),
    ] = None,
    geodesics: _Geodesics = "auto",
    layout: _Layout = "classical",
    repair: _Repair = None,
    thin: Thin = None,
) -> Iterator[Layout]:
    """Isomap with no K to choose: it joins the rows that are far more alike than average.

    The similarity of two rows is S = 1 / (1 + distance). They are joined, at their distance, where
    S > avg + (1 − avg) / divisor, with avg the mean over all pairs. With a divisor given, it is the
    published method. By default it takes the limit from the spacing of the rows, in any units.
    """
    if repair is None:
        repair = divisor is None
    thinning = thinned(task, thin, repair, None, neighbour_counts(task.space)[-1])
    task, space, unit = thinning.task, thinning.task.space, task.space.unit
    rule = space.remember("similarity", partial(SimilarityRule.of, space))
    if divisor is None:
        sizes = typical_radii(space, neighbour_counts(space))
    else:
        sizes = [rule.radius(divisor) / unit]
        geodesics = "shortest-path" if geodesics == "auto" else geodesics
    make = radius_graphs(space, sizes[-1], repair)
    best, tried = try_graphs(space, task.dims, sizes, make, geodesics, repair)
    charts = []
    if divisor is None:
        divisor = task.chosen["divisor"] = rule.divisor(best.size * unit)
        same = f", as divisor {readable(divisor, 4)} does in these units" if divisor else ""
        task.notes.append(f"Chose to join rows up to {readable(best.size * unit, 4)} apart{same}.")
        charts = _chart("Divisor", [rule.divisor(size * unit) for size in sizes], tried, divisor)
    task.hints["divisor"] = _PUBLISHED_DIVISOR
    _record_choices(task, best, geodesics, repair)
    yield from map(thinning.restored, map_geodesics(task, best, layout, _ENTRIES, charts))


def _chosen_k_note(k: float, tried: Sequence[float]) -> str:
    if len(tried) == 1:
        return f"Chose K = {k}."
    return (
        f"Chose K = {k} from {tried[0]} to {tried[-1]}, "
        "by its residual variance and the neighbours it keeps."
    )


def _record_choices(task: Task, best: Candidate, geodesics: Geodesics, repair: bool) -> None:
    used = "parallel-transport" if best.transport else "shortest-path"
    task.chosen.update(geodesics=used, repair=repair)
    if geodesics == "auto":
        task.notes.append(
            "Used parallel transport: the data is flat enough at close range to gain by it."
            if best.transport
            else "Used shortest paths: this data would gain little by parallel transport."
        )


def _chart(
    name: str, values: Sequence[float | None], tried: list[Candidate], marked: float | None
) -> list[Chart]:
    points = [(x, each.survey.residual) for x, each in zip(values, tried, strict=True) if x]
    if len(points) < 2:
        return []
    x, y = np.array(points).T
    return [Chart(f"Residual variance by {name}", name, "Residual variance", x, y, marked=marked)]
