"""How many dimensions the data really has, and whether a map can hold them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..core.exhibits import Chart
from ..geometry.clumps import clump_centres
from ..geometry.graph import neighbour_graph
from ..geometry.landmarks import fixed_sample
from ..geometry.neighbours import neighbours
from ..geometry.sheets.choice import neighbour_counts, try_graphs
from ..geometry.sheets.survey import Survey, survey
from ..geometry.sheets.tangent_planes import find_sheet
from ..geometry.space import Space
from ..preparing.prepare import Prepared
from ..runtime.threads import serial_blas
from ..wording import counted, percent

_ROWS = 3_000
_LEAST_ROWS = 8
# Among fewer rows, a row's twenty nearest span much of the data.
_CLOSE_RANGE_ROWS = 50
_SURE_DIMENSIONS = 6
_NUMBERS = {2: "Two", 3: "Three"}
_NEIGHBOURS = 20
_MOST_AXES = 10
_PIVOTS = 128
# Axes hold the data's broad shape if they leave less residual variance than this.
_HELD = 0.03


@dataclass(frozen=True, eq=False)
class Dimension:
    """TwoNN and the likelihood look at close range, and the elbow at the whole shape."""

    two_nn: float  # NaN where undefined, as is the next
    likelihood: float
    elbow: int | None
    chart: Chart | None  # the least residual variance, by the number of axes
    verdict: str
    notes: list[str]


@serial_blas()
def intrinsic_dimension(prepared: Prepared) -> Dimension:
    space, notes = prepared.space, []
    if space.has_gaps or len(space) < _LEAST_ROWS:
        need = "every distance" if space.has_gaps else f"at least {_LEAST_ROWS} distinct rows"
        return Dimension(math.nan, math.nan, None, None, f"An estimate needs {need}.", notes)
    # Within a clump of repeated measurements there is only noise to be seen. A sample of
    # very many rows has no clumps left.
    if len(space) <= 20 * _ROWS and len(centres := clump_centres(space)) < len(space):
        space = space.take(centres)
    if len(space) > _ROWS:
        notes.append(f"Estimated on a fixed sample of {_ROWS:,} of {len(space):,} distinct rows.")
        space = space.take(fixed_sample(len(space), _ROWS))
    sizes = neighbour_counts(space)
    radii = neighbours(space, min(max(_NEIGHBOURS, *sizes), len(space) - 1)).distances
    radii = radii[radii[:, 0] > 0, : min(_NEIGHBOURS, len(space) // 2)]
    if prepared.settings["metric"] in ("cosine", "correlation"):
        radii = np.sqrt(radii)  # These grow as the square of a length.
    two_nn, likelihood = _two_nn(radii), _likelihood(radii)
    along = _survey(space, sizes, likelihood)
    straight = replace(along, geodesics=space.block(along.pivots))
    # On few rows the graph zigzags, and straight distances may fit where geodesics do not.
    residuals = np.minimum(_residuals(along), _residuals(straight))[: len(space) - 1]
    elbow = _elbow(residuals)
    axes, needed = np.arange(1, len(residuals) + 1), _needed(residuals)
    chart = Chart(
        "Residual variance by axes",
        "Axes",
        "Residual variance",
        axes,
        residuals,
        marked=needed and max(needed, 2),
    )
    # Noise inflates TwoNN most, as it looks closest.
    local = float(np.fmin(two_nn, likelihood))
    if math.isnan(two_nn) and (sheet := find_sheet(space)):
        local = sheet.dims  # A lattice's tied distances inflate the likelihood too.
    if len(space) < _CLOSE_RANGE_ROWS:
        notes.append(f"{len(space)} distinct rows are too few to have a close range to look at.")
        two_nn = likelihood = local = math.nan
    notes.append("The curve is that of classical scaling or of Isomap, whichever misses less.")
    if chart.marked:
        notes.append(f"The dashed line is at {chart.marked} axes, which miss under {_HELD:.0%}.")
    return Dimension(two_nn, likelihood, elbow, chart, _verdict(local, residuals), notes)


def _two_nn(radii: Array) -> float:
    """Facco and others 2017: from the ratio of the second neighbour's distance to the first's."""
    ratios = np.sort(np.log(radii[:, 1] / radii[:, 0]))[: int(0.9 * len(radii))]
    # On a lattice the two are equal, and say nothing.
    if not len(ratios) or np.median(ratios) < 1e-6:
        return math.nan
    return float(ratios @ -np.log1p(-np.arange(len(ratios)) / len(radii)) / (ratios @ ratios))


def _likelihood(radii: Array) -> float:
    """Levina and Bickel 2004, averaged before it is inverted."""
    mean = float(np.log(radii[:, -1:] / radii[:, :-1]).mean()) if len(radii) else 0
    return 1 / mean if mean > 1e-6 else math.nan


def _survey(space: Space, sizes: list[int], likely: float) -> Survey:
    """The geodesics of the graph that Isomap would choose for a map of the likely dimension."""
    dims = int(np.clip(np.nan_to_num(np.round(likely)), 2, _MOST_AXES))
    best, _ = try_graphs(
        space, dims, sizes, lambda k: neighbour_graph(space, int(k)), "shortest-path", True
    )
    return survey(space, best.survey.graph, _MOST_AXES, most=_PIVOTS)


def _residuals(survey: Survey) -> Array:
    return np.array([survey.residual_in(axes) for axes in range(1, _MOST_AXES + 1)])


def _elbow(residuals: Array) -> int:
    excess = residuals - residuals.min()
    return 1 if residuals[0] < 0.002 else int(np.argmax(excess <= 0.1 * excess[0])) + 1


def _needed(residuals: Array) -> int | None:
    held = residuals < _HELD
    return int(held.argmax()) + 1 if held.any() else None


def _verdict(local: float, residuals: Array) -> str:
    """What the curve shows. The close range is named only where it agrees, or adds to that."""
    count = 0 if math.isnan(local) else max(1, round(local))
    needed = _needed(residuals)
    two, three = map(_finely, residuals[1:3])
    missed = "of the variation in its distances"
    if needed and count > max(needed, 2) and needed <= 3:
        shown = max(needed, 2)
        return (
            f"{_NUMBERS[shown]} axes can hold its broad shape, missing "
            f"{_finely(residuals[shown - 1])} {missed}, but not its detail: "
            f"at close range it has {_dimensions(count)}."
        )
    close = f" At close range it has {_dimensions(count)}." if count else ""
    if needed and needed <= 2:
        return (
            f"Two axes can hold it, with a method that unrolls it if it is curved: "
            f"they miss {two} {missed}.{close}"
        )
    if needed == 3:
        return f"Three axes can hold it: they miss {three} {missed}, and two miss {two}.{close}"
    enough = f"It takes {needed} to miss under {_HELD:.0%}."
    if not needed:
        enough = f"Even {len(residuals)} miss {_finely(residuals[-1])}."
    # A low count beside axes that fail would read as a contradiction, and a curve cannot show why.
    return (
        f"Neither two nor three axes hold it all: they miss {two} and {three} {missed}. "
        f"{enough}{close if count > 3 else ''}"
    )


def _finely(share: float) -> str:
    """Near the limit, whole percentages would not show which side of it a figure is on."""
    return f"{share:.1%}" if 0.02 <= share < 0.04 else percent(share)


def _dimensions(count: int) -> str:
    """The estimates fall short in many dimensions."""
    return f"{'about' if count <= _SURE_DIMENSIONS else 'at least'} {counted(count, 'dimension')}"
