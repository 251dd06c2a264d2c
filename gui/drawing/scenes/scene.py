"""A picture of points, which can be painted on the screen, with OpenGL, or into a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFont, QPainter

from ....engine.arrays import Array
from ...widgets.theme import Colours, rgb
from ..camera import Bounds, Camera, Projection
from ..colours.colouring import Colouring, Style
from ..marks.basic import Areas, Lines, Mark, Texts
from ..points.crowd import Crowd, rows_in_view
from ..points.emphasis import (
    BACKGROUND,
    Layer,
    beacon_rows,
    heights_of,
    layers_of,
    paint_beacons,
    split,
    usual_size,
)
from ..points.markers import HOLLOW, PLAIN, VARIANTS
from ..points.sprites import CROWD, Sprites
from .axes import grid_room, paint_box

PointPainter = Callable[[QPainter, Sprites, QRectF, Colours], None]
_NAMED = 150  # more places than this are seldom named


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
    extent: Bounds | None = None  # what the view is fitted to; None for the points and areas
    covered: QSize = field(default_factory=QSize)  # of the page's lower right corner, by an inset
    has_units: bool = True  # so the numbers along its axes mean something
    hollow_title: str = ""  # for the legend

    @property
    def solid(self) -> bool:
        return self.coords.shape[1] == 3

    @property
    def has_grid(self) -> bool:
        return not (self.solid or self.bare)

    @property
    def is_line(self) -> bool:
        """Whether it is a map of one axis, whose second is only there to be drawn."""
        return len(self.axis_names) == 2 and bool(self.axis_names[0]) and not self.axis_names[1]

    @cached_property
    def bounds(self) -> Bounds:
        return self.extent or with_areas(Bounds.of(self.coords), self.marks)

    def view(self, camera: Camera, bounds: Bounds, rect: QRectF, line: float) -> Projection:
        """The projection for a page, with room for axes whose text is `line` high."""
        if not self.has_grid:
            return self.filled(self.fitted(camera, bounds, rect.adjusted(2, 2, -2, -2), line))
        is_named = bool(self.axis_names)
        room = grid_room(rect, Camera().projection(bounds, rect), is_named, self.has_units, line)
        view = self.fitted(camera, bounds, room, line)
        # The longer numbers of a close look take their room without moving the map.
        close_room = grid_room(rect, view, is_named, self.has_units, line)
        return self.filled(replace(view, rect=room & close_room))

    def fitted(self, camera: Camera, bounds: Bounds, rect: QRectF, line: float) -> Projection:
        """The projection that fills `rect`, but for the room that names need at its edges."""
        if self.solid:
            # A box stands beside an inset, as it grows taller when it is turned.
            edge = line if any(self.axis_names) else 0
            inset = max(self.covered.width() - 2 * line, 0)
            room = rect.adjusted(edge, 0, -edge - inset, -edge)
        elif self._has_names:
            aside, above = min(1.2 * line, rect.width() / 12), min(0.6 * line, rect.height() / 12)
            room = rect.adjusted(aside, above, -aside, -above)
        else:
            room = rect
        return replace(camera.projection(bounds, room), rect=rect)

    def filled(self, view: Projection) -> Projection:
        """With the rows that are in it, and the size that suits so many."""
        if self.solid:
            # By a guess at the rows in view, as the graphics card may be the one to project them.
            zoom = view.scale / Camera().projection(view.bounds, view.rect).scale
            rows, count = None, len(self.coords) / max(zoom, 1) ** 1.5
        else:
            count = len(rows := self._rows_in(view))
        size = usual_size(count / view.filled, view.rect) * self.style.size
        return replace(view, rows=rows, point_size=size)

    def paint(
        self, painter: QPainter, view: Projection, colours: Colours, paint_points: PointPainter
    ) -> None:
        self.paint_beneath(painter, view, colours)
        self.paint_points(painter, view, colours, paint_points)
        self.paint_marks(painter, view, colours, beneath=False)

    def paint_beneath(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        view.written.clear()
        if not self.covered.isEmpty():
            view.written.append(corner := QRectF(QPointF(), self.covered.toSizeF()))
            corner.moveBottomRight(view.rect.bottomRight())
        if self.solid and not self.bare:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(view.rect)
            paint_box(painter, view, self.axis_names, colours)
            painter.restore()
        self.paint_marks(painter, view, colours, beneath=True)

    def paint_points(
        self,
        painter: QPainter,
        view: Projection,
        colours: Colours,
        paint_sprites: PointPainter,
        most: float = CROWD,
    ) -> None:
        """More than `most` are drawn as a crowd, and not one by one."""
        colouring = self.colouring
        crowd = Crowd(self.coords, colouring.colours, colouring.sizes, heights_of(colouring))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(view.rect)
        rows = self._rows_in(view) if view.rows is None else view.rows
        for layer in self.layers(split(rows, self.selection), view):
            if len(layer.rows) > most:
                crowd.paint(painter, layer, view, colours)
            elif len(layer.rows):
                paint_sprites(painter, self._sprites(layer, view, colours), view.rect, colours)
        painter.restore()

    def paint_marks(
        self, painter: QPainter, view: Projection, colours: Colours, beneath: bool
    ) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(view.rect)
        for mark in self.marks:
            if mark.beneath == beneath:
                self._subdued(mark).paint(painter, view, colours)
        if not beneath and len(rows := beacon_rows(self.selection)):
            paint_beacons(painter, view(self.coords[rows]), view, colours)
        painter.restore()

    def layers(self, parts: list[Array], view: Projection) -> list[Layer]:
        return layers_of(parts, self.colouring, self.style, view)

    def kinds(self, rows: Array, variant: int) -> Array:
        """The marker of each of these rows."""
        kinds = (self.colouring.shapes[rows] * VARIANTS + variant).astype(np.uint8)
        if self.hollow is not None and variant == PLAIN:
            kinds += self.hollow[rows] * np.uint8(HOLLOW)
        return kinds

    @cached_property
    def _has_names(self) -> bool:
        few = (one for one in self.marks if isinstance(one, Texts) and len(one.places) <= _NAMED)
        return not self.bare and any(few)

    def _subdued(self, mark: Mark) -> Mark:
        """Links pile up in depth, and must not outweigh points that a selection has made pale."""
        if not (isinstance(mark, Lines) and mark.beneath):
            return mark
        share = (0.6 if self.solid else 1) * (1 if self.selection is None else 0.35)
        return replace(mark, stroke=replace(mark.stroke, opacity=mark.stroke.opacity * share))

    def _rows_in(self, view: Projection) -> Array:
        if len(self.coords) > CROWD:
            return rows_in_view(self.coords, view)
        return np.flatnonzero(view.visible(view(self.coords)))

    def _sprites(self, layer: Layer, view: Projection, colours: Colours) -> Sprites:
        heights = heights_of(self.colouring)[layer.rows]
        kept = np.full(len(heights), layer.strength, np.float32)
        if self.solid:
            nearness = view.nearness(self.coords[layer.rows]).clip(-1, 1).astype(np.float32)
            heights = nearness + np.float32(3) * (heights >= BACKGROUND)
            kept *= 1 - layer.haze * (0.5 - nearness / 2) ** 2
        order = np.argsort(heights)
        rows, paper = layer.rows[order], np.array(rgb(colours.paper), np.float32)
        tints = self.colouring.colours.take(rows, axis=0)
        if self.solid or layer.strength < 1:
            tints = (paper + (tints - paper) * kept[order, None]).astype(np.uint8)
        sizes = np.full(len(rows), layer.size, np.float32)
        if self.colouring.sizes is not None:
            sizes *= self.colouring.sizes[rows]
        x, y = view(self.coords.take(rows, axis=0)).T
        return Sprites(x, y, tints, self.kinds(rows, layer.variant), sizes, layer.opacity)


def with_areas(bounds: Bounds, marks: Sequence[Mark]) -> Bounds:
    """Bounds that also hold the hulls, ellipses, cells and species among the marks."""
    areas = [outline for mark in marks if isinstance(mark, Areas) for outline in mark.outlines]
    areas += [mark.places for mark in marks if isinstance(mark, Texts) and mark.crossed]
    corners = bounds.centre + np.array([[-1], [1]]) * bounds.half
    return Bounds.of(np.vstack([corners, *areas])) if areas else bounds


def small_font(font: QFont) -> QFont:
    small = QFont(font)
    if font.pointSizeF() > 0:
        small.setPointSizeF(max(7, font.pointSizeF() * 0.88))
    return small
