"""From a map's coordinates to the page. All axes share one scale, as distance is the point."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QLineF, QRectF

from ...engine.arrays import Array

_FEW = 500
_FLAT = np.array([[1.0, 0, 0], [0, -1, 0]])


@dataclass(frozen=True, eq=False)
class Bounds:
    centre: Array
    half: Array

    @classmethod
    def of(cls, coords: Array) -> "Bounds":
        low = np.array([np.fmin.reduce(axis, initial=np.inf) for axis in coords.T], float)
        high = np.array([np.fmax.reduce(axis, initial=-np.inf) for axis in coords.T], float)
        if not np.isfinite([low, high]).all():
            return cls(np.zeros(len(low)), np.ones(len(low)))
        half = high / 2 - low / 2
        return cls(low + half, np.maximum(half, half.max() / 50 or 1))

    @property
    def radius(self) -> float:
        return math.hypot(*self.half)

    def toward(self, goal: "Bounds") -> "Bounds":
        """A step from these bounds to `goal`, or `goal` itself if it is very near or very far."""
        if len(goal.half) != len(self.half):
            return goal
        centre, half = goal.centre - self.centre, goal.half - self.half
        gap = (np.abs(centre) + np.abs(half)).max() / min(goal.half.max(), self.half.max())
        return Bounds(self.centre + centre / 3, self.half + half / 3) if 2e-3 < gap < 4 else goal


@dataclass
class Name:
    """A text that belongs to a place on the page, and where it came to stand."""

    key: str
    text: str
    at: list[float]
    colour: str = "ink"
    is_italic: bool = False
    is_first: bool = False  # it gets room before the rest
    is_of_arrow: bool = False
    leaning: tuple[float, float] = (0.6, -0.25)  # toward the side that it prefers
    stands_for: int = 1  # with those that were too many to try
    box: QRectF | None = None  # None if there is no room for it
    leader: QLineF | None = None


@dataclass(frozen=True, eq=False)
class Tag:
    """A group's name, and its box as seen from a place on the map."""

    code: int
    text: str
    place: Array
    box: QRectF


@dataclass(frozen=True, eq=False)
class Projection:
    bounds: Bounds
    turn: Array  # one row for each axis: how far it points right, down and toward the viewer
    scale: float
    origin: Array  # where the centre of the bounds is on the page
    rect: QRectF
    written: list[QRectF] = field(default_factory=list)  # where there is text already
    names: list[Name] = field(default_factory=list)  # filled when they are first painted
    tags: list[Tag] = field(default_factory=list)  # likewise
    point_size: float = 6.0  # the usual diameter of a point
    rows: Array | None = None  # those of the scene that are in view, if they are known

    def __call__(self, coords: Array) -> Array:
        if len(coords) < _FEW:
            offsets = np.clip((coords - self.bounds.centre) * self.scale, -1e7, 1e7)
            return (offsets @ self.turn[:, :2] + self.origin).astype(np.float32)
        # An axis at a time, which is several times quicker than NumPy's loops over short rows.
        page = np.zeros((2, len(coords)), np.float32)
        for axis, centre, direction in zip(coords.T, self.bounds.centre, self.turn, strict=True):
            offset = np.clip((axis - centre) * self.scale, -1e7, 1e7).astype(np.float32)
            for side in np.flatnonzero(direction[:2]):
                page[side] += offset * np.float32(direction[side])
        page += self.origin.astype(np.float32)[:, None]
        return page.T

    @property
    def filled(self) -> float:
        """The share of a square page that the bounds would fill. A strip crowds its points."""
        width, height = np.multiply(_size_on_page(self.bounds), self.scale).tolist()
        side = max(min(self.rect.width(), self.rect.height()), 1)
        return min(max(width * height / side**2, 0.2), 1)

    def nearness(self, coords: Array) -> Array:
        """From about -1 at the back to 1 at the front."""
        return (coords - self.bounds.centre) @ self.turn[:, 2] / self.bounds.radius

    def on_map(self, x: float, y: float) -> Array:
        """The place in the plane through the centre that lies under a point of the page."""
        return self.bounds.centre + self.turn[:, :2] @ ([x, y] - self.origin) / self.scale

    def visible(self, page: Array) -> Array:
        x, y, rect = page[:, 0], page[:, 1], self.rect
        return (x >= rect.left()) & (x < rect.right()) & (y >= rect.top()) & (y < rect.bottom())


@dataclass
class Camera:
    """Where a view looks, as plain data that suits a page of any size and is saved."""

    azimuth: float = 18.0
    elevation: float = 14.0
    zoom: float = 1.0
    pan_x: float = 0.0  # in heights of a usual page that the map just fits
    pan_y: float = 0.0

    def reset(self) -> None:
        vars(self).update(vars(Camera()))

    def orbit(self, right: float, down: float) -> None:
        self.azimuth = (self.azimuth - right) % 360
        self.elevation = min(max(self.elevation + down, -90), 90)

    def follow(self, view: Projection, origin: Array, scale: float) -> None:
        """Take note that pyqtgraph has moved `view` to this origin and scale."""
        unit = _usual_height(view.bounds) * view.scale / self.zoom
        right, down = ((origin - view.origin) / unit).tolist()
        self.pan_x, self.pan_y = self.pan_x + right, self.pan_y + down
        self.zoom *= float(scale / view.scale)

    def drawn_back(
        self, view: Projection, margin: float, turns: Iterable[float] = (0,)
    ) -> "Camera":
        """So far that the box which it sees in `view` fits after each turn, unless it is zoomed."""
        if len(view.bounds.half) == 2 or self.zoom != 1:
            return self
        room = np.maximum(np.array([view.rect.width(), view.rect.height()]) - 2 * margin, 1)
        poses = (np.abs(_turn(self.azimuth + turn, self.elevation)[:, :2]) for turn in turns)
        needed = 2 * view.scale * np.max([view.bounds.half @ pose for pose in poses], axis=0)
        return replace(self, zoom=min(float((room / needed).min()), 1.0))

    def projection(self, bounds: Bounds, rect: QRectF) -> Projection:
        turn = _FLAT if len(bounds.half) == 2 else _turn(self.azimuth, self.elevation)
        width, height = _size_on_page(bounds)
        scale = min(max(rect.width(), 1) / width, max(rect.height(), 1) / height)
        middle = np.array([rect.center().x(), rect.center().y()])
        origin = middle + np.array([self.pan_x, self.pan_y]) * (_usual_height(bounds) * scale)
        return Projection(bounds, turn, scale * self.zoom, origin, rect)


def _turn(azimuth: float, elevation: float) -> Array:
    a, e = math.radians(azimuth), math.radians(elevation)
    right = [math.cos(a), math.sin(a), 0]
    down = [math.sin(a) * math.sin(e), -math.cos(a) * math.sin(e), -math.cos(e)]
    toward = [math.sin(a) * math.cos(e), -math.cos(a) * math.cos(e), math.sin(e)]
    return np.array([right, down, toward]).T


def _size_on_page(bounds: Bounds) -> list[float]:
    """With a margin. A box has the size of its first pose, so that orbiting does not zoom."""
    if len(bounds.half) == 2:
        return (bounds.half * 2.14).tolist()
    return (bounds.half @ np.abs(_turn(Camera.azimuth, Camera.elevation)[:, :2]) * 2.2).tolist()


def _usual_height(bounds: Bounds) -> float:
    width, height = _size_on_page(bounds)
    return max(height, 0.75 * width)
