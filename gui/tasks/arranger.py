"""Keeping the paths and the panels up to date."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from ...engine.data.dataset import Dataset
from ..drawing.arrangement import Arrangement, Panels, Paths
from ..drawing.colours.grouping import grouping_of, ranks_of
from ..drawing.colours.looks import Looks, look_of
from ..drawing.colours.variables import Variable
from ..model.model import Model
from .jobs import Jobs

_MOST_PANELS = 36


class Arranger(QObject):
    def __init__(self, model: Model, jobs: Jobs) -> None:
        super().__init__(model)
        self._model, self._jobs = model, jobs
        self._data: Dataset | None = None
        self._asked: object = None
        model.viewing.look_changed.connect(self._follow)
        model.session.columns_changed.connect(self._follow)

    def _follow(self) -> None:
        data, state = self._model.session.data, self._model.viewing.state
        arrangement, looks = state.arrangement, state.looks
        variables = arrangement.path_by, arrangement.path_order, arrangement.split_by
        asked = [(one, look_of(looks, one)) if one else None for one in variables]
        if data is not self._data or asked != self._asked:
            self._data, self._asked = data, asked
            work = partial(parts_of, data, arrangement, looks)
            self._jobs.compute("arrange", len(data), work, self._model.arranging.set_parts)


def parts_of(
    data: Dataset, arrangement: Arrangement, looks: Looks
) -> tuple[Paths | None, Panels | None]:
    return _paths(data, arrangement, looks), _panels(data, arrangement.split_by, looks)


def _panels(data: Dataset, by: Variable | None, looks: Looks) -> Panels | None:
    if not (by and (groups := grouping_of(data, by, looks, _MOST_PANELS))):
        return None
    # A number by itself says nothing.
    names = [name if name[:1].isalpha() else f"{by[1]} {name}" for name in groups.names]
    return Panels(groups.codes, names)


def _paths(data: Dataset, arrangement: Arrangement, looks: Looks) -> Paths | None:
    """With only an order, all rows are on one path. With no order, it is that of the rows."""
    by, order = arrangement.path_by, arrangement.path_order
    groups = grouping_of(data, by, looks, len(data)) if by else None
    times = ranks_of(data, order, looks) if order else None
    if groups is None and times is None:
        return None
    paths, title = np.zeros(len(data), int), "All rows"
    if by and groups:
        paths = np.where(groups.codes < len(groups.keys) - groups.ungrouped, groups.codes, -1)
        title = f"Each {by[1]}"
    if order and times is not None:
        return Paths.of(f"{title}, by {order[1]}", paths, times)
    return Paths.of(f"{title}, in the order of the rows", paths, np.arange(len(data)))
