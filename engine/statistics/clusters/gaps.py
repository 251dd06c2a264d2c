"""Whether the gap between two clusters is real: three tests, of which any may show it.

- A neck: few links of the neighbour graph cross the border, beside those across either cluster.
- A valley: the rows thin out on the line that parts the two best.
- A stride: hardly a link crosses, and the shortest step across is long beside the links near it.
"""

from functools import cached_property

import numpy as np

from ...arrays import Array, Table
from ..shuffles import LEVEL
from .graph import chance_breaks, links_per_row, neck_ratio, steps_from_border, stride_between
from .valleys import tail_share, valley_along, valley_between

LOOSE = 0.4  # past this neck, the links do not say where a border lies
_HOPELESS = 1.0  # a valley this weak is not worth a simulation
_ROUND = 7  # clusters that spread in this many directions are no stretches of a chain
_SURE = 0.001
_LINE_LIKE = 1.5  # a line seldom has more than this many times its usual links across it


class Gap:
    """Between some `rows` of the points, which lie on two `sides`."""

    def __init__(
        self, points: Array, graph: Table, rows: Array, sides: Array, cut: float, inner: float
    ) -> None:
        self.rows, self._sides = rows, sides
        self.neck = float(neck_ratio(cut, inner))
        near = _facing(points[rows], sides)
        self.valley = valley_between(points[rows[near]], sides[near])
        self.best_sides = sides.copy()
        self.best_sides[near] = self.valley.sides
        self._points, self._graph, self._cut, self._inner = points, graph, cut, inner

    @cached_property
    def p(self) -> float:
        """How often one group, cut in two, has so narrow a neck, deep a valley or long a stride."""
        p = 1.0
        for test in (self._neck_p, self._valley_p, self._stride_p):
            if (p := min(p, test())) < _SURE:
                break
        return p

    def _neck_p(self) -> float:
        if self.neck >= 0.7:
            return 1.0
        chance = chance_breaks(len(self._points))
        # A wide body has more links across it than a line, and chance sways their number less.
        width = self._inner / (_LINE_LIKE * chance.usual_cut)
        return float(np.mean(chance.necks <= self.neck ** np.sqrt(width))) if width > 1 else 1.0

    def _stride_p(self) -> float:
        if self._cut > 1:
            return 1.0
        points, count = self._points[self.rows], len(self._points)
        stride = stride_between(points[self._sides], points[~self._sides], links_per_row(count))
        return tail_share(np.log(chance_breaks(count).strides), np.log(stride + 1e-12))

    def _valley_p(self) -> float:
        if self.valley.strengths.max() < _HOPELESS:
            return 1.0
        own = self._graph[self.rows][:, self.rows]
        is_chain = self._is_chain(own)
        # A wide neck counts against a valley. A narrow one counts for it, but not in a chain.
        p = self.valley.p(handicap=2 * np.log(np.clip(self.neck, 1 if is_chain else 0.6, 3)))
        if not is_chain or p > LEVEL:
            return p
        if self.neck < 0.8 and _dimensions(self._points[self.rows], self._sides) > _ROUND:
            return p
        # On a straight line, the arms of one bent chain can seem to have a valley between them.
        sides = self.best_sides if self.neck > LOOSE else self._sides
        along = steps_from_border(own, self._points[self.rows], sides)
        return p if along is None else max(p, 2 * valley_along(along, sides).p())

    def _is_chain(self, own: Table) -> bool:
        """Whether the two meet only end to end, as stretches of one gradient would."""
        sides, few = self._sides, 1.3 * links_per_row(len(self._points))
        touches = np.where(sides, own @ ~sides, own @ sides) > 0
        return all(touches[side].sum() <= max(few, 0.3 * side.sum()) for side in (sides, ~sides))


def _facing(points: Array, sides: Array) -> Array:
    """The smaller side, and the near part of the larger: its far parts would hide the valley."""
    smaller = sides if 2 * sides.sum() < len(sides) else ~sides
    away = np.linalg.norm(points - points[smaller].mean(axis=0), axis=1)
    count = max(int(4 * smaller.sum()), 100)
    return np.sort(np.where(smaller, -1, away).argsort()[:count])


def _dimensions(points: Array, sides: Array) -> float:
    """The participation ratio: in how many directions the rows spread within the two sides."""
    within = np.vstack([points[side] - points[side].mean(axis=0) for side in (sides, ~sides)])
    scatter = within.T @ within
    return float(np.trace(scatter) ** 2 / max(np.sum(scatter**2), 1e-300))
