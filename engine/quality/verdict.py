"""One verdict on a map, in terms of what its method tries to keep.

Each sentence states a figure that was measured on the map, and its adverb follows from that figure
alone, so that it is true of the picture.
"""

import math
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from ..core.embedding import Embedding
from ..core.registry import method_of
from ..runtime.threads import serial_blas
from ..wording import counted, percent
from .assess import USUAL_K, Assessment, assess
from .fidelity import Fidelity, Nearness, bulk_width
from .measures import Grade, Verdict

_ADVERBS: dict[Grade, str] = {"good": "well", "fair": "roughly", "poor": "poorly"}
_EXACT = 0.005
_COLLAPSED = 0.05
_CROWDED = 0.05
_OVERLAPPING = 0.15
_TRUE = 0.55  # of the way from chance to all neighbours true
_AMOUNTS = ("Few", "Some", "About half of the", "Most", "Nearly all")
_LIMITS = (0.245, 0.445, 0.555, 0.895)  # where each next amount begins


@serial_blas()
def judge(result: Embedding, k: int = USUAL_K) -> Assessment:
    """The measures of a run, with the verdict on it."""
    return replace(assess(result.fit.prepared, result.coords, k), verdict=_verdict(result))


def variance_held(result: Embedding) -> float:
    """The share that the method found its axes to hold; NaN if it has no such figure."""
    if (uniqueness := result.details.get("uniqueness")) is not None:
        return 1 - float(np.mean(uniqueness))
    return float(np.sum(result.details.get("explained", math.nan)))


def _verdict(result: Embedding) -> Verdict:
    """What the method aims at comes first. Then comes the scale that this says least about."""
    prepared, coords, aim = result.fit.prepared, result.coords, method_of(result.method).aim
    distance = ""
    if aim == "inertia":
        prepared, distance = result.fit.seen, ", by the chi-square distance"
    rows, dims = len(prepared.space), coords.shape[1]
    fidelity, nearness = Fidelity.of(prepared, coords), Nearness.of(prepared, coords)
    distances, neighbours = _on_distances(fidelity), nearness and _on_neighbours(nearness, distance)
    if not distances:
        return Verdict("poor", "All on one spot", "The map puts rows that differ on one spot.")
    if aim == "order" and rows <= 2 * dims + 1:
        few = (
            f"With {counted(rows, 'distinct row')} on {counted(dims, 'axis', 'axes')}, "
            "almost any order of the distances can be kept, so a good fit says nothing."
        )
        return Verdict("poor", "Too few rows to tell", few)
    match aim:
        case "order":
            parts = [_on_order(fidelity) or distances, neighbours]
        case "geodesics":
            parts = [_on_geodesics(result, nearness) or distances, neighbours]
        case "neighbourhoods" if neighbours:
            parts = [neighbours, _on_far_distances(fidelity)]
        case "variance" | "inertia":
            parts = [_on_variance(result, aim) or distances, neighbours]
        case "view" if method_of(result.method).can_run:
            parts = [_on_view(result), neighbours or distances]
        case "view" if neighbours and neighbours.grade == "good" and distances.grade != "good":
            parts = [neighbours, distances]  # A map from elsewhere may have aimed at either.
        case _:
            parts = [distances, neighbours]
    known = [part for part in parts if part]
    words = [part.text for part in known]
    if flaw := _on_pile(fidelity, bulk_width(prepared, coords)):
        words = [flaw.text, words[0]]
    if dims > 3:
        words.append(f"This is of all {dims} axes, of which a picture shows at most three.")
    return replace(flaw or known[0], text=" ".join(words))


def _grade(value: float, good: float, fair: float) -> Grade:
    """`good` and `fair` are where each ends, whichever way is better."""
    sign = 1 if good > fair else -1
    if sign * (value - good) >= 0:
        return "good"
    return "fair" if sign * (value - fair) >= 0 else "poor"


def _on_pile(fidelity: Fidelity, width: float) -> Verdict | None:
    """Whatever its figures, a map shows little of rows that lie on top of each other."""
    if width < _CROWDED:
        words = (
            f"Nine rows in ten lie in one clump, within {_at_most(width)} of the map's width, "
            "so the picture shows little of how they differ."
        )
        return Verdict("poor", "Most rows in one clump", words)
    if fidelity.collapsed > _COLLAPSED:
        words = f"Of all pairs of rows, {percent(fidelity.collapsed)} differ yet nearly coincide."
        return Verdict("poor", "Rows have collapsed", words)
    return None


def _at_most(share: float) -> str:
    return f"{max(math.ceil(100 * share), 1):,.0f}%"


def _on_distances(fidelity: Fidelity) -> Verdict | None:
    typical, large = fidelity.typical_error, fidelity.large_error
    if math.isnan(typical):
        return None
    if large < _EXACT:
        words = "Distances are kept almost exactly: nine in ten are to scale within 0.5%."
        return Verdict("good", "Distances almost exact", words)
    # A median of nearly nothing must not hide a tenth that is far out.
    grade = _grade(max(typical, large / 3), 0.1, 0.25)
    return Verdict(
        grade,
        f"Distances kept {_ADVERBS[grade]}",
        f"Distances are kept {_ADVERBS[grade]}: half are to scale within {_at_most(typical)}, "
        f"and nine in ten within {_at_most(large)}.",
    )


def _on_order(fidelity: Fidelity) -> Verdict | None:
    if math.isnan(fidelity.order):
        return None
    grade = _grade(round(fidelity.order, 2), 0.88, 0.78)
    return Verdict(
        grade,
        f"Order kept {_ADVERBS[grade]}",
        f"The order of the distances is kept {_ADVERBS[grade]}: of two pairs of rows, "
        f"{_closer_pair(fidelity)}.",
    )


def _on_far_distances(fidelity: Fidelity) -> Verdict | None:
    """With no adverb, as a map that unrolls the data is right to change its straight distances."""
    if not (found := _on_order(fidelity)):
        return None
    return replace(found, text=f"Of any two pairs of rows, near or far, {_closer_pair(fidelity)}.")


def _closer_pair(fidelity: Fidelity) -> str:
    return f"the map shows which is the closer {percent(fidelity.order)} of the time"


def _on_geodesics(result: Embedding, nearness: Nearness | None) -> Verdict | None:
    if (missed := result.objective) is None or math.isnan(missed):
        return None
    grade = _grade(missed, 0.035, 0.205)
    how = "almost exactly" if missed < _EXACT else _ADVERBS[grade]
    words = (
        f"Distances along paths from neighbour to neighbour are kept {how}: "
        f"the map follows {percent(1 - missed)} of their variation."
    )
    # A graph that cuts across a fold is easily fitted, and lays one layer over another.
    if grade == "good" and nearness and nearness.strangers > _OVERLAPPING:
        words += (
            f" Yet {percent(nearness.strangers)} of its neighbours are over twice as far apart "
            "in the data as true ones."
        )
        return Verdict("fair", "Paths kept, with overlaps", words)
    return Verdict(grade, f"Paths kept {_ADVERBS[grade]}", words)


def _on_variance(result: Embedding, noun: str) -> Verdict | None:
    if math.isnan(held := variance_held(result)):
        return None
    grade, share = _grade(held, 0.745, 0.395), percent(held)
    rest = "" if grade == "good" else ", so rows that look close may differ in the rest"
    return Verdict(grade, f"{share} of the {noun}", f"The map holds {share} of the {noun}{rest}.")


def _on_view(result: Embedding) -> Verdict:
    """A method that looks for factors, sources or classes does not try to keep distances."""
    if "uniqueness" in result.details:
        held = variance_held(result)
        words = f"The factors explain {percent(held)} of the standardised columns' variance."
        return Verdict(_grade(held, 0.595, 0.295), f"{percent(held)} of the variance", words)
    if (right := result.details.get("accuracy")) is not None:
        words = (
            "This view was chosen to part known classes, so it flatters them. "
            f"Its columns put {percent(right)} of held-out rows in the right class."
        )
        return Verdict(_grade(right, 0.895, 0.695), f"{percent(right)} classified rightly", words)
    words = "This view was chosen to show a pattern, and not to keep distances."
    return Verdict("fair", "Chosen to show a pattern", words)


def _on_neighbours(found: Nearness, distance: str) -> Verdict:
    kept, fine = round(found.true * found.k, 1), found.above_chance(found.k)
    amount = "All" if found.true == 1 else _AMOUNTS[bisect_right(_LIMITS, kept / found.k)]
    among = f" in a sample of {found.rows:,}" if found.is_sampled else ""
    # Within a noisy group the very nearest are a matter of chance, though all stay in the group.
    size = max(found.broad, key=found.above_chance, default=found.k)
    if fine < _TRUE and (broad := found.above_chance(size)) >= max(_TRUE, fine + 0.1):
        return Verdict(
            "good" if broad >= 0.7 else "fair",
            "Broad neighbourhoods kept",
            f"Broad neighbourhoods are kept better than fine detail{distance}: of a row's "
            f"{size:,} nearest on the map{among}, {percent(found.broad[size])} are true ones, "
            f"and of its {found.k} nearest, {percent(found.true)}.",
        )
    return Verdict(
        _grade(fine, _TRUE, 0.25),
        f"{amount} neighbours true",
        f"{amount} neighbours on the map are true ones{distance}: on average, {kept:g} of a "
        f"row's {found.k} nearest{among}.",
    )
