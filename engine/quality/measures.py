"""The measures of a map: their names, and what their values mean in plain words.

A meaning is said of any method's map, so it states what was measured and passes no judgement.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from ..wording import percent, readable

Grade = Literal["good", "fair", "poor"]


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    brief: str  # a few words
    text: str


@dataclass(frozen=True)
class Measure:
    title: str
    higher_is_better: bool
    about: str  # what it measures
    limits: tuple[float, ...]  # ascending; each is where the next meaning begins
    meanings: tuple[str, ...]  # with the {value}, or as percentages its {share} or its {root}

    @property
    def better(self) -> str:
        return "higher" if self.higher_is_better else "lower"

    def meaning(self, value: float) -> str:
        if math.isnan(value):
            return "Undefined here: there are too few rows, or the distances do not vary."
        words = self.meanings[bisect_right(self.limits, value)]
        return words.format(
            value=readable(value, 2), share=percent(value), root=percent(abs(value) ** 0.5)
        )


MEASURES: dict[str, Measure] = {
    "sammon_stress": Measure(
        "Sammon stress",
        False,
        "The error in straight distances at the map's best scale, with short ones counting most.",
        (1e-12,),
        (
            "The map's distances are the data's straight distances.",
            "The map's errors come to {root} of the straight distances.",
        ),
    ),
    "kruskal_stress": Measure(
        "Kruskal stress",
        False,
        "How far the map's distances are from being in the order of the data's straight ones. "
        "It grows with the number of rows, so read it beside that of shuffled data.",
        (1e-6,),
        (
            "No two distances are in the wrong order.",
            "To be in the straight distances' order, the map's would change by {share}.",
        ),
    ),
    "residual_variance": Measure(
        "Residual variance",
        False,
        "The share of the variation in the data's straight distances that the map's do not follow.",
        (),
        ("The map misses {share} of the variation in the straight distances.",),
    ),
    "trustworthiness": Measure(
        "Trustworthiness",
        True,
        "Whether rows that are neighbours on the map are near in the data. Chance gives about 0.5.",
        (0.6, 0.95, 0.995),
        (
            "Neighbours on the map are hardly nearer in the data than other rows.",
            "Some neighbours on the map are far down each other's lists in the data.",
            "Most neighbours on the map are among the nearer rows in the data.",
            "Neighbours on the map are among the nearest rows in the data.",
        ),
    ),
    "continuity": Measure(
        "Continuity",
        True,
        "Whether neighbours in the data stay near on the map. Chance gives about 0.5.",
        (0.6, 0.95, 0.995),
        (
            "Neighbours in the data are hardly nearer on the map than other rows.",
            "Some neighbours in the data have many rows between them on the map.",
            "Most neighbours in the data are among the nearer rows on the map.",
            "Neighbours in the data are among the nearest rows on the map.",
        ),
    ),
    "rnx_auc": Measure(
        "Neighbourhoods kept",
        True,
        "The area under R_NX: neighbourhoods of every size, small ones most. Chance gives 0.",
        (0.005,),
        (
            "Neighbourhoods are kept no better than by chance.",
            "Over all sizes, they are {share} of the way from chance to perfect.",
        ),
    ),
    "topology_qm": Measure(
        "König's q_m",
        True,
        "Whether each row's four nearest neighbours keep their exact order.",
        # Each neighbour earns from 0 to 3, so these limits make the meanings certain.
        (1 / 6, 0.501, 0.834),
        (
            "Most of a row's four nearest are not among its ten nearest on the map.",
            "Some of a row's four nearest are among its ten nearest on the map.",
            "Most of a row's four nearest are among its ten nearest on the map.",
            "Most of a row's four nearest keep their exact rank on the map.",
        ),
    ),
    "spread": Measure(
        "Spread",
        True,
        "The mean gap to the nearest point, 1 being that of a random scatter as wide. "
        "It rates legibility only, and one far point can raise it.",
        (),
        ("The mean gap to the nearest point is {value} times a random scatter's.",),
    ),
}
