"""Linear maps: placing rows by projection, and the layout of a flat view."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..arrays import Array, Table
from ..core.exhibits import Arrows
from ..core.task import Layout, Task
from ..geometry.space import Space
from ..geometry.sphering import Sphered
from ..linalg.axes import with_dims
from ..linalg.pca import project
from ..records import record


@record("by-projection")
@dataclass(frozen=True, eq=False)
class ByProjection:
    """For linear maps."""

    mean: Array
    axes: Array
    needs_distances: ClassVar[bool] = False

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        return project(rows, self.mean, self.axes)


def sphered_view(task: Task, data: Sphered, frame: Array, **details: Any) -> Layout:
    """The sphered rows as seen along the columns of `frame`."""
    frame = with_dims(frame, task.dims)
    loadings = data.sphering @ frame
    return Layout(
        data.rows @ frame,
        ByProjection(data.mean, loadings),
        details={"loadings": loadings / task.space.unit, **details},
        exhibits=[Arrows("Loadings", tuple(task.columns), data.mixing @ frame)],
    )


def flat_axes_notes(coords: Array) -> list[str]:
    """One sentence if the data had nothing to put on the map's last axes, and otherwise none."""
    filled = np.count_nonzero(np.ptp(coords, axis=0))
    if filled == coords.shape[1]:
        return []
    return [f"The map fills only {filled} of its {coords.shape[1]} axes; the rest are zero."]
