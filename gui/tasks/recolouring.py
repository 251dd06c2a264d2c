"""Keeping the colours, shapes and sizes up to date."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from ...engine.arrays import Array, is_sparse
from ..drawing.colours.colouring import colouring_from
from ..drawing.colours.source import Source
from ..model.model import Model
from ..widgets.theme import DARK, theme
from .jobs import Jobs

_QUICK_ROWS, _QUICK_CELLS = 5_000, 500_000


class Recolouring(QObject):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model)
        self._model, self._jobs = model, jobs
        self._source: Source | None = None
        self._is_outdated = False
        model.viewing.colours_outdated.connect(self._recolour)
        model.session.current_changed.connect(self._follow_run)
        model.session.assessed.connect(self._follow_errors)
        model.settings.preparation_changed.connect(self._recolour)
        theme.changed.connect(self._recolour)

    def _errors(self) -> Array | None:
        run, state = self._model.session.current, self._model.viewing.state
        return run.errors if run and state.uses_errors else None

    def _placed(self) -> Array | None:
        run = self._model.session.current
        if not (run and run.result):
            return None
        placed = ~np.isnan(run.result.coords[:, 0])
        return None if placed.all() else placed

    def _follow_errors(self) -> None:
        if self._source and self._errors() is not self._source.errors:
            self._recolour()

    def _follow_run(self) -> None:
        if self._source and (self._source.placed is not None or self._placed() is not None):
            self._recolour()
        else:
            self._follow_errors()

    def _recolour(self) -> None:
        model, data = self._model, self._model.session.data
        # While a limit is dragged, one job must end before the next starts, or none would.
        is_busy = self._jobs.busy("colour") and self._source and self._source.data is data
        self._is_outdated = bool(is_busy)
        if is_busy:
            return
        state, preparation = model.viewing.state, dict(model.settings.preparation)
        self._source = Source(data, state.looks, self._errors(), self._placed(), preparation)
        chosen = model.viewing.colour_by, state.shape_by, state.size_by
        work = partial(colouring_from, self._source, state.style, *chosen, theme.colours is DARK)
        cells = data.numbers.nnz if is_sparse(data.numbers) else data.numbers.size
        if len(data) <= _QUICK_ROWS and cells <= _QUICK_CELLS:
            self._jobs.cancel("colour")
            model.viewing.set_colouring(work())
        else:
            self._jobs.start("colour", work, model.viewing.set_colouring, on_end=self._catch_up)

    def _catch_up(self) -> None:
        if self._is_outdated:
            self._recolour()
