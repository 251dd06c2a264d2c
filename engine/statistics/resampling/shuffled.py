"""What a method makes of data with no structure: the yardstick for a map's stress."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ...arrays import Array
from ...core.analysis import Analysis
from ...core.embedding import Embedding
from ...core.registry import Aim, find_method, method_of
from ...preparing.prepare import Prepared
from ...quality.assess import assess
from ...quality.measures import MEASURES
from ...quality.verdict import variance_held
from ...wording import counted, percent, readable
from .refitting import Refitter, repeated, seed_from
from .shuffling import shuffler

SHUFFLED = "shuffled"  # the kind of analysis
# Data with no structure beats all of so many one time in twenty.
_REPEATS = 19
_MOST_ROWS = 500
_STARTS = 16
_STAGE = "Mapping shuffled data"
_EXACT = 1e-4
_TITLES = {key: one.title for key, one in MEASURES.items()} | {
    "geodesic_residual": "Geodesic residual",
    "variance_held": "Variance held",
}
_KEYS: dict[Aim, str] = {
    "distances": "sammon_stress",
    "geodesics": "geodesic_residual",
    "neighbourhoods": "rnx_auc",
}


@dataclass(frozen=True, eq=False, repr=False)
class Baseline:
    key: str  # the measure that is nearest to what the method aims at
    observed: dict[str, float]  # of the map; past a limit, of a sample's
    shuffled: dict[str, Array]  # a value for each shuffle
    scheme: str  # in words
    rows: int
    mapped: int
    planned: int

    @property
    def repeats(self) -> int:
        return len(self.shuffled[self.key])

    @property
    def is_complete(self) -> bool:
        return self.repeats == self.planned

    @property
    def is_sampled(self) -> bool:
        return self.rows < self.mapped

    def usual(self, key: str) -> float:
        """The median over the shuffles."""
        known = self.shuffled[key][~np.isnan(self.shuffled[key])]
        return float(np.median(known)) if len(known) else math.nan

    @property
    def _higher_is_better(self) -> bool:
        return self.key in ("rnx_auc", "variance_held")

    @property
    def _exact(self) -> Array:
        """Which shuffles were fitted exactly. Those all tie, wherever their optimiser stopped."""
        values = self.shuffled[self.key]
        return values > 1 - _EXACT if self._higher_is_better else values < _EXACT

    @property
    def as_good(self) -> int:
        """How many shuffles did as well as the data."""
        lead = self.observed[self.key] - self.shuffled[self.key]
        is_beaten = lead > 0 if self._higher_is_better else lead < 0
        return int(np.count_nonzero(~is_beaten | self._exact))

    @property
    def p(self) -> float:
        return (self.as_good + 1) / (self.repeats + 1)

    @property
    def summary(self) -> str:
        own, usual = self.observed[self.key], self.usual(self.key)
        if math.isnan(own) or math.isnan(usual):
            return "There are too few rows to compare this map with shuffled data."
        where = f" on a sample of {self.rows:,} rows" if self.is_sampled else ""
        written = percent if self.key == "variance_held" else _rounded
        facts = (
            f"{_TITLES[self.key]}{where}: {written(own)}, against {written(usual)} for "
            "shuffled data of the same size."
        )
        if self._exact.all():
            return f"{facts} Any such data is fitted exactly, so the fit is no sign of structure."
        shuffles = counted(self.repeats, "shuffle")
        if self.p <= 0.05:
            beaten = f"all but {self.as_good} of" if self.as_good else "all"
            return f"{facts} It beats {beaten} {shuffles}, so the fit is more than chance."
        if self.repeats < _REPEATS:
            return f"{facts} That is from {shuffles}, too few to rule out chance."
        return f"{facts} {self.as_good} of {shuffles} did as well, so chance could give this fit."

    def beside(self, key: str) -> str:
        """What to read a measure's value against."""
        usual = f"Shuffled data of the same size gives {_rounded(self.usual(key))}"
        if not self.is_sampled:
            return f"{usual}."
        return f"A sample of {self.rows:,} rows gives {_rounded(self.observed[key])}. {usual}."

    def columns(self, scores: Mapping[str, float]) -> list[tuple[str, Any]]:
        """For a table with a line for each measure. `scores` are those of the whole map."""
        keys, own = list(self.observed), list(self.observed.values())
        whole = [scores.get(key, math.nan) for key in keys]
        return [
            ("measure", keys),
            *([("map", whole), ("sample", own)] if self.is_sampled else [("map", own)]),
            ("shuffled", [self.usual(key) for key in keys]),
            ("shuffled_least", [float(np.fmin.reduce(self.shuffled[key])) for key in keys]),
            ("shuffled_most", [float(np.fmax.reduce(self.shuffled[key])) for key in keys]),
        ]

    def as_analysis(self, run: str) -> Analysis:
        return Analysis(SHUFFLED, {}, {f.name: getattr(self, f.name) for f in fields(self)}, run)

    def __repr__(self) -> str:
        return f"<Baseline: {self.summary}>"


def baseline_among(analyses: Iterable[Analysis], result: Embedding | None) -> Baseline | None:
    """The one that was kept for this map, unless it is damaged."""
    for one in analyses:
        if result and (one.kind, one.run) == (SHUFFLED, result.id):
            with suppress(KeyError, IndexError, AttributeError, TypeError, ValueError):
                found = Baseline(*(one.results[field.name] for field in fields(Baseline)))
                if found.summary and found.columns({}) and MEASURES.keys() <= found.observed.keys():
                    return found
    return None


def _rounded(value: float) -> str:
    return readable(round(value, 5))


def shuffles(result: Embedding, repeats: int | None = None, seed: int = 0) -> Iterator[Baseline]:
    """What is known after each shuffle."""
    prepared = result.fit.prepared
    if not method_of(result.method).can_run:
        return shuffles_for(prepared, result.coords, repeats, seed)
    refit = Refitter.of(result, prepared, _MOST_ROWS, _STARTS).afresh()
    observed = _measured(refit(refit.data, seed) if refit.is_sampled else result)
    return _shuffles(refit, observed, repeats, seed, "")


def shuffles_for(
    prepared: Prepared, coords: Array, repeats: int | None = None, seed: int = 0
) -> Iterator[Baseline]:
    """For a map from elsewhere, whose stress is set beside the least that shuffled data allows."""
    refit = Refitter.by(find_method("nonmetric-mds"), prepared, coords, _MOST_ROWS, _STARTS)
    sampled = np.full_like(coords, np.nan)
    sampled[refit.rows] = coords[refit.rows]
    how = f", and mapped by {refit.method.title}"
    return _shuffles(refit, assess(prepared, sampled).scores, repeats, seed, how)


def _shuffles(
    refit: Refitter, observed: dict[str, float], repeats: int | None, seed: int, how: str
) -> Iterator[Baseline]:
    data, repeats = refit.data, repeats or _REPEATS
    key = _KEYS.get(refit.method.aim, "kruskal_stress")
    key = next(one for one in ("variance_held", key, "kruskal_stress") if one in observed)
    shuffled, words = shuffler(data, refit.params["dims"])
    scheme = f"{words}{how}."

    def attempt(rng: np.random.Generator) -> dict[str, float]:
        return _measured(refit(shuffled(rng), seed_from(rng)))

    found: list[dict[str, float]] = []
    for scores in repeated(attempt, repeats, seed, _STAGE):
        found.append(scores)
        values = {name: np.array([one.get(name, math.nan) for one in found]) for name in observed}
        yield Baseline(key, observed, values, scheme, len(data), refit.mapped, repeats)


def _measured(result: Embedding) -> dict[str, float]:
    scores = assess(result.fit.prepared, result.coords).scores
    if method_of(result.method).aim == "geodesics" and result.objective is not None:
        scores["geodesic_residual"] = result.objective
    elif not math.isnan(held := variance_held(result)):
        scores["variance_held"] = held
    return scores
