"""The spots around a point where its name may stand, and what each costs by itself."""

from dataclasses import dataclass

import numpy as np

from ....engine.arrays import Array
from .overlaps import cuts, overlap

# In lines of text. A name in the first ring touches its point, and the others have a leader.
_RINGS = np.array([0, 0.7, 1.3, 2.0, 2.9, 4.0, 5.5, 7.5, 10.0])
_ANGLES = np.arange(24) * np.pi / 12
_WAYS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_ON_SQUARE = _WAYS / np.abs(_WAYS).max(axis=1, keepdims=True)
_DOUBT = 0.45  # lines: a point that is less than this much farther from a name may seem its own
_NEAREST = 24  # points that a leader is kept off
BARRED = 1e6
HAS_LEADER = np.repeat(_RINGS > 0, len(_WAYS))


@dataclass(frozen=True, eq=False)
class Ground:
    """What names must keep clear of. Boxes are left, top, right and bottom."""

    frame: Array
    points: Array  # those that are named too
    radius: float
    boxes: Array
    lines: Array  # from x, y to x, y. A name avoids them if it can


@dataclass(frozen=True, eq=False)
class Labels:
    """The names to place, with an entry for each. The earlier get room first."""

    anchors: Array
    sizes: Array
    leanings: Array  # unit vectors toward the side that each prefers
    may_cover: Array  # points
    of_arrows: Array


def leaders_to(anchors: Array, boxes: Array, radius: float) -> Array:
    """Lines from the edge of each point to the nearest part of its name."""
    low, high = boxes[..., :2], boxes[..., 2:]
    # A line to the very corner would seem to miss the text.
    inset = 0.3 * (high - low).min(axis=-1, keepdims=True)
    way = np.clip(anchors, low + inset, high - inset) - anchors
    with np.errstate(divide="ignore", invalid="ignore"):
        entry = np.fmin((low - anchors) / way, (high - anchors) / way)
    entry = np.nan_to_num(entry, nan=0, posinf=0, neginf=0).max(axis=-1, keepdims=True)
    length = np.maximum(np.linalg.norm(way, axis=-1, keepdims=True), 1e-9)
    start = np.minimum(radius / length, entry)
    return np.concatenate([anchors + way * start, anchors + way * entry], axis=-1)


def spots_for(labels: Labels, ground: Ground) -> tuple[Array, Array]:
    """For each name, the box of each spot, and what it costs in lines of leader."""
    anchors, sizes, may_cover = labels.anchors, labels.sizes, labels.may_cover[:, None]
    line, radius = float(np.median(sizes[:, 1])), ground.radius
    rings, ways = np.repeat(_RINGS, len(_WAYS)), np.tile(_ON_SQUARE, (len(_RINGS), 1))
    gaps, half = radius + 1.5 + line * rings, sizes[:, None] / 2
    centres = anchors[:, None] + ways * (half + gaps[:, None])
    boxes = np.concatenate([centres - half, centres + half], axis=-1)
    leaders = leaders_to(anchors[:, None], boxes, radius)
    count = _PointCounts(ground.points, ground.frame)

    is_slanted = np.abs(ways).min(axis=1) > 1e-9
    costs = rings + 0.5 * (rings > 0) + 0.15 * is_slanted + np.zeros((len(anchors), 1))
    costs += 0.5 * (1 - labels.leanings @ np.tile(_WAYS, (len(_RINGS), 1)).T)
    covered = count(boxes, radius)
    costs += np.where(may_cover, np.minimum(covered, 4.0), BARRED * (covered > 0))
    # Points that lie on the named one cannot be told from it anyway.
    twins = count(np.tile(anchors, 2), 0.3 * radius)[:, None]
    is_doubtful = count(boxes, radius + 1.5 + _DOUBT * line) > np.where(rings > 0, 0, twins)
    # In a cloud, nobody takes an arrow's name for that of a point.
    is_doubtful &= ~(may_cover & labels.of_arrows[:, None])
    costs += is_doubtful * np.where(rings > 0, 2.0, BARRED)
    if (clear := ~labels.may_cover).any():
        crossed = _points_crossed(anchors[clear], leaders[clear], ground)
        costs[clear] += 4.0 * (rings > 0) * crossed.clip(0, 3)
    reaches = np.hstack([boxes[..., :2].min(axis=1), boxes[..., 2:].max(axis=1)])
    for box in ground.boxes:
        near = np.flatnonzero(overlap(reaches, box))
        costs[near] += BARRED * (overlap(boxes[near], box) | cuts(leaders[near], box))
    for one in ground.lines:
        near = np.flatnonzero(cuts(one, reaches))
        costs[near] += 2.0 * cuts(one, boxes[near])
    is_inside = (boxes[..., :2] >= ground.frame[:2]) & (boxes[..., 2:] <= ground.frame[2:])
    return boxes, costs + BARRED * ~is_inside.all(axis=-1)


def _points_crossed(anchors: Array, leaders: Array, ground: Ground) -> Array:
    """For each leader, how many other points it runs through, and so may seem to come from."""
    away = np.linalg.norm(ground.points - anchors[:, None], axis=2)
    nearest = np.argsort(away, axis=1)[:, :_NEAREST]
    is_other = np.take_along_axis(away, nearest, axis=1) > ground.radius
    dots = np.tile(ground.points[nearest], 2) + ground.radius * np.array([-1, -1, 1, 1])
    crossed = cuts(leaders[:, :, None].astype(np.float32), dots[:, None].astype(np.float32))
    return (crossed & is_other[:, None]).sum(axis=2)


class _PointCounts:
    """How many points lie in any box, in a time that does not grow with their number."""

    def __init__(self, points: Array, frame: Array) -> None:
        self._low, self._last = frame[:2], np.ceil(frame[2:] - frame[:2]).astype(int) + 1
        cells = self._cells(points) + 1
        shape = self._last + 2
        counts = np.bincount(cells[:, 0] * shape[1] + cells[:, 1], minlength=shape.prod())
        self._sums = counts.reshape(shape).cumsum(axis=1, dtype=np.int32)
        np.cumsum(self._sums, axis=0, out=self._sums)

    def __call__(self, boxes: Array, margin: float) -> Array:
        left, top = np.moveaxis(self._cells(boxes[..., :2] - margin), -1, 0)
        right, bottom = np.moveaxis(self._cells(boxes[..., 2:] + margin) + 1, -1, 0)
        sums = self._sums
        return sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]

    def _cells(self, places: Array) -> Array:
        return np.clip(places - self._low, 0, self._last).astype(np.intp)
