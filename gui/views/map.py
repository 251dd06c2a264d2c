"""The map of the run on show."""

from ..drawing.figure import Drawing, scene_drawing
from ..drawing.layers import map_scene
from ..model.model import Model
from ..pane import View
from ..tasks.jobs import Jobs
from ..widgets.builders import column, elided_label, row


class MapView(View):
    lag = 10

    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model, jobs)
        self.setProperty("role", "pane")
        self.canvas = self.linked_canvas()
        self.canvas.setAccessibleName("Map")
        self._title = elided_label("strong")
        self.header = row((self._title, 1), spacing=1)
        self.header.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(self.header, (self.canvas, 1), margin=4, spacing=0))
        self._drawn = None
        self.watch(
            self._refresh,
            self.session.shown_changed,
            self.session.selection_changed,
            self.viewing.look_changed,
            self.session.prepared_changed,
            self.session.runs_changed,
        )

    def figures(self) -> dict[str, Drawing]:
        scene = self.canvas.scene
        return {"Map": scene_drawing(scene, self.canvas.camera)} if scene else {}

    def _refresh(self) -> None:
        canvas = self.canvas
        run, frame = self.session.current, self.session.shown
        self._title.setText(self._heading())
        canvas.placeholder = "Working…" if self.session.runs else "Press Run to watch the map form."
        canvas.camera = self.viewing.state.cameras.map
        canvas.can_drag = bool(run and run.result and run.method.pins)
        same = run is self._drawn and canvas.scene is not None
        if run and self._drawn and run.name != self._drawn.name:
            canvas.camera.zoom, canvas.camera.pan_x, canvas.camera.pan_y = 1, 0, 0
        canvas.show_scene(map_scene(self.model.staging(), frame) if frame else None, glide=same)
        self._drawn = run

    def _heading(self) -> str:
        if not (run := self.session.current):
            return "Map"
        remarks = ["stopped"] if run.stopped else []
        data = self.session.data
        if run.result and data.kind == "table" and run.result.data.columns != data.columns:
            remarks.append("earlier columns")
        return f"{run.name} ({', '.join(remarks)})" if remarks else run.name
