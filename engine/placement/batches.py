"""Placing those rows of a space that a method has not fitted."""

import numpy as np

from ..arrays import Array
from ..core.task import Placement
from ..geometry.space import Space
from ..runtime.threads import in_parallel, spans

_BATCH = 256


def place_rows(
    place: Placement,
    fitted: Space,
    coords: Array,
    whole: Space,
    rows: Array,
    stage: str | None = None,
) -> Array:
    """Where some `rows` of `whole` go on the map that has the `fitted` rows at `coords`."""

    def placed(batch: slice) -> Array:
        return place(fitted, coords, whole.describe(rows[batch]))

    return np.vstack(in_parallel(placed, spans(len(rows), _BATCH), stage))
