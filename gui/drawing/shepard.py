"""The Shepard diagram: each pair's distance on a map against that in the data."""

import numpy as np

from ...engine.core.embedding import Embedding
from ...engine.core.registry import method_of
from ...engine.quality.shepard import Shepard, shepard
from .graphs import SCREEN_CELLS, Curve, Density, Dots, Graph, Series, reach_of
from .marks.basic import Stroke

FEW_PAIRS = 3_000


def has_same_units(result: Embedding) -> bool:
    return method_of(result.method).keeps_units and result.fit.prepared is result.fit.seen


def shepard_graph(result: Embedding, pairs: Shepard | None = None) -> Graph:
    pairs = pairs or shepard(result.fit.prepared, result.coords)
    x, y, series = pairs.in_data, pairs.on_map, list[Series]()
    if len(x) <= FEW_PAIRS:
        series.append(Dots(x, y, Stroke("Pair of rows", "accent", 4, 0.5)))
    else:
        series.append(density := Density(x, y, Stroke("Pairs of rows (darker is more)", "accent")))
        density.opacities(*SCREEN_CELLS)
    if has_same_units(result):
        ends = np.array([0, min(reach_of(x), reach_of(y))])
        series.append(Curve(ends, ends, Stroke("Equal distances", "muted", dashed=True)))
    series.append(Curve(*pairs.fit.T, stroke=Stroke("Monotone fit", "warning", 1.5)))
    return Graph("Distance in the data", "Distance on the map", series)
