"""What is drawn among the points. Places are in map coordinates, and colours are theme keys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Protocol

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from ....engine.arrays import Array
from ...widgets.theme import Colours, faded
from ..camera import Bounds, Name, Projection

MOST_LINES = 6_000
_MOST_UNASKED = 120
_ROOM = 32  # squares of one line's height that a name needs, with the space around it
_ALWAYS_NAMED = 60
_AVOIDED_EDGES = 60


class Mark(Protocol):
    beneath: ClassVar[bool]  # the points

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None: ...


@dataclass(frozen=True)
class Stroke:
    title: str = ""  # for the legend
    colour: str = "ink"  # or #rrggbb
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False
    # How the legend shows it.
    shape: Literal["line", "ring", "ellipse", "area", "cross", "arrow", "path", "dot"] = "line"

    def pen(self, colours: Colours) -> QPen:
        style = Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine
        colour = self.colour if self.colour.startswith("#") else getattr(colours, self.colour)
        return QPen(faded(colour, self.opacity), self.width, style)


@dataclass(frozen=True, eq=False)
class Lines:
    places: Array
    pairs: Array
    stroke: Stroke
    beneath: ClassVar[bool] = True

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        # Qt draws wide lines many times more slowly than thin ones.
        most = MOST_LINES // (1 if self.stroke.width <= 1 else 12)
        pairs = _thinned(self.pairs, 20 * most)
        page = view(self.places[pairs.ravel()])
        ends, seen = page.reshape(-1, 4), view.visible(page).reshape(-1, 2).any(axis=1)
        ends = ends[(seen | (len(ends) < 50)) & np.isfinite(ends).all(axis=1)]
        pen = self.stroke.pen(colours)
        if len(ends) > 500 and painter.paintEngine().type() == painter.paintEngine().Type.Raster:
            pen.setWidth(0)
        painter.setPen(pen)
        painter.drawLines([QLineF(*line) for line in _thinned(ends, most).tolist()])


class LinesOnTop(Lines):
    beneath: ClassVar[bool] = False


@dataclass(frozen=True, eq=False)
class Areas:
    outlines: Sequence[Array]
    tints: Sequence[Sequence[int]]
    opacities: Sequence[float]
    outlined: bool = True
    stroke: Stroke | None = None  # what the legend calls them, and how they are outlined
    beneath: ClassVar[bool] = True

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        ends = np.cumsum([len(outline) for outline in self.outlines])
        pages = np.split(view(np.vstack(self.outlines)), ends[:-1]) if len(ends) else []
        for page, tint, opacity in zip(pages, self.tints, self.opacities, strict=True):
            pen = (self.stroke or Stroke(width=1.2)).pen(colours)
            pen.setColor(faded(QColor(*tint), pen.color().alphaF()))
            painter.setPen(pen if self.outlined else Qt.PenStyle.NoPen)
            painter.setBrush(faded(QColor(*tint), float(opacity)))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in page.tolist()]))

    def in_cell(self, shift: Array, _whole: Bounds) -> "Areas":
        return replace(self, outlines=[outline + shift for outline in self.outlines])

    def shafts(self, view: Projection) -> list[QLineF]:
        """The edges of hulls, which names should keep off if they are few enough for that."""
        is_hull = self.outlined and self.stroke and self.stroke.shape == "area"
        if not is_hull or sum(map(len, self.outlines)) > _AVOIDED_EDGES:
            return []
        edges = (np.hstack([page, np.roll(page, 1, axis=0)]) for page in map(view, self.outlines))
        return [QLineF(*edge) for some in edges for edge in some.tolist()]


@dataclass(frozen=True, eq=False)
class Rings:
    places: Array
    stroke: Stroke
    beneath: ClassVar[bool] = False

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        painter.setPen(self.stroke.pen(colours))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        page = view(self.places)
        for x, y in page[view.visible(page)].tolist():
            painter.drawEllipse(QPointF(x, y), 7, 7)


@dataclass(frozen=True, eq=False)
class Texts:
    """Places that have names. `Names` writes those, together with all the scene's others."""

    places: Array
    texts: Sequence[str]
    colour: str = "ink"
    first: Array | None = None  # a mask of those that get room before the rest
    crossed: bool = False  # mark the places, as no point does
    needs_room: bool = False  # name none but the first until so few are in view that all may fit
    stroke: Stroke | None = None  # for the legend
    beneath: ClassVar[bool] = False

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        if self.crossed:
            page, reach = view(self.places), min(0.42 * view.point_size, 3)
            painter.setPen(QPen(QColor(getattr(colours, self.colour)), 0.9))
            for x, y in page[view.visible(page)].tolist():
                painter.drawLine(QLineF(x - reach, y, x + reach, y))
                painter.drawLine(QLineF(x, y - reach, x, y + reach))

    def in_cell(self, shift: Array, _whole: Bounds) -> "Texts":
        return replace(self, places=self.places + shift)

    def names(self, view: Projection, line: float, most: int) -> list[Name]:
        """Those in view. Of more than `most`, an even sample."""
        firsts = np.flatnonzero([] if self.first is None else self.first)
        has_room = not self.needs_room or self._has_room(view, line)
        rows = np.arange(len(self.places)) if has_room else firsts
        rows = rows[view.visible(view(self.places[rows] if rows is firsts else self.places))]
        count = len(rows)
        if count > most:
            rows = np.union1d(np.intersect1d(firsts, rows)[:most], _thinned(rows, most))
        kind = "mark" if self.crossed else "row"
        texts = [self.texts[int(row)] for row in rows]
        is_species = self.crossed and self.colour == "muted"
        names = [
            Name(f"{kind}:{text}", text, at, self.colour, is_italic=is_species)
            for text, at in zip(texts, view(self.places[rows]).tolist(), strict=True)
        ]
        for name, is_first in zip(names, np.isin(rows, firsts).tolist(), strict=True):
            name.is_first = is_first
        if names:
            names[-1].stands_for += count - len(names)
        return names

    def _has_room(self, view: Projection, line: float) -> bool:
        most = min(view.rect.width() * view.rect.height() / (_ROOM * line**2), _MOST_UNASKED)
        # A sample settles it at once for a crowd.
        for places in (self.places[:: len(self.places) // 5_000 + 1], self.places):
            if np.count_nonzero(view.visible(view(places))) > max(most, _ALWAYS_NAMED):
                return False
        return True


@dataclass(frozen=True, eq=False)
class Vectors:
    """Named arrows from the middle of the map. One of length 1 reaches nearly to its edge."""

    vectors: Array
    texts: Sequence[str]
    colour: str = "ink"
    stroke: Stroke | None = None  # for the legend
    cell: tuple[Array, Bounds] | None = None  # in a panel: its shift, and the whole map's bounds
    beneath: ClassVar[bool] = False

    def paint(self, painter: QPainter, view: Projection, colours: Colours) -> None:
        painter.setPen(QPen(faded(getattr(colours, self.colour), 0.8), 1.2))
        for shaft in self.shafts(view):
            painter.drawLine(shaft)
            for turn in (157, -157):
                painter.drawLine(QLineF.fromPolar(7, shaft.angle() + turn).translated(shaft.p2()))

    def in_cell(self, shift: Array, whole: Bounds) -> "Vectors":
        """As they are drawn in the panel to which `shift` leads from the whole map."""
        return replace(self, cell=(shift, whole))

    def ends(self, bounds: Bounds) -> tuple[Array, Array]:
        """Where they all start, and their tips."""
        shift, bounds = self.cell or (0, bounds)
        centre, half = bounds.centre, bounds.half
        origin = np.where(np.abs(centre) < half, 0, centre)
        room = np.maximum(half - np.abs(origin - centre), half / 2)
        length = 0.9 / max((np.abs(self.vectors) / room).max(), 1 / half.max())
        return origin + shift, origin + shift + self.vectors * length

    def shafts(self, view: Projection) -> list[QLineF]:
        origin, tips = self.ends(view.bounds)
        start = view(origin[None])[0].tolist()
        return [QLineF(*start, *tip) for tip in view(tips).tolist()]

    def names(self, view: Projection, line: float, most: int) -> list[Name]:
        names = []
        for text, shaft in zip(self.texts, self.shafts(view), strict=True):
            if view.rect.contains(shaft.p2()):
                name = Name(f"arrow:{text}", text, [shaft.x2(), shaft.y2()], self.colour)
                length = shaft.length() or 1
                name.leaning = shaft.dx() / length, shaft.dy() / length
                name.is_first = name.is_of_arrow = True
                names.append(name)
        return names


def _thinned(items: Array, most: int) -> Array:
    """An even sample of at most so many."""
    return items[:: math.ceil(len(items) / most) or 1]


def titled_strokes(marks: Sequence[Mark]) -> list[Stroke]:
    """The kinds of line that a legend should explain."""
    found = []
    for mark in marks:
        if stroke := getattr(mark, "stroke", None):
            found.append(replace(stroke, shape="ring") if isinstance(mark, Rings) else stroke)
    return list({stroke.title: stroke for stroke in found if stroke.title}.values())
