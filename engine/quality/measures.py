"""The measures of a map: their names, and what their values mean in plain words."""

import math
from bisect import bisect_right
from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    title: str
    higher_is_better: bool
    about: str  # what it measures
    limits: tuple[float, ...]  # ascending; each is where the next verdict begins
    verdicts: tuple[str, ...]

    @property
    def better(self) -> str:
        return "higher" if self.higher_is_better else "lower"

    def meaning(self, value: float) -> str:
        if math.isnan(value):
            return "Undefined here: there are too few rows, or the distances do not vary."
        return self.verdicts[bisect_right(self.limits, value)].format(value)


MEASURES: dict[str, Measure] = {
    "sammon_stress": Measure(
        "Sammon stress",
        False,
        "The error in distances at the map's best scale, with short ones counting most.",
        (0.001, 0.02, 0.1),
        (
            "Distances on the map are those of the data, almost exactly.",
            "Distances on the map are close to those of the data.",
            "Distances on the map are a fair guide, but some are clearly off.",
            "Distances on the map are only a rough guide to those of the data.",
        ),
    ),
    "kruskal_stress": Measure(
        "Kruskal stress",
        False,
        "How far the map's distances are from being in the same order as the data's.",
        (0.05, 0.1, 0.2, 0.3),
        (
            "The order of the distances is kept excellently.",
            "The order of the distances is kept well, with little risk of being misled.",
            "The order of the distances is usable, but do not rely on details.",
            "The order of the distances is kept poorly: trust only the broad pattern.",
            "The order of the distances is largely lost.",
        ),
    ),
    "residual_variance": Measure(
        "Residual variance",
        False,
        "The share of the variation in the data's distances that the map's do not follow.",
        (0.05, 0.3),
        (
            "The map misses only {:.1%} of the variation in the distances.",
            "The map misses {:.0%} of the variation in the distances.",
            "The map misses {:.0%} of the variation in the distances: it flattens or unrolls much.",
        ),
    ),
    "trustworthiness": Measure(
        "Trustworthiness",
        True,
        "Whether rows that are neighbours on the map are near in the data. Chance gives about 0.5.",
        (0.7, 0.9, 0.97),
        (
            "Neighbours on the map say little about the data.",
            "Many rows that look close on the map are not close in the data.",
            "Most rows that look close on the map are close in the data.",
            "Rows that look close on the map are close in the data.",
        ),
    ),
    "continuity": Measure(
        "Continuity",
        True,
        "Whether neighbours in the data stay near on the map. Chance gives about 0.5.",
        (0.7, 0.9, 0.97),
        (
            "The data's neighbours are scattered over the map.",
            "Many of the data's neighbours are torn apart on the map.",
            "Most of the data's neighbours stay close on the map.",
            "The data's neighbours stay close on the map.",
        ),
    ),
    "rnx_auc": Measure(
        "Neighbourhoods kept",
        True,
        "The area under R_NX: neighbourhoods of every size, small ones most. Chance gives 0.",
        (0.1, 0.35, 0.6),
        (
            "Neighbourhoods are kept hardly better than by chance.",
            "Neighbourhoods are kept loosely: {:.0%} of the way from chance to perfect.",
            "Neighbourhoods are kept fairly: {:.0%} of the way from chance to perfect.",
            "Neighbourhoods are kept well: {:.0%} of the way from chance to perfect.",
        ),
    ),
    "topology_qm": Measure(
        "König's q_m",
        True,
        "Whether each row's four nearest neighbours keep their exact order.",
        (0.25, 0.5, 0.8),
        (
            "Few of a row's very nearest neighbours are its nearest on the map.",
            "Some of a row's very nearest neighbours are its nearest on the map.",
            "A row's very nearest neighbours mostly stay nearest, in a changed order.",
            "A row's very nearest neighbours stay nearest, mostly in order.",
        ),
    ),
    "spread": Measure(
        "Spread",
        True,
        "How evenly the points fill the map, 1 being a random scatter. It rates legibility only.",
        (0.3, 0.7, 1.3),
        (
            "The points are packed into clumps or lines, and hide each other.",
            "The points gather in places, with empty space between.",
            "The points are well spread, and easy to tell apart.",
            "The points are spaced more evenly than chance would have them, as on a grid.",
        ),
    ),
}
