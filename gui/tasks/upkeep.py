"""Keeping what follows from the model up to date: the preparation, colours, scores, highlights."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QObject, QTimer

from ...engine.arrays import Array
from ...engine.core.embedding import Embedding
from ...engine.core.registry import DEFAULT_METHOD
from ...engine.errors import LowdimError
from ...engine.quality.assess import Assessment, point_errors
from ...engine.quality.hidden_groups import hides_groups
from ...engine.quality.paths import path_between
from ...engine.quality.shepard import true_and_false_neighbours
from ...engine.quality.verdict import judge
from ...engine.wording import readable
from ..drawing.marks.basic import Stroke
from ..drawing.scenes.staging import Highlight
from ..model.model import Model
from .jobs import Jobs
from .recolouring import Recolouring


class Upkeep(QObject):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model)
        self._model, self._jobs, session = model, jobs, model.session
        # A pause, so that a slider that is being dragged does not compete with its own scoring.
        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._assess_next)
        session.rows_changing.connect(jobs.cancel_passing)
        session.columns_changed.connect(self._prepare)
        model.settings.preparation_changed.connect(self._prepare)
        self._recolouring = Recolouring(model, jobs)
        session.current_changed.connect(self._soon.start)
        session.runs_changed.connect(self._soon.start)
        session.current_changed.connect(self._explain_selection)
        session.selection_changed.connect(self._explain_selection)

    def _prepare(self) -> None:
        session = self._model.session
        work = partial(session.cache.get, self._model.settings.preparation)
        self._jobs.start("prepare", work, session.set_prepared, on_error=session.set_prepared)

    def _assess_next(self) -> None:
        session, current = self._model.session, self._model.session.current
        waiting = [run for run in session.finished if run.scores is None]
        if current and current.result and current.errors is None and current.scores != {}:
            waiting.insert(0, current)
        if not waiting or self._jobs.busy("assess"):
            return
        run = waiting[0]
        result = run.result
        assert result
        prepared, coords = result.fit.prepared, result.coords

        def work() -> Iterator[Assessment | Array | bool]:
            yield run.assessment or judge(result)
            if run is current:
                yield run.method.name == DEFAULT_METHOD and hides_groups(prepared, coords)
                yield point_errors(prepared, coords)

        def take(found: Assessment | Array | bool) -> None:
            if isinstance(found, Assessment):
                session.set_assessment(run, found)
            elif not isinstance(found, bool):
                session.set_errors(run, found)
            elif found:
                session.mark_hidden_groups(run)

        def give_up(_error: LowdimError) -> None:
            session.set_assessment(run, None)

        self._jobs.start("assess", work, take, on_error=give_up, on_end=self._soon.start)

    def _explain_selection(self) -> None:
        viewing, result = self._model.viewing, self._model.session.result
        rows = np.flatnonzero(self._model.session.selection)
        self._jobs.cancel("explain")
        viewing.highlight("selection", [])
        if result and 1 <= len(rows) <= 2:
            self._jobs.start(
                "explain",
                lambda: selection_highlights(result, rows.tolist()),
                lambda found: viewing.highlight("selection", found),
            )


def selection_highlights(result: Embedding, rows: list[int]) -> list[Highlight]:
    """One row shows its true neighbours, and two the path between them."""
    if len(rows) == 1:
        return _neighbours(result, rows[0])
    return _path(result, *rows) if len(rows) == 2 else []


def _neighbours(result: Embedding, row: int) -> list[Highlight]:
    count = min(10, max(1, len(result.coords) // 5))
    true, false = true_and_false_neighbours(result.fit.prepared, result.coords, row, count)
    spokes = np.column_stack([np.full(len(true), row), true])
    found = [
        Highlight(spokes, Stroke(f"{len(true)} nearest in the data", "good", 1.4)),
        Highlight(false, Stroke(f"{len(false)} near only on the map", "warning", 1.6)),
    ]
    return [one for one in found if len(one.rows)]


def _path(result: Embedding, first: int, second: int) -> list[Highlight]:
    if not (path := path_between(result, first, second)):
        return []
    along = Stroke(f"Along the graph: {readable(path.length)}", "warning", 2.5)
    straight = Stroke(f"Straight: {readable(path.straight)}", "ink", 1.6, dashed=True)
    return [
        Highlight(np.array(list(pairwise(path.rows))), along),
        Highlight(np.array([[first, second]]), straight),
    ]
