"""Minimising Kruskal's stress-1, as a run of layouts that ends on its principal axes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Array
from ...core.task import Layout, Task
from ...geometry.alignment import centred, principal_axes, rotation_onto, turned_onto
from ...geometry.landmarks import choose_landmarks
from ...optimise.lbfgs import lbfgs
from ...optimise.monotone_ranking import Ranking
from ...optimise.pairs import Pairs
from ...optimise.starts import StartKind, start_coords
from .placement import ByRank
from .search import NO_STRESS, Search, alike

Path = Iterator[tuple[Array, float]]

_ANNEALING_SHARE, _DESCENT_SHARE = 0.75, 0.22
# Up to this many pairs the last steps are taken without bins, which gains in the sixth digit.
_EXACT_PAIRS = 1_200_000
_CURVE_PAIRS = 20_000
_SCOUTED_ROWS, _SCOUTS = 500, 4
# The most that the closing turn moves a map in one frame, relative to its size.
_TURN = 0.03


def minimise_kruskal(
    task: Task, ranking: Ranking, start: StartKind, iterations: int, starts: int | None
) -> Iterator[Layout]:
    """Only the best start is yielded. Maps have a root-mean-square radius of 1."""
    space, weights = task.space, task.space.weights
    automatic = int(np.clip(2_400 / len(space), 1, 96))
    starts = task.chosen["starts"] = (starts or automatic) if start == "random" else 1
    if start == "random":
        likeness, path = _searched(Search(task, ranking.binned, iterations), starts)
        reference = principal_axes(likeness, weights)
    else:
        likeness = reference = start_coords(task, space, start, task.rng())
        path = iter([(likeness, 0.0)])
    free = task.pinned is None
    orient = partial(turned_onto, reference=reference, weights=weights) if free else None

    def sized(coords: Array) -> Array:
        return coords / (_radius(coords, weights) or 1) if free else coords

    place, coords = ByRank.of(ranking.thinned(_CURVE_PAIRS), sized(likeness)), likeness
    for later, done in _polished(task, ranking, path, iterations):
        coords = sized(later)
        yield Layout(coords, place, partial(ranking.quick_stress, coords), orient, done)

    place = ByRank.of(ranking.thinned(20 * _CURVE_PAIRS).binned, coords)
    stress = partial(float, ranking.stress(coords))
    turn = _turning(orient(coords), weights) if orient else [coords]
    for left, turned in zip(range(len(turn) - 1, -1, -1), turn, strict=True):
        done = 1 - (1 - _ANNEALING_SHARE - _DESCENT_SHARE) * left / len(turn)
        yield Layout(turned, place, stress, progress=done)


def _searched(search: Search, starts: int) -> tuple[Array, Path]:
    """A map much like the one to come, and the way to that."""
    if starts == 1:
        likeness, rng = _scouted(search), search.task.rng(1)
        annealing = search.annealing(Pairs(search.fitted_targets(likeness), False, rng), rng)
        return likeness, ((coords, done * _ANNEALING_SHARE) for coords, done in annealing)
    attempts = search.attempts(starts)
    best = attempts[0]
    repeats = sum(alike(attempt, best) for attempt in attempts)
    search.task.notes.append(f"The least stress was reached by {repeats} of {len(attempts)} tries.")
    maps = best.annealing + best.descent[1:]
    return maps[-1], zip(maps, np.linspace(0, _ANNEALING_SHARE, len(maps)).tolist(), strict=True)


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


def _polished(task: Task, ranking: Ranking, path: Path, iterations: int) -> Path:
    """The path, and then L-BFGS from its end: on binned pairs, then on the pairs as they are."""
    coords, begun = np.empty(0), 0.0
    for coords, begun in path:
        iterations -= 1
        yield coords, begun
    weights, binned, turn = task.space.weights, ranking.binned, 0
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
            return
        slope = partial(stage.slope, scratch=stage.scratch())
        for better, value in lbfgs(slope, coords, iterations + 1 - turn, tolerance, scaling):
            coords, turn = better, turn + 1
            yield coords, begun + (_ANNEALING_SHARE + _DESCENT_SHARE - begun) * (1 - 0.9**turn)
            if value < NO_STRESS**2:
                return


def _turning(coords: Array, weights: Array) -> list[Array]:
    """Frames that turn a centred map, the shortest way, onto its principal axes."""
    goal = principal_axes(coords, weights)
    rotation = rotation_onto(coords, goal)
    signs = np.where(rotation.diagonal() < 0, -1.0, 1.0)
    if np.linalg.det(rotation * signs) < 0:
        signs[np.abs(rotation.diagonal()).argmin()] *= -1
    goal = goal * signs
    frames = int(_radius(goal - coords, weights) / _TURN) + 1
    shares = np.arange(1, frames) / frames
    return [turned_onto(coords, coords + s * (goal - coords), weights) for s in shares] + [goal]


def _radius(coords: Array, weights: Array) -> float:
    return float(np.sqrt(weights @ np.square(centred(coords, weights)).sum(1) / weights.sum()))
