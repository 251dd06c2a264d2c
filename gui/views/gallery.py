"""Several runs side by side, turned to look alike, with one selection and one colouring."""

import math
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QGridLayout

from ...engine.geometry.alignment import aligned
from ..drawing.canvas import Canvas
from ..drawing.figure import Drawing, paint_legend, scene_drawing
from ..drawing.frames import Snapshot, drawable
from ..drawing.layers import map_scene
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, clear_layout, column, configured, elided_label, label, row
from ..widgets.theme import PRINT

_MOST = 12


class GalleryView(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self._grid = configured(QGridLayout(), spacing=6)
        back = button("Back to one map", lambda: self.viewing.show_gallery([]), "link")
        self._heading = label("", "muted")
        self.setLayout(column(row(self._heading, None, back), (self._grid, 1), spacing=2))
        self.canvases: list[Canvas] = []
        self._frames: list[Snapshot] = []
        self.viewing.gallery_changed.connect(self._empty)
        self.watch(self._arrange, self.viewing.gallery_changed)
        self.watch(self._refresh, self.session.selection_changed, self.viewing.look_changed)

    def figures(self) -> dict[str, Drawing]:
        shown = zip(self.viewing.gallery, self.canvases, strict=False)
        parts = [
            (run.name, one.scene, scene_drawing(one.scene, one.camera))
            for run, one in shown
            if one.scene
        ]

        def draw(painter: QPainter, rect: QRectF, with_legend: bool) -> None:
            rect = paint_legend(painter, rect, parts[0][1]) if with_legend else rect
            across = _across(len(parts))
            width, height = rect.width() / across, rect.height() / math.ceil(len(parts) / across)
            for place, (name, _, drawing) in enumerate(parts):
                down, along = divmod(place, across)
                cell = QRectF(rect.x() + along * width, rect.y() + down * height, width, height)
                painter.setPen(QColor(PRINT.ink))
                painter.drawText(cell, Qt.AlignmentFlag.AlignHCenter, name)
                drawing.paint(painter, cell.adjusted(0, 16, -4, 0), False)

        return {"Side by side": Drawing(draw)} if parts else {}

    def _empty(self) -> None:
        clear_layout(self._grid)
        self.canvases, self._frames = [], []

    def _arrange(self) -> None:
        runs = self.viewing.gallery[:_MOST]
        maps = [drawable(run.result.coords) for run in runs if run.result]
        more = f" The first {_MOST} are shown." if len(self.viewing.gallery) > _MOST else ""
        self._heading.setText(f"Each map is turned and scaled to match the first.{more}")
        for place, run in enumerate(runs):
            pane, title = QFrame(), elided_label("strong")
            pane.setProperty("role", "pane")
            title.setText(f" {run.name}")
            self.canvases.append(self.linked_canvas(opengl=False))
            pane.setLayout(column(title, (self.canvases[-1], 1), margin=4, spacing=0))
            self._grid.addWidget(pane, *divmod(place, _across(len(runs))))

        def adopt(frames: list[Snapshot]) -> None:
            self._frames = frames
            self._refresh()

        self.compute("gallery", lambda: [Snapshot(0, aligned(one, maps[0])) for one in maps], adopt)

    def _refresh(self) -> None:
        staging = self.model.staging()
        for canvas, frame in zip(self.canvases, self._frames, strict=False):
            canvas.show_scene(replace(map_scene(staging, frame, highlighted=False), bare=True))


def _across(count: int) -> int:
    return count if count <= 3 else math.ceil(count / 2) if count <= 8 else 4
