"""Which way round each map lies, and the paths and panels that follow from the arrangement."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine.arrays import Array
from ...engine.geometry.alignment import turn_toward
from ..drawing.arrangement import Panels, Paths, mirror, rotation
from .runs import RunRecord
from .session import Session
from .view_state import Viewing


class Arranging(QObject):
    """A new map is turned to look like the last. A run's own coordinates never change."""

    changed = Signal()  # the paths or the panels
    turned = Signal()
    edited = Signal()  # by hand, in a way that it would be a pity to lose

    def __init__(self, session: Session, viewing: Viewing) -> None:
        super().__init__(session)
        self._session, self._viewing = session, viewing
        self._follow_rows()
        session.rows_changed.connect(self._follow_rows)
        session.runs_changed.connect(self._follow_runs)
        session.shown_changed.connect(self._follow_frame)

    def turn_of(self, run: RunRecord) -> Array | None:
        if not run.result:
            return self._forming[1] if self._forming and self._forming[0] is run else None
        return self._viewing.state.arrangement.turn_of(run.result)

    def coords_of(self, run: RunRecord) -> Array:
        """A finished map with all its axes, the way round that it is shown."""
        assert run.result
        turn = self.turn_of(run)
        return run.result.coords if turn is None else run.result.coords @ turn

    def change(self, **changes: Any) -> None:
        self._viewing.change(arrangement=replace(self._viewing.state.arrangement, **changes))

    def flip(self, side: int) -> None:
        """Mirror the map on show along its first axis, or its second."""
        self._transform(mirror(side))

    def turn(self, degrees: float) -> None:
        """Turn the map on show clockwise."""
        self._transform(rotation(degrees))

    def set_turn(self, run: RunRecord, turn: Array | None) -> None:
        assert run.result
        turns = dict(self._viewing.state.arrangement.turns)
        before = turns.pop(run.result.id, None)
        if turn is not None and not np.allclose(turn, np.eye(len(turn)), atol=1e-9, rtol=0):
            self.change(turns=turns | {run.result.id: turn.tolist()})
        elif before is not None:
            self.change(turns=turns)
        self.turned.emit()

    def move_name(self, key: str, offset: list[float]) -> None:
        self.change(moved_names=self._viewing.state.arrangement.moved_names | {key: offset})
        self.edited.emit()

    def drop_name(self, key: str) -> None:
        self.show_names([key], False)

    def show_names(self, keys: list[str], shown: bool) -> None:
        named = set(keys)
        others = [key for key in self._viewing.state.arrangement.dropped_names if key not in named]
        self.change(dropped_names=others if shown else [*others, *keys])
        self.edited.emit()

    def restore_names(self) -> None:
        self.change(moved_names={}, dropped_names=[])
        self.edited.emit()

    def set_parts(self, parts: tuple[Paths | None, Panels | None]) -> None:
        self.paths, self.panels = parts
        self.changed.emit()

    def _transform(self, in_plane: Array) -> None:
        run = self._session.current
        assert run and run.result
        self.set_turn(run, self._viewing.state.arrangement.turn_after(run.result, in_plane))

    def _follow_rows(self) -> None:
        self.paths: Paths | None = None
        self.panels: Panels | None = None
        self._seen = {run.result.id for run in self._session.runs if run.result}
        self._last: RunRecord | None = None  # the finished map that was on show last
        self._forming: tuple[RunRecord, Array | None] | None = None

    def _follow_runs(self) -> None:
        for run in self._session.finished:
            self._align_if_new(run)

    def _align_if_new(self, run: RunRecord) -> None:
        if run.result and run.result.id not in self._seen:
            self._seen.add(run.result.id)
            self.set_turn(run, self._toward_last(run, run.result.coords, None))

    def _follow_frame(self) -> None:
        run, frame = self._session.current, self._session.shown
        if run and run.result:
            # One that replaces another is on show before it is in the list.
            self._align_if_new(run)
            self._forming = None
            # One that was stopped may be little more than its random start.
            if not run.stopped or not self._last:
                self._last = run
        elif run and frame:
            before = self.turn_of(run)
            held = np.eye(frame.coords.shape[1]) if before is None else before
            self._forming = run, self._toward_last(run, frame.coords, held)

    def _toward_last(self, run: RunRecord, coords: Array, held: Array | None) -> Array | None:
        last, method = self._last, run.method
        if not (last and last.result and method.can_run):
            return None
        turn = self.turn_of(last)
        if isinstance(run.request.get("start"), np.ndarray):
            # It carries on from where the last one stands, and pinned points must not move.
            return turn if turn is not None and len(turn) == coords.shape[1] else None
        if last.stopped and turn is None:
            return None
        some = slice(None, None, len(coords) // 2_000 + 1)
        goal = last.result.coords[some] if turn is None else last.result.coords[some] @ turn
        return turn_toward(coords[some], goal, flips_only=not method.turns_freely, held=held)
