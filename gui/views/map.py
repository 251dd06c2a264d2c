"""The map of the run on show."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy

from ...engine.arrays import Array
from ...engine.preparing.prose import named_distance
from ...engine.wording import counted
from ..drawing.camera import Bounds
from ..drawing.printing.drawing import Drawing
from ..drawing.printing.maps import map_drawing
from ..drawing.scenes.layers import map_scene
from ..drawing.scenes.scene import Scene
from ..model.model import Model
from ..model.runs import RunRecord
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import (
    button,
    column,
    combo_box,
    elided_label,
    holder,
    restyle,
    row,
    tooltip,
)
from ..widgets.theme import theme

_AXIS_TIPS = ("The axis across.", "The axis upward.", "A third axis, for a 3-D view.")


class MapView(View):
    pinned = Signal(int, object)  # a row, and its new place in the map's own axes
    lag = 10

    def __init__(self, model: Model, jobs: Jobs, show_trust: Callable[[], None]) -> None:
        super().__init__(model, jobs)
        self.setProperty("role", "pane")
        self.canvas = self.linked_canvas()
        self.canvas.setAccessibleName("Map")
        self._title = elided_label("strong", snug=True)
        self._facts = elided_label("muted", snug=True)
        self.verdict = button("", show_trust, "link")
        self.axis_boxes = [combo_box(tip) for tip in _AXIS_TIPS]
        for box in self.axis_boxes:
            box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            box.setMinimumContentsLength(4)
            box.activated.connect(lambda _place, box=box: self._choose_axes(box))
        self._axes = holder(row(*self.axis_boxes, spacing=2))
        self.tools = row(spacing=1)
        self._extras = holder(row(self._facts, self.verdict, None, self._axes, self.tools))
        self.header = row(self._title, (self._extras, 1), spacing=8)
        self.header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(self.header, (self.canvas, 1), margin=3, spacing=0))
        self._drawn: RunRecord | None = None
        self._covered, self._is_compact, self._was_forming = QSize(), False, False
        self.point_dragged.connect(self._pin)
        self.canvas.name_moved.connect(model.arranging.move_name)
        self.watch(
            self._refresh,
            self.session.shown_changed,
            self.session.selection_changed,
            self.viewing.look_changed,
            self.session.prepared_changed,
            self.session.runs_changed,
            self.session.assessed,
            model.arranging.changed,
            theme.changed,
        )
        model.gone_to.connect(lambda: self.put_off(self._reveal))

    def figures(self) -> dict[str, Drawing]:
        frame = self.session.shown
        if not frame:
            return {}
        return {"Map": map_drawing(self.model.staging(), self.canvas.camera, frame=frame)}

    def set_compact(self, compact: bool) -> None:
        if compact != self._is_compact:
            self._is_compact = compact
            self._extras.setVisible(not compact)
            self.put_off(self._refresh)

    def keep_clear(self, corner: QSize) -> None:
        """Something covers this much of the lower right corner, so no point should lie there."""
        if corner != self._covered:
            self._covered = corner
            self.put_off(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        canvas = self.canvas
        run, frame = self.session.current, self.session.shown
        self._describe(run)
        self._judge(run)
        self._offer_axes(frame.coords.shape[1] if frame else 0)
        canvas.placeholder = "Working…" if self.session.runs else "Press Run to watch the map form."
        canvas.camera = self.viewing.state.cameras.map
        is_whole = not self.model.arranging.panels
        canvas.can_drag = bool(run and run.result and run.method.pins and is_whole)
        if run and self._drawn and run.lineage is not self._drawn.lineage:
            canvas.camera.zoom, canvas.camera.pan_x, canvas.camera.pan_y = 1, 0, 0
        glide = run is self._drawn and self._was_forming and canvas.scene is not None
        scene = None
        if frame:
            aspect = (canvas.width() - self._covered.width()) / max(canvas.height(), 1)
            staging = replace(self.model.staging(), for_screen=True)
            scene = self._fitted(map_scene(staging, frame, aspect=max(aspect, 0.2)))
        canvas.show_scene(scene, glide=glide)
        self._drawn, self._was_forming = run, bool(run and not run.result)

    def _reveal(self) -> None:
        """Bring the selection into view, at the same zoom if it fits."""
        canvas, view = self.canvas, self.canvas.view()
        if not (view and canvas.scene):
            return
        page = view(canvas.scene.coords[self.session.selection])
        page = page[~np.isnan(page[:, 0])]
        if view.visible(page).all():
            return
        low, high, rect = page.min(axis=0), page.max(axis=0), view.rect
        if (high - low < [0.9 * rect.width(), 0.9 * rect.height()]).all():
            canvas.pan(*([rect.center().x(), rect.center().y()] - (low + high) / 2).tolist())
        else:
            canvas.reset_view()

    def _fitted(self, scene: Scene) -> Scene:
        if self._is_compact:
            style = replace(scene.style, size=0.8 * scene.style.size)
            return replace(scene, style=style, marks=[], bare=True)
        scene = replace(scene, style=replace(scene.style, size=theme.scale * scene.style.size))
        scene = replace(scene, covered=self._covered)
        if scene.solid or self._covered.isEmpty():
            return scene
        room = np.maximum([self.canvas.width() - 40.0, self.canvas.height() - 40.0], 1)
        return replace(scene, extent=_clear_of_corner(scene.bounds, room, self._covered))

    def _describe(self, run: RunRecord | None) -> None:
        data, shown = self.session.data, self.viewing.colouring.shown
        result = run.result if run else None
        remarks = ["stopped"] if run and run.stopped else []
        if result and data.kind == "table" and result.data.columns != data.columns:
            remarks.append("earlier columns")
        name = run.name if run else "Map"
        self._title.setText(f"{name} ({', '.join(remarks)})" if remarks else name)
        facts = []
        if result:
            if recipe := result.fit.seen.recipe:
                facts.append(named_distance(recipe.steps)[1])
            mapped = int(np.count_nonzero(~np.isnan(result.coords[:, 0])))
            rows = counted(len(data), "row")
            facts.append(rows if mapped == len(data) else f"{mapped:,} of {rows}")
        if shown is not None and (hidden := len(shown) - np.count_nonzero(shown)):
            facts.append(f"{hidden:,} hidden")
        self._facts.setText(", ".join(facts))

    def _judge(self, run: RunRecord | None) -> None:
        verdict = run.assessment.verdict if run and run.assessment else None
        if verdict and verdict.brief != self.verdict.text():
            self.verdict.setText(verdict.brief)
            self.verdict.setToolTip(tooltip(verdict.text))
            restyle(self.verdict, "grade", verdict.grade)
        parts = self._title, self.verdict, self.tools
        has_room = sum(part.sizeHint().width() + 12 for part in parts) < self.width()
        self.verdict.setVisible(verdict is not None and has_room)

    def _offer_axes(self, dims: int) -> None:
        self._axes.setVisible(dims > 2)
        axes = self.viewing.state.arrangement.axes_of(dims)
        for place, box in enumerate(self.axis_boxes):
            names = [f"Axis {axis + 1}" for axis in range(dims)] + (["Flat"] if place == 2 else [])
            if box.count() != len(names):
                box.clear()
                box.addItems(names)
            box.setCurrentIndex(axes[place] if place < len(axes) else dims)
        self.axis_boxes[2].setEnabled(not self.viewing.state.arrangement.split_by)

    def _choose_axes(self, changed: QComboBox) -> None:
        """An axis that is on show already changes places with the one that it replaces."""
        dims, place = self.axis_boxes[0].count(), self.axis_boxes.index(changed)
        axes = [*self.viewing.state.arrangement.axes_of(dims), dims][:3]
        wanted = self.axis_boxes[place].currentIndex()
        if wanted in axes:
            unused = next((axis for axis in range(dims) if axis not in axes), dims)
            axes[axes.index(wanted)] = axes[place] if axes[place] < dims else unused
        axes[place] = wanted
        self.model.arranging.change(axes=[axis for axis in axes if axis < dims])

    def _pin(self, row: int, place: Array) -> None:
        if result := self.session.result:
            pose = self.model.staging().pose(result.coords.shape[1])
            self.pinned.emit(row, pose.moved_to(result.coords[row], place))


def _clear_of_corner(bounds: Bounds, room: Array, corner: QSize) -> Bounds:
    """Bounds that leave the map beside the corner or above it, whichever shows it larger."""
    frees = np.maximum(room - np.diag([corner.width(), corner.height()]), 1)
    scales = (frees / bounds.half).min(axis=1)
    free, scale = frees[scales.argmax()], scales.max()
    return Bounds(bounds.centre + (room - free) / scale * [1, -1], room / scale)
