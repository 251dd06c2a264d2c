import math
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from ...core.parameters import Param
from ...core.registry import method
from ...core.task import Layout, Task
from ...optimise.starts import Iterations, Start, Starts, start_coords, steadying
from ...optimise.stress import minimise_stress
from ...placement.stress import ByStress
from ...wording import readable
from .steepest_descent import steepest_descent

_CLASSIC = ("optimizer", "classic")
_USUAL_FACTOR, _SAFE_FACTOR = 0.35, 0.4
# Rows that are all on one spot have an error of 1. Much past that, a few have left the rest a dot.
_IN_SIGHT, _FINITE = 1.0, 1e100


@method(
    "sammon",
    "Sammon mapping",
    axis="Sammon ",
    short_title="Sammon",
    family="Distance preserving",
    reference="Sammon 1969",
    objective="Sammon stress",
    allows_gaps=True,
    keeps_units=True,
    pins=True,
    bytes_per_pair=8,
)
def sammon(
    task: Task,
    *,
    optimizer: Annotated[
        Literal["fast", "classic"],
        Param(
            "Fast finds a lower error in less time. Classic is the steepest descent that Sammon "
            "published, for teaching and for reproducing papers.",
            label="Optimiser",
            brief="{}",
        ),
    ] = "fast",
    start: Start = "random",
    magic_factor: Annotated[
        float,
        Param(
            "The classic optimiser's step size. Sammon advised 0.3 to 0.4. A larger one "
            "overshoots: try 1 to see it.",
            min=0,
            max=1,
            above_min=True,
            brief="magic {}",
            only_when=_CLASSIC,
        ),
    ] = _USUAL_FACTOR,
    back_off: Annotated[
        bool | None,
        Param(
            "Halve a classic step that raises the error. Automatic does so for a magic factor up "
            "to 0.4, and lets a larger one overshoot for as long as the map stays in sight.",
            rare=True,
            only_when=_CLASSIC,
        ),
    ] = None,
    iterations: Iterations = 500,
    starts: Starts = None,
) -> Iterator[Layout]:
    """A faithful all-round map: keeps the distances between rows, the short ones most.

    It minimises E = (1 / Σ δ) Σ (δ − d)² / δ over pairs, where δ is the distance in the data and
    d the distance on the map. Pairs at distance zero, and missing pairs, are left out.
    """
    space = task.space
    if optimizer == "fast":
        if magic_factor != _USUAL_FACTOR:
            task.notes.append("Only the classic optimiser has a magic factor, so it was not used.")
        yield from minimise_stress(
            task, space, sammon=True, start=start, iterations=iterations, starts=starts
        )
        return
    task.chosen["starts"] = 1
    orient, first = steadying(task, space), start_coords(task, space, start, task.rng())
    allowed = _allowed_error(magic_factor, back_off)
    least, is_told = math.inf, False
    steps = steepest_descent(space, first, magic_factor, iterations, allowed, task.pinned)
    for coords, error, done in steps:
        least = min(least, error)
        if error > 1.1 * least and magic_factor > _SAFE_FACTOR and not is_told:
            is_told = True
            task.notes.append(
                f"A magic factor of {readable(magic_factor)} overshoots: its steps raised the "
                "error. Sammon advised 0.3 to 0.4."
            )
        yield Layout(coords, ByStress(sammon=True), partial(float, error), orient, done)


def _allowed_error(magic_factor: float, back_off: bool | None) -> float:
    """How high a step may raise the error before it is halved."""
    if back_off is None:
        return _IN_SIGHT if magic_factor > _SAFE_FACTOR else 0.0
    return 0.0 if back_off else _FINITE
