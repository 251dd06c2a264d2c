"""Choosing a graph, and how to measure along it, by trying some."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Array
from ..progress import report
from .bridges import with_gaps_spanned
from .graph import Graph, connected
from .graph_repair import DENSE, without_short_circuits
from .graph_survey import FAITHFUL, Survey, survey
from .space import Space
from .transport import Sheet, Transport, find_sheet

Geodesics = Literal["auto", "shortest-path", "parallel-transport"]

_NEIGHBOUR_COUNTS = (4, 5, 6, 8, 10, 12, 15, 20, 30)
_USUAL_DEGREE = 12
# Parallel transport must leave at most this share of the shortest paths' residual variance.
_TRANSPORT_GAIN = 0.8


@dataclass(frozen=True, eq=False)
class Candidate:
    size: float  # the K or the radius that the graph was made with
    survey: Survey
    dropped: Array  # the pairs that were cut as short circuits
    transport: Transport | None = None

    def merit(self, on_sheet: bool) -> float:
        """Residual variance alone would reward a graph so dense that nothing unrolls."""
        found, graph = self.survey, self.survey.graph
        fit = found.neighbours_kept - 0.1 * np.log(found.residual + 2e-4) - found.tears_a_loop
        mending = 0.04 * np.log1p(len(self.dropped)) + 0.02 * graph.bridges.any()
        # On a sheet many graphs fit alike, and a middling one is the safest.
        oddness = 0.05 * on_sheet * abs(np.log(2 * len(graph.pairs) / graph.count / _USUAL_DEGREE))
        # Rounded, so that the earliest of equals wins in any units.
        return round(fit - mending - oddness, 3)


def neighbour_counts(space: Space) -> list[int]:
    """The values of K that are worth trying. Past a fifth of the rows, few are near."""
    most = max(_NEIGHBOUR_COUNTS[0], len(space) // 5)
    return [min(k, len(space) - 1) for k in _NEIGHBOUR_COUNTS if k <= most]


def try_graphs(
    space: Space,
    dims: int,
    sizes: Sequence[float],
    make: Callable[[float], Graph],
    geodesics: Geodesics,
    repair: bool,
) -> tuple[Candidate, list[Candidate]]:
    """The best candidate, and all that were tried. `sizes` ascend."""
    textbook = len(sizes) == 1 and not repair and geodesics == "shortest-path"
    sheet = None if textbook else space.remember("sheet", lambda: find_sheet(space))
    tried: list[Candidate] = []
    for size in sizes:
        report("Trying graphs", len(tried) / len(sizes))
        whole = survey(space, connected(space, make(size)), _judged_dims(sheet, dims))
        found, kept = without_short_circuits(whole) if repair else (whole, np.array([], bool))
        tried.append(Candidate(size, found, whole.graph.pairs[np.flatnonzero(~kept)]))
    if geodesics == "parallel-transport":
        tried = [_transported(each, sheet or Sheet(dims)) for each in tried]
    elif geodesics == "auto" and sheet and _may_gain(sheet, dims, tried):
        tried = [_transported_if_better(each, sheet) for each in tried]
    on_sheet = sheet is not None and sheet.dims <= max(2, dims)
    best = max(tried, key=lambda each: each.merit(on_sheet)) if len(tried) > 1 else tried[0]
    if repair and not best.transport and sheet and sheet.dims > 1:
        best = replace(best, survey=with_gaps_spanned(best.survey))
    return best, tried


def _judged_dims(sheet: Sheet | None, dims: int) -> int:
    """With room to spare, a map that stays folded would fit as well as one that unrolls."""
    return max(2, min(dims, sheet.dims - sheet.unbent) if sheet else dims)


def _may_gain(sheet: Sheet, dims: int, tried: list[Candidate]) -> bool:
    """Along a curve, shortest paths are already true."""
    if not 2 <= sheet.dims <= dims:
        return False
    # A thick fold looks solid at close range, and transport would hand it back still folded.
    return not sheet.unbent or all(
        each.survey.residual_in(sheet.dims - 1) > FAITHFUL for each in tried
    )


def _transported(plain: Candidate, sheet: Sheet) -> Candidate:
    space, graph = plain.survey.space, plain.survey.graph
    transport = Transport(space, graph, sheet)
    found = survey(space, graph, plain.survey.dims, transport)
    return replace(plain, survey=found, transport=transport)


def _transported_if_better(plain: Candidate, sheet: Sheet) -> Candidate:
    if len(plain.survey.graph.pairs) > DENSE * plain.survey.graph.count:
        return plain
    other = _transported(plain, sheet)
    before, after = (each.survey.residual_in(sheet.dims) for each in (plain, other))
    return other if after < _TRANSPORT_GAIN * before else plain
