"""Several runs side by side, turned to look alike, with one selection and one colouring."""

import math
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QGridLayout

from ...engine.geometry.align import aligned
from ..drawing.figure import Drawing, paint_legend, scene_drawing
from ..layers import map_scene
from ..pane import LinkedCanvas, View
from ..records import Snapshot, drawable
from ..theme import PRINT
from ..widgets import button, clear_layout, column, configured, elided_label, label, row
from ..workspace import Workspace

_MOST = 12


class GalleryView(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._grid = configured(QGridLayout(), spacing=6)
        back = button("Back to one map", lambda: workspace.show_gallery([]), "link")
        self._heading = label("", "muted")
        self.setLayout(column(row(self._heading, None, back), (self._grid, 1), spacing=2))
        self.canvases: list[LinkedCanvas] = []
        self._frames: list[Snapshot] = []
        workspace.gallery_changed.connect(self._empty)
        self.watch(self._arrange, workspace.gallery_changed)
        self.watch(self._refresh, workspace.selection_changed, workspace.look_changed)

    def figures(self) -> dict[str, Drawing]:
        shown = zip(self.workspace.gallery, self.canvases, strict=False)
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
        runs = self.workspace.gallery[:_MOST]
        maps = [drawable(run.result.coords) for run in runs if run.result]
        more = f" The first {_MOST} are shown." * (len(self.workspace.gallery) > _MOST)
        self._heading.setText(f"Each map is turned and scaled to match the first.{more}")
        for place, run in enumerate(runs):
            pane, title = QFrame(), elided_label("strong")
            pane.setProperty("role", "pane")
            title.setText(f" {run.name}")
            self.canvases.append(LinkedCanvas(self.workspace, opengl=False))
            pane.setLayout(column(title, (self.canvases[-1], 1), margin=4, spacing=0))
            self._grid.addWidget(pane, *divmod(place, _across(len(runs))))

        def adopt(frames: list[Snapshot]) -> None:
            self._frames = frames
            self._refresh()

        self.workspace.compute(
            "gallery", lambda: [Snapshot(0, aligned(one, maps[0])) for one in maps], adopt
        )

    def _refresh(self) -> None:
        for canvas, frame in zip(self.canvases, self._frames, strict=False):
            canvas.show_scene(replace(map_scene(self.workspace, frame, annotated=False), bare=True))


def _across(count: int) -> int:
    return count if count <= 3 else math.ceil(count / 2) if count <= 8 else 4
