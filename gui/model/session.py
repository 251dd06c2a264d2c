"""The owner of the data, the runs, the analyses and the selection."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ...engine.arrays import Array
from ...engine.core.analysis import Analysis
from ...engine.core.embedding import Embedding
from ...engine.data.coerce import as_dataset
from ...engine.data.dataset import Dataset
from ...engine.errors import LowdimError
from ...engine.preparing.cache import PreparedCache
from ...engine.preparing.prepare import Prepared
from ...engine.quality.assess import Assessment
from ...engine.wording import unique_name
from ..drawing.frames import Snapshot
from .runs import RunRecord

REFUSAL = "refusal"  # the kind of analysis that says why a compared method gave no map
_ALL_HISTORIES_BYTES = 384 * 2**20


@dataclass(frozen=True, eq=False)
class Contents:
    """All that belongs to one set of rows."""

    data: Dataset
    runs: list[RunRecord] = field(default_factory=list)
    current: RunRecord | None = None
    selection: Array | None = None
    analyses: list[Analysis] = field(default_factory=list)


class _Change(QUndoCommand):
    def __init__(self, text: str, apply: Callable[[Any], None], before: Any, after: Any) -> None:
        super().__init__(text)
        self._apply, self._before, self._after = apply, before, after
        self.other_rows: Callable[[], Contents | None] = lambda: None

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)


class Session(QObject):
    rows_changing = Signal()  # whatever is being worked out for the present rows is now in vain
    rows_changed = Signal()  # there are other rows; the signals of all that hangs on them follow
    columns_changed = Signal()  # the same rows have other labels, names or measurements
    prepared_changed = Signal()
    runs_changed = Signal()
    current_changed = Signal()  # another run is on show, or the one on show has ended
    chosen = Signal()  # the user has asked to see the run on show
    opened = Signal()  # other contents are in place, and not by undoing
    shown_changed = Signal()  # another frame is on show
    assessed = Signal()
    selection_changed = Signal()
    edited = Signal()  # there is now something that is not saved

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self, undoLimit=50)
        self._take(Contents(as_dataset(np.eye(2))))

    @property
    def result(self) -> Embedding | None:
        return self.current.result if self.current else None

    @property
    def finished(self) -> list[RunRecord]:
        return [run for run in self.runs if run.result]

    def open(self, contents: Contents) -> None:
        self.undo.clear()
        self._take(contents)
        self.opened.emit()

    def extend(self, data: Dataset, runs: list[RunRecord], current: RunRecord | None) -> None:
        """Take `data`, which is the open data with more rows, and select those."""
        added = np.arange(len(data)) >= len(self.data)
        waiting = Contents(data, runs, current, added, self.analyses)

        def swap(_: None) -> None:
            nonlocal waiting
            current = self.current if self.current in self.finished else None
            leaving = Contents(self.data, self.finished, current, self.selection, self.analyses)
            self._take(waiting)
            waiting = leaving
            self.edited.emit()

        change = _Change("added rows", swap, None, None)
        change.other_rows = lambda: waiting
        self.undo.push(change)

    def contents_after(self, undoing: bool) -> Contents | None:
        """What the next undo, or redo, would put in place of the open rows; None if they stay."""
        change = self.undo.command(self.undo.index() - 1 if undoing else self.undo.index())
        return change.other_rows() if isinstance(change, _Change) else None

    def _take(self, contents: Contents) -> None:
        self.rows_changing.emit()
        self.data, self.cache = contents.data, PreparedCache(contents.data)
        self.prepared: Prepared | None = None
        self.objection = ""  # why the data could not be prepared
        self.runs, self.analyses = contents.runs, contents.analyses
        blank = np.zeros(len(self.data), bool)
        self.selection = blank if contents.selection is None else contents.selection
        self.current: RunRecord | None = None
        self.timeline: Sequence[Snapshot] = ()
        self.shown: Snapshot | None = None
        self.rows_changed.emit()
        self.columns_changed.emit()
        self.runs_changed.emit()
        self.selection_changed.emit()
        self.set_current(contents.current)

    def change_undoably(
        self, action: str, apply: Callable[[Any], None], before: Any, after: Any
    ) -> None:
        """Call `apply` with `after` now, and with `before` if the action is undone."""
        self.undo.push(_Change(action, apply, before, after))

    @contextmanager
    def one_step(self, action: str) -> Generator[None]:
        """One undo takes back all the changes that are made within."""
        self.undo.beginMacro(action)
        try:
            yield
        finally:
            self.undo.endMacro()

    def change_columns(self, data: Dataset, action: str) -> None:
        """Take `data`, which has the same rows. The runs stay: each keeps the data that it had."""
        self.change_undoably(action, self._set_columns, self.data, data)

    def _set_columns(self, data: Dataset) -> None:
        self.data, self.cache = data, self.cache.following(data)
        self.columns_changed.emit()
        self.edited.emit()

    def set_prepared(self, outcome: Prepared | LowdimError) -> None:
        failed = isinstance(outcome, LowdimError)
        self.prepared, self.objection = (None, str(outcome)) if failed else (outcome, "")
        self.prepared_changed.emit()

    def unique_name(self, wanted: str, replacing: RunRecord | None = None) -> str:
        return unique_name(wanted, (run.name for run in self.runs if run is not replacing))

    def add_run(self, record: RunRecord) -> None:
        self.runs = [*self.runs, record]
        kept = 0
        for run in reversed(self.runs):
            kept += run.history.size
            if kept > _ALL_HISTORIES_BYTES and run.result:
                run.history.frames = run.history.frames[-1:]
        self.runs_changed.emit()
        if record.result:
            self.edited.emit()

    def finish_run(self, record: RunRecord, result: Embedding) -> None:
        record.result, record.request = result, result.request
        self.runs_changed.emit()
        if record is self.current:
            self.set_current(record)
        self.edited.emit()

    def rename_run(self, record: RunRecord, name: str) -> None:
        record.name, record.provisional = name.strip() or record.name, False
        self.runs_changed.emit()
        self.edited.emit()

    def swap_runs(
        self, old: Sequence[RunRecord], new: Sequence[RunRecord], action: str = ""
    ) -> None:
        """Take `old` out of the list, and put `new` in. With an `action`, it can be undone."""
        places = [self.runs.index(run) for run in old if run in self.runs]

        def apply(change: tuple[Sequence[RunRecord], Sequence[RunRecord]]) -> None:
            leaving, coming = change
            runs = [run for run in self.runs if run not in leaving and run not in coming]
            for turn, run in enumerate(coming):
                runs.insert(places[turn] if turn < len(places) else len(runs), run)
            self.runs = runs
            self.runs_changed.emit()
            if coming or self.current in leaving:
                self.set_current((coming or runs or [None])[-1])
            if any(run.result for run in (*leaving, *coming)):
                self.edited.emit()

        if action:
            self.change_undoably(action, apply, (new, old), (old, new))
        else:
            apply((old, new))

    def set_assessment(self, record: RunRecord, found: Assessment | None) -> None:
        """None if the map could not be scored."""
        record.assessment, record.scores = found, found.scores if found else {}
        self.assessed.emit()

    def set_errors(self, record: RunRecord, errors: Array) -> None:
        record.errors = errors
        self.assessed.emit()

    def mark_hidden_groups(self, record: RunRecord) -> None:
        record.hides_groups = True
        self.assessed.emit()

    def analyses_of(self, kind: str) -> list[Analysis]:
        return [one for one in self.analyses if one.kind == kind]

    def set_analyses(self, kind: str, analyses: Sequence[Analysis]) -> None:
        """Put these in place of all of their kind."""
        self.analyses = [*(one for one in self.analyses if one.kind != kind), *analyses]
        self.assessed.emit()
        if analyses:
            self.edited.emit()

    def set_current(self, record: RunRecord | None, lead_in: Sequence[Snapshot] = ()) -> None:
        """`lead_in` are frames to play before its last, in place of its own."""
        self.current = record
        self.shown = record.latest if record else None
        self.timeline = record.history.frames if record else ()
        if lead_in:
            self.timeline = [*lead_in, *self.timeline[-1:]]
        self.current_changed.emit()
        self.shown_changed.emit()

    def choose(self, record: RunRecord) -> None:
        if record is not self.current:
            self.set_current(record)
        self.chosen.emit()

    def show(self, frame: Snapshot) -> None:
        self.shown = frame
        self.shown_changed.emit()

    def select(
        self, mask: Array, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> None:
        """Shift adds to the selection, and Ctrl takes away from it."""
        if keys & Qt.KeyboardModifier.ControlModifier:
            mask = self.selection & ~mask
        elif keys & Qt.KeyboardModifier.ShiftModifier:
            mask = self.selection | mask
        if not np.array_equal(mask, self.selection):
            self.change_undoably("selection", self._set_selection, self.selection, mask)

    def _set_selection(self, mask: Array) -> None:
        self.selection = mask
        self.selection_changed.emit()
