"""Sharing out the spots: each name takes its cheapest free one, or pushes others aside."""

from collections import deque

import numpy as np

from ....engine.arrays import Array
from .overlaps import cross, cuts, overlap
from .spots import BARRED, HAS_LEADER, Ground, Labels, leaders_to, spots_for

_CROSSING = 2.5  # what two leaders that cross cost, in lines of leader


def place_names(labels: Labels, ground: Ground, pushes: int) -> tuple[Array, Array]:
    """Each name's box, or NaN if it has no room, and whether it needs a leader."""
    boxes, costs = spots_for(labels, ground)
    board = _Board(boxes, leaders_to(labels.anchors[:, None], boxes, ground.radius), costs)
    board.fill(pushes)
    found = boxes[np.arange(len(boxes)), board.spots]
    found[board.spots < 0] = np.nan
    return found, HAS_LEADER[board.spots]


class _Board:
    """The spot that each name holds, and what the others' make each spot cost."""

    def __init__(self, boxes: Array, leaders: Array, costs: Array) -> None:
        self.spots = np.full(len(boxes), -1)
        self._boxes, self._leaders = boxes.astype(np.float32), leaders.astype(np.float32)
        self._costs = costs
        self._is_open = costs < BARRED
        self._reach = np.concatenate(
            [
                np.minimum(boxes[..., :2], leaders[..., :2]),
                np.maximum(boxes[..., 2:], leaders[..., :2]),
            ],
            axis=-1,
        ).astype(np.float32)
        # Names that stood close in one line would read as one.
        self._space = float(np.median(boxes[:, 0, 3] - boxes[:, 0, 1])) * np.array(
            [-0.6, 0, 0.6, 0]
        )
        self._clashes = np.zeros(costs.shape, np.int16)
        self._crossings = np.zeros(costs.shape, np.int16)
        self._effects: dict[int, tuple[tuple[Array, Array], Array, Array]] = {}

    def fill(self, pushes: int) -> None:
        names = np.flatnonzero(self._is_open.any(axis=1)).tolist()
        for name in names:
            self._settle(name)
        self._make_room(names, pushes)
        self._tidy(names)
        self._shorten(pushes // 5)
        self._tidy(names)

    def _make_room(self, names: list[int], pushes: int) -> None:
        """Keeps the best that it met: the most names, and of as many the earliest."""
        worth = 1 + 1 / np.arange(1, len(self.spots) + 1)
        waiting = deque(name for name in names if self.spots[name] < 0)
        best, tries = self.spots.copy(), np.zeros(self._costs.shape)
        for _ in range(pushes):
            if not waiting:
                break
            waiting.extend(self._push(waiting.popleft(), tries, 6))
            if worth[self.spots >= 0].sum() > worth[best >= 0].sum():
                best = self.spots.copy()
        self._restore(best)

    def _shorten(self, pushes: int) -> None:
        """Let the names that stand worst push others aside, if all then stand better."""
        tries = np.zeros(self._costs.shape)
        for _ in range(pushes):
            before, costs = self.spots.copy(), self._held_costs()
            gains = costs - (self._costs + 4 * tries).min(axis=1)
            if gains.max() < 0.5:
                break
            if self._push(int(gains.argmax()), tries, 1) or self._held_costs().sum() > costs.sum():
                self._restore(before)

    def _push(self, name: int, tries: Array, per_clash: float) -> list[int]:
        """Put a name on a spot that others may hold. Returns those that then find no other."""
        spot = int((self._costs[name] + per_clash * self._clashes[name] + 4 * tries[name]).argmin())
        tries[name, spot] += 1
        self._move(name, spot)
        held = np.flatnonzero(self.spots >= 0)
        pushed = held[(self._clashes[held, self.spots[held]] > 0) & (held != name)].tolist()
        for other in pushed:
            self._move(other, -1)
        return [other for other in pushed if not self._settle(other)]

    def _held_costs(self) -> Array:
        held = np.arange(len(self.spots)), self.spots
        return (self._costs[held] + _CROSSING / 2 * self._crossings[held]) * (self.spots >= 0)

    def _restore(self, spots: Array) -> None:
        for name in np.flatnonzero(spots != self.spots).tolist():
            self._move(name, int(spots[name]))

    def _tidy(self, names: list[int]) -> None:
        """Later moves may have freed better spots."""
        for _ in range(3):
            if not sum(self._settle(name) for name in names):
                break

    def _settle(self, name: int) -> bool:
        """Move a name to its cheapest free spot, and say whether that was a move."""
        costs = self._costs[name] + _CROSSING * self._crossings[name]
        costs[self._clashes[name] > 0] = BARRED
        spot = int(costs.argmin())
        is_move = bool(costs[spot] < BARRED and spot != self.spots[name])
        if is_move:
            self._move(name, spot)
        return is_move

    def _move(self, name: int, spot: int) -> None:
        if name in self._effects:
            near, clashes, crossings = self._effects.pop(name)
            self._clashes[near] -= clashes
            self._crossings[near] -= crossings
        self.spots[name] = spot
        if spot < 0:
            return
        is_near = overlap(self._reach, self._reach[name, spot] + self._space) & self._is_open
        is_near[name] = False
        names, spots = np.nonzero(is_near)
        boxes, leaders = self._boxes[names, spots], self._leaders[names, spots]
        box, leader = self._boxes[name, spot], self._leaders[name, spot]
        clashes = overlap(boxes, box + self._space)
        clashes |= cuts(leaders, box) & HAS_LEADER[spots]
        crossings = np.zeros_like(clashes)
        if HAS_LEADER[spot]:
            clashes |= cuts(leader, boxes)
            crossings = cross(leaders, leader) & HAS_LEADER[spots]
        self._clashes[names, spots] += clashes
        self._crossings[names, spots] += crossings
        self._effects[name] = (names, spots), clashes, crossings
