"""The Sammon map that anchors t-SNE."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...core.task import Task
from ...geometry.landmarks import choose_landmarks
from ...geometry.rounding import snapped
from ...optimise.stress import minimise_stress
from ...placement.batches import place_rows

_STAGE = "Making the Sammon map"
_EXACT_ROWS, _LANDMARKS = 5_000, 1_500


def usual_anchor(stress: float, rows: int) -> float:
    """A poor Sammon map takes a harder pull to keep its order, and a large map tears under one."""
    anchor = np.clip(0.005 * (stress / 0.06) ** 2, 0.005, 0.02) * min(1, (3_000 / rows) ** 0.25)
    return float(f"{anchor:.2g}")


def sammon_map(task: Task) -> tuple[Array, float]:
    """The map, with a first axis of unit spread, and its stress. A slider need not wait for it."""
    return task.space.remember(("anchors", task.dims, task.seed), lambda: _sammon_map(task))


def _sammon_map(task: Task) -> tuple[Array, float]:
    space = few = task.space
    if len(space) > _EXACT_ROWS:
        few = space.take(choose_landmarks(space, _LANDMARKS, task.rng()), np.float32)
    unseen = replace(task, chosen={}, start_map=None, pinned=None, is_watched=False)
    (last,) = minimise_stress(unseen, few, sammon=True, starts=1)
    assert last.measure
    coords = last.coords
    if few is not space:
        coords = place_rows(last.place, few, coords, space, np.arange(len(space)), _STAGE)
    return snapped(coords / (coords[:, 0].std() or 1)), last.measure()
