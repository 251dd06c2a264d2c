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
from .lbfgs import lbfgs
from .pairs import Pairs
from .starts import StartKind, start_coords, steadying

Path = list[tuple[Array, float]]

_POLISHED_ROWS = 700
_FINALISTS = 3
_PILOTS = 24
_ANNEALING_SHARE = 0.92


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

    def annealed(attempt: int) -> Iterator[tuple[Array, float]]:
        rng = task.rng(attempt + 1)
        axes = pairs.to_axes(start_coords(task, space, start, rng))
        first_step, pilots = HOT if start == "random" else WARM, _PILOTS if starts < 4 else 1
        for later, done in anneal(pairs, axes, first_step, iterations, rng, pinned, pilots):
            yield later, done * _ANNEALING_SHARE

    def polished(path: Iterator[tuple[Array, float]] | Path) -> Iterator[tuple[Array, float]]:
        axes, used = np.empty(0), -1
        for axes, done in path:
            used += 1
            yield axes, done
        left = iterations - used if len(space) <= _POLISHED_ROWS else 0
        if left > 0:
            yield from _polish(pairs, axes, left, pinned)

    if starts == 1:
        best = polished(annealed(0))
    else:
        finalists: list[tuple[float, Path]] = []
        for attempt in range(starts):
            report("Trying random starts", attempt / starts)
            path = list(annealed(attempt))
            finalists.append((pairs.stress(path[-1][0]), path))
            finalists = sorted(finalists, key=lambda found: found[0])[:_FINALISTS]
        paths = [list(polished(path)) for _, path in finalists]
        best = min(paths, key=lambda path: pairs.stress(path[-1][0]))

    orient, place = steadying(task, space), place or ByStress(sammon)
    for axes, done in best:
        yield Layout(pairs.to_coords(axes), place, partial(pairs.stress, axes), orient, done)


def _polish(
    pairs: Pairs, axes: Array, iterations: int, pinned: Array | None
) -> Iterator[tuple[Array, float]]:
    scaling = len(pairs) / 4 * (pairs.reach if pairs.sammon else np.ones(len(pairs)))
    scaling /= 1 if pairs.masses is None else pairs.masses
    if pinned is not None:
        scaling[pinned] = 0
    steps = lbfgs(
        pairs.stress_and_gradient, axes.astype(float), min(iterations, 200), 1e-7, scaling
    )
    for turn, (better, _) in enumerate(steps, start=1):
        yield better, 1 - (1 - _ANNEALING_SHARE) * 0.9**turn
