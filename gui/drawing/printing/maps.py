"""Figures of maps: one, or several as lettered panels under one legend."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import zip_longest
from string import ascii_lowercase

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from ....engine.arrays import Array
from ..camera import Bounds, Camera, Projection
from ..colours.keys import Group, GroupKey
from ..colours.palettes import BLANK_GREY
from ..frames import Snapshot
from ..legends.entries import Section, colouring_sections, marker_entry, stroke_entry
from ..marks.basic import titled_strokes
from ..points.markers import HOLLOW, SELECTED
from ..scenes.layers import map_scene
from ..scenes.scene import Scene
from ..scenes.staging import Staging
from .drawing import Drawing
from .facts import facts_of
from .grid import Grid, grid_height
from .legends import PlacedLegend
from .settings import FigureSettings
from .sheet import Sheet


def map_drawing(
    stagings: Staging | Sequence[Staging],
    camera: Camera | None = None,
    *,
    names: Sequence[str] = (),
    frame: Snapshot | None = None,
    bounds: Bounds | None = None,
    is_still: bool = True,
) -> Drawing:
    """The map of each staging's result. Several are lettered panels, which `names` head.

    A 3-D box fills its frame only if it `is_still`, as it would swell and shrink in a film.
    """
    every = [stagings] if isinstance(stagings, Staging) else list(stagings)
    looking = replace(camera or Camera())

    def sheets(settings: FigureSettings, aspect: float) -> list[Sheet]:
        made = []
        for place, (given, name) in enumerate(zip_longest(every, names, fillvalue="")):
            assert isinstance(given, Staging) and isinstance(name, str)
            last = given.last or (given.result and Snapshot.of(given.result))
            shown = frame or last
            assert shown
            staging = replace(given, last=last, colouring=given.colouring.for_print())
            facts = list(facts_of(staging, shown, settings.facts))
            if staging.panels and len(every) == 1 and not bounds:
                return _facets(staging, shown, settings, facts)
            scene = map_scene(staging, shown, aspect=aspect)
            heading = _letter(place) if len(every) > 1 else "", name, facts
            made.append(
                Sheet(scene, looking, bounds or scene.bounds, settings, *heading, is_still=is_still)
            )
        return made

    return _Maps(sheets)


def _facets(
    staging: Staging, frame: Snapshot, settings: FigureSettings, facts: list[str]
) -> list[Sheet]:
    assert staging.panels
    names = staging.panels.among(staging.colouring.shown).names
    scenes = [map_scene(staging, frame, panel=panel) for panel in range(len(names))]
    ends = [one.bounds.centre + way * one.bounds.half for one in scenes for way in (-1, 1)]
    bounds = Bounds.of(np.array(ends))
    return [
        Sheet(scene, Camera(), bounds, settings, name=name, facts=facts, is_facet=True)
        for scene, name in zip(scenes, names, strict=True)
    ]


def scene_drawing(
    scene: Scene, camera: Camera, bounds: Bounds | None = None, is_still: bool = True
) -> Drawing:
    looking = replace(camera)

    def sheets(settings: FigureSettings, _aspect: float) -> list[Sheet]:
        printed = replace(scene, colouring=scene.colouring.for_print())
        return [Sheet(printed, looking, bounds or scene.bounds, settings, is_still=is_still)]

    return _Maps(sheets)


class _Maps(Drawing):
    def __init__(self, sheets: Callable[[FigureSettings, float], list[Sheet]]) -> None:
        """`sheets` is told the page's width for a height of one."""
        self._make = sheets
        self._made: tuple[tuple[FigureSettings, float], list[Sheet]] | None = None

    def axis_titles(self, settings: FigureSettings) -> list[str]:
        sheets = self._sheets(settings, QSizeF(settings.width, settings.height or 1))
        return sheets[0].scene.axis_names

    def height_for(self, width: float, settings: FigureSettings) -> float:
        sheets, size = self._sheets(settings, QSizeF(width, width)), QSizeF(width, width)
        legend = PlacedLegend.of(partial(_sections, sheets, ()), size, settings)
        return grid_height(sheets, width, legend)

    def paint(self, painter: QPainter, rect: QRectF, settings: FigureSettings) -> list[Projection]:
        sheets = self._sheets(settings, rect.size())
        legend = PlacedLegend.of(partial(_sections, sheets, ()), rect.size(), settings)
        grid = Grid.of(sheets, rect.marginsRemoved(legend.margins))
        fitted: list[QRectF | None] = [None] * len(sheets)
        inside = []
        if corners := legend.corners(grid.frames[0]):
            box, fitted[0] = sheets[0].view_clear_of(grid.frames[0], corners)
            inside = [box]
            if sheets[0].is_facet:
                first, shared = grid.frames[0].topLeft(), fitted[0]
                fitted = [shared.translated(one.topLeft() - first) for one in grid.frames]
        views = list(map(Sheet.view, sheets, grid.frames, fitted))
        size = min(view.point_size for view in views)
        views = [replace(view, point_size=size) for view in views]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        grid.paint_headings(painter)
        for place, (sheet, view) in enumerate(zip(sheets, views, strict=True)):
            sheet.paint(painter, view, grid.frame(place, fitted[place]), inside)
        # Only now is it known how large the points are, and which are in view.
        legend = legend.refilled(partial(_sections, sheets, views), rect.size(), settings)
        for box in inside:
            legend.paint_inside(painter, box)
        legend.paint_outside(painter, rect, reduce(QRectF.united, grid.frames))
        return views

    def _sheets(self, settings: FigureSettings, page: QSizeF) -> list[Sheet]:
        asked = settings, 0.85 * page.width() / page.height() if settings.height else 1.05
        if not (made := self._made) or made[0] != asked:
            self._made = made = asked, self._make(*asked)
        return made[1]


def _letter(place: int) -> str:
    turn, letter = divmod(place, len(ascii_lowercase))
    return ascii_lowercase[letter] * (turn + 1)


def _sections(sheets: list[Sheet], views: Sequence[Projection], upright: bool) -> list[Section]:
    """With no views, those that the legend may need."""
    scene = sheets[0].scene
    colouring = scene.colouring
    size = views[0].point_size if views else 7.5 * scene.style.size
    if len(views) == 1 and (rows := views[0].rows) is not None:
        keys = [_in_view(key, rows) if isinstance(key, GroupKey) else key for key in colouring.keys]
        colouring = replace(colouring, keys=keys)
    marks = [mark for sheet in sheets for mark in sheet.scene.marks]
    others = list(map(stroke_entry, titled_strokes(marks)))
    shown = [(sheet.scene, views[place] if views else None) for place, sheet in enumerate(sheets)]
    if any(_shows_any(one.hollow, one, view) for one, view in shown):
        others.append(marker_entry(Group(scene.hollow_title, (), 0), size, HOLLOW))
    if any(_shows_any(one.selection, one, view) for one, view in shown):
        others.append(
            marker_entry(Group("Selected (others are pale)", BLANK_GREY, 0), size, SELECTED)
        )
    return [*colouring_sections(colouring, sheets[0].metrics, size, upright), Section("", others)]


def _shows_any(mask: Array | None, scene: Scene, view: Projection | None) -> bool:
    if mask is None:
        return False
    if view and view.rows is not None:
        return bool(mask[view.rows].any())
    return not np.isnan(scene.coords[mask, 0]).all()


def _in_view(key: GroupKey, rows: Array) -> GroupKey:
    counts = np.bincount(key.codes[rows], minlength=len(key.groups)).tolist()
    groups = [replace(one, shown=count) for one, count in zip(key.groups, counts, strict=True)]
    return replace(key, groups=groups)
