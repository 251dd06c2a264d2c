"""Keeping repeats and far strays out of a neighbour graph, and placing them afterwards."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from ..arrays import Array, Table
from ..core.exhibits import Links
from ..core.parameters import Param
from ..core.task import Layout, Placement, Task
from ..data.row_map import RowMap
from ..geometry.clumps import clump_centres
from ..geometry.sheets.strays import far_strays
from ..geometry.space import Space
from ..records import record
from ..wording import counted
from .batches import place_rows

# Whoever asks for more neighbours than this is already reaching past the clumps.
_MOST_K = 30
_NAMED = 5  # the strays that a note lists

Thin = Annotated[
    bool | None,
    Param(
        "Where rows lie in many tight clumps, as repeated measurements do, map one row of each "
        "and place the others against those. K then counts clumps.",
        label="Thin tight clumps",
        rare=True,
    ),
]


@record("by-some-rows")
@dataclass(frozen=True, eq=False)
class BySomeRows:
    """Another placement, which is shown only some of the fitted rows."""

    rows: Array
    place: Placement

    def __call__(self, fitted: Space, coords: Array, rows: Table) -> Array:
        return self.place(_part(fitted, self.rows), coords[self.rows], rows)


@dataclass(frozen=True, eq=False)
class Thinning:
    """A method maps `task`, and `restored` gives that layout for all the rows."""

    task: Task
    whole: Space
    rows: RowMap  # from those of `whole` to those of `task`

    def restored(self, layout: Layout) -> Layout:
        if self.rows.is_whole:
            return layout
        kept, others = self.rows.sources, np.flatnonzero(self.rows.targets < 0)

        # Placing waits for `orient`, as most frames of a live run are never looked at.
        def placed(coords: Array) -> Array:
            fitted = layout.orient(coords[kept]) if layout.orient else coords[kept]
            coords = np.empty_like(coords, float)
            coords[kept] = fitted
            coords[others] = place_rows(layout.place, self.task.space, fitted, self.whole, others)
            return coords

        return replace(
            layout,
            coords=self.rows.spread(layout.coords),
            place=BySomeRows(kept, layout.place),
            orient=placed,
            exhibits=[
                replace(each, pairs=kept[each.pairs]) if isinstance(each, Links) else each
                for each in layout.exhibits
            ],
        )


def thinned(
    task: Task, thin: bool | None, repair: bool, k: int | None, most_k: int = 0
) -> Thinning:
    """The task with its clumps thinned, and under `repair` without its far strays.

    Rows stay if too few would be left to give each `k` neighbours. An automatic K may reach
    `most_k`.
    """
    whole, least = task.space, max(k or 0, task.dims + 1) + 1
    if thin is None:
        thin = repair and (k or 0) <= _MOST_K
    kept = clump_centres(whole) if thin else np.arange(len(whole))
    task.chosen["thin"] = least <= len(kept) < len(whole)
    if task.chosen["thin"]:
        task.notes.append(
            "Rows lie in tight clumps, as repeated measurements do. The graph joins "
            f"{len(kept):,} rows, about one for each clump, and the other "
            f"{len(whole) - len(kept):,} were placed against them."
        )
    else:
        kept = np.arange(len(whole))
    near = kept[~far_strays(_part(whole, kept), k or most_k)] if repair else kept
    if least <= len(near) < len(kept):
        far = task.rows.sources[np.setdiff1d(kept, near)] + 1
        numbers = ", ".join(map(str, far[:_NAMED])) + (" and others" if len(far) > _NAMED else "")
        task.notes.append(
            f"{counted(len(far), 'row')} lay far off the sheet, and went on the map afterwards so "
            f"as not to bend it: {'row' if len(far) == 1 else 'rows'} {numbers}."
        )
        kept = near
    rows = RowMap.keeping(kept, len(whole))
    return Thinning(replace(task, space=_part(whole, kept), rows=task.rows.then(rows)), whole, rows)


def _part(space: Space, rows: Array) -> Space:
    if len(rows) == len(space):
        return space
    return space.remember(rows.tobytes(), partial(space.take, rows))
