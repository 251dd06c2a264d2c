"""The search for the valley of least Kruskal stress.

Plain descent from a random map seldom finds it. Annealing does, but needs distances to aim at.
The first starts aim at distances made from the ranks alone, and later ones at the monotone fits
of the best maps so far. So the result depends only on the order of the data's distances.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry.space import MatrixSpace
from ..progress import report
from ..task import Task
from .anneal import HOT, anneal
from .monotone_ranking import Ranking
from .pairs import Pairs

# A stress this small is zero for all purposes. Going on would only shrink groups to dots.
NO_STRESS = 3e-5
_STEPS = 50
_PATIENCE = 4
_PARENTS = 4
_SAME = 1e-3


@dataclass(frozen=True, eq=False)
class Attempt:
    annealing: list[Array]
    descent: list[Array]  # from where the annealing ended
    stress: float


@dataclass(frozen=True, eq=False)
class Search:
    task: Task
    ranking: Ranking
    iterations: int

    def attempts(self, starts: int) -> list[Attempt]:
        """Every attempt, the best first. One start gives one rough attempt to refine."""
        rng = self.task.rng()
        tolerance = 1e-3 if starts == 1 else 3e-5
        found = self._descended(self._annealed(None, starts, rng), tolerance)
        for _ in range(0 if starts == 1 else 2 if starts > 2 else 1):
            if found[0].stress < NO_STRESS:
                break
            parents = _distinct(found)[: min(_PARENTS, -(-starts // 4))]
            each = max(1, starts // (2 * len(parents)))
            paths = [path for one in parents for path in self._annealed(one.descent[-1], each, rng)]
            found = sorted(found + self._descended(paths, tolerance), key=lambda one: one.stress)
        return found

    def pairs(self, like: Array | None, rng: np.random.Generator) -> Pairs:
        """Targets for annealing: the monotone fit to a map, or a round cloud's distances."""
        ranking, space = self.ranking, self.task.space
        if like is None:
            shares = (ranking.edges[1:] + ranking.edges[:-1]) / (2 * len(ranking))
            targets = np.repeat(np.sqrt(-np.log1p(-shares)), np.diff(ranking.edges))
        else:
            targets = ranking.disparities(ranking.lengths(like))
        return Pairs(MatrixSpace(ranking.as_matrix(targets, len(space)), space.weights), False, rng)

    def annealing(self, pairs: Pairs, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
        """Maps from a random one on, each with the share of the cooling that is done."""
        axes = rng.normal(scale=0.5, size=(self.task.dims, len(pairs))).astype(pairs.dtype)
        yield pairs.to_coords(axes), 0.0
        for later, done in anneal(pairs, axes, HOT, self.iterations, rng):
            yield pairs.to_coords(later), done

    def _annealed(
        self, like: Array | None, count: int, rng: np.random.Generator
    ) -> list[list[Array]]:
        pairs, paths = self.pairs(like, rng), [[] for _ in range(count)]
        for path in paths:
            for coords, _ in self.annealing(pairs, rng):
                report("Trying random starts")
                path.append(coords)
        return paths

    def _descended(self, paths: list[list[Array]], tolerance: float) -> list[Attempt]:
        """Spectral gradient steps, for all maps at once: small ones cost little but overhead."""
        scratch = self.ranking.scratch()

        def slopes(maps: Array) -> tuple[Array, Array]:
            report("Trying random starts")
            values, gradients = zip(
                *(self.ranking.slope(one, scratch) for one in maps), strict=True
            )
            return np.array(values), np.array(gradients)

        maps, active = np.array([path[-1] for path in paths]), np.arange(len(paths))
        descents = [[path[-1]] for path in paths]
        least, gradients = slopes(maps)
        # The Guttman transform's step, which is safe but short.
        lengths = safe = maps.var(axis=1).sum(axis=1) * maps.shape[1] / 2
        idle = np.zeros(len(paths), int)
        for _ in range(min(_STEPS, self.iterations)):
            moves = -lengths[:, None, None] * gradients
            maps, before = maps + moves, gradients
            values, gradients = slopes(maps)
            gained = (values < least[active] * (1 - tolerance)) & (values > NO_STRESS**2)
            idle = np.where(gained, 0, idle + 1)
            for place in np.flatnonzero(values < least[active]):
                descents[active[place]].append(maps[place])
                least[active[place]] = values[place]
            moved, turned = (np.square(a).sum(axis=(1, 2)) for a in (moves, gradients - before))
            lengths = np.clip(np.sqrt(moved / np.maximum(turned, 1e-200)), safe / 2, 100 * safe)
            going = idle < _PATIENCE
            maps, gradients, lengths, safe, idle, active = (
                a[going] for a in (maps, gradients, lengths, safe, idle, active)
            )
            if not len(active):
                break
        found = map(Attempt, paths, descents, np.sqrt(least))
        return sorted(found, key=lambda one: one.stress)


def alike(one: Attempt, best: Attempt) -> bool:
    return one.stress <= max(best.stress * (1 + _SAME), NO_STRESS)


def _distinct(attempts: list[Attempt]) -> list[Attempt]:
    kept = attempts[:1]
    for attempt in attempts:
        if not alike(attempt, kept[-1]):
            kept.append(attempt)
    return kept
