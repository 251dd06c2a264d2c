"""A picture of points, which can be painted on the screen, with OpenGL, or into a figure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QPainter

from ...engine.arrays import Array
from ..widgets.theme import Colours, rgb
from .axes import paint_axes
from .camera import Bounds, Camera, Projection
from .colouring import Colouring, Style
from .markers import HOLLOW, SELECTED, VARIANTS
from .marks import Areas, Mark
from .points import CROWD, Sprites

_SOLID = 20_000
PointPainter = Callable[[QPainter, Sprites, QRectF, Colours], None]


@dataclass(frozen=True, eq=False)
class Scene:
    coords: Array  # two or three columns
    colouring: Colouring
    style: Style = field(default_factory=Style)
    selection: Array | None = None  # None if nothing is selected
    hollow: Array | None = None
    marks: Sequence[Mark] = ()
    axis_names: list[str] = field(default_factory=list)
    bare: bool = False  # no axes
    extent: Bounds | None = None  # that of `coords`, if it is known

    @property
    def solid(self) -> bool:
        return self.coords.shape[1] == 3

    @cached_property
    def bounds(self) -> Bounds:
        areas = [np.vstack(mark.outlines) for mark in self.marks if isinstance(mark, Areas)]
        points = self.extent or Bounds.of(self.coords)
        corners = points.centre + np.array([[-1], [1]]) * points.half
        return Bounds.of(np.vstack([corners, *areas])) if areas else points

    def view(self, camera: Camera, bounds: Bounds, rect: QRectF, line: float) -> Projection:
        """The projection for a page, with room for axes whose text is `line` high."""
        margin = 0 if self.solid or self.bare else line * (2.4 if self.axis_names else 1.4)
        return camera.projection(bounds, rect.adjusted(margin + 2, 2, -4, -margin - 2))

    def paint(
        self, painter: QPainter, view: Projection, colours: Colours, paint_points: PointPainter
    ) -> None:
        self.paint_beneath(painter, view, colours)
        painter.save()
        painter.setClipRect(view.rect)
        for sprites in self.sprites(view, colours):
            paint_points(painter, sprites, view.rect, colours)
        painter.restore()
        self.paint_marks(painter, view, colours, beneath=False)

    def paint_beneath(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        if not self.bare:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_axes(painter, view, self.axis_names, colours)
        self.paint_marks(painter, view, colours, beneath=True)

    def paint_marks(
        self, painter: QPainter, view: Projection, colours: Colours, beneath: bool
    ) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(view.rect)
        for mark in self.marks:
            if mark.beneath == beneath:
                mark.paint(painter, view, colours)
        painter.restore()

    def sprites(self, view: Projection, colours: Colours) -> Iterator[Sprites]:
        """The points in view; the selected ones come last, and the others are then faint."""
        count = len(self.coords)
        # In 3-D the points must be sorted by depth, so a large cloud is shown by a sample.
        sample = _shuffled(count)[:_SOLID] if self.solid and count > _SOLID else None
        if sample is not None and self.selection is not None:
            sample = np.union1d(sample[: _SOLID // 2], _thinned(self.selection, _SOLID // 2))
        page = view(self.coords if sample is None else self.coords[sample])
        seen = view.visible(page)
        shown = int(np.count_nonzero(seen))
        room = min(view.rect.width(), view.rect.height()) / 400
        size = np.clip(45 * min(room, 1.3) ** 0.6 / max(shown, 1) ** 0.29, 2, 9) * self.style.size
        layers = [(seen, 1.0, 0)]
        if self.selection is not None:
            chosen = self.selection if sample is None else self.selection[sample]
            faint = 0.25 if np.count_nonzero(chosen) > 2 else 0.6
            layers = [(seen & ~chosen, faint, 0), (seen & chosen, 1.0, SELECTED)]
        for mask, opacity, variant in layers:
            if len(places := np.flatnonzero(mask)):
                yield self._layer(view, colours, page, places, sample, size, opacity, variant)

    def _layer(
        self,
        view: Projection,
        colours: Colours,
        page: Array,
        places: Array,
        sample: Array | None,
        size: float,
        opacity: float,
        variant: int,
    ) -> Sprites:
        if len(places) <= CROWD:
            # Rows often come sorted by group, and the last group must not bury the others.
            places = places[_shuffled(len(places))]
        rows, nearness = places if sample is None else sample[places], None
        if self.solid:
            nearness = view.nearness(self.coords[rows])
            order = np.argsort(nearness.astype(np.float32))
            places, rows, nearness = places[order], rows[order], nearness[order]
        tints = self.colouring.colours.take(rows, axis=0)
        if nearness is not None and not variant:
            haze = np.clip(0.12 - 0.45 * nearness, 0, 0.5)[:, None]
            paper = np.array(rgb(colours.paper))
            tints = (tints + (paper - tints) * haze).astype(np.uint8)
        kinds = self.colouring.shapes[rows] * np.uint8(VARIANTS) + np.uint8(variant)
        if self.hollow is not None and not variant:
            kinds += self.hollow[rows] * np.uint8(HOLLOW)
        opacities = np.full(len(rows), 1 if variant else opacity * self.style.opacity, np.float32)
        size = max(size + 1, 8) if variant and len(rows) < 200 else size
        return Sprites(page[:, 0][places], page[:, 1][places], tints, kinds, opacities, float(size))


def small_font(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(max(7, font.pointSizeF() * 0.88))
    return small


@lru_cache(maxsize=8)
def _shuffled(count: int) -> Array:
    return np.random.default_rng(0).choice(count, min(count, CROWD), replace=False)


def _thinned(mask: Array, most: int) -> Array:
    rows = np.flatnonzero(mask)
    return rows[:: len(rows) // most + 1]
