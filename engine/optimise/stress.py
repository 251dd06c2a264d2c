"""The fast optimiser for Sammon's error and for metric stress."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Array
from ..core.task import Layout, Placement, Task
from ..geometry.space import Space
from ..placement.stress import ByStress
from ..runtime.progress import report
from .annealing import HOT, WARM, anneal
from .calming import STAGE, calmed
from .lbfgs import lbfgs
from .pairs import Pairs
from .starts import StartKind, start_coords, steadying

_POLISHED_ROWS = 700  # up to this many, L-BFGS finishes the map
_FINALISTS = 3  # the starts that are polished
_PILOTS = 24  # the openings that are tried, where the starts are few
_SAMPLED_PAIRS = 1_000_000  # enough to put the frames' errors in order


def minimise_stress(
    task: Task,
    space: Space,
    *,
    sammon: bool,
    start: StartKind = "random",
    iterations: int = 500,
    starts: int | None = None,
    place: Placement | None = None,
) -> Iterator[Layout]:
    """Anneal, then polish if the data is small. Of several starts, only the best is yielded."""
    pairs = Pairs(space, sammon, task.rng())
    pinned = None if task.pinned is None else task.pinned[pairs.order]
    automatic = int(np.clip(2_400 / len(space), 1, 32)) if len(space) <= _POLISHED_ROWS else 1
    starts = task.chosen["starts"] = (starts or automatic) if start == "random" else 1

    def annealed(attempt: int) -> list[Array]:
        rng, path = task.rng(attempt + 1), []
        axes = pairs.to_axes(start_coords(task, space, start, rng))
        first_step = HOT if start == "random" else WARM
        pilots = _PILOTS if starts < 4 else 1
        for later in anneal(pairs, axes, first_step, iterations, rng, pinned, pilots):
            report(STAGE if starts == 1 else "Trying random starts", attempt / starts or None)
            path.append(later)
        return path

    def polished(path: list[Array]) -> list[Array]:
        left = iterations + 1 - len(path) if len(space) <= _POLISHED_ROWS else 0
        return [*path, *_polish(pairs, path[-1], left, pinned)] if left > 0 else path

    def last_error(path: list[Array]) -> float:
        return pairs.stress(path[-1])

    if starts == 1:
        best = polished(annealed(0))
        if start != "random" and last_error(best) > pairs.stress(best[0]):
            best = polished(best[:1])  # The start was too good to shake.
    else:
        finalists: list[tuple[float, list[Array]]] = []
        for path in map(annealed, range(starts)):
            finalists.append((last_error(path), path))
            finalists = sorted(finalists, key=lambda found: found[0])[:_FINALISTS]
        best = min((polished(path) for _, path in finalists), key=last_error)

    def error(coords: Array, rounds: int | None = None) -> float:
        return pairs.stress(pairs.to_axes(coords), rounds)

    rough_error = partial(error, rounds=2 * _SAMPLED_PAIRS // len(space))
    maps = [pairs.to_coords(axes) for axes in (best if task.is_watched else best[-1:])]
    place = place or ByStress(sammon)
    orient, is_given = steadying(task, space), start != "random"
    for coords, done in calmed(
        task, maps, rough_error, orient, iterations=iterations, keeps_start=is_given
    ):
        yield Layout(coords, place, partial(error, coords), progress=done)


def _polish(pairs: Pairs, axes: Array, iterations: int, pinned: Array | None) -> list[Array]:
    scaling = len(pairs) / 4 * (pairs.reach if pairs.sammon else np.ones(len(pairs)))
    scaling /= 1 if pairs.masses is None else pairs.masses
    if pinned is not None:
        scaling[pinned] = 0
    steps = lbfgs(
        pairs.stress_and_gradient, axes.astype(float), min(iterations, 200), 1e-7, scaling
    )
    return [better for better, _ in steps]
