"""The data itself in 3-D, linked to the map, into which it can be unrolled."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent

from ....engine.arrays import Array
from ....engine.core.exhibits import Links, Net
from ....engine.geometry.unrolling import Unrolling
from ...drawing.camera import Bounds
from ...drawing.points.sprites import FLUID_ROWS
from ...drawing.printing.drawing import Drawing
from ...drawing.printing.maps import scene_drawing
from ...drawing.scenes.data_axes import USUAL, DataAxes, known_picks, picked_axes, usual_axes
from ...drawing.scenes.layers import original_scene
from ...drawing.scenes.scene import Scene
from ...model.model import Model
from ...pane import View
from ...tasks.jobs import Jobs
from ...widgets.builders import column, elided_label, holder, restyle, row
from ...widgets.picker import Picker
from ...widgets.theme import theme
from .unroll_bar import UnrollBar

_TITLE = "Original data"
_WAYS = ("across", "into the screen", "upward")


class OriginalView(View):
    lag = 120

    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.setProperty("role", "pane")
        self.canvas = self.linked_canvas()
        self.canvas.setAccessibleName(_TITLE)
        self._usual: DataAxes | None = None
        self._axes: DataAxes | None = None
        self._unrolling: Unrolling | None = None
        self._goal: tuple[object, ...] = ()  # what the unrolling is for
        self._exhibits: list[Links | Net] = []
        self._is_compact = False
        self.pickers = [Picker(tip=f"The axis {way}. Type a column's name.") for way in _WAYS]
        for axis, picker in enumerate(self.pickers):
            picker.setAccessibleName(f"The data's axis {axis + 1}")
            picker.setMaximumWidth(10 * self.fontMetrics().height())
            picker.picked.connect(partial(self._pick, axis))
        self._choices = holder(row(*((picker, 1) for picker in self.pickers), spacing=3))
        self._title = elided_label("strong", snug=True)
        self.header = row((row(self._title, (self._choices, 9), None), 1), spacing=1)
        self.header.setContentsMargins(6, 0, 0, 0)
        self.unroll = UnrollBar()
        self.unroll.moved.connect(self._draw)
        self.setLayout(column(self.header, (self.canvas, 1), self.unroll, margin=3, spacing=0))
        session = self.session
        session.rows_changed.connect(self._forget)
        session.shown_changed.connect(self._follow_exhibits)
        self.watch(self._find_axes, session.prepared_changed)
        changes = session.selection_changed, session.current_changed, self.viewing.look_changed
        self.watch(self._refresh, *changes, model.arranging.changed)
        theme.changed.connect(self._draw)

    def figures(self) -> dict[str, Drawing]:
        scene = self._scene()
        return {_TITLE: scene_drawing(scene, self.canvas.camera)} if scene else {}

    def set_compact(self, is_compact: bool) -> None:
        """As an inset it has a muted title, which names its axes, and nothing to choose."""
        if is_compact != self._is_compact:
            self._is_compact = is_compact
            restyle(self._title, "role", "muted" if is_compact else "strong")
            self.unroll.rewind()
            self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_header()

    def _fit_header(self) -> None:
        """The pickers need the title's room more than it does."""
        axes = self._axes
        can_pick = bool(axes and len(axes.prepared.columns) >= 3) and not self._is_compact
        self._choices.setVisible(can_pick)
        self._title.setVisible(not can_pick or self.width() > 28 * self.fontMetrics().height())

    def _forget(self) -> None:
        self._usual = self._axes = None
        self.canvas.placeholder = ""
        self._refresh()

    def _find_axes(self) -> None:
        cache, plan = self.session.cache, self.model.settings.plan.on_columns()
        if self.session.prepared or self.session.objection:
            self.jobs.start(
                "original", lambda: usual_axes(cache.get(plan)), self._adopt, on_error=self._fail
            )

    def _fail(self, error: Exception) -> None:
        self._forget()
        self.canvas.placeholder = str(error)

    def _adopt(self, usual: DataAxes) -> None:
        self._usual, prepared = usual, usual.prepared
        columns = prepared.columns
        if not usual.are_all_columns:
            columns = list(dict.fromkeys([*prepared.data.columns, *columns]))
        for picker, name in zip(self.pickers, usual.names, strict=True):
            own = [] if usual.are_all_columns else [name]
            picker.set_entries([*own, *columns], [*(USUAL for _ in own), *columns])
        self._follow_picks()

    def _pick(self, axis: int, name: str) -> None:
        """A column that is on show already changes places with the one that it replaces."""
        picks = self._picks()
        if name != USUAL and name in picks:
            picks[picks.index(name)] = picks[axis]
        picks[axis] = name
        self.viewing.change(original_columns=picks if any(picks) else None)
        self._follow_picks()

    def _picks(self) -> list[str]:
        assert self._usual
        return known_picks(self._usual, self.viewing.state.original_columns)

    def _follow_picks(self) -> None:
        def show(axes: DataAxes) -> None:
            self._axes = axes
            self._refresh()

        assert self._usual
        picks = self._picks()
        for picker, name in zip(self.pickers, picks, strict=True):
            picker.set_current(name)
        self.compute("original columns", partial(picked_axes, self._usual, picks), show)

    def _follow_exhibits(self) -> None:
        """Most runs change nothing here, and their frames should cost nothing."""
        shown = self.session.shown.exhibits if self.session.shown else ()
        exhibits = [exhibit for exhibit in shown if isinstance(exhibit, Links | Net)]
        if exhibits != self._exhibits:
            self._exhibits = exhibits
            self.put_off(self._refresh)

    def _refresh(self) -> None:
        axes, result, is_compact = self._axes, self.session.result, self._is_compact
        self._title.setText(f"Data: {axes.summary}" if axes and is_compact else _TITLE)
        self._fit_header()
        turn = self.model.staging().pose(result.coords.shape[1]).turn if result else np.empty(0)
        if (goal := (axes, result and result.id, turn.tobytes())) != self._goal:
            self._goal, self._unrolling = goal, None
            self.jobs.cancel("unrolling")
            self.unroll.rewind()
        self.unroll.setVisible(bool(axes and len(axes.coords) <= FLUID_ROWS) and not is_compact)
        self.unroll.setEnabled(turn.shape[1:] == (2,))
        self._draw()

    def _draw(self) -> None:
        if self.unroll.share and not (self._unrolling or self.jobs.busy("unrolling")):
            self._find_unrolling()
        self.canvas.camera, scene = self.viewing.state.cameras.original, self._scene()
        if scene:
            scene = replace(scene, style=replace(scene.style, size=theme.scale * scene.style.size))
        if scene and self._is_compact:
            marks = [mark for mark in scene.marks if not mark.beneath]
            scene = replace(scene, axis_names=[], marks=marks)
        self.canvas.show_scene(scene)

    def _find_unrolling(self) -> None:
        def take(unrolling: Unrolling) -> None:
            self._unrolling = unrolling
            self._draw()

        if self._axes and (result := self.session.result):
            points, pose = self._axes.coords, self.model.staging().pose(result.coords.shape[1])
            self.compute("unrolling", lambda: Unrolling(points, pose.places(result.coords)), take)

    def _scene(self) -> Scene | None:
        if not (axes := self._axes):
            return None
        shown = self.session.shown
        make = partial(original_scene, self.model.staging(), shown.exhibits if shown else ())
        if self._unrolling and self.unroll.share:
            coords = self._unrolling.at(self.unroll.share)
            return make(coords, Bounds.of(coords), [], _nowhere)
        return make(axes.coords, axes.bounds, axes.names, axes.place)


def _nowhere(points: Array) -> Array:
    return np.full((len(points), 3), np.nan)
