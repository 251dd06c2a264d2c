"""Several runs side by side, turned to look alike, with one selection and one colouring."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSizeF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from ...engine.geometry.alignment import aligned
from ..drawing.arrangement import Arrangement
from ..drawing.frames import Snapshot
from ..drawing.printing.drawing import Drawing
from ..drawing.printing.maps import map_drawing
from ..drawing.scenes.layers import ROOMY_NAMES, map_scene
from ..drawing.screen.canvas import Canvas
from ..model.model import Model
from ..model.runs import RunRecord
from ..model.standings import Standings
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import button, column, configured, elided_label, label, row, tooltip

_FEWEST, _MOST, _MOST_POINTS = 4, 30, 3_000_000
_TILES_AT_ONCE, _POINTS_AT_ONCE = 4, 200_000
_NAMED_TILES = 3  # on more, which are smaller, the rows' names would bury the maps
_SHAPELY = 1.15  # a tile's width over its height


class _Tile(QFrame):
    """A map under its run's name, a click on which shows it alone."""

    def __init__(self, canvas: Canvas, show_alone: Callable[[], None]) -> None:
        super().__init__()
        self.canvas, self._show_alone = canvas, show_alone
        self.setProperty("role", "pane")
        self.title, self.praise = label("", "strong", wrap=True), elided_label("muted")
        self.title.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.title.setMaximumHeight(3 * self.fontMetrics().lineSpacing())
        self.title.setCursor(Qt.CursorShape.PointingHandCursor)
        canvas.setMinimumSize(40, 30)
        self.setLayout(column(self.title, self.praise, (canvas, 1), margin=4, spacing=0))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.title.geometry().contains(event.position().toPoint()):
            self._show_alone()


class GalleryView(View):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self._grid = configured(QGridLayout(), spacing=4)
        back = button("Back to one map", self._leave, "link")
        self._heading = elided_label("muted")
        self.setLayout(column(row((self._heading, 1), back), (self._grid, 1), spacing=2))
        self.tiles: dict[RunRecord, _Tile] = {}
        self._frames: dict[RunRecord, Snapshot] = {}
        self._undrawn: list[RunRecord] = []
        self._next_turn = QTimer(self, singleShot=True, interval=1)
        self._next_turn.timeout.connect(self._draw_some)
        self.viewing.gallery_changed.connect(self._empty)
        session = self.session
        self.watch(
            self._arrange, self.viewing.gallery_changed, session.assessed, session.runs_changed
        )
        self.watch(self._refresh, session.selection_changed, self.viewing.look_changed)
        session.chosen.connect(self._leave)

    @property
    def canvases(self) -> list[Canvas]:
        return [tile.canvas for tile in self.tiles.values()]

    def figures(self) -> dict[str, Drawing]:
        if not (runs := list(self.tiles)):
            return {}
        stagings, names = list(map(self.model.staging, runs)), [run.name for run in runs]
        return {"Side by side": map_drawing(stagings, names=names)}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tiles()

    def _leave(self) -> None:
        if self.viewing.gallery:
            self.viewing.show_gallery([])

    def _empty(self) -> None:
        for tile in self.tiles.values():
            self._grid.removeWidget(tile)
            tile.hide()
            tile.deleteLater()
        self.tiles, self._frames, self._undrawn = {}, {}, []

    def _arrange(self) -> None:
        if not (asked := self.viewing.gallery):
            return
        standings = Standings.of(self.session)
        most = min(max(_MOST_POINTS // len(self.session.data), _FEWEST), _MOST)
        # Where there is no room for all, the recommended runs and the one in hand come first.
        first = {*standings.best.values(), self.session.current}
        kept = sorted(asked, key=lambda run: run not in first)[:most]
        if (runs := [run for run in asked if run in kept]) != list(self.tiles):
            self._make_tiles(runs)
        some = f"{len(runs)} of {len(asked)} maps, with any that is recommended. "
        self._heading.setText(
            f"{some if len(runs) < len(asked) else ''}"
            "Each is turned and scaled to match the first. Click a name to see that map alone."
        )
        for run, tile in self.tiles.items():
            praise = standings.praise(run)
            tile.title.setText(f"★ {run.name}" if praise else run.name)
            tile.praise.setText(praise)
            tile.praise.setVisible(bool(praise))
            tile.title.setToolTip(tooltip(f"{run.name}\n\n{run.settings}"))

    def _make_tiles(self, runs: list[RunRecord]) -> None:
        self._empty()
        for run in runs:
            canvas = self.linked_canvas(opengl=False)
            self.tiles[run] = _Tile(canvas, partial(self.session.choose, run))
        self._place_tiles()
        poses = [self.model.staging(run).pose(run.dims) for run in runs]
        maps = [run.result.coords for run in runs if run.result]

        def align() -> list[Snapshot]:
            shown = [pose.places(coords) for pose, coords in zip(poses, maps, strict=True)]
            return [Snapshot(0, aligned(one, shown[0])) for one in shown]

        def adopt(frames: list[Snapshot]) -> None:
            if runs == list(self.tiles):
                self._frames = dict(zip(runs, frames, strict=True))
                self._refresh()

        self.compute("gallery", align, adopt)

    def _place_tiles(self) -> None:
        across = _across(len(self.tiles), self.size().toSizeF())
        for place, tile in enumerate(self.tiles.values()):
            self._grid.removeWidget(tile)
            self._grid.addWidget(tile, *divmod(place, across))
        down = math.ceil(len(self.tiles) / across)
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place < across))
        for place in range(self._grid.rowCount()):
            self._grid.setRowStretch(place, int(place < down))

    def _refresh(self) -> None:
        self._undrawn = list(self._frames)
        self._draw_some()

    def _draw_some(self) -> None:
        """A few at a time, so that the window is not held up."""
        count = min(max(_POINTS_AT_ONCE // len(self.session.data), 1), _TILES_AT_ONCE)
        # A tile's first map makes its plot too, which takes far longer than to draw it.
        if any(self.tiles[run].canvas.scene is None for run in self._undrawn[:count]):
            count = 1
        runs, self._undrawn = self._undrawn[:count], self._undrawn[count:]
        for run in runs:
            # What was fitted to a run's own coordinates has no place on these.
            plain = {"result": None, "turn": None, "last": None, "analyses": ()}
            staging = replace(self.model.staging(run), arrangement=Arrangement(), **plain)
            if len(self.tiles) > _NAMED_TILES:
                staging = replace(staging, layers={ROOMY_NAMES: False, **staging.layers})
            scene = map_scene(staging, self._frames[run], highlighted=False)
            self.tiles[run].canvas.show_scene(replace(scene, bare=True))
        if self._undrawn:
            self._next_turn.start()


def _across(count: int, room: QSizeF) -> int:
    """The number of columns that makes the tiles largest."""

    def size(across: int) -> float:
        return min(room.width() / across / _SHAPELY, room.height() / math.ceil(count / across))

    return max(range(1, count + 1), key=size, default=1)
