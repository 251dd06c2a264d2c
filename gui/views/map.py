"""The map of the run on show."""

from ..drawing.figure import Drawing, scene_drawing
from ..layers import map_scene
from ..pane import LinkedCanvas, View
from ..widgets import column, elided_label, row
from ..workspace import Workspace


class MapView(View):
    lag = 10

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setProperty("role", "pane")
        self.canvas = LinkedCanvas(workspace)
        self.canvas.setAccessibleName("Map")
        self._title = elided_label("strong")
        self.header = row((self._title, 1), spacing=1)
        self.header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(self.header, (self.canvas, 1), margin=4, spacing=0))
        self._drawn = None
        self.watch(
            self._refresh,
            workspace.shown_changed,
            workspace.selection_changed,
            workspace.look_changed,
            workspace.prepared_changed,
            workspace.runs_changed,
        )

    def figures(self) -> dict[str, Drawing]:
        scene = self.canvas.scene
        return {"Map": scene_drawing(scene, self.canvas.camera)} if scene else {}

    def _refresh(self) -> None:
        workspace, canvas = self.workspace, self.canvas
        run, frame = workspace.current, workspace.shown
        self._title.setText(run.name + " (stopped)" * run.stopped if run else "Map")
        canvas.placeholder = "Working…" if workspace.runs else "Press Run to watch the map form."
        canvas.camera = workspace.cameras["map"]
        canvas.can_drag = bool(run and run.result and run.method.pins)
        same = run is self._drawn and canvas.scene is not None
        if run and self._drawn and run.name != self._drawn.name:
            canvas.camera.zoom, canvas.camera.pan_x, canvas.camera.pan_y = 1, 0, 0
        canvas.show_scene(map_scene(workspace, frame) if frame else None, glide=same)
        self._drawn = run
