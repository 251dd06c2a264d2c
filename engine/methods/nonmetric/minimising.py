"""Minimising Kruskal's stress-1, as a run of layouts that ends on its principal axes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from ...core.task import Layout, Task
from ...geometry.alignment import centred, principal_axes
from ...geometry.landmarks import choose_landmarks
from ...optimise.calming import STAGE, calmed
from ...optimise.lbfgs import lbfgs
from ...optimise.monotone_ranking import Ranking
from ...optimise.pairs import Pairs
from ...optimise.starts import StartKind, start_coords
from ...runtime.progress import report
from ...wording import counted
from .placement import ByRank
from .search import NO_STRESS, Search, alike

# Up to this many pairs the last steps are taken without bins, which gains in the sixth digit.
_EXACT_PAIRS = 1_200_000
_SAMPLED_PAIRS = 400_000
_SCOUTED_ROWS, _SCOUTS = 500, 4


def minimise_kruskal(
    task: Task, ranking: Ranking, start: StartKind, iterations: int, starts: int | None
) -> Iterator[Layout]:
    """Only the best start is yielded. Maps have a root-mean-square radius of 1."""
    space, weights = task.space, task.space.weights
    automatic = int(np.clip(2_400 / len(space), 1, 96))
    starts = task.chosen["starts"] = (starts or automatic) if start == "random" else 1
    if start == "random":
        path = _searched(Search(task, ranking.binned, iterations), starts)
    else:
        path = [start_coords(task, space, start, task.rng())]
    sample = ranking.thinned(_SAMPLED_PAIRS)
    # A start that is perfect could only be spoilt by the steps on binned pairs.
    if start == "random" or sample.quick_stress(path[0]) >= NO_STRESS:
        path += _polish(task, ranking, path[-1], iterations + 1 - len(path))
    orient = None
    if task.pinned is None:
        shown = path if task.is_watched else path[-1:]
        path = [one / (_radius(one, weights) or 1) for one in shown]
        orient = partial(principal_axes, weights=weights)
    *earlier, (last, _) = calmed(
        task,
        path,
        sample.quick_stress,
        orient,
        iterations=iterations,
        keeps_start=start != "random",
    )
    place = ByRank.of(sample.binned, last)
    for coords, done in earlier:
        yield Layout(coords, place, partial(ranking.quick_stress, coords), progress=done)
    yield Layout(last, place, partial(float, ranking.stress(last)))


def _searched(search: Search, starts: int) -> list[Array]:
    """The maps on the way to the best valley that is found."""
    if starts == 1:
        targets, rng = search.fitted_targets(_scouted(search)), search.task.rng(1)
        return search.annealing(Pairs(targets, False, rng), rng)
    attempts = search.attempts(starts)
    best = attempts[0]
    repeats = sum(alike(attempt, best) for attempt in attempts)
    tries = f"{starts} random starts"
    if further := len(attempts) - starts:
        tries += f" and {counted(further, 'further run')} from the best of them"
    search.task.notes.append(f"Of the {tries}, {repeats} reached the least stress.")
    return best.annealing + best.descent[1:]


def _scouted(search: Search) -> Array:
    """A rough map to take targets from: on large data, a sample's with the rest placed on it."""
    task, space = search.task, search.task.space
    if len(space) <= 2 * _SCOUTED_ROWS or space.has_gaps:
        return search.attempts(1)[0].descent[-1]
    rows = choose_landmarks(space, _SCOUTED_ROWS, task.rng(2))
    sample = space.take(rows)
    ranking = Ranking.of(sample, sample.weights).binned
    scouts = replace(search, task=replace(task, space=sample), ranking=ranking)
    coords = scouts.attempts(_SCOUTS)[0].descent[-1]
    return ByRank.of(ranking, coords)(sample, coords, space.describe(slice(None)))


def _polish(task: Task, ranking: Ranking, coords: Array, iterations: int) -> list[Array]:
    """The steps of L-BFGS: on binned pairs, then on the pairs as they are."""
    weights, binned, path = task.space.weights, ranking.binned, []
    scaling = _radius(coords, weights) ** 2 * weights.sum() / 2 / weights[:, None]
    if task.pinned is not None:
        scaling[task.pinned] = 0
    for stage in [ranking] if binned is ranking else [binned, ranking]:
        if stage is not ranking:
            tolerance = 1e-5
        elif len(ranking) <= _EXACT_PAIRS:
            tolerance = max(1e-8, 2e-12 * len(ranking))
        elif binned.quick_stress(coords) < 0.03:
            tolerance = 1e-3  # Bins hide the last detail of a map that is nearly perfect.
        else:
            break
        slope = partial(stage.slope, scratch=stage.scratch())
        for better, value in lbfgs(slope, coords, iterations - len(path), tolerance, scaling):
            report(STAGE)
            path.append(coords := better)
            if value < NO_STRESS**2:
                return path
    return path


def _radius(coords: Array, weights: Array) -> float:
    return float(np.sqrt(weights @ np.square(centred(coords, weights)).sum(1) / weights.sum()))
