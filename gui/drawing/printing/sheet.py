"""One map as it is printed: its heading, its frame, and its points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from ....engine.runtime.progress import report
from ...widgets.theme import PRINT, Colours
from ..camera import Bounds, Camera, Projection
from ..lettering import bold, wrapped, write
from ..marks.basic import Texts
from ..points.sprites import CROWD, Sprites, paint_pixels, paint_vectors
from ..scenes.axes import round_step, ticks_between
from ..scenes.scene import Scene
from ..ticks import tick_texts
from .frame import Frame, Ticks
from .settings import MM_PER_INCH, FigureSettings

MOST_VECTORS = 5_000  # more points are one image, or the file would be slow to open
_MOST_EMBEDDED_PIXELS = 60_000_000
_LARGEST_POINT = 7.5
_FEW = 200


@dataclass(frozen=True, eq=False)
class Sheet:
    scene: Scene
    camera: Camera
    bounds: Bounds
    settings: FigureSettings
    letter: str = ""
    name: str = ""
    facts: Sequence[str] = ()
    is_facet: bool = False  # one of a split map, which all share their axes
    is_still: bool = True  # and no frame of a film

    @property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.settings.qt_font())

    @property
    def shape(self) -> float:
        """The height that it would fill, for a width of one."""
        width, height = self._reach(self.camera)
        shape = height / width + (0.1 if self.scene.solid else 0)
        return 0.3 if self.scene.is_line else min(max(shape, 0.55), 1.1)

    def frame(self, rect: QRectF, fitted: QRectF | None = None) -> Frame:
        scene, asked = self.scene, self.settings.axes
        if scene.solid or not scene.axis_names:
            titles = ["", ""]
        else:
            titles = self.settings.titles_for(scene.axis_names)
        if not (scene.has_grid and (scene.has_units if asked is None else asked)):
            return Frame(rect, titles, ([], []) if self.is_facet else None)
        view = scene.fitted(self.camera, self.bounds, fitted or rect, self.metrics.height())
        return Frame(rect, titles, self._ticks(replace(view, rect=rect)))

    def view(self, rect: QRectF, fitted: QRectF | None = None) -> Projection:
        """What is in `rect`, with the map fitted to that or to a part of it."""
        scene = self.scene
        view = scene.fitted(self.camera, self.bounds, fitted or rect, self.metrics.height())
        if scene.solid and self.is_still:
            view = replace(view, scale=self._scale_of_pose(rect))
        view = scene.filled(replace(view, rect=rect))
        size = min(view.point_size, _LARGEST_POINT * scene.style.size)
        # Paper shows finer dots than a screen. A crowd's are finer still, so its density shows.
        finer = max(self._share_of(view, _FEW) ** 0.12, 0.75) * self._share_of(view, CROWD) ** 0.25
        return replace(view, point_size=size * finer)

    def view_clear_of(self, rect: QRectF, boxes: list[QRectF]) -> tuple[QRectF, QRectF]:
        """The box that covers no point once the map has moved least, and where the map then is."""
        scene, line = self.scene, self.metrics.height()
        places = [scene.coords[:: len(scene.coords) // 5_000 + 1]]
        places += [mark.places for mark in scene.marks if isinstance(mark, Texts) and mark.crossed]
        points, tried = np.vstack(places), []
        for share in np.linspace(0, 1, 6).tolist():
            for box in boxes:
                for margins in _margins_beside(box, rect):
                    fitted = rect.marginsRemoved(margins * share)
                    view = scene.fitted(self.camera, self.bounds, fitted, line)
                    near = replace(view, rect=box.adjusted(-line, -line, line, line))
                    hidden = np.count_nonzero(near.visible(view(points)))
                    tried.append(((hidden, -round(view.scale / self.camera.zoom, 12)), box, fitted))
        return min(tried, key=lambda one: one[0])[1:]

    def heading(self, width: float) -> tuple[list[str], list[str], bool]:
        """The lines of its name and of its facts, and whether those share one line."""
        metrics, room = self.metrics, width - self._indent
        name, facts = wrapped(self.name, metrics, room / (1.1 if self.is_facet else 1)), []
        for fact in self.facts:
            joined = f"{facts[-1]}; {fact}" if facts else ""
            if joined and metrics.horizontalAdvance(joined) <= width:
                facts[-1] = joined
            else:
                facts += wrapped(fact, metrics, width, 4)
        facts = [line.replace("\N{NO-BREAK SPACE}", " ") for line in facts]
        needed = sum(map(metrics.horizontalAdvance, name + facts)) + metrics.height()
        return name, facts, len(name) == len(facts) == 1 and needed <= room

    def heading_height(self, width: float) -> float:
        name, facts, is_shared = self.heading(width)
        count = 1 if is_shared else len(name) + len(facts)
        if not (count or self.letter):
            return 0
        return max(count, 1) * self.metrics.height() + 2

    def paint_heading(self, painter: QPainter, box: QRectF) -> None:
        name, facts, is_shared = self.heading(box.width())
        font, line = self.settings.qt_font(), self.metrics.height()
        painter.setPen(QColor(PRINT.ink))
        if self.letter:
            painter.setFont(bold(font, 7 / 6))
            write(painter, QPointF(box.left(), box.top() + line / 2 - 0.7), self.letter)
        painter.setFont(bold(font) if self.is_facet else font)
        for place, text in enumerate(name):
            at = QPointF(box.left() + self._indent, box.top() + (place + 0.5) * line)
            write(painter, at, text)
        painter.setFont(font)
        for place, text in enumerate(facts, 0 if is_shared else len(name)):
            at = QPointF(box.left(), box.top() + (place + 0.5) * line)
            if is_shared or (not name and len(facts) == 1):
                write(painter, at + QPointF(box.width(), 0), text, share=1)
            else:
                write(painter, at, text)

    def paint(self, painter: QPainter, view: Projection, frame: Frame, taken: list[QRectF]) -> None:
        """No name is written in the boxes that are `taken`."""
        opacity = self.scene.style.opacity * self._share_of(view, CROWD) ** 0.2
        scene = replace(self.scene, style=replace(self.scene.style, opacity=opacity))
        scene = replace(scene, axis_names=self.settings.titles_for(scene.axis_names))
        if self.settings.grid:
            frame.paint_grid(painter)
        scene.paint_beneath(painter, view, PRINT)
        view.written.extend(taken)
        report("Drawing the points")
        scene.paint_points(painter, view, PRINT, partial(paint_points, self.settings), math.inf)
        report("Placing the names")
        scene.paint_marks(painter, view, PRINT, beneath=False)
        frame.paint(painter)

    @property
    def _indent(self) -> float:
        return 1.1 * self.metrics.height() if self.letter else 0

    def _reach(self, camera: Camera) -> list[float]:
        """Across and up the page, from the middle of the bounds, in the map's units."""
        turn = camera.projection(self.bounds, QRectF()).turn
        return (self.bounds.half @ np.abs(turn[:, :2])).tolist()

    def _scale_of_pose(self, rect: QRectF) -> float:
        """A box keeps its size as it is turned on screen, but a still one can fill its frame."""
        (across, up), edge = self._reach(self.camera), 1.6 * self.metrics.height()
        rooms = (rect.width() / 2 - edge) / across, (rect.height() / 2 - edge) / up
        return self.camera.zoom * max(min(rooms), 1 / max(across, up))

    def _share_of(self, view: Projection, most: int) -> float:
        """The share of the points in view that `most` would be, up to all."""
        count = len(self.scene.coords if view.rows is None else view.rows)
        return min(most / max(count, 1), 1)

    def _ticks(self, view: Projection) -> tuple[Ticks, Ticks]:
        """Both axes have one step, as they have one scale, unless long numbers need more room."""
        rect, metrics = view.rect, self.metrics
        sides = [0] if self.scene.is_line else [0, 1]
        low, high = view.on_map(rect.left(), rect.bottom()), view.on_map(rect.right(), rect.top())

        def ticks(side: int, step: float) -> Ticks:
            values, way = ticks_between(low[side], high[side], step), (1, -1)[side] * view.scale
            places = view.origin[side] + (values - view.bounds.centre[side]) * way
            return list(zip(places.tolist(), tick_texts(values.tolist(), False), strict=True))

        def widest(some: Ticks) -> float:
            return max((metrics.horizontalAdvance(text) for _, text in some), default=0)

        least = round_step(1.3 * metrics.height() / view.scale)
        step = max(round_step(max(rect.width(), rect.height()) / 8 / view.scale), least)
        # One number alone would not tell the scale.
        while step > least and min(len(ticks(side, step)) for side in sides) < 2:
            step = round_step(step / 2.6)
        finer = step
        while step * view.scale < widest(across := ticks(0, step)) + 6:
            step = round_step(1.1 * step)
        up = ticks(1, step if len(ticks(1, step)) > 1 else finer)
        if self.is_facet:
            # A number at the very edge would run into the next panel's.
            reach, middle = (rect.width() - widest(across)) / 2 + 3, rect.center().x()
            across = [(at, text if abs(at - middle) < reach else "") for at, text in across]
        return across, [] if self.scene.is_line else up


def paint_points(
    settings: FigureSettings, painter: QPainter, sprites: Sprites, rect: QRectF, colours: Colours
) -> None:
    if isinstance(painter.device(), QImage):
        paint_pixels(painter, sprites, rect, colours)
    elif len(sprites.x) <= MOST_VECTORS:
        paint_vectors(painter, sprites, rect, colours)
    else:
        ratio = settings.dpi / MM_PER_INCH / settings.units_per_mm
        most = math.sqrt(_MOST_EMBEDDED_PIXELS / (rect.width() * rect.height()))
        paint_pixels(painter, sprites, rect, colours, min(ratio, most))


def _margins_beside(box: QRectF, rect: QRectF) -> list[QMarginsF]:
    """The two ways of keeping clear of a box in a corner."""
    width, height = min(box.width(), rect.width() / 2), min(box.height(), rect.height() / 2)
    is_left, is_top = box.center().x() < rect.center().x(), box.center().y() < rect.center().y()
    return [
        QMarginsF(width, 0, 0, 0) if is_left else QMarginsF(0, 0, width, 0),
        QMarginsF(0, height, 0, 0) if is_top else QMarginsF(0, 0, 0, height),
    ]
