"""The search for the valley of least Kruskal stress.

Plain descent from a random map seldom finds it. Annealing does, but needs distances to aim at.
The first starts aim at distances made from the ranks alone, and later ones at the monotone fits
of the best maps so far. So the result depends only on the order of the data's distances.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...core.task import Task
from ...geometry.geodesics import Paths
from ...geometry.graph import connected_neighbour_graph
from ...geometry.space import MatrixSpace, Space
from ...optimise.annealing import HOT, anneal
from ...optimise.monotone_ranking import Ranking
from ...optimise.pairs import Pairs
from ...runtime.progress import report

# A stress this small is zero for all purposes. Going on would only shrink groups to dots.
NO_STRESS = 3e-5
_STEPS, _PATIENCE = 50, 4  # of a descent: the most steps, and the most in a row with no gain
_REFINEMENTS, _PARENTS = 2, 4  # rounds that aim at the fits of the best maps, and how many maps
_SAME = 1e-3  # stresses within this share of each other are those of one valley
# The distances have a ceiling if this share of the pairs ties for the largest.
_SATURATED = 0.05
_STEPPING_KS = (6, 14)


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
        found = self._descended(self._annealed(self._first_targets(), starts, rng), tolerance)
        for _ in range(min(starts - 1, _REFINEMENTS)):
            if found[0].stress < NO_STRESS:
                break
            parents = _distinct(found)[: min(_PARENTS, -(-starts // 4))]
            targets = [self.fitted_targets(parent.descent[-1]) for parent in parents]
            paths = self._annealed(targets, starts // 2, rng)
            found = sorted(found + self._descended(paths, tolerance), key=lambda one: one.stress)
        return found

    def fitted_targets(self, coords: Array) -> Space:
        """The monotone fit to a map's distances."""
        return self._as_space(self.ranking.disparities(self.ranking.lengths(coords)))

    def _first_targets(self) -> list[Space]:
        """The distances that a round cloud has at these ranks, and paths along those if need be."""
        edges, space = self.ranking.edges, self.task.space
        shares = (edges[1:] + edges[:-1]) / (2 * edges[-1])
        cloud = self._as_space(np.repeat(np.sqrt(-np.log1p(-shares)), np.diff(edges)))
        if space.has_gaps or edges[-2] > (1 - _SATURATED) * edges[-1]:
            return [cloud]
        # Sites that share no species are all equally far apart, which curls and twists a long
        # gradient. Stepping across the sites between them tells how far apart they really are.
        graphs = (connected_neighbour_graph(cloud, min(k, len(space) - 1)) for k in _STEPPING_KS)
        return [*(MatrixSpace(Paths(graph).matrix(), space.weights) for graph in graphs), cloud]

    def _as_space(self, targets: Array) -> Space:
        space = self.task.space
        return MatrixSpace(self.ranking.as_matrix(targets, len(space)), space.weights)

    def annealing(self, pairs: Pairs, rng: np.random.Generator) -> list[Array]:
        """Maps from a random one on."""
        axes = rng.normal(scale=0.5, size=(self.task.dims, len(pairs))).astype(pairs.dtype)
        path = []
        for later in anneal(pairs, axes, HOT, self.iterations, rng):
            report("Trying random starts")
            path.append(pairs.to_coords(later))
        return path

    def _annealed(
        self, targets: Sequence[Space], count: int, rng: np.random.Generator
    ) -> list[list[Array]]:
        """So many runs, which take the targets in turn."""
        tables = [Pairs(each, False, rng) for each in targets[:count]]
        return [self.annealing(tables[turn % len(tables)], rng) for turn in range(count)]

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
