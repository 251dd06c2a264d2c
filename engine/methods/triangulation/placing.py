"""Placing rows in the plane one at a time, each at its true distance from two that are placed."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Table
from ...geometry.space import Space
from ...records import record
from ...runtime.compiling import kernel
from ...runtime.progress import report
from ...runtime.threads import spans

_JUDGES = 10  # the rows that choose between a place and its mirror image
_CLEARLY = 1 - 1e-10  # less than this share of another distance is not a tie
_SLACK = 1e-9  # circles that miss by this share of their size still touch


@dataclass(frozen=True, eq=False)
class Tree:
    """A minimum spanning tree, visited breadth first, nearer children first."""

    order: Array
    parents: Array  # the root is its own parent


def spanning_tree(matrix: Array, root: int) -> Tree:
    count = len(matrix)
    parents, gaps, inside = np.full(count, root), np.full(count, np.inf), np.zeros(count, bool)
    latest = root
    for turn in spans(count, 256):
        report("Growing the spanning tree", turn.start / count)
        latest = _grow(parents, gaps, inside, matrix, latest, turn.stop - turn.start)
    children: list[list[int]] = [[] for _ in range(count)]
    for row in np.argsort(gaps.astype(np.float32), kind="stable").tolist():
        if row != root:
            children[parents[row]].append(row)
    order = [root]
    for row in order:
        order.extend(children[row])
    return Tree(np.array(order), parents)


@kernel
def _grow(parents: Array, gaps: Array, inside: Array, matrix: Array, row: int, steps: int) -> int:
    """Prim's steps. Takes and gives the next row to join the tree."""
    for _ in range(steps):
        inside[row] = True
        nearest, least = row, np.inf
        for other in range(len(gaps)):
            if not inside[other]:
                if matrix[row, other] < gaps[other] * _CLEARLY:
                    gaps[other], parents[other] = matrix[row, other], row
                if gaps[other] < least * _CLEARLY:
                    nearest, least = other, gaps[other]
        row = nearest
    return row


def place_in_turn(coords: Array, matrix: Array, tree: Tree, turns: slice, reference: int) -> None:
    """Fill in `coords` for these turns of the tree's order. `reference` is a row, or -1."""
    _place_in_turn(coords, matrix, tree.order, tree.parents, turns.start, turns.stop, reference)


@kernel
def _place_in_turn(
    coords: Array, matrix: Array, order: Array, parents: Array, first: int, last: int, fixed: int
) -> None:
    for turn in range(max(first, 1), last):
        row = int(order[turn])
        coords[row, 0], coords[row, 1] = _spot(
            matrix[row], coords, order[:turn], parents[row], fixed
        )


@record("by-triangulation")
@dataclass(frozen=True, eq=False)
class ByTriangulation:
    """Each row keeps its distance to the nearest fitted row, and to one other."""

    reference: int  # that other row, or -1 for the nearest that will do

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        distances = np.ascontiguousarray(fitted.reach(rows))
        out, coords = np.empty((len(distances), 2)), np.ascontiguousarray(coords)
        _place_apart(out, distances, distances.argmin(axis=1), coords, self.reference)
        return out


@kernel
def _place_apart(out: Array, distances: Array, parents: Array, coords: Array, fixed: int) -> None:
    placed = np.arange(len(coords))
    for i in range(len(out)):
        out[i, 0], out[i, 1] = _spot(distances[i], coords, placed, parents[i], fixed)


@kernel
def _spot(
    distances: Array, coords: Array, placed: Array, parent: int, fixed: int
) -> tuple[float, float]:
    x, y, radius = coords[parent, 0], coords[parent, 1], distances[parent]
    anchor, least, spare, spare_least = -1, np.inf, -1, np.inf
    judges, gaps = np.full(_JUDGES + 1, -1), np.full(_JUDGES + 1, np.inf)
    for other in placed:
        gap = distances[other]
        if other == parent or (gap >= least and gap >= gaps[_JUDGES] and other != fixed):
            continue
        slot = _JUDGES + 1
        while slot > 0 and gap < gaps[slot - 1] * _CLEARLY:
            slot -= 1
            if slot < _JUDGES:
                judges[slot + 1], gaps[slot + 1] = judges[slot], gaps[slot]
            judges[slot], gaps[slot] = other, gap
        base = np.hypot(coords[other, 0] - x, coords[other, 1] - y)
        slack = _SLACK * (radius + gap)
        if base <= slack:
            continue
        if other == fixed:
            anchor, least = other, -1.0
        elif abs(radius - gap) - slack <= base <= radius + gap + slack:
            if gap < least * _CLEARLY:
                anchor, least = other, gap
        elif gap < spare_least * _CLEARLY:
            spare, spare_least = other, gap
    anchor = anchor if anchor >= 0 else spare
    if anchor < 0:
        return x + radius, y
    dx, dy = coords[anchor, 0] - x, coords[anchor, 1] - y
    base = np.hypot(dx, dy)
    dx, dy = dx / base, dy / base
    # Where the circles do not meet, the clamp keeps the distance to the parent.
    along = min(max((radius**2 - distances[anchor] ** 2 + base**2) / (2 * base), -radius), radius)
    across = (radius - along) * (radius + along)
    # A square root would turn rounding into a visible bend in rows that lie on a line.
    across = np.sqrt(across) if across > 1e-11 * radius**2 else 0.0
    x, y = x + along * dx, y + along * dy
    plus = minus = size = 0.0
    for slot in range(_JUDGES + (anchor in judges[:_JUDGES])):
        if judges[slot] >= 0 and judges[slot] != anchor:
            u, v = x - coords[judges[slot], 0], y - coords[judges[slot], 1]
            plus += (gaps[slot] - np.hypot(u - across * dy, v + across * dx)) ** 2
            minus += (gaps[slot] - np.hypot(u + across * dy, v - across * dx)) ** 2
            size += gaps[slot] ** 2
    if minus < plus * (1 - 1e-6) - 1e-20 * size:
        across = -across
    return x - across * dy, y + across * dx
