"""The one object that holds the data, the runs and the selection. Every view observes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ..engine.arrays import Array, dense
from ..engine.data.coerce import as_dataset
from ..engine.data.dataset import Dataset
from ..engine.errors import LowdimError
from ..engine.preparing.cache import PreparedCache
from ..engine.preparing.prepare import Prepared
from ..engine.request import PREPARATION
from .drawing.camera import Camera
from .drawing.canvas import Tool
from .drawing.colouring import Colouring, Style, colouring_by, plain_colouring, telling_label
from .drawing.marks import Stroke
from .jobs import Jobs
from .records import RunRecord, Snapshot

_QUICK_ROWS = 20_000
_ALL_HISTORIES_BYTES = 384 * 2**20


@dataclass(frozen=True, eq=False)
class Annotation:
    """Lines between pairs of rows, or rings around rows, shown in every view of the points."""

    rows: Array
    stroke: Stroke


class _Change(QUndoCommand):
    def __init__(self, text: str, apply: Callable[[Any], None], before: Any, after: Any) -> None:
        super().__init__(text)
        self._apply, self._before, self._after = apply, before, after

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)


class Workspace(QObject):
    data_changed = Signal()  # there are other rows, and everything else has changed with them
    labels_changed = Signal()
    settings_changed = Signal()
    prepared_changed = Signal()
    runs_changed = Signal()
    current_changed = Signal()  # another run is on show, or the one on show has ended
    shown_changed = Signal()  # another frame is on show
    assessed = Signal()
    selection_changed = Signal()
    hover_changed = Signal()
    look_changed = Signal()  # colours, style, layers or annotations
    tool_changed = Signal()
    gallery_changed = Signal()
    edited = Signal()  # there is now something that is not saved
    drag_requested = Signal(int, object)
    menu_requested = Signal(object)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.undo = QUndoStack(self, undoLimit=50)
        self.tool = Tool.NAVIGATE
        self.style = Style()
        self.reset(as_dataset(np.eye(2)))

    def reset(self, data: Dataset) -> None:
        """Forget everything about the last data, and tell nobody."""
        self.data, self.cache = data, PreparedCache(data)
        self.settings = {name: parameter.default for name, parameter in PREPARATION.items()}
        self.prepared: Prepared | None = None
        self.objection = ""  # why the data could not be prepared
        self.runs: list[RunRecord] = []
        self.current: RunRecord | None = None
        self.failures: dict[str, str] = {}  # the methods that a comparison could not run, and why
        self.timeline: Sequence[Snapshot] = ()
        self.shown: Snapshot | None = None
        self.gallery: list[RunRecord] = []
        self.selection, self.hover = np.zeros(len(data), bool), -1
        first = telling_label(data.labels)
        self.colour_by = ("none", "") if first is None else ("label", first)
        self.colouring: Colouring = plain_colouring(len(data))
        self.layers: dict[str, bool] = {}  # those that the user turned on or off
        self.fitted_columns: list[tuple[str, str]] = []
        self.annotations: dict[str, list[Annotation]] = {}
        self.cameras = {"original": Camera(), "map": Camera()}
        self.original_columns: list[str] | None = None

    def open(self, data: Dataset, restore: Callable[["Workspace"], None] | None = None) -> None:
        """Start afresh on `data`. `restore` may set attributes before any view looks."""
        self.undo.clear()
        self._begin(data, restore)

    def keeping_looks(self, **others: Any) -> Callable[["Workspace"], None]:
        """A `restore` for data that is much like the present, which should be treated alike."""
        looks = ("settings", "colour_by", "layers", "fitted_columns", "cameras", "original_columns")
        kept = {name: getattr(self, name) for name in looks} | others

        def restore(_: "Workspace") -> None:
            fresh = {"colour_by": self.colour_by}
            fresh |= {"settings": self.settings} if self.data.kind == "distances" else {}
            vars(self).update(kept)
            if self.values_of(self.colour_by) is not None:
                del fresh["colour_by"]
            vars(self).update(fresh)

        return restore

    def extend(self, data: Dataset, runs: list[RunRecord], current: RunRecord) -> None:
        """Take `data`, which is the open data with more rows, and select those."""
        added = np.arange(len(data)) >= len(self.data)
        waiting = {"data": data, "runs": runs, "current": current, "selection": added}

        def swap(_: None) -> None:
            leaving = {name: getattr(self, name) for name in waiting}
            leaving["runs"] = finished = [run for run in self.runs if run.result]
            leaving["current"] = self.current if self.current in finished else None
            self._begin(waiting["data"], self.keeping_looks(**waiting))
            waiting.update(leaving)
            self.edited.emit()

        self.undo.push(_Change("added rows", swap, None, None))

    def _begin(self, data: Dataset, restore: Callable[["Workspace"], None] | None) -> None:
        self.jobs.cancel_all(keep=lambda lane: lane.startswith("write"))
        self.reset(data)
        if restore:
            restore(self)
        self.data_changed.emit()
        self._announce_labels()
        for signal in (self.settings_changed, self.runs_changed, self.selection_changed):
            signal.emit()
        self.set_current(self.current)
        self.gallery_changed.emit()

    def compute(self, lane: str, work: Callable[[], Any], then: Callable[[Any], Any]) -> None:
        """Do work that grows with the rows: at once if they are few, so that nothing flickers."""
        if len(self.data) > _QUICK_ROWS:
            self.jobs.start(lane, work, then)
        else:
            then(work())

    def change_settings(self, **settings: Any) -> None:
        self.settings = self.settings | settings
        self.settings_changed.emit()
        self._prepare()

    def _prepare(self) -> None:
        def finish(outcome: Prepared | LowdimError) -> None:
            failed = isinstance(outcome, LowdimError)
            self.prepared, self.objection = (None, str(outcome)) if failed else (outcome, "")
            self.prepared_changed.emit()

        cache, settings = self.cache, self.settings
        self.jobs.start("prepare", lambda: cache.get(settings), finish, on_error=finish)

    def relabel(self, data: Dataset, action: str) -> None:
        """Take `data`, which has the same rows with other labels or names."""
        self.undo.push(_Change(action, self._set_labels, self.data, data))

    def _set_labels(self, data: Dataset) -> None:
        fresh = {k: v for k, v in data.labels.items() if v is not self.data.labels.get(k)}
        if fresh:
            self.colour_by = ("label", telling_label(fresh) or next(iter(fresh)))
        self.data, self.cache = data, PreparedCache(data)
        if self.values_of(self.colour_by) is None:
            self.colour_by = ("none", "")
        self._announce_labels()
        self.edited.emit()

    def _announce_labels(self) -> None:
        self.labels_changed.emit()
        self._prepare()
        self.recolour()

    def unique_name(self, wanted: str) -> str:
        taken, name, copy = {run.name for run in self.runs}, wanted, 1
        while name in taken:
            name, copy = f"{wanted} {copy + 1}", copy + 1
        return name

    def add_runs(self, records: Sequence[RunRecord]) -> None:
        self.runs = [*self.runs, *records]
        kept = 0
        for run in reversed(self.runs):
            kept += run.history.size
            if kept > _ALL_HISTORIES_BYTES and run.result:
                run.history.frames = run.history.frames[-1:]
        self.runs_changed.emit()
        if any(record.result for record in records):
            self.edited.emit()

    def swap_runs(
        self, old: Sequence[RunRecord], new: Sequence[RunRecord], action: str = ""
    ) -> None:
        """Take `old` out of the list, and put `new` in. With an `action`, it can be undone."""
        places = [self.runs.index(run) for run in old if run in self.runs]

        def apply(change: tuple[Sequence[RunRecord], Sequence[RunRecord]]) -> None:
            leaving, coming = change
            runs = [run for run in self.runs if run not in leaving and run not in coming]
            for place, run in zip([*places, *[len(runs)] * len(coming)], coming, strict=False):
                runs.insert(place, run)
            self.runs = runs
            self.runs_changed.emit()
            if coming or self.current not in runs:
                self.set_current((coming or runs or [None])[-1])
            if any(run in leaving for run in self.gallery):
                self.show_gallery([run for run in self.gallery if run in runs])
            if any(run.result for run in (*leaving, *coming)):
                self.edited.emit()

        if action:
            self.undo.push(_Change(action, apply, (new, old), (old, new)))
        else:
            apply((old, new))

    def set_current(self, record: RunRecord | None) -> None:
        self.current = record
        self.timeline = record.history.frames if record else ()
        self.shown = record.latest if record else None
        self.current_changed.emit()
        self.shown_changed.emit()
        if self.colour_by[0] == "error":
            self.recolour()

    def show(self, frame: Snapshot) -> None:
        self.shown = frame
        self.shown_changed.emit()

    def show_gallery(self, records: Sequence[RunRecord]) -> None:
        self.gallery = [record for record in records if record.result]
        self.gallery_changed.emit()

    def select(
        self, mask: Array, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> None:
        """Shift adds to the selection, and Ctrl takes away what is all selected already."""
        if keys & Qt.KeyboardModifier.ControlModifier and not (mask & ~self.selection).any():
            mask = self.selection & ~mask
        elif keys & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier):
            mask = self.selection | mask
        if not np.array_equal(mask, self.selection):
            self.undo.push(_Change("selection", self._set_selection, self.selection, mask))

    def _set_selection(self, mask: Array) -> None:
        self.selection = mask
        self.selection_changed.emit()

    def set_hover(self, row: int) -> None:
        if row != self.hover:
            self.hover = row
            self.hover_changed.emit()

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def annotate(self, owner: str, annotations: list[Annotation]) -> None:
        if annotations or self.annotations.get(owner):
            self.annotations[owner] = annotations
            self.look_changed.emit()

    def set_layer(self, title: str, shown: bool) -> None:
        self.layers[title] = shown
        self.look_changed.emit()

    def values_of(self, key: Sequence[str]) -> Any:
        """One value for each row, from a label, a column or the current run's errors."""
        kind, name = key
        if kind == "column" and name in self.data.columns:
            return dense(self.data.numbers[:, [self.data.columns.index(name)]])[:, 0]
        if kind == "error":
            return self.current.errors if self.current else None
        return self.data.labels.get(name) if kind == "label" else None

    def recolour(self, key: tuple[str, str] | None = None, style: Style | None = None) -> None:
        self.colour_by, self.style = key or self.colour_by, style or self.style

        def finish(colouring: Colouring) -> None:
            self.colouring = colouring
            self.look_changed.emit()

        self.compute("colour", self.new_colouring, finish)

    def new_colouring(self) -> Colouring:
        key, count = self.colour_by, len(self.data)
        values = self.values_of(key)
        return (
            plain_colouring(count) if values is None else colouring_by(key[1], values, self.style)
        )

    def describe(self, row: int) -> str:
        """A row's name and labels, for whoever points at it."""
        name = self.data.names[row]
        facts = {label: values[row] for label, values in list(self.data.labels.items())[:5]}
        if (values := self.values_of(self.colour_by)) is not None:
            facts[self.colour_by[1]] = values[row]
        lines = [f"{label}: {cell_text(value) or '(blank)'}" for label, value in facts.items()]
        return "\n".join(
            line[:120] for line in [f"Row {name}" if name == str(row + 1) else name, *lines]
        )


def cell_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if np.isnan(value) else f"{value:.6g}"
