"""A scene's marks as a few kinds of shape, which the report's script can draw from any side."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF

from ....engine.arrays import Array
from ...widgets.theme import PRINT
from ..camera import Camera
from ..marks.basic import (
    MOST_LINES,
    Areas,
    Lines,
    Mark,
    Rings,
    Stroke,
    Texts,
    Vectors,
    titled_strokes,
)
from ..marks.panels import PanelGrid
from ..marks.paths import Steps
from ..naming.group_names import GroupNames, group_cores, tag_key
from ..scenes.regions import Ellipses
from ..scenes.scene import Scene
from ..scenes.staging import Staging
from .packing import brief, hex_colour

Shape = dict[str, Any]
_MOST_POINTS = 20_000


class LiveMarks:
    """Places are from the middle of the map, in units of half its longest side."""

    def __init__(self, staging: Staging, scene: Scene, camera: Camera) -> None:
        self._scene, self._camera, self._arrangement = scene, camera, staging.arrangement
        self.unit = float(scene.bounds.half.max())

    def scaled(self, coords: Array) -> Array:
        return (coords - self._scene.bounds.centre) / self.unit

    def content(self) -> dict[str, Any]:
        marks, arrangement = self._scene.marks, self._arrangement
        of_rows = [mark for mark in marks if isinstance(mark, Texts) and not mark.crossed]
        return {
            "marks": [
                shape | {"isBeneath": mark.beneath}
                for mark in marks
                for shape in self._shapes(mark)
            ],
            "texts": [text for mark in marks for text in self._texts(mark)],
            "rowNames": "" if not of_rows else "roomy" if of_rows[0].needs_room else "all",
            "moved": [[brief(key), list(way)] for key, way in arrangement.moved_names.items()],
            "dropped": [brief(key) for key in arrangement.dropped_names],
            "strokes": [
                _pen(one) | {"title": brief(one.title), "symbol": one.shape}
                for one in titled_strokes(marks)
            ],
        }

    def _places(self, coords: Array) -> list[Any]:
        return np.round(self.scaled(coords), 6).tolist()

    def _shapes(self, mark: Mark) -> Iterator[Shape]:
        if isinstance(mark, Ellipses):
            each = zip(mark.centres, mark.axes, mark.tints, mark.opacities, strict=True)
            for centre, axes, tint, fill in each:
                if np.isfinite(axes).all():
                    yield _pen(mark.stroke or Stroke(), tint) | {
                        "kind": "ellipse",
                        "places": self._places(centre[None]),
                        "axes": np.round(axes / self.unit, 6).tolist(),
                        "fill": float(fill),
                        "isCrossed": mark.crossed,
                    }
        elif isinstance(mark, Areas):
            stroke = mark.stroke or Stroke(width=1.2)
            for outline, tint, fill in zip(mark.outlines, mark.tints, mark.opacities, strict=True):
                area = {"kind": "area", "places": self._places(outline), "fill": float(fill)}
                yield _pen(stroke, tint) | area | ({} if mark.outlined else {"opacity": 0})
        elif isinstance(mark, Lines):
            ends = mark.places[mark.pairs[:: len(mark.pairs) // MOST_LINES + 1]]
            ends = ends[np.isfinite(ends).all(axis=(1, 2))].reshape(-1, ends.shape[2])
            yield _pen(mark.stroke) | {"kind": "lines", "places": self._places(ends)}
        elif isinstance(mark, Steps):
            for start, end, tint in zip(mark.starts, mark.ends, mark.tints, strict=True):
                step = {"kind": "step", "places": self._places(np.array([start, end]))}
                yield _pen(mark.stroke, tint) | step | {"opacity": 0.7}
        elif isinstance(mark, Vectors):
            origin, tips = mark.ends(self._scene.bounds)
            for tip in tips:
                arrow = {"kind": "arrow", "places": self._places(np.array([origin, tip]))}
                yield _pen(Stroke(colour=mark.colour, width=1.2, opacity=0.8)) | arrow
        elif isinstance(mark, Rings) or (isinstance(mark, Texts) and mark.crossed):
            places = self._places(mark.places[np.isfinite(mark.places).all(axis=1)])
            if isinstance(mark, Rings):
                yield _pen(mark.stroke) | {"kind": "rings", "places": places}
            else:
                yield _pen(Stroke(colour=mark.colour)) | {"kind": "crosses", "places": places}
        elif isinstance(mark, PanelGrid):
            for shift in mark.shifts:
                frame = {"kind": "area", "places": self._places(_frame(mark) + shift), "fill": 0}
                yield _pen(Stroke(colour="line")) | frame
                yield from self._shapes(mark.backdrop.in_cell(shift, mark.whole))

    def _texts(self, mark: Mark) -> Iterator[Shape]:
        if isinstance(mark, Vectors):
            origin, tips = mark.ends(self._scene.bounds)
            for text, tip in zip(mark.texts, tips, strict=True):
                found = self._text("arrow", text, tip, getattr(PRINT, mark.colour))
                yield found | {"from": self._places(origin)}
        elif isinstance(mark, Texts) and mark.crossed:
            for text, place in zip(mark.texts, mark.places, strict=True):
                if np.isfinite(place).all():
                    yield self._text("mark", text, place, getattr(PRINT, mark.colour))
        elif isinstance(mark, PanelGrid):
            for name, shift in zip(mark.names, mark.shifts, strict=True):
                yield self._text("panel", name, _frame(mark)[-1] + shift, PRINT.ink)
        elif isinstance(mark, GroupNames):
            some = np.flatnonzero(~np.isnan(mark.coords[:, 0]))
            some = some[:: len(some) // _MOST_POINTS + 1]
            coords, codes = mark.coords[some], np.minimum(mark.codes[some], len(mark.groups))
            camera = Camera(self._camera.azimuth, self._camera.elevation)
            page = camera.projection(self._scene.bounds, QRectF(0, 0, 800, 600))(coords)
            for code, near in group_cores(page, codes, len(mark.groups)):
                group = mark.groups[code]
                place, colour = coords[near].mean(axis=0), hex_colour(group.colour)
                found = self._text("group", group.name, place, colour)
                yield found | {"key": brief(tag_key(group.name))}

    def _text(self, kind: str, text: str, place: Array, colour: str) -> Shape:
        found = {"kind": kind, "text": brief(text), "key": brief(f"{kind}:{text}")}
        return found | {"place": self._places(place), "colour": colour}


def _pen(stroke: Stroke, tint: Sequence[int] = ()) -> Shape:
    colour = hex_colour(tint) or getattr(PRINT, stroke.colour, stroke.colour)
    return {"colour": colour, "width": stroke.width, "opacity": stroke.opacity} | (
        {"isDashed": True} if stroke.dashed else {}
    )


def _frame(grid: PanelGrid) -> Array:
    """The corners of the first cell, the upper left last."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return grid.whole.centre + 1.07 * grid.whole.half * corners
